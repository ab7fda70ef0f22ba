//! `fidelis lock`.

use fidelis_core::error::Result;
use fidelis_core::result::Verdict;
use fidelis_core::text::{count, plain};
use fidelis_engine::RenderContext;

use super::flags::RunFlags;
use crate::cli::common::GlobalArgs;
use crate::suite::commands::lock::{LockReport, lock};

const EXAMPLES: &str = "\
Examples:
  fidelis lock             After editing fidelis.toml, or adding references
  fidelis -C suite lock    The same for a suite elsewhere";

/// How many accepted changes get a line, so that the output fits a screen.
const MAX_LINES: usize = 20;

/// As the suite's owner, accept its settings, references, fixtures and holdout as they are now
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    run: RunFlags,
}

pub(super) fn run(args: &Args, global: &GlobalArgs) -> Result<Verdict> {
    let locked = lock(&mut args.run.open(global)?, &RenderContext::default(), args.run.jobs())?;
    global.print(&locked, || lines(&locked))?;
    Ok(Verdict::Pass)
}

fn lines(locked: &LockReport) -> Vec<String> {
    let mut lines: Vec<String> =
        locked.changes.iter().take(MAX_LINES).map(|change| format!("Accepted: {}", plain(change))).collect();
    if locked.changes.len() > MAX_LINES {
        lines.push(format!("... and {} (--json has all)", count(locked.changes.len() - MAX_LINES, "more change")));
    }
    let warning =
        |url| format!("Warning: {} may change unnoticed; `fidelis init --add` keeps a frozen copy", plain(url));
    lines.extend(locked.unlocked.iter().take(MAX_LINES).map(warning));
    lines.push(format!("Locked {} in {}", count(locked.files, "file"), plain(locked.path.display())));
    lines
}
