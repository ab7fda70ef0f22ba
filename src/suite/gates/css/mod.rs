//! The CSS gate: whether a page is built as a page, or only fitted to the check.
//!
//! `tokens`, `media` and `styles` read a page's CSS. `loading`, `pictures`, `shortcuts`, `ranges` and `nudges` hold the rules, and
//! `judge` applies those that the settings switch on.

mod effective;
mod judge;
mod loading;
mod location;
mod media;
mod nudges;
mod pictures;
mod ranges;
mod reference;
mod shortcuts;
mod styles;
#[cfg(test)]
mod tests;

pub(crate) use effective::Statements;
pub(crate) use judge::judge;
pub(crate) use reference::Reference;
pub(crate) use shortcuts::shortcuts;
pub(crate) use styles::breakpoints;
