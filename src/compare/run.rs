//! The functions that compare two sources.

use std::time::SystemTime;

use super::artifacts::ArtifactWriter;
use super::options::Options;
use super::outcome::{Outcome, Progress};
use super::pair::Pair;
use crate::error::Result;
use crate::picture::Picture;
use crate::render::{RenderContext, Source};
use crate::result::Comparison;

/// Renders two sources, scores every view, and says what to fix.
///
/// A candidate that differs is no error, and neither is a view that could not be measured: see
/// [`Comparison::verdict`].
///
/// # Errors
/// When a source cannot be read or drawn at all, a program that it needs is missing, or the options are out of range.
pub fn compare(reference: impl Into<Source>, candidate: impl Into<Source>, options: &Options) -> Result<Comparison> {
    Ok(run(&RenderContext::default(), &reference.into(), &candidate.into(), options, &|_, _| ())?.comparison)
}

/// Compares two pictures that are in memory, as one view.
///
/// # Errors
/// When the options are out of range, or a diff picture cannot be written.
pub fn compare_pictures(reference: &Picture, candidate: &Picture, options: &Options) -> Result<Comparison> {
    with_gallery(options, |artifact_writer| {
        Pair::of_pictures(reference, candidate, options)?.run(artifact_writer, &|_, _| ())
    })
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

/// [`compare`] in a context that may already be warm.
pub(crate) fn run(
    render_context: &RenderContext,
    reference: &Source,
    candidate: &Source,
    options: &Options,
    progress: Progress,
) -> Result<Outcome> {
    let mut outcome = with_gallery(options, |artifact_writer| {
        Pair::open(render_context, reference, candidate, options)?.run(artifact_writer, progress)
    })?;
    outcome.comparison.browser = render_context.browser_version(&options.render);
    outcome.comparison.redact(&render_context.secrets(&options.render));
    Ok(outcome)
}

/// Runs a comparison, and whatever becomes of it leaves no earlier run's pictures in the options' folder.
fn with_gallery(options: &Options, run: impl FnOnce(Option<&ArtifactWriter>) -> Result<Outcome>) -> Result<Outcome> {
    options.validate()?;
    let since = options.since.unwrap_or_else(SystemTime::now);
    let artifact_writer = options.out.as_deref().map(ArtifactWriter::new);
    let outcome = run(artifact_writer.as_ref()).and_then(|mut outcome| {
        artifact_writer
            .iter()
            .try_for_each(|artifact_writer| artifact_writer.illustrate(&mut outcome.comparison.causes))?;
        Ok(outcome)
    });
    artifact_writer.inspect(|artifact_writer| artifact_writer.tidy(since));
    outcome
}
