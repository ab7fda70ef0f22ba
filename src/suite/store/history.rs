//! `.fidelis/history.jsonl`: a line of JSON for every run of the check or the holdout.

use std::fs::OpenOptions;
use std::io::{Read, Seek, SeekFrom, Write};

use fidelis_core::error::{Error, Result};
use fidelis_core::result::VERSION;
use fidelis_system::files;

use super::state::StateDir;
use crate::result::run::{Record, Run, Tally};
use crate::suite::layout::{STATE, SuitePaths};

const FILE: &str = "history.jsonl";

/// Appends `run`. The `note` says how it differs from a plain check, such as `--baseline`.
pub(crate) fn record(paths: &SuitePaths, run: &Run, note: &str) -> Result<()> {
    let tally = run.holdout.as_ref().map_or(run.tally(), |held| Tally {
        passed: held.widths.passed + held.cases.passed,
        total: held.widths.total + held.cases.total,
    });
    let (time, note) = (format!("{:.0}", jiff::Timestamp::now()), note.into());
    let Run { kind, verdict, score, mean, distance, .. } = *run;
    let record = Record { version: VERSION, time, kind, verdict, score, mean, distance, tally, note };
    let state = StateDir::open(paths)?;
    let (_guard, path) = (state.exclusive(FILE)?, state.folder.join(FILE));
    let append = || {
        let mut file = OpenOptions::new().read(true).append(true).create(true).open(&path)?;
        let mut last = [b'\n'];
        if let Some(end) = file.metadata()?.len().checked_sub(1) {
            file.seek(SeekFrom::Start(end))?;
            file.read_exact(&mut last)?;
        }
        // A kill or a full disk may have cut the last line short. Start a new line, or this record would be lost too.
        let start = if last == [b'\n'] { "" } else { "\n" };
        file.write_all(format!("{start}{}\n", serde_json::to_string(&record)?).as_bytes())
    };
    append().map_err(Error::write(&path))
}

/// Every undamaged record, the oldest first.
pub(crate) fn read(paths: &SuitePaths) -> Result<Vec<Record>> {
    let path = paths.shown(STATE).join(FILE);
    let text = if path.exists() { files::read_text(&path)? } else { String::new() };
    let lines = text.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    let mut records = Vec::new();
    for line in lines {
        fidelis_system::versions::refuse_newer(path.display(), line["version"].as_u64(), VERSION)?;
        records.extend(serde_json::from_value(line).ok());
    }
    Ok(records)
}
