//! The settings of a loop. Each is a key under `[loop]`, and most are flags too.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use fidelis_core::error::{Error, Result};
use fidelis_system::process::Mechanism;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::agent::runner::price::Prices;
use crate::agent::workspace::isolation::Overrides;
use crate::suite::Suite;

/// Bounds the cost of a loop that was started without limits.
const DEFAULT_ROUNDS: u32 = 10;
/// Rounds without progress that make a stall. One or two are normal while a builder restructures its work.
const DEFAULT_STALL: u32 = 3;
/// A turn that takes longer than this has probably hung.
const DEFAULT_ROUND_TIME: Duration = Duration::from_secs(3600);

/// The settings of `fidelis loop`. Flags override those of a resumed loop, which override `[loop]` in fidelis.toml.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    /// The folder in which the builder works; it is made if it is missing
    #[arg(long, value_name = "DIR")]
    pub workspace: Option<PathBuf>,
    /// The builder: codex, claude, gemini, opencode, aider, or a preset of your own
    #[arg(long, value_name = "NAME", conflicts_with = "agent_command")]
    pub agent: Option<String>,
    /// Any other builder: a shell line, run in the workspace with the prompt on standard input
    #[arg(long, value_name = "CMD")]
    pub agent_command: Option<String>,
    /// One more argument for the preset's program (repeatable)
    #[arg(long = "agent-arg", value_name = "WORD", allow_hyphen_values = true)]
    pub agent_args: Vec<String>,
    /// The builder's model [default: the agent's own]
    #[arg(long)]
    pub model: Option<String>,
    /// A stronger model to move up to at a stall (repeatable)
    #[arg(long, value_name = "MODEL")]
    pub escalate: Vec<String>,
    /// What to tell the builder beside LOOP.md
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub task: Option<String>,
    /// After each turn, run `fix --write`, so that the builder writes the structure and the search the numbers
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub fix: bool,
    /// What the loop aims at: pass, or better, which is a lower distance than at its start with no case worse [default: pass]
    #[arg(long, value_enum, hide_possible_values = true)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal: Option<Goal>,
    /// What keeps the builder from the suite: bubblewrap, landlock, sandbox-exec or none [default: the first that works]
    #[arg(long, value_name = "MECHANISM", value_parser = |name: &str| serde_json::from_value::<Mechanism>(name.into()))]
    pub isolation: Option<Mechanism>,
    /// The most rounds [default: 10]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    pub max_rounds: Option<u32>,
    /// The most time in all, such as 90s, 45m or 2h
    #[arg(long, value_name = "TIME", help_heading = "Limits")]
    pub max_time: Option<Time>,
    /// Begin no round once this much is spent
    #[arg(long, value_name = "MONEY", help_heading = "Limits")]
    pub max_cost: Option<f64>,
    /// The most time for one turn of the builder or of a reviewer [default: 1h]
    #[arg(long, value_name = "TIME", help_heading = "Limits")]
    pub round_time: Option<Time>,
    /// The rounds without progress that make a stall; 0 for never [default: 3]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    pub stall_rounds: Option<u32>,
    #[arg(skip)]
    pub reviewers: Vec<Reviewer>,
    #[arg(skip)]
    pub prices: Prices,
    /// More paths that agents may write, relative to the suite.
    #[arg(skip)]
    pub writable: Vec<PathBuf>,
    /// More paths that agents may only read.
    #[arg(skip)]
    pub read_only: Vec<PathBuf>,
    /// More paths that agents may not read.
    #[arg(skip)]
    pub hidden: Vec<PathBuf>,
    /// The keys that override presets, by agent.
    #[arg(skip)]
    #[serde(skip_serializing)]
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub agents: toml::Table,
}

/// What a loop aims at.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Goal {
    /// The whole check passes.
    Pass,
    /// The mean distance falls, and no case gets worse. The loop goes on while it gains, and keeps its best round.
    Better,
}

/// An agent that judges what pixels miss.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Reviewer {
    pub name: Option<String>,
    /// Either a preset or a shell line.
    pub agent: Option<String>,
    pub command: Option<String>,
    pub model: Option<String>,
    /// What the reviewer should judge, instead of code quality.
    pub focus: Option<String>,
}

/// A length of time, written as `90s`, `45m`, `2h` or a number of seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "toml::Value", into = "f64")]
#[schemars(!try_from, !into, with = "serde_json::Value", extend("type" = ["string", "number"]))]
pub(crate) struct Time(pub Duration);

impl Settings {
    /// The suite's `[loop]` table.
    pub(crate) fn of(suite: &Suite) -> Result<Self> {
        let settings: Self = suite.loop_settings()?;
        Ok(Self { workspace: settings.workspace.as_ref().map(|folder| suite.root.join(folder)), ..settings })
    }

