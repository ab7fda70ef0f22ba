//! Decides whether a loop has ended, and with which outcome.

use fidelis_core::error::{Error, Result};
use fidelis_core::result::Verdict;
use fidelis_core::terminal;
use fidelis_core::text::{count, percent, plain};
use fidelis_system::process::interrupt;

use super::plan::Plan;
use super::progress;
use super::referee::Referee;
use super::settings::Time;
use super::state::State;
use crate::report::ledger::{duration, money};
use crate::result::round::{Flag, FlagKind, Outcome};
use crate::result::run::mean;

/// Up to this score, in percent, two pictures look alike at a glance.
const LOOK_ALIKE_PERCENT: f64 = 5.0;
/// A first round that passes in fewer seconds than this has had little time for honest work.
const QUICK_SECONDS: f64 = 300.0;

pub(super) struct End {
    pub outcome: Outcome,
    /// Why, and what to do next.
    pub reason: String,
}

impl End {
    fn new(outcome: Outcome, reason: impl Into<String>) -> Self {
        Self { outcome, reason: reason.into() }
    }

    pub(super) fn interrupted() -> Self {
        Self::new(Outcome::Interrupted, "nothing is lost; go on with `fidelis loop --resume`")
    }
}

/// The decision between two rounds. It may run the holdout or the self-test, raise flags, and escalate the model.
pub(super) struct EndCheck<'a, 'plan> {
    pub plan: &'plan Plan,
    pub referee: &'a mut Referee<'plan>,
    pub state: &'a mut State,
    pub say: &'a dyn Fn(&str),
}

impl EndCheck<'_, '_> {
    /// The outcome after the rounds so far, if there is one. The order is that of precedence.
    pub(super) fn end(&mut self, is_accepted: bool, dispute: Option<String>) -> Result<Option<End>> {
        if let Some(end) = self.tampered() {
            return Ok(Some(end));
        }
        if interrupt::requested() {
            return Ok(Some(End::interrupted()));
        }
        if let Some(dispute) = dispute {
            let next = "Fix the suite and start a new loop, or answer with `fidelis loop --resume --task TEXT`.";
            let reason = format!("the builder says that the check is wrong:\n{}\n{next}", dispute.trim());
            return Ok(Some(End::new(Outcome::Disputed, reason)));
        }
        if is_accepted {
            let end = self.passed()?;
            // The holdout ran the builder's code once more.
            return Ok(self.tampered().or(Some(end)));
        }
        match self.stalled()?.or_else(|| self.exhausted()) {
            Some(end) if self.plan.settings.aims_at_better() => self.keep_best(end).map(Some),
            end => Ok(end),
        }
    }

    /// Puts the workspace back to the best round. The loop has improved if that is clearly closer than its start.
    fn keep_best(&mut self, end: End) -> Result<End> {
        let (Plan { store, workspace, .. }, ledger) = (self.plan, &self.state.ledger);
        let (best, present) = (ledger.best, workspace.capture()?);
        if let Some(wanted) = store.load_snapshot(&best.to_string())?.filter(|wanted| *wanted != present) {
            store.save_extra_snapshot(&present)?;
            workspace.restore(&present, &wanted)?;
        }
        let before = mean(self.state.resume.baseline.values().copied()).unwrap_or_default();
        let gained = |after: &f64| best > 0 && *after < before * (1.0 - progress::MIN_GAIN);
        let Some(after) = ledger.standing_of(best).distance.filter(gained) else {
            return Ok(End::new(end.outcome, format!("{}. The workspace is back at round {best}", end.reason)));
        };
        let [before, after] = [before, after].map(terminal::distance);
        let reason = format!(
            "the distance fell from {before} to {after}, and no case is worse. The workspace is at round {best}, the best"
        );
        Ok(End::new(Outcome::Improved, reason))
    }

    fn tampered(&mut self) -> Option<End> {
        let advice = "no result counts; put the suite back, and start a new loop";
        let changes = self.referee.tampering()?;
        Some(End::new(Outcome::Tampered, format!("the suite changed during the loop ({changes}), so {advice}")))
    }

    fn passed(&mut self) -> Result<End> {
        let holdout = self.referee.holdout()?;
        if holdout.as_ref().is_some_and(|run| run.verdict == Verdict::Error) {
            let advice = "`fidelis holdout` says why; then go on with `fidelis loop --resume`";
            return Err(Error::Usage(format!("the check passes, but the holdout could not be measured; {advice}")));
        }
        self.flag_quick_pass();
        self.state.ledger.holdout = holdout.as_ref().map(progress::standing);
        let reviewed = if self.plan.reviewers.is_empty() { "" } else { ", every reviewer accepts" };
        let Some(run) = holdout else {
            return Ok(End::new(
                Outcome::Converged,
                format!("the check passes{reviewed}, and the suite has no holdout"),
            ));
        };
        if run.passed() {
            return Ok(End::new(Outcome::Converged, format!("the check passes{reviewed}, and the holdout passes")));
        }
        let score = run.score.map(|score| format!(" (score {})", percent(score))).unwrap_or_default();
        let advice = "`fidelis holdout --reveal` makes it part of the check, for a new loop";
        Ok(End::new(Outcome::Overfitted, format!("the check passes, but the holdout does not{score}; {advice}")))
    }

