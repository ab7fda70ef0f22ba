//! The comparison of a page with its recording, where the two are the same and nothing has to be drawn.

use std::time::SystemTime;

use fidelis_browser::{StoryTabs, Unchanged, UnchangedView};
use fidelis_core::result::{Comparison, Side, Size, Verdict, View};
use fidelis_source::Source;
use fidelis_system::files;

use super::artifacts::ArtifactWriter;
use super::measure::{covered, rounded};
use super::outcome::{self, Outcome};
use crate::RenderContext;
use crate::options::Options;

/// A pass, if `candidate` is beyond doubt what the recording holds.
pub fn unchanged(
    render_context: &RenderContext,
    [recording, candidate]: [&Source; 2],
    options: &Options,
    tabs: &StoryTabs,
) -> Option<Outcome> {
    let began = SystemTime::now();
    let setting = render_context.pages.settings(&render_context.setting(Side::Candidate, &options.render));
    let Unchanged { views, problems, inputs } = fidelis_browser::unchanged(recording, candidate, &setting, tabs)?;
    let fingerprint = files::digest(files::read(recording.path()?).ok()?);
    let view = |UnchangedView { width, area, ignored }| {
        let height = if options.first_screen { area.height.min(options.render.height) } else { area.height };
        let size = Size { width: area.width, height };
        View {
            width,
            score: Some(0.0),
            distance: Some(0.0),
            verdict: Verdict::Pass,
            identical: true,
            ignored: rounded(covered(&ignored, size)),
            reference_size: Some(size),
            candidate_size: Some(size),
            fingerprint: options.fingerprint.then(|| fingerprint.clone()),
            ..View::default()
        }
    };
    let views = Vec::from_iter(views.into_iter().map(view));
    if views.iter().any(|view| view.ignored >= 100.0) {
        return None;
    }
    options.out.iter().for_each(|folder| ArtifactWriter::new(folder).tidy(began));
    let comparison = Comparison {
        reference: recording.to_string(),
        candidate: candidate.to_string(),
        threshold: options.threshold,
        rule: options.rule,
        browser: render_context.pages.version(&options.render),
        ..outcome::summed(views, problems)
    };
    Some(Outcome { comparison, inputs, waiting: Vec::new() })
}
