//! `fidelis fix` in a suite: repairs its pages one after another, at their visible widths.

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Comparison, Verdict};
use fidelis_engine::RenderContext;
use fidelis_engine::compare::{self, Patch, Progress};
use fidelis_engine::options::Options;
use fidelis_source::{Kind, Source};

use super::verified;
use crate::result::run::{Case, Run, RunKind, mean};
use crate::suite::config::CaseSpec;
use crate::suite::gates::pixels;
use crate::suite::model::Suite;
use crate::suite::run::CheckOptions;

pub(crate) struct FixedSuite {
    /// The mean distance of the selected cases without the patch.
    pub distance_before: Option<f64>,
    /// Their comparisons with it. Only the pixel gate is applied.
    pub run: Run,
    pub patch: Patch,
}

/// A visible case whose candidate is a local page, and how it stands with the patch so far.
struct CandidatePage<'a> {
    spec: &'a CaseSpec,
    candidate: &'a Source,
    comparison: Option<Comparison>,
}

/// Finds edits for the selected cases. A case's edits are dropped if they cost others that share its files more than
/// they gain. Nothing is written.
pub(crate) fn fix(
    suite: &Suite,
    render_context: &RenderContext,
    options: &CheckOptions,
    progress: Progress,
) -> Result<FixedSuite> {
    let session = verified::session(suite, render_context, options)?;
    let selected = &session.cases;
    let page = |spec| Some(CandidatePage { spec, candidate: local_page(spec)?, comparison: None });
    let mut pages: Vec<CandidatePage> = suite.visible_cases().filter_map(page).collect();
    let chosen: Vec<usize> =
        (0..pages.len()).filter(|&at| selected.iter().any(|spec| spec.name == pages[at].spec.name)).collect();
    if chosen.is_empty() {
        return Err(Error::Usage("no case has a local web page as its candidate, so there is no CSS to edit".into()));
    }
    let options_of = |page: &CandidatePage, trials| Options {
        trials,
        keep_pictures: options.keep_pictures,
        out: Some(suite.out().join(&page.spec.name)),
        ..suite.compare_options(page.spec)
    };
    let compare = |page: &CandidatePage, patch: &Patch| {
        let options = options_of(page, 0);
        compare::run(render_context, &page.spec.reference, &patch.applied_to(page.candidate), &options, progress)
            .map(|outcome| outcome.comparison)
    };
    for &at in &chosen {
        pages[at].comparison = Some(compare(&pages[at], &Patch::default())?);
    }
    let distances = |pages: &[CandidatePage]| {
        chosen.iter().map(|&at| pages[at].comparison.as_ref()?.distance).collect::<Option<Vec<f64>>>()
    };
    let (distance_before, mut patch) = (distances(&pages).and_then(|all| mean(all.into_iter())), Patch::default());
    for &at in &chosen {
        let page = &pages[at];
        if page.comparison.as_ref().is_some_and(|comparison| comparison.verdict != Verdict::Fail) {
            continue;
        }
        let trials = options.trials.unwrap_or(compare::FIX_TRIALS);
        let fixed = compare::fix(
            render_context,
            &page.spec.reference,
            page.candidate,
            patch.clone(),
            &options_of(page, trials),
            progress,
        )?;
        let far = |comparison: &Comparison| comparison.distance.unwrap_or(100.0);
        let mut gain = fixed.distance_before.unwrap_or_default() - far(&fixed.comparison);
        let mut updates = vec![(at, fixed.comparison)];
        for other in
            (0..pages.len()).filter(|&other| other != at && fixed.patch != patch && are_neighbors(page, &pages[other]))
        {
            let before = pages[other].comparison.clone().map_or_else(|| compare(&pages[other], &patch), Ok)?;
            let after = compare(&pages[other], &fixed.patch)?;
            gain += if before.passed() && !after.passed() { f64::NEG_INFINITY } else { far(&before) - far(&after) };
            updates.push((other, after));
        }
        if gain >= 0.0 {
            updates.into_iter().for_each(|(index, comparison)| pages[index].comparison = Some(comparison));
            patch = fixed.patch;
        }
    }
    let case = |&at: &usize| {
        let comparison = pages[at].comparison.clone()?;
        Some(Case { gates: vec![pixels::judge(&comparison)], ..Case::new(&pages[at].spec.name, comparison) })
    };
    Ok(FixedSuite {
        distance_before,
        run: Run::new(RunKind::Check, chosen.iter().filter_map(case).collect(), Vec::new()).with_scoreboard(),
        patch,
    })
}

/// Whether `names` all select cases of the suite.
pub(crate) fn has_cases(suite: &Suite, names: &[String]) -> bool {
    suite.select(names).is_ok()
}

fn local_page(spec: &CaseSpec) -> Option<&Source> {
    spec.candidate
        .as_ref()
        .filter(|candidate| candidate.path().is_some() && candidate.kind().is_ok_and(|kind| kind == Kind::Page))
}

/// Whether one page lies in or below the folder of another, and so may well load the files that are edited for it.
fn are_neighbors(edited: &CandidatePage, other: &CandidatePage) -> bool {
    let paths = edited.candidate.path().zip(other.candidate.path());
    paths.is_some_and(|(edited, other)| {
        other.starts_with(if edited.is_dir() { edited } else { edited.parent().unwrap_or(edited) })
    })
}
