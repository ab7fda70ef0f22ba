//! Where loops are kept: a folder each under `.fidelis/loops`, with its ledger and its snapshots.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_core::result::VERSION;
use fidelis_system::files;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::state::State;
use crate::agent::workspace::{Snapshot, Workspace, resolved};
use crate::report;
use crate::result::round::Ledger;
use crate::suite::AccessPolicy;

const LEDGER: &str = "ledger.json";
/// The prefix of snapshots that belong to no round.
const SAVED: &str = "saved-";

/// One loop's folder.
#[derive(Clone)]
pub(super) struct Store {
    pub folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct StoredSnapshot {
    version: u32,
    #[serde(flatten)]
    snapshot: Snapshot,
}

impl Store {
    pub(super) fn new(suite: &Path, id: u32) -> Self {
        Self { folder: Self::all(suite).join(id.to_string()) }
    }

    pub(super) fn all(suite: &Path) -> PathBuf {
        suite.join(".fidelis/loops")
    }

    /// The numbers of the loops that have a ledger, rising.
    pub(super) fn ids(suite: &Path) -> Vec<u32> {
        let entries = fs::read_dir(Self::all(suite)).into_iter().flatten().flatten();
        let begun = entries.filter(|entry| entry.path().join(LEDGER).exists());
        let mut ids: Vec<u32> = begun.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        ids.sort_unstable();
        ids
    }

    /// Loop `id`, or the last.
    pub(super) fn find(suite: &Path, id: Option<u32>) -> Result<(Self, State)> {
        let found = Self::ids(suite).into_iter().rfind(|found| id.is_none_or(|id| id == *found));
        let fault = || match id {
            Some(id) => format!("this suite has no loop {id}; `fidelis loop --list` shows those that it has"),
            None => "this suite has had no loop yet; start one with `fidelis loop --workspace DIR --agent NAME`".into(),
        };
        let store = Self::new(suite, found.ok_or_else(|| Error::Usage(fault()))?);
        let state = read(&store.folder.join(LEDGER))?;
        Ok((store, state))
    }

    /// Keeps other loops and restores out of the suite until the file is dropped: they would share its candidates.
    pub(super) fn lock(suite: &Path) -> Result<File> {
        let path = Self::all(suite).join("lock");
        let file =
            fs::create_dir_all(Self::all(suite)).and_then(|()| File::create(&path)).map_err(Error::write(&path))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::Error(cause)) => Err(Error::write(&path)(cause)),
            Err(TryLockError::WouldBlock) => {
                Err(Error::Usage("a loop is running in this suite; wait for it, or work in a copy of the suite".into()))
            }
        }
    }

    /// What the builder may read: prompts, pictures, and the answers of the served check.
    pub(super) fn shared(&self) -> PathBuf {
        self.folder.join("rounds")
    }

    pub(super) fn round(&self, round: u32) -> PathBuf {
        self.shared().join(round.to_string())
    }

    /// A folder that the builder can write, and that lasts for the whole loop.
    pub(super) fn notes(&self) -> PathBuf {
        self.folder.join("notes")
    }

    pub(super) fn workspace(&self, root: &Path, reach: &AccessPolicy) -> Workspace {
        let own = self.folder.ancestors().nth(2).map(Path::to_owned);
        let suite_paths = [&reach.protected, &reach.secret, &reach.materials].into_iter().flatten().chain([&reach.out]);
        let suite_paths = suite_paths.chain(&own).map(|path| resolved(path)).collect();
        Workspace { root: root.into(), suite_paths, contents: self.folder.join("contents") }
    }

    pub(super) fn save(&self, state: &State) -> Result<()> {
        write(&self.folder.join(LEDGER), state)
    }

    pub(super) fn save_snapshot(&self, name: &str, snapshot: &Snapshot) -> Result<()> {
        write(&self.snapshot_path(name), &StoredSnapshot { version: VERSION, snapshot: snapshot.clone() })
    }

    /// Saves a snapshot that belongs to no round, and returns its name.
    pub(super) fn save_extra_snapshot(&self, snapshot: &Snapshot) -> Result<String> {
        let mut names = (1..).map(|number| format!("{SAVED}{number}"));
        let name = names.find(|name| !self.snapshot_path(name).exists()).unwrap_or_default();
        self.save_snapshot(&name, snapshot).map(|()| name)
    }

    /// The snapshot with this name, if there is one.
    pub(super) fn load_snapshot(&self, name: &str) -> Result<Option<Snapshot>> {
        let path = self.snapshot_path(name);
        let exists = name.trim_start_matches(SAVED).parse::<u32>().is_ok() && path.exists();
        exists.then(|| read(&path).map(|stored: StoredSnapshot| stored.snapshot)).transpose()
    }

    fn snapshot_path(&self, name: &str) -> PathBuf {
        self.folder.join("snapshots").join(format!("{name}.json"))
    }
}

/// The ledgers of all loops in the suite at `root`, oldest first.
pub(crate) fn ledgers(root: &Path) -> Result<Vec<Ledger>> {
    Store::ids(root).into_iter().map(|id| read(&Store::new(root, id).folder.join(LEDGER))).collect()
}

/// Writes the HTML report that compares `ledgers`, with what each paid to reach `score`, and returns its path.
pub(crate) fn write_report(root: &Path, ledgers: &[Ledger], score: Option<f64>) -> Result<PathBuf> {
    let path = Store::all(root).join("report.html");
    files::write(&path, report::html::loops(ledgers, score)?).map(|()| path)
}

fn write(path: &Path, document: &impl Serialize) -> Result<()> {
    files::write(path, serde_json::to_vec_pretty(document).map_err(|cause| Error::input(path.display(), cause))?)
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let text = files::read_text(path)?;
    let damaged = |cause| Error::input(path.display(), format!("damaged ({cause}); move this loop's folder away"));
    let Versioned { version } = serde_json::from_str(&text).map_err(damaged)?;
    fidelis_system::versions::refuse_newer(path.display(), Some(version.into()), VERSION)?;
    serde_json::from_str(&text).map_err(damaged)
}
