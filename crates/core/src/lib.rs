//! The pure part of fidelis: pictures and scenes in; scores, distances and findings out. It knows no file or browser.
//!
//! This crate is internal. Use `fidelis`, whose interface stays the same between releases.

pub mod correspondence;
pub mod css;
pub mod difference;
pub mod digest;
pub mod distance;
pub mod error;
pub mod explain;
pub mod layout;
pub mod least_squares;
pub mod numbers;
pub mod picture;
pub mod reading;
pub mod result;
pub mod scene;
pub mod score;
pub mod script;
pub mod secrets;
pub mod shortcut;
pub mod specification;
pub mod terminal;
pub mod text;
