//! How far off a candidate is, from 0 to 100. Pure.
//!
//! Each picture is cut into items: words, shapes and straight edges. Items are paired by their text where both sides
//! have a layout, and otherwise by their look. A pair costs more the more its place, size and style differ, and an item
//! without a partner costs most. Items always come from the pixels, so text that cannot be seen earns nothing.

mod blobs;
mod cost;
mod edges;
mod item;
mod matching;
mod measure;
mod segment;
#[cfg(test)]
mod tests;
mod words;

pub use cost::{anchors, saturating};
pub use item::{Item, Shape};
pub use measure::{Distance, measure};
pub use segment::items;
