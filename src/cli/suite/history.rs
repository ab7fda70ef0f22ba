//! `fidelis history`.

use fidelis_core::error::Result;
use fidelis_core::result::{VERSION, Verdict};
use serde_json::json;

use crate::cli::common::GlobalArgs;
use crate::report;
use crate::suite::{Suite, history};

const EXAMPLES: &str = "\
Examples:
  fidelis history          The last runs, with the curve of their mean score
  fidelis history --json   Every run";

/// How many runs are shown, so that the table fits a screen.
const MAX_ROWS: usize = 25;

/// Show how the score went from check to check, and each look at the holdout
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// Print every run, not just the last few
    #[arg(long)]
    all: bool,
}

pub(super) fn run(args: &Args, global: &GlobalArgs) -> Result<Verdict> {
    let records = history::read(&Suite::open(global.suite_folder())?.paths)?;
    let lines = || report::run::history(&records, if args.all { usize::MAX } else { MAX_ROWS });
    global.print(&json!({ "version": VERSION, "runs": records }), lines)?;
    Ok(Verdict::Pass)
}