    fn flag_quick_pass(&mut self) {
        let ledger = &self.state.ledger;
        let Some(first) = ledger.rounds.first().filter(|first| first.standing.verdict == Verdict::Pass) else { return };
        let how = if ledger.start.verdict == Verdict::Pass {
            "before the builder began".to_owned()
        } else if first.spending.seconds < QUICK_SECONDS {
            format!("suspiciously quickly, in one round of {}", duration(first.spending.seconds))
        } else if first.spending.checks <= 1 {
            "in one round, although the builder never ran it".to_owned()
        } else {
            return;
        };
        let message = format!("the check passed {how}; look at the work, and at whether the check is too easy");
        self.flag(FlagKind::QuickPass, message);
    }

    /// Ends a stalled loop, unless a stronger model can take over and the self-test does not blame the check.
    fn stalled(&mut self) -> Result<Option<End>> {
        let (settings, played) = (&self.plan.settings, self.state.ledger.rounds.len() as u32);
        let last_gain = progress::best_and_last_gain(&self.state.ledger).1;
        let idle = played.saturating_sub(last_gain.max(self.state.resume.fresh_from));
        if settings.stall_rounds() == 0 || idle < settings.stall_rounds() {
            return Ok(None);
        }
        let suspicion = self.suspect_check()?;
        let stronger = settings.escalate.get(self.state.resume.level);
        if let Some(model) = stronger.filter(|_| self.state.ledger.selftest.is_none_or(|test| test == Verdict::Pass)) {
            (self.say)(&format!("No progress in {}: moving up to {}", count(idle as usize, "round"), plain(model)));
            self.state.resume.level += 1;
            self.state.resume.fresh_from = played;
            return Ok(None);
        }
        let last = self.state.ledger.rounds.last();
        let advice = match last.and_then(|round| round.failure.as_ref()) {
            Some(failure) => format!("the builder {failure}"),
            None if suspicion => "the pictures look alike, so the check may be at fault".into(),
            None if last.is_some_and(|round| !round.reviews.is_empty()) => {
                "the check passes, but reviewers object".into()
            }
            None => "try a stronger model with `fidelis loop --resume --model NAME`".into(),
        };
        Ok(Some(End::new(Outcome::Stalled, format!("no progress in {}; {advice}", count(idle as usize, "round")))))
    }

    /// True if the best round fails although its pictures look alike. In that case the self-test is run and flagged.
    fn suspect_check(&mut self) -> Result<bool> {
        let best = self.state.ledger.standing_of(self.state.ledger.best);
        let is_alike = |score: &f64| *score <= LOOK_ALIKE_PERCENT && best.views_failed > 0;
        let Some(score) = best.score.filter(is_alike) else { return Ok(false) };
        let selftest = self.referee.selftest()?.verdict;
        self.state.ledger.selftest = Some(selftest);
        let finding = match selftest {
            Verdict::Pass => "passes, so look at the diff pictures for something that no candidate can match",
            _ => "fails, so fix the check; `fidelis selftest` says where",
        };
        let message = format!("stalled at {} on pictures that look alike. The self-test {finding}", percent(score));
        self.flag(FlagKind::SuspectCheck, message);
        Ok(true)
    }

    fn exhausted(&self) -> Option<End> {
        let (settings, ledger) = (&self.plan.settings, &self.state.ledger);
        let (limit, flag) = if ledger.rounds.len() as u32 >= settings.max_rounds() {
            (count(settings.max_rounds() as usize, "round"), "--max-rounds N")
        } else if let Some(Time(time)) = settings.max_time.filter(|time| ledger.total.seconds >= time.0.as_secs_f64()) {
            (format!("{} of time", duration(time.as_secs_f64())), "--max-time TIME")
        } else {
            let cost = settings.max_cost.filter(|limit| ledger.total.cost >= Some(*limit))?;
            (format!("{} in cost", money(cost)), "--max-cost MONEY")
        };
        let reason = format!("the limit of {limit} is reached; go on with `fidelis loop --resume {flag}`");
        Some(End::new(Outcome::Exhausted, reason))
    }

    fn flag(&mut self, kind: FlagKind, message: String) {
        let ledger = &mut self.state.ledger;
        ledger.flags.push(Flag { round: ledger.rounds.len() as u32, kind, message });
    }
}
