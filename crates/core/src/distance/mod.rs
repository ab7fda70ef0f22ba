//! How far off a candidate is, from 0 to 100.
//!
//! A pair of items costs more the more its place, size and style differ, and an item without a partner costs most.

mod cost;
mod measure;
#[cfg(test)]
mod tests;

pub use cost::anchors;
pub use measure::{cost, measure};
