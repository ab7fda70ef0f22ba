//! A view as measured, before or after an edit.

use std::sync::Arc;

use fidelis_core::distance::Distance;
use fidelis_core::explain::{self, Evidence};
use fidelis_core::layout::Layout;
use fidelis_core::picture::Picture;
use fidelis_core::result::{Finding, Rect};
use fidelis_core::score::{Scored, Settings};
use fidelis_source::Shot;

/// Content is still missing while this part of its weight differs.
const STILL_MISSING: f64 = 0.8;

pub struct Assessment {
    pub reference: Picture,
    pub candidate: Picture,
    pub layout: Layout,
    pub scored: Scored,
    /// The items of both sides, and their pairs.
    pub items: Distance,
    pub distance: f64,
    pub passes: bool,
    pub settings: Settings,
    /// How much farther the candidate scrolls sideways than the reference, in CSS pixels.
    pub extra_scroll: i32,
}

impl Assessment {
    /// What differs, as the pixels tell it.
    pub(super) fn findings(&self) -> Vec<Finding> {
        let Self { reference, candidate, scored, settings, layout, passes, .. } = self;
        let evidence = Evidence { reference, candidate, scored, settings: *settings, layouts: [None, Some(layout)] };
        if *passes { Vec::new() } else { explain::findings(&evidence, &mut |_, _| None) }
    }

    /// Whether this view, beside how it stood `before`, only has empty room where the reference has content that it lacks.
    pub(super) fn has_made_room(&self, before: &Self) -> bool {
        let growth = self.candidate.height() as i32 - before.candidate.height() as i32;
        let mut seams =
            before.scored.seams.iter().filter(|seam| !seam.is_sideways && seam.lost > 0.0 && seam.added == 0.0);
        seams.any(|seam| {
            let area = seam.lost_content;
            let is_in_its_place = self.scored.has_partner_row(area.y + area.height as i32 / 2)
                && self.scored.mask.sum(area) as f64 >= STILL_MISSING * self.scored.content.sum(area) as f64;
            let [now, then] = [self, before].map(|view| view.scored.offset_at(seam.rect.bottom()));
            let is_as_tall = |room: i32| room.abs_diff(seam.rect.height as i32) < seam.rect.height / 2;
            let is_elsewhere = (is_as_tall(growth) || is_as_tall(now - then))
                && self.unpaired_weight(area) > STILL_MISSING * before.unpaired_weight(area);
            is_in_its_place || is_elsewhere
        })
    }

    /// The weight of the reference's items in an area that have no partner.
    fn unpaired_weight(&self, area: Rect) -> f64 {
        let is_unpaired = |index: &usize| self.items.pairs.binary_search_by_key(index, |pair| pair.0).is_err();
        let items = self.items.reference.iter().enumerate();
        let wanted = items.filter(|(index, item)| item.rect.overlaps(area) && is_unpaired(index));
        wanted.map(|(_, item)| f64::from(item.weight)).sum()
    }
}

pub(super) fn mean_distance(views: &[Arc<Assessment>]) -> f64 {
    views.iter().map(|view| view.distance).sum::<f64>() / views.len().max(1) as f64
}

/// Measures a capture of the candidate, with its layout, just as the comparison measured its view.
pub type Assess<'a> = Box<dyn Fn(Shot, Layout) -> Assessment + Send + Sync + 'a>;
