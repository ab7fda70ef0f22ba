//! Phrases that several reports of a run share.

use fidelis_core::result::Verdict;
use fidelis_core::text::{count, plain};

use crate::result::run::{Case, Gate, Span, Tally};

/// How many ranges of widths a line names, so that it stays one line.
const MAX_SPANS: usize = 6;

/// `3 of 5 cases pass`.
pub(super) fn passing(tally: Tally, noun: &str) -> String {
    format!("{} of {} pass{}", tally.passed, count(tally.total, noun), if tally.total == 1 { "es" } else { "" })
}

pub(super) fn word(verdict: Verdict) -> String {
    verdict.to_string().to_uppercase()
}

pub(super) fn spans(spans: &[Span]) -> String {
    let named: Vec<String> = spans.iter().take(MAX_SPANS).map(Span::to_string).collect();
    let more = if spans.len() > MAX_SPANS { format!(" and {} more", spans.len() - MAX_SPANS) } else { String::new() };
    format!("{}{more}", named.join(", "))
}

pub(super) fn failed(gates: &[Gate]) -> impl Iterator<Item = &Gate> {
    gates.iter().filter(|gate| gate.verdict != Verdict::Pass)
}

/// Why a case did not pass, in one line.
pub(super) fn reason(case: &Case) -> String {
    match (&case.fixture, failed(&case.gates).next()) {
        (Some(fixture), _) => plain(fixture.note.as_deref().unwrap_or_default()),
        (_, Some(gate)) => format!("{}: {}", plain(&gate.name), plain(gate.message.lines().next().unwrap_or_default())),
        _ => String::new(),
    }
}
