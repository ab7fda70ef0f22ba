//! The self-test: the check proves itself on the user's own references, with candidates whose verdict is known.

mod blobs;
mod builtin;
mod pixels;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub(super) use builtin::Builtin;

use super::cases::Pair;
use super::check::{CheckOptions, Session};
use super::settings::{Expectation, FixtureTable};
use super::{Suite, lock, workers};
use crate::compare::Progress;
use crate::error::{Error, Result};
use crate::render::Studio;
use crate::result::run::{Case, Fixture, Gate, GateKind, Run, RunKind};
use crate::result::{Comparison, Verdict};

const SHELF: &str = "selftest";

/// How many references of each format stand for a glob. They share their settings, which are what is on trial.
const SAMPLE: usize = 3;

/// Which references the self-test uses.
#[derive(Clone, Debug, Default)]
pub(crate) struct SelftestOptions {
    /// Names, globs or tags of cases. When empty, every listed case and a few of each glob.
    pub cases: Vec<String>,
    /// How many cases are measured at once.
    pub jobs: Option<usize>,
}

/// What came of trying one fixture.
enum Trial {
    Measured(Box<Case>),
    /// It does not apply, for this reason.
    Skipped(String),
}

/// Runs the self-test anew. It needs no lock, so that an owner can try settings before accepting them.
pub(crate) fn selftest(suite: &Suite, studio: &Studio, options: &SelftestOptions, progress: Progress) -> Result<Run> {
    let chosen = CheckOptions { cases: options.cases.clone(), jobs: options.jobs, ..CheckOptions::default() };
    let session = Session::unproven(suite, studio, &chosen)?;
    let pairs = if options.cases.is_empty() { sample(&session) } else { session.pairs.clone() };
    Ok(Run::new(RunKind::Selftest, prove(&session, &pairs, &key(&session), progress)?, Vec::new()))
}

/// Refuses a suite whose self-test fails. A pass is remembered for as long as all that it depends on stays the same.
pub(super) fn require(session: &Session) -> Result<()> {
    let _turn = session.state.turn(SHELF)?;
    let key = key(session);
    let passed = |pair: &Pair| {
        let (known, passed): (String, bool) = session.state.recall(SHELF, &pair.name)?;
        (known == key).then_some(passed)
    };
    let mut due = sample(session);
    due.retain(|pair| passed(pair).is_none());
    due.extend(session.suite.visible().filter(|pair| passed(pair) == Some(false)));
    // One damaged file of a glob says nothing about the settings. The check reports it as a case.
    let is_only_damaged = |case: &Case, fixture: &Fixture| {
        let is_of_glob = |pair: &&Pair| pair.name == fixture.case && pair.is_of_glob;
        case.verdict() == Verdict::Error && fixture.name == Builtin::RenderedTwice.name() && due.iter().any(is_of_glob)
    };
    for case in prove(session, &due, &key, &|_, _| ())? {
        if let Some(fixture) =
            case.fixture.as_ref().filter(|it| case.verdict() != Verdict::Pass && !is_only_damaged(&case, it))
        {
            let note = fixture.note.as_deref().unwrap_or_default();
            let refusal = format!("the self-test fails, so the check cannot be trusted. {}: {note}", case.name);
            return Err(Error::Usage(format!("{refusal}. `fidelis selftest` shows all fixtures.")));
        }
    }
    Ok(())
}

fn key(session: &Session) -> String {
    format!("{} {}", session.key, lock::digest_of(&session.files))
}

/// Of the tables that the session's cases come from: every case with a fixture, and the first few of each format.
fn sample<'a>(session: &Session<'a>) -> Vec<&'a Pair> {
    let tables: std::collections::BTreeSet<usize> = session.pairs.iter().map(|pair| pair.table).collect();
    let mut taken = BTreeMap::<_, usize>::new();
    let mut is_among_first = |pair: &Pair| {
        let format = pair.reference.path().and_then(|path| path.extension()).map(|end| end.to_ascii_lowercase());
        *taken.entry((pair.table, format)).and_modify(|taken| *taken += 1).or_insert(1) <= SAMPLE
    };
    let suite = session.suite;
    let pairs = suite.visible().filter(|pair| tables.contains(&pair.table));
    pairs.filter(|pair| is_among_first(pair) || suite.fixtures(pair).next().is_some()).collect()
}

