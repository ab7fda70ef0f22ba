//! Measures a suite's cases.
//!
//! From the top: `batch` takes the cases of a [`Session`] in parallel; `cache` skips those whose inputs are unchanged;
//! `measure` gets a case's candidate, with `converter` if need be; and `views` compares it at the fixed widths and at
//! the `probes`, and applies the gates.

mod batch;
pub(super) mod cache;
mod change;
mod converter;
pub(super) mod journal;
pub(super) mod measure;
mod options;
mod page_audits;
mod passed;
mod probes;
mod servers;
mod session;
mod views;

pub(super) use batch::measure_all;
pub(crate) use options::{CheckOptions, Coverage};
pub(crate) use servers::Servers;
pub(super) use session::{Session, stop_if_interrupted};
