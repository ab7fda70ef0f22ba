//! Ceilings: the recorded scores that a case may not exceed, kept in one file that a reviewer can read.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::check::{CheckOptions, Session};
use super::environment::Environment;
use super::{BASELINES, Suite, stored};
use crate::compare::Progress;
use crate::error::Result;
use crate::files;
use crate::render::Studio;
use crate::result::run::{Case, Gate, GateKind};
use crate::result::{Comparison, Rect, VERSION, Verdict, View};

const FILE: &str = "ceilings.toml";
const COMMENT: &str = "Written by `fidelis baseline`: for each view, the highest score and the wrong spots that \
    `fidelis check --baseline` accepts.";

/// Ceilings are rounded up to this many steps a percent, which keeps the file short and its diffs quiet.
const STEPS: f64 = 1000.0;

/// Another browser or other fonts draw a known fault a little differently. There a score may be this much higher, as a
/// part of its ceiling and in points, and a spot this much further from where it was, in CSS pixels.
const DRIFT: Slack = Slack { part: 0.1, points: 0.05, pixels: 24 };
const NO_DRIFT: Slack = Slack { part: 0.0, points: 1e-9, pixels: 2 };

/// The most spots that a view's ceiling lists. More are joined with their neighbours.
const MOST_SPOTS: usize = 12;

#[derive(Clone, Copy)]
struct Slack {
    part: f64,
    points: f64,
    pixels: i32,
}

/// What `baselines/ceilings.toml` holds.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Ceilings {
    #[serde(rename = "version")]
    _version: u32,
    /// A hash of the browser and fonts with which they were first recorded, or last forced.
    #[serde(default)]
    environment: String,
    #[serde(default, rename = "case")]
    cases: BTreeMap<String, Limits>,
}

/// The ceilings of one case.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Limits {
    /// How many breaches of the CSS gate there were.
    #[serde(default)]
    css: usize,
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

/// What `fidelis baseline` did.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Recorded {
    pub version: u32,
    /// A failure means that some case kept its old ceilings, or got none.
    pub verdict: Verdict,
    pub path: PathBuf,
    pub cases: Vec<Entry>,
}

/// What became of one case's ceilings.
#[derive(Debug, Serialize)]
pub(crate) struct Entry {
    pub name: String,
    pub action: Action,
    /// Its highest ceiling now.
    pub ceiling: Option<f64>,
    /// Why it was refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Action {
    Refused,
    Loosened,
    Removed,
    Added,
    Tightened,
    Unchanged,
}

fn percentage<'de, D: serde::Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    let score = Some(f64::deserialize(input)?).filter(|score| (0.0..=100.0).contains(score));
    score.ok_or_else(|| serde::de::Error::custom("a score runs from 0 to 100"))
}

/// Measures the chosen cases at their fixed widths, and records their ceilings. Without `force` these only tighten.
pub(crate) fn record(
    suite: &Suite,
    studio: &Studio,
    options: &CheckOptions,
    force: bool,
    progress: Progress,
) -> Result<Recorded> {
    let options = CheckOptions { baseline: true, ..options.clone() };
    let session = Session::begin(suite, studio, &options)?;
    let cases = session.measure_all(progress, |_| ())?;
    let _turn = session.state.turn(FILE)?;
    let starts_anew = force && options.cases.is_empty();
    let mut ceilings = match Ceilings::read(suite) {
        Err(_) if starts_anew => {
            stored::refuse_newer(&path(suite), &files::read_text(&path(suite))?).map(|()| Ceilings::default())
        }
        read => read,
    }?;
    let slack = ceilings.slack(&session.environment);
    let mut entries: Vec<Entry> = cases.iter().map(|case| ceilings.update(case, force, slack)).collect();
    for Case { name, ceiling, .. } in ceilings.orphans(suite).into_iter().filter(|_| options.cases.is_empty()) {
        let (action, reason) = if force { (Action::Removed, None) } else { (Action::Refused, Some(ORPHAN.into())) };
        ceilings.cases.retain(|other, _| !force || *other != name);
        entries.push(Entry { name, action, ceiling: ceiling.filter(|_| !force), reason });
    }
    if starts_anew || ceilings.environment.is_empty() {
        ceilings.environment = session.environment.digest();
    }
    files::write(&path(suite), ceilings.text())?;
    let refusal = Verdict::of(entries.iter().all(|entry| entry.action != Action::Refused));
    let verdict = if cases.iter().any(|case| case.verdict() == Verdict::Error) { Verdict::Error } else { refusal };
    Ok(Recorded { version: VERSION, verdict, path: path(suite), cases: entries })
}

const ORPHAN: &str = "it has a ceiling, but did not run: the suite has no such case";

fn path(suite: &Suite) -> PathBuf {
    suite.places.of(BASELINES).join(FILE)
}

impl Ceilings {
    pub(super) fn read(suite: &Suite) -> Result<Self> {
        let repair = "restore it, or record all ceilings anew with `fidelis baseline --force`";
        Ok(stored::read(&path(suite), repair)?.unwrap_or_default())
    }

