//! Reads what an agent says about its turn from the lines of JSON that it prints.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use crate::result::round::Tokens;

/// The most commands kept of one turn, and the most bytes of each.
const MOST_COMMANDS: usize = 5_000;
const LONGEST_COMMAND: usize = 16 << 10;

/// Where one kind of event holds what. Every path is a JSON pointer in which `*` stands for every item.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Reading {
    /// The values that tell this kind of event.
    when: BTreeMap<String, Value>,
    session: Option<String>,
    command: Vec<String>,
    /// The agent's last word, whole or in parts.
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

/// What an agent has said about its turn.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Account {
    /// The name under which its conversation can be resumed.
    pub session: Option<String>,
    pub commands: BTreeSet<String>,
    pub answer: Option<String>,
    pub error: Option<String>,
    pub tokens: Option<Tokens>,
    pub cost: Option<f64>,
}

impl Account {
    /// Takes in one line of output. What is no JSON says nothing.
    pub(super) fn read(&mut self, line: &[u8], readings: &[Reading]) {
        let Ok(event) = serde_json::from_slice::<Value>(line) else { return };
        let applies = |reading: &&Reading| reading.when.iter().all(|(path, value)| event.pointer(path) == Some(value));
        for reading in readings.iter().filter(applies) {
            self.read_words(&event, reading);
            self.read_figures(&event, reading);
        }
    }

    fn read_words(&mut self, event: &Value, reading: &Reading) {
        let text = |path: &Option<String>| select(event, path).find_map(Value::as_str).map(str::to_owned);
        // It comes back as an argument, where it must not read as a flag.
        let session = text(&reading.session).filter(|name| name.starts_with(char::is_alphanumeric));
        self.session = self.session.take().or(session);
        self.error = text(&reading.error).or(self.error.take());
        self.answer = text(&reading.answer).or(self.answer.take());
        if let Some(part) = text(&reading.answer_part) {
            self.answer.get_or_insert_default().push_str(&part);
        }
        for command in select(event, &reading.command).take(MOST_COMMANDS.saturating_sub(self.commands.len())) {
            let mut command = command.as_str().map_or_else(|| command.to_string(), str::to_owned);
            command.truncate(command.floor_char_boundary(LONGEST_COMMAND));
            self.commands.insert(command);
            // What it said before it acted was not its last word.
            self.answer = None;
        }
    }

    fn read_figures(&mut self, event: &Value, reading: &Reading) {
        let sum = |paths| select(event, paths).filter_map(Value::as_u64).reduce(u64::saturating_add);
        let counts = [&reading.input, &reading.cached, &reading.output, &reading.total].map(sum);
        if counts.iter().any(Option::is_some) {
            let [input, cached, output, total] = counts.map(Option::unwrap_or_default);
            let output = output.max(total.saturating_sub(input));
            self.tokens = Some(self.tokens.unwrap_or_default() + Tokens { input, cached, output });
        }
        for cost in select(event, &reading.cost).filter_map(Value::as_f64).filter(|cost| *cost >= 0.0) {
            *self.cost.get_or_insert_default() += cost;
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

#[cfg(test)]
mod tests {
    use super::super::preset::Preset;
    use super::*;

    fn account(preset: &str, output: &str) -> Account {
        let readings = Preset::named(preset, &toml::Table::new()).unwrap().events;
        let mut account = Account::default();
        output.lines().for_each(|line| account.read(line.as_bytes(), &readings));
        account
    }

    #[test]
    fn each_agent_gives_the_same_account_of_the_same_turn() {
        for (preset, output) in [
            ("codex", include_str!("../../tests/formats/agent/codex.jsonl")),
            ("claude", include_str!("../../tests/formats/agent/claude.jsonl")),
            ("gemini", include_str!("../../tests/formats/agent/gemini.jsonl")),
            ("opencode", include_str!("../../tests/formats/agent/opencode.jsonl")),
        ] {
            let Account { session, commands, answer, tokens, .. } = account(preset, output);
            assert_eq!(session.as_deref(), Some("s1"), "{preset}");
            assert_eq!(commands, ["ls".to_owned()].into(), "{preset}");
            assert_eq!(answer.as_deref(), Some("All done."), "{preset}");
            assert_eq!(tokens, Some(Tokens { input: 300, cached: 100, output: 20 }), "{preset}");
        }
    }

    #[test]
    fn nonsense_says_nothing() {
        let output = "text\n[1]\n{\"session\":\"--flag\",\"cost\":-1,\"usage\":{\"input_tokens\":\"many\"}}\n{";
        assert_eq!(account("command", output), Account::default());
    }
}
