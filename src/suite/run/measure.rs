//! Measures one case. Whatever goes wrong becomes that case's verdict, and does not stop the others.

use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Comparison, Problem, ProblemKind, Side, Verdict};
use fidelis_engine::compare::Progress;
use fidelis_source::{Source, exports};

use super::converter::{Conversion, Converter};
use super::options::MeasureOptions;
use super::session::Session;
use super::views;
use crate::result::run::{Case, Gate, GateKind};
use crate::suite::config::CaseSpec;
use crate::suite::layout::OUT;

/// A case's candidate, or why its converter made none.
pub(super) enum Candidate {
    Ready(Source),
    Failed(Problem),
}

/// Measures a case that is held back, or the held-back widths of a visible one.
pub(crate) fn held_back(session: &Session, spec: &CaseSpec, reveal: bool) -> Result<Case> {
    let scratch = tempfile::tempdir().map_err(Error::write(&std::env::temp_dir()))?;
    let out = reveal.then(|| session.suite.out().join("revealed").join(&spec.name));
    let options = MeasureOptions { probes: !spec.is_visible, holdout: true, out, ..MeasureOptions::default() };
    let candidate = candidate(session, spec, &scratch.path().join("converted"))?;
    Ok(case(session, spec, candidate, &options, &|_, _| ()).0)
}

/// Measures one of the user's own fixtures in place of the case's candidate.
pub(crate) fn fixture(session: &Session, spec: &CaseSpec, fixture: Source) -> Case {
    let options = MeasureOptions { probes: true, ..MeasureOptions::default() };
    case(session, spec, Candidate::Ready(fixture), &options, &|_, _| ()).0
}

/// The case's candidate. If the case has a converter, this runs it, and the candidate lies in `scratch`.
pub(super) fn candidate(session: &Session, spec: &CaseSpec, scratch: &Path) -> Result<Candidate> {
    if let Some(candidate) = &spec.candidate {
        return Ok(Candidate::Ready(candidate.clone()));
    }
    let suite = session.suite;
    // A confined converter may read the one file that it converts, even if that is held back, and no picture of it.
    let mut confinement = suite.confinement.clone();
    if let Some(confinement) = &mut confinement {
        let input = suite.paths.absolute_source(&spec.reference);
        confinement.hidden.retain(|path| Some(path) != input.as_ref());
        confinement
            .hidden
            .extend(input.iter().flat_map(|input| exports::beside(input)).filter(|path| exports::is_export(path)));
        confinement.hidden.push(suite.root.join(OUT));
    }
    let converter = Converter {
        command: suite.table(spec).converter.as_deref().unwrap_or_default(),
        folder: &suite.root,
        time_limit: spec.converter_timeout,
        confinement: confinement.as_ref(),
    };
    Ok(match converter.run(&spec.reference, scratch)? {
        Conversion::Wrote(path) => Candidate::Ready(suite.paths.shown(suite.paths.absolute(&path)).into()),
        Conversion::Failed(problem) => Candidate::Failed(problem),
    })
}

/// The measured case with its pixel and CSS gates, and the files that were read, if it depends on nothing but files.
pub(super) fn case(
    session: &Session,
    spec: &CaseSpec,
    candidate: Candidate,
    options: &MeasureOptions,
    progress: Progress,
) -> (Case, Option<Vec<PathBuf>>) {
    let (mut case, inputs) = match candidate {
        Candidate::Ready(source) => views::measure(session, spec, &source, options, progress).unwrap_or_else(|error| {
            let mut case = unscored(spec, as_candidate_problem(&source, error));
            case.comparison.candidate = source.to_string();
            (case, None)
        }),
        Candidate::Failed(problem) => (unscored(spec, Ok(problem)), None),
    };
    (case.tags, case.format, case.measured_with) = (spec.tags.clone(), spec.format(), spec.measured_with());
    case.converter = session.suite.converter_name(spec);
    case.update_verdict();
    (case, inputs)
}

/// A missing or damaged candidate is a failure that the builder can fix. Any other error is returned unchanged.
fn as_candidate_problem(candidate: &Source, error: Error) -> Result<Problem> {
    let is_candidate = |path: &Path| candidate.path().is_some_and(|candidate| path.starts_with(candidate));
    let message = match &error {
        Error::Read { path, .. } if is_candidate(path) && !path.exists() => {
            format!("{} does not exist yet; create it", path.display())
        }
        Error::Read { path, .. } if is_candidate(path) => error.to_string(),
        Error::Input { name, .. } if is_candidate(Path::new(name)) => error.to_string(),
        _ => return Err(error),
    };
    Ok(Problem::spoiling(Side::Candidate, ProblemKind::Blank, message))
}

/// A case without views. A problem of the candidate fails it, and an error leaves it unmeasured.
fn unscored(spec: &CaseSpec, cause: Result<Problem>) -> Case {
    let (verdict, message, problems) = match cause {
        Ok(problem) => (Verdict::Fail, problem.message.clone(), vec![problem]),
        Err(error) => (Verdict::Error, error.to_string(), Vec::new()),
    };
    let comparison = Comparison {
        verdict,
        reference: spec.reference.to_string(),
        threshold: spec.options.threshold,
        rule: spec.options.rule,
        error: problems.is_empty().then(|| message.clone()),
        reward: (!problems.is_empty()).then_some(0.0),
        problems,
        ..Comparison::unmeasured("")
    };
    Case { gates: vec![Gate::new(GateKind::Pixels, verdict, message)], ..Case::new(&spec.name, comparison) }
}
