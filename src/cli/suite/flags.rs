//! The flags that several suite commands share.

use std::num::NonZeroUsize;

use fidelis_core::error::Result;

use crate::cli::common::GlobalArgs;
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
