//! A visual-fidelity verifier.

mod error;
mod files;
mod picture;
mod result;

#[cfg(any(feature = "pdf", feature = "cli"))]
mod process;

mod compare;
mod explain;
mod render;
mod report;
mod score;

#[cfg(feature = "cli")]
mod agent;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod suite;

#[doc(hidden)]
pub mod stages;

pub use compare::{Options, compare, compare_pictures};
pub use error::{Error, Result};
pub use picture::Picture;
pub use render::{RenderOptions, Source};
pub use result::{
    Cause, Comparison, Declaration, Finding, FindingKind, Problem, ProblemKind, Property, Rect, Rule, Severity, Side,
    Size, Verdict, View,
};
