//! Files, processes and the operating system.
//!
//! This crate is internal. Use `fidelis`, whose interface stays the same between releases.

pub mod files;
pub mod parallel;
pub mod paths;
pub mod platform;
pub mod process;
pub mod versions;
