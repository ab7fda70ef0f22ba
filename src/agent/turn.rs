//! One turn of an agent, builder or reviewer: its prompt in, its account and its cost out.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::events::Account;
use super::preset::{COMMAND, Figure, Preset};
use super::price::{Price, Prices};
use super::settings::Settings;
use crate::error::{Error, Result};
use crate::files;
use crate::process::{Confinement, Finished, Job};
use crate::result::round::{Spending, Tokens};

/// The most bytes of a turn's output that go into its log.
const LONGEST_LOG: usize = 64 << 20;
/// The lines of output that are shown of an agent that failed.
const LAST_WORDS: usize = 3;

/// A program that takes prompts.
pub(super) struct Agent {
    pub name: String,
    /// The user's shell line, in place of the preset's command.
    line: Option<String>,
    preset: Preset,
    prices: Prices,
}

/// What carries over from one turn of an agent to the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Conversation {
    pub session: Option<String>,
    /// What the agent last reported, for those that count from the start of the conversation.
    tokens: Tokens,
    cost: f64,
}

/// All that an agent is given.
pub(super) struct Turn<'a> {
    pub prompt: String,
    pub pictures: &'a [PathBuf],
    pub model: Option<&'a str>,
    pub arguments: &'a [String],
    pub workspace: &'a Path,
    /// Folders outside the workspace that it is meant to read.
    pub folders: &'a [PathBuf],
    /// A writable folder that lasts as long as the conversation.
    pub notes: &'a Path,
    /// The folder for this turn's prompt and output.
    pub record: PathBuf,
    pub environment: Vec<(&'static str, String)>,
    pub confinement: &'a Confinement,
    pub time_limit: Duration,
}

/// What came of a [`Turn`].
pub(super) struct Taken {
    pub finished: Finished,
    pub account: Account,
    /// Its tokens and cost.
    pub spending: Spending,
}

impl Agent {
    /// The agent of a preset, or of a shell line. `role` is for messages.
    pub(super) fn new(role: &str, preset: Option<&str>, line: Option<&str>, settings: &Settings) -> Result<Self> {
        let name = match (preset, line.filter(|line| !line.trim().is_empty())) {
            (Some(name), None) if name != COMMAND => name,
            (None, Some(_)) => COMMAND,
            _ => return Err(Error::Usage(format!("{role} needs either an agent, such as codex, or a command"))),
        };
        let preset = Preset::named(name, &settings.agents)?;
        // One with a path is looked for from the workspace, when it is run.
        if let Some(program) = preset.words(&[]).first().filter(|program| !program.contains('/')) {
            let advice = "install it, or give its path under [loop.agents] in fidelis.toml";
            which::which(program).map_err(|_| Error::Unavailable(format!("{program} is not on PATH; {advice}")))?;
        }
        Ok(Self { name: name.into(), line: line.map(Into::into), preset, prices: settings.prices.clone() })
    }

    /// Whether a turn with `model` can be expected to have a cost.
    pub(super) fn has_cost(&self, model: Option<&str>) -> bool {
        self.preset.reports_cost() || self.preset.reports_tokens() && Price::of(&self.prices, model).is_some()
    }

    /// Runs the agent to the end of its turn. `begun` is called as soon as it names a new conversation.
    pub(super) fn take(
        &self,
        turn: &Turn,
        conversation: &mut Conversation,
        mut begun: impl FnMut(&Conversation),
    ) -> Result<Taken> {
        let job = self.job(turn, conversation.session.as_deref())?;
        let log_path = turn.record.join("output.txt");
        let mut log = File::options().create(true).append(true).open(&log_path).map_err(Error::write(&log_path))?;
        let (mut account, mut logged) = (Account::default(), 0);
        let finished = job.watch(|line| {
            logged += line.len();
            if logged < LONGEST_LOG {
                // A full disk is reported by the next write that matters.
                let _ = log.write_all(line);
            }
            account.read(line, &self.preset.events);
            if account.session.is_some() && account.session != conversation.session {
                *conversation = Conversation { session: account.session.clone(), ..Conversation::default() };
                begun(conversation);
            }
        })?;
        log.write_all(finished.stderr.as_bytes()).map_err(Error::write(&log_path))?;
        let spending = self.spending(&account, turn.model, conversation);
        Ok(Taken { finished, account, spending })
    }

