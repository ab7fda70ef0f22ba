//! Plans for a pair, then renders, scores and explains it view by view. The library's front door.

mod diff;
mod doubts;
mod driver;
#[cfg(feature = "cli")]
mod frozen_copy;
mod gallery;
pub(crate) mod lists;
mod measure;
mod options;
mod pages;
mod pair;
mod plan;
mod sideways;
#[cfg(feature = "cli")]
mod single;
mod stream;
mod view;

use std::path::PathBuf;
use std::time::SystemTime;

pub use options::Options;
#[cfg(feature = "cli")]
pub(crate) use pair::inspect;
#[cfg(feature = "cli")]
pub(crate) use single::{draw, render_to};

#[cfg(feature = "cli")]
pub(crate) use frozen_copy::frozen_copy_problem;

use crate::error::{Error, Result};
use crate::explain::causes::causes;
use crate::picture::Picture;
use crate::render::{Opened, Part, Source, Studio};
use crate::result::{Comparison, Problem, Side, VERSION, Verdict, View};
use gallery::Gallery;
use pair::Pair;

/// Told how many views are done, and of how many.
pub(crate) type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// A comparison, with what it depends on.
pub(crate) struct Outcome {
    pub comparison: Comparison,
    /// Every local file that either side read or missed. Absent when a side drew on anything else.
    pub inputs: Option<Vec<PathBuf>>,
}

/// Renders two sources, scores every view, and says what to fix.
///
/// A candidate that differs is no error, and neither is a view that could not be measured: see
/// [`Comparison::verdict`].
///
/// # Errors
/// When a source cannot be read or drawn at all, a program that it needs is missing, or the options are out of range.
pub fn compare(reference: impl Into<Source>, candidate: impl Into<Source>, options: &Options) -> Result<Comparison> {
    Ok(run(&Studio::default(), &reference.into(), &candidate.into(), options, &|_, _| ())?.comparison)
}

/// Compares two pictures that are in memory, as one view.
///
/// # Errors
/// When the options are out of range, or a diff picture cannot be written.
pub fn compare_pictures(reference: &Picture, candidate: &Picture, options: &Options) -> Result<Comparison> {
    with_gallery(options, |gallery| Pair::of_pictures(reference, candidate, options)?.run(gallery, &|_, _| ()))
        .map(|outcome| outcome.comparison)
}

/// Asserts that a candidate passes against its reference.
///
/// # Panics
/// With the findings when it fails, and with the reason when it cannot be measured. Set [`Options::out`] to get
/// pictures too.
#[track_caller]
pub fn assert_alike(reference: impl Into<Source>, candidate: impl Into<Source>, options: &Options) {
    match compare(reference, candidate, options) {
        Ok(comparison) => comparison.assert_passed(),
        Err(error) => panic!("nothing could be measured: {error}"),
    }
}

/// [`compare`] in a studio that may already be warm.
pub(crate) fn run(
    studio: &Studio,
    reference: &Source,
    candidate: &Source,
    options: &Options,
    progress: Progress,
) -> Result<Outcome> {
    let mut outcome =
        with_gallery(options, |gallery| Pair::open(studio, reference, candidate, options)?.run(gallery, progress))?;
    outcome.comparison.browser = studio.browser_version(&options.render);
    Ok(outcome)
}

/// Runs a comparison, and whatever becomes of it leaves no earlier run's pictures in the options' folder.
fn with_gallery(options: &Options, run: impl FnOnce(Option<&Gallery>) -> Result<Outcome>) -> Result<Outcome> {
    options.validate()?;
    let since = options.since.unwrap_or_else(SystemTime::now);
    let gallery = options.out.as_deref().map(Gallery::new);
    let outcome = run(gallery.as_ref()).and_then(|mut outcome| {
        gallery.iter().try_for_each(|gallery| gallery.illustrate(&mut outcome.comparison.causes))?;
        Ok(outcome)
    });
    gallery.inspect(|gallery| gallery.tidy(since));
    outcome
}

/// One comparison from runs of the same pair at different widths, with its verdict, score and causes worked out anew.
#[cfg(feature = "cli")]
pub(crate) fn join(first: Comparison, more: Comparison) -> Comparison {
    let pictures: Vec<_> = first
        .causes
        .iter()
        .chain(&more.causes)
        .filter_map(|cause| Some((cause.id.clone(), cause.picture.clone()?)))
        .collect();
    let mut views = [first.views, more.views].concat();
    views.sort_by_key(|view| (view.page, view.width));
    views.dedup_by_key(|view| (view.page, view.width));
    let summed = summed(views, [first.problems, more.problems].concat());
    let mut joined = Comparison {
        reference: first.reference,
        candidate: first.candidate,
        threshold: first.threshold,
        rule: first.rule,
        browser: first.browser.or(more.browser),
        ..summed
    };
    if let Some(error) = first.error.or(more.error) {
        (joined.verdict, joined.score, joined.error) = (Verdict::Error, None, Some(error));
    }
    for cause in &mut joined.causes {
        cause.picture = pictures.iter().find(|(id, _)| *id == cause.id).map(|(_, picture)| picture.clone());
    }
    joined
}

/// The verdict, score and causes of some views.
fn summed(views: Vec<View>, problems: Vec<Problem>) -> Comparison {
    let problems = doubts::tidied(problems);
    let verdict = views.iter().map(|view| view.verdict).max().unwrap_or(Verdict::Error);
    let lost = views.iter().filter(|view| view.verdict == Verdict::Error).count();
    let error = match problems.iter().find(|problem| problem.spoils()) {
        _ if verdict != Verdict::Error => None,
        Some(problem) if problem.side == Side::Reference => Some(format!(
            "the reference did not render completely, so there is no score: {}; {}",
            problem.message,
            doubts::how_to_accept(&problems)
        )),
        _ => Some(format!(
            "{lost} of {} views could not be measured, so there is no score; see the problems",
            views.len()
        )),
    };
    Comparison {
        version: VERSION,
        verdict,
        // The worst of some views is not the worst of all.
        score: views.iter().filter_map(|view| view.score).reduce(f64::max).filter(|_| error.is_none()),
        causes: causes(&views),
        views,
        problems,
        error,
        ..Comparison::unmeasured("")
    }
}

/// What a source has to draw, which is at least one part.
fn parts(opened: &dyn Opened, name: &dyn std::fmt::Display) -> Result<Vec<Part>> {
    Some(opened.parts()).filter(|parts| !parts.is_empty()).ok_or_else(|| Error::input(name, "it has no pages"))
}
