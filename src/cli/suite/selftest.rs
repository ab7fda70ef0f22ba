//! `fidelis selftest`.

use fidelis_core::error::Result;
use fidelis_core::result::Verdict;
use fidelis_engine::RenderContext;

use super::flags::RunFlags;
use crate::cli::common::{self, GlobalArgs};
use crate::report;
use crate::suite::{self, SelftestOptions};

const EXAMPLES: &str = "\
Examples:
  fidelis selftest              Every listed case, and three references of each glob
  fidelis selftest '**' --all   Every reference, a row for each fixture";

/// Prove the check on your own references: harmless changes must pass, and real mistakes must fail
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// Names, globs or tags of the cases whose references to use
    #[arg(value_name = "CASE")]
    cases: Vec<String>,
    /// Print a row for each fixture of each reference
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    run: RunFlags,
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> Result<Verdict> {
    let suite = args.run.open(global)?;
    let options = SelftestOptions { cases: args.cases, jobs: args.run.jobs() };
    let run = suite::selftest(&suite, &RenderContext::default(), &options, &common::progress("references"))?;
    global.print(&run, || report::run::lines(&run, args.all))?;
    Ok(run.verdict)
}
