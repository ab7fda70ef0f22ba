//! Records a page as it looks after its steps, and draws a recording that holds only screenshots.

mod attribute_tests;
mod draft;
mod guest;
mod recorder;
mod screenshots;
mod scrub;
mod stored_css;
mod unchanged;

pub use draft::{Draft, draft};
pub use guest::{GuestPage, for_guest};
pub(crate) use screenshots::Screenshots;
pub use unchanged::{StoryTabs, Unchanged, UnchangedView, unchanged};
