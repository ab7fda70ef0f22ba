//! Records a case's candidate into a folder, and later chooses the form in which it becomes the reference.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::compare::{self, Options};
use crate::error::{Error, Result};
use crate::files;
use crate::render::browser::{Draft, Recording};
use crate::render::{Kind, RECORDING_SUFFIX, RenderContext};
use crate::result::{Comparison, Problem, Verdict};
use crate::suite::config::CaseSpec;
use crate::suite::model::Suite;

/// The highest score, in percent, at which the documents stand for the page. What they use of the threshold is lost to
/// every later check.
const MAX_SCORE: f64 = 0.1;

/// The classes by which a Storybook says that it shows an error in place of a story.
const STORYBOOK_ERRORS: [&str; 2] = ["sb-show-errordisplay", "sb-show-nopreview"];

/// A draft whose two recordings are in a folder.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SavedDraft {
    /// Of the two files, so that a draft which was edited is not approved.
    digests: [String; 2],
    pub problems: Vec<Problem>,
}

fn files_in(folder: &Path) -> [PathBuf; 2] {
    ["documents", "screenshots"].map(|name| folder.join(format!("{name}{RECORDING_SUFFIX}")))
}

fn digests(folder: &Path) -> [String; 2] {
    files_in(folder).map(|file| files::read(&file).map(files::digest).unwrap_or_default())
}

impl SavedDraft {
    pub(crate) fn make(suite: &Suite, render_context: &RenderContext, spec: &CaseSpec, folder: &Path) -> Result<Self> {
        let source =
            spec.candidate.as_ref().ok_or_else(|| Error::input(&spec.name, "it has no candidate to record"))?;
        if source.kind()? != Kind::Page || source.is_recording() {
            return Err(Error::input(source, "only a web page can be recorded; for anything else use `fidelis init`"));
        }
        let Draft { documents, screenshots, problems, body_classes } =
            render_context.draft(source, &suite.compare_options(spec).render)?;
        if body_classes.iter().any(|class| STORYBOOK_ERRORS.contains(&class.as_str())) {
            return Err(Error::input(source, "the story shows an error; fix it, or leave it out with `exclude`"));
        }
        let [documents_file, screenshots_file] = files_in(folder);
        documents.write(&documents_file, folder)?;
        screenshots.write(&screenshots_file, folder)?;
        Ok(Self { digests: digests(folder), problems })
    }

    /// The problems that spoil the page, and that the options do not accept.
    pub(crate) fn unaccepted<'a>(&'a self, options: &'a Options) -> impl Iterator<Item = &'a Problem> {
        self.problems.iter().filter(|problem| {
            let is_listed = problem.id.as_ref().is_some_and(|id| options.accepted_problems.contains(id));
            problem.spoils() && (problem.is_disqualifying() || !is_listed && !options.accept_problems)
        })
    }

    /// The documents if they draw what the live page drew. Otherwise the screenshots, with the reason.
    pub(super) fn choose(
        &self,
        render_context: &RenderContext,
        options: &Options,
        folder: &Path,
    ) -> Result<(Recording, Option<String>)> {
        if digests(folder) != self.digests {
            return Err(Error::input(folder.display(), "what the last check saw is gone or was edited; check again"));
        }
        let [documents, screenshots] = files_in(folder);
        let options = Options { explain: false, fail_fast: true, ..options.clone() };
        let outcome = compare::run(render_context, &(&documents).into(), &(&screenshots).into(), &options, &|_, _| ());
        let mismatch = match outcome {
            Ok(outcome) => mismatch(&outcome.comparison),
            Err(error @ Error::Unavailable(_)) => return Err(error),
            Err(_) => Some("its DOM could not be drawn again".into()),
        };
        Ok((Recording::open(if mismatch.is_some() { &screenshots } else { &documents })?, mismatch))
    }
}

fn mismatch(comparison: &Comparison) -> Option<String> {
    let view = comparison.views.iter().find(|view| view.verdict != Verdict::Pass || view.score > Some(MAX_SCORE))?;
    let Some(score) = view.score else {
        let cause = comparison.problems.iter().find(|problem| problem.spoils()).map_or("", |problem| &problem.message);
        return Some(format!("its DOM could not be drawn again: {}", cause.split(';').next().unwrap_or_default()));
    };
    let place = view.spots.first().map(|spot| format!(", around {spot}")).unwrap_or_default();
    Some(format!("its DOM, drawn again, differs from the live page by {score:.2}% at {}px{place}", view.width))
}
