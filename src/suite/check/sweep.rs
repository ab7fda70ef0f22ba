//! Compares a case's two sides: chooses the widths, and applies the gates of pixels and CSS.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::measure::Plan;
use super::surveys::Surveys;
use super::{Session, probes};
use crate::compare::{self, Options, Outcome, Progress};
use crate::error::Result;
use crate::render::{Kind, Source};
use crate::result::run::{Case, Gate, GateKind, Span};
use crate::result::{Comparison, Verdict, View};
use crate::suite::cases::Pair;
use crate::suite::holdout::Held;

const QUIET: Progress = &|_, _| ();

struct Sweep<'a> {
    session: &'a Session<'a>,
    pair: &'a Pair,
    candidate: &'a Source,
    options: Options,
    /// The widths that are held back.
    held: Vec<u32>,
}

/// The case, and the files that it read if it read nothing else.
pub(super) fn run(
    session: &Session,
    pair: &Pair,
    candidate: &Source,
    plan: &Plan,
    progress: Progress,
) -> Result<(Case, Option<Vec<PathBuf>>)> {
    let is_page = candidate.kind()? == Kind::Page;
    let sweep = Sweep::new(session, pair, candidate, plan);
    if plan.held && pair.is_visible {
        return Ok((case(pair, sweep.at(&sweep.held, &sweep.options, progress)?.comparison), None));
    }
    let (is_gated, is_probed) = (is_page && pair.css.enabled, is_page && pair.probes && plan.probes);
    let survey = |widths: &[u32]| Surveys::take(session, pair, candidate, widths, &sweep.options.render);
    let surveys = is_probed.then(|| survey(&sweep.options.render.widths));
    let added =
        if plan.probes { sweep.added(surveys.as_ref().and_then(|taken| taken.as_ref().ok())) } else { Vec::new() };
    let Outcome { comparison, mut inputs } = sweep.with(&added, progress)?;
    let mut case = Case { probes: added, ..case(pair, comparison) };
    let views = &case.comparison.views;
    if is_probed && !plan.fail_fast && plan.out.is_some() {
        case.failing = sweep.failing(views);
    }
    if is_page && !pair.is_live && !plan.held && !plan.fail_fast && views.iter().all(|view| view.page.is_none()) {
        case.unverified = probes::unverified(views);
    }
    let widths =
        if pair.is_live { sweep.options.render.widths.clone() } else { views.iter().map(|view| view.width).collect() };
    match surveys.or_else(|| is_gated.then(|| survey(&widths))) {
        Some(Ok(surveys)) => {
            inputs.iter_mut().for_each(|inputs| inputs.extend(surveys.files()));
            case.gates.extend(is_gated.then(|| surveys.gate(session.suite, pair)));
        }
        // A page must not pass by hiding from the survey.
        Some(Err(error)) => {
            let verdict = if case.verdict() == Verdict::Fail { Verdict::Fail } else { Verdict::Error };
            case.gates.push(Gate::new(GateKind::Css, verdict, error.to_string()));
            inputs = None;
        }
        None => {}
    }
    Ok((case, inputs))
}

impl<'a> Sweep<'a> {
    fn new(session: &'a Session, pair: &'a Pair, candidate: &'a Source, plan: &Plan) -> Self {
        let is_cached = plan.out.is_some() && !plan.held && !session.options.fresh;
        let options = Options {
            out: plan.out.clone(),
            explain: plan.out.is_some(),
            fail_fast: plan.fail_fast,
            first: plan.first.clone(),
            keep_pictures: session.options.keep_pictures,
            cache: is_cached.then(|| session.state.folder.join("references")),
            fingerprint: !plan.held,
            ..session.suite.options(pair)
        };
        Self { session, pair, candidate, options, held: session.suite.held_widths(pair) }
    }

    /// The widths beyond the fixed ones: those that were revealed, and the probes for these two pages.
    fn added(&self, surveys: Option<&Surveys>) -> Vec<u32> {
        let fixed = &self.options.render.widths;
        let probes = surveys.into_iter().flat_map(|surveys| surveys.probes(fixed, &self.held));
        let added: BTreeSet<u32> = probes.chain(self.session.suite.spent_widths(self.pair)).collect();
        added.into_iter().filter(|width| !fixed.contains(width)).collect()
    }

    /// Compares at the fixed widths and at `added`.
    fn with(&self, added: &[u32], progress: Progress) -> Result<Outcome> {
        let options = &self.options;
        if self.pair.is_live {
            let mut widths = [&options.render.widths, added].concat();
            widths.sort_unstable();
            return self.at(&widths, options, progress);
        }
        let fixed = compare::run(self.session.studio, &self.pair.reference, self.candidate, options, progress)?;
        if added.is_empty() {
            return Ok(fixed);
        }
        let beside = Options { out: options.out.as_ref().map(|out| out.join("revealed")), ..options.clone() };
        let more = self.at(added, &beside, QUIET)?;
        let inputs = fixed.inputs.zip(more.inputs).map(|(fixed, more)| [fixed, more].concat());
        Ok(Outcome { comparison: compare::join(fixed.comparison, more.comparison), inputs })
    }

    /// Compares at `widths`. A reference that is not live has other widths only in its held-back screenshots.
    fn at(&self, widths: &[u32], options: &Options, progress: Progress) -> Result<Outcome> {
        let (Session { suite, studio, .. }, pair) = (self.session, self.pair);
        let mut options = options.clone();
        options.render.widths = widths.into();
        let reference =
            if pair.is_live { pair.reference.clone() } else { Held::screenshots(&suite.places, &pair.name).into() };
        compare::run(studio, &reference, self.candidate, &options, progress)
    }

    /// The ranges that fail. Where a width in between cannot be measured, an edge stays at the last width that was.
    fn failing(&self, views: &[View]) -> Vec<Span> {
        let options = Options { out: None, explain: false, fingerprint: false, ..self.options.clone() };
        let measure = |widths: Vec<u32>| self.at(&widths, &options, QUIET).map(|outcome| outcome.comparison.views);
        probes::failing(views, &self.held, |widths| measure(widths).unwrap_or_default())
    }
}

fn case(pair: &Pair, comparison: Comparison) -> Case {
    Case { gates: vec![pixels_gate(&comparison)], ..Case::new(&pair.name, comparison) }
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
