//! The builder's folder: its snapshots, and what the builder may read and write around it.

pub(super) mod isolation;
mod paths;
mod snapshot;
pub(super) mod suspicious;

pub(super) use paths::{REQUESTS, read_untrusted, resolved};
pub(super) use snapshot::{Snapshot, Workspace};
