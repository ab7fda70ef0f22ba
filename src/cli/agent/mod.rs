//! The agent commands.

use super::common::Context;
use crate::error::Result;
use crate::result::Verdict;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

pub(super) fn run(command: Command, _context: &Context) -> Result<Verdict> {
    match command {}
}

/// Inside a loop, has the loop run the check, and prints its answer. Elsewhere there is none.
pub(super) fn served(_cases: &[String], _all: bool, _context: &Context) -> Option<Result<Verdict>> {
    None
}