/// Tries every fixture of `pairs`, and remembers how each pair did.
fn prove(session: &Session, pairs: &[&Pair], key: &str, progress: Progress) -> Result<Vec<Case>> {
    let done = AtomicUsize::new(0);
    let prove_one = |pair: &&Pair| {
        let mut cases = builtin::try_all(session, pair);
        cases.extend(session.suite.fixtures(pair).map(|fixture| try_own(session, pair, fixture)));
        let verdict = cases.iter().map(Case::verdict).max().unwrap_or_default();
        if verdict != Verdict::Error {
            session.state.remember(SHELF, &pair.name, &(key, verdict == Verdict::Pass))?;
        }
        progress(1 + done.fetch_add(1, Relaxed), pairs.len());
        Ok(cases)
    };
    Ok(workers::map(pairs, workers::count(session.options.jobs), |_| false, prove_one)?.concat())
}

fn try_own(session: &Session, pair: &Pair, fixture: &FixtureTable) -> Case {
    let case = session.measure_fixture(pair, session.suite.places.source(&fixture.candidate));
    let reason = case.gates.iter().max_by_key(|gate| gate.verdict).map(|gate| gate.message.clone()).unwrap_or_default();
    let (expected, advice) = match fixture.expect {
        Expectation::Pass => {
            (Verdict::Pass, format!("a known-good fails ({reason}); loosen the settings, or correct the fixture"))
        }
        Expectation::Fail => (Verdict::Fail, "a known-bad passes; tighten the settings, or correct the fixture".into()),
    };
    // A known-bad that is not there would fail, and prove nothing.
    let trial =
        if case.comparison.views.is_empty() { Err(Error::Usage(reason)) } else { Ok(Trial::Measured(case.into())) };
    graded(pair, &fixture.candidate, expected, &advice, trial)
}

/// The trial as a case that passes when its verdict is the `expected` one.
fn graded(pair: &Pair, name: &str, expected: Verdict, advice: &str, trial: Result<Trial>) -> Case {
    let nothing = |error| {
        Case::new("", Comparison { error, reference: pair.reference.to_string(), ..Comparison::unmeasured("") })
    };
    let (mut case, actual, note) = match trial {
        Ok(Trial::Measured(case)) => {
            let note = match case.verdict() {
                Verdict::Error => Some(why_unmeasured(&case)),
                actual => (actual != expected).then(|| advice.into()),
            };
            let actual = case.verdict();
            (*case, Some(actual), note)
        }
        Ok(Trial::Skipped(reason)) => (nothing(None), None, Some(reason)),
        Err(error) => (nothing(Some(error.to_string())), Some(Verdict::Error), Some(error.to_string())),
    };
    case.name = format!("{}: {name}", pair.name);
    case.comparison.verdict = match actual {
        Some(Verdict::Error) => Verdict::Error,
        actual => Verdict::of(actual.is_none_or(|actual| actual == expected)),
    };
    case.fixture = Some(Fixture { case: pair.name.clone(), name: name.into(), expected, actual, note });
    case
}

fn why_unmeasured(case: &Case) -> String {
    let problem = case.comparison.problems.first().map(|problem| &problem.message);
    problem.or(case.comparison.error.as_ref()).map_or("it could not be measured".into(), Clone::clone)
}

impl From<Comparison> for Trial {
    fn from(comparison: Comparison) -> Self {
        let gate =
            Gate::new(GateKind::Pixels, comparison.verdict, format!("the fixture's verdict is {}", comparison.verdict));
        Self::Measured(Case { gates: vec![gate], ..Case::new("", comparison) }.into())
    }
}

impl Suite {
    /// The user's own fixtures for a case.
    pub(super) fn fixtures<'a>(&'a self, pair: &'a Pair) -> impl Iterator<Item = &'a FixtureTable> {
        let is_for_it =
            |fixture: &&FixtureTable| fixture.case.as_ref().map_or(!pair.is_held, |name| *name == pair.name);
        self.settings.fixtures.iter().filter(is_for_it)
    }
}
