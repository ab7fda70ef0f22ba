//! Detects a change to a suite during a loop, even one that `fidelis lock` has accepted.

use std::path::PathBuf;

use fidelis_core::error::Result;

use super::locked_files;
use crate::suite::layout::{BASELINES, LOCK_FILE, TASK_FILE, files_below};
use crate::suite::model::Suite;
use crate::suite::store::checksums::{self, Checksums};

/// Checksums of the locked files, the lock itself, the task and the ceilings. They stay in memory, where a builder
/// cannot rewrite them.
#[derive(Clone, Debug)]
pub(crate) struct SuiteChecksums {
    root: PathBuf,
    files: Checksums,
}

impl SuiteChecksums {
    /// The suite's checksums now. It is an error if the suite does not match its lock.
    pub(crate) fn take(suite: &Suite) -> Result<Self> {
        locked_files::verify(suite, &locked_files::current(suite))?;
        Ok(Self { root: suite.root.clone(), files: current(suite) })
    }

    /// One hash of all the checksums.
    pub(crate) fn digest(&self) -> String {
        checksums::combined(&self.files)
    }

    /// A phrase for each file that has changed since the checksums were taken.
    pub(crate) fn changes(&self) -> Vec<String> {
        match Suite::open(&self.root) {
            Ok(suite) => checksums::changes(&self.files, &current(&suite)),
            Err(error) => vec![format!("the suite no longer opens: {error}")],
        }
    }
}

fn current(suite: &Suite) -> Checksums {
    let unlocked = [LOCK_FILE, TASK_FILE, BASELINES].iter().flat_map(|name| files_below(&suite.root.join(name)));
    locked_files::current(suite).into_iter().chain(checksums::of_files(&suite.paths, &unlocked.collect())).collect()
}
