//! The holdout: widths and whole cases that the check never shows, to tell work that is right from work that fits.

mod widths;

pub(super) use widths::Held;

use super::cases::Pair;
use super::check::{self, CheckOptions, Session};
use super::lock::Lock;
use super::{LOCK_FILE, Suite, history, workers};
use crate::compare::Progress;
use crate::error::{Error, Result};
use crate::render::Studio;
use crate::result::run::{Case, Gate, Holdout, Run, RunKind, Tally};
use crate::result::{Comparison, Verdict};

/// How the holdout is run.
#[derive(Clone, Debug, Default)]
pub(crate) struct HoldoutOptions {
    /// Whether to show the details, which spends them.
    pub reveal: bool,
    /// How many cases are measured at once.
    pub jobs: Option<usize>,
}

/// Measures what is held back, and records the look.
pub(crate) fn holdout(suite: &Suite, studio: &Studio, options: &HoldoutOptions, progress: Progress) -> Result<Run> {
    let quiet = CheckOptions { jobs: options.jobs, ..CheckOptions::default() };
    let session = Session::begin(suite, studio, &quiet)?;
    let pairs: Vec<&Pair> =
        suite.pairs.iter().filter(|pair| !pair.is_visible || !suite.held_widths(pair).is_empty()).collect();
    if pairs.is_empty() {
        let advice = "add cases below holdout/ or set `share` in [holdout], then run `fidelis lock`";
        return Err(Error::Usage(format!("this suite has no holdout; {advice}")));
    }
    let visible = check::mean_score(&session, progress)?;
    let measure = |pair: &&Pair| session.measure_held(pair, options.reveal);
    let cases = workers::map(&pairs, workers::count(options.jobs), |_| false, measure)?;
    let of = |is_visible| pairs.iter().zip(&cases).filter(move |(pair, _)| pair.is_visible == is_visible);
    let mut counts = Holdout {
        widths: Tally::of(of(true).flat_map(|(pair, case)| width_verdicts(case, &suite.held_widths(pair)))),
        cases: Tally::of(of(false).map(|(_, case)| case.verdict())),
        visible,
        gap: 0.0,
        looks: 1 + history::read(suite)?.iter().filter(|record| record.kind == RunKind::Holdout).count(),
        revealed: options.reveal,
    };
    let mut run = Run::new(RunKind::Holdout, cases, Vec::new());
    counts.gap = run.mean.unwrap_or_default() - visible;
    run.problems.extend(session.warning(&run));
    run.holdout = Some(counts);
    history::record(suite, &run, if options.reveal { "--reveal" } else { "" })?;
    if options.reveal {
        spend(&session, &pairs)?;
    } else {
        run.cases = veiled(&pairs, run.cases);
    }
    Ok(run)
}

/// A verdict for each held-back width, also where the case as a whole could not be measured.
fn width_verdicts(case: &Case, widths: &[u32]) -> Vec<Verdict> {
    let view = |width: &u32| case.comparison.views.iter().find(|view| view.width == *width);
    widths.iter().map(|width| view(width).map_or(case.verdict(), |view| view.verdict)).collect()
}

/// The cases with nothing left but verdict and score. Those held back whole lose their names, and their order.
fn veiled(pairs: &[&Pair], cases: Vec<Case>) -> Vec<Case> {
    let veil = |name: String, case: &Case| {
        let Comparison { verdict, score, threshold, rule, .. } = case.comparison;
        let error = (verdict == Verdict::Error).then(|| "it could not be measured; --reveal says why".into());
        let comparison = Comparison { verdict, score, threshold, rule, error, ..Comparison::unmeasured("") };
        let gates = case.gates.iter().map(|gate| Gate::new(gate.kind, gate.verdict, "held back")).collect();
        Case { gates, ..Case::new(name, comparison) }
    };
    let (by_width, mut whole): (Vec<_>, Vec<_>) = pairs.iter().zip(&cases).partition(|(pair, _)| pair.is_visible);
    whole.sort_by(|(_, a), (_, b)| b.mean().total_cmp(&a.mean()));
    let by_width = by_width.iter().map(|(_, case)| veil(case.name.clone(), case));
    by_width
        .chain((1..).zip(&whole).map(|(number, (_, case))| veil(format!("held-back case {number}"), case)))
        .collect()
}

/// Moves what has been shown into the check. Other widths then follow from the seed by themselves.
fn spend(session: &Session, pairs: &[&Pair]) -> Result<()> {
    let suite = session.suite;
    let _turn = session.state.turn(LOCK_FILE)?;
    let mut lock = Lock::read(&suite.places.of(LOCK_FILE))?;
    for pair in pairs {
        if pair.is_visible {
            lock.revealed.widths.entry(pair.name.clone()).or_default().extend(suite.held_widths(pair));
        } else {
            lock.revealed.cases.insert(pair.name.clone());
        }
    }
    lock.write(suite)
}
