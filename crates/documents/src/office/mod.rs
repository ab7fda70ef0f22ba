//! Presentations and text documents: the user's own export where there is one, and otherwise LibreOffice's.

mod contents;
pub mod libreoffice;
mod open;
mod package;
mod shapes;
mod typefaces;

pub use open::open;
