//! Both pictures, their differences and any layouts in; findings out. Pure.
//!
//! Findings are made from the pixels (`shifts`, `classify`), so they work on screenshots. The candidate's layout names
//! their elements, and the reference's, where there is one, the properties that differ (`blame`). Findings say what
//! differs. Which edit helps is for `repair` to find out, by trying it.

mod blame;
pub(crate) mod causes;
mod classify;
pub(crate) mod declared;
pub(crate) mod document;
mod element_matching;
mod findings;
mod foreground;
#[cfg(feature = "cli")]
mod measure;
mod page;
mod paint;
mod pending_finding;
mod scene;
mod shapes;
mod shifts;
mod style;
#[cfg(test)]
mod tests;
mod text_metrics;
mod wording;

pub(crate) use blame::Declarations;
pub(crate) use findings::{Evidence, findings, overflow, partners, quote, style_differences};
#[cfg(feature = "cli")]
pub(crate) use measure::measure;
pub(crate) use style::{Effect, StyleDifference, effect, hex, is_inherited, shown_value};
