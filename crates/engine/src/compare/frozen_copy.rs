//! Judges whether a frozen page can stand in for the live page that it was recorded from.

use fidelis_browser::Mismatch;
use fidelis_core::result::{Problem, ProblemKind, Side, Verdict};

use super::measure::measure;
use crate::options::Options;

/// The problem with a frozen page that the live page itself would fail against.
pub fn frozen_copy_problem(mismatches: Vec<Mismatch>, options: &Options) -> Option<Problem> {
    let scale = options.render.scale.unwrap_or(1.0);
    mismatches.into_iter().find_map(|Mismatch { width, live, frozen, ignored }| {
        let view = measure([(frozen, scale), (live, scale)], ignored, options).view;
        let place = view.spots.first().map(|spot| format!(" (around {spot})")).unwrap_or_default();
        let message = format!(
            "the frozen copy differs from the live page by {:.2}% at {width}px{place}, usually because a WebSocket or an \
             EventSource fills the page, and those are not recorded; leave that part out with --ignore-selector, or use \
             screenshots from `fidelis render` as the reference",
            view.score.unwrap_or_default()
        );
        let problem = Problem::spoiling(Side::Reference, ProblemKind::Renderer, message).about("frozen-copy");
        (view.verdict == Verdict::Fail).then_some(problem)
    })
}
