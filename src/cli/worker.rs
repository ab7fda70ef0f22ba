//! `fidelis worker`, which only the npm and Python packages call.

use fidelis_core::error::Result;
use fidelis_core::result::Verdict;

use crate::worker;

/// Answer the calls of the npm and Python packages
#[derive(clap::Args)]
#[command(hide = true)]
pub(super) struct Args {
    /// Answer one request, and end
    #[arg(long)]
    once: bool,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    if args.once { worker::answer_one() } else { worker::serve() }.map(|()| Verdict::Pass)
}
