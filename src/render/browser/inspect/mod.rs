//! Reads a settled page: its pixels, layout, CSS rules, problems and inventory.

pub(crate) mod capture;
pub(crate) mod cascade;
pub(crate) mod inventory;
pub(crate) mod page_audit;
pub(crate) mod problems;
pub(crate) mod screenshot;
pub(crate) mod scroll_boxes;
mod selector;
pub(crate) mod sheet_origin;
pub(crate) mod snapshot;
mod visible;
