//! The agent commands.

mod export;
mod hook;
mod r#loop;
#[cfg(feature = "mcp")]
mod mcp;

use std::path::Path;

use super::common::Context;
use crate::agent::channel::Address;
use crate::error::Result;
use crate::report;
use crate::result::Verdict;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Loop(Box<r#loop::Args>),
    #[cfg(feature = "mcp")]
    Mcp(mcp::Args),
    Hook(hook::Args),
    Export(export::Args),
}

pub(super) fn run(command: Command, context: &Context) -> Result<Verdict> {
    match command {
        Command::Loop(args) => r#loop::run(*args, context),
        #[cfg(feature = "mcp")]
        Command::Mcp(args) => mcp::run(args, context),
        Command::Hook(args) => hook::run(&args, context),
        Command::Export(args) => export::run(args, context),
    }
}

/// Inside a loop, has the loop run the check, and prints its answer. Elsewhere there is none.
pub(super) fn served(cases: &[String], all: bool, context: &Context) -> Option<Result<Verdict>> {
    let answer = Address::of_this_process(context.suite.as_deref())?.ask(cases);
    Some(answer.map(|run| {
        context.print(&run, || report::run::lines(&run, all));
        run.verdict
    }))
}

fn folder(context: &Context) -> &Path {
    context.suite.as_deref().unwrap_or(Path::new("."))
}
