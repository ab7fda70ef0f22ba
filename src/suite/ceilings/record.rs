//! Records ceilings, which only tighten unless forced.

use std::path::PathBuf;

use serde::Serialize;

use super::limits::{Limits, Slack, unmeasured};
use super::{Ceilings, FILE, ORPHAN, path};
use crate::compare::Progress;
use crate::error::Result;
use crate::files;
use crate::render::Studio;
use crate::result::run::Case;
use crate::result::{VERSION, Verdict};
use crate::suite::check::{CheckOptions, Session};
use crate::suite::{Suite, stored};

/// What `fidelis baseline` did.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Recorded {
    pub version: u32,
    /// A failure means that some case kept its old ceilings, or got none.
    pub verdict: Verdict,
    pub path: PathBuf,
    pub cases: Vec<Entry>,
}

/// What became of one case's ceilings.
#[derive(Debug, Serialize)]
pub(crate) struct Entry {
    pub name: String,
    pub action: Action,
    /// Its highest ceiling now.
    pub ceiling: Option<f64>,
    /// Why it was refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Action {
    Refused,
    Loosened,
    Removed,
    Added,
    Tightened,
    Unchanged,
}

/// Measures the chosen cases at their fixed widths, and records their ceilings. Without `force` these only tighten.
pub(crate) fn record(
    suite: &Suite,
    studio: &Studio,
    options: &CheckOptions,
    force: bool,
    progress: Progress,
) -> Result<Recorded> {
    let options = CheckOptions { baseline: true, ..options.clone() };
    let session = Session::begin(suite, studio, &options)?;
    let cases = session.measure_all(progress, |_| ())?;
    let _turn = session.state.turn(FILE)?;
    let starts_anew = force && options.cases.is_empty();
    let mut ceilings = match Ceilings::read(suite) {
        Err(_) if starts_anew => {
            stored::refuse_newer(&path(suite), &files::read_text(&path(suite))?).map(|()| Ceilings::default())
        }
        read => read,
    }?;
    let slack = ceilings.slack(&session.environment);
    let mut entries: Vec<Entry> = cases.iter().map(|case| ceilings.update(case, force, slack)).collect();
    for Case { name, ceiling, .. } in ceilings.orphans(suite).into_iter().filter(|_| options.cases.is_empty()) {
        let (action, reason) = if force { (Action::Removed, None) } else { (Action::Refused, Some(ORPHAN.into())) };
        ceilings.cases.retain(|other, _| !force || *other != name);
        entries.push(Entry { name, action, ceiling: ceiling.filter(|_| !force), reason });
    }
    if starts_anew || ceilings.environment.is_empty() {
        ceilings.environment = session.environment.digest();
    }
    files::write(&path(suite), ceilings.text())?;
    let refusal = Verdict::of(entries.iter().all(|entry| entry.action != Action::Refused));
    let verdict = if cases.iter().any(|case| case.verdict() == Verdict::Error) { Verdict::Error } else { refusal };
    Ok(Recorded { version: VERSION, verdict, path: path(suite), cases: entries })
}

impl Ceilings {
    fn update(&mut self, case: &Case, force: bool, slack: Slack) -> Entry {
        let (old, mut new) = (self.cases.get(&case.name), Limits::of(case));
        let more_breaches = |old: &Limits| (new.css > old.css).then(|| "it has more breaches of the CSS gate".into());
        let worse = old.and_then(|old| old.fault(case, slack, true).or(more_breaches(old)));
        let reason = unmeasured(case).or(worse.clone().filter(|_| !force));
        if let Some(old) = old.filter(|_| !force) {
            new.cap(old);
        }
        let action = match old {
            _ if reason.is_some() => Action::Refused,
            None => Action::Added,
            Some(old) if *old == new => Action::Unchanged,
            Some(_) if worse.is_some() => Action::Loosened,
            Some(_) => Action::Tightened,
        };
        if reason.is_none() {
            self.cases.insert(case.name.clone(), new);
        }
        Entry { name: case.name.clone(), action, ceiling: self.cases.get(&case.name).and_then(Limits::highest), reason }
    }
}
