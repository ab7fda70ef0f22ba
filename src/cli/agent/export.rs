//! `fidelis export`.

use std::path::PathBuf;

use serde_json::json;

use super::super::common::Context;
use crate::agent::settings::Settings;
use crate::agent::zeroshot::Export;
use crate::error::Result;
use crate::process::quote;
use crate::report::text::plain;
use crate::result::{VERSION, Verdict};
use crate::suite::Suite;

/// What stands in the runtime until the user names a model.
const NO_MODEL: &str = "NAME-A-MODEL";

const EXAMPLES: &str = "\
Examples:
  fidelis export zeroshot --model small
  fidelis export zeroshot --harness claude --provider anthropic --model haiku --max-rounds 6 --out ../graph";

/// Write the loop for another orchestrator to run
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// The orchestrator
    target: Target,
    /// The folder for graph.json, runtime.json and input.json [default: fidelis-out/zeroshot in the suite]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The agent that runs every node
    #[arg(long, value_name = "NAME", default_value = "codex")]
    harness: String,
    /// Who serves the model
    #[arg(long, value_name = "NAME", default_value = "openai")]
    provider: String,
    /// The model [default: that under [loop] in fidelis.toml]
    #[arg(long)]
    model: Option<String>,
    /// What to tell the worker beside LOOP.md
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    task: Option<String>,
    /// The most rounds [default: that under [loop], or 10]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_rounds: Option<u32>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    Zeroshot,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Verdict> {
    let Target::Zeroshot = args.target;
    let suite = Suite::open(super::folder(context))?;
    let settings = Settings::of(&suite)?;
    let export = Export {
        harness: args.harness,
        provider: args.provider,
        max_rounds: args.max_rounds.unwrap_or(settings.max_rounds()),
        model: args.model.or(settings.model).unwrap_or(NO_MODEL.into()),
        task: args.task.or(settings.task),
    };
    let paths = export.write(&suite, &args.out.unwrap_or_else(|| suite.out().join("zeroshot")))?;
    let [graph, runtime, input] = paths.map(|path| path.display().to_string());
    context.print(&json!({ "version": VERSION, "graph": graph, "runtime": runtime, "input": input }), || {
        let [graph, runtime, input] = [&graph, &runtime, &input].map(|path| plain(quote(path)));
        let mut lines = vec![
            "Wrote the graph, the runtime and the input. Run them with:".to_owned(),
            format!("  zeroshot run --title fidelis --graph {graph} --runtime-config {runtime} --input {input}"),
            "There an agent reports the check, so run `fidelis check` and `fidelis holdout` yourself at the end."
                .into(),
        ];
        lines
            .extend((export.model == NO_MODEL).then(|| "Warning: no model is named; export again with --model".into()));
        lines
    });
    Ok(Verdict::Pass)
}
