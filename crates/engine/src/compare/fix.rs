//! Repairs a page with no model: searches for edits, compares afresh with them, and goes on while that helps.

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Comparison, Verdict};
use fidelis_source::{Kind, Source};

use super::outcome::Progress;
use super::patch::Patch;
use super::run::run;
use crate::RenderContext;
use crate::options::Options;

/// The default budget of [`fix`], in trials.
pub const FIX_TRIALS: u32 = 6000;

/// The most searches. Each sees three views, so a later one takes those that are then the worst.
const MAX_SEARCHES: usize = 4;

pub struct Fixed {
    /// The distance without the new changes.
    pub distance_before: Option<f64>,
    /// A fresh comparison with them.
    pub comparison: Comparison,
    pub patch: Patch,
}

/// Finds edits to the candidate's own files that bring it closer, on top of `patch`. It writes none of them.
pub fn fix(
    render_context: &RenderContext,
    reference: &Source,
    candidate: &Source,
    mut patch: Patch,
    options: &Options,
    progress: Progress,
) -> Result<Fixed> {
    let page = candidate.path().filter(|_| candidate.kind().is_ok_and(|kind| kind == Kind::Page));
    let page = page.ok_or_else(|| {
        candidate.kind().err().unwrap_or(Error::Usage(format!(
            "{candidate} is no local web page, so it has no CSS to edit; name its HTML file or folder"
        )))
    })?;
    let real = page.canonicalize().map_err(Error::read(page))?;
    let folder = if real.is_dir() { &real } else { real.parent().unwrap_or(&real) };
    let compare = |patch: &Patch, trials: u32| {
        let options = Options { trials, fix_within: Some(folder.into()), fail_fast: false, ..options.clone() };
        run(render_context, reference, &patch.applied_to(candidate), &options, progress)
    };
    let mut best = compare(&patch, options.trials)?;
    let distance_before = best.comparison.distance;
    for search in 1..=MAX_SEARCHES {
        let longer = patch.then(std::mem::take(&mut best.changes));
        if longer == patch {
            break;
        }
        let next = compare(&longer, if search < MAX_SEARCHES { best.trials_left } else { 0 })?;
        if next.comparison.verdict == Verdict::Error || next.comparison.distance >= best.comparison.distance {
            // The pictures must be those of the comparison that is reported.
            best = compare(&patch, 0)?;
            break;
        }
        (patch, best) = (longer, next);
    }
    let mut comparison = best.comparison;
    // For what is left, no edit is known to help.
    let findings = comparison
        .views
        .iter_mut()
        .flat_map(|view| &mut view.findings)
        .chain(comparison.causes.iter_mut().map(|cause| &mut cause.finding));
    findings.for_each(|finding| finding.properties.clear());
    Ok(Fixed { distance_before, comparison, patch })
}
