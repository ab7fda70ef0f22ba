//! `fidelis fix`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Cause, Verdict};
use fidelis_core::terminal;
use fidelis_core::text::plain;
use fidelis_engine::RenderContext;
use fidelis_engine::options::Options;
use fidelis_engine::repair::{FIX_TRIALS, Fixed, Patch};
use serde::Serialize;

use super::common::{self, GlobalArgs};
use super::flags::CompareFlags;
use crate::report::{self, html};
use crate::suite::commands::fix::{self, FixedSuite};
use crate::suite::{CheckOptions, Suite};

const EXAMPLES: &str = "\
Examples:
  fidelis fix original.html site/                Print a patch, and change nothing
  fidelis fix screenshots/ site/ --write         Edit the files
  fidelis fix original.html site/ | git apply    The same, through git
  fidelis fix --write                            Every page of the suite in this folder";

/// Find the CSS edits that bring a page closer, by trying them, and print them as a patch
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A reference and a local HTML file or folder; or, in a suite, the cases to repair [default: all]
    #[arg(value_name = "REFERENCE CANDIDATE | CASE")]
    sources: Vec<PathBuf>,
    /// Also make the edits in the candidate's files
    #[arg(long)]
    write: bool,
    /// Print every view, problem and cause that is left, not just the first few
    #[arg(long)]
    all: bool,
    /// Also write an HTML report of what is left, with the patch [default file: report.html in --out]
    #[arg(long, value_name = "FILE")]
    report: Option<Option<PathBuf>>,
    #[command(flatten)]
    compare: CompareFlags,
}

/// The result with the edits, and the edits.
#[derive(Serialize)]
struct Document<'a, T> {
    #[serde(flatten)]
    result: &'a T,
    distance_before: Option<f64>,
    patch: &'a str,
    written: bool,
}

/// What either kind of call found.
struct Found<'a, T> {
    result: &'a T,
    distances: [Option<f64>; 2],
    verdict: Verdict,
    patch: &'a Patch,
    /// What is left, as text.
    left: Vec<String>,
    causes: Vec<&'a Cause>,
    /// Writes the report to a path.
    html: &'a dyn Fn(html::Fix, &Path) -> Result<()>,
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> Result<Verdict> {
    let (mut options, render_context, progress) =
        (args.compare.resolve()?, RenderContext::default(), common::progress("views"));
    let given = &args.compare.0.0;
    if !given.contains_key("trials") {
        options.trials = FIX_TRIALS;
    }
    let names: Vec<String> = args.sources.iter().map(|name| name.to_string_lossy().into()).collect();
    let report =
        args.report.map(|file| file.unwrap_or_else(|| options.out.clone().unwrap_or_default().join("report.html")));
    let (keep_pictures, suite) = (report.is_some(), Suite::open(global.suite_folder()));
    if let ([reference, candidate], false) =
        (&args.sources[..], suite.as_ref().is_ok_and(|suite| fix::has_cases(suite, &names)))
    {
        let options = Options { keep_pictures, ..options };
        let Fixed { distance_before, comparison, patch } = fidelis_engine::repair::fix(
            &render_context,
            &reference.into(),
            &candidate.into(),
            Patch::default(),
            &options,
            &progress,
        )?;
        let (distances, left) = ([distance_before, comparison.distance], terminal::comparison(&comparison, args.all));
        return deliver(
            Found {
                result: &comparison,
                distances,
                verdict: comparison.verdict,
                patch: &patch,
                left,
                causes: comparison.causes.iter().collect(),
                html: &|fix, path| html::comparison(&comparison, Some(fix), path),
            },
            args.write,
            report,
            global,
        );
    }
    let mut suite = suite?;
    if given.keys().any(|key| !matches!(key.as_str(), "trials" | "browser" | "password")) {
        return Err(Error::Usage(
            "a suite's cases are compared as fidelis.toml says; pass only --write, --trials, --all, --report and --browser"
                .into(),
        ));
    }
    suite.browser = options.render.browser;
    let wanted = CheckOptions { cases: names, trials: Some(options.trials), keep_pictures, ..CheckOptions::default() };
    let FixedSuite { distance_before, run, patch } = fix::fix(&suite, &render_context, &wanted, &progress)?;
    let (distances, left) = ([distance_before, run.distance], report::run::lines(&run, args.all));
    deliver(
        Found {
            result: &run,
            distances,
            verdict: run.verdict,
            patch: &patch,
            left,
            causes: run.cases.iter().flat_map(|case| &case.comparison.causes).collect(),
            html: &|fix, path| html::run(&run, None, Some(fix), path),
        },
        args.write,
        report,
        global,
    )
}

fn deliver<T: Serialize>(
    found: Found<T>,
    write: bool,
    report: Option<PathBuf>,
    global: &GlobalArgs,
) -> Result<Verdict> {
    let Found { result, distances, verdict, patch, left, causes, html } = found;
    if write {
        patch.write()?;
    }
    let (diff, files) = (patch.diff(), patch.files().len());
    if let Some(path) = report {
        html(html::Fix { patch: &diff, distance_before: distances[0], written: write }, &path)?;
        common::say(&format!("Report: {}", plain(path.display())));
    }
    if global.json {
        global.print(
            &Document { result, distance_before: distances[0], patch: &diff, written: write && files > 0 },
            Vec::new,
        )?;
        return Ok(verdict);
    }
    // Standard output is the patch alone, so that it can be piped. A terminal must not act on what the files hold.
    if std::io::stdout().is_terminal() {
        common::print_lines(&diff.lines().map(plain).collect::<Vec<_>>())?;
    } else {
        common::print_bytes(diff.as_bytes())?;
    }
    report::fix::summary(files, distances, write, &causes).iter().chain(&left).for_each(|line| common::say(line));
    if !write && patch.base().parent().is_some() {
        common::say(&format!(
            "The patch starts above this folder, so give it to `git -C {} apply`.",
            patch.base().display()
        ));
    }
    Ok(verdict)
}
