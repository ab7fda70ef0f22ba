//! Compares two sources of any kind, and repairs a page.
//!
//! This crate is internal. Use `fidelis`, whose interface stays the same between releases.

pub mod compare;
mod context;
pub mod options;
#[cfg_attr(not(feature = "browser"), path = "no_pages.rs")]
mod pages;
pub mod repair;
mod run;
#[cfg(test)]
#[cfg(feature = "browser")]
mod tests;

pub use compare::compare_pictures;
pub use context::RenderContext;
pub use run::run;
