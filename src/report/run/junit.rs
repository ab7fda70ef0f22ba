//! A run as JUnit XML: a test for each case, and one for each command gate of the suite.

use fidelis_core::error::{Error, Result};
use fidelis_core::result::Verdict;
use fidelis_core::text::{percent, plain, plain_lines};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::check;
use super::phrases::reason;
use crate::result::run::{Case, Gate, Run};

pub(crate) fn junit(run: &Run) -> Result<String> {
    let name = format!("fidelis.{:?}", run.kind).to_lowercase();
    let mut suite = TestSuite::new(&name);
    for mut test in run.cases.iter().map(of_case).chain(run.gates.iter().map(of_gate)) {
        test.set_classname(&name);
        suite.add_test_case(test);
    }
    let mut report = Report::new("fidelis");
    report.add_test_suite(suite);
    report.to_string().map_err(|cause| Error::input("the JUnit report", cause))
}

fn of_case(case: &Case) -> TestCase {
    let mut status = status(case.verdict(), || (reason(case), check::in_full(case)));
    if case.fixture.as_ref().is_some_and(|fixture| fixture.actual.is_none()) {
        status = TestCaseStatus::skipped();
        status.set_message(reason(case));
    }
    let mut test = TestCase::new(plain(&case.name), status);
    if let Some(score) = case.comparison.score {
        test.set_system_out(format!("score {}", percent(score)));
    }
    test
}

fn of_gate(gate: &Gate) -> TestCase {
    let status = status(gate.verdict, || (plain(&gate.message), check::gate_in_full(gate)));
    TestCase::new(format!("gate {}", plain(&gate.name)), status)
}

fn status(verdict: Verdict, why: impl FnOnce() -> (String, Vec<String>)) -> TestCaseStatus {
    let mut status = match verdict {
        Verdict::Pass => return TestCaseStatus::success(),
        Verdict::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    let (message, lines) = why();
    status.set_message(plain(message)).set_description(plain_lines(lines.join("\n")));
    status
}

#[cfg(test)]
mod tests {
    use fidelis_core::result::{Cause, Comparison, Problem, ProblemKind, Side};

    use super::*;
    use crate::result::run::{GateKind, RunKind};

    #[test]
    fn any_text_gives_valid_xml() {
        let text = "a\0\u{8}\u{b}\u{1b}[2J\u{85}\u{fffe}\u{ffff}]]><&\"\u{1ffff}z";
        let failed = Gate::new(GateKind::Command, Verdict::Fail, text);
        let gate = Gate { name: text.into(), output: text.into(), ..failed };
        let comparison = Comparison {
            verdict: Verdict::Fail,
            causes: vec![Cause { message: text.into(), picture: Some(text.into()), ..Cause::default() }],
            problems: vec![Problem::warning(Side::Candidate, ProblemKind::Font, text)],
            ..Comparison::unmeasured(text)
        };
        let case = Case { gates: vec![gate.clone()], ..Case::new(text, comparison) };
        let xml = junit(&Run::new(RunKind::Check, vec![case], vec![gate])).unwrap();
        let document = roxmltree::Document::parse(&xml).unwrap();
        let failures: Vec<_> = document.descendants().filter(|node| node.has_tag_name("failure")).collect();
        assert_eq!(failures.len(), 2);
        assert!(failures.iter().all(|failure| failure.text().unwrap().contains(r"\u{ffff}]]><&")), "{xml}");
    }
}
