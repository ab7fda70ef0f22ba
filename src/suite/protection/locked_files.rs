//! Which files the lock covers, and whether they still match it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_system::files;

use crate::suite::config::{CaseSpec, Listing};
use crate::suite::layout::{HOLDOUT, LOCK_FILE, SETTINGS_FILE, files_below, glob};
use crate::suite::model::Suite;
use crate::suite::store::checksums::{self, Checksums};

/// The lock's one entry for everything that is held back, which gives away neither names nor their number.
const HOLDOUT_ENTRY: &str = "holdout/";

/// What stands between the path of a list of stories or pages and the name of an entry. Each entry is locked apart, so
/// that branches which add different ones merge.
const LISTING_ENTRY: &str = " entry ";

/// How many changed files an error names. A new glob can add thousands.
const MAX_LISTED_CHANGES: usize = 8;

/// Refuses a suite whose `current` checksums differ from those in its lock.
pub(crate) fn verify(suite: &Suite, current: &Checksums) -> Result<()> {
    let lock = suite.lock.as_ref().map_err(|cause| Error::Usage(cause.clone()))?;
    let mut changes = checksums::changes(&lock.files, current);
    if changes.is_empty() {
        return Ok(());
    }
    if changes.len() > MAX_LISTED_CHANGES {
        let more = format!("and {} more", changes.len() - MAX_LISTED_CHANGES);
        changes.splice(MAX_LISTED_CHANGES.., [more]);
    }
    let advice = "Undo that. If you own the suite and meant it, run `fidelis lock`.";
    let cause = format!("since the suite was locked, {}. {advice}", changes.join(", "));
    Err(Error::input(suite.paths.shown(LOCK_FILE).display(), cause))
}

/// The stored paths of the files that differ from the lock, unless there is no lock.
pub(crate) fn changed(suite: &Suite) -> Option<BTreeSet<String>> {
    let (locked, current) = (&suite.lock.as_ref().ok()?.files, current(suite));
    let changed = locked.keys().chain(current.keys()).filter(|key| locked.get(*key) != current.get(*key));
    Some(changed.map(|key| key.split_once(LISTING_ENTRY).map_or(key.as_str(), |(path, _)| path).into()).collect())
}

/// The checksums of everything that the lock covers, as it is now.
pub(crate) fn current(suite: &Suite) -> Checksums {
    let locked = suite.lock.iter().flat_map(|lock| lock.files.keys());
    current_with(suite, locked.filter(|path| *path != HOLDOUT_ENTRY).map(|path| suite.root.join(path)))
}

/// The checksums of the files that the settings name, and of `assets`: files that references and fixtures load.
pub(crate) fn current_with(suite: &Suite, assets: impl IntoIterator<Item = PathBuf>) -> Checksums {
    let Suite { settings, root, paths, cases, .. } = suite;
    let references = |is_holdout: bool| {
        cases.iter().filter(move |spec| spec.is_holdout == is_holdout).flat_map(CaseSpec::reference_paths)
    };
    let fixtures = settings.fixtures.iter().map(|fixture| root.join(&fixture.candidate));
    let fonts: BTreeSet<PathBuf> = cases.iter().flat_map(|spec| spec.options.render.fonts.clone()).collect();
    let named = references(false).chain(fixtures).chain(fonts).chain(glob::files(&settings.protect, root));
    let editable = editable_paths(suite);
    let files_of = |named: &mut dyn Iterator<Item = PathBuf>| -> BTreeSet<PathBuf> {
        let files = named.flat_map(|path| files_below(&paths.absolute(&path)));
        files.filter(|file| !file.ancestors().any(|path| editable.contains(path))).collect()
    };
    let held_back = files_of(&mut references(true).chain([root.join(HOLDOUT)]));
    let mut listed = files_of(&mut named.chain([root.join(SETTINGS_FILE)]));
    listed.extend(assets.into_iter().map(|path| paths.absolute(&path)).filter(|path| !editable.contains(path)));
    listed.retain(|file| !held_back.contains(file) && *file != root.join(LOCK_FILE));
    let mut current = checksums::of_files(paths, &listed);
    for table in suite.catalogs().map(|(index, _)| &settings.cases[index]) {
        let path = paths.stored(&Listing::path(table, paths));
        // A lock from before entries were locked apart has the whole file.
        if !current.contains_key(&path) {
            let entries = Listing::read(table, paths).unwrap_or_default().cases.into_iter();
            current.extend(entries.map(|(name, link)| (format!("{path}{LISTING_ENTRY}{name}"), files::digest(link))));
        }
    }
    if !held_back.is_empty() {
        current.insert(HOLDOUT_ENTRY.into(), checksums::combined(&checksums::of_files(paths, &held_back)));
    }
    current
}

/// The paths that a builder may change even where they lie among locked files: every candidate and, for a candidate
/// within `holdout/`, its whole folder. A path that holds a reference or the settings is never editable.
fn editable_paths(suite: &Suite) -> BTreeSet<PathBuf> {
    let references = suite.cases.iter().filter_map(|spec| suite.paths.absolute_source(&spec.reference));
    let fixed: Vec<PathBuf> = references.chain([suite.root.join(SETTINGS_FILE)]).collect();
    let never_editable: BTreeSet<&Path> = fixed.iter().flat_map(|path| path.ancestors()).collect();
    let candidates = suite.cases.iter().filter_map(|spec| suite.paths.absolute_source(spec.candidate.as_ref()?));
    let holdout = suite.root.join(HOLDOUT);
    let editable = candidates.map(|path| match path.parent() {
        Some(folder) if folder.starts_with(&holdout) && folder != holdout && !never_editable.contains(folder) => {
            folder.into()
        }
        _ => path,
    });
    editable.filter(|path: &PathBuf| !never_editable.contains(&**path)).collect()
}
