//! Puts the differences between two scenes into words, in the order in which one would work on them.
//!
//! Findings say what differs, with values that were measured. Which edit helps is for the repair to find out.

pub mod causes;
mod content;
pub mod document;
mod explainer;
mod findings;
mod placement;
mod residue;
mod styles;
#[cfg(test)]
mod tests;
mod wording;

pub use findings::{Declarations, findings, overflow};
pub use wording::other_font;
