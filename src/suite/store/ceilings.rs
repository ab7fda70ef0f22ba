//! `baselines/ceilings.toml`: the scores that cases may not exceed, in one file that a reviewer can read.

use std::collections::BTreeMap;
use std::path::PathBuf;

use fidelis_core::error::Result;
use fidelis_core::result::{Rect, View};
use fidelis_system::files;
use serde::Deserialize;

use crate::result::run::{Case, SATURATED, mean};
use crate::suite::layout::{BASELINES, SuitePaths};
use crate::suite::toml_file;

pub(crate) const FILE: &str = "ceilings.toml";
const COMMENT: &str = "Written by `fidelis baseline`: for each view, the highest score and the wrong spots that \
    `fidelis check --baseline` accepts. From a score of 20 up, the distance decides.";

/// Scores are rounded up to thousandths of a percentage point, which keeps the file short and its diffs small.
const STEPS_PER_POINT: f64 = 1000.0;

/// The most spots that are listed for a view, so that it stays one readable line. More are merged with neighbours.
const MAX_SPOTS: usize = 12;

/// The edition of the score. It rises when a release measures the same pictures differently.
pub(crate) const METRIC: u32 = 3;

/// The content of `baselines/ceilings.toml`.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ceilings {
    #[serde(rename = "version")]
    _version: u32,
    /// A hash of the browser and fonts with which the ceilings were first recorded, or last recorded with `--force`.
    #[serde(default)]
    pub environment: String,
    /// The [`METRIC`] at that time. The first release wrote none.
    #[serde(default)]
    pub metric: Option<u32>,
    #[serde(default, rename = "case")]
    pub cases: BTreeMap<String, CaseCeilings>,
}

/// The ceilings of one case.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CaseCeilings {
    /// How many violations the CSS gate found.
    #[serde(default, rename = "css")]
    pub css_violations: usize,
    /// By the keys of [`keyed_views`].
    #[serde(rename = "view")]
    pub views: BTreeMap<String, ViewCeiling>,
}

/// The ceiling of one view.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ViewCeiling {
    #[serde(deserialize_with = "percentage")]
    pub score: f64,
    /// Earlier releases recorded none.
    #[serde(default)]
    pub distance: Option<f64>,
    /// The spots that are known to be wrong, each as x, y, width and height.
    #[serde(default)]
    spots: Vec<(i32, i32, u32, u32)>,
}

fn percentage<'de, D: serde::Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    let score = Some(f64::deserialize(input)?).filter(|score| (0.0..=100.0).contains(score));
    score.ok_or_else(|| serde::de::Error::custom("a score runs from 0 to 100"))
}

impl Ceilings {
    pub(crate) fn path(paths: &SuitePaths) -> PathBuf {
        paths.shown(BASELINES).join(FILE)
    }

    /// The recorded ceilings, which are empty if there is no file.
    pub(crate) fn read(paths: &SuitePaths) -> Result<Self> {
        let advice = "restore it, or record all ceilings again with `fidelis baseline --force`";
        Ok(toml_file::read(&Self::path(paths), advice)?.unwrap_or_default())
    }

    pub(crate) fn write(&self, paths: &SuitePaths) -> Result<()> {
        let (version, environment) = (toml_file::VERSION, toml_file::quoted(&self.environment));
        let table = |(name, case): (&String, &CaseCeilings)| {
            format!("\n[case.{}]\n{}", toml_file::quoted(name), case.to_toml())
        };
        let tables: String = self.cases.iter().map(table).collect();
        let metric = self.metric.map(|metric| format!("metric = {metric}\n")).unwrap_or_default();
        let text = format!("# {COMMENT}\nversion = {version}\nenvironment = {environment}\n{metric}{tables}");
        files::write(&Self::path(paths), text)
    }
}

impl CaseCeilings {
    /// The tightest ceilings that `case` meets.
    pub(crate) fn of(case: &Case) -> Self {
        let ceiling = |view: &View| ViewCeiling {
            score: rounded_up(view.score.unwrap_or_default()).min(100.0),
            distance: view.distance.map(|distance| rounded_up(distance).min(100.0)),
            spots: merged(&view.spots).iter().map(|spot| (spot.x, spot.y, spot.width, spot.height)).collect(),
        };
        Self {
            css_violations: case.gates.iter().map(|gate| gate.violations.len()).sum(),
            views: keyed_views(case).into_iter().map(|(key, view)| (key, ceiling(view))).collect(),
        }
    }

    pub(crate) fn highest_score(&self) -> Option<f64> {
        self.views.values().map(|ceiling| ceiling.score).reduce(f64::max)
    }

