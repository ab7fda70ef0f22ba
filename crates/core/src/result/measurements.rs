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
    /// The colour of the view itself.
    pub background: String,
    /// Its gradient as a CSS value, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gradient: Option<String>,
    /// The program that read its words, with its version, unless the source has words of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reader: Option<String>,
    pub blocks: Vec<Block>,
    /// The same for the second source, if two were given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub candidate: Option<Box<Measurements>>,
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
    /// The element that draws it, in a web page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    /// Where two sources were given, the index of the same block among the other's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partner: Option<usize>,
    /// A text's words. They have one style.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub font_size: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub font_weight: Option<u16>,
    /// The family that it is drawn in, or the nearest installed one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub font_family: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub italic: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub letter_spacing: Option<f32>,
    /// Whether no installed face draws the same letters, so that the size may be off by a few percent.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub estimated: bool,
    /// The distance between the baselines of a text of several lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line_height: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<usize>,
    /// A box's border, such as `1px #cccccc`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub border: Option<String>,
    /// A box's gradient, as a CSS value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gradient: Option<String>,
    /// A box's shadow, as a CSS value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shadow: Option<String>,
    /// The radius of a box's corners.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius: Option<f32>,
    /// The file that it was cut out to, among a suite's materials.
    #[serde(skip)]
    pub file: Option<String>,
    /// The indices of its items in the scene.
    #[serde(skip)]
    pub items: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BlockKind {
    Text,
    /// A rectangle with a fill or a border.
    Box,
    /// A rule, or a border along one side.
    Line,
    /// A photograph or an illustration.
    Picture,
    /// An icon, or anything else.
    #[default]
    Shape,
}
