//! `fidelis holdout`: measures the widths and cases that the check never shows, to detect overfitting.

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Comparison, Verdict};
use fidelis_engine::RenderContext;
use fidelis_engine::compare::Progress;
use fidelis_system::parallel;

use super::verified;
use crate::result::run::{Case, Gate, Holdout, Run, RunKind, Tally};
use crate::suite::config::CaseSpec;
use crate::suite::layout::LOCK_FILE;
use crate::suite::model::Suite;
use crate::suite::run::{CheckOptions, Session, measure, measure_all};
use crate::suite::store::{Lock, history};

/// How the holdout is run.
#[derive(Clone, Debug, Default)]
pub(crate) struct HoldoutOptions {
    /// Whether to show the details. What is shown is no longer held back, and joins the check.
    pub reveal: bool,
    /// How many cases are measured at once.
    pub jobs: Option<usize>,
}

/// Measures what is held back, and records the run in the history.
pub(crate) fn holdout(
    suite: &Suite,
    render_context: &RenderContext,
    options: &HoldoutOptions,
    progress: Progress,
) -> Result<Run> {
    let check_options = CheckOptions { jobs: options.jobs, ..CheckOptions::default() };
    let session = verified::session(suite, render_context, &check_options)?;
    let specs: Vec<&CaseSpec> = suite.holdout_cases().collect();
    if specs.is_empty() {
        let advice = "add cases below holdout/ or set `share` in [holdout], then run `fidelis lock`";
        return Err(Error::Usage(format!("this suite has no holdout; {advice}")));
    }
    let visible =
        Run::new(RunKind::Check, measure_all(&session, progress, |_| ())?, Vec::new()).mean.unwrap_or_default();
    let cases = parallel::map(&specs, options.jobs, |spec| measure::held_back(&session, spec, options.reveal))?;
    let of = |is_visible| specs.iter().zip(&cases).filter(move |(spec, _)| spec.is_visible == is_visible);
    let mut counts = Holdout {
        widths: Tally::of(of(true).flat_map(|(spec, case)| width_verdicts(case, &suite.held_back_widths(spec)))),
        cases: Tally::of(of(false).map(|(_, case)| case.verdict())),
        visible,
        gap: 0.0,
        looks: 1 + history::read(&suite.paths)?.iter().filter(|record| record.kind == RunKind::Holdout).count(),
        revealed: options.reveal,
    };
    let mut run = Run::new(RunKind::Holdout, cases, Vec::new());
    counts.gap = run.mean.unwrap_or_default() - visible;
    run.problems.extend(session.environment_warning(&run));
    run.holdout = Some(counts);
    history::record(&suite.paths, &run, if options.reveal { "--reveal" } else { "" })?;
    if options.reveal {
        mark_revealed(&session, &specs)?;
    } else {
        run.cases = redacted(&specs, run.cases);
    }
    Ok(run)
}

/// A verdict for each held-back width, also where the case as a whole could not be measured.
fn width_verdicts(case: &Case, widths: &[u32]) -> Vec<Verdict> {
    let view = |width: &u32| case.comparison.views.iter().find(|view| view.width == *width);
    widths.iter().map(|width| view(width).map_or(case.verdict(), |view| view.verdict)).collect()
}

/// The cases with nothing left but verdict and score. Those held back whole are numbered, the worst first.
fn redacted(specs: &[&CaseSpec], cases: Vec<Case>) -> Vec<Case> {
    let redact = |name: String, case: &Case| {
        let Comparison { verdict, score, threshold, rule, .. } = case.comparison;
        let error = (verdict == Verdict::Error).then(|| "it could not be measured; --reveal says why".into());
        let comparison = Comparison { verdict, score, threshold, rule, error, ..Comparison::unmeasured("") };
        let gates = case.gates.iter().map(|gate| Gate::new(gate.kind, gate.verdict, "held back")).collect();
        Case { gates, ..Case::new(name, comparison) }
    };
    let (by_width, mut whole): (Vec<_>, Vec<_>) = specs.iter().zip(&cases).partition(|(spec, _)| spec.is_visible);
    whole.sort_by(|(_, a), (_, b)| b.mean().total_cmp(&a.mean()));
    let by_width = by_width.iter().map(|(_, case)| redact(case.name.clone(), case));
    by_width
        .chain((1..).zip(&whole).map(|(number, (_, case))| redact(format!("held-back case {number}"), case)))
        .collect()
}

/// Moves the revealed widths and cases into the check. The seed then gives new widths to hold back.
fn mark_revealed(session: &Session, specs: &[&CaseSpec]) -> Result<()> {
    let suite = session.suite;
    let _guard = session.state.exclusive(LOCK_FILE)?;
    let mut lock = Lock::read(&suite.paths)?;
    for spec in specs {
        if spec.is_visible {
            lock.revealed.widths.entry(spec.name.clone()).or_default().extend(suite.held_back_widths(spec));
        } else {
            lock.revealed.cases.insert(spec.name.clone());
        }
    }
    lock.write(&suite.paths)
}
