//! All that fidelis knows of CSS: one reader, one table of properties, and values.

pub mod nudges;
pub mod properties;
mod statements;
pub mod tokens;
mod values;

pub use statements::{Declaration, Statement, declarations, statements};
pub use values::{color, color_like, hex, pixels, px, shown_value};
