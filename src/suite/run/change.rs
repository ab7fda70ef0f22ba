//! What changed between two checks of a case, by cause.

use crate::result::Cause;
use crate::result::run::{Case, Change};

/// `case` with what changed since `last`.
pub(super) fn annotated(mut case: Case, last: Option<&Case>) -> Case {
    let is_measured = |case: &Case| !case.comparison.views.is_empty();
    case.change = last.filter(|last| is_measured(last) && is_measured(&case)).map(|last| between(last, &case));
    case
}

fn between(last: &Case, now: &Case) -> Change {
    let has = |case: &Case, cause: &Cause| case.comparison.causes.iter().any(|other| other.id == cause.id);
    let ids = |is_old: bool| {
        now.comparison.causes.iter().filter(|cause| has(last, cause) == is_old).map(|cause| cause.id.clone()).collect()
    };
    // Without its probes, a case has not been looked at where such a cause showed.
    let was_sought = |cause: &&Cause| {
        let mut views = cause.views.iter().filter_map(|&index| last.comparison.views.get(index));
        !now.probes.is_empty() || views.any(|view| !last.probes.contains(&view.width))
    };
    let gone = last.comparison.causes.iter().filter(|cause| !has(now, cause)).filter(was_sought);
    Change {
        mean_before: last.mean(),
        mean: now.mean(),
        wrong_widths: (!last.probes.is_empty() && !now.probes.is_empty()).then(|| [last, now].map(Case::wrong_widths)),
        same_render: is_same_render(last, now),
        fixed: gone.map(|cause| cause.message.clone()).collect(),
        unchanged: ids(true),
        new: ids(false),
    }
}

/// Whether the candidate's pixels are the same in every view that both checks have, and no failing range has moved.
fn is_same_render(last: &Case, now: &Case) -> bool {
    let pixels = |case: &Case| -> std::collections::BTreeMap<_, _> {
        case.comparison.views.iter().map(|view| ((view.page, view.width), view.fingerprint.clone())).collect()
    };
    let (before, after) = (pixels(last), pixels(now));
    last.fixed_views().count() == now.fixed_views().count()
        && now.fixed_views().all(|view| view.fingerprint.is_some() && before.contains_key(&(view.page, view.width)))
        && after.iter().all(|(view, pixels)| before.get(view).is_none_or(|earlier| earlier == pixels))
        && last.failing == now.failing
}
