//! The ceiling gate: under `--baseline`, no view may be worse than it was when its ceiling was recorded.

use fidelis_core::result::{Comparison, Problem, ProblemKind, Side, Verdict, View};

use crate::result::run::{Case, Gate, GateKind};
use crate::suite::store::Environment;
use crate::suite::store::ceilings::{CaseCeilings, Ceilings, METRIC, ViewCeiling, keyed_views, rounded_up};

/// Why a ceiling without a case fails.
pub(crate) const ORPHAN_MESSAGE: &str = "it has a ceiling, but did not run: the suite has no such case";

/// What follows a regression against the ceilings of an earlier release.
/// From this score on, in percent, so little is right that any change brings spots in new places.
const ALL_WRONG: f64 = 75.0;

const OUTDATED_MESSAGE: &str = "; these ceilings were recorded by a release that compared less, \
    so if the candidate has not changed, review this and run `fidelis baseline --force`";

/// How far a view may differ from its ceiling.
#[derive(Clone, Copy)]
pub(crate) struct Tolerance {
    /// How much higher the score may be, as a fraction of the ceiling.
    fraction: f64,
    /// How much higher it may be on top of that, in percentage points.
    points: f64,
    /// How far a wrong spot may be from a recorded one, in CSS pixels.
    spot_distance_px: i32,
    /// Whether the ceilings were recorded by a release that measured differently.
    is_outdated: bool,
}

impl Tolerance {
    /// The same browser and fonts give the same score, apart from floating-point rounding.
    pub(crate) const SAME_ENVIRONMENT: Self =
        Self { fraction: 0.0, points: 1e-9, spot_distance_px: 2, is_outdated: false };

    /// Another browser or other fonts draw a known fault a little differently, and may move it by a line of text.
    const OTHER_ENVIRONMENT: Self = Self { fraction: 0.1, points: 0.05, spot_distance_px: 24, is_outdated: false };

    /// A warning, if this allows more than the ceilings say.
    pub(crate) fn warning(self) -> Option<Problem> {
        let cause = if self.is_outdated { "by another release" } else { "with another browser or other fonts" };
        let message = format!(
            "the ceilings were recorded {cause}, so each may be exceeded by {}%; for exact ones run \
             `fidelis baseline --force` here",
            100.0 * self.fraction
        );
        (self.fraction > 0.0).then(|| Problem::warning(Side::Both, ProblemKind::Environment, message))
    }

    /// The tolerance for `ceilings` on a machine with this `environment`.
    pub(crate) fn of(ceilings: &Ceilings, environment: &Environment) -> Self {
        if ceilings.metric != Some(METRIC) && !ceilings.cases.is_empty() {
            return Self { is_outdated: true, ..Self::OTHER_ENVIRONMENT };
        }
        if ceilings.environment == environment.digest() { Self::SAME_ENVIRONMENT } else { Self::OTHER_ENVIRONMENT }
    }
}

/// What a width without a ceiling counts as.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum NewWidths {
    /// A regression, as in a check: nothing is known about that width.
    Fail,
    /// No regression, as while ceilings are recorded.
    Accept,
}

/// Replaces the pixel gate of `case` with the ceiling gate, and forgives as many CSS violations as were recorded.
pub(crate) fn apply(case: &mut Case, ceilings: Option<&CaseCeilings>, tolerance: Tolerance) {
    let failure = why_unscored(case).or_else(|| match ceilings {
        Some(ceilings) => regression(case, ceilings, tolerance, NewWidths::Fail),
        None => Some("it has no ceiling; record one with `fidelis baseline`".into()),
    });
    let message = failure.as_deref().unwrap_or("no view is worse than its ceiling");
    let recorded_violations = ceilings.map_or(0, |ceilings| ceilings.css_violations);
    for gate in &mut case.gates {
        match gate.kind {
            GateKind::Pixels if gate.verdict == Verdict::Error => {}
            GateKind::Pixels => *gate = Gate::new(GateKind::Ceiling, Verdict::of(failure.is_none()), message),
            GateKind::Css if (1..=recorded_violations).contains(&gate.violations.len()) => {
                (gate.verdict, gate.message) = (Verdict::Pass, "no more violations than were recorded".into());
            }
            _ => {}
        }
    }
    case.update_verdict();
}

