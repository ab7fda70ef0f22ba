//! Figma frames as a source, drawn by Figma through its REST API.

mod address;
mod frames;
mod layers;
mod outline;
mod saved;

pub(super) use frames::open;
pub use saved::with_nodes;
