//! Converts a path between its three forms.
//!
//! - *Stored*: relative to the suite's folder, as the settings and the lock have it.
//! - *Shown*: relative to the working folder if it lies below that and otherwise absolute, as output has it.
//! - *Absolute*.

use fidelis_system::paths::{RealPath, normalize, portable, relative};
use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_source::Source;

/// The two folders that a suite's paths are relative to.
#[derive(Clone, Debug)]
pub(crate) struct SuitePaths {
    /// The suite's folder, absolute and without symbolic links.
    pub root: PathBuf,
    working_folder: PathBuf,
}

impl SuitePaths {
    pub(crate) fn new(folder: &Path) -> Result<Self> {
        let canonical = |folder: &Path| folder.real().map_err(Error::read(folder));
        Ok(Self { root: canonical(&normalize(folder))?, working_folder: canonical(Path::new("."))? })
    }

    /// The shown form of a stored or absolute path.
    pub(crate) fn shown(&self, stored: impl AsRef<Path>) -> PathBuf {
        let absolute = normalize(&self.root.join(stored));
        absolute.strip_prefix(&self.working_folder).map(normalize).unwrap_or_else(|_| absolute.clone())
    }

    /// The absolute form of a shown path.
    pub(crate) fn absolute(&self, shown: &Path) -> PathBuf {
        normalize(&self.working_folder.join(shown))
    }

    /// The stored form of a shown or absolute path, with `..` where it lies outside the suite.
    pub(crate) fn stored(&self, shown: &Path) -> String {
        portable(&relative(&self.absolute(shown), &self.root))
    }

    /// The source that a stored path or a URL names.
    pub(crate) fn source(&self, stored: &str) -> Source {
        let source = Source::from(stored);
        source.path().map(|path| self.shown(path).into()).unwrap_or(source)
    }

    /// A source's stored path, or its URL.
    pub(crate) fn stored_source(&self, source: &Source) -> String {
        source.path().map_or_else(|| source.to_string(), |path| self.stored(path))
    }

    /// A source's absolute path, unless it is a URL.
    pub(crate) fn absolute_source(&self, source: &Source) -> Option<PathBuf> {
        source.path().map(|path| self.absolute(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_keeps_its_meaning_in_every_form() {
        let paths = SuitePaths { root: "/home/work/suite".into(), working_folder: "/home/work".into() };
        for (stored, shown) in [("corpus/a.png", "suite/corpus/a.png"), ("../site", "site"), ("../../b", "/home/b")] {
            assert_eq!(paths.shown(stored), Path::new(shown));
            assert_eq!(paths.stored(Path::new(shown)), stored);
        }
        assert_eq!(paths.shown(".."), Path::new("."));
        assert_eq!(paths.source("http://localhost/a").to_string(), "http://localhost/a");
    }
}
