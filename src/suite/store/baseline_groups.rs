//! `baselines/groups.toml`: what each case's distance was made of when its ceilings were recorded. It decides no verdict.

use std::collections::BTreeMap;
use std::path::PathBuf;

use fidelis_core::error::Result;
use serde::{Deserialize, Serialize};

use crate::result::groups::Distances;
use crate::result::run::Case;
use crate::suite::layout::{BASELINES, SuitePaths};
use crate::suite::toml_file;

const COMMENT: &str =
    "Written by `fidelis baseline`: how much of each case's distance each group of causes accounts for.";

/// Distances are stored to thousandths, which keeps the file's diffs small.
const STEPS_PER_POINT: f64 = 1000.0;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct BaselineGroups {
    version: u32,
    #[serde(default, rename = "case")]
    pub cases: BTreeMap<String, Distances>,
}

impl BaselineGroups {
    fn path(paths: &SuitePaths) -> PathBuf {
        paths.shown(BASELINES).join("groups.toml")
    }

    pub(crate) fn read(paths: &SuitePaths) -> Result<Self> {
        Ok(toml_file::read(&Self::path(paths), "restore it, or delete it and run `fidelis baseline`")?
            .unwrap_or_default())
    }

    pub(crate) fn record(&mut self, case: &Case) {
        let mut distances = case.entry().distances();
        distances.values_mut().for_each(|distance| *distance = (*distance * STEPS_PER_POINT).round() / STEPS_PER_POINT);
        self.cases.insert(case.name.clone(), distances);
    }

    pub(crate) fn write(self, paths: &SuitePaths) -> Result<()> {
        toml_file::write(&Self::path(paths), COMMENT, &Self { version: toml_file::VERSION, ..self })
    }
}
