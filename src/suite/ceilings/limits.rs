//! The ceilings of one case, and whether a measurement is within them.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::result::run::Case;
use crate::result::{Rect, Verdict, View};

/// Ceilings are rounded up to this many steps a percent, which keeps the file short and its diffs quiet.
const STEPS: f64 = 1000.0;

/// Another browser or other fonts draw a known fault a little differently. There a score may be this much higher, as a
/// part of its ceiling and in points, and a spot this much further from where it was, in CSS pixels.
pub(super) const DRIFT: Slack = Slack { part: 0.1, points: 0.05, pixels: 24 };
pub(super) const NO_DRIFT: Slack = Slack { part: 0.0, points: 1e-9, pixels: 2 };

/// The most spots that a view's ceiling lists. More are joined with their neighbours.
const MOST_SPOTS: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct Slack {
    part: f64,
    points: f64,
    pixels: i32,
}

/// The ceilings of one case.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Limits {
    /// How many breaches of the CSS gate there were.
    #[serde(default)]
    pub css: usize,
    /// By width, or as `page-2`.
    view: BTreeMap<String, Ceiling>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Ceiling {
    #[serde(deserialize_with = "percentage")]
    score: f64,
    /// Each as x, y, width and height.
    #[serde(default)]
    spots: Vec<(i32, i32, u32, u32)>,
}

fn percentage<'de, D: serde::Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    let score = Some(f64::deserialize(input)?).filter(|score| (0.0..=100.0).contains(score));
    score.ok_or_else(|| serde::de::Error::custom("a score runs from 0 to 100"))
}

impl Limits {
    pub(super) fn of(case: &Case) -> Self {
        let ceiling = |view: &View| Ceiling {
            score: ((view.score.unwrap_or_default() * STEPS).ceil() / STEPS).min(100.0),
            spots: joined(&view.spots).iter().map(|spot| (spot.x, spot.y, spot.width, spot.height)).collect(),
        };
        let css = case.gates.iter().map(|gate| gate.violations.len()).sum();
        Self { css, view: keyed(case).into_iter().map(|(key, view)| (key, ceiling(view))).collect() }
    }

    pub(super) fn highest(&self) -> Option<f64> {
        self.view.values().map(|ceiling| ceiling.score).reduce(f64::max)
    }

    /// Lowers each score that is higher than in `old`, as drift can make it.
    pub(super) fn cap(&mut self, old: &Self) {
        for (key, ceiling) in &mut self.view {
            ceiling.score = old.view.get(key).map_or(ceiling.score, |old| old.score.min(ceiling.score));
        }
    }

    /// The body of its table: a line a view, by number.
    pub(super) fn text(&self) -> String {
        let mut views = Vec::from_iter(&self.view);
        views.sort_by_key(|(key, _)| (key.len(), *key));
        let line = |(key, Ceiling { score, spots }): (&String, &Ceiling)| {
            let spots = Vec::from_iter(spots.iter().map(|&(x, y, width, height)| [x, y, width as i32, height as i32]));
            let spots = if spots.is_empty() { String::new() } else { format!(", spots = {spots:?}") };
            format!("view.{key} = {{ score = {score:?}{spots} }}\n")
        };
        (self.css > 0).then(|| format!("css = {}\n", self.css)).into_iter().chain(views.into_iter().map(line)).collect()
    }

    /// The first way in which `case` is worse. A width without a ceiling is one, unless `takes_new_widths`.
    pub(super) fn fault(&self, case: &Case, slack: Slack, takes_new_widths: bool) -> Option<String> {
        let views = keyed(case);
        let mut faults = views.iter().filter_map(|(key, view)| match self.view.get(key) {
            Some(ceiling) => ceiling.fault(view, slack).map(|fault| format!("at {}, {fault}", view.label())),
            None if takes_new_widths && (view.page.is_none() || view.verdict == Verdict::Pass) => None,
            None => Some(format!("{} has no ceiling", view.label())),
        });
        // A page that only the candidate had is rightly gone; one that it lost is still a view.
        let is_dropped = |key: &&String| !key.starts_with("page") && !views.iter().any(|(other, _)| other == *key);
        let dropped = || self.view.keys().find(is_dropped).map(|key| format!("{key} has a ceiling, but did not run"));
        let first = faults.next().or_else(dropped)?;
        Some(match faults.count() {
            0 => first,
            more => format!("{first} (and {more} more)"),
        })
    }
}

