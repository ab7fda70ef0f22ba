//! The check for agent loops that other programs run.

pub(crate) mod hook;
#[cfg(feature = "mcp")]
pub(crate) mod mcp;
pub(crate) mod zeroshot;
