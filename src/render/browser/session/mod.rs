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

pub(crate) use credentials::secrets_of;
pub(crate) use page::{Page, Viewport};
pub(crate) use script::guest_script;
pub(crate) use status::{FailedFont, PageStatus};
pub(crate) use tab::{FrameChain, ScriptContextId};
pub(crate) use visit::{Goal, Visit};
