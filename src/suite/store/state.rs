//! The folder `.fidelis/`: cached values and file locks. Deleting it changes no verdict.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_system::files;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::signing;
use crate::suite::layout::{STATE, SuitePaths};

/// The folder of lock files. Every release must use the same one, or two of them would not exclude each other.
const FILE_LOCKS: &str = "turns";

/// A suite's state folder, ready for use.
pub(crate) struct StateDir {
    pub folder: PathBuf,
    /// The temporary folder that is used when the suite is read-only.
    temporary: Option<tempfile::TempDir>,
}

impl StateDir {
    pub(crate) fn open(paths: &SuitePaths) -> Result<Self> {
        let folder = paths.root.join(STATE);
        let is_writable = fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)).is_ok();
        if !is_writable {
            let temporary = tempfile::tempdir().map_err(Error::write(&folder))?;
            return Ok(Self { folder: temporary.path().into(), temporary: Some(temporary) });
        }
        ignore_in_git(&folder)?;
        Ok(Self { folder, temporary: None })
    }

    /// Whether what is written here outlasts the run.
    pub(crate) fn is_persistent(&self) -> bool {
        self.temporary.is_none()
    }

    /// Takes an exclusive lock on `resource`, waiting for other processes and threads. Dropping the file releases it.
    pub(crate) fn exclusive(&self, resource: &str) -> Result<File> {
        let (folder, path) = (self.folder.join(FILE_LOCKS), self.path(FILE_LOCKS, resource));
        let file = fs::create_dir_all(folder).and_then(|()| File::create(&path)).map_err(Error::write(&path))?;
        // Some network file systems have no locks. Every write is atomic, so at worst work is done twice.
        let _ = file.lock();
        Ok(file)
    }

    /// The value saved under `name` in `namespace`, unless it is damaged or was not signed with this user's key.
    pub(crate) fn load<T: DeserializeOwned>(&self, namespace: &str, name: &str) -> Option<T> {
        let text = fs::read_to_string(self.path(namespace, name)).ok()?;
        let (_, body) = text.split_once('\n').filter(|(signed, body)| *signed == signature(namespace, name, body))?;
        serde_json::from_str(body).ok()
    }

    pub(crate) fn save(&self, namespace: &str, name: &str, value: &impl Serialize) -> Result<()> {
        // A value that JSON cannot hold, such as a path that is not UTF-8, is saved empty and so is a cache miss.
        let body = serde_json::to_string(value).unwrap_or_default();
        files::write(&self.path(namespace, name), format!("{}\n{body}", signature(namespace, name, &body)))
    }

    pub(crate) fn remove(&self, namespace: &str, name: &str) {
        // There may be no such value.
        let _ = fs::remove_file(self.path(namespace, name));
    }

    fn path(&self, namespace: &str, name: &str) -> PathBuf {
        self.folder.join(namespace).join(files::digest(name))
    }
}

/// The name is signed too, so that one case's pass cannot be copied over another's failure.
fn signature(namespace: &str, name: &str, body: &str) -> String {
    signing::signature(&format!("{namespace}\n{name}\n{body}"))
}

/// Creates `folder` with a `.gitignore` that ignores everything in it.
pub(crate) fn ignore_in_git(folder: &Path) -> Result<()> {
    let path = folder.join(".gitignore");
    if path.exists() { Ok(()) } else { files::write(&path, "*\n") }
}
