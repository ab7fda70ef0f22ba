//! `fidelis record`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::flags::CaseFlags;
use super::recorded;
use crate::cli::common::{self, GlobalArgs};
use crate::cli::flags::pair;
use crate::compare::Options;
use crate::error::{Error, Result};
use crate::render::RenderContext;
use crate::result::Verdict;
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
    #[arg(long = "state", value_name = "NAME=STEP", value_parser = |text: &str| pair(text, '='))]
    states: Vec<(String, String)>,
    /// The command that starts the first URL's server, now and for every check
    #[arg(long, value_name = "COMMAND")]
    server: Option<String>,
    /// How many cases to record at once [default: one a core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    case: CaseFlags,
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> Result<Verdict> {
    recorded::refuse_in_loop(global)?;
    let Args { sources, name, states, server, jobs, case } = args;
    let (options, mut plain) = (case.into_options()?, Options::default());
    (plain.render.browser, plain.render.password) = (options.render.browser.clone(), options.render.password.clone());
    if sources.is_empty() && (options != plain || !states.is_empty()) {
        return Err(Error::Usage(
            "without a source, cases are recorded as fidelis.toml says; pass only --jobs and --browser".into(),
        ));
    }
    let (folder, sources) = (global.suite_folder().into(), sources.into_iter().map(Into::into).collect());
    let request = RecordRequest { folder, sources, name, states, server, options, jobs: jobs.map(Into::into) };
    recorded::deliver(&record(&request, &RenderContext::default(), &common::progress("pages"))?, "Recorded", global)
}
