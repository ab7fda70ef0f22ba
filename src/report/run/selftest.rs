//! The self-test's table.

use fidelis_core::result::Verdict;
use fidelis_core::text::{count, percent, plain};

use super::phrases::{reason, word};
use crate::result::run::{Case, Fixture, Run};

/// How many wrong fixtures are explained, so that the output fits a screen.
const MAX_REASONS: usize = 5;

/// A row a fixture. With several references, and without `all`, a row for each kind of fixture.
pub(super) fn lines(run: &Run, all: bool) -> Vec<String> {
    let trials: Vec<(&Case, &Fixture)> =
        run.cases.iter().filter_map(|case| Some((case, case.fixture.as_ref()?))).collect();
    let references = trials.chunk_by(|a, b| a.1.case == b.1.case).count();
    let mut rows = vec![("Fixture".into(), "must".into(), "got".into())];
    if references == 1 || all {
        let label =
            |(case, fixture): &(&Case, &Fixture)| plain(if references == 1 { &fixture.name } else { &case.name });
        rows.extend(trials.iter().map(|trial| (label(trial), trial.1.expected.to_string(), outcome(trial.0, trial.1))));
    } else {
        for (_, first) in trials.iter().filter(|(case, it)| {
            trials.iter().find(|other| other.1.name == it.name).is_some_and(|other| other.0.name == case.name)
        }) {
            let alike: Vec<_> = trials.iter().copied().filter(|(_, fixture)| fixture.name == first.name).collect();
            rows.push((plain(&first.name), first.expected.to_string(), tally(&alike)));
        }
    }
    let column = rows.iter().map(|row| row.0.chars().count()).max().unwrap_or_default();
    let mut lines: Vec<String> =
        rows.iter().map(|(name, must, got)| format!("{name:<column$}  {must}  {got}")).collect();
    let wrong = run.cases.iter().filter(|case| case.verdict() != Verdict::Pass);
    lines.extend(
        wrong
            .take(if all { usize::MAX } else { MAX_REASONS })
            .map(|case| format!("Problem: {}: {}", plain(&case.name), reason(case))),
    );
    lines.push(format!("{}: self-test on {}: {}", word(run.verdict), count(references, "reference"), tally(&trials)));
    lines
}

fn outcome(case: &Case, fixture: &Fixture) -> String {
    let Some(actual) = fixture.actual else { return format!("skipped: {}", reason(case)) };
    let mark = if case.verdict() == Verdict::Pass { "right" } else { "WRONG" };
    format!("{actual:<5} {:>7}  {mark}", case.comparison.score.map_or("-".into(), percent))
}

/// `7 right, 1 wrong, 1 skipped`.
fn tally(trials: &[(&Case, &Fixture)]) -> String {
    let skipped = trials.iter().filter(|(_, fixture)| fixture.actual.is_none()).count();
    let wrong = trials.iter().filter(|(case, _)| case.verdict() != Verdict::Pass).count();
    let counts = [(trials.len() - skipped - wrong, "right"), (wrong, "wrong"), (skipped, "skipped")];
    Vec::from_iter(counts.iter().filter(|(number, _)| *number > 0).map(|(number, what)| format!("{number} {what}")))
        .join(", ")
}
