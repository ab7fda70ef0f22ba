//! The functions that compare two sources.

use std::time::SystemTime;

use fidelis_core::error::Result;
use fidelis_core::picture::Picture;
use fidelis_core::result::Comparison;
use fidelis_source::Source;

use super::artifacts::ArtifactWriter;
use super::outcome::{Outcome, Progress};
use super::pair::{Compared, Pair};
use crate::RenderContext;
use crate::options::Options;

/// Compares two pictures that are in memory, as one view.
pub fn compare_pictures(reference: &Picture, candidate: &Picture, options: &Options) -> Result<Comparison> {
    with_artifacts(options, |artifact_writer| {
        let pair = Pair::of_pictures(reference, candidate, options)?;
        Ok(pair.sum_up(pair.compare(artifact_writer, &|_, _| ())?))
    })
    .map(|outcome| outcome.comparison)
}

/// Renders two sources and scores every view. `before_summing` may change the views' findings.
pub(crate) fn run_with(
    render_context: &RenderContext,
    [reference, candidate]: [&Source; 2],
    options: &Options,
    progress: Progress,
    before_summing: impl FnOnce(&Pair, &mut Compared),
) -> Result<Outcome> {
    let mut outcome = with_artifacts(options, |artifact_writer| {
        let pair = Pair::open(render_context, reference, candidate, options)?;
        let mut compared = pair.compare(artifact_writer, progress)?;
        before_summing(&pair, &mut compared);
        for mut kept in std::mem::take(&mut compared.kept) {
            let view = &compared.views[kept.view];
            if let Some(artifact_writer) = artifact_writer.filter(|_| view.findings != kept.measured.view.findings) {
                kept.measured.view = view.clone();
                artifact_writer.hold_again(&kept.measured, kept.index);
            }
        }
        Ok(pair.sum_up(compared))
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
