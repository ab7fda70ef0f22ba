//! `holdout/widths.toml`: which widths are held back. They are listed, or derived from a secret seed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use fidelis_core::error::Result;
use serde::{Deserialize, Serialize};

use super::signing::random_token;
use crate::suite::config::CaseSpec;
use crate::suite::layout::{HOLDOUT, SCREENSHOTS, SuitePaths};
use crate::suite::toml_file;

const FILE: &str = "widths.toml";
const COMMENT: &str = "The widths that `fidelis holdout` tries follow from this seed. Keep it from the builder.";

/// Designers put breakpoints at multiples of these numbers of CSS pixels.
const BREAKPOINT_STEPS_PX: [u32; 2] = [8, 10];

/// The content of `holdout/widths.toml`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct HeldWidths {
    version: u32,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    seed: String,
    /// By the name of the case: the widths that the owner chose, or those of its held-back screenshots.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    named: BTreeMap<String, BTreeSet<u32>>,
}

impl HeldWidths {
    pub(crate) fn read(paths: &SuitePaths) -> Result<Self> {
        let advice = "restore it, or delete it and run `fidelis lock` to pick new widths";
        Ok(toml_file::read(&paths.shown(HOLDOUT).join(FILE), advice)?.unwrap_or_default())
    }

    /// Generates and saves a seed, unless there is one.
    pub(crate) fn ensure_seed(&mut self, paths: &SuitePaths) -> Result<()> {
        if !self.seed.is_empty() {
            return Ok(());
        }
        self.seed = random_token();
        self.write(paths)
    }

    /// Holds back exactly these widths of a case, and saves that.
    pub(crate) fn hold_back(&mut self, case: &str, widths: &[u32], paths: &SuitePaths) -> Result<()> {
        self.named.insert(case.into(), widths.iter().copied().collect());
        self.write(paths)
    }

    /// The held-back widths of a case in ascending order, leaving out its fixed and `revealed` widths. Once the listed
    /// ones are all revealed, a web page gets others from the seed.
    pub(crate) fn of_case(&self, spec: &CaseSpec, revealed: &[u32]) -> Vec<u32> {
        let is_unseen = |width: &u32| !spec.options.render.widths.contains(width) && !revealed.contains(width);
        let named: Vec<u32> = self.named.get(&spec.name).into_iter().flatten().copied().filter(is_unseen).collect();
        match spec.extreme_widths()[..] {
            [from, to] if named.is_empty() && spec.is_live && !self.seed.is_empty() => {
                let unseen: Vec<u32> = (from..to).filter(is_unseen).collect();
                sample(&format!("{} {}", self.seed, spec.name), &unseen, spec.held_width_count)
            }
            _ => named,
        }
    }

    /// The file and the folder that would give away which widths are held back.
    pub(crate) fn secret_paths(root: &Path) -> [PathBuf; 2] {
        [FILE, SCREENSHOTS].map(|name| root.join(HOLDOUT).join(name))
    }

    /// The folder of a case's held-back screenshots.
    pub(crate) fn screenshots_folder(paths: &SuitePaths, case: &str) -> PathBuf {
        paths.shown(HOLDOUT).join(SCREENSHOTS).join(case)
    }

    fn write(&mut self, paths: &SuitePaths) -> Result<()> {
        self.version = toml_file::VERSION;
        toml_file::write(&paths.shown(HOLDOUT).join(FILE), COMMENT, self)
    }
}

/// One width from each of `count` equal parts of `widths`. Likely breakpoints and their neighbours are the last choice,
/// because the check needs them as probes.
///
/// The result must be the same in every release, or an update would change users' holdouts.
fn sample(seed: &str, widths: &[u32], count: usize) -> Vec<u32> {
    let is_round = |width: u32| BREAKPOINT_STEPS_PX.iter().any(|&step| width.is_multiple_of(step));
    let is_near_round = |width: u32| (width - 1..=width + 1).any(is_round);
    let rank = |width: &&u32| (is_near_round(**width), *blake3::hash(format!("{seed} {width}").as_bytes()).as_bytes());
    let part = |index: usize| &widths[widths.len() * index / count..widths.len() * (index + 1) / count];
    (0..count).filter_map(|index| part(index).iter().min_by_key(rank).copied()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widths_spread_over_the_range_and_follow_from_the_seed_alone() {
        let unseen: Vec<u32> = (320..1600).collect();
        let drawn = sample("one", &unseen, 5);
        assert_eq!(drawn.iter().map(|width| (width - 320) / 256).collect::<Vec<_>>(), [0, 1, 2, 3, 4]);
        assert_eq!(drawn, sample("one", &unseen, 5));
        assert_ne!(drawn, sample("two", &unseen, 5));
        assert_eq!(sample("one", &[400, 401], 5), [400, 401]);
        assert_eq!(sample("one", &unseen, 0), [0; 0]);
    }
}
