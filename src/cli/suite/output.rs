//! Prints a run, and writes the files that are asked for.

use std::path::{Path, PathBuf};

use fidelis_core::error::Result;
use fidelis_core::result::Verdict;
use fidelis_core::text::plain;
use fidelis_system::files;

use crate::cli::common::{self, GlobalArgs};
use crate::report::{self, html};
use crate::result::run::Run;
use crate::suite::Coverage;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Output {
    /// Draw every view, and print every failing case with all its views and causes
    #[arg(long)]
    pub all: bool,
    /// Also write an HTML report [default file: fidelis-out/report.html]
    #[arg(long, value_name = "FILE")]
    pub report: Option<Option<PathBuf>>,
    /// Also write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write a summary in Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

impl Output {
    /// Programs and reports get every view.
    pub(super) fn coverage(&self, global: &GlobalArgs) -> Coverage {
        if self.all {
            Coverage::DrawAll
        } else if global.json || self.report.is_some() || self.junit.is_some() || self.markdown.is_some() {
            Coverage::EveryView
        } else {
            Coverage::ForAdvice
        }
    }

    /// `out` is the folder for a report that is given no name.
    pub(super) fn deliver(&self, run: &Run, out: &Path, global: &GlobalArgs) -> Result<Verdict> {
        if let Some(path) = &self.junit {
            files::write(path, report::run::junit(run)?)?;
        }
        if let Some(path) = &self.markdown {
            files::write(path, report::run::markdown(run))?;
        }
        if let Some(path) = &self.report {
            let path = path.clone().unwrap_or_else(|| out.join("report.html"));
            html::run(run, global.suite.as_deref(), None, &path)?;
            common::say(&format!("Report: {}", plain(path.display())));
        }
        global.print(run, || report::run::lines(run, self.all))?;
        Ok(run.verdict)
    }
}
