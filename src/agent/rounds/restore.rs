//! Puts a workspace back to one of its snapshots.

use std::fs;
use std::path::PathBuf;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::VERSION;
use serde::Serialize;

use super::state::State;
use super::store::Store;
use crate::agent::workspace::resolved;
use crate::suite::{AccessPolicy, Suite};

/// What [`restore`] did.
#[derive(Serialize)]
pub(crate) struct Restored {
    version: u32,
    pub id: u32,
    pub workspace: PathBuf,
    /// The round's number, or the snapshot's name.
    pub restored: String,
    /// The name of the snapshot that undoes this restore.
    pub saved: String,
}

/// Puts the workspace of loop `id`, or of the last, back to `round`: `best`, a number, or the name of a saved state.
pub(crate) fn restore(suite: &Suite, id: Option<u32>, round: &str) -> Result<Restored> {
    let (store, State { ledger, .. }) = Store::find(&resolved(&suite.root), id)?;
    let _lock = Store::lock(&suite.root)?;
    let restored = if round == "best" { ledger.best.to_string() } else { round.to_owned() };
    let Some(wanted) = store.load_snapshot(&restored)? else {
        let (id, last) = (ledger.id, ledger.rounds.len());
        return Err(Error::Usage(format!("loop {id} has no round {round}; give best, or a number from 0 to {last}")));
    };
    fs::create_dir_all(&ledger.workspace).map_err(Error::write(&ledger.workspace))?;
    let workspace = store.workspace(&ledger.workspace, &AccessPolicy::of(suite));
    let present = workspace.capture()?;
    let saved = store.save_extra_snapshot(&present)?;
    workspace.restore(&present, &wanted)?;
    Ok(Restored { version: VERSION, id: ledger.id, workspace: ledger.workspace, restored, saved })
}
