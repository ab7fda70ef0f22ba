//! Starts a new loop, or resumes an earlier one.

use std::path::Path;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{VERSION, Verdict};
use fidelis_system::process::interrupt;

use super::outcome::End;
use super::plan::Plan;
use super::play::Loop;
use super::progress;
use super::referee::{self, Referee};
use super::settings::Settings;
use super::state::{Resume, State};
use super::store::Store;
use crate::agent::runner::Conversation;
use crate::agent::workspace::{isolation, resolved};
use crate::report;
use crate::result::round::{Ledger, Outcome};
use crate::suite::Coverage;
use crate::suite::{Suite, SuiteChecksums};

/// Whether to go on with an earlier loop.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Start {
    /// Resume the last loop if it had the same work and was killed or interrupted. Otherwise start a new one.
    Either,
    Fresh,
    /// Resume the loop with this id, or the last one.
    Resume(Option<u32>),
}

/// Runs a loop to its outcome, and passes progress lines to `say`. The workspace becomes the working folder, so that
/// the paths in findings are right for the builder.
pub(crate) fn run(suite: &Suite, mut flags: Settings, start: Start, say: &(dyn Fn(&str) + Sync)) -> Result<Ledger> {
    let _lock = Store::lock(&suite.root)?;
    let absolute = |path: &Path| std::path::absolute(path).map(|path| resolved(&path)).map_err(Error::read(path));
    let mut file = Settings::of(suite)?;
    for settings in [&mut flags, &mut file] {
        settings.workspace = settings.workspace.as_deref().map(absolute).transpose()?;
    }
    let seal = SuiteChecksums::take(suite)?;
    let earlier = earlier(&suite.root, start, &flags.clone().over(file.clone()), &seal.digest())?;
    let id =
        earlier.as_ref().map_or(Store::ids(&suite.root).last().map_or(1, |last| last + 1), |state| state.ledger.id);
    let stored = earlier.as_ref().map(|state| state.resume.settings.clone()).unwrap_or_default();
    let plan = Plan::new(suite, flags.over(stored).over(file), id)?;
    std::env::set_current_dir(&plan.workspace.root).map_err(Error::read(&plan.workspace.root))?;

    let digest = seal.digest();
    let mut referee = Referee::new(&plan, seal)?;
    let mut state = match earlier {
        Some(state) => resumed(&plan, state)?,
        None => begun(&plan, &mut referee, id, digest)?,
    };
    if plan.settings.aims_at_better() {
        referee.baseline.clone_from(&state.resume.baseline);
    }
    state.ledger.agent.clone_from(&plan.builder.name);
    state.ledger.isolation = isolation::describe(&plan.confinement);
    state.resume.settings = plan.settings.clone();
    interrupt::catch()?;
    plan.store.save(&state)?;
    report::ledger::opening(&state.ledger)
        .iter()
        .chain(&stray_workspace(&plan))
        .chain(&sandbox_notice(&plan))
        .for_each(|line| say(line));

    let mut running = Loop { plan: &plan, referee, state, say };
    let end = match running.until_end() {
        // Ctrl-C also ends the browser, so an error after it is only the interruption.
        Err(_) if interrupt::requested() => End::interrupted(),
        end => end?,
    };
    running.finish(end)
}

/// The loop to go on with, if any.
fn earlier(root: &Path, start: Start, settings: &Settings, digest: &str) -> Result<Option<State>> {
    let is_cut_short = |state: &State| {
        matches!(state.ledger.outcome, None | Some(Outcome::Interrupted))
            && state.resume.settings.is_same_work(settings)
    };
    let state = match start {
        Start::Fresh => None,
        Start::Either => Store::find(root, None).ok().map(|(_, state)| state).filter(is_cut_short),
        Start::Resume(id) => Some(Store::find(root, id)?.1),
    };
    let Some(State { ledger, resume }) = &state else { return Ok(None) };
    let fault = match ledger.outcome {
        // Resuming after the holdout has run would fit the work to the holdout too.
        Some(outcome @ (Outcome::Converged | Outcome::Overfitted | Outcome::Tampered)) => format!("ended as {outcome}"),
        _ if resume.suite != digest => "began before the suite changed (check that the change is yours)".into(),
        _ => return Ok(state),
    };
    Err(Error::Usage(format!("loop {} {fault}, so it cannot go on; start a new one with --fresh", ledger.id)))
}

fn resumed(plan: &Plan, mut state: State) -> Result<State> {
    let State { ledger, resume } = &mut state;
    if ledger.workspace != plan.workspace.root {
        let (id, workspace) = (ledger.id, ledger.workspace.display());
        return Err(Error::Usage(format!(
            "loop {id} works in {workspace}; for another workspace start one with --fresh"
        )));
    }
    // Save what the builder had done when the loop was cut short, and any edits by the user since.
    plan.store.save_extra_snapshot(&plan.workspace.capture()?)?;
    if ledger.outcome.take().is_some_and(|outcome| matches!(outcome, Outcome::Stalled | Outcome::Improved)) {
        resume.fresh_from = ledger.rounds.len() as u32;
    }
    if !resume.settings.is_same_work(&Settings { model: resume.settings.model.clone(), ..plan.settings.clone() }) {
        resume.conversation = Conversation::default();
    }
    if resume.settings.model != plan.settings.model {
        resume.level = 0;
    }
    ledger.reason.clear();
    Ok(state)
}

/// Round 0: snapshots and checks the workspace as it is. If the suite cannot measure it, no builder is started.
fn begun(plan: &Plan, referee: &mut Referee, id: u32, digest: String) -> Result<State> {
    let started = jiff::Timestamp::now().strftime("%FT%TZ").to_string();
    plan.store.save_snapshot("0", &plan.workspace.capture()?)?;
    let run = referee.check(Vec::new(), Coverage::EveryView)?;
    referee.take_count();
    let feedback = referee::feedback(&run, &plan.store.round(1))?;
    if run.verdict == Verdict::Error {
        return Err(Error::Usage(format!(
            "the loop did not start, because the check cannot measure:\n{}",
            feedback.check
        )));
    }
    let workspace = plan.workspace.root.clone();
    Ok(State {
        ledger: Ledger {
            version: VERSION,
            id,
            started,
            workspace,
            start: progress::standing(&run),
            ..Ledger::default()
        },
        resume: Resume { suite: digest, feedback, baseline: progress::distances(&run), ..Resume::default() },
    })
}

/// A notice if an agent's own sandbox is turned off, because its commands then have more freedom than usual.
fn sandbox_notice(plan: &Plan) -> Option<String> {
    let mechanism = plan.confinement.mechanism;
    let agent =
        [&plan.builder].into_iter().chain(&plan.reviewers).find(|agent| agent.loses_sandbox_under(mechanism))?;
    Some(format!(
        "Warning: {}'s own sandbox cannot start under {}, so it is off. fidelis limits its writing to the workspace, \
         its own state and temporary files, but its commands can use the network",
        fidelis_core::text::plain(&agent.name),
        mechanism.name()
    ))
}

/// A warning if no change in the workspace is likely to reach the check.
fn stray_workspace(plan: &Plan) -> Option<String> {
    let candidates: Vec<_> = plan.reach.candidates.iter().map(|path| resolved(path)).collect();
    let is_reached =
        |path: &std::path::PathBuf| path.starts_with(&plan.workspace.root) || path.starts_with(&plan.reach.out);
    let stray = candidates.first().filter(|_| !candidates.iter().any(is_reached))?;
    Some(format!("Warning: the candidate {} is not in the workspace", fidelis_core::text::plain(stray.display())))
}
