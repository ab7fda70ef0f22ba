//! Checksums of sets of files. Locks store them, so they must be the same in every release.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use fidelis_system::files;
use rayon::prelude::*;

use crate::suite::layout::{SETTINGS_FILE, SuitePaths};

/// A checksum for each file, by its path relative to the suite's folder.
pub(crate) type Checksums = BTreeMap<String, String>;

/// The checksum of each of `files` that can be read.
pub(crate) fn of_files(paths: &SuitePaths, files: &BTreeSet<PathBuf>) -> Checksums {
    files.par_iter().filter_map(|file| Some((paths.stored(file), of_file(file)?))).collect()
}

/// One checksum over the paths and contents of many files.
pub(crate) fn combined(checksums: &Checksums) -> String {
    files::digest(checksums.iter().map(|(path, checksum)| format!("{checksum} {path}\n")).collect::<String>())
}

/// A phrase for each entry that was added, removed or changed, sorted by name.
pub(crate) fn changes(before: &Checksums, now: &Checksums) -> Vec<String> {
    let names: BTreeSet<&String> = before.keys().chain(now.keys()).collect();
    let change = |name: &String| match (before.get(name), now.get(name)) {
        (None, _) => Some(format!("{name} is new")),
        (_, None) => Some(format!("{name} is gone")),
        (before, now) => (before != now).then(|| format!("{name} changed")),
    };
    names.into_iter().filter_map(change).collect()
}

/// Text is hashed with LF for CRLF, so that a checkout with other line ends still matches the lock. As in git, a file
/// without a zero byte is text. The settings are decoded first, since an editor may save them in another encoding.
fn of_file(path: &Path) -> Option<String> {
    let bytes = files::read(path).ok()?;
    if path.ends_with(SETTINGS_FILE) {
        return Some(files::text_digest(&bytes));
    }
    if bytes.contains(&0) || !bytes.contains(&b'\r') {
        return Some(files::digest(bytes));
    }
    let kept = bytes.iter().enumerate().filter(|&(at, &byte)| byte != b'\r' || bytes.get(at + 1) != Some(&b'\n'));
    Some(files::digest(kept.map(|(_, &byte)| byte).collect::<Vec<_>>()))
}
