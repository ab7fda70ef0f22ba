//! `fidelis init`.

use std::path::{Path, PathBuf};

use fidelis_core::error::Result;
use fidelis_core::result::Verdict;
use fidelis_core::terminal;
use fidelis_core::text::{count, plain};
use fidelis_engine::RenderContext;
use fidelis_source::Source;
use fidelis_source::lists::parse_widths;
use fidelis_system::platform::quote;

use crate::cli::common::{self, GlobalArgs};
use crate::cli::flags::JudgeFlags;

use crate::report;
use crate::suite::commands::init::{self, InitReport, InitRequest};

const EXAMPLES: &str = "\
Examples:
  fidelis init original.html rebuild.html               Then: fidelis check
  fidelis -C suite init https://example.org site/       Freezes the live page into suite/
  fidelis init screenshots/ rebuild.html --hold 768     Holds back that screenshot
  fidelis init --add pricing.html site/pricing.html     Another case for this suite";

/// Named so that clap takes the list as one value.
type Widths = Vec<u32>;

/// How many problems of the reference get a line, so that the output fits a screen.
const MAX_PROBLEMS: usize = 4;

/// Make a suite: settings, a frozen reference, a holdout, materials, a self-test and LOOP.md
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// The right answer: anything that `compare` takes
    reference: PathBuf,
    /// The attempt, which need not exist yet
    candidate: PathBuf,
    /// The case's name [default: the reference's]
    #[arg(long)]
    name: Option<String>,
    /// Add a case to the suite that is there
    #[arg(long)]
    add: bool,
    /// The widths to hold back [default: five drawn at random, or one screenshot in five]
    #[arg(long, value_name = "LIST", value_parser = parse_widths)]
    hold: Option<Widths>,
    #[command(flatten)]
    case: JudgeFlags,
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> Result<Verdict> {
    let (options, given) = (args.case.0.resolve()?, args.case.0);
    let folder = global.suite_folder();
    let (reference, candidate) = sides(args.reference.into(), args.candidate.into(), folder);
    let (name, hold, add) = (args.name, args.hold.unwrap_or_default(), args.add);
    let request = InitRequest { folder: folder.into(), reference, candidate, name, options, given, hold, add };
    let outcome = init::init(&request, &RenderContext::default(), &common::progress("views"))?;
    global.print(&outcome, || lines(&outcome, &request, global))?;
    Ok(outcome.verdict)
}

/// Paths are relative to the working folder. One that exists only in the suite's folder is taken from there, as users
/// of `git -C` expect, and a candidate that does not exist yet follows its reference.
fn sides(reference: Source, candidate: Source, folder: &Path) -> (Source, Source) {
    let is_here = |source: &Source| source.path().is_none_or(Path::exists);
    let within = |source: &Source| source.path().map_or(source.clone(), |path| folder.join(path).into());
    let is_only_within = |source: &Source| !is_here(source) && is_here(&within(source));
    let follows = is_only_within(&candidate) || is_only_within(&reference) && !is_here(&candidate);
    (
        if is_only_within(&reference) { within(&reference) } else { reference },
        if follows { within(&candidate) } else { candidate },
    )
}

fn lines(outcome: &InitReport, request: &InitRequest, global: &GlobalArgs) -> Vec<String> {
    let mut lines = terminal::problems(&outcome.problems, MAX_PROBLEMS);
    let is_unwritten = request.candidate.path().is_some_and(|path| !path.exists());
    lines.push(format!("Reference  {}", plain(&outcome.reference)));
    lines.push(format!(
        "Candidate  {}{}",
        plain(&outcome.candidate),
        if is_unwritten { " (yet to be written)" } else { "" }
    ));
    if let (Some(first), Some(last)) = (outcome.widths.first(), outcome.widths.last()) {
        let added = if outcome.live && first < last { "; each check adds more" } else { "" };
        lines.push(format!("Widths     {} from {first} to {last}{added}", outcome.widths.len()));
    }
    lines.push(match outcome.held_back {
        0 => "Holdout    there is no holdout: that takes a web page with a range of widths, or five screenshots".into(),
        held => format!("Holdout    {} held back", count(held, "width")),
    });
    lines.extend(outcome.materials.iter().map(|path| format!("Materials  {}", plain(path.display()))));
    lines.push(format!("Settings   {}", plain(outcome.settings.display())));
    lines.push(format!("Task       {}", plain(outcome.task.display())));
    lines.push(String::new());
    lines.extend(report::run::brief(&outcome.selftest));
    let program =
        global.suite.as_ref().map_or("fidelis".into(), |folder| format!("fidelis -C {}", plain(quote(folder))));
    lines.push(match outcome.verdict {
        Verdict::Pass => format!("Next: run `{program} check`, or hand {} to a model.", plain(outcome.task.display())),
        _ => format!("Next: correct the settings, then run `{program} selftest` and `{program} lock`."),
    });
    lines
}
