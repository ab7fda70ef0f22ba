//! The outcome of `check`, `selftest` and `holdout`: many cases, one verdict.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use fidelis_core::result::{Comparison, Problem, VERSION, Verdict};
use fidelis_core::secrets::{Secrets, redact};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::groups::{Distances, Versus};
use super::scoreboard::{Scoreboard, ScoredCase, UNSCORED};

/// From this score on, in percent, whole lines count as wrong however near they are. The score then rises or falls by
/// chance, and ceilings go by the distance.
pub(crate) const SATURATED: f64 = 20.0;

/// One run over a suite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Run {
    /// The version of this format.
    pub version: u32,
    /// The command that made the run. Absent when nothing could be run.
    #[serde(default)]
    pub kind: RunKind,
    /// The worst verdict of any case or gate.
    pub verdict: Verdict,
    /// The worst case's score. There is none when nothing was measured.
    pub score: Option<f64>,
    /// The mean over the cases of each one's mean over its fixed views: the figure that falls as work goes on. A case
    /// without a score counts as 100.
    pub mean: Option<f64>,
    /// The same mean of the distances: the figure that says whether the work came closer.
    #[serde(default)]
    pub distance: Option<f64>,
    /// Whether cases were held to their ceilings.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub baseline: bool,
    /// Every case. Those of a check are sorted by name.
    pub cases: Vec<Case>,
    /// The command gates of the whole suite.
    #[serde(default)]
    pub gates: Vec<Gate>,
    /// Reasons to doubt the whole run, such as another browser than the lock records.
    #[serde(default)]
    pub problems: Vec<Problem>,
    /// How many cases were not run, because `--fail-fast` stopped first.
    #[serde(default)]
    pub skipped: usize,
    /// The figures over all cases, from two cases up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scoreboard: Option<Scoreboard>,
    /// How two converters compare, in a run of `versus`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub versus: Option<Versus>,
    /// The counts and the gap, in a run of the holdout.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holdout: Option<Holdout>,
    /// Which part of the suite this is, until `merge` joins the parts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardInfo>,
}

/// The commands that give a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RunKind {
    #[default]
    Check,
    Selftest,
    Holdout,
}

/// A reference with its candidate, as measured. Its `verdict` is that of all its gates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Case {
    /// Unique in its run.
    pub name: String,
    #[serde(flatten)]
    pub comparison: Comparison,
    /// Every rule that the candidate had to meet, pixels first.
    pub gates: Vec<Gate>,
    /// The labels that the settings give it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// The reference's format, such as `html` or `pdf`.
    #[serde(default)]
    pub format: String,
    /// What makes its candidate, if a converter does: the converter's files, or else its program.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub converter: Option<String>,
    /// The settings that its distance depends on, such as `shift`. Two runs compare only where these are the same.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub measured_with: BTreeMap<String, String>,
    /// The highest ceiling of its views, where `baseline` has recorded them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ceiling: Option<f64>,
    /// The mean of its views' distances then. Ceilings of an earlier release have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline_distance: Option<f64>,
    /// How much of its distance each group of causes accounted for then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline_groups: Option<Distances>,
    /// The widths that were added to the fixed ones for this candidate.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub probes: Vec<u32>,
    /// The widths that were not drawn, since one of the first few fails. `check --json` draws all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waiting: Vec<u32>,
    /// The ranges of widths that fail, with a live reference.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failing: Vec<Span>,
    /// The ranges of widths about which the reference's screenshots say nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unverified: Vec<Span>,
    /// What changed since the case was last checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    /// Names what was seen of a recorded case that changed. `approve CASE:ID` takes this change and no later one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change_id: Option<String>,
    /// Set for a case that was not measured because it lacks a recording or its page. It fails until it is approved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<CaseStatus>,
    /// What the self-test expected, and got. The case passes when the two agree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fixture: Option<Fixture>,
}

/// Why a recorded case has only one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum CaseStatus {
    /// It has no recording yet.
    New,
    /// Its Storybook or sitemap no longer lists it.
    Removed,
}

/// A rule that a candidate must meet, and whether it did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Gate {
    /// Its kind, or the name that the settings give a command.
    pub name: String,
    pub kind: GateKind,
    pub verdict: Verdict,
    /// Why, in one line.
    pub message: String,
    /// The number that a command printed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// Each violation of the CSS gate's rules.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub violations: Vec<Violation>,
    /// The end of a failed command's output.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub output: String,
}

/// What a [`Gate`] looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum GateKind {
    /// The views, by the case's rule and threshold.
    Pixels,
    /// The views, by their recorded ceilings. It replaces `pixels` under `--baseline`.
    Ceiling,
    /// The way in which the page is built.
    Css,
    /// A command's exit code, or a number that it prints.
    Command,
}

