//! Caches each case's last result with everything that it depends on, so that a check measures only what changed.

use std::collections::BTreeMap;
use std::fs;

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use fidelis_core::error::Result;
use fidelis_core::result::{ProblemKind, Verdict, View};
use fidelis_engine::compare::Progress;
use fidelis_source::Source;
use fidelis_system::files;
use serde::{Deserialize, Serialize};

use super::change;
use super::journal::Journal;
use super::measure::{self, Candidate};
use super::options::{CheckOptions, MeasureOptions};
use super::passed::{FileStates, Passed, digest_at};
use super::session::{Session, stop_if_interrupted};
use crate::result::run::Case;
use crate::suite::config::CaseSpec;
use crate::suite::layout::files_below;
use crate::suite::store::StateDir;

const NAMESPACE: &str = "cases";

/// How far a file system that keeps only whole seconds may round a time down. FAT keeps even seconds.
const COARSEST_TIMESTAMP: Duration = Duration::from_secs(2);

/// A hash of what is at each path. It is empty where there is nothing.
type Inputs = BTreeMap<PathBuf, String>;

/// A case as it was last measured, before the ceiling gate and the command gates.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CachedCase {
    /// A hash of the executable, the machine, the settings and the options of the measurement.
    key: String,
    /// The files that the case was measured from. `None` if it also depends on something else, such as a server.
    pub inputs: Option<Inputs>,
    /// Whether the same key and inputs would give the same result.
    is_repeatable: bool,
    /// False if `--fail-fast` may have left out some views.
    has_all_views: bool,
    /// Whether a view may have passed without being drawn.
    may_have_skipped: bool,
    passed: Passed,
    /// The checksum of the case's `converter_files`, if the settings name any.
    converter: Option<String>,
    /// The id of the run that measured the case.
    run: String,
    pub case: Case,
}

impl CachedCase {
    pub(crate) fn load(state: &StateDir, name: &str) -> Option<Self> {
        state.load(NAMESPACE, name)
    }

    /// For a case with a new reference, whose next result cannot be called better or worse than its last.
    pub(crate) fn forget(state: &StateDir, name: &str) {
        state.remove(NAMESPACE, name);
    }

    /// A sort key that is highest for the case most likely to fail again.
    pub(super) fn severity(&self) -> (Verdict, u64) {
        (self.case.verdict(), self.case.comparison.score.unwrap_or_default().to_bits())
    }

    /// The widths that failed, the worst first.
    fn worst_widths(&self) -> Vec<u32> {
        let mut failed: Vec<_> =
            self.case.comparison.views.iter().filter(|view| view.verdict == Verdict::Fail).collect();
        failed.sort_by(|a, b| b.score.unwrap_or_default().total_cmp(&a.score.unwrap_or_default()));
        failed.iter().map(|view| view.width).collect()
    }

    /// The views that passed, and that the edits since then have not touched.
    fn untouched_views(&self, key: &str) -> Vec<View> {
        match &self.inputs {
            Some(inputs) if self.key == key && !self.passed.is_empty() => {
                self.passed.still_valid(&FileStates::read(inputs.keys()))
            }
            _ => Vec::new(),
        }
    }

    /// Whether measuring again would give the same result, and the result's pictures are still on disk.
    fn is_valid(&self, key: &str, options: &CheckOptions) -> bool {
        let comparison = &self.case.comparison;
        let views =
            comparison.views.iter().flat_map(|view| [&view.diff, &view.reference_picture, &view.candidate_picture]);
        let mut pictures =
            views.chain(comparison.causes.iter().flat_map(|cause| [&cause.picture, &cause.cut_out])).flatten();
        self.is_repeatable
            && !options.fresh
            && self.key == key
            && (self.has_all_views || options.fail_fast)
            && (!self.may_have_skipped || options.may_skip_drawing())
            && (self.case.waiting.is_empty() || options.stops_after_sample())
            && self.inputs.iter().flatten().all(|(path, digest)| *digest == digest_at(path))
            && pictures.all(|path| path.exists())
    }
}

/// A visible case, from the cache if nothing that it depends on has changed. Otherwise it is measured and cached.
pub(super) fn load_or_measure(
    session: &Session,
    spec: &CaseSpec,
    journal: &Journal,
    progress: Progress,
) -> Result<Case> {
    let _guard = session.state.exclusive(&format!("{NAMESPACE}/{}", spec.name))?;
    stop_if_interrupted()?;
    let last = CachedCase::load(&session.state, &spec.name);
    let mut options = MeasureOptions {
        probes: !session.options.baseline,
        // Each view has its own ceiling, so a view above the threshold need not fail the case.
        fail_fast: session.options.fail_fast && !session.options.baseline,
        first: last.iter().flat_map(CachedCase::worst_widths).collect(),
        out: Some(session.out_folder(spec)),
        stops_after_sample: session.options.stops_after_sample() && !spec.is_recorded(),
        trusts_dom: session.options.may_skip_drawing(),
        ..MeasureOptions::default()
    };
    let (key, converter) = (cache_key(session, spec, &options), session.converter_checksum(spec));
    let is_valid = |cached: &&CachedCase| cached.is_valid(&key, session.options);
    let needs_no_conversion = |cached: &&CachedCase| {
        spec.candidate.is_some() || converter.is_some() && converter == cached.converter || journal.resumes(&cached.run)
    };
    if let Some(cached) = last.as_ref().filter(needs_no_conversion).filter(is_valid) {
        return Ok(change::annotated(cached.case.clone(), Some(&cached.case)));
    }
    let candidate = measure::candidate(session, spec, &session.out_folder(spec).join("converted"))?;
    // A converter that wrote the same bytes again needs no second measurement.
    let has_same_output = |cached: &&CachedCase| {
        spec.candidate.is_none()
            && matches!(&candidate, Candidate::Ready(output) if cached.case.comparison.candidate == output.to_string())
    };
    let mut now = match last.as_ref().filter(has_same_output).filter(is_valid) {
        Some(cached) => cached.clone(),
        None => {
            let may_reuse =
                session.options.may_skip_drawing() && !session.options.fresh && Passed::suits(&spec.options.render);
            let mut earlier = Vec::new();
            if let Some(last) = last.as_ref().filter(|_| may_reuse) {
                options.known = last.untouched_views(&key);
                earlier
                    .extend(last.inputs.iter().flat_map(Inputs::keys).filter(|_| !options.known.is_empty()).cloned());
            }
            measure_with_inputs(session, spec, candidate, &options, (key, earlier), progress)?
        }
    };
    stop_if_interrupted()?;
    (now.converter, now.run) = (converter, journal.run_id.clone());
    session.state.save(NAMESPACE, &spec.name, &now)?;
    // A cause is not fixed just because `--fail-fast` skipped its view.
    let comparable = last.as_ref().filter(|last| last.has_all_views && now.has_all_views);
    Ok(change::annotated(now.case, comparable.map(|last| &last.case)))
}

