//! The text of a check: where things stand, what changed, and the one thing to do next.

use fidelis_core::result::{Cause, Problem, Verdict};
use fidelis_core::terminal;
use fidelis_core::text::{count, percent, plain};

use super::phrases::{failed, passing, spans, word};
use crate::report::scoreboard;
use crate::result::run::{Case, CaseStatus, Change, Gate, GateKind, Run};
use crate::result::scoreboard::MIN_VISIBLE_CHANGE;

/// Limits that keep the output to about 30 lines: for a suite's only case, and for the worst of several.
const ONLY_CASE: Limits = Limits { problems: 3, rows: 5, causes: 5, notes: 4 };
const WORST_CASE: Limits = Limits { problems: 2, rows: 3, causes: 3, notes: 3 };
const UNLIMITED: Limits = Limits { problems: usize::MAX, rows: usize::MAX, causes: usize::MAX, notes: usize::MAX };

/// How many new or removed cases are named.
const MAX_NAMES: usize = 6;

/// How many lines of each kind are shown for a case.
#[derive(Clone, Copy)]
struct Limits {
    problems: usize,
    rows: usize,
    causes: usize,
    /// Lines of a gate's violations or output.
    notes: usize,
}

pub(super) fn lines(run: &Run, all: bool) -> Vec<String> {
    let mut lines = details(run, all);
    lines.extend(failed(&run.gates).flat_map(|gate| gate_lines(gate, if all { UNLIMITED } else { ONLY_CASE })));
    lines.extend(trade_off(run));
    lines.extend(next_step(run).map(|step| format!("Next: {step}, then run this again.")));
    lines.push(verdict(run));
    lines
}

/// One case in full. Of many, the scoreboard and the worst case, or with `all` every case that did not pass.
pub(super) fn details(run: &Run, all: bool) -> Vec<String> {
    if let [only] = &run.cases[..] {
        return case_lines(only, if all { UNLIMITED } else { ONLY_CASE });
    }
    let mut lines: Vec<String> = run.scoreboard.iter().map(scoreboard::terminal).collect();
    lines = lines.iter().flat_map(|text| text.lines().map(Into::into)).collect();
    lines.extend(changes(run));
    lines.extend(one_sided(run, all));
    let shown: Vec<&Case> = if all { not_passing(run).collect() } else { worst(run).into_iter().collect() };
    for case in shown {
        lines.push(format!("Case {}:", plain(&case.name)));
        lines.extend(case_lines(case, if all { UNLIMITED } else { WORST_CASE }));
    }
    lines
}

/// All that is known of one case.
pub(super) fn in_full(case: &Case) -> Vec<String> {
    case_lines(case, Limits { notes: usize::MAX, ..ONLY_CASE })
}

fn not_passing(run: &Run) -> impl DoubleEndedIterator<Item = &Case> {
    run.cases.iter().filter(|case| case.verdict() != Verdict::Pass && case.status.is_none())
}

/// A line that names the new cases, and one for the removed.
fn one_sided(run: &Run, all: bool) -> impl Iterator<Item = String> {
    [(CaseStatus::New, "New, or with a damaged recording"), (CaseStatus::Removed, "Removed, but still recorded")]
        .into_iter()
        .filter_map(move |(status, heading)| {
            let cases = run.cases.iter().filter(|case| case.status == Some(status));
            let mut names: Vec<String> = cases.map(|case| plain(&case.name)).collect();
            if !all && names.len() > MAX_NAMES {
                let more = format!("and {} more", names.len() - MAX_NAMES);
                names.splice(MAX_NAMES.., [more]);
            }
            (!names.is_empty()).then(|| format!("{heading}: {}", names.join(", ")))
        })
}

fn worst(run: &Run) -> Option<&Case> {
    let score = |case: &Case| case.comparison.score.map_or(f64::INFINITY, |_| case.distance());
    not_passing(run).rev().max_by(|a, b| a.verdict().cmp(&b.verdict()).then(score(a).total_cmp(&score(b))))
}

