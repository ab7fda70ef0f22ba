//! The pixel gate: every view must pass under the case's rule and threshold.

use crate::result::run::{Gate, GateKind};
use crate::result::{Comparison, Verdict};

pub(crate) fn judge(comparison: &Comparison) -> Gate {
    let count = |verdict| comparison.views.iter().filter(|view| view.verdict == verdict).count();
    let total = comparison.views.len();
    let message = match (&comparison.error, comparison.verdict) {
        (Some(error), _) => error.clone(),
        (_, Verdict::Error) => format!("{} of {total} views could not be measured", count(Verdict::Error)),
        _ => format!("{} of {total} views pass", count(Verdict::Pass)),
    };
    Gate::new(GateKind::Pixels, comparison.verdict, message)
}
