//! Lists and copies the files below a path.

use std::path::{Path, PathBuf};

use fidelis_core::error::Result;
use fidelis_system::files;
use fidelis_system::paths::normalize;
use walkdir::WalkDir;

use super::names::OUT;

/// Names that are skipped, like hidden files, because a program generates them.
const GENERATED: [&str; 3] = [OUT, "node_modules", "Thumbs.db"];

/// `path` and the files and folders below it down to `depth`, sorted. Symbolic links are followed.
pub(crate) fn walk(path: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || GENERATED.contains(&&*name))
    };
    let entries = WalkDir::new(path).follow_links(true).max_depth(depth).sort_by_file_name().into_iter();
    // An unreadable entry is listed too, so that the code that opens it reports the error.
    entries.filter_entry(is_wanted).filter_map(|entry| match entry {
        Ok(entry) => Some(entry.into_path()),
        Err(error) => error.path().filter(|_| error.depth() > 0 && error.loop_ancestor().is_none()).map(Into::into),
    })
}

/// The file at `path`, or all the files below it.
pub(crate) fn files_below(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    walk(path, usize::MAX).filter(|path| !path.is_dir())
}

/// Copies a file, or the files below a folder.
pub(crate) fn copy_files(from: &Path, to: &Path) -> Result<()> {
    files_below(from).try_for_each(|file| {
        let target = normalize(&to.join(file.strip_prefix(from).unwrap_or(&file)));
        files::write(&target, files::read(&file)?)
    })
}
