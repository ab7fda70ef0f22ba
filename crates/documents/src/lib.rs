//! Draws SVG, PDF, Office files, Figma and Google Slides.
//!
//! This crate is internal. Use `fidelis`, whose interface stays the same between releases.

#[cfg(feature = "pdf")]
mod annotated;
#[cfg(feature = "pdf")]
pub mod office;
#[cfg(feature = "pdf")]
pub mod pdf;
#[cfg(feature = "remote")]
pub mod remote;
#[cfg(feature = "pdf")]
mod stand_in;
pub mod svg;
