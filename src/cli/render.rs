//! `fidelis render`.

use std::path::PathBuf;

use fidelis_core::error::Result;
use fidelis_core::result::{Problem, VERSION, Verdict};
use fidelis_core::terminal;
use fidelis_core::text::plain;
use fidelis_engine::{RenderContext, compare};
use serde_json::json;

use super::common::{self, GlobalArgs};
use super::flags::DrawFlags;

const EXAMPLES: &str = "\
Examples:
  fidelis render page.html --widths 390,1280 --out shots    Writes shots/390.png and shots/1280.png
  fidelis render deck.pdf --out pages                       Writes pages/page-1.png and so on";

/// Draw a source into a folder of pictures, which is a source itself
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Anything that `compare` takes
    source: PathBuf,
    /// The folder for the pictures
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    #[command(flatten)]
    render: DrawFlags,
}

pub(super) fn run(args: Args, context: &GlobalArgs) -> Result<Verdict> {
    let options = args.render.0.resolve()?;
    let source = args.source.into();
    let rendered =
        compare::render_to(&RenderContext::default(), &source, &options, &args.out, &common::progress("views"))?;
    let verdict = if rendered.problems.iter().any(Problem::spoils) { Verdict::Error } else { Verdict::Pass };
    let document =
        json!({ "version": VERSION, "verdict": verdict, "files": rendered.files, "problems": rendered.problems });
    context.print(&document, || {
        let mut lines = terminal::problems(&rendered.problems, usize::MAX);
        lines.extend(rendered.files.iter().map(|file| plain(file.display())));
        if verdict == Verdict::Error {
            lines.push(
                "ERROR: spoiled views were not written; fix the problems above, or pass --accept-problems".into(),
            );
        }
        lines
    })?;
    Ok(verdict)
}
