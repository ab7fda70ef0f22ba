//! Compares the verdict that a fixture got with the one that it must get.

use fidelis_core::error::Result;
use fidelis_core::result::{Comparison, Side, Verdict};

use crate::result::run::{Case, Fixture, Gate, GateKind};
use crate::suite::config::CaseSpec;

/// The outcome of trying one fixture.
pub(super) enum Trial {
    Measured(Box<Case>),
    /// The fixture does not apply, for this reason.
    Skipped(String),
}

impl From<Comparison> for Trial {
    fn from(comparison: Comparison) -> Self {
        let gate =
            Gate::new(GateKind::Pixels, comparison.verdict, format!("the fixture's verdict is {}", comparison.verdict));
        Self::Measured(Case { gates: vec![gate], ..Case::new("", comparison) }.into())
    }
}

/// The trial as a case that passes if the fixture got the `expected` verdict. If not, its note is `advice`.
pub(super) fn graded(spec: &CaseSpec, name: &str, expected: Verdict, advice: &str, trial: Result<Trial>) -> Case {
    let unmeasured = |error| {
        Case::new("", Comparison { error, reference: spec.reference.to_string(), ..Comparison::unmeasured("") })
    };
    let (mut case, actual, note) = match trial {
        Ok(Trial::Measured(case)) => {
            let note = match case.verdict() {
                Verdict::Error => Some(why_unmeasured(&case)),
                actual => (actual != expected).then(|| advice.into()),
            };
            let actual = case.verdict();
            (*case, Some(actual), note)
        }
        Ok(Trial::Skipped(reason)) => (unmeasured(None), None, Some(reason)),
        Err(error) => (unmeasured(Some(error.to_string())), Some(Verdict::Error), Some(error.to_string())),
    };
    case.name = format!("{}: {name}", spec.name);
    case.comparison.verdict = match actual {
        Some(Verdict::Error) => Verdict::Error,
        actual => Verdict::of(actual.is_none_or(|actual| actual == expected)),
    };
    case.fixture = Some(Fixture { case: spec.name.clone(), name: name.into(), expected, actual, note });
    case
}

fn why_unmeasured(case: &Case) -> String {
    // For a reference that did not render completely, the error names the problem and says how to accept it.
    let problem = case.comparison.problems.first().filter(|problem| problem.side != Side::Reference);
    let problem = problem.map(|problem| &problem.message);
    problem.or(case.comparison.error.as_ref()).map_or("it could not be measured".into(), Clone::clone)
}

#[cfg(test)]
mod tests {
    use fidelis_core::error::Error;

    use super::*;
    use crate::suite::testing::SuiteFolder;

    #[test]
    fn a_fixture_passes_if_it_gets_its_verdict_and_an_error_is_never_the_expected_failure() {
        use Verdict::{Fail, Pass};
        let suite = SuiteFolder::locked("[[case]]\nreference = 'a.svg'\ncandidate = 'b.svg'", &["a.svg"]).open();
        let measured = |verdict| Ok(Comparison { verdict, ..Comparison::unmeasured("") }.into());
        for (expected, trial, verdict) in [
            (Pass, measured(Pass), Pass),
            (Pass, measured(Fail), Fail),
            (Fail, measured(Fail), Pass),
            (Fail, measured(Pass), Fail),
            (Fail, Ok(Trial::Skipped("no title".into())), Pass),
            (Fail, measured(Verdict::Error), Verdict::Error),
            (Fail, Err(Error::Usage("no such file".into())), Verdict::Error),
        ] {
            assert_eq!(graded(&suite.cases[0], "blank", expected, "", trial).verdict(), verdict);
        }
    }
}
