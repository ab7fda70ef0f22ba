//! `fidelis versus`.

use std::path::Path;

use fidelis_core::error::Result;
use fidelis_core::result::Verdict;
use fidelis_engine::RenderContext;

use super::flags::RunFlags;
use super::output::Output;
use crate::cli::common::{self, GlobalArgs};
use crate::suite::commands::versus;
use crate::suite::{self, CheckOptions, OUT};

const EXAMPLES: &str = "\
Examples:
  fidelis versus poppler mupdf            Two converters of this suite, by their tags
  fidelis check --json > before.json      Then change the converter, and:
  fidelis versus before.json '**'         Exit code 1 if any file got worse";

/// Set two converters, or two versions of one, against each other on the same files
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// A tag or a glob of cases to check now, or a .json file that `check --json` printed
    first: String,
    /// The same for the other side, which passes if it is farther off on no file
    second: String,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: &Args, global: &GlobalArgs) -> Result<Verdict> {
    let render_context = RenderContext::default();
    let cases = |given: &String| {
        if given.ends_with(".json") {
            return versus::read(Path::new(given));
        }
        let (cases, jobs, keep_pictures) = (vec![given.clone()], args.run.jobs(), args.output.report.is_some());
        let options = CheckOptions { cases, jobs, keep_pictures, trials: Some(0), ..CheckOptions::default() };
        Ok(suite::check(&args.run.open(global)?, &render_context, &options, &common::progress("measured"))?.cases)
    };
    let run = versus::versus([args.first.clone(), args.second.clone()], [cases(&args.first)?, cases(&args.second)?])?;
    args.output.deliver(&run, &global.suite.clone().unwrap_or_default().join(OUT), global)
}
