//! The candidate's CSS as its author wrote it, and edits to it. Pure.

mod edit;
mod parse;
mod styles;
mod value;

pub(super) use edit::Edit;
pub(super) use parse::rules;
pub(crate) use styles::FileChange;
pub(super) use styles::{File, Origin, Styles};
pub(super) use value::{Number, colors, format_number, nearest_usual, numbers, with_color};
