//! Runs the search for edits on a few of a comparison's views, once all of them have their verdicts.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use fidelis_core::error::Error;
use fidelis_core::layout::Layout;
use fidelis_core::result::Verdict;
use fidelis_source::{OpenedSource, Shot};

use super::framing::Framing;
use super::measure::Measured;
use crate::repair::{self, Assessment, Plan, Repair, TrialView};

/// The most pixels in a view that gets trials: 1600 by 25,000. Each trial that is captured takes as long as the view did.
const MAX_PIXELS: u64 = 40_000_000;

/// A view with all that is needed to measure it again.
pub(super) struct Kept<'a> {
    pub index: usize,
    pub framing: Framing<'a>,
    /// As it was drawn.
    pub reference: Shot,
    pub measured: Measured,
}

/// Keeps the views in which edits are tried: the first, the last, and the worst of the others.
pub(super) struct Keeper<'a> {
    count: usize,
    kept: Mutex<[Option<Kept<'a>>; 3]>,
}

impl<'a> Keeper<'a> {
    /// For a comparison of `count` views.
    pub(super) fn new(count: usize) -> Self {
        Self { count, kept: Mutex::default() }
    }

    pub(super) fn wants(reference: &Shot) -> bool {
        u64::from(reference.picture.width()) * u64::from(reference.picture.height()) <= MAX_PIXELS
    }

    pub(super) fn offer(&self, view: Kept<'a>) {
        let slot = if view.index == 0 { 0 } else { 1 + usize::from(view.index + 1 == self.count) };
        let rank = |kept: &Kept| (kept.measured.view.verdict, kept.measured.view.distance, kept.index);
        let slot = &mut self.kept.lock().unwrap_or_else(PoisonError::into_inner)[slot];
        if slot.as_ref().is_none_or(|kept| rank(kept) < rank(&view)) {
            *slot = Some(view);
        }
    }

    /// The kept views, if one of them fails.
    pub(super) fn into_views(self) -> Vec<Kept<'a>> {
        let kept: Vec<Kept> =
            self.kept.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().flatten().collect();
        if kept.iter().any(|kept| kept.measured.view.verdict == Verdict::Fail) { kept } else { Vec::new() }
    }
}

/// Searches for edits to the candidate, which is the second side. With `editable`, they are for writing, to the files that it allows.
pub(super) fn search(
    kept: &[Kept],
    sides: [&dyn OpenedSource; 2],
    trials: u32,
    editable: Option<&EditableFiles>,
) -> Repair {
    let [open_reference, open] = [0, 1].map(|side| {
        move |index: usize| {
            let request = kept.iter().find(|kept| kept.index == index).and_then(|kept| kept.framing.job.requests[side]);
            request
                .and_then(|request| sides[side].live(&request))
                .unwrap_or_else(|| Err(Error::render("the source", "it is no web page")))
        }
    });
    let allows = |path: &Path| editable.is_none_or(|files| files.allow(path));
    let plan = Plan {
        trials,
        editable: &allows,
        is_for_writing: editable.is_some(),
        open: &open,
        open_reference: &open_reference,
    };
    repair::search(kept.iter().map(trial_view).collect(), &plan)
}

fn trial_view<'a>(kept: &'a Kept) -> TrialView<'a> {
    let [reference_layout, layout] = &kept.measured.layouts;
    let assess = move |mut candidate: Shot, layout: Layout| {
        let mut reference = kept.reference.clone();
        let shifts = kept.framing.level(&mut reference, &mut candidate);
        let (mut measured, layout) = (kept.framing.measure(reference, candidate), layout.moved(shifts[1], 0));
        let layout = layout.without_text_in(&measured.ignored);
        measured.add_layouts([reference_layout.as_ref(), Some(&layout)], kept.framing.options);
        assessment(measured, layout)
    };
    let start = layout.clone().map(|layout| assessment(kept.measured.clone(), layout));
    TrialView { index: kept.index, reference_layout: reference_layout.clone(), start, assess: Box::new(assess) }
}

fn assessment(measured: Measured, layout: Layout) -> Assessment {
    let Measured { view, reference, candidate, scored, distance: items, settings, extra_scroll, .. } = measured;
    let (distance, passes) = (view.distance.unwrap_or_default(), view.verdict == Verdict::Pass);
    Assessment { reference, candidate, layout, scored, items, distance, passes, settings, extra_scroll }
}

/// The files that `fix` may write: the candidate's own.
pub(super) struct EditableFiles {
    /// The candidate's folder, with links resolved.
    pub folder: PathBuf,
    /// What the reference reads. To edit a file that both sides share would change the right answer.
    pub shared: Vec<PathBuf>,
}

impl EditableFiles {
    fn allow(&self, path: &Path) -> bool {
        let Ok(real) = path.canonicalize() else { return false };
        let is_own = |inner: &Path| inner.components().all(|part| part.as_os_str() != "node_modules");
        real.strip_prefix(&self.folder).is_ok_and(is_own)
            && !self.shared.iter().any(|shared| shared.canonicalize().is_ok_and(|shared| shared == real))
    }
}
