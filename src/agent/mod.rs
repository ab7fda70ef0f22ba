//! The loop, the agents that it drives, and what serves other people's loops: MCP, a hook and an export.

pub(crate) mod channel;
mod events;
pub(crate) mod hook;
mod isolation;
#[cfg(feature = "mcp")]
pub(crate) mod mcp;
mod outcome;
mod plan;
mod preset;
pub(crate) mod price;
mod progress;
mod prompt;
mod referee;
mod review;
mod rounds;
pub(crate) mod settings;
mod snapshot;
mod start;
mod store;
#[cfg(feature = "mcp")]
mod tools;
mod turn;
pub(crate) mod zeroshot;

pub(crate) use preset::PRESETS;
pub(crate) use start::{Start, run};
pub(crate) use store::{ledgers, restore, write_report};
