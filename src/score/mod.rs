//! Two pictures in; a score and a mask out. Pure.
//!
//! The score is the weight of what differs over the weight of the reference's content and of anything added to it.
//! Content that is only in the wrong place counts in part, more with distance, so every step towards the reference
//! lowers the score, also beneath a shift that is still there.

pub(crate) mod color;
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
pub(crate) mod sets;
mod settings;
mod shape;
pub(crate) mod simd;
mod slant;
mod small_shifts;
mod strict;
#[cfg(test)]
mod tests;

pub(crate) use content::content_weight;
pub(crate) use declared::Change;
pub(crate) use patches::Patch;
pub(crate) use plane::{Plane, peak};
pub(crate) use scored::{Move, Scored, score};
pub(crate) use seams::Seam;
pub(crate) use settings::Settings;
