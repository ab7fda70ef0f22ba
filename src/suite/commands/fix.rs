//! `fidelis fix` in a suite: repairs its pages one after another, at their visible widths.

use std::path::PathBuf;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Comparison, Verdict};
use fidelis_engine::RenderContext;
use fidelis_engine::compare::{Outcome, Progress};
use fidelis_engine::options::Options;
use fidelis_engine::repair::Patch;
use fidelis_source::{Kind, Source};
use fidelis_system::paths::RealPath;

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
    comparison: Comparison,
    /// The files that it loads, if all of them are known.
    inputs: Option<Vec<PathBuf>>,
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
    let local = Vec::from_iter(suite.visible_cases().filter_map(|spec| Some((spec, local_page(spec)?))));
    let chosen: Vec<usize> =
        (0..local.len()).filter(|&at| selected.iter().any(|spec| spec.name == local[at].0.name)).collect();
    if chosen.is_empty() {
        return Err(Error::Usage("no case has a local web page as its candidate, so there is no CSS to edit".into()));
    }
    let options_of = |spec: &CaseSpec, trials| Options {
        trials,
        keep_pictures: options.keep_pictures,
        out: Some(suite.out().join(&spec.name)),
        ..suite.compare_options(spec)
    };
    let compare = |spec: &CaseSpec, candidate: &Source, patch: &Patch| {
        fidelis_engine::run(
            render_context,
            &spec.reference,
            &patch.applied_to(candidate),
            &options_of(spec, 0),
            progress,
        )
    };
    let (mut pages, mut patch) = (Vec::new(), Patch::default());
    for (spec, candidate) in local {
        let Outcome { comparison, inputs, .. } = compare(spec, candidate, &patch)?;
        pages.push(CandidatePage { spec, candidate, comparison, inputs });
    }
    let distances: Option<Vec<f64>> = chosen.iter().map(|&at| pages[at].comparison.distance).collect();
    let distance_before = distances.and_then(|all| mean(all.into_iter()));
    for &at in &chosen {
        let page = &pages[at];
        if page.comparison.verdict != Verdict::Fail {
            continue;
        }
        let trials = options.trials.unwrap_or(fidelis_engine::repair::FIX_TRIALS);
        let fixed = fidelis_engine::repair::fix(
            render_context,
            &page.spec.reference,
            page.candidate,
            patch.clone(),
            &options_of(page.spec, trials),
            progress,
        )?;
        let far = |comparison: &Comparison| comparison.distance.unwrap_or(100.0);
        let mut gain = fixed.distance_before.unwrap_or_default() - far(&fixed.comparison);
        let mut updates = vec![(at, fixed.comparison)];
        for (index, other) in pages
            .iter()
            .enumerate()
            .filter(|(index, other)| *index != at && fixed.patch != patch && other.may_load(&fixed.patch))
        {
            let (before, after) = (&other.comparison, compare(other.spec, other.candidate, &fixed.patch)?.comparison);
            gain += if before.passed() && !after.passed() { f64::NEG_INFINITY } else { far(before) - far(&after) };
            updates.push((index, after));
        }
        if gain >= 0.0 {
            updates.into_iter().for_each(|(index, comparison)| pages[index].comparison = comparison);
            patch = fixed.patch;
        }
    }
    let case = |&at: &usize| {
        let comparison = pages[at].comparison.clone();
        Case { gates: vec![pixels::judge(&comparison)], ..Case::new(&pages[at].spec.name, comparison) }
    };
    Ok(FixedSuite {
        distance_before,
        run: Run::new(RunKind::Check, chosen.iter().map(case).collect(), Vec::new()).with_scoreboard(),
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

impl CandidatePage<'_> {
    fn may_load(&self, patch: &Patch) -> bool {
        let edited = Vec::from_iter(patch.files().filter_map(|path| path.real().ok()));
        self.inputs
            .as_ref()
            .is_none_or(|inputs| inputs.iter().filter_map(|path| path.real().ok()).any(|path| edited.contains(&path)))
    }
}
