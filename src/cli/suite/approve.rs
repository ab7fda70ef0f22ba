//! `fidelis approve`.

use fidelis_core::error::Result;
use fidelis_core::result::Verdict;
use fidelis_engine::RenderContext;

use super::flags::RunFlags;
use super::recorded;
use crate::cli::common::GlobalArgs;
use crate::suite::commands::approve::approve;

const EXAMPLES: &str = "\
Examples:
  fidelis approve                           Every change that the last check saw
  fidelis approve home 'stories/button-*'   Only these cases
  fidelis approve home:3f9a1c0e7b2d4a65     Only if this is the change that the last check saw";

/// As the suite's owner, make what the last check saw the new recording, and lock it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// Names, globs or tags of the cases to approve, each with :ID to take only that change [default: all that changed, are new or were removed]
    #[arg(value_name = "CASE")]
    cases: Vec<String>,
    #[command(flatten)]
    run: RunFlags,
}

pub(super) fn run(args: &Args, global: &GlobalArgs) -> Result<Verdict> {
    recorded::refuse_in_loop(global)?;
    let cases = approve(
        global.suite_folder(),
        args.run.browser.as_deref(),
        &RenderContext::default(),
        &args.cases,
        args.run.jobs(),
    )?;
    recorded::deliver(&cases, "Approved", global)
}
