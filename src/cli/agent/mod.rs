//! The agent commands.

use super::common::Context;
use crate::error::Result;
use crate::result::Verdict;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

pub(super) fn run(command: Command, _context: &Context) -> Result<Verdict> {
    match command {}
}