/// A failed case for each ceiling whose case is gone, so that deleting a hard case never makes a check pass.
pub(crate) fn orphans(ceilings: &Ceilings, exists: impl Fn(&str) -> bool) -> Vec<Case> {
    let orphan = |(name, ceilings): (&String, &CaseCeilings)| Case {
        gates: vec![Gate::new(GateKind::Ceiling, Verdict::Fail, ORPHAN_MESSAGE)],
        ceiling: ceilings.highest_score(),
        ..Case::new(name, Comparison { verdict: Verdict::Fail, error: None, ..Comparison::unmeasured("") })
    };
    ceilings.cases.iter().filter(|(name, _)| !exists(name)).map(orphan).collect()
}

/// Why a case has no scores to compare with ceilings or to record. `None` if it has them all.
pub(crate) fn why_unscored(case: &Case) -> Option<String> {
    let cause = case.gates.iter().max_by_key(|gate| gate.verdict).map_or("", |gate| &gate.message);
    (!case.is_fully_scored()).then(|| format!("it did not run: {cause}"))
}

/// The first way in which the views of `case` are worse than its `ceilings`.
pub(crate) fn regression(
    case: &Case,
    ceilings: &CaseCeilings,
    tolerance: Tolerance,
    new_widths: NewWidths,
) -> Option<String> {
    let views = keyed_views(case);
    let mut regressions = views.iter().filter_map(|(key, view)| match ceilings.views.get(key) {
        Some(ceiling) => view_regression(view, ceiling, tolerance).map(|what| format!("at {}, {what}", view.label())),
        // A new page that fails is one that the candidate added by mistake.
        None if new_widths == NewWidths::Accept && (view.page.is_none() || view.verdict == Verdict::Pass) => None,
        None => Some(format!("{} has no ceiling", view.label())),
    });
    // Pages may go: an extra page of the candidate has been fixed, and a page that it lost would still be a view.
    let is_dropped = |key: &&String| !key.starts_with("page") && !views.iter().any(|(other, _)| other == *key);
    let dropped = || ceilings.views.keys().find(is_dropped).map(|key| format!("{key} has a ceiling, but did not run"));
    let first = regressions.next().or_else(dropped)?;
    let hint = if tolerance.is_outdated { OUTDATED_MESSAGE } else { "" };
    Some(match regressions.count() {
        0 => format!("{first}{hint}"),
        more => format!("{first} (and {more} more){hint}"),
    })
}

fn view_regression(view: &View, ceiling: &ViewCeiling, tolerance: Tolerance) -> Option<String> {
    let (score, is_above) =
        (view.score.unwrap_or(100.0), |now, limit: f64| now > limit * (1.0 + tolerance.fraction) + tolerance.points);
    match ceiling.deciding_distance().zip(view.distance) {
        Some((recorded, distance)) if is_above(distance, recorded) => {
            return Some(format!("the distance of {:.3} is above its ceiling of {recorded}", rounded_up(distance)));
        }
        Some(_) if ceiling.score >= ALL_WRONG => return None,
        None if is_above(score, ceiling.score) => {
            return Some(format!("the score of {:.3}% is above its ceiling of {}%", rounded_up(score), ceiling.score));
        }
        _ => {}
    }
    let known = || ceiling.spots().map(|spot| spot.grown(tolerance.spot_distance_px, tolerance.spot_distance_px));
    let new = view.spots.iter().find(|spot| !known().any(|known| known.overlaps(**spot)))?;
    Some(format!("there is a new wrong spot of {}x{} at {},{}", new.width, new.height, new.x, new.y))
}

#[cfg(test)]
mod tests {
    use fidelis_core::result::Rect;

    use super::*;
    use crate::suite::testing::{case, view, with_violations};

    const SAME: Tolerance = Tolerance::SAME_ENVIRONMENT;

    /// A case with a spot of 10 by 10 pixels at `x`.
    fn spotted(score: f64, x: i32) -> Case {
        case(vec![View { spots: vec![Rect { x, y: 0, width: 10, height: 10 }], ..view(390, score) }])
    }

    #[test]
    fn only_another_machine_may_drift_and_only_a_little() {
        let (recorded, environment) = (CaseCeilings::of(&spotted(4.0, 0)), Environment::default());
        let mut ceilings = Ceilings::default();
        let other = Tolerance::of(&ceilings, &environment);
        ceilings.environment = environment.digest();
        let same = Tolerance::of(&ceilings, &environment);
        for (score, x, expected) in [
            (4.0, 11, [true, true]),
            (4.001, 0, [false, true]),
            (4.44, 0, [false, true]),
            (4.46, 0, [false, false]),
            (1.0, 12, [false, true]),
            (1.0, 33, [false, true]),
            (1.0, 34, [false, false]),
        ] {
            let holds = |tolerance| regression(&spotted(score, x), &recorded, tolerance, NewWidths::Fail).is_none();
            assert_eq!([same, other].map(holds), expected, "score {score}, spot at {x}");
        }
    }

