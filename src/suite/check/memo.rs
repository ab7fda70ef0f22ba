//! Each case's last result with all that it depends on, so that a check pays only for what changed.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::measure::{Attempt, Plan};
use super::{CheckOptions, Session, change, stop_if_interrupted};
use crate::compare::Progress;
use crate::error::Result;
use crate::files;
use crate::render::Source;
use crate::result::run::Case;
use crate::result::{ProblemKind, Verdict};
use crate::suite::cases::Pair;
use crate::suite::lock;
use crate::suite::state::{self, State};

const SHELF: &str = "cases";
const JOURNALS: &str = "runs";

/// How far a file system that keeps only whole seconds may round a time down.
const COARSEST_CLOCK: Duration = Duration::from_secs(2);

/// A hash of what is at each path.
type Inputs = BTreeMap<PathBuf, String>;

/// A case as it was last measured, before ceilings and commands.
#[derive(Serialize, Deserialize)]
pub(super) struct Memo {
    /// A hash of the program, the machine, the settings and the plan.
    key: String,
    /// The files that it was measured from. There are none when it drew on more, such as a server.
    pub inputs: Option<Inputs>,
    /// Whether the same key and inputs promise the same result.
    is_repeatable: bool,
    /// Whether every view was measured.
    is_whole: bool,
    /// A hash of the files that its converter consists of, where the settings name them.
    converter: Option<String>,
    /// The run that measured it.
    run: String,
    pub case: Case,
}

/// A note that a run is under way. It stays when the run is interrupted, and lets the next one take over its cases.
pub(super) struct Journal<'a> {
    state: &'a State,
    name: String,
    run: String,
    is_resumed: bool,
}

impl<'a> Journal<'a> {
    /// The run with these options that did not finish.
    pub(super) fn unfinished(state: &State, options: &CheckOptions) -> Option<String> {
        state.recall(JOURNALS, &Self::name(options)).flatten()
    }

    pub(super) fn begin(state: &'a State, options: &CheckOptions) -> Result<Self> {
        let resumed = Self::unfinished(state, options).filter(|_| options.resume);
        let (name, is_resumed, run) = (Self::name(options), resumed.is_some(), resumed.unwrap_or_else(state::secret));
        state.remember(JOURNALS, &name, &Some(&run))?;
        Ok(Self { state, name, run, is_resumed })
    }

    pub(super) fn finish(self) -> Result<()> {
        self.state.remember(JOURNALS, &self.name, &None::<String>)
    }

    fn name(options: &CheckOptions) -> String {
        format!("{:?} {:?}", options.cases, options.shard)
    }
}

impl Memo {
    pub(super) fn recall(state: &State, name: &str) -> Option<Self> {
        state.recall(SHELF, name)
    }

    /// A key by which the likeliest to fail again sorts last.
    pub(super) fn badness(&self) -> (Verdict, u64) {
        (self.case.verdict(), self.case.comparison.score.unwrap_or_default().to_bits())
    }

    /// The widths that failed, the worst first.
    fn worst_widths(&self) -> Vec<u32> {
        let mut failed: Vec<_> =
            self.case.comparison.views.iter().filter(|view| view.verdict == Verdict::Fail).collect();
        failed.sort_by(|a, b| b.score.unwrap_or_default().total_cmp(&a.score.unwrap_or_default()));
        failed.iter().map(|view| view.width).collect()
    }

    /// Whether measuring again would give the same, pictures included.
    fn holds(&self, key: &str, options: &CheckOptions) -> bool {
        let comparison = &self.case.comparison;
        let views =
            comparison.views.iter().flat_map(|view| [&view.diff, &view.reference_picture, &view.candidate_picture]);
        let mut pictures = views.chain(comparison.causes.iter().map(|cause| &cause.picture)).flatten();
        self.is_repeatable
            && !options.fresh
            && self.key == key
            && (self.is_whole || options.fail_fast)
            && self.inputs.iter().flatten().all(|(path, digest)| *digest == digest_at(path))
            && pictures.all(|path| path.exists())
    }
}

