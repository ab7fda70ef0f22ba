//! `fidelis inspect`.

use std::path::PathBuf;

use fidelis_core::error::Result;
use fidelis_core::result::{Rect, Verdict};
use fidelis_engine::RenderContext;
use fidelis_engine::compare::{self, Inspected};
use fidelis_source::Source;

use super::common::GlobalArgs;
use super::flags::DrawFlags;

const EXAMPLES: &str = "\
Examples:
  fidelis inspect design.png                          Every block, from the top
  fidelis inspect screenshots/ --widths 390 --region 0,600,390,400
  fidelis inspect screenshots/ site/ --widths 390     Each block beside the one in your page
  fidelis inspect deck.pdf --pages 3 --json";

/// Describe a source as a specification: its texts with their type, its boxes, lines and pictures, and the gaps
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A source of any kind that `compare` takes. Its first view is measured: choose it with --widths or --pages
    source: PathBuf,
    /// A second source, whose blocks are listed beside the first one's
    candidate: Option<PathBuf>,
    /// Only the blocks that reach into this area
    #[arg(long, value_name = "X,Y,W,H")]
    region: Option<Rect>,

    /// Print every block, not just the first 150
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    render: DrawFlags,
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> Result<Verdict> {
    let options = args.render.0.resolve()?;
    let (render_context, source) = (RenderContext::default(), Source::from(args.source));
    let Inspected { measurements: measured, problem, .. } = match args.candidate.map(Source::from) {
        Some(candidate) => compare::inspect_pair(&render_context, [&source, &candidate], &options, args.region)?.0,
        None => compare::inspect_source(&render_context, &source, &options, args.region)?,
    };
    problem.inspect(|problem| super::common::say(&format!("Warning: {}", fidelis_core::text::plain(&problem.message))));
    global.print(&measured, || fidelis_core::specification::lines(&measured, args.all))?;
    Ok(Verdict::Pass)
}
