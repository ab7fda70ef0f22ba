//! How an agent is run: data that is built in, and that a suite can override key by key.

use std::path::PathBuf;

use fidelis_core::error::{Error, Result};
use serde::Deserialize;

use super::events::{EventRule, Figure};

/// The built-in presets, as `fidelis loop --presets` prints them.
pub(crate) const PRESETS: &str = include_str!("presets.toml");

/// The preset that reads the output of a user's own command.
pub(crate) const COMMAND: &str = "command";

const PLACEHOLDERS: [&str; 9] =
    ["{model}", "{session}", "{picture}", "{folder}", "{argument}", "{prompt}", "{notes}", "{fidelis}", "{sandbox}"];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Preset {
    /// Groups of words, the program first.
    command: Vec<String>,
    /// A line that is added to the prompt for each picture.
    pub mention: Option<String>,
    /// The figures that the agent reports as running totals of the whole conversation.
    pub cumulative: Vec<Figure>,
    pub events: Vec<EventRule>,
    sandbox: Option<Sandbox>,
}

/// How to switch an agent's own sandbox.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sandbox {
    /// The values of `{sandbox}`.
    pub on: String,
    pub off: String,
    /// The folder in the user's home where the agent keeps its login and conversations.
    state: PathBuf,
    /// The environment variable that overrides `state`.
    state_variable: Option<String>,
}

impl Sandbox {
    pub(crate) fn state_folder(&self) -> Option<PathBuf> {
        let chosen = self.state_variable.as_ref().and_then(std::env::var_os).filter(|folder| !folder.is_empty());
        chosen.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(&self.state)))
    }
}

impl Preset {
    /// The preset `name`, with the keys that `overrides` has for it.
    pub(crate) fn named(name: &str, overrides: &toml::Table) -> Result<Self> {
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

    /// The program and its arguments, with `values` in place of their placeholders. A value is never split into words
    /// or searched for more placeholders.
    pub(crate) fn words(&self, values: &[(&str, String)]) -> Vec<String> {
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

    /// The agent's own sandbox, if the command lets fidelis switch it.
    pub(crate) fn sandbox(&self) -> Option<&Sandbox> {
        self.sandbox.as_ref().filter(|_| self.command.iter().any(|group| group.contains("{sandbox}")))
    }

    pub(crate) fn reports_cost(&self) -> bool {
        self.events.iter().any(|rule| rule.cost.is_some())
    }

    pub(crate) fn reports_tokens(&self) -> bool {
        self.events.iter().any(|rule| !rule.input.is_empty())
    }
}

/// Fills in `word`: the group's own placeholder from `own`, and any other from its first entry in `values`.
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
    use crate::agent::runner::events::Report;
    use crate::result::round::Tokens;

    fn preset(name: &str, overrides: &str) -> Result<Preset> {
        Preset::named(name, &overrides.parse().unwrap())
    }

    fn report(name: &str, output: &str) -> Report {
        let (preset, mut report) = (preset(name, "").unwrap(), Report::default());
        output.lines().for_each(|line| report.read(line.as_bytes(), &preset.events, &preset.cumulative));
        report
    }

    #[test]
    fn each_agent_gives_the_same_report_of_the_same_turn() {
        for (preset, output) in [
            ("codex", include_str!("../../../tests/formats/agent/codex.jsonl")),
            ("claude", include_str!("../../../tests/formats/agent/claude.jsonl")),
            ("gemini", include_str!("../../../tests/formats/agent/gemini.jsonl")),
            ("opencode", include_str!("../../../tests/formats/agent/opencode.jsonl")),
        ] {
            let Report { session, commands, answer, tokens, .. } = report(preset, output);
            assert_eq!(session.as_deref(), Some("s1"), "{preset}");
            assert_eq!(commands, ["ls".to_owned()].into(), "{preset}");
            assert_eq!(answer.as_deref(), Some("All done."), "{preset}");
            assert_eq!(tokens, Some(Tokens { input: 300, cached: 100, output: 20 }), "{preset}");
        }
    }

    #[test]
    fn malformed_output_reports_nothing() {
        let output = "text\n[1]\n{\"session\":\"--flag\",\"cost\":-1,\"usage\":{\"input_tokens\":\"many\"}}\n{";
        assert_eq!(report("command", output), Report::default());
    }

    #[test]
    fn claude_code_errors_are_read_from_the_result() {
        for (fields, error) in [
            (r#""is_error":true,"result":"Not logged in""#, Some("Not logged in")),
            (r#""is_error":true,"errors":["No such session"]"#, Some("No such session")),
            (r#""is_error":false,"result":"Done""#, None),
        ] {
            assert_eq!(report("claude", &format!(r#"{{"type":"result",{fields}}}"#)).error.as_deref(), error);
        }
    }

    #[test]
    fn aider_has_no_side_effect_left_to_say_yes_to() {
        let words = preset("aider", "").unwrap().words(&[]);
        for question in ["check-update", "analytics", "detect-urls", "show-release-notes", "show-model-warnings", "git"]
        {
            assert!(words.contains(&format!("--no-{question}")), "{question}");
        }
    }

    #[test]
    fn a_command_without_the_placeholder_keeps_its_own_sandbox() {
        assert!(preset("codex", "").unwrap().sandbox().is_some());
        assert!(preset("codex", "codex.command = ['codex exec -s read-only']").unwrap().sandbox().is_none());
    }

    #[test]
    fn groups_are_given_once_a_value() {
        let values = [("{session}", "s"), ("{picture}", "a {session}.png"), ("{picture}", "$(b).png")];
        let words = preset("codex", "").unwrap().words(&values.map(|(name, value)| (name, value.to_owned())));
        assert_eq!(words[4..], ["resume", "s", "--image=a {session}.png", "--image=$(b).png", "-"]);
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