fn case_lines(case: &Case, limits: Limits) -> Vec<String> {
    let comparison = &case.comparison;
    let mut lines = terminal::problems(&comparison.problems, limits.problems);
    lines.extend(terminal::rows(comparison, limits.rows));
    if !case.waiting.is_empty() {
        lines.push(format!("{} wait until these pass; --all draws them now", count(case.waiting.len(), "more width")));
    }
    let is_wrong_throughout = comparison.views.iter().all(|view| view.verdict == Verdict::Fail);
    if !case.failing.is_empty() && !is_wrong_throughout {
        lines.push(format!("Wrong at widths {}", spans(&case.failing)));
    }
    if let (Some(first), Some(last)) = (comparison.views.first(), comparison.views.last())
        && (!case.unverified.is_empty())
    {
        let (between, first, last) = (spans(&case.unverified), first.width, last.width);
        lines.push(format!("Unverified, for lack of screenshots: widths below {first}, {between}, and above {last}"));
    }
    let is_new = |cause: &Cause| case.change.as_ref().is_some_and(|change| change.new.contains(&cause.id));
    let marked = |cause: &Cause| Cause {
        message: format!("{}{}", if is_new(cause) { "(new) " } else { "" }, cause.message),
        ..cause.clone()
    };
    lines.extend(terminal::causes(&Vec::from_iter(comparison.causes.iter().map(marked)), limits.causes));
    lines.extend(case.change.iter().flat_map(|change| change_lines(change, limits)));
    // The rows and the problems have already said why the pixels fail.
    let needs_own_lines =
        |gate: &&Gate| gate.kind != GateKind::Pixels || comparison.problems.is_empty() && comparison.views.is_empty();
    lines.extend(failed(&case.gates).filter(needs_own_lines).flat_map(|gate| gate_lines(gate, limits)));
    lines
}

fn change_lines(change: &Change, limits: Limits) -> Vec<String> {
    if change.same_render {
        return vec!["Since the last check: the render did not change at all.".into()];
    }
    let Change { fixed, unchanged, new, .. } = change;
    let counts = format!("{} fixed, {} unchanged, {} new", fixed.len(), unchanged.len(), new.len());
    let widths = change.wrong_widths.filter(|[before, now]| before != now).map(|[before, now]| {
        format!(
            ", and the number of wrong widths {} from {before} to {now}",
            if now < before { "fell" } else { "rose" }
        )
    });
    let [before, now] = figures(change);
    let moved = match now > before && is_true_step(change) {
        true => format!(
            "a true step, although the distance rose from {} to {}",
            terminal::distance(before),
            terminal::distance(now)
        ),
        false => movement([before, now]),
    } + &widths.unwrap_or_default();
    let scope = change.shared_widths.map(|shared| format!(" at the {} that both drew", count(shared, "width")));
    let mut lines = vec![format!("Since the last check: {moved}{}; {counts}.", scope.unwrap_or_default())];
    lines.extend(fixed.iter().take(limits.problems).map(|message| format!("   fixed: {}", plain(message))));
    lines
}

fn is_true_step(change: &Change) -> bool {
    !change.fixed.is_empty() && change.new.len() <= change.fixed.len()
}

/// The distance before and now. A check of the first release has only a mean score.
fn figures(change: &Change) -> [f64; 2] {
    change.distance.unwrap_or([change.mean_before, change.mean])
}

fn movement([before, now]: [f64; 2]) -> String {
    match (terminal::distance(before), terminal::distance(now)) {
        (from, to) if from == to => format!("the distance stayed at {to}"),
        (from, to) if now < before => format!("better, the distance fell from {from} to {to}"),
        (from, to) => format!("worse, the distance rose from {from} to {to}"),
    }
}

/// Whether the cases that were measured both times are farther off together, by enough to show. A step that fixed a
/// cause may do that for a moment, where another mistake had made up for it.
fn is_worse(run: &Run) -> bool {
    let changed = || run.cases.iter().filter_map(|case| case.change.as_ref()).filter(|change| !change.same_render);
    let all = || changed().map(figures);
    let mean = |at: usize| crate::result::run::mean(all().map(|figures| figures[at])).unwrap_or_default();
    let has_true_step = run.cases.iter().filter_map(|case| case.change.as_ref()).any(is_true_step);
    !has_true_step && mean(1) > mean(0) && terminal::distance(mean(1)) != terminal::distance(mean(0))
}

