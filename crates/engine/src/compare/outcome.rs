//! Sums up views into a comparison.

use std::path::{Path, PathBuf};

use fidelis_core::error::Error;
use fidelis_core::explain::causes::causes;
use fidelis_core::result::{Comparison, Problem, ProblemKind, Shortcut, Side, VERSION, Verdict, View};
use fidelis_source::Source;

use super::{measure, pair_problems};

/// Told how many views are done, and of how many.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// A comparison, with what it depends on.
pub struct Outcome {
    pub comparison: Comparison,
    /// Every local file that either side read or missed. Absent when a side drew on anything else.
    pub inputs: Option<Vec<PathBuf>>,
    /// The widths that were not drawn, since one of the first few failed.
    pub waiting: Vec<u32>,
}

/// One comparison from runs of the same pair at different widths, with its verdict, score and causes worked out anew.
pub fn join(first: Comparison, more: Comparison) -> Comparison {
    let pictures: Vec<_> = first
        .causes
        .iter()
        .chain(&more.causes)
        .filter_map(|cause| Some((cause.id.clone(), (Some(cause.picture.clone()?), cause.cut_out.clone()))))
        .collect();
    let mut views = [first.views, more.views].concat();
    views.sort_by_key(|view| (view.page, view.width));
    views.dedup_by_key(|view| (view.page, view.width));
    let summed = summed(views, [first.problems, more.problems].concat());
    let mut joined = Comparison {
        reference: first.reference,
        candidate: first.candidate,
        threshold: first.threshold,
        rule: first.rule,
        browser: first.browser.or(more.browser),
        reader: first.reader.or(more.reader),
        ..summed
    };
    if let Some(error) = first.error.or(more.error) {
        (joined.verdict, joined.score, joined.distance, joined.error) = (Verdict::Error, None, None, Some(error));
        joined.reward = first.reward.zip(more.reward).map(|_| 0.0);
    }
    for cause in &mut joined.causes {
        (cause.picture, cause.cut_out) =
            pictures.iter().find(|(id, _)| *id == cause.id).map(|(_, paths)| paths.clone()).unwrap_or_default();
    }
    joined
}

/// The verdict, score and causes of some views.
pub(super) fn summed(views: Vec<View>, problems: Vec<Problem>) -> Comparison {
    let problems = pair_problems::tidied(problems);
    let verdict = views.iter().map(|view| view.verdict).max().unwrap_or(Verdict::Error);
    let lost = views.iter().filter(|view| view.verdict == Verdict::Error).count();
    let error = match problems.iter().find(|problem| problem.spoils()) {
        _ if verdict != Verdict::Error => None,
        Some(problem) if problem.side == Side::Reference => Some(format!(
            "the reference did not render completely, so there is no score: {}; {}",
            problem.message,
            pair_problems::how_to_accept(&problems)
        )),
        _ => Some(format!(
            "{lost} of {} views could not be measured, so there is no score; see the problems",
            views.len()
        )),
    };
    let (distance, shortcuts) = (mean_distance(&views).filter(|_| error.is_none()), shortcuts(&views));
    let is_blank =
        |problem: &Problem| (problem.side, problem.kind) == (Side::Candidate, ProblemKind::Blank) && problem.spoils();
    let reward = match distance {
        Some(_) if problems.iter().any(is_blank) => Some(0.0),
        Some(distance) => Some(reward(distance, &shortcuts)),
        None => is_candidate_at_fault(&problems).then_some(0.0).filter(|_| error.is_some()),
    };
    Comparison {
        version: VERSION,
        verdict,
        reward,
        shortcuts,
        // The worst of some views is not the worst of all.
        score: views.iter().filter_map(|view| view.score).reduce(f64::max).filter(|_| error.is_none()),
        distance,
        causes: causes(&views),
        views,
        problems,
        error,
        ..Comparison::unmeasured("")
    }
}

/// The document for a run that ended in `error`. A candidate that cannot be read or drawn has earned nothing, and must not
/// be left out of a ranking.
pub fn unmeasured(error: &Error, [reference, candidate]: [&Source; 2]) -> Comparison {
    let is_about = |source: &Source| {
        let is_inside = |path: &Path| source.path().is_some_and(|own| path.starts_with(own));
        match error {
            Error::Read { path, .. } => is_inside(path),
            Error::Input { name, .. } | Error::Render { name, .. } => {
                *name == source.to_string() || is_inside(Path::new(name))
            }
            _ => false,
        }
    };
    let reward = (is_about(candidate) && !is_about(reference)).then_some(0.0);
    Comparison { reward, ..Comparison::unmeasured(error) }
}

fn is_candidate_at_fault(problems: &[Problem]) -> bool {
    let sides = Vec::from_iter(problems.iter().filter(|problem| problem.spoils()).map(|problem| problem.side));
    !sides.is_empty() && sides.iter().all(|side| *side == Side::Candidate)
}

/// Of each kind that lowers the reward, the largest.
fn shortcuts(views: &[View]) -> Vec<Shortcut> {
    let mut all =
        Vec::from_iter(views.iter().flat_map(|view| &view.shortcuts).filter(|shortcut| shortcut.kept() < 1.0));
    all.sort_by(|a, b| a.kind.cmp(&b.kind).then(b.share.total_cmp(&a.share)));
    all.dedup_by_key(|shortcut| shortcut.kind);
    all.into_iter().cloned().collect()
}

fn reward(distance: f64, shortcuts: &[Shortcut]) -> f64 {
    let kept: f64 = shortcuts.iter().map(Shortcut::kept).product();
    (1e6 * kept * (1.0 - distance / 100.0)).floor() / 1e6
}

/// There is none when a view has none.
fn mean_distance(views: &[View]) -> Option<f64> {
    let sum: f64 = views.iter().map(|view| view.distance).sum::<Option<f64>>()?;
    // The views' distances are rounded up already. The sum's floating-point error must not round them up again.
    (!views.is_empty()).then(|| measure::rounded(sum / views.len() as f64 * (1.0 - 1e-12)))
}
