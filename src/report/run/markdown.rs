//! A check as Markdown, for a job summary or a comment on a pull request.

use fidelis_core::result::Verdict;

use super::phrases::failed;
use super::{check, versus};
use crate::report::scoreboard::{self, escaped};
use crate::result::run::Run;

/// How many cases are shown in full. GitHub limits a comment to some 65,000 characters.
const MAX_CASES: usize = 10;

pub(crate) fn markdown(run: &Run) -> String {
    if let Some(both) = &run.versus {
        return section("fidelis versus", &versus::lines(run, both, false)) + "\n";
    }
    let mut blocks = vec![format!("## fidelis {}", escaped(&check::verdict(run)))];
    blocks.extend(run.problems.iter().map(|problem| format!("Warning: {}", escaped(&problem.message))));
    blocks.extend(check::trade_off(run).map(|line| escaped(&line)));
    blocks.extend(run.scoreboard.as_ref().map(scoreboard::markdown));
    let shown = run.cases.iter().filter(|case| case.verdict() != Verdict::Pass || run.cases.len() == 1).take(MAX_CASES);
    blocks.extend(shown.map(|case| section(&case.name, &check::in_full(case))));
    blocks.extend(failed(&run.gates).map(|gate| section(&format!("Gate {}", gate.name), &check::gate_in_full(gate))));
    blocks.join("\n\n") + "\n"
}

/// Lines as an indented block of code, which no text within them can end.
fn section(title: &str, lines: &[String]) -> String {
    format!("### {}\n\n    {}", escaped(title), lines.join("\n    "))
}
