//! Loads a page into a tab and brings it to rest.

mod page;
mod script;
mod status;
mod tab;
mod visit;
mod workers;

pub(crate) use page::{Page, Viewport};
pub(crate) use status::{FailedFont, PageStatus};
pub(crate) use visit::{Goal, Visit};
