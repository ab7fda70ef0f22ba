//! The check: every case and every gate, one verdict.

mod change;
mod command;
mod measure;
mod memo;
mod probes;
mod surveys;
mod sweep;

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub(super) use memo::changed_since;
pub(super) use surveys::SURVEY_WIDTH;

use super::cases::Pair;
use super::ceilings::Ceilings;
use super::environment::Environment;
use super::lock::{self, Inventory};
use super::state::{self, State};
use super::{Suite, history, selftest, workers};
use crate::compare::Progress;
use crate::error::{Error, Result};
use crate::files;
use crate::process::interrupt;
use crate::render::{Source, Studio};
use crate::result::run::{Case, Piece, Run, RunKind, Shard};
use crate::result::scoreboard::{Entry, Scoreboard};
use crate::result::{Problem, Verdict};
use memo::{Journal, Memo};

/// How a suite is checked.
#[derive(Clone, Debug, Default)]
pub(crate) struct CheckOptions {
    /// Names, globs or tags of the cases to check. When empty, all.
    pub cases: Vec<String>,
    /// Whether to hold cases to their ceilings and not to the threshold.
    pub baseline: bool,
    /// Whether to stop at the first failure, trying first what was worst last time.
    pub fail_fast: bool,
    /// The part of the cases to check.
    pub shard: Option<Shard>,
    /// How many cases are measured at once. By default one a core.
    pub jobs: Option<usize>,
    /// Whether both sides' pictures are kept, for a report.
    pub keep_pictures: bool,
    /// Whether to keep what converters wrote in a run that was interrupted.
    pub resume: bool,
    /// Whether to measure anew what is remembered.
    pub fresh: bool,
    /// Whether the run goes into the history.
    pub record: bool,
}

/// What all the cases of one run share, from the first to the last.
pub(super) struct Session<'a> {
    pub suite: &'a Suite,
    pub state: State,
    pub environment: Environment,
    pub studio: &'a Studio,
    pub options: &'a CheckOptions,
    /// All that the lock covers, as it was when the session began.
    pub files: Inventory,
    /// The chosen cases of this shard.
    pub pairs: Vec<&'a Pair>,
    /// The program, the machine and the settings, on which every result depends.
    pub key: String,
    /// For each `[[case]]` table, a hash of its `converter_files`.
    converters: Vec<OnceLock<Option<String>>>,
}

/// Checks the suite. It is an error when the lock is broken or the self-test fails.
pub(crate) fn check(suite: &Suite, studio: &Studio, options: &CheckOptions, progress: Progress) -> Result<Run> {
    let ceilings = Ceilings::read(suite)?;
    let session = Session::begin(suite, studio, options)?;
    let judge = |case: &mut Case| ceilings.judge(case, options.baseline, &session.environment);
    let mut cases = session.measure_all(progress, judge)?;
    let skipped = session.pairs.len() - cases.len();
    let is_over = options.fail_fast && cases.iter().any(|case| case.verdict() != Verdict::Pass);
    let orphans = if options.baseline && options.cases.is_empty() { ceilings.orphans(suite) } else { Vec::new() };
    let total = suite.choose(&options.cases)?.len() + orphans.len();
    let mut gates = Vec::new();
    // Commands come last, so that one that measures time has the machine to itself.
    if !is_over {
        cases.iter_mut().for_each(|case| command::run_for_case(suite, case));
    }
    if options.shard.is_none_or(|shard| shard.index == 1) {
        cases.extend(orphans);
        gates.extend(suite.settings.gates.iter().filter(|_| !is_over).map(|gate| command::run(suite, gate, &[])));
    }
    stop_if_interrupted()?;
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    let mut run = Run { baseline: options.baseline, skipped, ..Run::new(RunKind::Check, cases, gates) };
    run.problems.extend(session.warning(&run));
    run.shard = options.shard.map(|shard| {
        let (files, revealed) = (lock::digest_of(&session.files), suite.lock.as_ref().map(|lock| &lock.revealed));
        let of = files::digest(format!("{files} {revealed:?} {ceilings:?} {}", note(options)));
        Piece { shard, of, cases: total }
    });
    if options.record && options.shard.is_none() {
        history::record(suite, &run, &note(options))?;
    }
    Ok(with_scoreboard(run))
}

/// The arguments that make a run's figures unlike those of a plain check.
fn note(options: &CheckOptions) -> String {
    let flags = [("--baseline", options.baseline), ("--fail-fast", options.fail_fast)];
    let flags = flags.into_iter().filter_map(|(flag, is_set)| is_set.then_some(flag));
    options.cases.iter().map(String::as_str).chain(flags).collect::<Vec<_>>().join(" ")
}

fn stop_if_interrupted() -> Result<()> {
    if interrupt::requested() { Err(Error::Usage("interrupted; run the check again to go on".into())) } else { Ok(()) }
}

