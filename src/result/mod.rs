//! The plain types in which suites and loops are reported and stored.

pub(crate) mod groups;
pub(crate) mod round;
pub(crate) mod run;
pub(crate) mod scoreboard;
