//! A PDF as a source, drawn in process by hayro.

mod audit;
mod content;
mod document;
mod draw;
mod faces;
mod flaw;
mod font_name;

pub use document::{Document, open};
pub use faces::normalized;
