//! Changes several files of a suite as one step, which no other process interleaves with and no kill leaves half done.
//!
//! New content is staged in the state folder. Saving the list of changes commits them. From then on, whichever process
//! next takes the suite carries them out.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use fidelis_core::error::{Error, Result};
use fidelis_system::files;
use serde::{Deserialize, Serialize};

use super::state::StateDir;
use crate::suite::layout::{SETTINGS_FILE, STATE, SuitePaths};

const NAMESPACE: &str = "transaction";
const NAME: &str = "changes";

/// The exclusive right to change a suite.
pub(crate) struct Transaction {
    pub paths: SuitePaths,
    pub state: StateDir,
    changes: Mutex<Changes>,
    /// Whether this made the state folder.
    is_new: bool,
    _guard: File,
}

/// By stored path.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Changes(BTreeMap<String, FileChange>);

/// A file's digests. There is none where there is no file.
#[derive(Serialize, Deserialize)]
struct FileChange {
    before: Option<String>,
    after: Option<String>,
}

fn digest_of(path: &Path) -> Option<String> {
    files::read(path).ok().map(files::digest)
}

impl Changes {
    /// Whether a file is as these changes left it.
    pub(crate) fn has_made(&self, stored: &str, paths: &SuitePaths) -> bool {
        self.0.get(stored).is_some_and(|change| change.after == digest_of(&paths.shown(stored)))
    }
}

impl Transaction {
    /// Whether a process is changing the suite in `folder`, or was killed while it did.
    pub(crate) fn is_open(folder: &Path) -> bool {
        folder.join(STATE).join(NAMESPACE).join(files::digest(NAME)).exists()
    }

    /// Waits for the suite. If an earlier process left changes, this carries them out and gives them too.
    pub(crate) fn begin(paths: SuitePaths) -> Result<(Self, Option<Changes>)> {
        let is_new = !paths.root.join(STATE).exists();
        let state = StateDir::open(&paths)?;
        let transaction = Self { _guard: state.exclusive(NAMESPACE)?, paths, state, is_new, changes: Mutex::default() };
        let left: Option<Changes> = transaction.state.load(NAMESPACE, NAME);
        match &left {
            Some(changes) => transaction.apply(changes)?,
            None => transaction.clear(),
        }
        Ok((transaction, left))
    }

    /// A folder for temporary files, which goes when the transaction ends, or else when the next one begins.
    pub(crate) fn scratch(&self) -> PathBuf {
        self.state.folder.join(NAMESPACE).join("scratch")
    }

    fn staged(&self, stored: &str) -> PathBuf {
        self.scratch().join(files::digest(stored))
    }

    pub(crate) fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        files::write(&self.staged(&self.paths.stored(path)), bytes)?;
        self.note(path, Some(files::digest(bytes)));
        Ok(())
    }

    pub(crate) fn remove(&self, path: &Path) {
        self.note(path, None);
    }

    fn note(&self, path: &Path, after: Option<String>) {
        let change = FileChange { before: digest_of(path), after };
        self.changes.lock().unwrap_or_else(PoisonError::into_inner).0.insert(self.paths.stored(path), change);
    }

    /// Makes the changes. Until [`Self::clear`], a later process would take them for unfinished.
    pub(crate) fn commit(&self) -> Result<()> {
        let changes = std::mem::take(&mut *self.changes.lock().unwrap_or_else(PoisonError::into_inner));
        self.state.save(NAMESPACE, NAME, &changes)?;
        self.apply(&changes)
    }

    /// A file that somebody has changed meanwhile stays as it is.
    fn apply(&self, changes: &Changes) -> Result<()> {
        for (stored, FileChange { before, after }) in &changes.0 {
            let (path, staged) = (self.paths.shown(stored), self.staged(stored));
            if before == after || digest_of(&path) != *before {
                continue;
            }
            if after.is_none() {
                fs::remove_file(&path).map_err(Error::write(&path))?;
            } else if digest_of(&staged) == *after {
                let moved =
                    fs::create_dir_all(path.parent().unwrap_or(&path)).and_then(|()| fs::rename(&staged, &path));
                // The file may lie on another file system.
                moved.or_else(|_| files::write(&path, files::read(&staged)?))?;
            }
        }
        Ok(())
    }

    /// Forgets the changes, and removes the temporary files.
    pub(crate) fn clear(&self) {
        self.state.remove(NAMESPACE, NAME);
        // There may be none, and any that stay only take up room.
        let _ = fs::remove_dir_all(self.scratch());
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        if !Self::is_open(&self.paths.root) {
            self.clear();
            // No suite came of it.
            if self.is_new && !self.paths.root.join(SETTINGS_FILE).exists() {
                let _ = fs::remove_dir_all(self.paths.root.join(STATE));
            }
        }
    }
}
