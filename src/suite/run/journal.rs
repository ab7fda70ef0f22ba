//! Records that a run is under way, so that `--resume` can keep the conversions of one that was interrupted.

use fidelis_core::error::Result;

use super::options::CheckOptions;
use crate::suite::store::{StateDir, signing};

const NAMESPACE: &str = "runs";

/// The record of the current run. It stays on disk unless [`Journal::finish`] is called.
pub(super) struct Journal<'a> {
    state: &'a StateDir,
    name: String,
    /// Identifies the run. A resumed run has the id of the interrupted one.
    pub run_id: String,
    is_resumed: bool,
}

impl<'a> Journal<'a> {
    pub(super) fn begin(state: &'a StateDir, options: &CheckOptions) -> Result<Self> {
        let resumed = interrupted_run(state, options).filter(|_| options.resume);
        let (name, is_resumed) = (entry_name(options), resumed.is_some());
        let run_id = resumed.unwrap_or_else(signing::random_token);
        state.save(NAMESPACE, &name, &Some(&run_id))?;
        Ok(Self { state, name, run_id, is_resumed })
    }

    /// Whether this run continues the one with `run_id`.
    pub(super) fn resumes(&self, run_id: &str) -> bool {
        self.is_resumed && self.run_id == run_id
    }

    pub(super) fn finish(self) -> Result<()> {
        self.state.save(NAMESPACE, &self.name, &None::<String>)
    }
}

/// The id of the last run with the same cases and shard, if it did not finish.
pub(crate) fn interrupted_run(state: &StateDir, options: &CheckOptions) -> Option<String> {
    state.load(NAMESPACE, &entry_name(options)).flatten()
}

fn entry_name(options: &CheckOptions) -> String {
    format!("{:?} {:?}", options.cases, options.shard)
}
