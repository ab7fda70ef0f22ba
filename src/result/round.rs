//! The ledger of a loop: what each round reached, and what it cost.

use std::fmt;
use std::iter::Sum;
use std::ops::Add;
use std::path::PathBuf;

use fidelis_core::result::Verdict;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One run of the loop. `fidelis loop --json` prints this, and `ledger.json` stores it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Ledger {
    /// The version of this format.
    pub version: u32,
    /// The loop's number in its suite, from 1.
    pub id: u32,
    /// How it ended. There is none while it runs, or if it was killed.
    pub outcome: Option<Outcome>,
    /// `pass` if it converged or improved, and otherwise `fail`.
    pub verdict: Verdict,
    /// The worst view's score after the last round.
    pub score: Option<f64>,
    /// Why it ended so, and what to do next.
    pub reason: String,
    /// When it began, as in RFC 3339.
    pub started: String,
    /// The builder: a preset's name, or `command`.
    pub agent: String,
    /// The folder in which the builder works.
    pub workspace: PathBuf,
    /// The check of the workspace as the loop found it.
    pub start: Standing,
    /// Every finished round.
    pub rounds: Vec<Round>,
    /// The round that came closest; 0 is the workspace as the loop found it.
    pub best: u32,
    /// The sum of all rounds, one that was interrupted included.
    pub total: Spending,
    /// What kept the builder from the check.
    pub isolation: Isolation,
    /// Reasons for a person to look closer.
    pub flags: Vec<Flag>,
    /// The holdout's answer, if the check passed and the suite has one.
    pub holdout: Option<Standing>,
    /// The self-test's verdict, if a stall pointed at the check.
    pub selftest: Option<Verdict>,
    /// The page that plots this loop beside the suite's others.
    pub report: Option<PathBuf>,
}

/// How a loop ended. Only `converged` and `improved` are exit code 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    /// The check, every reviewer and the holdout agree.
    Converged,
    /// A loop that aims at better has lowered the distance, and made no case worse. The workspace is at its best round.
    Improved,
    /// The rounds, the time or the money ran out.
    Exhausted,
    /// Several rounds brought no progress.
    Stalled,
    /// The builder says that the check is wrong.
    Disputed,
    /// The check passes and the holdout does not.
    Overfitted,
    /// The suite changed during the loop.
    Tampered,
    /// The user stopped it.
    Interrupted,
}

/// One turn of the builder, and the checks after it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Round {
    /// Its number from 1.
    pub round: u32,
    /// The builder's model, if one was named.
    pub model: Option<String>,
    /// The loop's own check after the builder's turn.
    #[serde(flatten)]
    pub standing: Standing,
    /// What this round alone took, reviewers included.
    #[serde(flatten)]
    pub spending: Spending,
    /// How the builder's process ended, unless that was exit code 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// The reviewers' answers. They are asked only when the check passes.
    pub reviews: Vec<Review>,
}

/// A check in a few numbers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Standing {
    /// The check's verdict.
    pub verdict: Verdict,
    /// The worst view's score. There is none when nothing was measured.
    pub score: Option<f64>,
    /// The mean score of the views.
    pub mean: Option<f64>,
    /// Their mean distance, by which rounds are ranked. Ledgers of the first release have none.
    pub distance: Option<f64>,
    /// How many views there were.
    pub views: u32,
    /// How many of them did not pass.
    pub views_failed: u32,
    /// How many widths lie in ranges that fail, with a live reference.
    pub wrong_widths: u32,
    /// How many gates other than the pixels did not pass.
    pub gates_failed: u32,
    /// How many breaches of the CSS gate there were.
    pub violations: u32,
    /// Whether the candidate shows the reference itself, pasted or framed, so that its score means nothing.
    pub copied: bool,
    /// How many cases are worse than when the loop began, if it aims at better.
    #[serde(skip_serializing_if = "is_zero")]
    pub cases_worse: u32,
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}

/// What some work took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Spending {
    /// Runs of the check: the builder's, and the loop's own.
    pub checks: u32,
    /// Time on the clock.
    pub seconds: f64,
    /// Tokens, where the agent reports them.
    pub tokens: Option<Tokens>,
    /// Money at the user's prices, or else as the agent reports it.
    pub cost: Option<f64>,
}

