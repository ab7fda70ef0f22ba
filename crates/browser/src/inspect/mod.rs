//! Reads a settled page: its pixels, layout, CSS rules, problems and inventory.

pub mod capture;
pub mod cascade;
pub mod inventory;
pub mod layout;
mod markup;
pub mod page_audit;
pub mod problems;
pub mod screenshot;
pub mod scroll_boxes;
mod selector;
pub mod sheet_origin;
pub mod snapshot;
mod visible;
