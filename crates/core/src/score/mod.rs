//! Two pictures in; a score and a mask out. Pure.
//!
//! The score is the weight of what differs over the weight of the reference's content and of anything added to it.
//! Content that is only in the wrong place counts in part, more with distance, so every step towards the reference
//! lowers the score, also beneath a shift that is still there.

pub mod color;
mod compression;
mod content;
mod cost;
mod declared;
mod differ;
mod evidence;
mod hairlines;
mod moves;
mod overlay;
mod patches;
mod plane;
mod range;
mod ripples;
mod rows;
mod scored;
mod seams;
pub mod sets;
mod settings;
mod shape;
pub mod simd;
mod slant;
mod small_shifts;
mod strict;
#[cfg(test)]
mod tests;

pub use content::content_weight;
pub use declared::Change;
pub use patches::Patch;
pub use plane::{Plane, peak};
pub use scored::{Move, Scored, score};
pub use seams::Seam;
pub use settings::Settings;