impl Session<'_> {
    /// A visible case: as it is remembered if nothing that it depends on has changed, and else measured and remembered.
    pub(super) fn recall_or_measure(&self, pair: &Pair, journal: &Journal, progress: Progress) -> Result<Case> {
        let _turn = self.state.turn(&format!("{SHELF}/{}", pair.name))?;
        stop_if_interrupted()?;
        let last = Memo::recall(&self.state, &pair.name);
        let plan = Plan {
            probes: !self.options.baseline,
            // Ceilings are held view by view, and a view above the threshold may be within its own.
            fail_fast: self.options.fail_fast && !self.options.baseline,
            first: last.iter().flat_map(Memo::worst_widths).collect(),
            out: Some(self.out(pair)),
            held: false,
        };
        let (key, converter) = (self.key(pair, &plan), self.converter_digest(pair));
        let standing = |memo: &&Memo| memo.holds(&key, self.options);
        let needs_no_run = |memo: &&Memo| {
            pair.candidate.is_some()
                || converter.is_some() && converter == memo.converter
                || journal.is_resumed && journal.run == memo.run
        };
        if let Some(memo) = last.as_ref().filter(needs_no_run).filter(standing) {
            return Ok(change::noted(memo.case.clone(), Some(&memo.case), true));
        }
        let attempt = self.attempt(pair, &self.out(pair).join("converted"))?;
        let mut memo = match (&attempt, &last) {
            (Attempt::Ready(made), Some(last))
                if pair.candidate.is_none()
                    && last.case.comparison.candidate == made.to_string()
                    && standing(&last) =>
            {
                Memo {
                    key,
                    inputs: last.inputs.clone(),
                    converter: None,
                    run: String::new(),
                    case: last.case.clone(),
                    ..*last
                }
            }
            _ => self.measure_for_memo(pair, attempt, &plan, key, progress)?,
        };
        stop_if_interrupted()?;
        (memo.converter, memo.run) = (converter, journal.run.clone());
        self.state.remember(SHELF, &pair.name, &memo)?;
        let are_whole = memo.is_whole && last.as_ref().is_some_and(|last| last.is_whole);
        Ok(change::noted(memo.case, last.as_ref().map(|last| &last.case), are_whole))
    }

    fn measure_for_memo(
        &self,
        pair: &Pair,
        attempt: Attempt,
        plan: &Plan,
        key: String,
        progress: Progress,
    ) -> Result<Memo> {
        let candidate = if let Attempt::Ready(source) = &attempt { Some(source) } else { pair.candidate.as_ref() };
        let own = lock::own_paths(pair).chain(candidate.and_then(Source::path).map(PathBuf::from));
        let mut inputs: Inputs = own.map(|path| self.suite.places.absolute(&path)).map(with_digest).collect();
        let started = SystemTime::now();
        let (case, read) = self.measure(pair, attempt, plan, progress);
        // A file that changed while it was being drawn may have been drawn either way.
        let mut is_steady = inputs.iter().all(|(path, digest)| *digest == digest_at(path));
        for path in read.iter().flatten().map(|path| self.suite.places.absolute(path)) {
            inputs.entry(path).or_insert_with_key(|path| {
                let digest = digest_at(path);
                is_steady &= !changed_since(path, started);
                digest
            });
        }
        let is_luck = |kind| matches!(kind, ProblemKind::Timeout | ProblemKind::Crash | ProblemKind::Unsettled);
        let is_sound =
            case.verdict() != Verdict::Error && !case.comparison.problems.iter().any(|problem| is_luck(problem.kind));
        Ok(Memo {
            key,
            is_repeatable: read.is_some() && is_steady && is_sound,
            inputs: read.map(|_| inputs),
            is_whole: !plan.fail_fast || case.comparison.views.iter().all(|view| view.verdict == Verdict::Pass),
            converter: None,
            run: String::new(),
            case,
        })
    }

    fn key(&self, pair: &Pair, plan: &Plan) -> String {
        let fonts = pair.options.render.fonts.iter().flat_map(|folder| crate::suite::paths::files(folder));
        let fonts: Vec<_> = fonts.map(|font| self.files.get(&self.suite.places.stored(&font))).collect();
        let spent = self.suite.spent_widths(pair);
        let added = (plan.probes && (pair.probes || !spent.is_empty())).then(|| (spent, self.suite.held_widths(pair)));
        let sides = (&pair.reference, &pair.candidate, &pair.options, &self.suite.browser, &self.suite.places);
        files::digest(format!("{} {sides:?} {fonts:?} {added:?} {}", self.key, self.options.keep_pictures))
    }

    fn converter_digest(&self, pair: &Pair) -> Option<String> {
        let digest = self.converters[pair.table].get_or_init(|| {
            let paths = lock::matches(self.suite, &self.suite.settings.cases[pair.table].converter_files);
            let files = paths.iter().flat_map(|path| crate::suite::paths::files(path)).collect();
            Some(lock::digests(self.suite, &files))
                .filter(|digests| !digests.is_empty())
                .map(|digests| lock::digest_of(&digests))
        });
        digest.clone()
    }
}

fn with_digest(path: PathBuf) -> (PathBuf, String) {
    let digest = digest_at(&path);
    (path, digest)
}

/// A hash of a file's bytes, of the names in a folder, or of there being nothing.
fn digest_at(path: &Path) -> String {
    if path.is_dir() {
        return files::digest(format!("{:?}", crate::suite::paths::walk(path, 1).collect::<Vec<_>>()));
    }
    files::read(path).map(files::digest).unwrap_or_default()
}

/// Whether the file was written, or if it is not there whether its folder was, at `time` or later. The time of the last
/// change of its inode is one that no tool can set back.
pub(in crate::suite) fn changed_since(path: &Path, time: SystemTime) -> bool {
    path.ancestors().find_map(|path| fs::metadata(path).ok()).is_none_or(|about| {
        let changed = SystemTime::UNIX_EPOCH + Duration::new(about.ctime().max(0) as u64, about.ctime_nsec() as u32);
        changed + if about.ctime_nsec() == 0 { COARSEST_CLOCK } else { Duration::ZERO } >= time
    })
}
