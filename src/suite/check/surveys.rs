//! How both pages are built: what the probes and the CSS gate go by.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Session, probes};
use crate::error::Result;
use crate::files;
use crate::render::browser::{Resource, Survey};
use crate::render::{Kind, RenderOptions, Source};
use crate::result::Verdict;
use crate::result::run::{Gate, GateKind};
use crate::suite::cases::Pair;
use crate::suite::init::SCREENSHOTS;
use crate::suite::{HOLDOUT, MATERIALS, Suite, css, workers};

/// The width at which a page is surveyed when nothing gives one.
pub(in crate::suite) const SURVEY_WIDTH: u32 = 1280;

/// Both sides at the same widths. A reference that is no web page has none.
pub(super) struct Surveys {
    reference: Vec<Survey>,
    candidate: Vec<Survey>,
}

impl Surveys {
    /// Surveys at the first, middle and last of the rising `widths`: a phone, a tablet and a desktop.
    pub(super) fn take(
        session: &Session,
        pair: &Pair,
        candidate: &Source,
        widths: &[u32],
        options: &RenderOptions,
    ) -> Result<Self> {
        let some = [widths.first(), widths.get(widths.len() / 2), widths.last()];
        let widths = Vec::from_iter(BTreeSet::from(some.map(|width| width.copied().unwrap_or(SURVEY_WIDTH))));
        let sides = [Some(candidate), Some(&pair.reference).filter(|source| matches!(source.kind(), Ok(Kind::Page)))];
        let survey = |side: &&Source| session.studio.survey(side, options, &widths);
        let mut taken = workers::map(&Vec::from_iter(sides.into_iter().flatten()), 2, |_| false, survey)?.into_iter();
        Ok(Self { candidate: taken.next().unwrap_or_default(), reference: taken.next().unwrap_or_default() })
    }

    fn resources(&self) -> impl Iterator<Item = &Resource> {
        self.candidate.iter().flat_map(|survey| &survey.resources)
    }

    /// The local files that the candidate asked for.
    pub(super) fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.resources().filter_map(|resource| resource.file.clone())
    }

    /// The widths to add for these two pages.
    pub(super) fn probes(&self, fixed: &[u32], held: &[u32]) -> Vec<u32> {
        let breakpoints =
            |surveys: &[Survey]| Vec::from_iter(BTreeSet::from_iter(surveys.iter().flat_map(css::breakpoints)));
        // By content alone and in no order, since addresses and the order of arrival differ from load to load.
        let digests: BTreeSet<&str> = self.resources().filter_map(|resource| resource.digest.as_deref()).collect();
        let hash = files::digest(String::from_iter(digests));
        probes::choose(fixed, [&breakpoints(&self.reference), &breakpoints(&self.candidate)], &hash, held)
    }

    pub(super) fn gate(&self, suite: &Suite, pair: &Pair) -> Gate {
        let reference = css::Reference { surveys: &self.reference, places: &forbidden(suite, pair) };
        let violations = css::judge(&pair.css, &self.candidate, &reference);
        let message = match &violations[..] {
            [] => "no rule is broken".into(),
            [only] => only.to_string(),
            [first, rest @ ..] => format!("{first}, and {} more", rest.len()),
        };
        let gate = Gate::new(GateKind::Css, Verdict::of(violations.is_empty()), message);
        Gate { violations, ..gate }
    }
}

/// The URLs and absolute paths that a case's candidate may not load.
fn forbidden(suite: &Suite, pair: &Pair) -> Vec<String> {
    let places = &suite.places;
    let folders = [Path::new(MATERIALS).join(&pair.name).join(SCREENSHOTS), HOLDOUT.into()];
    let folders = folders.into_iter().map(|folder| places.of(folder).into());
    let named =
        |source: Source| source.path().map_or(source.to_string(), |path| places.absolute(path).display().to_string());
    folders.chain([pair.reference.clone()]).chain(suite.origin(pair)).map(named).collect()
}
