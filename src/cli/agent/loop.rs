//! `fidelis loop`.

use fidelis_core::error::Result;
use fidelis_core::result::{VERSION, Verdict};
use fidelis_core::text::plain;
use serde_json::json;

use crate::agent::rounds::{self, Reviewer, Settings, Start};
use crate::agent::runner::PRESETS;
use crate::agent::runner::price::{self, Price};
use crate::cli::common::{self, GlobalArgs};
use crate::report;
use crate::suite::Suite;

const EXAMPLES: &str = "\
Examples:
  fidelis loop --workspace site --agent codex --model small --escalate large
  fidelis loop --workspace site --agent claude --reviewer codex --max-time 1h
  fidelis loop --workspace site --agent-command 'my-agent --yes' --max-rounds 5
  fidelis loop --workspace importer --agent codex --goal better
  fidelis loop --resume --max-rounds 20     Go on with the last loop
  fidelis loop --restore                    Bring back its best round
  fidelis loop --list --reach 1             What each loop paid for a score of 1%

Settings can also stand under [loop] in fidelis.toml, as in max_rounds = 5.
Outcomes: converged, improved (exit 0); exhausted, stalled, disputed, overfitted, tampered, interrupted (exit 1).";

/// Let an agent work, round after round, until the check passes
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("action"))]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    settings: Settings,
    /// The price of a million tokens (repeatable)
    #[arg(long = "price", value_name = "[MODEL=]IN,OUT[,CACHED]", value_parser = price::parse, help_heading = "Limits")]
    prices: Vec<(String, Price)>,
    /// An agent that must accept the work once the check passes (repeatable)
    #[arg(long = "reviewer", value_name = "NAME[=MODEL]", help_heading = "Reviewers")]
    reviewers: Vec<String>,
    /// The same as a shell line; it prints VERDICT: ACCEPT or VERDICT: REJECT (repeatable)
    #[arg(long = "reviewer-command", value_name = "CMD", help_heading = "Reviewers")]
    reviewer_commands: Vec<String>,
    /// Go on with the last loop; other flags change its settings. After a kill, the same command does so too
    #[arg(long, group = "action", help_heading = "Earlier loops")]
    resume: bool,
    /// Start a new loop even if the last one was cut short
    #[arg(long, group = "action", help_heading = "Earlier loops")]
    fresh: bool,
    /// Put the workspace back as it was after a round, or at the start (0) [default round: the best]
    #[arg(long, value_name = "ROUND", num_args = 0..=1, default_missing_value = "best")]
    #[arg(group = "action", help_heading = "Earlier loops")]
    restore: Option<String>,
    /// The loop to resume or restore [default: the last]
    #[arg(long, value_name = "N", requires = "action", conflicts_with_all = ["fresh", "list", "presets"])]
    #[arg(help_heading = "Earlier loops")]
    id: Option<u32>,
    /// List the suite's loops, and write the report that sets them side by side
    #[arg(long, group = "action", help_heading = "Earlier loops")]
    list: bool,
    /// With --list, say what it took each loop to reach this score
    #[arg(long, value_name = "PERCENT", requires = "list", help_heading = "Earlier loops")]
    reach: Option<f64>,
    /// Print the built-in presets, to copy from
    #[arg(long, group = "action")]
    presets: bool,
}

pub(super) fn run(args: Args, context: &GlobalArgs) -> Result<Verdict> {
    if args.presets {
        common::print_bytes(PRESETS.as_bytes())?;
        return Ok(Verdict::Pass);
    }
    let suite = Suite::open(context.suite_folder())?;
    if args.list {
        return list(&suite, args.reach, context);
    }
    if let Some(round) = &args.restore {
        return restore(&suite, args.id, round, context);
    }
    let start = match args {
        Args { resume: true, id, .. } => Start::Resume(id),
        Args { fresh: true, .. } => Start::Fresh,
        _ => Start::Either,
    };
    let presets = args.reviewers.iter().map(|text| {
        let (agent, model) = text.split_once('=').map_or((&**text, None), |(agent, model)| (agent, Some(model)));
        Reviewer { agent: Some(agent.into()), model: model.map(Into::into), ..Reviewer::default() }
    });
    let commands =
        args.reviewer_commands.into_iter().map(|line| Reviewer { command: Some(line), ..Reviewer::default() });
    let reviewers = presets.chain(commands).collect();
    let flags = Settings { reviewers, prices: args.prices.into_iter().collect(), ..args.settings };
    let ledger = rounds::run(&suite, flags, start, &common::say)?;
    context.print(&ledger, || report::ledger::summary(&ledger))?;
    Ok(ledger.verdict)
}

fn list(suite: &Suite, score: Option<f64>, context: &GlobalArgs) -> Result<Verdict> {
    let ledgers = rounds::ledgers(&suite.root)?;
    let page = (!ledgers.is_empty()).then(|| rounds::write_report(&suite.root, &ledgers, score)).transpose()?;
    let page = page.map(|page| page.display().to_string());
    context.print(&json!({ "version": VERSION, "loops": ledgers, "report": page }), || {
        let none = "No loop has run in this suite; start one with `fidelis loop --workspace DIR --agent NAME`.";
        let last = page.as_ref().map_or(none.into(), |page| format!("Report: {}", plain(page)));
        report::ledger::list(&ledgers, score).into_iter().chain([last]).collect()
    })?;
    Ok(Verdict::Pass)
}

fn restore(suite: &Suite, id: Option<u32>, round: &str, context: &GlobalArgs) -> Result<Verdict> {
    let done = rounds::restore(suite, id, round)?;
    context.print(&done, || {
        let (id, workspace) = (done.id, plain(done.workspace.display()));
        vec![
            format!("Restored {workspace} to snapshot {} of loop {id}.", done.restored),
            format!("To undo that: fidelis loop --id {id} --restore {}", done.saved),
        ]
    })?;
    Ok(Verdict::Pass)
}
