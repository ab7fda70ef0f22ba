//! Both pictures, their differences and any layouts in; findings out. Pure.
//!
//! Findings are made from the pixels (`shifts`, `classify`), so they work on screenshots. The candidate's layout names
//! their elements, and the reference's, where there is one, the properties that differ (`blame`). Findings say what
//! differs. Which edit helps is for `repair` to find out, by trying it.

mod blame;
pub mod causes;
mod classify;
pub mod declared;
pub mod document;
mod element_matching;
mod findings;
mod foreground;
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

pub use blame::Declarations;
pub use findings::{Evidence, findings, overflow, partners, quote, style_differences};
pub use measure::measure;
pub use style::StyleDifference;
