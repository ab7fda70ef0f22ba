//! Loads a page into a tab and brings it to rest.

mod credentials;
mod input;
mod page;
mod script;
mod status;
mod storage_state;
mod tab;
mod visit;
mod visitor;
mod workers;

pub use credentials::secrets_of;
pub use page::{Page, Viewport};
pub use script::guest_script;
pub use status::{FailedFont, PageStatus};
pub use tab::{FrameChain, ScriptContextId};
pub use visit::{Goal, Visit};
