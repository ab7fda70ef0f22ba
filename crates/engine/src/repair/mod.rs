//! Finds the edits to a page's CSS and classes that bring it to its reference, from coarse to fine as a person would.
//!
//! Content is only told, and its room is left out of the `links` that say where things belong. `restyle` gives type,
//! colour and paint their measured values, `structure` tries whole arrangements, and `lengths` solves for all gaps and
//! sizes together. `single` looks for the one edit that a nearly right page lacks. `plan` runs these in rounds on a
//! `workbench`. `advice` words the result, and `fix` makes it a patch.

mod advice;
mod breakpoints;
mod fitting;
mod fix;
mod keywords;
mod knobs;
mod lengths;
mod links;
mod loading;
mod owners;
mod patch;
mod plan;
mod redraw;
mod restyle;
mod search;
mod single;
mod solver;
mod source;
mod structure;
mod tab;
mod targets;
mod wishes;
mod workbench;

pub use fix::{FIX_TRIALS, Fixed, fix};
pub use patch::Patch;
pub(crate) use search::advise;
