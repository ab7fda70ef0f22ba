//! The suite commands.

mod baseline;
mod check;
mod history;
mod holdout;
mod init;
mod lock;
mod merge;
mod output;
mod selftest;

use std::num::NonZeroUsize;
use std::path::Path;

use super::common::Context;
use crate::error::Result;
use crate::result::Verdict;
use crate::suite::Suite;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Init(Box<init::Args>),
    Selftest(selftest::Args),
    Check(check::Args),
    Holdout(holdout::Args),
    Baseline(baseline::Args),
    Lock(lock::Args),
    History(history::Args),
    Merge(merge::Args),
}

pub(super) fn run(command: Command, context: &Context) -> Result<Verdict> {
    match command {
        Command::Init(args) => init::run(*args, context),
        Command::Selftest(args) => selftest::run(args, context),
        Command::Check(args) => check::run(&args, context),
        Command::Holdout(args) => holdout::run(&args, context),
        Command::Baseline(args) => baseline::run(args, context),
        Command::Lock(args) => lock::run(&args, context),
        Command::History(args) => history::run(&args, context),
        Command::Merge(args) => merge::run(&args, context),
    }
}

/// The flags of every command that draws a suite's cases.
#[derive(clap::Args)]
struct Machine {
    /// How many cases to measure at once [default: one a core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Chromium, Chrome or Edge, or the ws:// address of one that is running [default: $FIDELIS_BROWSER, or looked for]
    #[arg(long, value_name = "PROGRAM|URL")]
    browser: Option<String>,
}

impl Machine {
    fn open(&self, context: &Context) -> Result<Suite> {
        let mut suite = Suite::open(folder(context))?;
        suite.browser.clone_from(&self.browser);
        Ok(suite)
    }

    fn jobs(&self) -> Option<usize> {
        self.jobs.map(Into::into)
    }
}

fn folder(context: &Context) -> &Path {
    context.suite.as_deref().unwrap_or(Path::new("."))
}
