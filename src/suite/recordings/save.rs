//! Makes drafts the references of their cases, and removes the recordings and assets that nothing needs any more.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use fidelis_browser::{ASSETS, Recording, is_asset};
use fidelis_core::error::{Error, Result};
use fidelis_engine::RenderContext;
use fidelis_source::Source;
use fidelis_system::{files, parallel};
use serde::Serialize;

use super::draft::SavedDraft;
use super::pending::Seen;
use crate::suite::config::{CaseSpec, Listing};
use crate::suite::layout::{RECORDINGS, files_below};
use crate::suite::model::Suite;
use crate::suite::store::Transaction;

/// Keeps git from changing the line ends of assets, which are named by their checksums.
const GIT_ATTRIBUTES: &str = "* -text linguist-generated\n";

/// A case, what was seen of it, and the folder of its draft.
pub(crate) struct Update {
    pub spec: CaseSpec,
    pub seen: Seen,
    pub folder: PathBuf,
    /// The change that was reviewed, if one was named.
    pub change_id: Option<String>,
}

/// What became of one case.
#[derive(Debug, Serialize)]
pub(crate) struct Recorded {
    pub name: String,
    pub form: RecordingForm,
    /// Why it is recorded as pixels, or not at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RecordingForm {
    Dom,
    Pixels,
    /// Its recording was deleted, since its story or page is gone.
    Removed,
    /// It keeps the recording that it had, if any.
    Failed,
}

/// Adds each update that can be carried out to the transaction.
pub(crate) fn save_all(
    suite: &Suite,
    render_context: &RenderContext,
    transaction: &Transaction,
    updates: &[Update],
    jobs: Option<usize>,
) -> Result<Vec<Recorded>> {
    let recorded = parallel::map(updates, jobs, |update @ Update { spec, seen, .. }| {
        let (form, reason) = match seen {
            Seen::Page(draft) => save(suite, render_context, transaction, update, draft)?,
            Seen::Removed => (RecordingForm::Removed, None),
            Seen::Unrecordable(reason) => (RecordingForm::Failed, Some(reason.clone())),
        };
        Ok(Recorded { name: spec.name.clone(), form, reason })
    })?;
    let done = || updates.iter().zip(&recorded).map(|(update, recorded)| (&update.spec, recorded.form));
    for (index, _) in suite
        .catalogs()
        .filter(|(index, _)| done().any(|(spec, form)| spec.table_index == *index && form != RecordingForm::Failed))
    {
        let table = &suite.settings.cases[index];
        let mut listing = Listing::read(table, &suite.paths)?;
        for (entry, form) in done()
            .filter(|(spec, _)| spec.table_index == index)
            .filter_map(|(spec, form)| Some((spec.entry.clone()?, form)))
        {
            match form {
                RecordingForm::Dom | RecordingForm::Pixels => drop(listing.cases.insert(entry.name, entry.link)),
                RecordingForm::Removed => drop(listing.cases.remove(&entry.name)),
                RecordingForm::Failed => {}
            }
        }
        transaction.write(&Listing::path(table, &suite.paths), listing.text(table, &suite.paths)?.as_bytes())?;
    }
    for (removed, _) in done().filter(|(_, form)| *form == RecordingForm::Removed) {
        let states =
            suite.cases.iter().filter(|spec| (spec.table_index, &spec.entry) == (removed.table_index, &removed.entry));
        states.filter_map(|spec| spec.reference.path()).for_each(|path| transaction.remove(path));
    }
    Ok(recorded)
}

fn save(
    suite: &Suite,
    render_context: &RenderContext,
    transaction: &Transaction,
    Update { spec, folder, change_id, .. }: &Update,
    draft: &SavedDraft,
) -> Result<(RecordingForm, Option<String>)> {
    let options = suite.compare_options(spec);
    if let Some(problem) = draft.unaccepted(&options).next() {
        let id = serde_json::json!(problem.id);
        let advice = format!("; fix that, or accept it with `record --accept-problems` or accepted_problems = [{id}]");
        return Ok((
            RecordingForm::Failed,
            Some(problem.message.clone() + if problem.is_disqualifying() { "" } else { &advice }),
        ));
    }
    let (recording, mismatch) = match draft.choose(render_context, &options, folder) {
        Err(Error::Input { cause, .. }) => return Ok((RecordingForm::Failed, Some(cause))),
        chosen => chosen?,
    };
    if mismatch.is_some() && change_id.as_ref().is_some_and(|id| *id != draft.change_id()) {
        return Ok((
            RecordingForm::Failed,
            Some("its pixels are not those that were reviewed; check and review it again".into()),
        ));
    }
    let (path, shared) =
        (suite.paths.absolute_source(&spec.reference).unwrap_or_default(), suite.root.join(RECORDINGS));
    let home = if path.starts_with(&shared) { &shared } else { path.parent().unwrap_or(&shared) };
    write_recording(recording, &path, home, |path, bytes| transaction.write(path, bytes))?;
    Ok((if mismatch.is_some() { RecordingForm::Pixels } else { RecordingForm::Dom }, mismatch))
}

/// Writes a recording that is fit to commit, with its assets in `home`.
pub(crate) fn write_recording(
    recording: Recording,
    path: &Path,
    home: &Path,
    write: impl Fn(&Path, &[u8]) -> Result<()>,
) -> Result<()> {
    let attributes = home.join(ASSETS).join(".gitattributes");
    if !attributes.exists() {
        write(&attributes, GIT_ATTRIBUTES.as_bytes())?;
    }
    recording.write(path, home, write)
}

/// It removes nothing while any recording cannot be read, and only files that are named by their own content.
pub(crate) fn remove_unused_assets(folder: &Path) {
    let recordings = files_below(folder).filter(|path| Source::from(path).is_recording());
    let names = recordings.map(|path| Recording::without_assets(&path).map(|mut recording| recording.asset_names()));
    let Ok(names) = names.collect::<Result<Vec<_>>>() else { return };
    let used: BTreeSet<String> = names.into_iter().flatten().collect();
    for path in files_below(&folder.join(ASSETS)) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !used.contains(&*name) && files::read(&path).is_ok_and(|bytes| is_asset(&name, &bytes)) {
            // One that stays only takes up room.
            let _ = fs::remove_file(&path);
        }
    }
}
