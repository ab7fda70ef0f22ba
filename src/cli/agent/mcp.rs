//! `fidelis mcp`.

use super::super::common::Context;
use crate::error::Result;
use crate::result::Verdict;

const EXAMPLES: &str = "\
Examples:
  codex mcp add fidelis -- fidelis -C /path/to/suite mcp
  claude mcp add fidelis -- fidelis -C /path/to/suite mcp";

/// Serve check, compare and inspect to an agent, by MCP on standard input and output
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {}

pub(super) fn run(_: Args, context: &Context) -> Result<Verdict> {
    crate::agent::mcp::serve(context.suite.clone()).map(|()| Verdict::Pass)
}