/// What changed over many cases.
fn changes(run: &Run) -> Option<String> {
    let changes: Vec<&Change> = run.cases.iter().filter_map(|case| case.change.as_ref()).collect();
    let mean = |of: fn(&Change) -> f64| crate::result::run::mean(changes.iter().map(|change| of(change)));
    let (before, now) = (mean(|change| figures(change)[0])?, mean(|change| figures(change)[1])?);
    // The mean of only some cases would contradict the run's own, so then only its change is given.
    let moved = if changes.len() == run.cases.len() {
        format!("over all cases: {}", movement([before, now]))
    } else {
        format!(
            "over the {} measured both times: the distance changed by {:+.2}",
            count(changes.len(), "case"),
            now - before
        )
    };
    let sum = |of: fn(&Change) -> usize| changes.iter().map(|change| of(change)).sum::<usize>();
    let (fixed, unchanged, new) = (sum(|it| it.fixed.len()), sum(|it| it.unchanged.len()), sum(|it| it.new.len()));
    Some(if changes.iter().all(|change| change.same_render) {
        format!("Since the last check: the render did not change at all in {}.", count(changes.len(), "case"))
    } else {
        format!("Since the last check, {moved}; {fixed} fixed, {unchanged} unchanged, {new} new.")
    })
}

/// A line for a change that helped some cases and hurt the corpus: against the ceilings under `--baseline`, and
/// otherwise against the last check.
pub(super) fn trade_off(run: &Run) -> Option<String> {
    let change = |case: &Case| match run.baseline {
        true => case.excess(),
        false => case.change.as_ref().map(figures).map(|[before, now]| now - before),
    };
    let changes: Vec<(f64, &str)> = run.cases.iter().filter_map(|case| Some((change(case)?, &*case.name))).collect();
    let by_change = |a: &&(f64, &str), b: &&(f64, &str)| a.0.total_cmp(&b.0);
    let (best, worst) = (changes.iter().min_by(by_change)?, changes.iter().max_by(by_change)?);
    let hurt = changes.iter().filter(|(change, _)| *change >= MIN_VISIBLE_CHANGE).count();
    let mean = changes.iter().map(|(change, _)| change).sum::<f64>() / changes.len() as f64;
    let whom = if mean > 0.0 { "the corpus" } else { "others" };
    (best.0 <= -MIN_VISIBLE_CHANGE && hurt > 0).then(|| {
        let (helped, most) =
            (format!("{} ({:+.2})", plain(best.1), best.0), format!("{} ({:+.2})", plain(worst.1), worst.0));
        format!(
            "Warning: this change helped {helped} and hurt {whom}: {} worse, most of all {most}; mean change {mean:+.2}",
            count(hurt, "case")
        )
    })
}

pub(super) fn gate_in_full(gate: &Gate) -> Vec<String> {
    gate_lines(gate, UNLIMITED)
}

fn gate_lines(gate: &Gate, limits: Limits) -> Vec<String> {
    let violations = gate.violations.len();
    let head = if violations > 0 { format!("{} to fix", count(violations, "place")) } else { plain(&gate.message) };
    let output: Vec<&str> = gate.output.lines().collect();
    let notes = gate.violations.iter().take(limits.notes).map(plain);
    let notes = notes.chain(output[output.len().saturating_sub(limits.notes)..].iter().map(plain));
    [format!("Gate {}: {head}", plain(&gate.name))].into_iter().chain(notes.map(|note| format!("   {note}"))).collect()
}

