//! The files that fidelis writes into a suite, a module each.

mod baseline_groups;
pub(super) mod ceilings;
pub(super) mod checksums;
mod environment;
mod held_widths;
pub(crate) mod history;
mod lock;
pub(super) mod signing;
mod state;
mod transaction;

pub(super) use baseline_groups::BaselineGroups;
pub(super) use environment::Environment;
pub(super) use held_widths::HeldWidths;
pub(super) use lock::Lock;
pub(super) use state::{StateDir, ignore_in_git};
pub(super) use transaction::Transaction;