/// `run` with its scoreboard, from two cases up.
pub(super) fn with_scoreboard(run: Run) -> Run {
    fn entry(case: &Case) -> Entry<'_> {
        let Case { name, format, tags, comparison, .. } = case;
        Entry { name, format, tags, comparison, verdict: case.verdict(), excess: case.excess() }
    }
    Run { scoreboard: (run.cases.len() > 1).then(|| Scoreboard::of(run.cases.iter().map(entry))), ..run }
}

/// The mean score of a session's cases.
pub(super) fn mean_score(session: &Session, progress: Progress) -> Result<f64> {
    Ok(Run::new(RunKind::Check, session.measure_all(progress, |_| ())?, Vec::new()).mean.unwrap_or_default())
}

/// What a case's converter wrote in the last check.
pub(super) fn last_candidate(suite: &Suite, pair: &Pair) -> Option<Source> {
    let memo = Memo::recall(&State::open(suite).ok()?, &pair.name)?;
    Some(memo.case.comparison.candidate).filter(|path| !path.is_empty()).map(Source::from)
}

/// The files that a case's last check asked for, each with whether it was there, if it read nothing else.
pub(super) fn last_inputs(state: &State, pair: &Pair) -> Option<Vec<(PathBuf, bool)>> {
    let inputs = Memo::recall(state, &pair.name)?.inputs?;
    Some(inputs.into_iter().map(|(path, digest)| (path, !digest.is_empty())).collect())
}

/// Whether an interrupted check left work of converters that `--resume` would keep.
pub(crate) fn can_resume(suite: &Suite, options: &CheckOptions) -> bool {
    let runs_anew =
        |pair: &Pair| pair.candidate.is_none() && suite.settings.cases[pair.table].converter_files.is_empty();
    suite.visible().any(runs_anew)
        && State::open(suite).is_ok_and(|state| Journal::unfinished(&state, options).is_some())
}

impl<'a> Session<'a> {
    /// A session on a suite whose lock holds and whose self-test passes.
    pub(super) fn begin(suite: &'a Suite, studio: &'a Studio, options: &'a CheckOptions) -> Result<Self> {
        let session = Self::unproven(suite, studio, options)?;
        lock::verify(suite, &session.files)?;
        selftest::require(&session)?;
        if session.state.lasts() {
            state::keep_from_git(&suite.out())?;
        }
        Ok(session)
    }

    /// A session on the suite as it is.
    pub(super) fn unproven(suite: &'a Suite, studio: &'a Studio, options: &'a CheckOptions) -> Result<Self> {
        let (files, environment) = rayon::join(|| lock::inventory(suite), || Environment::of(suite));
        let mut pairs = suite.choose(&options.cases)?;
        if let Some(Shard { index, count }) = options.shard {
            pairs = pairs.into_iter().skip(index - 1).step_by(count).collect();
        }
        let settings = files.get(super::SETTINGS_FILE);
        let key = format!("{} {} {settings:?}", *state::BUILD, environment.digest());
        let converters = vec![OnceLock::new(); suite.settings.cases.len()];
        Ok(Self { suite, state: State::open(suite)?, environment, studio, options, files, pairs, key, converters })
    }

    /// A warning, if the browser or the fonts are not those of the lock.
    pub(super) fn warning(&self, run: &Run) -> Option<Problem> {
        let uses_browser = run.cases.iter().any(|case| case.comparison.browser.is_some());
        self.environment.warning(&self.suite.lock.as_ref().ok()?.environment, uses_browser)
    }

    /// Measures the session's cases side by side, and lets `judge` have its say on each.
    pub(super) fn measure_all(&self, progress: Progress, judge: impl Fn(&mut Case) + Sync) -> Result<Vec<Case>> {
        let journal = Journal::begin(&self.state, self.options)?;
        let mut pairs = self.pairs.clone();
        if self.options.fail_fast {
            pairs.sort_by_cached_key(|pair| {
                std::cmp::Reverse(Memo::recall(&self.state, &pair.name).map(|memo| memo.badness()))
            });
        }
        let (done, total) = (AtomicUsize::new(0), pairs.len());
        let is_enough = |case: &Case| self.options.fail_fast && case.verdict() != Verdict::Pass;
        let cases = workers::map(&pairs, workers::count(self.options.jobs), is_enough, |pair| {
            let mut case = self.recall_or_measure(pair, &journal, if total == 1 { progress } else { &|_, _| () })?;
            judge(&mut case);
            if total > 1 {
                progress(1 + done.fetch_add(1, Relaxed), total);
            }
            Ok(case)
        })?;
        journal.finish()?;
        Ok(cases)
    }

    /// The folder for a case's pictures.
    fn out(&self, pair: &Pair) -> PathBuf {
        if self.state.lasts() { self.suite.out() } else { self.state.folder.join(super::OUT) }.join(&pair.name)
    }
}
