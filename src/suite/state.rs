//! The folder `.fidelis/`: what is remembered between runs. A suite is whole without it.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::sync::LazyLock;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{STATE, Suite};
use crate::error::{Error, Result};
use crate::files;
use crate::render::cache;

/// The key that signs what is remembered. Where it cannot be kept, it lasts as long as this process.
static KEY: LazyLock<[u8; 32]> = LazyLock::new(|| {
    let fresh = secret();
    let (path, folder) = (key_path(), cache::folder());
    let keep = || {
        fs::create_dir_all(&folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(&folder)?;
        draft.write_all(fresh.as_bytes())?;
        // Of two first runs, the one that loses reads the other's key.
        let _ = draft.persist_noclobber(&path);
        fs::read(&path)
    };
    let kept = fs::read(&path).or_else(|_| keep());
    blake3::derive_key("fidelis remembered results", &kept.unwrap_or(fresh.into_bytes()))
});

/// This very program: another build may measure differently.
pub(super) static BUILD: LazyLock<String> = LazyLock::new(|| {
    let about = std::env::current_exe().and_then(fs::metadata).ok();
    format!("{} {:?}", env!("CARGO_PKG_VERSION"), about.map(|about| (about.len(), about.modified().ok())))
});

/// The file of the key. It lies outside every suite, so that no edit within one can forge a result.
pub(super) fn key_path() -> PathBuf {
    cache::folder().join("key")
}

/// Text that nobody can guess. The standard library seeds its hashers from the operating system.
pub(super) fn secret() -> String {
    use std::hash::{BuildHasher, RandomState};
    files::digest(format!("{:?}", [0, 1, 2, 3].map(|number| RandomState::new().hash_one(number))))
}

/// A suite's state folder, ready for use.
pub(super) struct State {
    pub folder: PathBuf,
    /// What stands in for it in a suite that cannot be written to.
    stand_in: Option<tempfile::TempDir>,
}

impl State {
    pub(super) fn open(suite: &Suite) -> Result<Self> {
        let folder = suite.root.join(STATE);
        let is_writable = fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)).is_ok();
        if !is_writable {
            let stand_in = tempfile::tempdir().map_err(Error::write(&folder))?;
            return Ok(Self { folder: stand_in.path().into(), stand_in: Some(stand_in) });
        }
        keep_from_git(&folder)?;
        Ok(Self { folder, stand_in: None })
    }

    /// Whether what is written here outlasts the run.
    pub(super) fn lasts(&self) -> bool {
        self.stand_in.is_none()
    }

    /// Waits until no other process or thread has the turn for `topic`, and has it until the file is dropped.
    pub(super) fn turn(&self, topic: &str) -> Result<File> {
        let (folder, path) = (self.folder.join("turns"), self.file("turns", topic));
        let file = fs::create_dir_all(folder).and_then(|()| File::create(&path)).map_err(Error::write(&path))?;
        // Some network file systems have no locks. Every write is atomic, so at worst work is done twice.
        let _ = file.lock();
        Ok(file)
    }

    /// What was remembered under `name`, unless it is damaged or was not written by fidelis for this user.
    pub(super) fn recall<T: DeserializeOwned>(&self, shelf: &str, name: &str) -> Option<T> {
        let text = fs::read_to_string(self.file(shelf, name)).ok()?;
        let (_, body) = text.split_once('\n').filter(|(mark, body)| *mark == signature(shelf, name, body))?;
        serde_json::from_str(body).ok()
    }

    pub(super) fn remember(&self, shelf: &str, name: &str, value: &impl Serialize) -> Result<()> {
        // What JSON cannot hold, such as a path that is not UTF-8, is measured anew each time.
        let body = serde_json::to_string(value).unwrap_or_default();
        files::write(&self.file(shelf, name), format!("{}\n{body}", signature(shelf, name, &body)))
    }

    fn file(&self, shelf: &str, name: &str) -> PathBuf {
        self.folder.join(shelf).join(files::digest(name))
    }
}

fn signature(shelf: &str, name: &str, body: &str) -> String {
    blake3::keyed_hash(&KEY, format!("{shelf}\n{name}\n{body}").as_bytes()).to_string()
}

/// Makes a folder of ours that git passes over.
pub(super) fn keep_from_git(folder: &std::path::Path) -> Result<()> {
    let path = folder.join(".gitignore");
    if path.exists() { Ok(()) } else { files::write(&path, "*\n") }
}
