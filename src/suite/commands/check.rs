//! `fidelis check`: every case and every gate, one verdict.

use std::collections::BTreeSet;

use fidelis_core::error::Result;
use fidelis_core::result::{Problem, ProblemKind, Side, Verdict};
use fidelis_engine::RenderContext;
use fidelis_engine::compare::Progress;
use fidelis_system::files;

use super::verified;
use crate::result::run::{Case, Run, RunKind, ShardInfo};
use crate::suite::config::CaseSpec;
use crate::suite::gates::ceiling::{self, Tolerance};
use crate::suite::gates::command;
use crate::suite::model::Suite;
use crate::suite::recordings::{CaseChanges, Pending};
use crate::suite::run::{CheckOptions, Session, journal, measure_all, stop_if_interrupted};
use crate::suite::store::ceilings::{CaseCeilings, Ceilings};
use crate::suite::store::{BaselineGroups, StateDir, checksums, history};

/// Checks the suite. It is an error if the suite does not match its lock, or fails its self-test.
pub(crate) fn check(
    suite: &Suite,
    render_context: &RenderContext,
    options: &CheckOptions,
    progress: Progress,
) -> Result<Run> {
    let (ceilings, groups) = (Ceilings::read(&suite.paths)?, BaselineGroups::read(&suite.paths)?);
    let mut session = verified::session(suite, render_context, options)?;
    let (changes, unlisted) = case_changes(&session)?;
    session.cases.retain(|spec| !changes.has(spec));
    let tolerance = Tolerance::of(&ceilings, &session.environment);
    let apply_ceilings = |case: &mut Case| {
        let recorded = ceilings.cases.get(&case.name);
        case.ceiling = recorded.and_then(CaseCeilings::highest_score);
        case.baseline_distance = recorded.and_then(CaseCeilings::mean_distance);
        case.baseline_groups = groups.cases.get(&case.name).cloned();
        if options.baseline {
            ceiling::apply(case, recorded, tolerance);
        }
    };
    let mut cases = measure_all(&session, progress, apply_ceilings)?;
    let skipped = session.cases.len() - cases.len();
    let mut change_ids = Pending::update(&session, &cases, &changes)?;
    let has_stopped = options.fail_fast && cases.iter().any(|case| case.verdict() != Verdict::Pass);
    let wants_orphans = options.baseline && options.cases.is_empty();
    let orphans = if wants_orphans { ceiling::orphans(&ceilings, |name| suite.is_visible(name)) } else { Vec::new() };
    let total = suite.select(&options.cases)?.len() + orphans.len() + unlisted;
    let mut gates = Vec::new();
    // Command gates run last, so that one that measures time has the machine to itself.
    if !has_stopped {
        cases.iter_mut().for_each(|case| command::run_for_case(suite, case));
    }
    // What belongs to the whole suite is in the first shard alone.
    if options.shard.is_none_or(|shard| shard.index == 1) {
        cases.extend(orphans);
        gates.extend(suite.settings.gates.iter().filter(|_| !has_stopped).map(|gate| command::run(suite, gate, &[])));
    }
    stop_if_interrupted()?;
    cases.extend(changes.cases());
    cases.iter_mut().for_each(|case| case.change_id = change_ids.remove(&case.name));
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    let mut run = Run { baseline: options.baseline, skipped, ..Run::new(RunKind::Check, cases, gates) };
    run.problems.extend(session.environment_warning(&run));
    run.problems.extend(tolerance.warning().filter(|_| options.baseline && !ceilings.cases.is_empty()));
    run.problems.extend(stricter_warning(suite, &run));
    run.problems.extend(changes.restored.iter().map(|name| {
        let message =
            format!("the recording of {name} had lost an asset, which was taken from git's history; commit it");
        Problem::warning(Side::Reference, ProblemKind::Environment, message)
    }));
    run.shard = options.shard.map(|shard| {
        let (files, revealed) = (checksums::combined(&session.files), suite.lock.as_ref().map(|lock| &lock.revealed));
        let of = files::digest(format!("{files} {revealed:?} {ceilings:?} {}", history_note(options)));
        ShardInfo { shard, of, cases: total }
    });
    if options.record && options.shard.is_none() {
        let sampled =
            if run.cases.iter().any(|case| !case.waiting.is_empty()) { " (a sample of the widths)" } else { "" };
        history::record(&suite.paths, &run, (history_note(options) + sampled).trim_start())?;
    }
    Ok(run.with_scoreboard())
}

/// The new and removed cases of this shard, and how many stories and pages are new in all shards together.
fn case_changes(session: &Session) -> Result<(CaseChanges, usize)> {
    let Session { suite, render_context, options, .. } = session;
    let tables: BTreeSet<usize> = suite.select(&options.cases)?.iter().map(|spec| spec.table_index).collect();
    let predicates: Vec<_> = options.cases.iter().map(|selector| CaseSpec::selected_by(selector)).collect();
    let mut unlisted = 0;
    let is_wanted = |spec: &CaseSpec| {
        let is_selected = predicates.is_empty() || predicates.iter().any(|picks| picks(spec));
        unlisted += usize::from(is_selected);
        is_selected && options.shard.is_none_or(|shard| shard.index == 1)
    };
    let is_asked = |index| predicates.is_empty() || tables.contains(&index);
    Ok((CaseChanges::find(suite, render_context, &session.cases, is_asked, is_wanted)?, unlisted))
}

/// Whether a run has a case that `approve` could accept.
pub(crate) fn can_approve(suite: &Suite, run: &Run) -> bool {
    let has_changed = |case: &Case| {
        suite.case(&case.name).is_some_and(CaseSpec::is_recorded)
            && case.comparison.views.iter().any(|view| view.verdict == Verdict::Fail)
    };
    run.cases.iter().any(|case| case.status.is_some() || has_changed(case))
}

/// A warning if a case fails only by the strict tests, and the last check was made by a release that lacked them.
fn stricter_warning(suite: &Suite, run: &Run) -> Option<Problem> {
    let is_subtle =
        |case: &&Case| case.verdict() == Verdict::Fail && case.comparison.views.iter().any(|view| view.subtle);
    let case = run.cases.iter().find(is_subtle)?;
    history::read(&suite.paths).ok()?.pop().filter(|last| last.distance.is_none())?;
    let message = format!(
        "{} fails by a small change of colour or shape, which the release that made the last check forgave; fix it, or \
         accept it with `fidelis baseline --force` and check with --baseline",
        case.name
    );
    Some(Problem::warning(Side::Both, ProblemKind::Environment, message))
}

/// The arguments that make a run's figures incomparable with those of a plain check.
fn history_note(options: &CheckOptions) -> String {
    let flags = [("--baseline", options.baseline), ("--fail-fast", options.fail_fast)];
    let flags = flags.into_iter().filter_map(|(flag, is_set)| is_set.then_some(flag));
    options.cases.iter().map(String::as_str).chain(flags).collect::<Vec<_>>().join(" ")
}

/// Whether an interrupted check left converter output that `--resume` would keep.
pub(crate) fn can_resume(suite: &Suite, options: &CheckOptions) -> bool {
    let always_converts = |spec: &CaseSpec| spec.candidate.is_none() && suite.table(spec).converter_files.is_empty();
    suite.visible_cases().any(always_converts)
        && StateDir::open(&suite.paths).is_ok_and(|state| journal::interrupted_run(&state, options).is_some())
}
