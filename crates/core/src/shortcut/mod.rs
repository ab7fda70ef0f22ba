//! Finds the ways in which a candidate looks like its reference without being built like it.
//!
//! Each test asks what the candidate shows and not how it was made, so a new way to paste needs no new rule.

mod pasted;
mod pictures;
mod pinned;
mod side;
mod words;

pub use pasted::{has_lines_of_marks, pasted_shapes, pasted_text};
pub use pinned::pinned;
pub use side::{Built, is_built_alike};
pub use words::{filler, hidden};
