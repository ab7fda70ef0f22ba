//! Ranks rounds, to find the best one and to notice a stall.

use std::collections::BTreeMap;

use fidelis_core::result::Verdict;
use fidelis_core::terminal;

use crate::result::groups::SAME_DISTANCE;
use crate::result::round::{Ledger, Review, Standing};
use crate::result::run::{Case, Gate, GateKind, Run, Violation};

/// The fraction by which the distance must fall to count as progress. Smaller gains, round after round, are a stall.
pub(super) const MIN_GAIN: f64 = 0.01;
/// CSS gate rules whose violation makes the score meaningless, because the candidate shows the reference's own pixels.
const COPYING_RULES: [&str; 3] = ["pasted_pictures", "framing", "loading_reference"];

/// The rule that no case gets worse.
const NO_WORSE: &str = "no_case_worse";

/// A run summarised for the ledger.
pub(super) fn standing(run: &Run) -> Standing {
    let views = || run.cases.iter().flat_map(|case| &case.comparison.views);
    let gates = run.cases.iter().flat_map(|case| &case.gates).chain(&run.gates);
    let failed = gates.filter(|gate| gate.verdict != Verdict::Pass && gate.kind != GateKind::Pixels);
    let violations = || failed.clone().flat_map(|gate| &gate.violations);
    Standing {
        verdict: run.verdict,
        score: run.score,
        mean: run.score.and(run.mean),
        distance: run.score.and(run.distance),
        views: views().count() as u32,
        views_failed: views().filter(|view| view.verdict != Verdict::Pass).count() as u32,
        wrong_widths: run.cases.iter().map(Case::wrong_widths).sum(),
        gates_failed: failed.clone().count() as u32,
        violations: violations().count() as u32,
        copied: run.cases.iter().any(is_copied),
        cases_worse: violations().filter(|violation| violation.rule == NO_WORSE).count() as u32,
    }
}

fn is_copied(case: &Case) -> bool {
    let failed = case.gates.iter().filter(|gate| gate.verdict != Verdict::Pass);
    failed.flat_map(|gate| &gate.violations).any(|violation| COPYING_RULES.contains(&violation.rule.as_str()))
}

/// The distance of each case. Any honest work is better than a copy.
pub(super) fn distances(run: &Run) -> BTreeMap<String, f64> {
    run.cases.iter().map(|case| (case.name.clone(), if is_copied(case) { 100.0 } else { case.distance() })).collect()
}

/// A failed gate that names the failing cases which are farther off than in `baseline`, if there are any.
pub(super) fn worse_cases(run: &Run, baseline: &BTreeMap<String, f64>) -> Option<Gate> {
    let worse = |case: &Case| {
        let before = *baseline.get(&case.name).filter(|&before| case.distance() >= before + SAME_DISTANCE)?;
        let [before, now] = [before, case.distance()].map(terminal::distance);
        let message = format!("its distance is {now}, and was {before} when the loop began");
        Some(Violation { rule: NO_WORSE.into(), file: case.name.clone(), line: None, message })
    };
    let violations = Vec::from_iter(run.cases.iter().filter(|case| case.verdict() != Verdict::Pass).filter_map(worse));
    let gate = Gate::new(GateKind::Ceiling, Verdict::Fail, "some cases are worse than when the loop began");
    (!violations.is_empty()).then_some(Gate { violations, ..gate })
}

/// The best round, and the last round that made progress. Round 0 is the start.
pub(super) fn best_and_last_gain(ledger: &Ledger) -> (u32, u32) {
    // A loop that the first release began has no distance for its early rounds, so it goes by the mean score.
    let standings = || ledger.rounds.iter().map(|round| &round.standing).chain([&ledger.start]);
    let by_distance = standings().all(|standing| standing.distance.is_some() || standing.mean.is_none());
    let rounds =
        || ledger.rounds.iter().map(|round| (round.round, Rank::of(&round.standing, &round.reviews, by_distance)));
    let leader = |gain: f64| {
        let start = (0, Rank::of(&ledger.start, &[], by_distance));
        rounds().fold(start, |best, next| if next.1.beats(&best.1, gain) { next } else { best }).0
    };
    (leader(0.0), leader(MIN_GAIN))
}

