//! A run over a suite as text: brief for the terminal, and as JUnit and Markdown for CI.

mod check;
mod history;
mod junit;
mod markdown;
mod selftest;

pub(crate) use history::history;
pub(crate) use junit::junit;
pub(crate) use markdown::markdown;

use super::terminal;
use super::text::{count, percent, plain};
use crate::result::Verdict;
use crate::result::run::{Case, Gate, Holdout, Run, RunKind, Span, Tally};

/// How many ranges of widths a line names.
const MOST_SPANS: usize = 6;

/// What `check`, `selftest` and `holdout` print: about 30 lines, the verdict last.
pub(crate) fn brief(run: &Run) -> Vec<String> {
    lines(run, false)
}

/// [`brief`], or with `all` the same with nothing left out.
pub(crate) fn lines(run: &Run, all: bool) -> Vec<String> {
    let mut lines = terminal::problems(&run.problems, usize::MAX);
    match (run.kind, &run.holdout) {
        (RunKind::Selftest, _) => lines.extend(selftest::lines(run, all)),
        (_, Some(holdout)) => lines.extend(holdout_lines(run, holdout, all)),
        _ => lines.extend(check::lines(run, all)),
    }
    lines
}

fn holdout_lines(run: &Run, holdout: &Holdout, all: bool) -> Vec<String> {
    let mut lines = if holdout.revealed { check::details(run, all) } else { Vec::new() };
    let tallies = [(holdout.widths, "held-back width"), (holdout.cases, "held-back case")];
    let counts = tallies.iter().filter(|(tally, _)| tally.total > 0).map(|(tally, noun)| passing(*tally, noun));
    let (mean, visible) = (percent(run.mean.unwrap_or_default()), percent(holdout.visible));
    lines.push(format!("Mean score {mean} held back, {visible} in the check: a gap of {:+.2} points.", holdout.gap));
    lines.push(match (holdout.revealed, run.verdict) {
        (true, _) => "These are spent: they have joined the check. Web pages get new widths; add new screenshots and cases yourself.".into(),
        (_, Verdict::Pass) => format!("This was look {}; each is recorded in `fidelis history`.", holdout.looks),
        _ => format!("This was look {}. `fidelis holdout --reveal` shows the details, and spends them.", holdout.looks),
    });
    lines.push(format!("{}: {}", word(run.verdict), counts.collect::<Vec<_>>().join(", ")));
    lines
}

/// `3 of 5 cases pass`.
fn passing(tally: Tally, noun: &str) -> String {
    format!("{} of {} pass{}", tally.passed, count(tally.total, noun), if tally.total == 1 { "es" } else { "" })
}

fn word(verdict: Verdict) -> String {
    verdict.to_string().to_uppercase()
}

fn spans(spans: &[Span]) -> String {
    let named: Vec<String> = spans.iter().take(MOST_SPANS).map(Span::to_string).collect();
    let more = if spans.len() > MOST_SPANS { format!(" and {} more", spans.len() - MOST_SPANS) } else { String::new() };
    format!("{}{more}", named.join(", "))
}

fn failed(gates: &[Gate]) -> impl Iterator<Item = &Gate> {
    gates.iter().filter(|gate| gate.verdict != Verdict::Pass)
}

/// Why a case did not pass, in one line.
fn reason(case: &Case) -> String {
    match (&case.fixture, failed(&case.gates).next()) {
        (Some(fixture), _) => plain(fixture.note.as_deref().unwrap_or_default()),
        (_, Some(gate)) => format!("{}: {}", plain(&gate.name), plain(gate.message.lines().next().unwrap_or_default())),
        _ => String::new(),
    }
}
