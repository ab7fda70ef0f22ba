//! Plans for a pair, then renders, scores and explains it view by view.

mod artifacts;
mod described;
mod diff;
mod documents;
mod driver;
mod framing;
#[cfg(feature = "browser")]
mod frozen_copy;
mod inspect;
mod kept;
mod measure;
mod outcome;
mod pages;
mod pair;
mod pair_problems;
mod plan;
mod run;
mod sample;
mod scrolling;
mod shortcuts;
mod sideways;
mod single;
mod stream;
#[cfg(feature = "browser")]
mod unchanged;
mod view;

#[cfg(feature = "browser")]
pub use frozen_copy::frozen_copy_problem;
pub use inspect::{Inspected, inspect_pair, inspect_source};
pub(crate) use kept::Kept;
pub(crate) use measure::Measured;
pub use outcome::{Outcome, Progress, join, unmeasured};
pub(crate) use pair::{Compared, Pair};
pub use run::compare_pictures;
pub(crate) use run::run_with;
pub use single::{draw, render_to};
#[cfg(feature = "browser")]
pub use unchanged::unchanged;
