//! The candidate's CSS and classes as its author wrote them, and edits to them.

mod class_swap;
mod component;
pub(super) mod declarations;
mod generated;
mod markup;
mod rules;
mod styles;
mod tailwind;
mod utilities;
pub(super) mod value;
mod writing;

pub(super) use class_swap::{class_swaps, shared_elements};
pub(super) use component::project_of;
pub(super) use generated::{is_generated, is_generated_class};
pub(super) use markup::Markup;
pub(super) use rules::{Ending, rules};
pub(super) use styles::{Block, Change, Edits, File, Origin, Setting, Styles};
pub(super) use utilities::{Utilities, Variant};
pub(super) use writing::{file_changes, locate};
