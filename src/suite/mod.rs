//! A folder of cases with its settings, lock, holdout, ceilings and history.
//!
//! Each part imports only from those above it.
//!
//! | Part | Job |
//! |---|---|
//! | `parallel`, `toml_file` | Worker threads; versioned TOML files |
//! | `layout` | The names of a suite's files, path conversions, and finding files |
//! | `config` | `fidelis.toml`, and the cases that it expands to |
//! | `store` | What fidelis writes: the lock, ceilings, held-back widths, history and cached state |
//! | `model` | [`Suite`]: all of the above, loaded |
//! | `protection` | What the lock covers, and what a builder may read or write |
//! | `gates` | The rules that a candidate must meet, a module each |
//! | `run` | Measuring cases: servers, converters, widths, gates and the result cache |
//! | `recordings` | Recording cases, finding new and removed ones, and what `approve` would accept |
//! | `selftest` | Fixtures whose verdict is known |
//! | `commands` | What `fidelis check`, `init` and the other suite commands do, a module each |

pub(crate) mod commands;
mod config;
mod gates;
mod layout;
mod model;

mod protection;
mod recordings;
mod run;
mod selftest;
mod store;
#[cfg(test)]
mod testing;
mod toml_file;

pub(crate) use commands::check::check;
pub(crate) use commands::holdout::{HoldoutOptions, holdout};
pub(crate) use commands::selftest::{SelftestOptions, selftest};
#[cfg(feature = "mcp")]
pub(crate) use commands::single_case::{case_sources, start_servers};
pub(crate) use commands::task::task_text;
pub(crate) use config::{Settings, suggestion};
pub(crate) use layout::{DISPUTE_FILE, OUT};
pub(crate) use model::Suite;
pub(crate) use protection::{AccessPolicy, SuiteChecksums};
pub(crate) use recordings::{Recorded, RecordingForm, remove_unused_assets, write_recording};
pub(crate) use run::{CheckOptions, Coverage};
pub(crate) use store::history;