/// A model's tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Tokens {
    /// All that it read, the cached ones included.
    pub input: u64,
    /// The part of the input that came from the provider's cache.
    pub cached: u64,
    /// All that it wrote, reasoning included.
    pub output: u64,
}

/// One reviewer's answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Review {
    /// The reviewer's name.
    pub name: String,
    /// Whether it clearly accepted, and left the workspace alone.
    pub accepted: bool,
    /// What it said, or why that does not count.
    pub message: String,
}

/// What the operating system enforced.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Isolation {
    /// `bubblewrap`, `landlock`, `sandbox-exec` or `none`.
    pub mechanism: String,
    /// The parts of the suite that the builder could write. A change to them is still detected.
    pub writable: Vec<PathBuf>,
    /// What the builder could read although it should not.
    pub readable: Vec<PathBuf>,
}

/// A reason for a person to look closer. It does not change the outcome.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Flag {
    /// The round in which it arose.
    pub round: u32,
    /// What sort of thing it is.
    pub kind: FlagKind,
    /// What was seen, and what to look at.
    pub message: String,
}

/// What a [`Flag`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FlagKind {
    /// The check passed sooner than honest work makes likely.
    QuickPass,
    /// A command of the agent named the reference or the holdout.
    Reached,
    /// The loop stalled on pictures that look alike, so the check may be at fault.
    SuspectCheck,
}

impl Ledger {
    /// The check after the last round.
    pub(crate) fn standing(&self) -> &Standing {
        self.rounds.last().map_or(&self.start, |last| &last.standing)
    }

    /// The check after `round`.
    pub(crate) fn standing_of(&self, round: u32) -> &Standing {
        self.rounds.iter().find(|found| found.round == round).map_or(&self.start, |found| &found.standing)
    }

    /// Each round, with what had been spent by its end.
    pub(crate) fn running_totals(&self) -> impl Iterator<Item = (&Round, Spending)> {
        self.rounds.iter().scan(Spending::default(), |total, round| {
            *total = *total + round.spending;
            Some((round, *total))
        })
    }

    /// The first round whose score was `score` or better, with what had been spent by its end.
    pub(crate) fn reached(&self, score: f64) -> Option<(&Round, Spending)> {
        let reaches = |standing: &Standing| !standing.copied && standing.score.is_some_and(|own| own <= score);
        self.running_totals().find(|(round, _)| reaches(&round.standing))
    }

    /// How people tell it from other loops: `loop 2: codex, small-model`.
    pub(crate) fn label(&self) -> String {
        let mut names: Vec<_> = self.rounds.iter().filter_map(|round| round.model.as_deref()).collect();
        names.dedup();
        names.insert(0, &self.agent);
        format!("loop {}: {}", self.id, names.join(", "))
    }
}

impl Round {
    /// Whether the check passed, and no reviewer objected.
    pub(crate) fn is_accepted(&self) -> bool {
        self.standing.verdict == Verdict::Pass && self.reviews.iter().all(|review| review.accepted)
    }
}

impl Tokens {
    /// What a running total has gained since it stood at `earlier`. One that fell has begun anew.
    pub(crate) fn since(self, earlier: Self) -> Self {
        let gain = |now: u64, before| now.saturating_sub(if self.input < earlier.input { 0 } else { before });
        let (input, cached) = (gain(self.input, earlier.input), gain(self.cached, earlier.cached));
        Self { input, cached, output: gain(self.output, earlier.output) }
    }
}

impl Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            cached: self.cached.saturating_add(other.cached),
            output: self.output.saturating_add(other.output),
        }
    }
}

impl Add for Spending {
    type Output = Self;

    /// What only one side reports is kept as it is.
    fn add(self, other: Self) -> Self {
        Self {
            checks: self.checks + other.checks,
            seconds: self.seconds + other.seconds,
            tokens: self.tokens.into_iter().chain(other.tokens).reduce(Add::add),
            cost: self.cost.into_iter().chain(other.cost).reduce(Add::add),
        }
    }
}

impl Sum for Spending {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}
