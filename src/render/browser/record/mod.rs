//! Records a page as it looks after its steps, and draws a recording that holds only screenshots.

mod draft;
#[cfg(feature = "cli")]
mod guest;
mod recorder;
mod screenshots;
mod scrub;
mod stored_css;

pub(crate) use draft::{Draft, draft};
#[cfg(feature = "cli")]
pub(crate) use guest::{GuestPage, for_guest};
pub(super) use screenshots::Screenshots;
