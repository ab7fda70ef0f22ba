//! Results out, as terminal text, HTML, JUnit and Markdown.

pub(crate) mod fix;
pub(crate) mod html;
pub(crate) mod ledger;
pub(crate) mod run;
pub(crate) mod scoreboard;
