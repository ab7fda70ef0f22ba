//! What the last check saw of each recorded case that did not pass, kept for `approve`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;

use fidelis_core::error::Result;
use fidelis_core::result::Verdict;
use fidelis_engine::options::Options;
use fidelis_system::{files, parallel};
use serde::{Deserialize, Serialize};

use super::changes::CaseChanges;
use super::draft::{ID_HALF, SavedDraft};
use crate::result::run::Case;
use crate::suite::config::{CaseSpec, CatalogEntry};
use crate::suite::layout::SETTINGS_FILE;
use crate::suite::run::Session;
use crate::suite::run::cache::CachedCase;
use crate::suite::store::StateDir;
use crate::suite::store::checksums::Checksums;

const NAMESPACE: &str = "drafts";
const NAME: &str = "pending";

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Pending {
    /// The checksum of the settings. What was seen under other settings cannot be approved.
    settings: Option<String>,
    pub cases: BTreeMap<String, PendingCase>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PendingCase {
    /// With these, a story or page that is not yet among the suite's cases is found again.
    pub table_index: usize,
    pub entry: Option<CatalogEntry>,
    /// A digest of the candidate's pictures, if the case was measured. While it stays the same, so does the draft.
    fingerprint: Option<String>,
    /// A digest of the browser and the fonts that drew it.
    pub environment: String,
    pub seen: Seen,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Seen {
    Page(SavedDraft),
    Removed,
    /// Why the page could not be recorded.
    Unrecordable(String),
}

impl Seen {
    pub(crate) fn change_id(&self) -> Option<String> {
        match self {
            Self::Page(draft) => Some(draft.change_id()),
            Self::Removed => Some("0".repeat(2 * ID_HALF)),
            Self::Unrecordable(_) => None,
        }
    }
}

impl Pending {
    /// What is pending under the settings in `files`. No other process changes it until the lock file is dropped.
    pub(crate) fn lock(state: &StateDir, files: &Checksums) -> Result<(Self, File)> {
        let (guard, settings) = (state.exclusive(NAMESPACE)?, files.get(SETTINGS_FILE).cloned());
        let mut pending: Self = state.load(NAMESPACE, NAME).unwrap_or_default();
        if pending.settings != settings {
            Vec::from_iter(pending.cases.keys().cloned()).iter().for_each(|name| pending.forget(state, name));
        }
        Ok((Self { settings, ..pending }, guard))
    }

    pub(crate) fn save(&self, state: &StateDir) -> Result<()> {
        state.save(NAMESPACE, NAME, self)
    }

    /// The folder of a case's draft.
    pub(crate) fn folder(state: &StateDir, name: &str) -> PathBuf {
        state.folder.join(NAMESPACE).join(format!("case-{}", files::digest(name)))
    }

    /// Drops all that was seen of a case before it got a new recording.
    pub(crate) fn settle(&mut self, state: &StateDir, name: &str) {
        self.forget(state, name);
        CachedCase::forget(state, name);
    }

    fn forget(&mut self, state: &StateDir, name: &str) {
        if self.cases.remove(name).is_some() {
            // A folder that stays only takes up room.
            let _ = fs::remove_dir_all(Self::folder(state, name));
        }
    }

    /// Brings the drafts up to date with a check. One that keeps no drafts only drops those that it has outdated.
    /// Gives the id of each change that is waiting, by the name of its case.
    pub(crate) fn update(
        session: &Session,
        measured: &[Case],
        changes: &CaseChanges,
    ) -> Result<BTreeMap<String, String>> {
        let Session { suite, state, render_context, options, .. } = session;
        if suite.recordings_folder().is_none() && changes.new.is_empty() || !state.is_persistent() {
            return Ok(BTreeMap::new());
        }
        let environment = session.environment.digest();
        let (mut pending, _guard) = Self::lock(state, &session.files)?;
        let mut due: Vec<(&CaseSpec, Option<String>)> = changes.new.iter().map(|spec| (spec, None)).collect();
        for (case, spec) in measured.iter().filter_map(|case| Some((case, suite.case(&case.name)?))) {
            let views = &case.comparison.views;
            let fingerprint =
                views.iter().map(|view| view.fingerprint.clone()).collect::<Option<String>>().map(files::digest);
            let is_kept = |known: &PendingCase| {
                fingerprint.is_some() && known.fingerprint == fingerprint && known.environment == environment
            };
            if !spec.is_recorded() || views.iter().all(|view| view.verdict == Verdict::Pass) {
                pending.forget(state, &spec.name);
            } else if !pending.cases.get(&spec.name).is_some_and(is_kept) {
                due.push((spec, fingerprint));
            }
        }
        // A story that was new in an earlier check may be gone again.
        let saw_all = options.cases.is_empty() && options.shard.is_none();
        let unlisted = pending.cases.keys().filter(|name| saw_all && suite.case(name).is_none());
        let outdated: Vec<String> = unlisted.chain(due.iter().map(|(spec, _)| &spec.name)).cloned().collect();
        outdated
            .iter()
            .chain(changes.removed.iter().map(|spec| &spec.name))
            .for_each(|name| pending.forget(state, name));
        if options.keep_drafts {
            let case = |spec: &CaseSpec, fingerprint, seen| {
                (
                    spec.name.clone(),
                    PendingCase {
                        table_index: spec.table_index,
                        entry: spec.entry.clone(),
                        fingerprint,
                        environment: environment.clone(),
                        seen,
                    },
                )
            };
            pending.cases.extend(changes.removed.iter().map(|spec| case(spec, None, Seen::Removed)));
            pending.cases.extend(parallel::map(&due, options.jobs, |(spec, fingerprint)| {
                let (folder, checked) =
                    (Self::folder(state, &spec.name), measured.iter().find(|case| case.name == spec.name));
                let options = Options {
                    cache: Some(session.reference_cache()),
                    finds_shortcuts: false,
                    ..suite.compare_options(spec)
                };
                let shows = |case: &Case| SavedDraft::shows(&case.comparison, spec, render_context, options, &folder);
                Ok(match SavedDraft::make(suite, render_context, spec, &folder) {
                    Ok(_) if !checked.is_none_or(shows) => case(
                        spec,
                        None,
                        Seen::Unrecordable("it changed while it was being checked; check again".into()),
                    ),
                    Ok(draft) => case(spec, fingerprint.clone(), Seen::Page(draft)),
                    Err(error) => case(spec, None, Seen::Unrecordable(error.to_string())),
                })
            })?);
        }
        pending.save(state)?;
        Ok(pending.cases.into_iter().filter_map(|(name, case)| Some((name, case.seen.change_id()?))).collect())
    }
}
