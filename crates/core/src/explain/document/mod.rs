//! Findings in a document's own words, for a pair of which a side is a PDF, an Office file, a drawing or a design.
//!
//! Where both sides have words, `pairing` matches them by their text over all pages, and `changed_text`, `styles` and
//! `spacing` charge each word that is off to its cause in a `tally`. What is not text is found in the pixels once the words
//! are erased, first by `shapes`.

mod alignment;
mod changed_text;

mod findings;

mod pairing;
mod paragraphs;
pub mod shapes;
mod sheet;
mod spacing;
mod styles;
mod tally;

pub use findings::{findings, flows_over_pages, has_same_text, is_page_break, whole_shift};

pub use sheet::Sheet;
