//! The text of a run of the holdout.

use fidelis_core::result::Verdict;
use fidelis_core::text::percent;

use super::check;
use super::phrases::{passing, word};
use crate::result::run::{Holdout, Run};

pub(super) fn lines(run: &Run, holdout: &Holdout, all: bool) -> Vec<String> {
    let mut lines = if holdout.revealed { check::details(run, all) } else { Vec::new() };
    let tallies = [(holdout.widths, "held-back width"), (holdout.cases, "held-back case")];
    let counts = tallies.iter().filter(|(tally, _)| tally.total > 0).map(|(tally, noun)| passing(*tally, noun));
    let (mean, visible) = (percent(run.mean.unwrap_or_default()), percent(holdout.visible));
    lines.push(format!("Mean score {mean} held back, {visible} in the check: a gap of {:+.2} points.", holdout.gap));
    lines.push(match (holdout.revealed, run.verdict) {
        (true, _) => "These are no longer held back: they have joined the check. Web pages get new widths; add new screenshots and cases yourself.".into(),
        (_, Verdict::Pass) => format!("This was look {}; each is recorded in `fidelis history`.", holdout.looks),
        _ => format!("This was look {}. `fidelis holdout --reveal` shows the details, which then join the check.", holdout.looks),
    });
    lines.push(format!("{}: {}", word(run.verdict), counts.collect::<Vec<_>>().join(", ")));
    lines
}