    #[test]
    fn a_saturated_score_goes_by_the_distance() {
        let at = |score, distance| case(vec![View { distance: Some(distance), ..view(390, score) }]);
        for (before, now, holds) in [
            (at(95.9, 52.7), at(96.1, 29.6), true),
            (at(95.9, 29.6), at(95.0, 52.7), false),
            (at(4.0, 9.0), at(4.5, 2.0), false),
        ] {
            assert_eq!(regression(&now, &CaseCeilings::of(&before), SAME, NewWidths::Fail).is_none(), holds, "{now:?}");
        }
    }

    #[test]
    fn views_that_come_or_go() {
        let page = |number, verdict| View { page: Some(number), verdict, ..view(800, 1.0) };
        let (narrow, wide, first) = (view(390, 1.0), view(900, 1.0), page(1, Verdict::Pass));
        // The last column: whether there is no regression in a check, and none while recording.
        for (before, now, expected) in [
            (vec![&narrow], vec![&narrow, &wide], [false, true]),
            (vec![&narrow, &wide], vec![&narrow], [false, false]),
            (vec![&first], vec![&first, &page(2, Verdict::Pass)], [false, true]),
            (vec![&first], vec![&first, &page(2, Verdict::Fail)], [false, false]),
            (vec![&first, &page(2, Verdict::Fail)], vec![&first], [true, true]),
        ] {
            let [before, now] = [before, now].map(|views| case(views.into_iter().cloned().collect()));
            let holds = |new_widths| regression(&now, &CaseCeilings::of(&before), SAME, new_widths).is_none();
            assert_eq!([NewWidths::Fail, NewWidths::Accept].map(holds), expected, "{now:?}");
        }
    }

    #[test]
    fn a_ceiling_forgives_only_what_was_measured_and_recorded() {
        let known = || case(vec![view(390, 100.0)]);
        let recorded = CaseCeilings::of(&with_violations(known(), 2));
        let unscored = |verdict| case(vec![View { score: None, verdict, ..view(390, 0.0) }]);
        for (what, mut now, expected) in [
            ("the same views", known(), Verdict::Pass),
            ("a width more", case(vec![view(390, 100.0), view(900, 1.0)]), Verdict::Fail),
            ("as many violations", with_violations(known(), 2), Verdict::Pass),
            ("more violations", with_violations(known(), 3), Verdict::Fail),
            ("a page that could not be audited", with_violations(known(), 0), Verdict::Fail),
            ("a candidate without a score", unscored(Verdict::Fail), Verdict::Fail),
            ("a reference that could not be drawn", unscored(Verdict::Error), Verdict::Error),
        ] {
            apply(&mut now, Some(&recorded), SAME);
            assert_eq!(now.verdict(), expected, "{what}");
        }
    }

    #[test]
    fn ceilings_of_an_earlier_metric_may_drift_and_say_what_to_run() {
        let (recorded, environment) = (CaseCeilings::of(&spotted(4.0, 0)), Environment::default());
        let mut ceilings = Ceilings::default();
        (ceilings.environment, ceilings.cases) = (environment.digest(), [("home".into(), recorded.clone())].into());
        for (metric, is_outdated) in [(None, true), (Some(METRIC), false)] {
            ceilings.metric = metric;
            let failure = |score| {
                regression(&spotted(score, 0), &recorded, Tolerance::of(&ceilings, &environment), NewWidths::Fail)
            };
            assert_eq!(failure(4.2).is_none(), is_outdated);
            assert_eq!(failure(9.0).unwrap().contains("fidelis baseline --force"), is_outdated);
        }
    }

    #[test]
    fn a_ceiling_without_a_case_fails_and_so_does_a_case_without_a_ceiling() {
        let mut ceilings = Ceilings::default();
        ceilings.cases = ["gone", "home"].map(|name| (name.into(), CaseCeilings::of(&spotted(4.0, 0)))).into();
        let orphans = orphans(&ceilings, |name| name == "home");
        let found: Vec<_> = orphans.iter().map(|case| (&*case.name, case.verdict(), case.gates[0].verdict)).collect();
        assert_eq!(found, [("gone", Verdict::Fail, Verdict::Fail)]);

        let mut new = spotted(0.0, 0);
        apply(&mut new, None, SAME);
        assert_eq!(new.verdict(), Verdict::Fail);
    }
}
