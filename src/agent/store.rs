//! Where loops are kept: a folder each under `.fidelis/loops`, with its ledger and its snapshots.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::isolation::resolved;
use super::prompt::Feedback;
use super::settings::Settings;
use super::snapshot::{Snapshot, Workspace};
use super::turn::Conversation;
use crate::error::{Error, Result};
use crate::result::VERSION;
use crate::result::round::{Ledger, Spending};
use crate::suite::{Reach, Suite};
use crate::{files, report};

const LEDGER: &str = "ledger.json";
/// How the snapshots are named that belong to no round.
const SAVED: &str = "saved-";

/// One loop's folder.
#[derive(Clone)]
pub(super) struct Store {
    pub folder: PathBuf,
}

/// `ledger.json`. It is one file, so that a kill cannot set the ledger and the means to resume it apart.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct State {
    #[serde(flatten)]
    pub ledger: Ledger,
    pub resume: Resume,
}

/// What the loop needs beside its ledger in order to go on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Resume {
    pub settings: Settings,
    /// The digest of the suite as the loop found it.
    pub suite: String,
    pub conversation: Conversation,
    pub feedback: Feedback,
    /// How often it has moved up to a stronger model.
    pub level: usize,
    /// The round from which a stall is counted anew: that of the last move up, or of the last stall.
    pub fresh_from: u32,
    /// What the round under way has taken so far.
    pub unfinished: Spending,
}

#[derive(Serialize, Deserialize)]
struct Kept {
    version: u32,
    #[serde(flatten)]
    snapshot: Snapshot,
}

/// What [`restore`] did.
#[derive(Serialize)]
pub(crate) struct Restored {
    version: u32,
    pub id: u32,
    pub workspace: PathBuf,
    /// The round's number, or the snapshot's name.
    pub restored: String,
    /// The name under which the workspace is kept as it was before.
    pub saved: String,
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

    /// The builder's own folder.
    pub(super) fn notes(&self) -> PathBuf {
        self.folder.join("notes")
    }

    pub(super) fn workspace(&self, root: &Path, reach: &Reach) -> Workspace {
        let own = self.folder.ancestors().nth(2).map(Path::to_owned);
        let foreign = [&reach.protected, &reach.secret, &reach.materials].into_iter().flatten().chain([&reach.out]);
        let foreign = foreign.chain(&own).map(|path| resolved(path)).collect();
        Workspace { root: root.into(), foreign, contents: self.folder.join("contents") }
    }

    pub(super) fn save(&self, state: &State) -> Result<()> {
        write(&self.folder.join(LEDGER), state)
    }

    pub(super) fn keep(&self, name: &str, snapshot: &Snapshot) -> Result<()> {
        write(&self.snapshot(name), &Kept { version: VERSION, snapshot: snapshot.clone() })
    }

    /// Keeps a snapshot that belongs to no round, and returns its name.
    pub(super) fn keep_aside(&self, snapshot: &Snapshot) -> Result<String> {
        let mut names = (1..).map(|number| format!("{SAVED}{number}"));
        let name = names.find(|name| !self.snapshot(name).exists()).unwrap_or_default();
        self.keep(&name, snapshot).map(|()| name)
    }

    fn snapshot(&self, name: &str) -> PathBuf {
        self.folder.join("snapshots").join(format!("{name}.json"))
    }
}

/// The ledgers of all loops in the suite at `root`, oldest first.
pub(crate) fn ledgers(root: &Path) -> Result<Vec<Ledger>> {
    Store::ids(root).into_iter().map(|id| read(&Store::new(root, id).folder.join(LEDGER))).collect()
}

/// Writes the page that sets `ledgers` side by side, with what it cost each to reach `score`, and returns its path.
pub(crate) fn write_report(root: &Path, ledgers: &[Ledger], score: Option<f64>) -> Result<PathBuf> {
    let path = Store::all(root).join("report.html");
    files::write(&path, report::html::loops(ledgers, score)?).map(|()| path)
}

/// Puts the workspace of loop `id`, or of the last, back to `round`: `best`, a number, or the name of a saved state.
pub(crate) fn restore(suite: &Suite, id: Option<u32>, round: &str) -> Result<Restored> {
    let (store, State { ledger, .. }) = Store::find(&resolved(&suite.root), id)?;
    let _lock = Store::lock(&suite.root)?;
    let restored = if round == "best" { ledger.best.to_string() } else { round.to_owned() };
    if restored.trim_start_matches(SAVED).parse::<u32>().is_err() || !store.snapshot(&restored).exists() {
        let (id, last) = (ledger.id, ledger.rounds.len());
        return Err(Error::Usage(format!("loop {id} has no round {round}; give best, or a number from 0 to {last}")));
    }
    let wanted: Kept = read(&store.snapshot(&restored))?;
    fs::create_dir_all(&ledger.workspace).map_err(Error::write(&ledger.workspace))?;
    let workspace = store.workspace(&ledger.workspace, &suite.reach());
    let present = workspace.keep()?;
    let saved = store.keep_aside(&present)?;
    workspace.restore(&present, &wanted.snapshot)?;
    Ok(Restored { version: VERSION, id: ledger.id, workspace: ledger.workspace, restored, saved })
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
    if version > VERSION {
        return Err(Error::input(path.display(), format!("format {version} is of a newer fidelis; update this one")));
    }
    serde_json::from_str(&text).map_err(damaged)
}
