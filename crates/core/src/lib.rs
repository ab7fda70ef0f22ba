//! The pure part of fidelis: pictures and scenes in; scores, distances and findings out. It knows no file or browser.
//!
//! This crate is internal. Use `fidelis`, whose interface stays the same between releases.

pub mod content;
pub mod css;
pub mod digest;
pub mod distance;
pub mod error;
pub mod explain;
pub mod layout;
pub mod picture;
pub mod result;
pub mod score;
pub mod script;
pub mod secrets;
pub mod terminal;
pub mod text;
