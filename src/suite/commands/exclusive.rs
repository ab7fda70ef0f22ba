//! Takes a suite for a command that changes it, and finishes what a killed one left.

use std::fs;
use std::path::Path;

use fidelis_core::error::{Error, Result};
use fidelis_engine::RenderContext;

use super::lock::relock;
use crate::suite::layout::{RECORDINGS, SETTINGS_FILE, SuitePaths};
use crate::suite::model::Suite;
use crate::suite::protection::locked_files;
use crate::suite::recordings::remove_unused_assets;
use crate::suite::store::Transaction;

/// Waits until no other process changes the suite in `folder`, which need not exist yet.
pub(super) fn begin(folder: &Path, browser: Option<&str>, render_context: &RenderContext) -> Result<Transaction> {
    fs::create_dir_all(folder).map_err(Error::write(folder))?;
    let (transaction, left) = Transaction::begin(SuitePaths::new(folder)?)?;
    if let Some(changes) = left {
        // Locking must not accept what somebody else has changed since.
        let is_only_change = Suite::open(folder).is_ok_and(|suite| match locked_files::changed(&suite) {
            Some(changed) => changed.iter().all(|path| changes.has_made(path, &suite.paths)),
            None => changes.has_made(SETTINGS_FILE, &suite.paths),
        });
        if is_only_change {
            finish(&transaction, browser, render_context, None)?;
        }
        transaction.clear();
    }
    Ok(transaction)
}

/// Locks the suite after a transaction was committed, and ends that.
pub(super) fn finish(
    transaction: &Transaction,
    browser: Option<&str>,
    render_context: &RenderContext,
    jobs: Option<usize>,
) -> Result<()> {
    relock(&transaction.paths.root, browser, render_context, jobs)?;
    remove_unused_assets(&transaction.paths.root.join(RECORDINGS));
    transaction.clear();
    Ok(())
}

/// Waits for a `record` or an `approve` that is writing to the suite, or finishes one that was killed.
pub(crate) fn settle(folder: &Path, browser: Option<&str>, render_context: &RenderContext) -> Result<()> {
    if Transaction::is_open(folder) {
        begin(folder, browser, render_context)?;
    }
    Ok(())
}
