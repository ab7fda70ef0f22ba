//! The strict tests, for a pair that one renderer drew.
//!
//! The tolerant tests forgive what another rasteriser or JPEG does to a stroke. Where most fine detail is the same to
//! the pixel there is no such noise, and a stroke that is darker, or a corner that is squarer, was drawn that way.

mod gate;
mod outline;
mod recolor;
mod tile;

pub(super) use gate::add_evidence;
