//! Web pages, drawn by Chromium. Each part imports only from those before it: `css`, `net`, `session`, `inspect`,
//! `deck`, `renderer`, `live`, `record`, and then `open` and `freeze`.

pub(super) mod css;
mod deck;
mod freeze;
pub(super) mod inspect;
pub(super) mod live;
pub(super) mod net;
mod open;
mod record;
mod renderer;
mod session;

pub(crate) use freeze::{Frozen, Mismatch, freeze};
pub(crate) use inspect::inventory::{Graphic, GraphicKind, Resource, Survey};
#[cfg(all(test, feature = "cli"))]
pub(crate) use inspect::inventory::{StyleAttribute, Stylesheet};
pub(super) use inspect::page_audit::audit;
pub(crate) use net::recording::{ASSETS, Recording, is_asset, key_of};
pub(crate) use net::{Usage, from_working_folder};
pub(super) use open::{download, drawing, open};
pub(crate) use record::Draft;
pub(super) use record::draft;
#[cfg(feature = "cli")]
pub(crate) use record::{GuestPage, for_guest};
pub(crate) use session::{guest_script, secrets_of};
