//! `fidelis.lock`: the checksums that the suite's owner last accepted.

use std::collections::{BTreeMap, BTreeSet};

use fidelis_core::error::{Error, Result};
use serde::{Deserialize, Serialize};

use super::checksums::Checksums;
use super::environment::Environment;
use crate::suite::layout::{LOCK_FILE, SuitePaths};
use crate::suite::toml_file;

const COMMENT: &str = "Written by `fidelis lock`. `fidelis check` refuses to run when a file here has changed.";

/// The content of `fidelis.lock`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Lock {
    version: u32,
    #[serde(default)]
    pub environment: Environment,
    pub files: Checksums,
    #[serde(default, skip_serializing_if = "Revealed::is_empty")]
    pub revealed: Revealed,
}

/// The held-back cases and widths that `holdout --reveal` has shown, and that the check now includes. They are kept in
/// the lock so that revealing is one atomic write, and changes no locked file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Revealed {
    pub cases: BTreeSet<String>,
    /// By the name of the case.
    pub widths: BTreeMap<String, BTreeSet<u32>>,
}

impl Lock {
    pub(crate) fn new(environment: Environment, files: Checksums, revealed: Revealed) -> Self {
        Self { version: toml_file::VERSION, environment, files, revealed }
    }

    pub(crate) fn read(paths: &SuitePaths) -> Result<Self> {
        const ADVICE: &str = "restore it, or as the suite's owner run `fidelis lock`";
        let path = paths.shown(LOCK_FILE);
        toml_file::read(&path, ADVICE)?.ok_or_else(|| Error::input(path.display(), format!("no such file; {ADVICE}")))
    }

    pub(crate) fn write(&self, paths: &SuitePaths) -> Result<()> {
        toml_file::write(&paths.shown(LOCK_FILE), COMMENT, self)
    }
}

impl Revealed {
    fn is_empty(&self) -> bool {
        self.cases.is_empty() && self.widths.is_empty()
    }
}
