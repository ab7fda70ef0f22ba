//! What changed between two checks of a case, by cause.

use std::collections::BTreeMap;

use fidelis_core::result::{Cause, Stage, View};

use crate::result::run::{Case, Change};

/// `case` with what changed since `last`. Nothing is said unless both are fully scored: a view that could not be
/// measured has no findings, which does not mean that they were fixed.
pub(super) fn annotated(mut case: Case, last: Option<&Case>) -> Case {
    case.change = last.filter(|last| last.is_fully_scored() && case.is_fully_scored()).map(|last| between(last, &case));
    case
}

/// The mean score and the mean distance of a case, over the views that the other did not leave waiting.
fn figures(case: &Case, other: &Case) -> (f64, f64) {
    let mut shared = case.clone();
    shared.comparison.views.retain(|view| !other.waiting.contains(&view.width));
    (shared.mean(), shared.distance())
}

fn between(last: &Case, now: &Case) -> Change {
    let (before, after) = (figures(last, now), figures(now, last));
    let has = |case: &Case, cause: &Cause| case.comparison.causes.iter().any(|other| other.id == cause.id);
    // A cause at widths that were waiting may be old or new.
    let was_waiting = |cause: &Cause| {
        let mut widths = cause.views.iter().filter_map(|&index| now.comparison.views.get(index)).map(|view| view.width);
        !last.waiting.is_empty() && widths.all(|width| last.comparison.views.iter().all(|view| view.width != width))
    };
    let ids = |is_old: bool| {
        let causes =
            now.comparison.causes.iter().filter(|cause| has(last, cause) == is_old && (is_old || !was_waiting(cause)));
        causes.map(|cause| cause.id.clone()).collect()
    };
    // A cause is fixed only if this check looked where it was. Probes differ from check to check, so any will do.
    let is_covered = |view: &View| {
        view.page.is_some()
            || now.comparison.views.iter().any(|other| other.width == view.width)
            || last.probes.contains(&view.width) && !now.probes.is_empty() && now.waiting.is_empty()
    };
    let was_sought =
        |cause: &&Cause| cause.views.iter().filter_map(|&index| last.comparison.views.get(index)).any(is_covered);
    let gone = last
        .comparison
        .causes
        .iter()
        .filter(|cause| !has(now, cause) && !is_reworded(cause, last, now, after.1 > before.1))
        .filter(was_sought);
    Change {
        mean_before: before.0,
        mean: after.0,
        distance: last.comparison.distance.map(|_| [before.1, after.1]),
        wrong_widths: [last, now]
            .iter()
            .all(|case| !case.probes.is_empty() && case.waiting.is_empty())
            .then(|| [last, now].map(Case::wrong_widths)),
        shared_widths: (!last.waiting.is_empty() || !now.waiting.is_empty())
            .then(|| now.comparison.views.iter().filter(|view| !last.waiting.contains(&view.width)).count()),
        same_render: is_same_render(last, now),
        fixed: gone.map(|cause| cause.message.clone()).collect(),
        unchanged: ids(true),
        new: ids(false),
    }
}

/// Whether a cause of the last check has a new one in its place. A change that made things worse has fixed only what was
/// known to be a true step: content, a measured style, or an edit that was tried.
fn is_reworded(cause: &Cause, last: &Case, now: &Case, is_farther: bool) -> bool {
    let view = |case: &Case, index: &usize| case.comparison.views.get(*index).map(|view| (view.page, view.width));
    let is_new = |other: &&Cause| last.comparison.causes.iter().all(|old| old.id != other.id);
    let is_in_its_place = |other: &Cause| {
        let is_same_view =
            cause.views.first().zip(other.views.first()).is_some_and(|(old, new)| view(last, old) == view(now, new));
        let is_same_element = cause.finding.selector.is_some() && cause.finding.selector == other.finding.selector;
        cause.message == other.message
            || is_same_element
            || is_same_view && cause.finding.home.overlaps(other.finding.home)
    };
    let is_true_step =
        cause.finding.gain.is_some() || matches!(cause.finding.stage, Some(Stage::Content | Stage::Style));
    is_farther && !is_true_step || now.comparison.causes.iter().filter(is_new).any(is_in_its_place)
}

/// Whether the candidate's pixels are the same in every view that both checks have, and no failing range has moved.
fn is_same_render(last: &Case, now: &Case) -> bool {
    let pixels = |case: &Case| -> BTreeMap<_, _> {
        case.comparison.views.iter().map(|view| ((view.page, view.width), view.fingerprint.clone())).collect()
    };
    let (before, after) = (pixels(last), pixels(now));
    // An edit may have changed the widths that wait.
    now.waiting.is_empty()
        && last.fixed_views().count() == now.fixed_views().count()
        && now.fixed_views().all(|view| view.fingerprint.is_some() && before.contains_key(&(view.page, view.width)))
        && after.iter().all(|(view, pixels)| before.get(view).is_none_or(|earlier| earlier == pixels))
        && last.failing == now.failing
}

#[cfg(test)]
mod tests {
    use fidelis_core::result::{Comparison, Verdict};

    use super::*;

    fn case(verdict: Verdict, views: &[(u32, Option<f64>)], probes: &[u32]) -> Case {
        let views = views.iter().map(|&(width, score)| View { width, score, ..View::default() }).collect();
        Case { probes: probes.into(), ..Case::new("home", Comparison { verdict, views, ..Comparison::unmeasured("") }) }
    }

    #[test]
    fn a_cause_is_fixed_only_if_its_view_was_measured_again() {
        let (zero, five) = (Some(0.0), Some(5.0));
        let mut last = case(Verdict::Fail, &[(390, five), (700, five), (900, zero)], &[700]);
        let cause = |id: &str, view| Cause { id: id.into(), message: id.into(), views: vec![view], ..Cause::default() };
        last.comparison.causes = vec![cause("at 390", 0), cause("at a probe", 1)];
        for (now, fixed) in [
            (case(Verdict::Pass, &[(390, zero), (650, zero), (900, zero)], &[650]), Some("at 390, at a probe")),
            (case(Verdict::Pass, &[(390, zero), (900, zero)], &[]), Some("at 390")),
            (case(Verdict::Pass, &[(900, zero)], &[]), Some("")),
            (case(Verdict::Error, &[(390, None), (900, None)], &[]), None),
            (case(Verdict::Fail, &[(390, None), (900, zero)], &[]), None),
            (case(Verdict::Error, &[(390, five), (900, five)], &[]), None),
            (case(Verdict::Fail, &[], &[]), None),
        ] {
            let change = annotated(now.clone(), Some(&last)).change;
            assert_eq!(change.map(|change| change.fixed.join(", ")).as_deref(), fixed, "{now:?}");
        }
    }
}
