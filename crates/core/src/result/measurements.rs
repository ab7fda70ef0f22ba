//! What `inspect` reads from a picture.

use schemars::JsonSchema;
use serde::Serialize;

use crate::result::rect::{Rect, Size};

/// The blocks of one view, from the top.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Measurements {
    /// The version of this format.
    pub version: u32,
    /// The whole view, in CSS pixels.
    pub size: Size,
    /// The commonest colour of the region.
    pub background: String,
    pub blocks: Vec<Block>,
}

/// A text, a box or anything else that stands out. Colours are `#rrggbb`, and lengths CSS pixels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Block {
    pub kind: BlockKind,
    /// For a text, the box around its letters, which is smaller than its lines' boxes.
    #[serde(rename = "box")]
    pub rect: Rect,
    /// The colour of a text or a shape, or the fill of a box.
    pub color: String,
    /// The free space above it, up to the nearest block or the side of the box that holds it.
    pub gap_above: u32,
    /// The same to its left.
    pub gap_left: u32,
    /// An estimate from the height of the tallest letters. Fonts differ by up to a tenth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub font_size: Option<u32>,
    /// The distance between the baselines of a text of several lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line_height: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<usize>,
    /// A box's border, such as `1px #cccccc`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub border: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BlockKind {
    Text,
    /// A rectangle with a fill, a border or a picture.
    Box,
    /// A horizontal rule.
    Line,
    /// An icon, or anything else.
    #[default]
    Shape,
}
