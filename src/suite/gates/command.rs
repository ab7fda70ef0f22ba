//! Command gates: an exit code, or a number against a limit.

use std::sync::LazyLock;
use std::time::Duration;

use fidelis_core::result::Verdict;
use fidelis_source::Source;
use fidelis_system::process::{Finished, Job};
use regex_lite::Regex;

use crate::result::run::{Case, Gate, GateKind};
use crate::suite::config::GateTable;
use crate::suite::model::Suite;

/// Long enough for a project's test suite.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// How many lines of a failed command's output are kept: enough for a test runner's summary.
const MAX_OUTPUT_LINES: usize = 20;

/// A number, with optional thousands separators. Digits within a word, such as the 90 of `p90`, do not match.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|[^\w.,])(-?(?:\d[\d,]*(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)").expect("the pattern is valid")
});

/// Runs a case's commands, unless it has no views, and updates its verdict.
pub(crate) fn run_for_case(suite: &Suite, case: &mut Case) {
    let Some(spec) = suite.case(&case.name) else { return };
    let candidate = suite.paths.stored_source(&Source::from(&case.comparison.candidate));
    let environment = [("FIDELIS_CASE", &*case.name), ("FIDELIS_CANDIDATE", &candidate)];
    let tables = suite.table(spec).gates.iter().filter(|_| !case.comparison.views.is_empty());
    let gates: Vec<Gate> = tables.map(|table| run(suite, table, &environment)).collect();
    case.gates.extend(gates);
    case.update_verdict();
}

/// Runs one command in the suite's folder.
pub(crate) fn run(suite: &Suite, table: &GateTable, environment: &[(&str, &str)]) -> Gate {
    let limit = table.timeout.as_ref().map_or(DEFAULT_TIMEOUT, |time| time.0);
    let job = Job::default().args(&table.command.0).folder(&suite.root).time_limit(limit);
    let job = environment.iter().fold(job, |job, (name, value)| job.env(name, value));
    let gate = match job.confined(suite.confinement.as_ref()).run() {
        Ok(finished) => judge(table, &finished),
        Err(error) => Gate::new(GateKind::Command, Verdict::Error, error.to_string()),
    };
    Gate { name: table.name.clone(), ..gate }
}

fn judge(table: &GateTable, finished: &Finished) -> Gate {
    let failed =
        |message| Gate { output: output_tail(finished), ..Gate::new(GateKind::Command, Verdict::Fail, message) };
    let ending = format!("the command {}", finished.ending);
    if !finished.succeeded() {
        return failed(ending);
    }
    if table.min.is_none() && table.max.is_none() {
        return Gate::new(GateKind::Command, Verdict::Pass, ending);
    }
    let value = match number(&finished.stdout, table.pattern.as_ref().map_or(&NUMBER, |pattern| &pattern.0)) {
        Ok(value) => value,
        Err(cause) => return failed(cause),
    };
    let gate = match (table.min, table.max) {
        (_, Some(max)) if value > max => failed(format!("{value} is above the limit of {max}")),
        (Some(min), _) if value < min => failed(format!("{value} is below the limit of {min}")),
        _ => Gate::new(GateKind::Command, Verdict::Pass, format!("{value} is within its limits")),
    };
    Gate { value: Some(value), ..gate }
}

/// The end of both streams, since some test runners report on one and some on the other.
fn output_tail(finished: &Finished) -> String {
    let tail = |stream: &str| {
        let lines: Vec<&str> = stream.lines().filter(|line| !line.trim().is_empty()).collect();
        lines[lines.len().saturating_sub(MAX_OUTPUT_LINES / 2)..].join("\n")
    };
    format!("{}\n{}", tail(&finished.stdout), tail(&finished.stderr)).trim_matches('\n').into()
}

/// The number in the first group of the last match.
fn number(text: &str, pattern: &Regex) -> Result<f64, String> {
    static GROUPED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$").expect("the pattern is valid"));
    let found = pattern.captures_iter(text).last().and_then(|groups| groups.get(1));
    let word = found.ok_or("the command printed no number on standard output")?.as_str().trim().trim_end_matches(',');
    let digits = if GROUPED.is_match(word) { word.replace(',', "") } else { word.into() };
    let value = digits.parse().ok().filter(|value: &f64| value.is_finite());
    value.ok_or(format!("the command printed {word:?}, which is not a plain number such as 12.5"))
}

#[cfg(test)]
mod tests {
    use fidelis_system::process::Ending;

    use super::*;

    #[test]
    fn the_last_number_counts_and_none_is_guessed() {
        for (text, value) in [
            ("ran 3 times\np90: 182.5ms\n", Some(182.5)),
            ("41 ms at p90", Some(41.0)),
            ("rate=-1e-3.", Some(-0.001)),
            ("1,234.5 ms, done", Some(1234.5)),
            ("12, done", Some(12.0)),
            (".5", Some(0.5)),
            ("0,250 s", None),
            ("p90 is NaN", None),
            ("", None),
        ] {
            assert_eq!(number(text, &NUMBER).ok(), value, "{text}");
        }
    }

    #[test]
    fn a_command_must_succeed_and_a_number_may_equal_its_limit() {
        let table: GateTable = toml::from_str("name = 'load'\ncommand = 'x'\nmin = 1\nmax = 2").unwrap();
        for (stdout, code, passes) in
            [("1", 0, true), ("2", 0, true), ("0.99", 0, false), ("2.01", 0, false), ("", 0, false), ("1.5", 1, false)]
        {
            let finished = Finished { ending: Ending::Exit(code), stdout: stdout.into(), stderr: "1.5".into() };
            assert_eq!(judge(&table, &finished).verdict, Verdict::of(passes), "{stdout:?}, exit code {code}");
        }
    }

    #[test]
    fn a_failure_keeps_the_last_lines_of_both_streams() {
        let stdout = (1..=30).map(|line| line.to_string()).collect::<Vec<_>>().join("\n\n");
        let finished = Finished { ending: Ending::Exit(1), stdout, stderr: "broken\n".into() };
        assert_eq!(output_tail(&finished), "21\n22\n23\n24\n25\n26\n27\n28\n29\n30\nbroken");
    }
}