    /// Gives a case its ceiling. When that `is_binding`, it takes the place of the threshold.
    pub(super) fn judge(&self, case: &mut Case, is_binding: bool, environment: &Environment) {
        let limits = self.cases.get(&case.name);
        case.ceiling = limits.and_then(Limits::highest);
        if !is_binding {
            return;
        }
        let fault = match limits {
            _ if unmeasured(case).is_some() => unmeasured(case),
            None => Some("it has no ceiling; record one with `fidelis baseline`".into()),
            Some(limits) => limits.fault(case, self.slack(environment), false),
        };
        for gate in &mut case.gates {
            match gate.kind {
                GateKind::Pixels => {
                    let verdict =
                        if gate.verdict == Verdict::Error { Verdict::Error } else { Verdict::of(fault.is_none()) };
                    *gate = Gate::new(
                        GateKind::Ceiling,
                        verdict,
                        fault.as_deref().unwrap_or("no view is worse than its ceiling"),
                    );
                }
                GateKind::Css if limits.is_some_and(|limits| (1..=limits.css).contains(&gate.violations.len())) => {
                    (gate.verdict, gate.message) = (Verdict::Pass, "no more breaches than were recorded".into());
                }
                _ => {}
            }
        }
        case.settle();
    }

    /// A failed case for each ceiling whose case is gone.
    pub(super) fn orphans(&self, suite: &Suite) -> Vec<Case> {
        let names: std::collections::BTreeSet<&String> = suite.visible().map(|pair| &pair.name).collect();
        let orphan = |(name, limits): (&String, &Limits)| Case {
            gates: vec![Gate::new(GateKind::Ceiling, Verdict::Fail, ORPHAN)],
            ceiling: limits.highest(),
            ..Case::new(name, Comparison { verdict: Verdict::Fail, error: None, ..Comparison::unmeasured("") })
        };
        self.cases.iter().filter(|(name, _)| !names.contains(name)).map(orphan).collect()
    }

    fn slack(&self, environment: &Environment) -> Slack {
        if self.environment == environment.digest() { NO_DRIFT } else { DRIFT }
    }

    fn update(&mut self, case: &Case, force: bool, slack: Slack) -> Entry {
        let (old, mut new) = (self.cases.get(&case.name), Limits::of(case));
        let worse = old.and_then(|old| {
            old.fault(case, slack, true).or((new.css > old.css).then(|| "it has more breaches of the CSS gate".into()))
        });
        let reason = unmeasured(case).or(worse.clone().filter(|_| !force));
        if let Some(old) = old.filter(|_| !force) {
            new.view.iter_mut().for_each(|(key, ceiling)| {
                ceiling.score = old.view.get(key).map_or(ceiling.score, |old| old.score.min(ceiling.score))
            });
        }
        let action = match old {
            _ if reason.is_some() => Action::Refused,
            None => Action::Added,
            Some(old) if *old == new => Action::Unchanged,
            Some(_) if worse.is_some() => Action::Loosened,
            Some(_) => Action::Tightened,
        };
        if reason.is_none() {
            self.cases.insert(case.name.clone(), new);
        }
        Entry { name: case.name.clone(), action, ceiling: self.cases.get(&case.name).and_then(Limits::highest), reason }
    }

    /// The file: a line a view, by case and then by number.
    fn text(&self) -> String {
        let mut text = format!(
            "# {COMMENT}\nversion = {}\nenvironment = {}\n",
            stored::VERSION,
            stored::quoted(&self.environment)
        );
        for (name, limits) in &self.cases {
            let css = if limits.css > 0 { format!("css = {}\n", limits.css) } else { String::new() };
            let _ = write!(text, "\n[case.{}]\n{css}", stored::quoted(name));
            let mut views = Vec::from_iter(&limits.view);
            views.sort_by_key(|(key, _)| (key.len(), *key));
            for (key, Ceiling { score, spots }) in views {
                let spots =
                    Vec::from_iter(spots.iter().map(|&(x, y, width, height)| [x, y, width as i32, height as i32]));
                let spots = if spots.is_empty() { String::new() } else { format!(", spots = {spots:?}") };
                let _ = writeln!(text, "view.{key} = {{ score = {score:?}{spots} }}");
            }
        }
        text
    }
}

impl Limits {
    fn of(case: &Case) -> Self {
        let ceiling = |view: &View| Ceiling {
            score: ((view.score.unwrap_or_default() * STEPS).ceil() / STEPS).min(100.0),
            spots: joined(&view.spots).iter().map(|spot| (spot.x, spot.y, spot.width, spot.height)).collect(),
        };
        let css = case.gates.iter().map(|gate| gate.violations.len()).sum();
        Self { css, view: keyed(case).into_iter().map(|(key, view)| (key, ceiling(view))).collect() }
    }

    fn highest(&self) -> Option<f64> {
        self.view.values().map(|ceiling| ceiling.score).reduce(f64::max)
    }

    /// The first way in which `case` is worse. A width without a ceiling is one, unless `takes_new_widths`.
    fn fault(&self, case: &Case, slack: Slack, takes_new_widths: bool) -> Option<String> {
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
fn unmeasured(case: &Case) -> Option<String> {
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

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_case_is_within_the_ceilings_that_were_read_back_from_it(
            name in "\\PC{1,12}",
            score in 0.0..=100.0f64,
            spots in prop::collection::vec((0..900, 0..9000, 1..90u32, 1..90u32), 0..40),
        ) {
            let spots = spots.into_iter().map(|(x, y, width, height)| Rect { x, y, width, height }).collect();
            let views = vec![View { width: 390, score: Some(score), spots, ..View::default() }];
            let case = Case::new(&name, Comparison { verdict: Verdict::Fail, views, ..Comparison::unmeasured("") });
            let mut ceilings = Ceilings::default();
            prop_assert_eq!(ceilings.update(&case, false, NO_DRIFT).action, Action::Added);
            let mut read: Ceilings = toml::from_str(&ceilings.text()).unwrap();
            prop_assert!(read.cases[&name].view["390"].spots.len() <= MOST_SPOTS);
            prop_assert_eq!(read.update(&case, false, NO_DRIFT).action, Action::Unchanged);
        }
    }
}
