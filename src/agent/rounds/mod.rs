//! The loop: the builder's turn, the check and the reviewers, round after round until there is an outcome.

mod outcome;
mod plan;
mod play;
mod progress;
mod prompt;
mod referee;
mod restore;
mod review;
mod settings;
mod start;
mod state;
mod store;

pub(crate) use restore::restore;
pub(crate) use settings::{Reviewer, Settings};
pub(crate) use start::{Start, run};
pub(crate) use store::{ledgers, write_report};
