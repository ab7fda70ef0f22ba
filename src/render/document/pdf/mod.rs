//! A PDF as a source, drawn in process by hayro.

mod audit;
mod document;
mod draw;
mod faces;
mod flaw;

pub(crate) use document::Document;
pub(super) use faces::normalized;
