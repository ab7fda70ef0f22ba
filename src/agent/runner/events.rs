//! Reads an agent's report of its turn from the lines of JSON that it prints.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use crate::result::round::Tokens;

/// Bounds on the commands kept from one turn, so that a runaway agent cannot fill the memory.
const MAX_COMMANDS: usize = 5_000;
const MAX_COMMAND_BYTES: usize = 16 << 10;

/// A kind of usage that an agent reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Figure {
    Tokens,
    Cost,
}

/// Where one kind of event keeps its values. Every path is a JSON pointer in which `*` stands for every item.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct EventRule {
    /// The rule applies to events that have all of these values.
    when: BTreeMap<String, Value>,
    session: Option<String>,
    command: Vec<String>,
    /// The agent's final message, whole or in parts.
    answer: Option<String>,
    answer_part: Option<String>,
    error: Option<String>,
    pub cost: Option<String>,
    /// Each count of tokens is the sum over its paths.
    pub input: Vec<String>,
    cached: Vec<String>,
    output: Vec<String>,
    /// Input and output together, for an agent whose count of output leaves out its reasoning.
    total: Vec<String>,
}

/// What an agent has reported about its turn.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Report {
    /// The id with which the conversation can be resumed.
    pub session: Option<String>,
    pub commands: BTreeSet<String>,
    pub answer: Option<String>,
    pub error: Option<String>,
    pub tokens: Option<Tokens>,
    pub cost: Option<f64>,
}

impl Report {
    /// Reads one line of output, and ignores it unless it is JSON. `cumulative` lists the figures that the agent
    /// reports as running totals.
    pub(crate) fn read(&mut self, line: &[u8], rules: &[EventRule], cumulative: &[Figure]) {
        let Ok(event) = serde_json::from_slice::<Value>(line) else { return };
        let applies = |rule: &&EventRule| rule.when.iter().all(|(path, value)| event.pointer(path) == Some(value));
        for rule in rules.iter().filter(applies) {
            self.read_text(&event, rule);
            self.read_figures(&event, rule, cumulative);
        }
    }

    fn read_text(&mut self, event: &Value, rule: &EventRule) {
        let text = |path: &Option<String>| select(event, path).find_map(Value::as_str).map(str::to_owned);
        // The id is passed back as an argument, so it must not look like a flag.
        let session = text(&rule.session).filter(|name| name.starts_with(char::is_alphanumeric));
        self.session = self.session.take().or(session);
        self.error = text(&rule.error).or(self.error.take());
        self.answer = text(&rule.answer).or(self.answer.take());
        if let Some(part) = text(&rule.answer_part) {
            self.answer.get_or_insert_default().push_str(&part);
        }
        for command in select(event, &rule.command).take(MAX_COMMANDS.saturating_sub(self.commands.len())) {
            let mut command = command.as_str().map_or_else(|| command.to_string(), str::to_owned);
            command.truncate(command.floor_char_boundary(MAX_COMMAND_BYTES));
            self.commands.insert(command);
            // A message that came before a command was not the final one.
            self.answer = None;
        }
    }

    /// Figures are added up, except running totals: of those the last counts, and zero is ignored, because Claude Code
    /// reports zeros after a crash and then resumes from its earlier total.
    fn read_figures(&mut self, event: &Value, rule: &EventRule, cumulative: &[Figure]) {
        let sum = |paths| select(event, paths).filter_map(Value::as_u64).reduce(u64::saturating_add);
        let counts = [&rule.input, &rule.cached, &rule.output, &rule.total].map(sum);
        if counts.iter().any(Option::is_some) {
            let [input, cached, output, total] = counts.map(Option::unwrap_or_default);
            let tokens = Tokens { input, cached, output: output.max(total.saturating_sub(input)) };
            if !cumulative.contains(&Figure::Tokens) {
                self.tokens = Some(self.tokens.unwrap_or_default() + tokens);
            } else if tokens != Tokens::default() {
                self.tokens = Some(tokens);
            }
        }
        let costs = select(event, &rule.cost).filter_map(Value::as_f64).filter(|cost| *cost >= 0.0);
        match costs.reduce(|sum, cost| sum + cost) {
            Some(cost) if !cumulative.contains(&Figure::Cost) => *self.cost.get_or_insert_default() += cost,
            Some(total) if total > 0.0 => self.cost = Some(total),
            _ => {}
        }
    }
}

fn select<'a>(event: &'a Value, paths: impl IntoIterator<Item = &'a String>) -> impl Iterator<Item = &'a Value> {
    paths.into_iter().flat_map(|path| at(event, path))
}

fn at<'a>(value: &'a Value, path: &str) -> Vec<&'a Value> {
    let Some((head, rest)) = path.split_once("/*") else { return value.pointer(path).into_iter().collect() };
    match value.pointer(head) {
        Some(Value::Array(items)) => items.iter().flat_map(|item| at(item, rest)).collect(),
        Some(Value::Object(items)) => items.values().flat_map(|item| at(item, rest)).collect(),
        _ => Vec::new(),
    }
}
