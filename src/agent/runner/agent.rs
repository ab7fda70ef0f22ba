//! An agent program, ready to run turns.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_system::files;
use fidelis_system::process::{Job, Mechanism};

use super::events::{Figure, Report};
use super::mentions::Mentions;
use super::preset::{COMMAND, Preset, Sandbox};
use super::price::{Price, Prices};
use super::turn::{Conversation, Turn, TurnResult, fidelis_path};
use crate::result::round::Spending;

/// The most bytes of a turn's output that are logged, so that a runaway agent cannot fill the disk.
const MAX_LOG_BYTES: usize = 64 << 20;

/// A program that takes prompts.
pub(crate) struct Agent {
    pub name: String,
    /// The user's shell line, in place of the preset's command.
    line: Option<String>,
    preset: Preset,
    prices: Prices,
}

impl Agent {
    /// The agent for a preset or for a shell line. `role` names it in errors, and `overrides` is `[loop.agents]`.
    pub(crate) fn new(
        role: &str,
        preset: Option<&str>,
        line: Option<&str>,
        overrides: &toml::Table,
        prices: &Prices,
    ) -> Result<Self> {
        let name = match (preset, line.filter(|line| !line.trim().is_empty())) {
            (Some(name), None) if name != COMMAND => name,
            (None, Some(_)) => COMMAND,
            _ => return Err(Error::Usage(format!("{role} needs either an agent, such as codex, or a command"))),
        };
        let preset = Preset::named(name, overrides)?;
        // A program given by path is looked up from the workspace when it runs.
        if let Some(program) = preset.words(&[]).first().filter(|program| !program.contains(std::path::is_separator)) {
            let advice = "install it, or give its path under [loop.agents] in fidelis.toml";
            which::which(program).map_err(|_| Error::Unavailable(format!("{program} is not on PATH; {advice}")))?;
        }
        Ok(Self { name: name.into(), line: line.map(Into::into), preset, prices: prices.clone() })
    }

    /// Whether a turn with `model` can be expected to have a cost.
    pub(crate) fn has_cost(&self, model: Option<&str>) -> bool {
        self.preset.reports_cost() || self.preset.reports_tokens() && Price::of(&self.prices, model).is_some()
    }

    /// Whether the agent has a sandbox of its own that must be turned off under `mechanism`.
    pub(crate) fn loses_sandbox_under(&self, mechanism: Mechanism) -> bool {
        self.preset.sandbox().is_some() && !mechanism.allows_nested_sandbox()
    }

    /// Runs one turn. `on_new_session` is called as soon as the agent reports a new conversation.
    pub(crate) fn run(
        &self,
        turn: &Turn,
        conversation: &mut Conversation,
        mut on_new_session: impl FnMut(&Conversation),
    ) -> Result<TurnResult> {
        let mentions = Mentions::new(self.preset.mention.as_deref(), turn.pictures)?;
        let job = self.job(turn, &mentions, conversation.session.as_deref())?;
        let log_path = turn.record.join("output.txt");
        let mut log = File::options().create(true).append(true).open(&log_path).map_err(Error::write(&log_path))?;
        let (mut report, mut logged) = (Report::default(), 0);
        let finished = job.watch(|line| {
            logged += line.len();
            if logged < MAX_LOG_BYTES {
                // A full disk is reported by the next write that matters.
                let _ = log.write_all(line);
            }
            report.read(line, &self.preset.events, &self.preset.cumulative);
            if report.session.is_some() && report.session != conversation.session {
                *conversation = Conversation { session: report.session.clone(), ..Conversation::default() };
                on_new_session(conversation);
            }
        })?;
        log.write_all(finished.stderr.as_bytes()).map_err(Error::write(&log_path))?;
        let spending = self.spending(&report, turn.model, conversation);
        Ok(TurnResult { finished, report, spending })
    }

    fn job(&self, turn: &Turn, mentions: &Mentions, session: Option<&str>) -> Result<Job> {
        let text = |path: &Path| path.display().to_string();
        let pictures = || turn.pictures.iter().map(|picture| text(picture));
        let prompt = [std::slice::from_ref(&turn.prompt), &mentions.lines].concat().join("\n") + "\n";
        let prompt_file = turn.record.join("prompt.md");
        files::write(&prompt_file, &prompt)?;

        let mut values = vec![("{prompt}", text(&prompt_file)), ("{notes}", text(turn.notes))];
        values.push(("{fidelis}", text(&fidelis_path())));
        values.extend(turn.model.map(|model| ("{model}", model.to_owned())));
        values.extend(session.map(|session| ("{session}", session.to_owned())));
        values.extend(pictures().map(|picture| ("{picture}", picture)));
        let folders = turn.folders.iter().map(AsRef::as_ref).chain(mentions.folder());
        values.extend(folders.map(|folder| ("{folder}", text(folder))));
        let mut confinement = turn.confinement.clone();
        match self.preset.sandbox() {
            Some(sandbox) if self.loses_sandbox_under(confinement.mechanism) => {
                values.push(("{sandbox}", sandbox.off.clone()));
                confinement.write_limit = Some(folders_to_write(sandbox)?);
            }
            sandbox => values.extend(sandbox.map(|sandbox| ("{sandbox}", sandbox.on.clone()))),
        }
        values.extend(turn.arguments.iter().map(|word| ("{argument}", word.clone())));
        let job = match &self.line {
            Some(line) => Job::shell(line),
            None => Job::default().args(self.preset.words(&values)),
        };
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        let folders = fidelis_path().parent().map(PathBuf::from).into_iter().chain(std::env::split_paths(&search_path));
        let job = job
            .env("PATH", std::env::join_paths(folders).unwrap_or(search_path.clone()))
            .env("FIDELIS_PROMPT", &prompt_file)
            .env("FIDELIS_PICTURES", pictures().collect::<Vec<_>>().join("\n"))
            .env("FIDELIS_MODEL", turn.model.unwrap_or_default())
            .env("FIDELIS_SESSION", session.unwrap_or_default())
            .env("FIDELIS_NOTES", turn.notes);
        let job = turn.environment.iter().fold(job, |job, (name, value)| job.env(name, value));
        Ok(job.folder(turn.workspace).input(prompt).time_limit(turn.time_limit).confined(&confinement))
    }

    /// The tokens and cost of this turn alone. The user's prices take precedence over the cost that the agent reports.
    fn spending(&self, report: &Report, model: Option<&str>, conversation: &mut Conversation) -> Spending {
        let (mut tokens, mut cost) = (report.tokens, report.cost);
        if self.preset.cumulative.contains(&Figure::Tokens) {
            tokens = tokens.map(|total| total.since(std::mem::replace(&mut conversation.tokens, total)));
        }
        if self.preset.cumulative.contains(&Figure::Cost) {
            // A total that fell was reset by the agent.
            let gain = |total: f64, before: f64| if total < before { total } else { total - before };
            cost = cost.map(|total| gain(total, std::mem::replace(&mut conversation.cost, total)));
        }
        let priced = Price::of(&self.prices, model).zip(tokens).map(|(price, tokens)| price.cost(tokens));
        Spending { tokens, cost: priced.or(cost), ..Spending::default() }
    }
}

/// Where an agent whose own sandbox is off may write, apart from its workspace.
fn folders_to_write(sandbox: &Sandbox) -> Result<Vec<PathBuf>> {
    let state = sandbox.state_folder();
    if let Some(folder) = &state {
        fs::create_dir_all(folder).map_err(Error::write(folder))?;
    }
    Ok(state.into_iter().chain([std::env::temp_dir(), "/tmp".into(), "/dev".into()]).collect())
}
