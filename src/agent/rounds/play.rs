//! The rounds of a loop: the builder's turn, the check, the reviewers, the ledger.

use std::time::{Instant, SystemTime};
use std::{fs, thread};

use fidelis_core::error::{Error, Result};
use fidelis_core::result::Verdict;
use fidelis_system::process::{Ending, interrupt};

use super::outcome::{End, EndCheck};
use super::plan::Plan;
use super::referee::{self, Referee};
use super::state::State;
use super::{progress, prompt, review, store};
use crate::agent::runner::{Conversation, Turn, TurnResult};
use crate::agent::served_check;
use crate::agent::workspace::{read_untrusted, suspicious};
use crate::report;
use crate::result::round::{Flag, FlagKind, Ledger, Outcome, Round, Spending};
use crate::suite::Coverage;
use crate::suite::DISPUTE_FILE;

/// The most bytes of a dispute that go into the ledger.
const MAX_DISPUTE_BYTES: u64 = 4_000;
/// The most commands of one turn that are flagged. More would only bury the other warnings.
const MAX_FLAGGED_COMMANDS: usize = 5;
/// The most bytes of a flagged command that its warning quotes.
const MAX_FLAGGED_BYTES: usize = 200;
/// The shell's exit codes for a command that it cannot run, or cannot find.
const NOT_RUN: [Ending; 2] = [Ending::Exit(126), Ending::Exit(127)];

/// A loop under way.
pub(super) struct Loop<'a> {
    pub plan: &'a Plan,
    pub referee: Referee<'a>,
    pub state: State,
    pub say: &'a (dyn Fn(&str) + Sync),
}

