//! What must work on every system. These tests need no font and no other program but the shell, and `pages` a browser.

#![allow(clippy::unwrap_used)]

#[allow(dead_code, reason = "these tests use a part of it")]
#[path = "../cli/documents/samples.rs"]
mod samples;
#[allow(dead_code, unused_imports, unused_macros, reason = "these tests use a part of it")]
#[path = "../cli/support.rs"]
mod support;

mod pages;
mod processes;
mod sources;
