//! `fidelis export`.

use std::path::PathBuf;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{VERSION, Verdict};
use fidelis_core::text::plain;
use fidelis_system::platform::quote;
use serde_json::json;

use crate::agent::integrations::zeroshot::{Export, default_provider};
use crate::agent::rounds::Settings;
use crate::cli::common::GlobalArgs;
use crate::suite::Suite;

/// The placeholder in runtime.json when the user names no model.
const NO_MODEL: &str = "NAME-A-MODEL";

const EXAMPLES: &str = "\
Examples:
  fidelis export zeroshot --model small
  fidelis export zeroshot --harness claude --model haiku --max-rounds 6 --out ../graph";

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
    /// Who serves the model [default: openai for codex and pi, anthropic for claude, github for copilot]
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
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

pub(super) fn run(args: Args, context: &GlobalArgs) -> Result<Verdict> {
    let Target::Zeroshot = args.target;
    let suite = Suite::open(context.suite_folder())?;
    let settings = Settings::of(&suite)?;
    let unknown = || Error::Usage(format!("the provider for harness {:?} is not known; add --provider", args.harness));
    let provider = args.provider.or(default_provider(&args.harness).map(Into::into)).ok_or_else(unknown)?;
    let export = Export {
        harness: args.harness,
        provider,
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
    })?;
    Ok(Verdict::Pass)
}
