//! The one error type: every reason why something could not be measured.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use crate::secrets::redact;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why nothing could be measured. A candidate that merely differs is no error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder could not be read.
    #[error("cannot read {}: {source}", path.display())]
    #[non_exhaustive]
    Read {
        /// What was to be read.
        path: PathBuf,
        /// The operating system's reason.
        source: io::Error,
    },
    /// A file or folder could not be written.
    #[error("cannot write {}: {source}", path.display())]
    #[non_exhaustive]
    Write {
        /// What was to be written.
        path: PathBuf,
        /// The operating system's reason.
        source: io::Error,
    },
    /// An input is damaged, of an unknown kind, or past a stated limit.
    #[error("{name}: {cause}")]
    #[non_exhaustive]
    Input {
        /// The file or URL.
        name: String,
        /// What is wrong with it, and what to do.
        cause: String,
    },
    /// A renderer failed on an input that may itself be sound.
    #[error("cannot render {name}: {cause}")]
    #[non_exhaustive]
    Render {
        /// The file or URL.
        name: String,
        /// What happened, and what to do.
        cause: String,
    },
    /// A program or cargo feature that the job needs is not there. The text says how to get it.
    #[error("{0}")]
    Unavailable(String),
    /// The options contradict each other or the sources. The text says what to change.
    #[error("{0}")]
    Usage(String),
}

#[doc(hidden)]
impl Error {
    /// For `map_err` on a failed read of `path`.
    pub fn read(path: &Path) -> impl FnOnce(io::Error) -> Self + '_ {
        move |source| Self::Read { path: path.into(), source }
    }

    /// For `map_err` on a failed write of `path`.
    pub fn write(path: &Path) -> impl FnOnce(io::Error) -> Self + '_ {
        move |source| Self::Write { path: path.into(), source }
    }

    pub fn input(name: impl Display, cause: impl Display) -> Self {
        Self::Input { name: redact(&name.to_string()), cause: redact(&cause.to_string()) }
    }

    pub fn needs_feature(what: impl Display, feature: &str) -> Self {
        Self::Unavailable(redact(&format!("{what} needs a build of fidelis with the cargo feature `{feature}`")))
    }

    pub fn render(name: impl Display, cause: impl Display) -> Self {
        Self::Render { name: redact(&name.to_string()), cause: redact(&cause.to_string()) }
    }
}
