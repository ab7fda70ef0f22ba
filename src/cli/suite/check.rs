//! `fidelis check`.

use std::time::SystemTime;

use fidelis_core::error::Result;
use fidelis_core::result::Verdict;
use fidelis_core::text::plain_lines;
use fidelis_engine::RenderContext;

use super::flags::RunFlags;
use super::output::Output;
use crate::cli::common::{self, GlobalArgs};
use crate::result::run::Shard;
use crate::suite::commands::check::{can_approve, can_resume};
use crate::suite::commands::{exclusive, watch};
use crate::suite::{self, CheckOptions};

const EXAMPLES: &str = "\
Examples:
  fidelis check                                  Every case and gate, one verdict
  fidelis check home 'blog/*' --watch            Some cases, again on every change
  fidelis check --baseline --junit fidelis.xml   In CI: no case may get worse
  fidelis check --shard 2/4 --json > 2.json      A quarter of the cases, for `fidelis merge`";

/// Check the suite: all cases and gates, one verdict, and what to fix
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// Names, globs or tags of the cases to check [default: all]
    #[arg(value_name = "CASE")]
    cases: Vec<String>,
    /// Hold each case to its recorded ceilings, not to the threshold
    #[arg(long)]
    baseline: bool,
    /// Stop at the first failure, trying first what was worst last time
    #[arg(long)]
    fail_fast: bool,
    /// Check again whenever a file changes, with the browser kept warm
    #[arg(long, conflicts_with = "shard")]
    watch: bool,
    /// Check the Kth of N equal parts of the cases
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// After an interrupted run, keep what its converters wrote
    #[arg(long)]
    resume: bool,
    /// Measure everything anew, even what has not changed
    #[arg(long, conflicts_with = "resume")]
    fresh: bool,
    /// How many CSS edits may be tried for each case, to find those that help [default: 800, or 0 with a converter]
    #[arg(long, value_name = "N")]
    trials: Option<u32>,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: &Args, global: &GlobalArgs) -> Result<Verdict> {
    if let Some(answer) = crate::cli::agent::served(&args.cases, args.output.all, args.output.coverage(global), global)
    {
        return answer;
    }
    let render_context = RenderContext::default();
    if !args.watch {
        return check(args, &render_context, global);
    }
    args.run.open(global)?;
    loop {
        let began = SystemTime::now();
        if let Err(error) = check(args, &render_context, global) {
            common::say(&format!("error: {}", plain_lines(error)));
        }
        common::say("Watching for changes; Ctrl-C stops.\n");
        watch::wait(global.suite_folder(), began);
    }
}

fn check(args: &Args, render_context: &RenderContext, global: &GlobalArgs) -> Result<Verdict> {
    exclusive::settle(global.suite_folder(), args.run.browser.as_deref(), render_context)?;
    let suite = args.run.open(global)?;
    let options = CheckOptions {
        cases: args.cases.clone(),
        baseline: args.baseline,
        fail_fast: args.fail_fast,
        shard: args.shard,
        jobs: args.run.jobs(),
        keep_pictures: args.output.report.is_some(),
        resume: args.resume,
        fresh: args.fresh,
        trials: args.trials,
        record: true,
        keep_drafts: true,
        coverage: args.output.coverage(global),
    };
    if !args.resume && can_resume(&suite, &options) {
        common::say(
            "The last run was interrupted. Converters run anew, as they may have changed; --resume keeps their work.",
        );
    }
    let run = suite::check(&suite, render_context, &options, &common::progress("measured"))?;
    if can_approve(&suite, &run) {
        common::say("If these changes are meant, the suite's owner accepts them with `fidelis approve`.");
    }
    args.output.deliver(&run, &suite.out(), global)
}