impl Loop<'_> {
    pub(super) fn until_end(&mut self) -> Result<End> {
        // A resumed loop may have passed already, but the workspace can have changed since.
        let mut is_accepted = self.is_accepted() && self.referee.check(Vec::new(), Coverage::EveryView)?.passed();
        let mut dispute = None;
        loop {
            let Self { plan, referee, state, say } = self;
            if let Some(end) = (EndCheck { plan, referee, state, say: *say }).end(is_accepted, dispute)? {
                return Ok(end);
            }
            let before = self.dispute();
            self.round()?;
            is_accepted = self.is_accepted();
            // An unchanged dispute belongs to an earlier loop, or the user answered it by resuming.
            dispute = self.dispute().filter(|now| before.as_ref() != Some(now)).map(|(_, text)| text);
        }
    }

    fn is_accepted(&self) -> bool {
        self.state.ledger.rounds.last().is_some_and(Round::is_accepted)
    }

    /// Plays one round. The cost of an interrupted round is added to its replay.
    fn round(&mut self) -> Result<()> {
        let (number, began) = (self.state.ledger.rounds.len() as u32 + 1, Instant::now());
        let played = self.play(number, began);
        let checks = self.referee.take_count();
        self.spend(Spending { checks, seconds: began.elapsed().as_millis() as f64 / 1e3, ..Spending::default() });
        if let Ok(Some(round)) = &played {
            let round = Round { spending: std::mem::take(&mut self.state.resume.unfinished), ..round.clone() };
            report::ledger::round(&round).iter().for_each(|line| (self.say)(line));
            self.state.ledger.rounds.push(round);
        }
        self.save()?;
        played.map(drop)
    }

    fn play(&mut self, number: u32, began: Instant) -> Result<Option<Round>> {
        let plan = self.plan;
        let before = plan.workspace.fingerprint()?;
        let result = self.build(number)?;
        self.spend(result.spending);
        self.flag_suspicious_commands(number, &result);
        let fixed = if plan.settings.fix && !interrupt::requested() { self.referee.fix()? } else { None };
        let fixed = fixed.map(|figures| {
            let [before, after] = figures.map(fidelis_core::terminal::distance);
            format!("After the builder's turn, `fidelis fix` edited the CSS: distance {before} to {after}.")
        });
        fixed.iter().for_each(|line| (self.say)(line));
        let snapshot = plan.workspace.capture()?;
        plan.store.save_snapshot(&number.to_string(), &snapshot)?;
        if interrupt::requested() {
            return Ok(None);
        }
        if snapshot == before {
            self.after_idle_turn(&result)?;
        }
        let model = plan.settings.model_at(self.state.resume.level).map(Into::into);
        let mut round = Round { round: number, model, failure: result.failure(), ..Round::default() };
        if self.referee.tampering().is_none() {
            self.judge(&mut round, began)?;
            fixed.iter().for_each(|line| self.state.resume.feedback.check.insert_str(0, &format!("{line}\n")));
        }
        Ok(Some(round).filter(|_| !interrupt::requested()))
    }

    /// The builder's turn, during which its requests for a check are answered.
    fn build(&mut self, number: u32) -> Result<TurnResult> {
        let Self { plan, referee, state, .. } = self;
        let resume = state.resume.clone();
        let mut environment = Vec::from(plan.address.environment());
        let materials = plan.reach.materials.iter().map(|path| path.display().to_string()).collect::<Vec<_>>();
        environment.extend([("FIDELIS_ROUND", number.to_string()), ("FIDELIS_MATERIALS", materials.join("\n"))]);
        let turn = Turn {
            prompt: prompt::builder(plan, &state.ledger, &resume.feedback, resume.conversation.session.is_some())?,
            pictures: &resume.feedback.pictures,
            model: plan.settings.model_at(resume.level),
            arguments: &plan.settings.agent_args,
            workspace: &plan.workspace.root,
            folders: &plan.folders(),
            notes: &plan.store.notes(),
            record: plan.store.round(number),
            environment,
            confinement: &plan.confinement,
            time_limit: plan.settings.turn_time(state.ledger.total.seconds),
        };
        let mut listener = plan.address.listen()?;
        let mut conversation = resume.conversation.clone();
        // Saved at once, so that a loop killed in its first round still resumes the conversation.
        let remember = |conversation: &Conversation| {
            state.resume.conversation = conversation.clone();
            let _ = plan.store.save(state);
        };
        let result = thread::scope(|scope| {
            let builder = scope.spawn(|| plan.builder.run(&turn, &mut conversation, remember));
            let mut served = Ok(());
            while !builder.is_finished() && served.is_ok() {
                served = listener.answer(|cases, coverage| referee.check(cases, coverage));
                thread::sleep(served_check::POLL);
            }
            drop(listener);
            served.and(builder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        state.resume.conversation = conversation;
        result
    }

    /// Handles a turn that changed nothing: the builder may never have started, or may have lost its conversation.
    fn after_idle_turn(&mut self, result: &TurnResult) -> Result<()> {
        if self.state.ledger.rounds.is_empty() && NOT_RUN.contains(&result.finished.ending) {
            let failure = result.failure().unwrap_or_default();
            return Err(Error::Usage(format!("the builder {failure}; it is run in the workspace, so check its path")));
        }
        let has_no_session = result.report.session.is_none() || self.state.ledger.rounds.is_empty();
        if matches!(result.finished.ending, Ending::Exit(1..)) && has_no_session {
            self.state.resume.conversation = Conversation::default();
        }
        Ok(())
    }

    /// The loop's own check, and if that passes the reviewers.
    fn judge(&mut self, round: &mut Round, began: Instant) -> Result<()> {
        let plan = self.plan;
        let run = self.referee.check(Vec::new(), Coverage::EveryView)?;
        round.standing = progress::standing(&run);
        self.state.resume.feedback = referee::feedback(&run, &plan.store.round(round.round + 1))?;
        if run.passed() && !plan.reviewers.is_empty() {
            // A new snapshot, because gates may have built something.
            let snapshot = plan.workspace.capture()?;
            let time = plan.settings.turn_time(self.state.ledger.total.seconds + began.elapsed().as_secs_f64());
            let spending;
            (round.reviews, spending) = review::all(plan, round.round, &snapshot, time)?;
            self.spend(spending);
        }
        Ok(())
    }

    fn flag_suspicious_commands(&mut self, round: u32, result: &TurnResult) {
        let Plan { workspace, reach, confinement, .. } = self.plan;
        let is_hidden = confinement.hides();
        let flag = |command: &String| {
            let named = suspicious::forbidden_word(command, &workspace.root, &reach.urls, &is_hidden)?;
            let message = format!(
                "the builder reached for {named}: {}",
                &command[..command.floor_char_boundary(MAX_FLAGGED_BYTES)]
            );
            Some(Flag { round, kind: FlagKind::Reached, message })
        };
        self.state.ledger.flags.extend(result.report.commands.iter().filter_map(flag).take(MAX_FLAGGED_COMMANDS));
    }

    /// The dispute in the workspace, with the time at which it was written.
    fn dispute(&self) -> Option<(SystemTime, String)> {
        let path = self.plan.workspace.root.join(DISPUTE_FILE);
        Some((fs::symlink_metadata(&path).ok()?.modified().ok()?, read_untrusted(&path, MAX_DISPUTE_BYTES)?))
    }

    fn spend(&mut self, spending: Spending) {
        self.state.resume.unfinished = self.state.resume.unfinished + spending;
    }

    /// Brings the ledger's summary up to date, and writes the ledger and the report.
    pub(super) fn save(&mut self) -> Result<()> {
        let State { ledger, resume } = &mut self.state;
        ledger.total = ledger.rounds.iter().map(|round| round.spending).sum::<Spending>() + resume.unfinished;
        ledger.best = progress::best_and_last_gain(ledger).0;
        ledger.score = ledger.standing().score;
        ledger.verdict = Verdict::of(matches!(ledger.outcome, Some(Outcome::Converged | Outcome::Improved)));
        self.plan.store.save(&self.state)?;
        let root = &self.plan.address.suite;
        // An older ledger that cannot be read is no reason to stop this loop.
        let ledgers = store::ledgers(root).unwrap_or_else(|_| vec![self.state.ledger.clone()]);
        self.state.ledger.report = Some(store::write_report(root, &ledgers, None)?);
        Ok(())
    }

    pub(super) fn finish(mut self, end: End) -> Result<Ledger> {
        (self.state.ledger.outcome, self.state.ledger.reason) = (Some(end.outcome), end.reason);
        self.save()?;
        Ok(self.state.ledger)
    }
}
