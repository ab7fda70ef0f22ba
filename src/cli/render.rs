//! `fidelis render`.

use std::path::PathBuf;

use serde_json::json;

use super::common::{self, GlobalArgs};
use super::flags::RenderFlags;
use crate::compare::{self, Options};
use crate::error::Result;
use crate::render::RenderContext;
use crate::report::terminal;
use crate::report::text::plain;
use crate::result::{Problem, VERSION, Verdict};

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
    /// Write pictures even though a font, picture or stylesheet is missing from them
    #[arg(long)]
    accept_problems: bool,
    /// Accept only the problem with this id, as --json lists it (repeatable)
    #[arg(long = "accept-problem", value_name = "ID")]
    accepted_problems: Vec<String>,
    #[command(flatten)]
    render: RenderFlags,
}

pub(super) fn run(args: Args, context: &GlobalArgs) -> Result<Verdict> {
    let options = Options {
        render: args.render.into_options()?,
        accept_problems: args.accept_problems,
        accepted_problems: args.accepted_problems,
        ..Options::default()
    };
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
