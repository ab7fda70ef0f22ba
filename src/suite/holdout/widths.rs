//! Which widths are held back. Those of a web page follow from a secret seed; a screenshot is held back by where it lies.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::suite::cases::Pair;
use crate::suite::paths::Places;
use crate::suite::{HOLDOUT, Suite, state, stored};

const FILE: &str = "widths.toml";
const SCREENSHOTS: &str = "screenshots";
const COMMENT: &str = "The widths that `fidelis holdout` tries follow from this seed. Keep it from the builder.";

/// What `holdout/widths.toml` holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(in crate::suite) struct Held {
    version: u32,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    seed: String,
    /// By case, the widths that the owner chose, and those of its held-back screenshots.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    named: BTreeMap<String, BTreeSet<u32>>,
}

impl Held {
    pub(in crate::suite) fn read(places: &Places) -> Result<Self> {
        let repair = "restore it, or delete it and run `fidelis lock` to draw new widths";
        Ok(stored::read(&places.of(HOLDOUT).join(FILE), repair)?.unwrap_or_default())
    }

    /// Draws a seed, unless there is one.
    pub(in crate::suite) fn sow(&mut self, places: &Places) -> Result<()> {
        if !self.seed.is_empty() {
            return Ok(());
        }
        self.seed = state::secret();
        self.write(places)
    }

    /// Holds back these widths of a case.
    pub(in crate::suite) fn name(&mut self, case: &str, widths: &[u32], places: &Places) -> Result<()> {
        self.named.insert(case.into(), widths.iter().copied().collect());
        self.write(places)
    }

    fn write(&mut self, places: &Places) -> Result<()> {
        self.version = stored::VERSION;
        stored::write(&places.of(HOLDOUT).join(FILE), COMMENT, self)
    }

    /// The file and the folder that tell which widths are held back.
    pub(in crate::suite) fn paths(root: &Path) -> [PathBuf; 2] {
        [FILE, SCREENSHOTS].map(|name| root.join(HOLDOUT).join(name))
    }

    /// The folder of a case's held-back screenshots.
    pub(in crate::suite) fn screenshots(places: &Places, case: &str) -> PathBuf {
        places.of(HOLDOUT).join(SCREENSHOTS).join(case)
    }
}

impl Suite {
    /// Whether anything is held back.
    pub(crate) fn has_holdout(&self) -> bool {
        self.pairs.iter().any(|pair| !pair.is_visible || !self.held_widths(pair).is_empty())
    }

    /// The widths of a case that were held back, and have been revealed.
    pub(in crate::suite) fn spent_widths(&self, pair: &Pair) -> Vec<u32> {
        self.lock.iter().filter_map(|lock| lock.revealed.widths.get(&pair.name)).flatten().copied().collect()
    }

    /// The widths of a visible case that are held back now, rising.
    pub(in crate::suite) fn held_widths(&self, pair: &Pair) -> Vec<u32> {
        let (fixed, spent) = (&pair.options.render.widths, self.spent_widths(pair));
        let is_unseen = |width: &u32| !fixed.contains(width) && !spent.contains(width);
        let named: Vec<u32> =
            self.held.named.get(&pair.name).into_iter().flatten().copied().filter(is_unseen).collect();
        match pair.extremes()[..] {
            [from, to] if named.is_empty() && pair.is_live && !self.held.seed.is_empty() => {
                let free: Vec<u32> = (from..to).filter(is_unseen).collect();
                draw(&format!("{} {}", self.held.seed, pair.name), &free, pair.held_widths)
            }
            _ => named,
        }
    }
}

/// One of `free` from each of `count` equal stretches. Breakpoints lie at round numbers, and the check needs both their
/// sides, so those are drawn only where there is nothing else.
fn draw(seed: &str, free: &[u32], count: usize) -> Vec<u32> {
    let is_near_round = |width: u32| (width - 1..=width + 1).any(|near| near % 8 == 0 || near % 10 == 0);
    let rank = |width: &&u32| (is_near_round(**width), *blake3::hash(format!("{seed} {width}").as_bytes()).as_bytes());
    let stretch = |index: usize| &free[free.len() * index / count..free.len() * (index + 1) / count];
    (0..count).filter_map(|index| stretch(index).iter().min_by_key(rank).copied()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widths_spread_over_the_range_and_follow_from_the_seed_alone() {
        let free: Vec<u32> = (320..1600).collect();
        let drawn = draw("one", &free, 5);
        assert_eq!(drawn.iter().map(|width| (width - 320) / 256).collect::<Vec<_>>(), [0, 1, 2, 3, 4]);
        assert_eq!(drawn, draw("one", &free, 5));
        assert_ne!(drawn, draw("two", &free, 5));
        assert_eq!(draw("one", &[400, 401], 5), [400, 401]);
        assert_eq!(draw("one", &free, 0), [0; 0]);
    }
}
