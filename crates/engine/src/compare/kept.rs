//! Keeps a few of a comparison's views, so that they can be measured again against a changed candidate.

use std::sync::{Mutex, PoisonError};

use fidelis_core::error::Result;
use fidelis_core::layout::Layout;
use fidelis_core::picture::Picture;
use fidelis_core::result::Verdict;
use fidelis_source::{Request, Shot};

use super::framing::Framing;
use super::measure::Measured;
use crate::options::Options;

/// The most pixels in a view that gets trials: 1600 by 25,000. Each trial that is captured takes as long as the view did.
const MAX_PIXELS: u64 = 40_000_000;

/// A view with all that is needed to measure it again.
pub struct Kept<'a> {
    /// The index of its job, and of its view in the comparison.
    pub index: usize,
    pub view: usize,
    pub(super) framing: Framing<'a>,
    /// As it was drawn.
    pub reference: Shot,
    pub measured: Measured,
}

/// Keeps the views in which edits are tried: the first, the last, and the worst of the others. If both ends fail, one that
/// passes is kept too, and if both pass, the mildest that fails.
pub(super) struct Keeper<'a> {
    count: usize,
    kept: Mutex<[Option<Kept<'a>>; 5]>,
}

impl<'a> Keeper<'a> {
    /// For a comparison of `count` views.
    pub(super) fn new(count: usize) -> Self {
        Self { count, kept: Mutex::default() }
    }

    pub(super) fn wants(reference: &Picture) -> bool {
        reference.rect().area() <= MAX_PIXELS
    }

    pub(super) fn offer(&self, view: Kept<'a>) {
        let passes = view.measured.view.verdict == Verdict::Pass;
        // Of those that pass, the one to be tried first, or else the one in the middle.
        let rank = |kept: &Kept| {
            let (own, from_middle) = (&kept.measured.view, (2 * kept.index).abs_diff(self.count));
            (
                passes && kept.is_asked_for(),
                own.distance.filter(|_| !passes),
                std::cmp::Reverse(from_middle),
                kept.index,
            )
        };
        let [first, last, passing, worst, mildest] = &mut *self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = match () {
            () if view.index == 0 => first,
            () if view.index + 1 == self.count => last,
            () if passes => passing,
            () => worst,
        };
        let spare =
            if slot.as_ref().is_none_or(|kept| rank(kept) < rank(&view)) { slot.replace(view) } else { Some(view) };
        if let Some(spare) =
            spare.filter(|spare| !passes && mildest.as_ref().is_none_or(|kept| rank(spare) < rank(kept)))
        {
            *mildest = Some(spare);
        }
    }

    /// The kept views, if one of them fails.
    pub(super) fn into_views(self) -> Vec<Kept<'a>> {
        let [first, last, passing, worst, mildest] = self.kept.into_inner().unwrap_or_else(PoisonError::into_inner);
        let passing_ends =
            [&first, &last].into_iter().flatten().filter(|end| end.measured.view.verdict == Verdict::Pass).count();
        let passing = passing.filter(|own| passing_ends == 0 || own.is_asked_for());
        let mut kept =
            Vec::from_iter([first, last, passing, worst, mildest.filter(|_| passing_ends == 2)].into_iter().flatten());
        kept.sort_by_key(|kept| kept.index);
        if kept.iter().any(|kept| kept.measured.view.verdict == Verdict::Fail) { kept } else { Vec::new() }
    }
}

impl<'a> Kept<'a> {
    pub fn options(&self) -> &'a Options {
        self.framing.options
    }

    fn is_asked_for(&self) -> bool {
        self.framing.options.first.contains(&self.measured.view.width)
    }

    pub fn request(&self, side: usize) -> Option<Request> {
        self.framing.job.requests[side]
    }

    /// The view with its scenes paired, which one that is right has had no need for.
    pub fn paired(&self, layout: impl FnOnce() -> Result<Layout>) -> Result<Measured> {
        let mut measured = self.measured.clone();
        if measured.sides[1].layout.is_none() {
            measured.sides[1].set_layout(Some(layout()?.without_text_in(&measured.ignored)));
        }
        if measured.scored.score == 0.0 {
            measured.pair(measured.sides[0].has_words());
        }
        Ok(measured)
    }

    /// The view with another shot of the candidate.
    pub fn measure(&self, mut candidate: Shot, layout: Layout) -> Measured {
        let mut reference = self.reference.clone();
        let shifts = self.framing.level(&mut reference, &mut candidate);
        let mut measured = self.framing.measure(reference, candidate);
        measured.sides[0] = self.measured.sides[0].clone();
        measured.sides[1].set_layout(Some(layout.moved(shifts[1], 0).without_text_in(&measured.ignored)));
        measured.add_scenes(self.framing.options);
        if measured.scored.score == 0.0 {
            measured.pair(measured.sides[0].has_words());
        }
        measured
    }
}
