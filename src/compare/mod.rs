//! Plans for a pair, then renders, scores and explains it view by view. The library's front door.

mod artifacts;
mod diff;
mod documents;
mod driver;
#[cfg(feature = "cli")]
mod fix;
mod framing;
#[cfg(feature = "cli")]
mod frozen_copy;
pub(crate) mod lists;
mod measure;
mod options;
mod outcome;
mod pages;
mod pair;
mod pair_problems;
#[cfg(feature = "cli")]
mod patch;
mod plan;
mod run;
mod scrolling;
mod sideways;
#[cfg(feature = "cli")]
mod single;
mod stream;
#[cfg(feature = "browser")]
mod trials;
mod view;

#[cfg(feature = "cli")]
pub(crate) use fix::{FIX_TRIALS, Fixed, fix};
#[cfg(feature = "cli")]
pub(crate) use frozen_copy::frozen_copy_problem;
pub use options::Options;
#[cfg(feature = "cli")]
pub(crate) use outcome::{Outcome, Progress, join};
#[cfg(feature = "cli")]
pub(crate) use pair::inspect;
#[cfg(feature = "cli")]
pub(crate) use patch::Patch;
pub(crate) use run::run;
pub use run::{assert_alike, compare, compare_pictures};
#[cfg(feature = "cli")]
pub(crate) use single::{draw, measure_source, render_to};
