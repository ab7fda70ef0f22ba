//! How an agent is run: data that is built in, and that a suite can override key by key.

use serde::Deserialize;

use super::events::Reading;
use crate::error::{Error, Result};

/// The built-in presets, as `fidelis loop --presets` prints them.
pub(crate) const PRESETS: &str = include_str!("presets.toml");

/// The preset that reads the output of a user's own command.
pub(super) const COMMAND: &str = "command";

const PLACEHOLDERS: [&str; 8] =
    ["{model}", "{session}", "{picture}", "{folder}", "{argument}", "{prompt}", "{notes}", "{fidelis}"];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Preset {
    /// Groups of words, the program first.
    command: Vec<String>,
    /// A line that is added to the prompt for each picture.
    pub mention: Option<String>,
    /// The figures that it reports for the whole conversation, not for the turn.
    pub cumulative: Vec<Figure>,
    pub events: Vec<Reading>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Figure {
    Tokens,
    Cost,
}

impl Preset {
    /// The preset `name`, with the keys that `overrides` has for it.
    pub(super) fn named(name: &str, overrides: &toml::Table) -> Result<Self> {
        let built_in: toml::Table = PRESETS.parse().map_err(|cause| Error::input("the built-in presets", cause))?;
        let layers: Vec<_> = [&built_in, overrides].into_iter().filter_map(|all| all.get(name)?.as_table()).collect();
        if layers.is_empty() {
            let known = built_in.keys().chain(overrides.keys()).filter(|known| *known != COMMAND);
            let known = known.cloned().collect::<Vec<_>>().join(", ");
            return Err(Error::Usage(format!("no agent is called {name:?}; name one of {known}, or give a command")));
        }
        let fault = |cause: &str| Error::input(format!("[loop.agents.{name}] in fidelis.toml"), cause);
        let keys: toml::Table = layers.into_iter().flat_map(|layer| layer.clone()).collect();
        let preset: Self = keys.try_into().map_err(|cause| fault(&format!("{cause}").trim().replace('\n', " ")))?;
        if let Some(group) = preset.command.iter().find(|group| shlex::split(group).is_none()) {
            return Err(fault(&format!("a quote in {group:?} is not closed; close it")));
        }
        if name != COMMAND && preset.words(&[]).is_empty() {
            return Err(fault("it names no program; add command = [\"program --flag\"]"));
        }
        Ok(preset)
    }

    /// The program and its arguments, given each value with its placeholder. A value is never split or read again.
    pub(super) fn words(&self, values: &[(&str, String)]) -> Vec<String> {
        let mut words = Vec::new();
        for group in &self.command {
            let parts = shlex::split(group).unwrap_or_default();
            let Some(placeholder) = PLACEHOLDERS.into_iter().find(|placeholder| group.contains(placeholder)) else {
                words.extend(parts);
                continue;
            };
            for (_, value) in values.iter().filter(|(name, _)| *name == placeholder) {
                words.extend(parts.iter().map(|part| fill(part, (placeholder, value), values)));
            }
        }
        words
    }

    pub(super) fn reports_cost(&self) -> bool {
        self.events.iter().any(|reading| reading.cost.is_some())
    }

    pub(super) fn reports_tokens(&self) -> bool {
        self.events.iter().any(|reading| !reading.input.is_empty())
    }
}

/// `word` with the group's own placeholder as `own` has it, and any other as the first of its `values`.
fn fill(word: &str, own: (&str, &str), values: &[(&str, String)]) -> String {
    let known = || [own].into_iter().chain(values.iter().map(|(name, value)| (*name, value.as_str())));
    let filled = |piece: &str| {
        let found = known().find_map(|(name, value)| Some(format!("{}{value}", piece.strip_suffix(name)?)));
        found.unwrap_or_else(|| piece.to_owned())
    };
    word.split_inclusive('}').map(filled).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn preset(name: &str, overrides: &str) -> Result<Preset> {
        Preset::named(name, &overrides.parse().unwrap())
    }

    #[test]
    fn groups_are_given_once_a_value() {
        let values = [("{session}", "s"), ("{picture}", "a {session}.png"), ("{picture}", "$(b).png")];
        let words = preset("codex", "").unwrap().words(&values.map(|(name, value)| (name, value.to_owned())));
        assert_eq!(words[6..], ["resume", "s", "--image=a {session}.png", "--image=$(b).png", "-"]);
    }

    #[test]
    fn every_preset_starts_its_own_program() {
        for name in ["codex", "claude", "gemini", "opencode", "aider"] {
            assert_eq!(preset(name, "").unwrap().words(&[])[0], name);
        }
    }

    #[test]
    fn an_override_keeps_the_other_keys() {
        let codex = preset("codex", "codex.command = ['mine', '{prompt} {notes}/x']").unwrap();
        assert_eq!(codex.words(&[("{prompt}", "p".into()), ("{notes}", "n".into())]), ["mine", "p", "n/x"]);
        assert!(codex.reports_tokens());
    }

    #[test]
    fn mistakes_are_named() {
        for (name, overrides, message) in [
            ("codx", "", "aider, claude, codex"),
            ("mine", "mine.comand = []", "unknown field `comand`"),
            ("mine", "mine.command = []", "names no program"),
            ("mine", "mine.command = ['a \"b']", "not closed"),
        ] {
            let error = preset(name, overrides).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
