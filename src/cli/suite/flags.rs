//! The flags that several suite commands share.

use std::num::NonZeroUsize;

use crate::cli::common::GlobalArgs;
use crate::cli::flags::RenderFlags;
use crate::compare::Options;
use crate::error::Result;
use crate::result::Rect;
use crate::suite::Suite;

/// The flags of every command that draws a suite's cases.
#[derive(clap::Args)]
pub(super) struct RunFlags {
    /// How many cases to measure at once [default: one a core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Chromium, Chrome or Edge, or the ws:// address of one that is running [default: $FIDELIS_BROWSER, or looked for]
    #[arg(long, value_name = "PROGRAM|URL")]
    pub browser: Option<String>,
}

impl RunFlags {
    pub(super) fn open(&self, global: &GlobalArgs) -> Result<Suite> {
        let mut suite = Suite::open(global.suite_folder())?;
        suite.browser.clone_from(&self.browser);
        Ok(suite)
    }

    pub(super) fn jobs(&self) -> Option<usize> {
        self.jobs.map(Into::into)
    }
}

/// The flags that become the settings of a new case.
#[derive(clap::Args)]
pub(super) struct CaseFlags {
    /// The highest score that passes: percent of visible content that differs
    #[arg(long, value_name = "PERCENT", default_value_t = Options::default().threshold)]
    threshold: f64,
    /// An area that does not count (repeatable)
    #[arg(long, value_name = "X,Y,W,H")]
    ignore: Vec<Rect>,
    /// Elements that do not count (repeatable)
    #[arg(long = "ignore-selector", value_name = "SELECTOR")]
    ignore_selectors: Vec<String>,
    /// Compare only as much as the screenshot shows, or of two pages only the viewport
    #[arg(long)]
    first_screen: bool,
    /// Accept the problems that the reference has now, such as dead pictures; a later one still spoils its view
    #[arg(long)]
    accept_problems: bool,
    #[command(flatten)]
    render: RenderFlags,
}

impl CaseFlags {
    pub(super) fn into_options(self) -> Result<Options> {
        let Self { threshold, ignore, ignore_selectors, first_screen, accept_problems, render } = self;
        let mut options =
            Options { render: render.into_options()?, threshold, first_screen, accept_problems, ..Options::default() };
        (options.render.ignore, options.render.ignore_selectors) = (ignore, ignore_selectors);
        Ok(options)
    }
}
