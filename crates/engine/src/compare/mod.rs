//! Plans for a pair, then renders, scores and explains it view by view. The library's front door.

mod artifacts;
mod diff;
mod documents;
mod driver;
mod fix;
mod framing;
#[cfg(feature = "browser")]
mod frozen_copy;
mod measure;
mod outcome;
mod pages;
mod pair;
mod pair_problems;
mod patch;
mod plan;
mod run;
mod scrolling;
mod sideways;
mod single;
mod stream;
mod trials;
mod view;

pub use fix::{FIX_TRIALS, Fixed, fix};
#[cfg(feature = "browser")]
pub use frozen_copy::frozen_copy_problem;
pub use outcome::{Outcome, Progress, join};
pub use pair::inspect;
pub use patch::Patch;
pub use run::compare_pictures;
pub use run::run;
pub use single::{draw, measure_source, render_to};
