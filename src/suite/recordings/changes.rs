//! Finds the cases that lack a recording, and the recordings whose story or page is gone.

use std::collections::BTreeSet;

use fidelis_core::error::Result;
use fidelis_core::result::{Comparison, Verdict};
use fidelis_engine::RenderContext;
use rayon::prelude::*;

use super::index;
use super::restore::{Assets, restore_assets};
use crate::result::run::{Case, CaseStatus, Gate, GateKind};
use crate::suite::config::{CaseSpec, CatalogEntry, entry_cases};
use crate::suite::model::Suite;

#[derive(Default)]
pub(crate) struct CaseChanges {
    pub new: Vec<CaseSpec>,
    pub removed: Vec<CaseSpec>,
    /// The names of the cases whose missing assets were taken from git's history.
    pub restored: Vec<String>,
}

impl CaseChanges {
    /// The changes among the `selected` cases, and the new stories and pages of the tables for which `is_asked`
    /// holds, as far as `is_wanted` does.
    pub(crate) fn find(
        suite: &Suite,
        render_context: &RenderContext,
        selected: &[&CaseSpec],
        is_asked: impl Fn(usize) -> bool,
        mut is_wanted: impl FnMut(&CaseSpec) -> bool,
    ) -> Result<Self> {
        let mut changes = Self::default();
        for (table_index, catalog) in suite.catalogs().filter(|(index, _)| is_asked(*index)) {
            let entries = index::entries(&catalog, render_context, &suite.table_options(table_index)?.render)?;
            let names: BTreeSet<&str> = entries.iter().map(|entry| entry.name.as_str()).collect();
            let is_gone = |entry: &CatalogEntry| !names.contains(entry.name.as_str());
            let own = selected.iter().copied().filter(|spec| spec.table_index == table_index);
            changes.removed.extend(own.filter(|spec| spec.entry.as_ref().is_some_and(is_gone)).cloned());
            for entry in entries {
                let specs = entry_cases(&suite.settings, table_index, &suite.paths, entry)?;
                changes
                    .new
                    .extend(specs.into_iter().filter(|spec| suite.case(&spec.name).is_none() && is_wanted(spec)));
            }
        }
        let recorded: Vec<&CaseSpec> =
            selected.iter().copied().filter(|spec| spec.is_recorded() && !changes.has(spec)).collect();
        let assets: Vec<_> = recorded.par_iter().map(|spec| spec.reference.path().map(restore_assets)).collect();
        for (spec, assets) in recorded.into_iter().zip(assets) {
            if spec.lacks_recording() || assets == Some(Assets::Lost) {
                changes.new.push(spec.clone());
            } else if assets == Some(Assets::Restored) {
                changes.restored.push(spec.name.clone());
            }
        }
        Ok(changes)
    }

    pub(crate) fn has(&self, spec: &CaseSpec) -> bool {
        self.new.iter().chain(&self.removed).any(|other| other.name == spec.name)
    }

    /// A failed case for each change: nothing was compared, so nothing can pass.
    pub(crate) fn cases(&self) -> impl Iterator<Item = Case> {
        let case = |spec: &CaseSpec, status, message: &str| {
            let (reference, candidate) =
                (spec.reference.to_string(), spec.candidate.iter().map(ToString::to_string).collect());
            let comparison =
                Comparison { verdict: Verdict::Fail, error: None, reference, candidate, ..Comparison::unmeasured("") };
            let gates = vec![Gate::new(GateKind::Pixels, Verdict::Fail, message)];
            Case {
                gates,
                status: Some(status),
                tags: spec.tags.clone(),
                format: "html".into(),
                ..Case::new(&spec.name, comparison)
            }
        };
        let new = self.new.iter().map(move |spec| {
            let message = if spec.lacks_recording() {
                "it is new, and has no recording yet"
            } else {
                "its recording has lost an asset"
            };
            case(spec, CaseStatus::New, message)
        });
        new.chain(
            self.removed
                .iter()
                .map(move |spec| case(spec, CaseStatus::Removed, "it was removed, but is still recorded")),
        )
    }
}
