//! Draws, inspects and records web pages with Chromium.
//!
//! This crate is internal. Use `fidelis`, whose interface stays the same between releases.

pub mod avif;
pub mod chromium;
mod css;
mod deck;
mod freeze;
mod inspect;
mod live;
mod net;
mod open;
mod record;
mod renderer;
mod session;
mod settings;

pub use freeze::{Frozen, Mismatch, freeze};
pub use inspect::inventory::{Graphic, GraphicKind, PageAudit, Resource};
pub use inspect::inventory::{StyleAttribute, Stylesheet};
pub use inspect::page_audit::audit;
pub use net::Usage;
pub use net::recording::{ASSETS, Recording, is_asset, key_of};
pub use open::{download, drawing, open};
pub use record::{Draft, GuestPage, StoryTabs, Unchanged, UnchangedView, draft, for_guest, unchanged};
pub use session::{guest_script, secrets_of};
pub use settings::PageSettings;

#[cfg(test)]
mod fuzz;
