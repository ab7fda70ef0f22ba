//! The functions that compare two sources.

use std::time::SystemTime;

use fidelis_core::error::Result;
use fidelis_core::picture::Picture;
use fidelis_core::result::Comparison;
use fidelis_source::Source;

use super::artifacts::ArtifactWriter;
use super::outcome::{Outcome, Progress};
use super::pair::Pair;
use crate::RenderContext;
use crate::options::Options;

/// Compares two pictures that are in memory, as one view.
pub fn compare_pictures(reference: &Picture, candidate: &Picture, options: &Options) -> Result<Comparison> {
    with_artifacts(options, |artifact_writer| {
        Pair::of_pictures(reference, candidate, options)?.run(artifact_writer, &|_, _| ())
    })
    .map(|outcome| outcome.comparison)
}

/// Renders two sources, scores every view, and says what to fix.
pub fn run(
    render_context: &RenderContext,
    reference: &Source,
    candidate: &Source,
    options: &Options,
    progress: Progress,
) -> Result<Outcome> {
    let mut outcome = with_artifacts(options, |artifact_writer| {
        Pair::open(render_context, reference, candidate, options)?.run(artifact_writer, progress)
    })?;
    outcome.comparison.browser = render_context.pages.version(&options.render);
    outcome.comparison.redact(&render_context.pages.secrets(&options.render));
    Ok(outcome)
}

/// Runs a comparison, and whatever becomes of it leaves no earlier run's pictures in the options' folder.
fn with_artifacts(options: &Options, run: impl FnOnce(Option<&ArtifactWriter>) -> Result<Outcome>) -> Result<Outcome> {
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
