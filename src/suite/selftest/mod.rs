//! The self-test: the check is tried on the user's own references, with fixtures, which are candidates whose verdict
//! is known.

mod blobs;
mod builtin;
mod grading;
mod pixels;
mod runner;
mod subtle;

pub(super) use runner::{require_pass, run_fixtures, sample_cases};