/// Measures a case, and hashes the files that it was measured from. `earlier` are those of the views that are known.
fn measure_with_inputs(
    session: &Session,
    spec: &CaseSpec,
    candidate: Candidate,
    options: &MeasureOptions,
    (key, earlier): (String, Vec<PathBuf>),
    progress: Progress,
) -> Result<CachedCase> {
    let paths = &session.suite.paths;
    let source = if let Candidate::Ready(source) = &candidate { Some(source) } else { spec.candidate.as_ref() };
    let sources = spec.reference_paths().chain(source.and_then(Source::path).map(PathBuf::from));
    let mut inputs: Inputs = sources.map(|path| paths.absolute(&path)).chain(earlier).map(with_digest).collect();
    let started = SystemTime::now();
    let (case, files_read) = measure::case(session, spec, candidate, options, progress);
    // If a file changed during the measurement, it is unknown which version was drawn.
    let mut is_unchanged = inputs.iter().all(|(path, digest)| *digest == digest_at(path));
    for path in files_read.iter().flatten().map(|path| paths.absolute(path)) {
        inputs.entry(path).or_insert_with_key(|path| {
            let digest = digest_at(path);
            is_unchanged &= !changed_since(path, started);
            digest
        });
    }
    let is_transient = |kind| matches!(kind, ProblemKind::Timeout | ProblemKind::Crash | ProblemKind::Unsettled);
    let is_reliable =
        case.verdict() != Verdict::Error && !case.comparison.problems.iter().any(|problem| is_transient(problem.kind));
    let is_repeatable = files_read.is_some() && is_unchanged && is_reliable;
    let views = || case.comparison.views.iter().chain(&options.known);
    let is_worth_keeping = is_repeatable
        && !spec.is_recorded()
        && views().filter(|view| view.page.is_none()).nth(1).is_some()
        && views().any(|view| view.verdict == Verdict::Pass);
    let states = is_worth_keeping.then(|| FileStates::read(inputs.keys())).filter(|states| states.digests == inputs);
    Ok(CachedCase {
        key,
        is_repeatable,
        passed: states.map(|states| Passed::of(views(), &states)).unwrap_or_default(),
        inputs: files_read.map(|_| inputs),
        has_all_views: !options.fail_fast || case.comparison.views.iter().all(|view| view.verdict == Verdict::Pass),
        may_have_skipped: !options.known.is_empty() || options.trusts_dom && spec.reference.is_recording(),
        converter: None,
        run: String::new(),
        case,
    })
}

fn cache_key(session: &Session, spec: &CaseSpec, options: &MeasureOptions) -> String {
    let suite = session.suite;
    let fonts = spec.options.render.fonts.iter().flat_map(|folder| files_below(folder));
    let fonts: Vec<_> = fonts.map(|font| session.files.get(&suite.paths.stored(&font))).collect();
    let revealed = suite.revealed_widths(spec);
    let adds_widths = options.probes && (spec.is_probed || !revealed.is_empty());
    let added = adds_widths.then(|| (revealed, suite.held_back_widths(spec)));
    let sides = (&spec.reference, &spec.candidate, &spec.options, &suite.browser, &suite.paths, export_times(spec));
    files::digest(format!(
        "{} {sides:?} {fonts:?} {added:?} {:?}",
        session.cache_key,
        (session.options.keep_pictures, session.options.trials)
    ))
}

/// When a reference and the exports beside it were last saved, which decides which of them is drawn. Empty for a
/// reference without exports.
fn export_times(spec: &CaseSpec) -> Vec<(Option<SystemTime>, PathBuf)> {
    let paths: Vec<PathBuf> = spec.reference_paths().collect();
    let files = paths.iter().filter(|_| paths.len() > 1).flat_map(|path| files_below(path));
    files.map(|file| (fs::metadata(&file).and_then(|file| file.modified()).ok(), file)).collect()
}

fn with_digest(path: PathBuf) -> (PathBuf, String) {
    let digest = digest_at(&path);
    (path, digest)
}

/// Whether the file, or its folder if it does not exist, was changed at `time` or later.
pub(crate) fn changed_since(path: &Path, time: SystemTime) -> bool {
    path.ancestors().find_map(|path| fs::metadata(path).ok()).is_none_or(|file| {
        let changed = fidelis_system::platform::change_time(&file);
        let is_whole_second =
            changed.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|since| since.subsec_nanos() == 0);
        changed + if is_whole_second { COARSEST_TIMESTAMP } else { Duration::ZERO } >= time
    })
}
