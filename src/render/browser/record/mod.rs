//! Records a page as it looks after its steps, and draws a recording that holds only screenshots.

mod draft;
mod screenshots;
mod scrub;

pub(crate) use draft::{Draft, draft};
pub(super) use screenshots::Screenshots;
