//! The candidate's CSS as its author wrote it, and edits to it.

mod class_swap;
mod edit;
mod generated;
mod parse;
mod styles;
mod value;

pub(super) use class_swap::{ClassSwap, class_swaps};
pub(super) use edit::Edit;
pub(super) use generated::is_generated;
pub(super) use parse::rules;
pub use styles::FileChange;
pub(super) use styles::{File, Origin, Styles};
pub(super) use value::{Number, colors, format_number, nearest_usual, numbers, with_color};
