//! `fidelis compare`.

use std::path::PathBuf;

use super::common::{self, GlobalArgs};
use super::flags::RenderFlags;
use crate::compare::{self, Options};
use crate::error::Result;
use crate::render::Studio;
use crate::report::text::plain;
use crate::report::{html, terminal};
use crate::result::{Rect, Rule, Verdict};

const EXAMPLES: &str = "\
Examples:
  fidelis compare original.html rebuild.html --widths 320..1600:28
  fidelis compare screenshots/ http://localhost:3000 --ignore-selector .clock
  fidelis compare deck.pdf slides/ --report report.html
  fidelis compare before.png after.png --rule exact --json";

/// Compare a candidate with its reference, and say what to fix
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The right answer: a picture, a folder of pictures, HTML, a URL, SVG, PDF, an Office file, Figma or Google Slides
    reference: PathBuf,
    /// The attempt, of any of those kinds
    candidate: PathBuf,
    /// The highest score that passes: percent of visible content that differs
    #[arg(long, value_name = "PERCENT", default_value_t = Options::default().threshold, value_parser = percent)]
    threshold: f64,
    /// The largest shift that is forgiven
    #[arg(long, value_name = "PX", default_value_t = Options::default().shift)]
    shift: u32,
    /// How differences become a verdict
    #[arg(long, value_enum, default_value_t)]
    rule: Rule,
    /// An area that does not count (repeatable)
    #[arg(long, value_name = "X,Y,W,H")]
    ignore: Vec<Rect>,
    /// Elements that do not count (repeatable)
    #[arg(long = "ignore-selector", value_name = "SELECTOR")]
    ignore_selectors: Vec<String>,
    /// Compare only as much as the screenshot shows, or of two pages only the viewport
    #[arg(long)]
    first_screen: bool,
    /// Measure even though a font, picture or stylesheet of the reference is missing
    #[arg(long)]
    accept_problems: bool,
    /// Accept only the problem with this id, as --json lists it (repeatable)
    #[arg(long = "accept-problem", value_name = "ID")]
    accepted_problems: Vec<String>,
    /// Stop at the first view that fails
    #[arg(long)]
    fail_fast: bool,
    /// The folder for diff pictures
    #[arg(long, value_name = "DIR", default_value = "fidelis-out")]
    out: PathBuf,
    /// Also write an HTML report [default file: report.html in --out]
    #[arg(long, value_name = "FILE")]
    report: Option<Option<PathBuf>>,
    /// Print every view, problem and cause, not just the first few
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    render: RenderFlags,
}

pub(super) fn run(args: Args, context: &GlobalArgs) -> Result<Verdict> {
    let report = args.report.map(|file| file.unwrap_or_else(|| args.out.join("report.html")));
    let mut options = Options {
        render: args.render.into_options()?,
        threshold: args.threshold,
        shift: args.shift,
        rule: args.rule,
        first_screen: args.first_screen,
        accept_problems: args.accept_problems,
        accepted_problems: args.accepted_problems,
        fail_fast: args.fail_fast,
        out: Some(args.out),
        keep_pictures: report.is_some(),
        ..Options::default()
    };
    options.render.ignore = args.ignore;
    options.render.ignore_selectors = args.ignore_selectors;
    let (studio, reference, candidate) = (Studio::default(), args.reference.into(), args.candidate.into());
    let comparison = compare::run(&studio, &reference, &candidate, &options, &common::progress("views"))?.comparison;
    if let Some(path) = &report {
        html::comparison(&comparison, path)?;
        common::say(&format!("Report: {}", plain(path.display())));
    }
    context.print(&comparison, || terminal::comparison(&comparison, args.all))?;
    Ok(comparison.verdict)
}

fn percent(text: &str) -> Result<f64, String> {
    text.trim_end_matches('%').parse().map_err(|_| "write a percentage, such as 2 or 0.5".into())
}
