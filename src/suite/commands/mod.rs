//! What each suite command does, a module each. Their arguments and output are in `cli::suite`.

pub(crate) mod approve;
pub(crate) mod baseline;
pub(crate) mod check;
pub(crate) mod exclusive;
pub(crate) mod fix;
pub(crate) mod holdout;
pub(crate) mod init;
pub(crate) mod lock;
pub(crate) mod merge;
pub(crate) mod record;
pub(crate) mod selftest;
#[cfg(feature = "mcp")]
pub(crate) mod single_case;
mod table_text;
pub(crate) mod task;
mod template;
mod verified;
pub(crate) mod versus;
pub(crate) mod watch;