impl Ceiling {
    fn fault(&self, view: &View, slack: Slack) -> Option<String> {
        let score = view.score.unwrap_or(100.0);
        let known = || {
            self.spots
                .iter()
                .map(|&(x, y, width, height)| Rect { x, y, width, height }.grown(slack.pixels, slack.pixels))
        };
        let new_spot = view.spots.iter().find(|spot| !known().any(|known| known.overlaps(**spot)));
        if score > self.score * (1.0 + slack.part) + slack.points {
            return Some(format!(
                "the score of {:.3}% is above its ceiling of {}%",
                (score * STEPS).ceil() / STEPS,
                self.score
            ));
        }
        new_spot
            .map(|spot| format!("there is a new wrong spot of {}x{} at {},{}", spot.width, spot.height, spot.x, spot.y))
    }
}

/// Why a case has no scores to hold or record.
pub(super) fn unmeasured(case: &Case) -> Option<String> {
    let views = &case.comparison.views;
    let is_scored =
        !views.is_empty() && views.iter().all(|view| view.score.is_some()) && case.verdict() != Verdict::Error;
    let why = case.gates.iter().max_by_key(|gate| gate.verdict).map_or("", |gate| &gate.message);
    (!is_scored).then(|| format!("it did not run: {why}"))
}

/// A case's fixed views, each with its key in the file.
fn keyed(case: &Case) -> Vec<(String, &View)> {
    let mut seen = BTreeMap::<String, usize>::new();
    let keyed = case.fixed_views().map(|view| {
        let key = view.label().replace(' ', "-");
        let times = seen.entry(key.clone()).and_modify(|times| *times += 1).or_insert(1);
        (if *times == 1 { key } else { format!("{key}-{times}") }, view)
    });
    keyed.collect()
}

/// At most [`MOST_SPOTS`] rectangles that cover `spots`, from the top down, cut where the gaps are tallest.
fn joined(spots: &[Rect]) -> Vec<Rect> {
    let mut spots = spots.to_vec();
    spots.sort_by_key(|spot| (spot.y, spot.x));
    let mut cuts = Vec::from_iter(1..spots.len());
    cuts.sort_by_key(|&at| spots[at - 1].bottom() - spots[at].y);
    cuts.truncate(MOST_SPOTS - 1);
    cuts.extend([0, spots.len()]);
    cuts.sort_unstable();
    cuts.windows(2).filter_map(|ends| spots[ends[0]..ends[1]].iter().copied().reduce(Rect::union)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::result::Comparison;

    fn case(score: f64, spots: Vec<Rect>) -> Case {
        let views = vec![View { width: 390, score: Some(score), spots, ..View::default() }];
        Case::new("home", Comparison { verdict: Verdict::Fail, views, ..Comparison::unmeasured("") })
    }

    #[test]
    fn another_machine_may_drift_a_little_and_no_more() {
        let limits = Limits::of(&case(4.0, Vec::new()));
        let holds = |score, slack| limits.fault(&case(score, Vec::new()), slack, false).is_none();
        assert_eq!(
            [holds(4.0, NO_DRIFT), holds(4.001, NO_DRIFT), holds(4.4, DRIFT), holds(4.5, DRIFT)],
            [true, false, true, false]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_case_is_within_the_ceilings_that_were_read_back_from_it(
            score in 0.0..=100.0f64,
            spots in prop::collection::vec((0..900, 0..9000, 1..90u32, 1..90u32), 0..40),
        ) {
            let case = case(score, spots.into_iter().map(|(x, y, width, height)| Rect { x, y, width, height }).collect());
            let read: Limits = toml::from_str(&Limits::of(&case).text()).unwrap();
            prop_assert!(read.view["390"].spots.len() <= MOST_SPOTS);
            prop_assert_eq!(read.fault(&case, NO_DRIFT, false), None);
            prop_assert_eq!(read, Limits::of(&case));
        }
    }
}
