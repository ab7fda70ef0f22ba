//! Results out, as terminal text, JSON, HTML, JUnit and Markdown.

#[cfg(feature = "cli")]
pub(crate) mod fix;
#[cfg(feature = "cli")]
pub(crate) mod html;
#[cfg(feature = "cli")]
pub(crate) mod ledger;
#[cfg(feature = "cli")]
pub(crate) mod measurements;
#[cfg(feature = "cli")]
pub(crate) mod run;
#[cfg(feature = "cli")]
pub(crate) mod scoreboard;
pub(crate) mod terminal;
pub(crate) mod text;
