//! Measures one case: gets its candidate, and keeps whatever goes wrong to that case.

use std::path::{Path, PathBuf};

use super::{Session, sweep};
use crate::compare::Progress;
use crate::error::{Error, Result};
use crate::render::Source;
use crate::result::run::{Case, Gate, GateKind};
use crate::result::{Comparison, Problem, ProblemKind, Side, Verdict};
use crate::suite::cases::Pair;
use crate::suite::converter::{Conversion, Converter};

/// What is asked of one measurement.
#[derive(Default)]
pub(super) struct Plan {
    /// Whether to add widths to the fixed ones.
    pub probes: bool,
    /// Whether to measure the held-back widths in place of the fixed ones, and leave no trace in any cache.
    pub held: bool,
    pub fail_fast: bool,
    /// The widths to try first.
    pub first: Vec<u32>,
    /// The folder for pictures. Without one, there are no findings either.
    pub out: Option<PathBuf>,
}

/// A case's candidate, or why there is none.
pub(super) enum Attempt {
    Ready(Source),
    Failed(Problem),
}

impl Session<'_> {
    /// A case that is held back, or the held-back widths of a visible one.
    pub(in crate::suite) fn measure_held(&self, pair: &Pair, reveal: bool) -> Result<Case> {
        let scratch = tempfile::tempdir().map_err(Error::write(&std::env::temp_dir()))?;
        let out = reveal.then(|| self.suite.out().join("revealed").join(&pair.name));
        let plan = Plan { probes: !pair.is_visible, held: true, out, ..Plan::default() };
        let attempt = self.attempt(pair, &scratch.path().join("converted"))?;
        Ok(self.measure(pair, attempt, &plan, &|_, _| ()).0)
    }

    /// A fixture of the user's own, measured as the case's candidate would be.
    pub(in crate::suite) fn measure_fixture(&self, pair: &Pair, fixture: Source) -> Case {
        self.measure(pair, Attempt::Ready(fixture), &Plan { probes: true, ..Plan::default() }, &|_, _| ()).0
    }

    /// The case's candidate. A converter makes it anew in `scratch`.
    pub(super) fn attempt(&self, pair: &Pair, scratch: &Path) -> Result<Attempt> {
        if let Some(candidate) = &pair.candidate {
            return Ok(Attempt::Ready(candidate.clone()));
        }
        // A confined converter may read the one file that it converts, even if that is held back.
        let mut confinement = self.suite.confinement.clone();
        if let (Some(confinement), Some(input)) = (&mut confinement, pair.reference.path()) {
            confinement.hidden.retain(|path| *path != self.suite.places.absolute(input));
        }
        let command = self.suite.settings.cases[pair.table].converter.as_deref().unwrap_or_default();
        let (folder, time_limit) = (&self.suite.root, pair.converter_time);
        let converter = Converter { command, folder, time_limit, confinement: confinement.as_ref() };
        Ok(match converter.run(&pair.reference, scratch)? {
            Conversion::Wrote(path) => Attempt::Ready(self.suite.places.of(self.suite.places.absolute(&path)).into()),
            Conversion::Failed(problem) => Attempt::Failed(problem),
        })
    }

    /// The case with its gates of pixels and CSS, and the files that it read if it read nothing else. Whatever goes wrong
    /// is this case's alone.
    pub(super) fn measure(
        &self,
        pair: &Pair,
        attempt: Attempt,
        plan: &Plan,
        progress: Progress,
    ) -> (Case, Option<Vec<PathBuf>>) {
        let (mut case, inputs) = match attempt {
            Attempt::Ready(candidate) => sweep::run(self, pair, &candidate, plan, progress).unwrap_or_else(|error| {
                let mut case = unscored(pair, blame(&candidate, error));
                case.comparison.candidate = candidate.to_string();
                (case, None)
            }),
            Attempt::Failed(problem) => (unscored(pair, Ok(problem)), None),
        };
        (case.tags, case.format) = (pair.tags.clone(), pair.format());
        case.settle();
        (case, inputs)
    }
}

/// The error as a problem of the candidate, if it is one: a file that is missing or damaged is the builder's to mend.
fn blame(candidate: &Source, error: Error) -> Result<Problem> {
    let is_own = |path: &Path| candidate.path().is_some_and(|own| path.starts_with(own));
    let message = match &error {
        Error::Read { path, .. } if is_own(path) && !path.exists() => {
            format!("{} does not exist yet; create it", path.display())
        }
        Error::Read { path, .. } if is_own(path) => error.to_string(),
        Error::Input { name, .. } if is_own(Path::new(name)) => error.to_string(),
        _ => return Err(error),
    };
    Ok(Problem::spoiling(Side::Candidate, ProblemKind::Blank, message))
}

/// A case without views: failed by the candidate's problem, or unmeasured by an error.
fn unscored(pair: &Pair, why: Result<Problem>) -> Case {
    let (verdict, message, problems) = match why {
        Ok(problem) => (Verdict::Fail, problem.message.clone(), vec![problem]),
        Err(error) => (Verdict::Error, error.to_string(), Vec::new()),
    };
    let comparison = Comparison {
        verdict,
        reference: pair.reference.to_string(),
        threshold: pair.options.threshold,
        rule: pair.options.rule,
        error: problems.is_empty().then(|| message.clone()),
        problems,
        ..Comparison::unmeasured("")
    };
    Case { gates: vec![Gate::new(GateKind::Pixels, verdict, message)], ..Case::new(&pair.name, comparison) }
}
