//! Finds the ways in which a candidate looks like its reference without being built like it.
//!
//! Each test asks what the candidate shows and not how it was made, so a new way to paste needs no new rule.

mod copies;
mod pasted;
mod pictures;
mod pinned;
mod shapes;
mod side;
mod words;

pub use copies::Alignment;
pub use pasted::{has_lines_of_marks, pasted_text};
pub use pictures::misnamed_picture;
pub use pinned::pinned;
pub use shapes::pasted_shapes;
pub use side::{Built, is_built_alike};
pub use words::{filler, hidden};