/// One violation of a rule of the CSS gate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Violation {
    /// The rule's name in the `[css]` table.
    pub rule: String,
    /// A path from the working folder, or a URL.
    pub file: String,
    /// From 1.
    pub line: Option<u32>,
    pub message: String,
}

/// A range of widths in CSS pixels, with both its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Span {
    pub from: u32,
    pub to: u32,
}

/// The difference between two checks of a case, by cause.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Change {
    /// The case's mean score in the last check.
    pub mean_before: f64,
    /// Its mean score now.
    pub mean: f64,
    /// Its mean distance in the last check, and now. They say whether it got better or worse.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub distance: Option<[f64; 2]>,
    /// How many widths lay in failing ranges in the last check, and now, if both looked for those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wrong_widths: Option<[u32; 2]>,
    /// How many widths those figures are for, if either check left some waiting.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shared_widths: Option<usize>,
    /// Whether the candidate is drawn exactly as it was.
    pub same_render: bool,
    /// The messages of the causes that are gone.
    pub fixed: Vec<String>,
    /// The ids of the causes that remain.
    pub unchanged: Vec<String>,
    /// The ids of the causes that the last check did not have.
    pub new: Vec<String>,
}

/// A candidate whose verdict is known beforehand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Fixture {
    /// The case whose reference and settings it was measured with.
    pub case: String,
    /// A built-in name such as `moved-title`, or the path of one of the user's own.
    pub name: String,
    pub expected: Verdict,
    /// The verdict that the check gave. Absent when the fixture was skipped.
    pub actual: Option<Verdict>,
    /// Why it was skipped, or what to do about a wrong verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// How the candidates do on what the check never showed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Holdout {
    /// The held-back widths of the visible cases.
    pub widths: Tally,
    /// The cases that are held back whole.
    pub cases: Tally,
    /// The mean score of the check.
    pub visible: f64,
    /// The mean score of the holdout minus that of the check. A large gap means overfitting.
    pub gap: f64,
    /// How often the holdout was looked at, this time included.
    pub looks: usize,
    /// Whether the details are shown, and have joined the check.
    pub revealed: bool,
}

/// How many passed, and how many there are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Tally {
    pub passed: usize,
    pub total: usize,
}

/// One of several equal parts of a suite's cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Shard {
    /// From 1.
    pub index: usize,
    pub count: usize,
}

/// What `merge` needs to know of a shard's run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct ShardInfo {
    #[serde(flatten)]
    pub shard: Shard,
    /// A hash of the lock, the ceilings and the chosen cases, which all shards of one run share.
    pub of: String,
    /// The number of cases in all shards together.
    pub cases: usize,
}

/// One line of a suite's history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Record {
    /// The version of this format.
    pub version: u32,
    /// When the run ended, in UTC, as RFC 3339 writes it.
    pub time: String,
    pub kind: RunKind,
    pub verdict: Verdict,
    /// The worst score.
    pub score: Option<f64>,
    /// The mean score.
    pub mean: Option<f64>,
    /// The mean distance. Runs of the first release have none.
    #[serde(default)]
    pub distance: Option<f64>,
    /// The cases; for the holdout, its widths and cases together.
    #[serde(flatten)]
    pub tally: Tally,
    /// How the run differed from a plain check, such as `--baseline` or the names of the chosen cases.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
}

impl Run {
    /// A run with its verdict and scores worked out from its cases and gates.
    pub(crate) fn new(kind: RunKind, mut cases: Vec<Case>, gates: Vec<Gate>) -> Self {
        cases.iter_mut().for_each(Case::redact);
        let verdicts = cases.iter().map(Case::verdict).chain(gates.iter().map(|gate| gate.verdict));
        let is_scored = kind != RunKind::Selftest;
        Self {
            version: VERSION,
            kind,
            verdict: verdicts.max().unwrap_or(Verdict::Pass),
            score: cases.iter().filter_map(|case| case.comparison.score).reduce(f64::max).filter(|_| is_scored),
            mean: mean(cases.iter().map(Case::mean)).filter(|_| is_scored),
            distance: mean(cases.iter().map(Case::distance)).filter(|_| is_scored),
            baseline: false,
            cases,
            gates,
            problems: Vec::new(),
            skipped: 0,
            scoreboard: None,
            versus: None,
            holdout: None,
            shard: None,
        }
    }

    /// The run with its scoreboard, if it has two cases or more.
    pub(crate) fn with_scoreboard(self) -> Self {
        Self { scoreboard: (self.cases.len() > 1).then(|| Scoreboard::of(self.cases.iter().map(Case::entry))), ..self }
    }

    pub(crate) fn passed(&self) -> bool {
        self.verdict == Verdict::Pass
    }

