//! Loads both pages to learn how they are built, for the probes and the CSS gate.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use fidelis_browser::{PageAudit, Resource};
use fidelis_core::error::Result;
use fidelis_core::numbers::ends_and_middle;

use fidelis_source::{Kind, RenderOptions, Source};
use fidelis_system::{files, parallel};

use super::probes;
use super::session::Session;
use crate::result::run::{Gate, Violation};
use crate::suite::config::CaseSpec;
use crate::suite::config::widths::FALLBACK_WIDTH;
use crate::suite::gates::css;
use crate::suite::layout::{HOLDOUT, MATERIALS, SCREENSHOTS};
use crate::suite::model::Suite;

/// Audits of both sides at the same widths.
pub(super) struct PageAudits {
    /// Empty unless the reference is a web page.
    reference: Vec<PageAudit>,
    candidate: Vec<PageAudit>,
}

impl PageAudits {
    /// Audits at the first, middle and last of the ascending `widths`: a phone, a tablet and a desktop.
    pub(super) fn take(
        session: &Session,
        spec: &CaseSpec,
        candidate: &Source,
        widths: &[u32],
        options: &RenderOptions,
    ) -> Result<Self> {
        let widths = if widths.is_empty() { vec![FALLBACK_WIDTH] } else { ends_and_middle(widths) };
        let reference =
            Some(&spec.reference).filter(|source| !source.is_recording() && matches!(source.kind(), Ok(Kind::Page)));
        let sides = Vec::from_iter([candidate].into_iter().chain(reference));
        let page_audit = |side: &&Source| session.render_context.audit(side, options, &widths);
        let mut taken = parallel::map(&sides, Some(sides.len()), page_audit)?.into_iter();
        Ok(Self { candidate: taken.next().unwrap_or_default(), reference: taken.next().unwrap_or_default() })
    }

    fn candidate_resources(&self) -> impl Iterator<Item = &Resource> {
        self.candidate.iter().flat_map(|page_audit| &page_audit.resources)
    }

    /// The local files that the candidate asked for.
    pub(super) fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.candidate_resources().filter_map(|resource| resource.file.clone())
    }

    /// The widths to add for these two pages.
    pub(super) fn probes(&self, fixed: &[u32], held_back: &[u32]) -> Vec<u32> {
        let breakpoints = |page_audits: &[PageAudit]| {
            Vec::from_iter(BTreeSet::from_iter(page_audits.iter().flat_map(css::breakpoints)))
        };
        // Only the contents are hashed, sorted: addresses and the order of arrival differ from load to load.
        let digests: BTreeSet<&str> = self.candidate_resources().filter_map(|it| it.digest.as_deref()).collect();
        let hash = files::digest(String::from_iter(digests));
        probes::choose(fixed, [&breakpoints(&self.reference), &breakpoints(&self.candidate)], &hash, held_back)
    }

    pub(super) fn css_gate(&self, session: &Session, spec: &CaseSpec, shortcuts: Vec<Violation>) -> Gate {
        let reference = css::Reference { page_audits: &self.reference, forbidden: &forbidden(session.suite, spec) };
        css::judge(&spec.css_rules, &self.candidate, &reference, shortcuts)
    }
}

/// The URLs and absolute paths that a case's candidate may not load.
fn forbidden(suite: &Suite, spec: &CaseSpec) -> Vec<String> {
    let paths = &suite.paths;
    let folders = [Path::new(MATERIALS).join(&spec.name).join(SCREENSHOTS), HOLDOUT.into()];
    let folders = folders.into_iter().map(|folder| paths.shown(folder).into());
    let text =
        |source: Source| paths.absolute_source(&source).map_or(source.to_string(), |it| it.display().to_string());
    folders.chain([spec.reference.clone()]).chain(suite.origin(spec)).map(text).collect()
}
