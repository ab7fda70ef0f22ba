//! A PDF as a source, drawn in process by hayro.

mod audit;
mod content;
mod document;
mod draw;
mod faces;
mod flaw;
mod font_name;

pub(crate) use document::Document;
pub(super) use faces::normalized;
