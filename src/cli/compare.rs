//! `fidelis compare`.

use std::path::PathBuf;

use fidelis_core::error::Result;
use fidelis_core::result::Verdict;
use fidelis_core::terminal;
use fidelis_core::text::plain;
use fidelis_engine::RenderContext;
use fidelis_engine::compare::unmeasured;
use fidelis_engine::options::Options;

use super::common::{self, GlobalArgs};
use super::flags::CompareFlags;
use crate::report::html;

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

    /// Also write an HTML report [default file: report.html in --out]
    #[arg(long, value_name = "FILE")]
    report: Option<Option<PathBuf>>,
    /// Print every view, problem and cause, not just the first few
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    compare: CompareFlags,
}

pub(super) fn run(args: Args, context: &GlobalArgs) -> Result<Verdict> {
    let options = args.compare.resolve()?;
    let report =
        args.report.map(|file| file.unwrap_or_else(|| options.out.clone().unwrap_or_default().join("report.html")));
    let options = Options { keep_pictures: report.is_some(), ..options };
    let (render_context, reference, candidate) =
        (RenderContext::default(), args.reference.into(), args.candidate.into());
    let outcome = fidelis_engine::run(&render_context, &reference, &candidate, &options, &common::progress("views"));
    let comparison = match outcome {
        Ok(outcome) => outcome.comparison,
        Err(error) => return Ok(context.fail(unmeasured(&error, [&reference, &candidate]))),
    };
    if let Some(path) = &report {
        html::comparison(&comparison, None, path)?;
        common::say(&format!("Report: {}", plain(path.display())));
    }
    context.print(&comparison, || terminal::comparison(&comparison, args.all))?;
    Ok(comparison.verdict)
}
