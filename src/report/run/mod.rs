//! A run over a suite as text: brief for the terminal, and as JUnit and Markdown for CI.

mod check;
mod history;
mod holdout;
mod junit;
mod markdown;
mod phrases;
mod selftest;
mod summary;
mod versus;

pub(crate) use history::history;
pub(crate) use junit::junit;
pub(crate) use markdown::markdown;
pub(crate) use summary::{brief, lines};
