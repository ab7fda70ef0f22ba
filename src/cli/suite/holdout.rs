//! `fidelis holdout`.

use fidelis_core::error::Result;
use fidelis_core::result::Verdict;
use fidelis_engine::RenderContext;

use super::flags::RunFlags;
use crate::cli::common::{self, GlobalArgs};
use crate::report;
use crate::suite::{self, HoldoutOptions};

const EXAMPLES: &str = "\
Examples:
  fidelis holdout            Counts, and the gap to the check's score
  fidelis holdout --reveal   What is wrong there; those widths and cases then join the check";

/// Measure the widths and cases that the check never shows
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// Show the details. Those widths and cases then join the check, and new widths are held back
    #[arg(long)]
    reveal: bool,
    #[command(flatten)]
    run: RunFlags,
}

pub(super) fn run(args: &Args, global: &GlobalArgs) -> Result<Verdict> {
    let suite = args.run.open(global)?;
    let options = HoldoutOptions { reveal: args.reveal, jobs: args.run.jobs() };
    let run = suite::holdout(&suite, &RenderContext::default(), &options, &common::progress("measured"))?;
    // Revealed details cannot be asked for again, so none is left out.
    global.print(&run, || report::run::lines(&run, args.reveal))?;
    Ok(run.verdict)
}
