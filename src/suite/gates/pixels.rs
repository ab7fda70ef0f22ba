//! The pixel gate: every view must pass under the case's rule and threshold.

use fidelis_core::result::{Comparison, Verdict};

use crate::result::run::{Gate, GateKind};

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

#[cfg(test)]
mod tests {
    use fidelis_core::result::Verdict::{Error, Fail, Pass};
    use fidelis_core::result::View;

    use crate::suite::testing::{case, view};

    #[test]
    fn the_gate_has_the_worst_verdict_of_its_views() {
        for (verdicts, expected) in [
            ([Pass, Pass], (Pass, "2 of 2 views pass")),
            ([Pass, Fail], (Fail, "1 of 2 views pass")),
            ([Error, Fail], (Error, "1 of 2 views could not be measured")),
        ] {
            let gate = case(verdicts.map(|verdict| View { verdict, ..view(390, 0.0) }).into()).gates.remove(0);
            assert_eq!((gate.verdict, &*gate.message), expected);
        }
    }
}
