//! A view as measured, before or after an edit.

use crate::distance::Distance;
use crate::picture::Picture;
use crate::render::Shot;
use crate::render::layout::Layout;
use crate::score::{Scored, Settings};

pub(crate) struct Assessment {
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

/// Measures a capture of the candidate, with its layout, just as the comparison measured its view.
pub(crate) type Assess<'a> = Box<dyn Fn(Shot, Layout) -> Assessment + Send + Sync + 'a>;
