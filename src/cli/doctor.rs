//! `fidelis doctor`.

use super::common::Context;
use crate::error::Result;
use crate::result::Verdict;

/// Say what is installed, what is missing, and how to get it
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: Args, _context: &Context) -> Result<Verdict> {
    Ok(Verdict::Error)
}
