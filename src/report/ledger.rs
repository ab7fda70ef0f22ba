//! Loops as terminal text.

use std::path::PathBuf;

use fidelis_core::result::Verdict;
use fidelis_core::text::{count, percent, plain, plain_lines};

use crate::result::round::{Isolation, Ledger, Round, Spending, Standing};

/// The most paths that a warning names.
const MAX_PATHS: usize = 3;

/// The lines printed before the first round, or on resuming.
pub(crate) fn opening(ledger: &Ledger) -> Vec<String> {
    let (id, agent, workspace) = (ledger.id, plain(&ledger.agent), plain(ledger.workspace.display()));
    let mut lines = vec![format!("Loop {id}: {agent} in {workspace}, isolation: {}", ledger.isolation.mechanism)];
    lines.extend(gaps(&ledger.isolation));
    lines.push(match ledger.rounds.len() {
        0 => format!("Start:   {}", standing(&ledger.start)),
        played => format!("Resumed after round {played}: {}", standing(ledger.standing())),
    });
    lines
}

/// A round's line, and one for each thing that went wrong beside the check.
pub(crate) fn round(round: &Round) -> Vec<String> {
    let mut lines = vec![format!("Round {}: {}; {}", round.round, standing(&round.standing), spending(round.spending))];
    lines.extend(round.failure.iter().map(|failure| format!("  the builder {}", plain(failure))));
    lines.extend(round.reviews.iter().map(|review| {
        let objection = format!("does not accept: {}", review.message.lines().next().unwrap_or_default());
        format!("  {} {}", plain(&review.name), if review.accepted { "accepts".into() } else { plain(objection) })
    }));
    lines
}

/// The end of a loop: flags, totals, where to look, and last the outcome.
pub(crate) fn summary(ledger: &Ledger) -> Vec<String> {
    let flags = ledger.flags.iter().map(|flag| format!("Warning (round {}): {}", flag.round, plain(&flag.message)));
    let mut lines: Vec<String> = flags.chain(gaps(&ledger.isolation)).collect();
    lines.push(format!("Total: {}, {}", count(ledger.rounds.len(), "round"), spending(ledger.total)));
    let (best, last) = (ledger.standing_of(ledger.best), ledger.standing());
    if best != last && ledger.verdict != Verdict::Pass {
        let (round, best) = (ledger.best, standing(best));
        lines.push(format!("Best: round {round}, {best}; bring it back with `fidelis loop --restore`"));
    }
    lines.extend(ledger.report.iter().map(|path| format!("Report: {}", plain(path.display()))));
    let word = if ledger.verdict == Verdict::Pass { "PASS" } else { "FAIL" };
    lines.extend(format!("{word}: {}: {}", outcome(ledger), plain_lines(&ledger.reason)).lines().map(Into::into));
    lines
}

/// One line for each loop and, under it, what the loop spent to reach `score`.
pub(crate) fn list(ledgers: &[Ledger], score: Option<f64>) -> Vec<String> {
    let mut lines = Vec::new();
    for ledger in ledgers {
        let best = ledger.standing_of(ledger.best).score.map_or("none".into(), percent);
        let (label, rounds) = (plain(ledger.label()), count(ledger.rounds.len(), "round"));
        lines.push(format!("{label}: {}, best score {best}; {rounds}, {}", outcome(ledger), spending(ledger.total)));
        lines.extend(score.map(|score| match ledger.reached(score) {
            Some((round, spent)) => format!("  reached {score}% in round {}, after {}", round.round, spending(spent)),
            None => format!("  did not reach {score}%"),
        }));
    }
    lines
}

/// `fail, score 3.41% (mean 1.20%), distance 2.5, 2 of 3 views`.
pub(crate) fn standing(standing: &Standing) -> String {
    let mut parts = vec![standing.verdict.to_string()];
    parts.push(match standing.score.zip(standing.mean) {
        Some((score, mean)) => format!("score {} (mean {})", percent(score), percent(mean)),
        None => "nothing measured".into(),
    });
    parts.extend(standing.distance.map(|distance| format!("distance {}", fidelis_core::terminal::distance(distance))));
    if standing.views_failed > 0 {
        parts.push(format!("{} of {} wrong", standing.views_failed, count(standing.views as usize, "view")));
    }
    if standing.gates_failed > 0 {
        parts.push(format!("{} not met", count(standing.gates_failed as usize, "gate")));
    }
    parts.join(", ")
}

/// `4.2 s`, `12 min` or `1.5 h`.
pub(crate) fn duration(seconds: f64) -> String {
    match seconds {
        ..120.0 => format!("{seconds:.1} s"),
        ..7200.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

/// An amount in the user's currency, which has no sign because it is not known.
pub(crate) fn money(amount: f64) -> String {
    format!("{amount:.*}", if amount < 0.1 { 4 } else { 2 })
}

fn spending(spending: Spending) -> String {
    let mut parts = vec![count(spending.checks as usize, "check"), duration(spending.seconds)];
    parts.extend(spending.tokens.map(|tokens| format!("{} tokens in and {} out", tokens.input, tokens.output)));
    parts.extend(spending.cost.map(|cost| format!("cost {}", money(cost))));
    parts.join(", ")
}

fn outcome(ledger: &Ledger) -> String {
    ledger.outcome.map_or("unfinished".into(), |outcome| outcome.to_string())
}

/// Warnings about the isolation that the operating system does not enforce.
fn gaps(isolation: &Isolation) -> Vec<String> {
    let remedy = match &*isolation.mechanism {
        "landlock" => "Landlock cannot protect what lies in the workspace (bubblewrap can)",
        _ => "without isolation (on Linux, install bubblewrap)",
    };
    let gap = |paths: &[PathBuf], verb: &str, suffix: &str| {
        let named: Vec<_> = paths.iter().take(MAX_PATHS).map(|path| plain(path.display())).collect();
        let more =
            if paths.len() > MAX_PATHS { format!(" and {} more", paths.len() - MAX_PATHS) } else { String::new() };
        (!paths.is_empty())
            .then(|| format!("Warning: {remedy}: the builder can {verb} {}{more}{suffix}", named.join(", ")))
    };
    let written = gap(&isolation.writable, "write", "; a change to the check is still detected");
    written.into_iter().chain(gap(&isolation.readable, "read", "")).collect()
}