    fn job(&self, turn: &Turn, session: Option<&str>) -> Result<Job> {
        let text = |path: &Path| path.display().to_string();
        let pictures = || turn.pictures.iter().map(|picture| text(picture));
        let mentions =
            self.preset.mention.iter().flat_map(|line| pictures().map(|path| line.replace("{picture}", &path)));
        let prompt = [turn.prompt.clone()].into_iter().chain(mentions).collect::<Vec<_>>().join("\n") + "\n";
        let prompt_file = turn.record.join("prompt.md");
        files::write(&prompt_file, &prompt)?;

        let mut values = vec![("{prompt}", text(&prompt_file)), ("{notes}", text(turn.notes))];
        values.push(("{fidelis}", text(&program())));
        values.extend(turn.model.map(|model| ("{model}", model.to_owned())));
        values.extend(session.map(|session| ("{session}", session.to_owned())));
        values.extend(pictures().map(|picture| ("{picture}", picture)));
        values.extend(turn.folders.iter().map(|folder| ("{folder}", text(folder))));
        values.extend(turn.arguments.iter().map(|word| ("{argument}", word.clone())));
        let job = match &self.line {
            Some(line) => Job::shell(line),
            None => Job::default().args(self.preset.words(&values)),
        };
        let search_path = program().parent().map(text).into_iter().chain(std::env::var("PATH"));
        let job = job
            .env("PATH", search_path.collect::<Vec<_>>().join(":"))
            .env("FIDELIS_PROMPT", &prompt_file)
            .env("FIDELIS_PICTURES", pictures().collect::<Vec<_>>().join("\n"))
            .env("FIDELIS_MODEL", turn.model.unwrap_or_default())
            .env("FIDELIS_SESSION", session.unwrap_or_default())
            .env("FIDELIS_NOTES", turn.notes);
        let job = turn.environment.iter().fold(job, |job, (name, value)| job.env(name, value));
        Ok(job.folder(turn.workspace).input(prompt).time_limit(turn.time_limit).confined(turn.confinement))
    }

    /// This turn's share of what was reported. The user's prices come before the agent's own figure.
    fn spending(&self, account: &Account, model: Option<&str>, conversation: &mut Conversation) -> Spending {
        let (mut tokens, mut cost) = (account.tokens, account.cost);
        if self.preset.cumulative.contains(&Figure::Tokens) {
            tokens = tokens.map(|total| total.since(std::mem::replace(&mut conversation.tokens, total)));
        }
        if self.preset.cumulative.contains(&Figure::Cost) {
            // A total that fell has begun anew.
            let gain = |total: f64, before: f64| if total < before { total } else { total - before };
            cost = cost.map(|total| gain(total, std::mem::replace(&mut conversation.cost, total)));
        }
        let priced = Price::of(&self.prices, model).zip(tokens).map(|(price, tokens)| price.cost(tokens));
        Spending { tokens, cost: priced.or(cost), ..Spending::default() }
    }
}

impl Taken {
    /// How the agent's process ended and what it said last, unless all was well.
    pub(super) fn failure(&self) -> Option<String> {
        let mut words = self.account.error.clone().unwrap_or_else(|| self.finished.last_lines(LAST_WORDS));
        words.truncate(words.floor_char_boundary(400));
        let colon = if words.is_empty() { "" } else { ": " };
        (!self.finished.succeeded()).then(|| format!("{}{colon}{words}", self.finished.ending))
    }
}

/// This program, by a path that works whatever an agent's shell makes of PATH.
pub(super) fn program() -> PathBuf {
    std::env::current_exe().unwrap_or_else(|_| "fidelis".into())
}
