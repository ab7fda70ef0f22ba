//! The agent commands.

mod export;
mod hook;
mod r#loop;
#[cfg(feature = "mcp")]
mod mcp;
mod served;

pub(super) use served::served;

use fidelis_core::error::Result;
use fidelis_core::result::Verdict;

use super::common::GlobalArgs;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Loop(Box<r#loop::Args>),
    #[cfg(feature = "mcp")]
    Mcp(mcp::Args),
    Hook(hook::Args),
    Export(export::Args),
}

pub(super) fn run(command: Command, context: &GlobalArgs) -> Result<Verdict> {
    match command {
        Command::Loop(args) => r#loop::run(*args, context),
        #[cfg(feature = "mcp")]
        Command::Mcp(args) => mcp::run(args, context),
        Command::Hook(args) => hook::run(&args, context),
        Command::Export(args) => export::run(args, context),
    }
}
