//! One path in its three forms: from the suite's folder when stored, from the working folder when shown, and absolute.

use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use crate::error::{Error, Result};
use crate::render::Source;

/// The two folders that paths start from.
#[derive(Clone, Debug)]
pub(super) struct Places {
    pub root: PathBuf,
    working: PathBuf,
}

impl Places {
    pub(super) fn new(folder: &Path) -> Result<Self> {
        let real = |folder: &Path| folder.canonicalize().map_err(Error::read(folder));
        Ok(Self { root: real(&tidy(folder))?, working: real(Path::new("."))? })
    }

    /// A stored path as it is shown: from the working folder if it lies below that, and else absolute.
    pub(super) fn of(&self, stored: impl AsRef<Path>) -> PathBuf {
        let absolute = tidy(&self.root.join(stored));
        absolute.strip_prefix(&self.working).map(tidy).unwrap_or_else(|_| absolute.clone())
    }

    /// A stored path or URL as a source.
    pub(super) fn source(&self, stored: &str) -> Source {
        let source = Source::from(stored);
        source.path().map(|path| self.of(path).into()).unwrap_or(source)
    }

    pub(super) fn absolute(&self, shown: &Path) -> PathBuf {
        tidy(&self.working.join(shown))
    }

    /// A shown or absolute path as it is stored, with `..` where it lies outside the suite.
    pub(super) fn stored(&self, shown: &Path) -> String {
        relative(&self.absolute(shown), &self.root).to_string_lossy().into_owned()
    }
}

/// The way from the absolute `folder` to the absolute `path`.
pub(super) fn relative(path: &Path, folder: &Path) -> PathBuf {
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    tidy(&up.chain(path.components().skip(shared)).collect::<PathBuf>())
}

/// `path` without `.` and, where it can be done by the words alone, without `..`.
pub(super) fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components().filter(|component| *component != Component::CurDir) {
        if component == Component::ParentDir && tidied.file_name().is_some() {
            tidied.pop();
        } else {
            tidied.push(component);
        }
    }
    if tidied.as_os_str().is_empty() { ".".into() } else { tidied }
}

/// What lies at or below `path` down to `depth`, sorted, without hidden files and our own output. A link counts as what
/// it leads to.
pub(super) fn walk(path: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || [super::OUT, "node_modules", "Thumbs.db"].contains(&&*name))
    };
    let entries = WalkDir::new(path).follow_links(true).max_depth(depth).sort_by_file_name().into_iter();
    // What cannot be entered is passed on as it is, so that whoever reads it says what is wrong.
    entries.filter_entry(is_wanted).filter_map(|entry| match entry {
        Ok(entry) => Some(entry.into_path()),
        Err(fault) => fault.path().filter(|_| fault.depth() > 0 && fault.loop_ancestor().is_none()).map(Into::into),
    })
}

/// The file at `path`, or all the files below it.
pub(super) fn files(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    walk(path, usize::MAX).filter(|path| !path.is_dir())
}

/// Copies a file, or the [`files`] of a folder.
pub(super) fn copy(from: &Path, to: &Path) -> Result<()> {
    files(from).try_for_each(|file| {
        let target = tidy(&to.join(file.strip_prefix(from).unwrap_or(&file)));
        crate::files::write(&target, crate::files::read(&file)?)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_keeps_its_meaning_in_every_form() {
        let places = Places { root: "/home/work/suite".into(), working: "/home/work".into() };
        for (stored, shown) in [("corpus/a.png", "suite/corpus/a.png"), ("../site", "site"), ("../../b", "/home/b")] {
            assert_eq!(places.of(stored), Path::new(shown));
            assert_eq!(places.stored(Path::new(shown)), stored);
        }
        assert_eq!(places.of(".."), Path::new("."));
        assert_eq!(places.source("http://localhost/a").to_string(), "http://localhost/a");
    }
}