    pub(crate) fn mean_distance(&self) -> Option<f64> {
        mean(self.views.values().map(|ceiling| ceiling.distance).collect::<Option<Vec<_>>>()?.into_iter())
    }

    /// Lowers each figure that decides to that of `old`, so that the tolerance for another machine never raises a ceiling.
    pub(crate) fn cap_at(&mut self, old: &Self) {
        for (key, ceiling) in &mut self.views {
            let Some(old) = old.views.get(key) else { continue };
            match old.deciding_distance().zip(ceiling.distance) {
                Some((old, new)) => ceiling.distance = Some(old.min(new)),
                None => ceiling.score = old.score.min(ceiling.score),
            }
        }
    }

    /// The body of the case's table: a line for each view, in numeric order.
    fn to_toml(&self) -> String {
        let mut views = Vec::from_iter(&self.views);
        views.sort_by_key(|(key, _)| (key.len(), *key));
        let line = |(key, ViewCeiling { score, distance, spots }): (&String, &ViewCeiling)| {
            let spots = Vec::from_iter(spots.iter().map(|&(x, y, width, height)| [x, y, width as i32, height as i32]));
            let spots = if spots.is_empty() { String::new() } else { format!(", spots = {spots:?}") };
            let distance = distance.map(|distance| format!(", distance = {distance:?}")).unwrap_or_default();
            format!("view.{key} = {{ score = {score:?}{distance}{spots} }}\n")
        };
        let css = (self.css_violations > 0).then(|| format!("css = {}\n", self.css_violations));
        css.into_iter().chain(views.into_iter().map(line)).collect()
    }
}

impl ViewCeiling {
    /// The distance, if the view is held to that in place of its score.
    pub(crate) fn deciding_distance(&self) -> Option<f64> {
        self.distance.filter(|_| self.score >= SATURATED)
    }

    pub(crate) fn spots(&self) -> impl Iterator<Item = Rect> {
        self.spots.iter().map(|&(x, y, width, height)| Rect { x, y, width, height })
    }
}

/// A score as a ceiling stores it.
pub(crate) fn rounded_up(score: f64) -> f64 {
    (score * STEPS_PER_POINT).ceil() / STEPS_PER_POINT
}

/// A case's fixed views, each with its key in the file: `390` or `page-2`, with a counter after a repeated key.
pub(crate) fn keyed_views(case: &Case) -> Vec<(String, &View)> {
    let mut seen = BTreeMap::<String, usize>::new();
    let keyed = case.fixed_views().map(|view| {
        let key = view.label().replace(' ', "-");
        let times = seen.entry(key.clone()).and_modify(|times| *times += 1).or_insert(1);
        (if *times == 1 { key } else { format!("{key}-{times}") }, view)
    });
    keyed.collect()
}

/// At most [`MAX_SPOTS`] rectangles that cover `spots`, from the top down. The tallest gaps between spots are kept.
fn merged(spots: &[Rect]) -> Vec<Rect> {
    let mut spots = spots.to_vec();
    spots.sort_by_key(|spot| (spot.y, spot.x));
    let mut cuts = Vec::from_iter(1..spots.len());
    cuts.sort_by_key(|&at| spots[at - 1].bottom() - spots[at].y);
    cuts.truncate(MAX_SPOTS - 1);
    cuts.extend([0, spots.len()]);
    cuts.sort_unstable();
    cuts.windows(2).filter_map(|ends| spots[ends[0]..ends[1]].iter().copied().reduce(Rect::union)).collect()
}

#[cfg(test)]
mod tests {
    use fidelis_core::result::Comparison;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn ceilings_that_are_read_back_cover_the_case_they_were_made_from(
            score in 0.0..=100.0f64,
            spots in prop::collection::vec((0..900, 0..9000, 1..90u32, 1..90u32), 0..40),
        ) {
            let spots = Vec::from_iter(spots.into_iter().map(|(x, y, width, height)| Rect { x, y, width, height }));
            let views = vec![View { width: 390, score: Some(score), spots: spots.clone(), ..View::default() }];
            let written = CaseCeilings::of(&Case::new("home", Comparison { views, ..Comparison::unmeasured("") }));
            let read: CaseCeilings = toml::from_str(&written.to_toml()).unwrap();
            let ceiling = &read.views["390"];
            prop_assert!(ceiling.score >= score && ceiling.spots.len() <= MAX_SPOTS);
            prop_assert!(spots.iter().all(|spot| ceiling.spots().any(|known| known.contains(*spot))));
            prop_assert_eq!(read, written);
        }
    }
}
