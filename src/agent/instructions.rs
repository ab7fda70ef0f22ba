//! What every kind of loop gives an agent: the task, and the pictures that go with a failed check.

use std::path::Path;

use fidelis_core::error::Result;

use crate::result::run::Run;
use crate::suite::{Suite, task_text};

/// A picture costs a model as much as a page of text, and it is asked to fix one cause at a time.
const MAX_PICTURES: usize = 3;

/// The text of LOOP.md, followed by the user's `extra` instructions.
pub(super) fn task(suite: &Suite, extra: Option<&str>) -> Result<String> {
    let extra = extra.map(|extra| format!("\n\n## Also\n\n{}", extra.trim())).unwrap_or_default();
    Ok(format!("{}{extra}", task_text(suite)?.trim()))
}

/// The pictures to show for a run, worst case first.
pub(super) fn pictures(run: &Run) -> Vec<&Path> {
    let mut failing: Vec<_> = run.cases.iter().map(|case| &case.comparison).filter(|case| !case.passed()).collect();
    let by_score = |a: Option<f64>, b: Option<f64>| b.unwrap_or_default().total_cmp(&a.unwrap_or_default());
    failing.sort_by(|a, b| by_score(a.score, b.score));
    failing.into_iter().flat_map(pictures_of).take(MAX_PICTURES).collect()
}

/// The pictures of a comparison's largest causes. If it fails without any, the diff of its worst view.
pub(super) fn pictures_of(comparison: &crate::Comparison) -> Vec<&Path> {
    let causes: Vec<_> =
        comparison.causes.iter().filter_map(|cause| cause.picture.as_deref()).take(MAX_PICTURES).collect();
    let diffs = comparison.views.iter().filter_map(|view| view.score.zip(view.diff.as_deref()));
    let worst = diffs.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, diff)| diff);
    if causes.is_empty() && !comparison.passed() { worst.into_iter().collect() } else { causes }
}
