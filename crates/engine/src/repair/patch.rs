//! Changes to a candidate's files: as a unified diff, as texts to compare with, and written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_source::Source;
use fidelis_system::files;
use fidelis_system::paths::{normalize, portable, working_folder};

/// The text of a file before and after its edits.
#[derive(Clone, PartialEq)]
pub(super) struct FileChange {
    pub path: PathBuf,
    pub before: String,
    pub after: String,
}

/// The lines of context around a change in a diff.
const CONTEXT_LINES: usize = 3;

#[derive(Clone, Default, PartialEq)]
pub struct Patch(BTreeMap<PathBuf, FileChange>);

impl Patch {
    /// This patch, followed by changes that were made on top of it.
    pub(super) fn then(&self, changes: Vec<FileChange>) -> Self {
        let mut all = self.0.clone();
        for change in changes {
            all.entry(change.path.clone()).and_modify(|known| known.after.clone_from(&change.after)).or_insert(change);
        }
        all.retain(|_, change| change.before != change.after);
        Self(all)
    }

    pub fn files(&self) -> impl ExactSizeIterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    /// A page as it would be with the changes, which are not written for that.
    pub fn applied_to(&self, page: &Source) -> Source {
        Source {
            edited: self.0.iter().map(|(path, change)| (path.clone(), change.after.clone())).collect(),
            ..page.clone()
        }
    }

    /// The way up from the working folder to the nearest that holds all the files. Git takes no path that climbs.
    pub fn base(&self) -> PathBuf {
        let here = working_folder();
        let steps = here.ancestors().position(|folder| self.files().all(|file| file.starts_with(folder)));
        std::iter::repeat_n("..", steps.unwrap_or_default()).collect()
    }

    /// The changes as a unified diff, with paths from [`Self::base`].
    pub fn diff(&self) -> String {
        let base = normalize(&working_folder().join(self.base()));
        let diff = |FileChange { path, before, after }: &FileChange| {
            let name = portable(path.strip_prefix(&base).unwrap_or(path));
            // Git ends a name that holds a space with a tab.
            let header = |side: &str| format!("{side}/{}{}", name, if name.contains(' ') { "\t" } else { "" });
            let lines = similar::TextDiff::from_lines(before, after);
            lines.unified_diff().context_radius(CONTEXT_LINES).header(&header("a"), &header("b")).to_string()
        };
        self.0.values().map(diff).collect()
    }

    /// Writes the changes. It writes nothing if any of the files has changed since it was read.
    pub fn write(&self) -> Result<()> {
        for FileChange { path, before, .. } in self.0.values() {
            if path.metadata().is_ok_and(|about| about.permissions().readonly()) {
                return Err(Error::input(path.display(), "it is read-only, so nothing was written; make it writable"));
            }
            if files::read(path)? != before.as_bytes() {
                return Err(Error::input(
                    path.display(),
                    "it changed while the edits were being tried, so nothing was written; run this again",
                ));
            }
        }
        self.0.values().try_for_each(|change| files::rewrite(&change.path, &change.after))
    }
}
