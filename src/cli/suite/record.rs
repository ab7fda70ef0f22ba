//! `fidelis record`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::Verdict;
use fidelis_engine::RenderContext;
use fidelis_source::values::parse_pair;

use super::recorded;
use crate::cli::common::{self, GlobalArgs};
use crate::cli::flags::JudgeFlags;
use crate::suite::commands::record::{RecordRequest, record};

const EXAMPLES: &str = "\
Examples:
  fidelis -C visual record site/                          At 390, 768 and 1280. Then: fidelis -C visual check
  fidelis record http://localhost:5173/ --server 'npm run dev' --state 'menu=click #account'
  fidelis record storybook-static                         A case for each story
  fidelis record http://localhost:3000/sitemap.xml        A case for each page
  fidelis record                                          Every case again, as it looks now";

/// Make or extend a suite whose references are its pages as they look now
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// Web pages, built or running Storybooks, or sitemaps [default: every recorded case of the suite]
    #[arg(value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// The case's name [default: the source's]
    #[arg(long)]
    name: Option<String>,
    /// A step towards a further state of the page; repeat a name for more steps
    #[arg(long = "state", value_name = "NAME=STEP", value_parser = |text: &str| parse_pair(text, '='))]
    states: Vec<(String, String)>,
    /// The command that starts the first URL's server, now and for every check
    #[arg(long, value_name = "COMMAND")]
    server: Option<String>,
    /// How many cases to record at once [default: one a core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    case: JudgeFlags,
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> Result<Verdict> {
    recorded::refuse_in_loop(global)?;
    let Args { sources, name, states, server, jobs, case } = args;
    let (options, given) = (case.0.resolve()?, case.0);
    let has_settings = given.0.keys().any(|key| !matches!(key.as_str(), "browser" | "password"));
    if sources.is_empty() && (has_settings || !states.is_empty()) {
        return Err(Error::Usage(
            "without a source, cases are recorded as fidelis.toml says; pass only --jobs and --browser".into(),
        ));
    }
    let (folder, sources) = (global.suite_folder().into(), sources.into_iter().map(Into::into).collect());
    let request = RecordRequest { folder, sources, name, states, server, options, given, jobs: jobs.map(Into::into) };
    recorded::deliver(&record(&request, &RenderContext::default(), &common::progress("pages"))?, "Recorded", global)
}
