//! Records a case's candidate into a folder, and later chooses the form in which it becomes the reference.

use std::path::{Path, PathBuf};

use fidelis_browser::{Draft, Recording};
use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Comparison, Problem, Verdict};
use fidelis_engine::RenderContext;
use fidelis_engine::options::Options;
use fidelis_source::{Kind, RECORDING_SUFFIX, Source};
use fidelis_system::files;
use serde::{Deserialize, Serialize};

use crate::suite::config::CaseSpec;
use crate::suite::model::Suite;

/// The highest score, in percent, at which the documents stand for the page. What they use of the threshold is lost to
/// every later check.
const MAX_SCORE: f64 = 0.1;

/// The length of each half of a change's id, in hex digits.
pub(crate) const ID_HALF: usize = 8;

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
        Self::of(source, render_context, &suite.compare_options(spec), folder)
    }

    pub(crate) fn of(
        source: &Source,
        render_context: &RenderContext,
        options: &Options,
        folder: &Path,
    ) -> Result<Self> {
        if source.kind()? != Kind::Page || source.is_recording() {
            return Err(Error::input(source, "only a web page can be recorded; for anything else use `fidelis init`"));
        }
        let Draft { documents, screenshots, problems } = render_context.draft(source, &options.render)?;
        let [documents_file, screenshots_file] = files_in(folder);
        documents.write(&documents_file, folder, |path, bytes| files::write(path, bytes))?;
        screenshots.write(&screenshots_file, folder, |path, bytes| files::write(path, bytes))?;
        Ok(Self { digests: digests(folder), problems })
    }

    /// The first half names the documents, and is the same on every machine. The second names the screenshots.
    pub(crate) fn change_id(&self) -> String {
        self.digests.iter().flat_map(|digest| digest.chars().take(ID_HALF)).collect()
    }

    /// Whether the draft in `folder` shows what a check measured. They come from two loads, with an edit between at worst.
    pub(super) fn shows(
        measured: &Comparison,
        spec: &CaseSpec,
        render_context: &RenderContext,
        options: Options,
        folder: &Path,
    ) -> bool {
        let ([_, screenshots], options) =
            (files_in(folder), Options { explain: false, finds_shortcuts: false, fingerprint: true, ..options });
        let Ok(again) = fidelis_engine::run(render_context, &spec.reference, &screenshots.into(), &options, &|_, _| ())
        else {
            return false;
        };
        measured.views.iter().filter(|view| view.score.is_some()).all(|view| {
            let mut drafted = again.comparison.views.iter().filter(|other| other.width == view.width);
            drafted.all(|other| other.fingerprint == view.fingerprint || other.score == view.score)
        })
    }

    /// The problems that spoil the page, and that the options do not accept.
    pub(crate) fn unaccepted<'a>(&'a self, options: &'a Options) -> impl Iterator<Item = &'a Problem> {
        self.problems.iter().filter(|problem| {
            let is_listed = problem.is_among(&options.accepted_problems);
            problem.spoils() && (problem.is_disqualifying() || !is_listed && !options.accept_problems)
        })
    }

    /// The documents if they draw what the live page drew. Otherwise the screenshots, with the reason.
    pub(crate) fn choose(
        &self,
        render_context: &RenderContext,
        options: &Options,
        folder: &Path,
    ) -> Result<(Recording, Option<String>)> {
        if digests(folder) != self.digests {
            return Err(Error::input(folder.display(), "what the last check saw is gone or was edited; check again"));
        }
        let [documents, screenshots] = files_in(folder);
        let options = Options { explain: false, finds_shortcuts: false, fail_fast: true, ..options.clone() };
        let outcome =
            fidelis_engine::run(render_context, &(&documents).into(), &(&screenshots).into(), &options, &|_, _| ());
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