/// What rounds are compared by, most important first. Lower is better.
struct Rank {
    /// 0 for a pass, 1 for a fail, and 2 when there is no meaningful score or a case got worse.
    grade: u8,
    /// The distance, until every view passes.
    pixels: f64,
    faults: usize,
}

impl Rank {
    fn of(standing: &Standing, reviews: &[Review], by_distance: bool) -> Self {
        let grade = match standing {
            Standing { verdict: Verdict::Pass, .. } => 0,
            Standing { mean: Some(_), copied: false, cases_worse: 0, .. } => 1,
            _ => 2,
        };
        let is_open = standing.views_failed > 0 || standing.views == 0 || standing.copied;
        let rejections = reviews.iter().filter(|review| !review.accepted).count();
        let faults = (standing.views_failed.max(standing.wrong_widths) + standing.gates_failed + standing.violations)
            as usize
            + rejections;
        let figure = if by_distance { standing.distance } else { standing.mean };
        Self { grade, pixels: figure.filter(|_| is_open).unwrap_or_default(), faults }
    }

    fn beats(&self, other: &Self, gain: f64) -> bool {
        if self.grade != other.grade || self.grade == 2 {
            return self.grade < other.grade;
        }
        let is_level = self.pixels <= other.pixels * (1.0 + MIN_GAIN);
        self.pixels < other.pixels * (1.0 - gain) || is_level && self.faults < other.faults
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::result::round::Round;

    fn failing(mean: f64, views_failed: u32, violations: u32) -> Standing {
        Standing { verdict: Verdict::Fail, mean: Some(mean), views: 9, views_failed, violations, ..Standing::default() }
    }

    #[test]
    fn progress_is_a_real_gain_on_the_best_so_far() {
        let pasted = Standing { copied: true, ..failing(0.0, 0, 1) };
        let passing = Standing { verdict: Verdict::Pass, ..failing(1.5, 0, 0) };
        for (story, standings, expected) in [
            ("to and fro", vec![failing(9.0, 9, 0), failing(12.0, 9, 0), failing(9.0, 9, 0)], (1, 1)),
            ("shaving", vec![failing(9.0, 9, 0), failing(8.99, 9, 0), failing(8.98, 9, 0)], (3, 1)),
            ("small gains add up", vec![failing(9.0, 9, 0), failing(8.95, 9, 0), failing(8.9, 9, 0)], (3, 3)),
            ("a range fixed", vec![failing(0.0, 3, 0), failing(0.0, 2, 0)], (2, 2)),
            (
                "a range narrowed",
                [50, 40].map(|wrong_widths| Standing { wrong_widths, ..failing(0.0, 3, 0) }).into(),
                (2, 2),
            ),
            ("nudges taken out", vec![failing(0.1, 0, 4), failing(0.3, 0, 2)], (2, 2)),
            ("a pasted screenshot", vec![failing(30.0, 9, 0), pasted, failing(20.0, 9, 0)], (3, 3)),
            ("a pass beats a lower score", vec![failing(0.2, 1, 0), passing], (2, 2)),
            (
                "closer, though the score rose",
                [(98.0, 60.0), (99.0, 40.0)]
                    .map(|(mean, far)| Standing { distance: Some(far), ..failing(mean, 9, 0) })
                    .into(),
                (2, 2),
            ),
            ("nothing to measure", vec![Standing::default()], (0, 0)),
        ] {
            let rounds = (1..).zip(standings).map(|(round, standing)| Round { round, standing, ..Round::default() });
            assert_eq!(
                best_and_last_gain(&Ledger { rounds: rounds.collect(), ..Ledger::default() }),
                expected,
                "{story}"
            );
        }
    }
}
