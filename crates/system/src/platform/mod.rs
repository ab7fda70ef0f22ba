//! All that depends on the operating system. Each system's file has the same items.

#[cfg_attr(unix, path = "unix.rs")]
mod system;

pub use system::*;
