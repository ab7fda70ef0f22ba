//! Makes the two shots of a view comparable, and measures them.

use fidelis_core::result::{Rule, Verdict, View};
use fidelis_source::{Extent, Kind, Shot};

use super::measure::{self, Measured};
use super::plan::{Job, css};
use super::sideways;
use crate::options::Options;

/// What is known about a view's two sides before they are drawn, reference first.
#[derive(Clone, Copy)]
pub(super) struct Framing<'a> {
    pub job: Job,
    pub kinds: [Kind; 2],
    pub extents: [Option<Extent>; 2],
    pub scales: [f32; 2],
    pub options: &'a Options,
}

impl Framing<'_> {
    /// Gives the shots one backdrop and the same columns, and with `first_screen` one height. Returns how far each one's
    /// content moved right.
    pub(super) fn level(&self, reference: &mut Shot, candidate: &mut Shot) -> [i32; 2] {
        let Self { job, kinds, extents, scales, options } = self;
        // A browser or a viewer shows a drawing on white. Between two pictures or two drawings, alpha counts.
        let family = |side: usize| match (kinds[side], extents[side]) {
            (Kind::Folder, Some(Extent::Pixels { .. })) => Kind::Image,
            (Kind::Folder, Some(Extent::Scalable { .. })) => Kind::Svg,
            (kind, _) => kind,
        };
        let is_on_white = family(0) != family(1) && (reference.picture.is_opaque() || candidate.picture.is_opaque());
        let heights = [&reference, &candidate].map(|shot| shot.picture.height());
        let screenshots = (0..2).filter(|&side| matches!(extents[side], Some(Extent::Pixels { .. })));
        let screenshot = screenshots.map(|side| css(heights[side], scales[side])).min();
        let screen = screenshot.or(job.requests[0].map(|request| request.height)).filter(|_| options.first_screen);
        for (shot, scale) in [&mut *reference, &mut *candidate].into_iter().zip(scales) {
            if is_on_white {
                shot.picture.flatten();
            }
            if let Some(height) = screen {
                shot.picture.truncate((height as f32 * scale).round() as u32);
            }
        }
        // A candidate that is not a page does not say whether it scrolls. It shows the full width, or else the viewport.
        let is_unmarked = extents[1] != Some(Extent::Fluid) && candidate.geometry.scroll_width.is_none();
        if is_unmarked && css(candidate.picture.width(), scales[1]) == css(reference.picture.width(), scales[0]) {
            (candidate.geometry.scroll_width, candidate.geometry.overhang) =
                (reference.geometry.scroll_width, reference.geometry.overhang);
        }
        let viewport_only = options.first_screen || is_unmarked && candidate.geometry.scroll_width.is_none();
        sideways::align([reference, candidate], *scales, job.width, viewport_only)
    }

    /// Scores shots that are level. A candidate that alone scrolls sideways fails.
    pub(super) fn measure(&self, reference: Shot, candidate: Shot) -> Measured {
        let Self { job, scales, options, .. } = self;
        // A page that is shifted as a whole sticks out by that much.
        let forgiven = if options.rule == Rule::Exact { 0 } else { options.shift };
        let overflow = candidate
            .geometry
            .scroll_width
            .filter(|&width| reference.geometry.scroll_width.is_none() && width > job.width + forgiven);
        let [own_width, other_width] =
            [&reference, &candidate].map(|shot| shot.geometry.scroll_width.unwrap_or(job.width) as i32);
        let ignored = [reference.geometry.ignored, candidate.geometry.ignored].concat();
        let measured =
            measure::measure([(reference.picture, scales[0]), (candidate.picture, scales[1])], ignored, options);
        let verdict = if overflow.is_some() { Verdict::Fail } else { measured.view.verdict };
        let view = View { width: job.width, page: job.page, verdict, ..measured.view };
        Measured { view, overflow, extra_scroll: other_width - own_width, ..measured }
    }
}
