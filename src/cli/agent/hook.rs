//! `fidelis hook`.

use std::io::{self, IsTerminal, Read};

use fidelis_core::error::Result;
use fidelis_core::result::Verdict;

use crate::agent::integrations::hook;
use crate::cli::common::{self, GlobalArgs};

/// An event holds a few names and the agent's last message.
const MAX_EVENT_BYTES: u64 = 16 << 20;

const EXAMPLES: &str = r#"Example, in .claude/settings.json or .codex/hooks.json:
  {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "fidelis -C /path/to/suite hook", "timeout": 600}]}]}}

It reads the agent's event on standard input, prints its decision as JSON, and exits with 0 either way.
Without -C it uses the nearest suite at or above the agent's working folder."#;

/// A Stop hook that sends an agent back to work while the check fails
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// How often in a row the agent is sent back before it may stop
    #[arg(long, value_name = "N", default_value_t = 5)]
    max_blocks: u32,
}

pub(super) fn run(args: &Args, context: &GlobalArgs) -> Result<Verdict> {
    let mut event = Vec::new();
    if !io::stdin().is_terminal() {
        // Without an event the check still runs, and its blocks are still counted.
        let _ = io::stdin().take(MAX_EVENT_BYTES).read_to_end(&mut event);
    }
    common::print_bytes(format!("{}\n", hook::answer(context.suite.as_deref(), &event, args.max_blocks)).as_bytes())?;
    Ok(Verdict::Pass)
}