    /// These settings, with anything unset taken from `base`.
    pub(super) fn over(self, base: Self) -> Self {
        fn either<T>(own: Vec<T>, base: Vec<T>) -> Vec<T> {
            if own.is_empty() { base } else { own }
        }
        let names_builder = self.agent.is_some() || self.agent_command.is_some();
        let (agent, agent_command) =
            if names_builder { (self.agent, self.agent_command) } else { (base.agent, base.agent_command) };
        Self {
            workspace: self.workspace.or(base.workspace),
            agent,
            agent_command,
            agent_args: either(self.agent_args, base.agent_args),
            model: self.model.or(base.model),
            escalate: either(self.escalate, base.escalate),
            task: self.task.or(base.task),
            fix: self.fix || base.fix,
            goal: self.goal.or(base.goal),
            isolation: self.isolation.or(base.isolation),
            max_rounds: self.max_rounds.or(base.max_rounds),
            max_time: self.max_time.or(base.max_time),
            max_cost: self.max_cost.or(base.max_cost),
            round_time: self.round_time.or(base.round_time),
            stall_rounds: self.stall_rounds.or(base.stall_rounds),
            reviewers: either(self.reviewers, base.reviewers),
            prices: base.prices.into_iter().chain(self.prices).collect(),
            writable: either(self.writable, base.writable),
            read_only: either(self.read_only, base.read_only),
            hidden: either(self.hidden, base.hidden),
            agents: base.agents.into_iter().chain(self.agents).collect(),
        }
    }

    /// Whether both have the same workspace, builder, model and task. Limits may differ.
    pub(super) fn is_same_work(&self, other: &Self) -> bool {
        let work = |of: &Self| [&of.agent, &of.agent_command, &of.model, &of.task].map(Clone::clone);
        self.workspace == other.workspace && work(self) == work(other)
    }

    /// Refuses values that are out of range, naming the first.
    pub(super) fn validate(&self) -> Result<()> {
        let fault = if self.max_rounds == Some(0) {
            "a limit of 0 rounds leaves no round; give 1 or more".to_owned()
        } else if let Some(cost) = self.max_cost.filter(|cost| !cost.is_finite() || *cost <= 0.0) {
            format!("a cost limit of {cost} is not a valid amount; give more than 0")
        } else if let Some((model, _)) = self.prices.iter().find(|(_, price)| !price.is_valid()) {
            format!("the {model} price is not a valid amount; give 0 or more")
        } else {
            return Ok(());
        };
        Err(Error::Usage(fault))
    }

    /// The builder's model after `level` escalations.
    pub(super) fn model_at(&self, level: usize) -> Option<&str> {
        self.escalate.iter().take(level).next_back().or(self.model.as_ref()).map(String::as_str)
    }

    pub(super) fn isolation_overrides(&self) -> Overrides<'_> {
        let Self { isolation, writable, read_only, hidden, .. } = self;
        Overrides { mechanism: *isolation, writable, read_only, hidden }
    }

    pub(super) fn aims_at_better(&self) -> bool {
        self.goal == Some(Goal::Better)
    }

    pub(crate) fn max_rounds(&self) -> u32 {
        self.max_rounds.unwrap_or(DEFAULT_ROUNDS)
    }

    pub(super) fn stall_rounds(&self) -> u32 {
        self.stall_rounds.unwrap_or(DEFAULT_STALL)
    }

    /// The time limit for a turn that starts when the loop has run for `spent` seconds.
    pub(super) fn turn_time(&self, spent: f64) -> Duration {
        let spent = Duration::try_from_secs_f64(spent).unwrap_or_default();
        let left = self.max_time.map_or(Duration::MAX, |Time(all)| all.saturating_sub(spent));
        self.round_time.map_or(DEFAULT_ROUND_TIME, |Time(limit)| limit).min(left)
    }
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        fidelis_source::values::parse_time_limit(text).map(Self)
    }
}

impl TryFrom<toml::Value> for Time {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        value.as_str().map_or_else(|| value.to_string(), Into::into).parse()
    }
}

impl From<Time> for f64 {
    fn from(time: Time) -> Self {
        time.0.as_secs_f64()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_as_written_and_survive_being_stored() {
        for (written, seconds) in [("90", 90.0), ("0.5", 0.5), ("'90s'", 90.0), ("'1.5m'", 90.0), ("'2 h'", 7200.0)] {
            let settings: Settings = toml::from_str(&format!("max_time = {written}")).unwrap();
            assert_eq!(settings.max_time.map(f64::from), Some(seconds));
            assert_eq!(serde_json::from_str::<Settings>(&serde_json::to_string(&settings).unwrap()).unwrap(), settings);
        }
        assert!(
            ["", "0", "-1s", "soon", "1d", "inf", "NaN", "1e99h"].iter().all(|wrong| wrong.parse::<Time>().is_err())
        );
    }

    #[test]
    fn a_command_replaces_the_agent_beneath_it() {
        let base: Settings = toml::from_str("agent = 'codex'\nmax_rounds = 4").unwrap();
        let settings = Settings { agent_command: Some("mine".into()), ..Settings::default() }.over(base);
        assert_eq!((settings.agent, settings.max_rounds), (None, Some(4)));
    }
}
