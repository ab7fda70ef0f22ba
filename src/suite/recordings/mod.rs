//! Cases whose reference is a recording of their candidate.
//!
//! `index` reads a Storybook's or a sitemap's list of pages, and `changes` compares that with what is recorded. `draft`
//! records one case, `pending` remembers the drafts of the last check, and `save` makes drafts the references.

mod changes;
mod draft;
pub(super) mod index;
mod pending;
mod restore;
mod save;

pub(super) use changes::CaseChanges;
pub(super) use draft::{ID_HALF, SavedDraft};
pub(super) use pending::{Pending, Seen};
pub(super) use restore::missing_assets;
pub(crate) use save::{Recorded, RecordingForm, remove_unused_assets, write_recording};
pub(super) use save::{Update, save_all};
