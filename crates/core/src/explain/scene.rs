//! What every stage of an explanation works from.

use super::page::Page;
use crate::picture::Picture;
use crate::result::Rect;
use crate::score::{Scored, Settings};

pub(super) struct Scene<'a> {
    pub reference: &'a Picture,
    pub candidate: &'a Picture,
    pub scored: &'a Scored,
    pub settings: Settings,
    /// The candidate's layout, if it is a web page.
    pub page: Option<Page<'a>>,
}

impl Scene<'_> {
    /// Where a rectangle of the reference lies in the candidate.
    pub(super) fn in_candidate(&self, rect: Rect) -> Rect {
        rect.moved(0, self.scored.offset_at(rect.y + rect.height as i32 / 2))
    }
}
