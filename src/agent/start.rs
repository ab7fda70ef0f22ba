//! Begins a loop, or takes one up where it was left.

use std::path::Path;

use super::isolation;
use super::outcome::End;
use super::plan::Plan;
use super::referee::{self, Referee};
use super::rounds::Loop;
use super::settings::Settings;
use super::store::{Resume, State, Store};
use super::turn::Conversation;
use crate::error::{Error, Result};
use crate::process::interrupt;
use crate::report;
use crate::result::round::{Ledger, Outcome};
use crate::result::{VERSION, Verdict};
use crate::suite::Suite;

/// Whether to go on with an earlier loop.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Start {
    /// Only if the last one was set the same work, and was killed or interrupted.
    Either,
    Fresh,
    /// With this one, or the last.
    Resume(Option<u32>),
}

/// Runs a loop to its outcome. `say` is given a line of progress at a time. The working folder becomes the workspace,
/// so that paths in the check's words are right for the builder.
pub(crate) fn run(suite: &Suite, mut flags: Settings, start: Start, say: &(dyn Fn(&str) + Sync)) -> Result<Ledger> {
    let _lock = Store::lock(&suite.root)?;
    let absolute =
        |path: &Path| std::path::absolute(path).map(|path| isolation::resolved(&path)).map_err(Error::read(path));
    let mut file = Settings::of(suite)?;
    for settings in [&mut flags, &mut file] {
        settings.workspace = settings.workspace.as_deref().map(absolute).transpose()?;
    }
    let seal = suite.seal()?;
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
    state.ledger.agent.clone_from(&plan.builder.name);
    state.ledger.isolation = isolation::describe(&plan.confinement);
    state.resume.settings = plan.settings.clone();
    interrupt::catch()?;
    plan.store.save(&state)?;
    report::ledger::opening(&state.ledger).iter().chain(&stray_workspace(&plan)).for_each(|line| say(line));

    let mut running = Loop { plan: &plan, referee, state, say };
    let end = match running.until_end() {
        // Ctrl-C reaches the browser too, and whatever fails for that is no fault.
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
        // Going on after a look at the holdout would fit the work to that too.
        Some(outcome @ (Outcome::Converged | Outcome::Overfitted | Outcome::Tampered)) => format!("ended as {outcome}"),
        _ if resume.suite != digest => "began on another suite than this is now (see that the change is yours)".into(),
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
    // What the builder had done when the loop was cut short, or the user since.
    plan.store.keep_aside(&plan.workspace.keep()?)?;
    if ledger.outcome.take() == Some(Outcome::Stalled) {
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

/// Round 0: the workspace is kept and checked as it is. A suite that cannot measure it is not worth a builder's time.
fn begun(plan: &Plan, referee: &mut Referee, id: u32, digest: String) -> Result<State> {
    let started = jiff::Timestamp::now().strftime("%FT%TZ").to_string();
    plan.store.keep("0", &plan.workspace.keep()?)?;
    let run = referee.check(Vec::new())?;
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
        ledger: Ledger { version: VERSION, id, started, workspace, start: (&run).into(), ..Ledger::default() },
        resume: Resume { suite: digest, feedback, ..Resume::default() },
    })
}

/// A warning if no change in the workspace is likely to reach the check.
fn stray_workspace(plan: &Plan) -> Option<String> {
    let candidates: Vec<_> = plan.reach.candidates.iter().map(|path| isolation::resolved(path)).collect();
    let is_reached =
        |path: &std::path::PathBuf| path.starts_with(&plan.workspace.root) || path.starts_with(&plan.reach.out);
    let stray = candidates.first().filter(|_| !candidates.iter().any(is_reached))?;
    Some(format!("Warning: the candidate {} is not in the workspace", report::text::plain(stray.display())))
}
