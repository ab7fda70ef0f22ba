//! What a page says about its picture beyond the pixels: what is ignored, and what a person could scroll.

use fidelis_core::result::Rect;
use serde::{Deserialize, Serialize};

/// Places are in CSS pixels from the picture's corner. A recording of screenshots stores this.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Geometry {
    /// Where the elements are that the options ignore.
    pub ignored: Vec<Rect>,
    /// Set when a person could scroll the page sideways: the width that it scrolls to. The picture is then wider than
    /// the viewport.
    pub scroll_width: Option<u32>,
    /// How much of the picture lies left of the viewport, as it does when a right-to-left page scrolls.
    pub overhang: u32,
    /// A screenshot has none, since it does not say what scrolled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scrolling: Option<Scrolling>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scrolling {
    /// Whether the page is longer than its viewport, and a person cannot scroll to the rest.
    pub is_locked: bool,
    /// In the order of the document.
    pub boxes: Vec<ScrollBox>,
}

/// A box, pane or frame that shows more when it is scrolled.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ScrollBox {
    /// Its tag with an id or a class.
    pub name: String,
    /// Its border box. In a frame, that of the frame.
    pub bounds: Rect,
    /// Where the picture shows it: its own box, or that of the outermost box that scrolls around it.
    pub place: Rect,
    /// The top left corner of its whole content, most of which is out of view.
    pub origin: (i32, i32),
    /// The part of its content that is in view before it is scrolled, from that corner.
    pub first_seen: Rect,
    /// What the options ignore in its content, from that corner.
    pub ignored: Vec<Rect>,
}
