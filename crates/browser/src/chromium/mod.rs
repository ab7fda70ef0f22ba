//! Runs Chromium and speaks the Chrome DevTools Protocol (CDP) with it. Nothing here knows about pages.

#[cfg(feature = "attach")]
mod attach;
mod connection;
mod downloaded;
mod launch;
mod pool;
mod programs;

#[cfg(test)]
pub use connection::replace_lone_surrogates;
pub use connection::{BrowserError, BrowserResult, CdpSession, Message, parse, text};
pub use pool::{Browser, Browsers, version};
