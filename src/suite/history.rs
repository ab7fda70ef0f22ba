//! The record of every check and of every look at the holdout, a line of JSON each.

use std::fs::OpenOptions;
use std::io::Write;
use std::os::unix::fs::FileExt;

use super::Suite;
use super::state::State;
use crate::error::{Error, Result};
use crate::files;
use crate::result::VERSION;
use crate::result::run::{Record, Run, Tally};

const FILE: &str = "history.jsonl";

/// Adds `run`, with a note of what set it apart.
pub(crate) fn record(suite: &Suite, run: &Run, note: &str) -> Result<()> {
    let tally = run.holdout.as_ref().map_or(run.tally(), |held| Tally {
        passed: held.widths.passed + held.cases.passed,
        total: held.widths.total + held.cases.total,
    });
    let (time, note) = (format!("{:.0}", jiff::Timestamp::now()), note.into());
    let Run { kind, verdict, score, mean, .. } = *run;
    let record = Record { version: VERSION, time, kind, verdict, score, mean, tally, note };
    let state = State::open(suite)?;
    let (_turn, path) = (state.turn(FILE)?, state.folder.join(FILE));
    let append = || {
        let mut file = OpenOptions::new().read(true).append(true).create(true).open(&path)?;
        let mut last = [b'\n'];
        if let Some(end) = file.metadata()?.len().checked_sub(1) {
            file.read_exact_at(&mut last, end)?;
        }
        // A line that a kill or a full disk cut short must not take this one with it.
        let start = if last == [b'\n'] { "" } else { "\n" };
        file.write_all(format!("{start}{}\n", serde_json::to_string(&record)?).as_bytes())
    };
    append().map_err(Error::write(&path))
}

/// Every whole record, the oldest first.
pub(crate) fn read(suite: &Suite) -> Result<Vec<Record>> {
    let path = suite.places.of(super::STATE).join(FILE);
    let text = if path.exists() { files::read_text(&path)? } else { String::new() };
    let lines = text.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    let mut records = Vec::new();
    for line in lines {
        if line["version"].as_u64() > Some(VERSION.into()) {
            return Err(Error::input(path.display(), "a newer fidelis wrote this history; update fidelis"));
        }
        records.extend(serde_json::from_value(line).ok());
    }
    Ok(records)
}
