//! The rules that a candidate must meet, a module each. Every gate gives a [`Gate`](crate::result::run::Gate), and a
//! case's verdict is the worst of its gates'.
//!
//! To add a gate, give it a module here, a `GateKind` in `result::run`, and its settings in `config`. Then call it:
//!
//! - from `run::views`, if it depends only on the two sources, so that its result is cached with the case;
//! - from `commands::check`, if it must run in every check, as command gates do.

pub(super) mod ceiling;
pub(super) mod command;
pub(super) mod css;
pub(super) mod pixels;
