//! `fidelis baseline`.

use fidelis_core::error::Result;
use fidelis_core::result::Verdict;
use fidelis_core::text::{percent, plain};
use fidelis_engine::RenderContext;

use super::flags::RunFlags;
use crate::cli::common::{self, GlobalArgs};
use crate::suite::CheckOptions;
use crate::suite::commands::baseline::{Action, BaselineReport, CaseUpdate, baseline};

const EXAMPLES: &str = "\
Examples:
  fidelis baseline                Record new ceilings, and tighten those that can be
  fidelis baseline home --force   Accept that one case got worse";

/// How many cases get a line, so that the output fits a screen.
const MAX_LINES: usize = 20;

/// Record each case's ceilings, for `check --baseline`
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// Names, globs or tags of the cases to record [default: all]
    #[arg(value_name = "CASE")]
    cases: Vec<String>,
    /// Also raise ceilings, and drop those of cases that are gone
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    run: RunFlags,
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> Result<Verdict> {
    let suite = args.run.open(global)?;
    let options = CheckOptions { cases: args.cases, jobs: args.run.jobs(), ..CheckOptions::default() };
    let recorded = baseline(&suite, &RenderContext::default(), &options, args.force, &common::progress("measured"))?;
    global.print(&recorded, || lines(&recorded))?;
    Ok(recorded.verdict)
}

fn lines(recorded: &BaselineReport) -> Vec<String> {
    let word = |action: Action| format!("{action:?}").to_lowercase();
    let mut entries: Vec<&CaseUpdate> = recorded.cases.iter().collect();
    entries.sort_by_key(|entry| entry.action);
    let line = |entry: &&CaseUpdate| {
        let detail = entry.reason.clone().or(entry.ceiling.map(percent)).map(|detail| format!(": {}", plain(detail)));
        format!("{:<9}  {}{}", word(entry.action), plain(&entry.name), detail.unwrap_or_default())
    };
    let mut lines: Vec<String> =
        entries.iter().filter(|entry| entry.action != Action::Unchanged).take(MAX_LINES).map(line).collect();
    if recorded.verdict != Verdict::Pass {
        lines.push("Next: fix what was refused. A case needs a score, and --force accepts one that got worse.".into());
    }
    let counts =
        entries.chunk_by(|a, b| a.action == b.action).map(|alike| format!("{} {}", alike.len(), word(alike[0].action)));
    let (verdict, path) = (recorded.verdict.to_string().to_uppercase(), plain(recorded.path.display()));
    lines.push(format!("{verdict}: {} in {path}", counts.collect::<Vec<_>>().join(", ")));
    lines
}
