//! Measures one case: its converter, its widths, its pixels and its CSS.

use std::path::{Path, PathBuf};

use super::{Session, probes};
use crate::compare::{self, Options, Outcome, Progress};
use crate::error::{Error, Result};
use crate::files;
use crate::render::browser::{self, Survey};
use crate::render::{Kind, Source};
use crate::result::run::{Case, Gate, GateKind, Violation};
use crate::result::{Comparison, Problem, ProblemKind, Side, Verdict};
use crate::suite::cases::{self, Pair};
use crate::suite::converter::{Conversion, Converter};
use crate::suite::holdout::Held;
use crate::suite::{HOLDOUT, MATERIALS, css, workers};

/// The width at which a page is surveyed when nothing gives one.
pub(in crate::suite) const SURVEY_WIDTH: u32 = 1280;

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

/// Both sides of a case as the CSS gate sees them, at the same widths.
#[derive(Default)]
struct Surveys {
    reference: Vec<Survey>,
    candidate: Vec<Survey>,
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
            Attempt::Ready(candidate) => self.compare(pair, &candidate, plan, progress).unwrap_or_else(|error| {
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

    fn compare(
        &self,
        pair: &Pair,
        candidate: &Source,
        plan: &Plan,
        progress: Progress,
    ) -> Result<(Case, Option<Vec<PathBuf>>)> {
        let is_page = candidate.kind()? == Kind::Page;
        let (mut options, held) = (self.options_for(pair, plan), self.suite.held_widths(pair));
        let is_of_widths = plan.held && pair.is_visible;
        let is_gated = is_page && pair.css.enabled && !is_of_widths;
        let is_probed = is_page && pair.probes && plan.probes;
        let mut surveys =
            (pair.is_live && (is_gated || is_probed)).then(|| self.survey(pair, candidate, pair.extremes(), &options));
        let mut added = if plan.probes { self.suite.spent_widths(pair) } else { Vec::new() };
        if let Some(Ok(surveys)) = surveys.as_ref().filter(|_| is_probed) {
            added.extend(surveys.probes(&options.render.widths, &held));
        }
        added.retain(|width| !options.render.widths.contains(width));
        added.sort_unstable();
        added.dedup();
        let Outcome { comparison, mut inputs } = if is_of_widths {
            self.run_at(pair, candidate, &held, &options, progress)?
        } else {
            self.run_with(pair, candidate, &added, &options, progress)?
        };
        let mut case =
            Case { probes: added, gates: vec![pixels_gate(&comparison)], ..Case::new(&pair.name, comparison) };
        let views = &case.comparison.views;
        if is_probed && !plan.fail_fast && plan.out.is_some() {
            (options.out, options.explain) = (None, false);
            let run = |widths: Vec<u32>| self.run_at(pair, candidate, &widths, &options, &|_, _| ());
            case.failing =
                probes::failing(views, &held, |widths| run(widths).map(|run| run.comparison.views).unwrap_or_default());
        }
        if is_page && !pair.is_live && !plan.held && !plan.fail_fast && views.iter().all(|view| view.page.is_none()) {
            case.unverified = probes::unverified(views);
        }
        if is_gated && surveys.is_none() {
            let widths = cases::extremes(&Vec::from_iter(views.iter().map(|view| view.width)));
            surveys = Some(self.survey(pair, candidate, widths, &options));
        }
        match surveys {
            Some(Ok(surveys)) => {
                let files = surveys
                    .candidate
                    .iter()
                    .flat_map(|survey| &survey.resources)
                    .filter_map(|resource| resource.file.clone());
                inputs = inputs.map(|inputs| inputs.into_iter().chain(files).collect());
                case.gates.extend(is_gated.then(|| self.css_gate(pair, &surveys)));
            }
            // A page that hides from the survey must not pass by it.
            Some(Err(error)) => {
                let verdict = if case.verdict() == Verdict::Fail { Verdict::Fail } else { Verdict::Error };
                case.gates.push(Gate::new(GateKind::Css, verdict, error.to_string()));
                inputs = None;
            }
            None => {}
        }
        Ok((case, inputs))
    }

    fn options_for(&self, pair: &Pair, plan: &Plan) -> Options {
        Options {
            out: plan.out.clone(),
            explain: plan.out.is_some(),
            fail_fast: plan.fail_fast,
            first: plan.first.clone(),
            keep_pictures: self.options.keep_pictures,
            cache: (plan.out.is_some() && !plan.held && !self.options.fresh)
                .then(|| self.state.folder.join("references")),
            fingerprint: !plan.held,
            ..self.suite.options(pair)
        }
    }

    /// Compares at the fixed widths and at `added`.
    fn run_with(
        &self,
        pair: &Pair,
        candidate: &Source,
        added: &[u32],
        options: &Options,
        progress: Progress,
    ) -> Result<Outcome> {
        if pair.is_live {
            let mut widths = [&options.render.widths, added].concat();
            widths.sort_unstable();
            return self.run_at(pair, candidate, &widths, options, progress);
        }
        let fixed = compare::run(self.studio, &pair.reference, candidate, options, progress)?;
        if added.is_empty() {
            return Ok(fixed);
        }
        let beside = Options { out: options.out.as_ref().map(|out| out.join("revealed")), ..options.clone() };
        let more = self.run_at(pair, candidate, added, &beside, &|_, _| ())?;
        let inputs = fixed.inputs.zip(more.inputs).map(|(fixed, more)| [fixed, more].concat());
        Ok(Outcome { comparison: compare::join(fixed.comparison, more.comparison), inputs })
    }

    /// Compares at `widths`. Of a reference that is not live, only the screenshots that were held back have other widths.
    fn run_at(
        &self,
        pair: &Pair,
        candidate: &Source,
        widths: &[u32],
        options: &Options,
        progress: Progress,
    ) -> Result<Outcome> {
        let mut options = options.clone();
        options.render.widths = widths.into();
        let reference = if pair.is_live {
            pair.reference.clone()
        } else {
            Held::screenshots(&self.suite.places, &pair.name).into()
        };
        compare::run(self.studio, &reference, candidate, &options, progress)
    }

    fn survey(&self, pair: &Pair, candidate: &Source, mut widths: Vec<u32>, options: &Options) -> Result<Surveys> {
        if widths.is_empty() {
            widths.push(SURVEY_WIDTH);
        }
        let sides = [Some(candidate), Some(&pair.reference).filter(|source| matches!(source.kind(), Ok(Kind::Page)))];
        let loads: Vec<_> =
            sides.into_iter().flatten().flat_map(|side| widths.iter().map(move |&width| (side, width))).collect();
        let survey = |&(side, width): &(&Source, u32)| browser::survey(self.studio, side, &options.render, width);
        let mut candidate = workers::map(&loads, workers::count(None), |_| false, survey)?;
        Ok(Surveys { reference: candidate.split_off(widths.len()), candidate })
    }

    fn css_gate(&self, pair: &Pair, surveys: &Surveys) -> Gate {
        let places = &self.suite.places;
        let named = |source: Source| {
            source.path().map_or(source.to_string(), |path| places.absolute(path).display().to_string())
        };
        let mut sources: Vec<Source> = [pair.reference.clone()].into_iter().chain(self.suite.origin(pair)).collect();
        sources.push(places.of(MATERIALS).join(&pair.name).join(crate::suite::init::SCREENSHOTS).into());
        sources.extend((!pair.lies_in_holdout).then(|| places.of(HOLDOUT).into()));
        // A folder that holds the candidate too says nothing about what the candidate may load.
        let own = pair.candidate.clone().map(named).unwrap_or_default();
        let places: Vec<String> =
            sources.into_iter().map(named).filter(|place| !Path::new(&own).starts_with(place)).collect();
        let reference = css::Reference { surveys: &surveys.reference, places: &places };
        let violations: Vec<Violation> = css::judge(&pair.css, &surveys.candidate, &reference);
        let message = match &violations[..] {
            [] => "no rule is broken".into(),
            [only] => only.to_string(),
            [first, rest @ ..] => format!("{first}, and {} more", rest.len()),
        };
        Gate { violations: violations.clone(), ..Gate::new(GateKind::Css, Verdict::of(violations.is_empty()), message) }
    }
}

impl Surveys {
    /// The widths to add for these two pages.
    fn probes(&self, fixed: &[u32], held: &[u32]) -> Vec<u32> {
        let breakpoints = |surveys: &[Survey]| {
            Vec::from_iter(std::collections::BTreeSet::from_iter(surveys.iter().flat_map(css::breakpoints)))
        };
        // By content alone and in no order, since addresses and the order of arrival differ from load to load.
        let resources = self.candidate.iter().flat_map(|survey| &survey.resources);
        let digests = std::collections::BTreeSet::from_iter(resources.filter_map(|resource| resource.digest.as_ref()));
        let hash = files::digest(format!("{digests:?}"));
        probes::choose(fixed, [&breakpoints(&self.reference), &breakpoints(&self.candidate)], &hash, held)
    }
}

fn pixels_gate(comparison: &Comparison) -> Gate {
    let with = |verdict| comparison.views.iter().filter(|view| view.verdict == verdict).count();
    let message = match (&comparison.error, comparison.verdict) {
        (Some(error), _) => error.clone(),
        (_, Verdict::Error) => {
            format!("{} of {} views could not be measured", with(Verdict::Error), comparison.views.len())
        }
        _ => format!("{} of {} views pass", with(Verdict::Pass), comparison.views.len()),
    };
    Gate::new(GateKind::Pixels, comparison.verdict, message)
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