    pub(crate) fn tally(&self) -> Tally {
        Tally::of(self.cases.iter().map(Case::verdict))
    }
}

impl Case {
    /// A case without gates.
    /// Takes the secrets out of the addresses that it names.
    fn redact(&mut self) {
        self.comparison.redact(&Secrets::default());
        for Gate { message, violations, .. } in &mut self.gates {
            let texts = violations.iter_mut().flat_map(|violation| [&mut violation.message, &mut violation.file]);
            texts.chain([message]).for_each(|text| *text = redact(text));
        }
    }

    pub(crate) fn new(name: impl Into<String>, comparison: Comparison) -> Self {
        Self {
            name: name.into(),
            comparison,
            gates: Vec::new(),
            tags: Vec::new(),
            format: String::new(),
            converter: None,
            measured_with: BTreeMap::new(),
            ceiling: None,
            baseline_distance: None,
            baseline_groups: None,
            probes: Vec::new(),
            waiting: Vec::new(),
            failing: Vec::new(),
            unverified: Vec::new(),
            change: None,
            change_id: None,
            status: None,
            fixture: None,
        }
    }

    pub(crate) fn verdict(&self) -> Verdict {
        self.comparison.verdict
    }

    pub(crate) fn entry(&self) -> ScoredCase<'_> {
        let Self { name, format, tags, comparison, probes, .. } = self;
        let (verdict, mean, distance, excess) = (self.verdict(), self.mean(), self.distance(), self.excess());
        ScoredCase {
            name,
            format,
            tags,
            comparison,
            verdict,
            mean,
            distance,
            excess,
            probes,
            baseline: self.baseline_groups.as_ref(),
        }
    }

    /// Whether the case has views, and each of them has a score that can be trusted.
    pub(crate) fn is_fully_scored(&self) -> bool {
        let views = &self.comparison.views;
        !views.is_empty() && views.iter().all(|view| view.score.is_some()) && self.verdict() != Verdict::Error
    }

    /// The views that are the same for every candidate.
    pub(crate) fn fixed_views(&self) -> impl Iterator<Item = &fidelis_core::result::View> {
        self.comparison.views.iter().filter(|view| !self.probes.contains(&view.width))
    }

    /// The mean score of the fixed views.
    pub(crate) fn mean(&self) -> f64 {
        let scores = self.fixed_views().map(|view| view.score.unwrap_or(UNSCORED));
        mean(scores).or(self.comparison.score).unwrap_or(UNSCORED)
    }

    /// The mean distance of the fixed views.
    pub(crate) fn distance(&self) -> f64 {
        mean(self.fixed_views().map(|view| view.distance.or(view.score).unwrap_or(UNSCORED))).unwrap_or(UNSCORED)
    }

    /// How many widths lie in its failing ranges.
    pub(crate) fn wrong_widths(&self) -> u32 {
        self.failing.iter().map(|span| span.to + 1 - span.from).sum()
    }

    /// How far the worst fixed view is above the case's ceiling, or where that is saturated, how much the distance has
    /// risen. Only fixed views have ceilings.
    pub(crate) fn excess(&self) -> Option<f64> {
        if let Some(recorded) = self.baseline_distance.filter(|_| self.ceiling >= Some(SATURATED)) {
            return Some(self.distance() - recorded);
        }
        let worst = self.fixed_views().map(|view| view.score.unwrap_or(UNSCORED)).reduce(f64::max);
        Some(worst.unwrap_or(UNSCORED) - self.ceiling?)
    }

    /// Makes the case's verdict the worst of its gates'.
    pub(crate) fn update_verdict(&mut self) {
        self.comparison.verdict = self.gates.iter().map(|gate| gate.verdict).max().unwrap_or_default();
    }
}

impl Gate {
    pub(crate) fn new(kind: GateKind, verdict: Verdict, message: impl Into<String>) -> Self {
        let (name, message) = (format!("{kind:?}").to_lowercase(), message.into());
        Self { name, kind, verdict, message, value: None, violations: Vec::new(), output: String::new() }
    }
}

impl Tally {
    pub(crate) fn of(verdicts: impl IntoIterator<Item = Verdict>) -> Self {
        verdicts.into_iter().fold(Self::default(), |Self { passed, total }, verdict| Self {
            passed: passed + usize::from(verdict == Verdict::Pass),
            total: total + 1,
        })
    }
}

/// The arithmetic mean, unless there are no values.
pub(crate) fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

impl fmt::Display for Span {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.from == self.to { self.from.fmt(out) } else { write!(out, "{} to {}", self.from, self.to) }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(out, "{}{line}: {} ({})", self.file, self.message, self.rule)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard = numbers.map(|(index, count)| Self { index, count });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("write K/N with K from 1 to N, such as 2/4")
    }
}
