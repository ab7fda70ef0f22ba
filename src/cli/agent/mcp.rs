//! `fidelis mcp`.

use fidelis_core::error::Result;
use fidelis_core::result::Verdict;

use crate::cli::common::GlobalArgs;

const EXAMPLES: &str = "\
Examples:
  codex mcp add fidelis -- fidelis -C /path/to/suite mcp
  claude mcp add fidelis -- fidelis -C /path/to/suite mcp

Codex passes a server few environment variables, and stops waiting for a call after a while. Under
[mcp_servers.fidelis] in its config.toml, add:
  env_vars = [\"FIGMA_TOKEN\", \"GOOGLE_SLIDES_TOKEN\", \"FIDELIS_BROWSER\"]
  tool_timeout_sec = 600";

/// Serve check, compare and inspect to an agent, by MCP on standard input and output
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {}

pub(super) fn run(_: Args, context: &GlobalArgs) -> Result<Verdict> {
    crate::agent::integrations::mcp::serve(context.suite.clone()).map(|()| Verdict::Pass)
}
