//! The suite commands.

mod approve;
mod baseline;
mod check;
mod flags;
mod history;
mod holdout;
mod init;
mod lock;
mod merge;
mod output;
mod record;
mod recorded;
mod selftest;
mod versus;

use fidelis_core::error::Result;
use fidelis_core::result::Verdict;

use super::common::GlobalArgs;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Init(Box<init::Args>),
    Record(Box<record::Args>),
    Selftest(selftest::Args),
    Check(check::Args),
    Approve(approve::Args),
    Holdout(holdout::Args),
    Baseline(baseline::Args),
    Lock(lock::Args),
    History(history::Args),
    Merge(merge::Args),
    Versus(versus::Args),
}

pub(super) fn run(command: Command, global: &GlobalArgs) -> Result<Verdict> {
    match command {
        Command::Init(args) => init::run(*args, global),
        Command::Record(args) => record::run(*args, global),
        Command::Approve(args) => approve::run(&args, global),
        Command::Selftest(args) => selftest::run(args, global),
        Command::Check(args) => check::run(&args, global),
        Command::Holdout(args) => holdout::run(&args, global),
        Command::Baseline(args) => baseline::run(args, global),
        Command::Lock(args) => lock::run(&args, global),
        Command::History(args) => history::run(&args, global),
        Command::Merge(args) => merge::run(&args, global),
        Command::Versus(args) => versus::run(&args, global),
    }
}