fn next_step(run: &Run) -> Option<String> {
    let of_gate = |gate: &Gate| match gate.kind {
        GateKind::Css => "fix the first place that the gate css names".into(),
        GateKind::Ceiling => "fix what the gate ceiling reports".into(),
        _ => format!("make the gate {} pass", plain(&gate.name)),
    };
    if let Some(worse) =
        failed(&run.gates).find(|gate| gate.kind == GateKind::Ceiling).and_then(|gate| gate.violations.first())
    {
        return Some(format!("undo or correct the change that made {} worse", plain(&worse.file)));
    }
    let Some(case) = worst(run) else {
        let is_one_sided = run.cases.iter().any(|case| case.status.is_some());
        let approval = is_one_sided.then(|| "have the suite's owner approve what is new or removed".into());
        return failed(&run.gates).next().map(of_gate).or(approval);
    };
    let gate = failed(&case.gates).next().filter(|_| case.verdict() == Verdict::Fail)?;
    if is_worse(run) && !run.baseline {
        return Some("undo your last change, which made it worse".into());
    }
    if let Some(step) = converter_step(run, case).filter(|_| gate.kind == GateKind::Pixels) {
        return Some(step);
    }
    let step = match gate.kind {
        GateKind::Pixels if case.comparison.problems.iter().any(Problem::spoils) => {
            "fix the first problem above".into()
        }
        GateKind::Pixels if case.comparison.causes.is_empty() => "make the candidate match the reference".into(),
        GateKind::Pixels => terminal::what_to_do(&case.comparison, "`fidelis fix --write`"),
        _ => of_gate(gate),
    };
    Some(if run.cases.len() > 1 { format!("in the case {}, {step}", plain(&case.name)) } else { step })
}

/// What to do about a converter's output: its top group, or in a single case its first cause.
fn converter_step(run: &Run, worst: &Case) -> Option<String> {
    let top = run.scoreboard.iter().flat_map(scoreboard::fixable_groups).next();
    let example = top.and_then(|group| run.cases.iter().find(|case| group.examples[0].case == case.name));
    let converter = plain(example.unwrap_or(worst).converter.as_ref()?);
    let first = worst.comparison.causes.first().filter(|cause| !cause.finding.forgivable);
    Some(match top.zip(example) {
        _ if run.cases.iter().any(|case| failed(&case.gates).any(|gate| gate.kind == GateKind::Css)) => {
            format!("in the converter ({converter}), fix what the gate css names")
        }
        Some((group, case)) => format!(
            "in the converter ({converter}), fix that {}; `fidelis check {}` shows an example",
            plain(&group.name),
            plain(&case.name)
        ),
        None => first.map(|_| format!("fix cause 1 in the converter ({converter})"))?,
    })
}

/// The last line: the verdict of everything.
pub(super) fn verdict(run: &Run) -> String {
    let mut parts = match &run.cases[..] {
        [only] if run.skipped == 0 => vec![only_case(only)],
        _ => vec![passing(run.tally(), "case")],
    };
    if let (true, Some(mean)) = (run.cases.len() > 1, run.mean) {
        parts.push(format!("mean score {}", percent(mean)));
        parts.extend(run.distance.map(|distance| format!("distance {}", terminal::distance(distance))));
    }
    parts.extend((run.skipped > 0).then(|| format!("{} not run", run.skipped)));
    let gates = run.cases.iter().flat_map(|case| &case.gates).chain(&run.gates);
    let others = gates.filter(|gate| gate.kind != GateKind::Pixels && gate.verdict != Verdict::Pass);
    let names: std::collections::BTreeSet<String> = others.map(|gate| plain(&gate.name)).collect();
    if !names.is_empty() {
        parts.push(format!("failed gates: {}", Vec::from_iter(names).join(", ")));
    }
    parts.extend(run.shard.as_ref().map(|piece| format!("shard {}", piece.shard)));
    format!("{}: {}", word(run.verdict), parts.join("; "))
}

fn only_case(case: &Case) -> String {
    let comparison = &case.comparison;
    match (case.gates.first(), case.ceiling) {
        (Some(gate), _) if comparison.views.is_empty() => plain(gate.message.lines().next().unwrap_or_default()),
        (Some(gate), Some(ceiling)) if gate.kind == GateKind::Ceiling => {
            format!("score {}, ceiling {}", percent(comparison.score.unwrap_or_default()), percent(ceiling))
        }
        _ => {
            let verdict = comparison.views.iter().map(|view| view.verdict).max().unwrap_or_default();
            let line = terminal::verdict(&fidelis_core::result::Comparison { verdict, ..comparison.clone() });
            line.split_once(": ").map_or(line.clone(), |(_, why)| why.into())
        }
    }
}
