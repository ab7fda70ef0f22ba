//! `fidelis inspect`.

use std::path::PathBuf;

use fidelis_core::error::Result;
use fidelis_core::result::{Rect, Verdict};
use fidelis_engine::{RenderContext, compare};
use fidelis_source::Source;

use super::common::GlobalArgs;
use super::flags::DrawFlags;
use crate::report::measurements;

const EXAMPLES: &str = "\
Examples:
  fidelis inspect design.png                          Every block, from the top
  fidelis inspect screenshots/ --widths 390 --region 0,600,390,400
  fidelis inspect deck.pdf --pages 3 --json";

/// Measure a source from its pixels: boxes, gaps, colours, text sizes and line heights
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A source of any kind that `compare` takes. Its first view is measured: choose it with --widths or --pages
    source: PathBuf,
    /// Only the blocks that reach into this area
    #[arg(long, value_name = "X,Y,W,H")]
    region: Option<Rect>,

    /// Print every block, not just the first 40
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    render: DrawFlags,
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> Result<Verdict> {
    let options = args.render.0.resolve()?;
    let measured =
        compare::measure_source(&RenderContext::default(), &Source::from(args.source), &options, args.region)?;
    global.print(&measured, || measurements::lines(&measured, args.all))?;
    Ok(Verdict::Pass)
}
