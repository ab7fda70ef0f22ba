//! What differs between two paired scenes, as data. `explain` puts it into words, and the repair takes it as its targets.

pub mod arrangement;
pub mod content;
pub mod declared;
mod evidence;
pub mod forgiven;
pub mod paint;
pub mod placement;
pub mod text_style;
pub mod units;

pub use evidence::{Evidence, Mismatch};
