//! `fidelis baseline`: records ceilings, which only tighten unless forced.

use std::path::PathBuf;

use fidelis_core::error::Result;
use fidelis_core::result::{VERSION, Verdict};
use fidelis_engine::RenderContext;
use fidelis_engine::compare::Progress;
use fidelis_system::files;
use serde::Serialize;

use super::verified;
use crate::result::run::Case;
use crate::suite::gates::ceiling::{self, NewWidths, ORPHAN_MESSAGE, Tolerance};
use crate::suite::model::Suite;
use crate::suite::run::{CheckOptions, measure_all};
use crate::suite::store::BaselineGroups;
use crate::suite::store::ceilings::{CaseCeilings, Ceilings, FILE, METRIC};
use crate::suite::toml_file;

/// What `fidelis baseline` did.
#[derive(Debug, Default, Serialize)]
pub(crate) struct BaselineReport {
    pub version: u32,
    /// A failure means that some case kept its old ceilings, or got none.
    pub verdict: Verdict,
    pub path: PathBuf,
    pub cases: Vec<CaseUpdate>,
}

/// What became of one case's ceilings.
#[derive(Debug, Serialize)]
pub(crate) struct CaseUpdate {
    pub name: String,
    pub action: Action,
    /// The case's highest ceiling now.
    pub ceiling: Option<f64>,
    /// Why the new ceilings were refused.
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

/// Measures the selected cases at their fixed widths, and records their ceilings. Only `force` can raise a ceiling.
pub(crate) fn baseline(
    suite: &Suite,
    render_context: &RenderContext,
    options: &CheckOptions,
    force: bool,
    progress: Progress,
) -> Result<BaselineReport> {
    let options = CheckOptions { baseline: true, trials: Some(0), ..options.clone() };
    let session = verified::session(suite, render_context, &options)?;
    let cases = measure_all(&session, progress, |_| ())?;
    let _guard = session.state.exclusive(FILE)?;
    let (path, is_whole_suite) = (Ceilings::path(&suite.paths), options.cases.is_empty());
    let replaces_all = force && is_whole_suite;
    let mut ceilings = match Ceilings::read(&suite.paths) {
        Err(_) if replaces_all => {
            toml_file::refuse_newer(&path, &files::read_text(&path)?).map(|()| Ceilings::default())
        }
        read => read,
    }?;
    let mut groups = BaselineGroups::read(&suite.paths)?;
    let tolerance = Tolerance::of(&ceilings, &session.environment);
    let mut entries: Vec<CaseUpdate> = cases.iter().map(|case| update(&mut ceilings, case, force, tolerance)).collect();
    if is_whole_suite {
        let orphans = ceiling::orphans(&ceilings, |name| suite.is_visible(name));
        entries.extend(orphans.into_iter().map(|orphan| remove(&mut ceilings, orphan, force)));
    }
    if replaces_all || ceilings.environment.is_empty() {
        (ceilings.environment, ceilings.metric) = (session.environment.digest(), Some(METRIC));
    }
    ceilings.write(&suite.paths)?;
    cases
        .iter()
        .zip(&entries)
        .filter(|(_, entry)| entry.action != Action::Refused)
        .for_each(|(case, _)| groups.record(case));
    groups.cases.retain(|name, _| ceilings.cases.contains_key(name));
    groups.write(&suite.paths)?;
    let refusal = Verdict::of(entries.iter().all(|entry| entry.action != Action::Refused));
    let verdict = if cases.iter().any(|case| case.verdict() == Verdict::Error) { Verdict::Error } else { refusal };
    Ok(BaselineReport { version: VERSION, verdict, path, cases: entries })
}

/// Records the ceilings of a measured case, unless it has no score, or got worse and `force` is not set.
fn update(ceilings: &mut Ceilings, case: &Case, force: bool, tolerance: Tolerance) -> CaseUpdate {
    let (old, mut new) = (ceilings.cases.get(&case.name), CaseCeilings::of(case));
    let more_violations = |old: &CaseCeilings| {
        (new.css_violations > old.css_violations).then(|| "it has more violations of the CSS gate".into())
    };
    let worse =
        old.and_then(|old| ceiling::regression(case, old, tolerance, NewWidths::Accept).or(more_violations(old)));
    let reason = ceiling::why_unscored(case).or(worse.clone().filter(|_| !force));
    if let Some(old) = old.filter(|_| !force) {
        new.cap_at(old);
    }
    let action = match old {
        _ if reason.is_some() => Action::Refused,
        None => Action::Added,
        Some(old) if *old == new => Action::Unchanged,
        Some(_) if worse.is_some() => Action::Loosened,
        Some(_) => Action::Tightened,
    };
    if reason.is_none() {
        ceilings.cases.insert(case.name.clone(), new);
    }
    let ceiling = ceilings.cases.get(&case.name).and_then(CaseCeilings::highest_score);
    CaseUpdate { name: case.name.clone(), action, ceiling, reason }
}

/// Removes the ceilings of a case that is gone, if `force` is set.
fn remove(ceilings: &mut Ceilings, Case { name, ceiling, .. }: Case, force: bool) -> CaseUpdate {
    if !force {
        return CaseUpdate { name, action: Action::Refused, ceiling, reason: Some(ORPHAN_MESSAGE.into()) };
    }
    ceilings.cases.remove(&name);
    CaseUpdate { name, action: Action::Removed, ceiling: None, reason: None }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::suite::store::Environment;
    use crate::suite::testing::{case, view, with_violations};

    #[test]
    fn only_force_raises_a_ceiling() {
        let scored = |score, violations| with_violations(case(vec![view(390, score)]), violations);
        for (now, force, expected) in [
            (scored(3.0, 1), false, (Action::Tightened, 3.0, 1)),
            (scored(4.0, 0), false, (Action::Tightened, 4.0, 0)),
            // Within the tolerance for another machine.
            (scored(4.2, 1), false, (Action::Unchanged, 4.0, 1)),
            (scored(5.0, 1), false, (Action::Refused, 4.0, 1)),
            (scored(3.0, 2), false, (Action::Refused, 4.0, 1)),
            (scored(5.0, 2), true, (Action::Loosened, 5.0, 2)),
            (case(Vec::new()), true, (Action::Refused, 4.0, 1)),
        ] {
            let mut ceilings = Ceilings::default();
            let tolerance = Tolerance::of(&ceilings, &Environment::default());
            assert_eq!(update(&mut ceilings, &scored(4.0, 1), false, tolerance).action, Action::Added);
            let CaseUpdate { action, ceiling, .. } = update(&mut ceilings, &now, force, tolerance);
            assert_eq!((action, ceiling.unwrap(), ceilings.cases["home"].css_violations), expected);
        }
    }
}
