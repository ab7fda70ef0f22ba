//! Repairs a page with no model: searches for edits, and confirms them by a fresh comparison at every width.

use std::path::PathBuf;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Comparison, Problem, ProblemKind, Side, Verdict, View};
use fidelis_source::{Kind, Source};
use fidelis_system::paths::RealPath;

use super::patch::Patch;
use super::search::{self, Found};
use crate::RenderContext;
use crate::compare::{Compared, Pair, Progress, run_with};
use crate::options::Options;

/// The default budget of [`fix`], in trials.
pub const FIX_TRIALS: u32 = 12_000;
/// The most searches. Each sees a few views, so a later one takes those that are then the worst, or that the last one broke.
const MAX_SEARCHES: usize = 3;
/// How much farther off than its trials showed a view may be with the edits written.
const MAX_SURPRISE: f64 = 0.1;
/// The part of the distance that may be left after a breakpoint has been moved.
const MAX_LEFT_BY_BREAKPOINT: f64 = 0.8;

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
    let folder = editable_folder(candidate, options)?;
    let run = |patch: &Patch, trials: u32, first: &[u32], then: &mut dyn FnMut(&Pair, &mut Compared)| {
        let options = Options { trials, first: first.into(), fail_fast: false, ..options.clone() };
        let sources = [reference, &patch.applied_to(candidate)];
        run_with(render_context, sources, &options, progress, then).map(|outcome| outcome.comparison)
    };
    let compare = |patch: &Patch, trials: u32, first: &[u32]| -> Result<(Comparison, Found)> {
        let mut found = Found::default();
        let comparison =
            run(patch, trials, first, &mut |pair, compared| found = search::search(pair, compared, trials, &folder))?;
        Ok((comparison, found))
    };
    // A breakpoint comes first, since any other edit would only cover for it.
    let (mut moved, mut found) = (Vec::new(), Found::default());
    let mut best = run(&patch, options.trials, &[], &mut |pair, compared| {
        moved = search::move_breakpoint(pair, compared, &folder);
        if moved.is_empty() {
            found = search::search(pair, compared, options.trials, &folder);
        }
    })?;
    let distance_before = best.distance;
    if !moved.is_empty() {
        let longer = patch.then(moved);
        let (next, _) = compare(&longer, 0, &[])?;
        let bound = best.distance.map(|distance| MAX_LEFT_BY_BREAKPOINT * distance);
        if next.verdict != Verdict::Error && next.distance < bound && broken_widths(&best, &next).is_empty() {
            patch = longer;
        }
        (best, found) = compare(&patch, options.trials, &[])?;
    }
    let warnings = best.problems.clone();
    for search in 1..=MAX_SEARCHES {
        let longer = patch.then(std::mem::take(&mut found.changes));
        if longer == patch {
            break;
        }
        if found.needs_build {
            let message = "the edited classes were tried, but show only after the next build, so this result is without them; build, and compare again";
            best.problems.push(Problem::warning(Side::Candidate, ProblemKind::Stylesheet, message));
            patch = longer;
            break;
        }
        let (trials, mut more) = (if search < MAX_SEARCHES { found.trials_left } else { 0 }, Found::default());
        let next = run(&longer, trials, &[], &mut |pair, compared| {
            if has_unseen_faults(&compared.views, &found) {
                more = search::search(pair, compared, trials, &folder);
            }
        })?;
        let broken = broken_widths(&best, &next);
        if next.verdict != Verdict::Error && next.distance < best.distance && broken.is_empty() {
            (patch, best, found) = (longer, next, more);
        } else {
            // The pictures must be those of the comparison that is reported.
            (best, found) = compare(&patch, if broken.is_empty() { 0 } else { trials }, &broken)?;
        }
    }
    for warning in warnings.into_iter().filter(|it| it.kind == ProblemKind::Stylesheet && !it.spoils()) {
        best.problems.extend((!best.problems.contains(&warning)).then_some(warning));
    }
    // For what is left, no edit is known to help.
    let findings = best
        .views
        .iter_mut()
        .flat_map(|view| &mut view.findings)
        .chain(best.causes.iter_mut().map(|cause| &mut cause.finding));
    findings.for_each(|finding| finding.properties.clear());
    Ok(Fixed { distance_before, comparison: best, patch })
}

/// Whether a view fails that a search has not seen as it is now. A trial runs no script, and only imitates a utility class.
fn has_unseen_faults(views: &[View], found: &Found) -> bool {
    let was_seen = |view: &View| {
        let distance = view.distance.unwrap_or_default();
        found.predicted.iter().any(|&(width, predicted)| width == view.width && distance <= predicted + MAX_SURPRISE)
    };
    views.iter().any(|view| view.verdict == Verdict::Fail && !was_seen(view))
}

/// The widths that passed, and no longer do.
fn broken_widths(before: &Comparison, after: &Comparison) -> Vec<u32> {
    let pairs = before.views.iter().zip(&after.views);
    pairs
        .filter(|(old, new)| old.verdict == Verdict::Pass && new.verdict != Verdict::Pass)
        .map(|(old, _)| old.width)
        .collect()
}

/// The root, or else the page's own folder. A page that a server shows has only the first.
fn editable_folder(candidate: &Source, options: &Options) -> Result<PathBuf> {
    let own = candidate.path().map(|page| {
        if page.is_dir() { page } else { page.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".as_ref()) }
    });
    match options.render.root.as_deref().or(own) {
        Some(folder) if candidate.kind()? == Kind::Page => folder.real().map_err(Error::read(folder)),
        _ => Err(Error::Usage(format!(
            "{candidate} is no local web page, so it has no CSS to edit; name its HTML file or folder"
        ))),
    }
}
