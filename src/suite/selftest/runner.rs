//! Chooses the cases to self-test, runs their fixtures, and caches the outcome.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::Verdict;
use fidelis_engine::compare::Progress;
use fidelis_engine::options::Options;
use fidelis_system::parallel;

use super::builtin;
use super::grading::{Trial, graded};
use crate::result::run::{Case, Fixture};
use crate::suite::config::{BuiltinFixture, CaseSpec, Expectation, FixtureTable};
use crate::suite::recordings::missing_assets;
use crate::suite::run::{Session, measure};
use crate::suite::store::checksums;

const NAMESPACE: &str = "selftest";

/// How many references of each format are tried for a glob. The settings are what is tested, and they are shared.
const SAMPLE_SIZE: usize = 3;

/// An error if the self-test fails. A pass is cached until the settings, the locked files or the machine change.
pub(crate) fn require_pass(session: &Session) -> Result<()> {
    let _guard = session.state.exclusive(NAMESPACE)?;
    let key = cache_key(session);
    let passed_before = |spec: &CaseSpec| {
        let (cached_key, passed): (String, bool) = session.state.load(NAMESPACE, &spec.name)?;
        (cached_key == key).then_some(passed)
    };
    let mut due = sample_cases(session);
    due.retain(|spec| passed_before(spec).is_none());
    due.extend(session.suite.visible_cases().filter(|spec| passed_before(spec) == Some(false)));
    // One damaged file of a glob says nothing about the settings. The check reports it as a case.
    let is_damaged_match = |case: &Case, fixture: &Fixture| {
        case.verdict() == Verdict::Error
            && fixture.name == BuiltinFixture::RenderedTwice.name()
            && due.iter().any(|spec| spec.name == fixture.case && spec.is_glob_match)
    };
    for case in run_fixtures(session, &due, &|_, _| ())? {
        if let Some(fixture) = &case.fixture
            && case.verdict() != Verdict::Pass
            && !is_damaged_match(&case, fixture)
        {
            let note = fixture.note.as_deref().unwrap_or_default();
            let refusal = format!("the self-test fails, so the check cannot be trusted. {}: {note}", case.name);
            return Err(Error::Usage(format!("{refusal}. `fidelis selftest` shows all fixtures.")));
        }
    }
    Ok(())
}

/// From the `[[case]]` tables of the session's cases: every case with a fixture of the user's own, and the first few of
/// each format.
pub(crate) fn sample_cases<'a>(session: &Session<'a>) -> Vec<&'a CaseSpec> {
    let tables: BTreeSet<usize> = session.cases.iter().map(|spec| spec.table_index).collect();
    let mut taken = BTreeMap::<_, usize>::new();
    let mut tried_settings = BTreeSet::new();
    let mut is_among_first = |spec: &CaseSpec| {
        // Each recording was drawn again when it was made, so one stands for all that are judged alike.
        if spec.reference.is_recording() {
            let Options { threshold, shift, rule, first_screen, render, .. } = &spec.options;
            let settings =
                (threshold, shift, rule, first_screen, &render.ignore, &render.ignore_selectors, &render.css);
            let settings = format!("{settings:?}");
            // The check reports a recording that has lost an asset as a case.
            let is_whole = || spec.reference.path().is_some_and(|path| missing_assets(path).is_empty());
            return !tried_settings.contains(&settings) && is_whole() && tried_settings.insert(settings);
        }
        let format = spec.reference.path().and_then(|path| path.extension()).map(|end| end.to_ascii_lowercase());
        *taken.entry((spec.table_index, format)).and_modify(|taken| *taken += 1).or_insert(1) <= SAMPLE_SIZE
    };
    let suite = session.suite;
    let specs = suite.visible_cases().filter(|spec| tables.contains(&spec.table_index) && !spec.lacks_recording());
    specs.filter(|spec| is_among_first(spec) || suite.fixtures(spec).next().is_some()).collect()
}

/// Tries every fixture of `specs`, and caches for each case whether all were right.
pub(crate) fn run_fixtures(session: &Session, specs: &[&CaseSpec], progress: Progress) -> Result<Vec<Case>> {
    let (done, key) = (AtomicUsize::new(0), cache_key(session));
    let run_case = |spec: &&CaseSpec| {
        let mut cases = builtin::try_all(session, spec);
        cases.extend(session.suite.fixtures(spec).map(|fixture| try_user_fixture(session, spec, fixture)));
        let verdict = cases.iter().map(Case::verdict).max().unwrap_or_default();
        if verdict != Verdict::Error {
            session.state.save(NAMESPACE, &spec.name, &(&key, verdict == Verdict::Pass))?;
        }
        progress(1 + done.fetch_add(1, Relaxed), specs.len());
        Ok(cases)
    };
    Ok(parallel::map(specs, session.options.jobs, run_case)?.concat())
}

fn cache_key(session: &Session) -> String {
    format!("{} {}", session.cache_key, checksums::combined(&session.files))
}

fn try_user_fixture(session: &Session, spec: &CaseSpec, fixture: &FixtureTable) -> Case {
    let case = measure::fixture(session, spec, session.suite.paths.source(&fixture.candidate));
    let reason = case.gates.iter().max_by_key(|gate| gate.verdict).map(|gate| gate.message.clone()).unwrap_or_default();
    let (expected, advice) = match fixture.expect {
        Expectation::Pass => {
            (Verdict::Pass, format!("a known-good fails ({reason}); loosen the settings, or correct the fixture"))
        }
        Expectation::Fail => (Verdict::Fail, "a known-bad passes; tighten the settings, or correct the fixture".into()),
    };
    // A missing file fails too, which must not count as the failure that the fixture expects.
    let trial =
        if case.comparison.views.is_empty() { Err(Error::Usage(reason)) } else { Ok(Trial::Measured(case.into())) };
    graded(spec, &fixture.candidate, expected, &advice, trial)
}
