//! Compares a case's two sides: chooses the widths, and applies the pixel and CSS gates.

use std::collections::BTreeSet;
use std::path::PathBuf;

use fidelis_core::error::Result;
use fidelis_core::result::{Comparison, Verdict, View};
use fidelis_engine::compare::{self, Outcome, Progress};
use fidelis_engine::options::Options;
use fidelis_source::{Kind, Source, folder};

use super::options::MeasureOptions;
use super::page_audits::PageAudits;
use super::probes;
use super::session::Session;
use crate::result::run::{Case, Gate, GateKind, Span, Violation};
use crate::suite::config::CaseSpec;
use crate::suite::config::converter_command::OUTPUT;
use crate::suite::gates::{css, pixels};
use crate::suite::store::HeldWidths;

const NO_PROGRESS: Progress = &|_, _| ();

/// A case's two sides, ready to be compared at any widths.
struct Comparer<'a> {
    session: &'a Session<'a>,
    spec: &'a CaseSpec,
    candidate: &'a Source,
    options: Options,
    held_back: Vec<u32>,
}

/// The measured case, and the files that were read, if it depends on nothing but files.
pub(super) fn measure(
    session: &Session,
    spec: &CaseSpec,
    candidate: &Source,
    wanted: &MeasureOptions,
    progress: Progress,
) -> Result<(Case, Option<Vec<PathBuf>>)> {
    let is_page = candidate.kind()? == Kind::Page;
    let comparer = Comparer::new(session, spec, candidate, wanted);
    if wanted.holdout && spec.is_visible {
        return Ok((
            with_pixel_gate(spec, comparer.at(&comparer.held_back, &comparer.options, progress)?.comparison),
            None,
        ));
    }
    let (is_gated, is_probed) = (is_page && spec.css_rules.enabled, is_page && spec.is_probed && wanted.probes);
    let page_audit = |widths: &[u32]| PageAudits::take(session, spec, candidate, widths, &comparer.options.render);
    let page_audits = is_probed.then(|| page_audit(&comparer.options.render.widths));
    let added = if wanted.probes {
        comparer.added_widths(page_audits.as_ref().and_then(|taken| taken.as_ref().ok()))
    } else {
        Vec::new()
    };
    let as_recorded = if added.is_empty() { comparer.as_recorded(wanted) } else { None };
    let Outcome { comparison, mut inputs, waiting } = match as_recorded {
        Some(outcome) => outcome,
        None => comparer.at_fixed_and(&added, progress)?,
    };
    let mut case = Case { probes: added, waiting, ..with_pixel_gate(spec, comparison) };
    let views = &case.comparison.views;
    if is_probed && !wanted.fail_fast && case.waiting.is_empty() && wanted.out.is_some() {
        case.failing = comparer.failing(views);
    }
    let has_screenshots = !spec.is_live && !spec.reference.is_recording();
    if is_page
        && has_screenshots
        && !wanted.holdout
        && !wanted.fail_fast
        && case.waiting.is_empty()
        && views.iter().all(|view| view.page.is_none())
    {
        case.unverified = probes::unverified(views);
    }
    let widths = if spec.is_live {
        comparer.options.render.widths.clone()
    } else {
        views.iter().map(|view| view.width).collect()
    };
    let mut shortcuts = css::shortcuts(&spec.css_rules, &case.comparison);
    shortcuts.extend(only_pictures(session, spec, candidate));
    match page_audits.or_else(|| is_gated.then(|| page_audit(&widths))) {
        Some(Ok(page_audits)) => {
            inputs.iter_mut().for_each(|inputs| inputs.extend(page_audits.files()));
            case.gates.extend(is_gated.then(|| page_audits.css_gate(session, spec, shortcuts)));
        }
        // A page that cannot be audited must not pass, or breaking the audit would switch off the CSS gate.
        Some(Err(error)) => {
            let verdict = if case.verdict() == Verdict::Fail { Verdict::Fail } else { Verdict::Error };
            case.gates.push(Gate::new(GateKind::Css, verdict, error.to_string()));
            inputs = None;
        }
        None if shortcuts.is_empty() => {}
        None => case.gates.push(css::judge(&spec.css_rules, &[], &css::Reference::default(), shortcuts)),
    }
    Ok((case, inputs))
}

/// In a loop, a converter that writes pictures of the pages in place of markup. The settings, which the builder cannot
/// change, may ask for pictures by their extension.
fn only_pictures(session: &Session, spec: &CaseSpec, candidate: &Source) -> Option<Violation> {
    let command = session.suite.table(spec).converter.as_ref().filter(|_| session.suite.confinement.is_some())?;
    let path = candidate.path().filter(|_| spec.css_rules.enabled && spec.css_rules.pasted_pictures().is_some())?;
    let first = if path.is_dir() { folder::members(path).ok()?.into_iter().next()? } else { path.into() };
    let ending = format!(".{}", first.extension().unwrap_or_default().display());
    let is_asked_for = command.iter().any(|word| word.contains(OUTPUT) && word.ends_with(&ending));
    (matches!(Source::from(&first).kind(), Ok(Kind::Image)) && !is_asked_for).then(|| Violation {
        rule: "pasted_pictures".into(),
        file: first.display().to_string(),
        line: None,
        message: "the converter writes a picture of each page; write its text and shapes".into(),
    })
}

impl<'a> Comparer<'a> {
    fn new(session: &'a Session, spec: &'a CaseSpec, candidate: &'a Source, wanted: &MeasureOptions) -> Self {
        let is_cached = wanted.out.is_some() && !wanted.holdout && !session.options.fresh;
        // What a converter writes is not for editing, and the holdout gives no advice.
        let default_trials = if spec.candidate.is_some() { Options::default().trials } else { 0 };
        let options = Options {
            trials: if wanted.holdout { 0 } else { session.options.trials.unwrap_or(default_trials) },
            out: wanted.out.clone(),
            explain: wanted.out.is_some(),
            fail_fast: wanted.fail_fast,
            first: wanted.first.clone(),
            stops_after_sample: wanted.stops_after_sample,
            known: wanted.known.clone(),
            keep_pictures: session.options.keep_pictures,
            cache: is_cached.then(|| session.reference_cache()),
            fingerprint: !wanted.holdout,
            // A page is built no worse than its own recording.
            finds_shortcuts: !spec.is_recorded(),
            ..session.suite.compare_options(spec)
        };
        Self { session, spec, candidate, options, held_back: session.suite.held_back_widths(spec) }
    }

    /// The widths beyond the fixed ones: those that were revealed, and the probes for these two pages.
    fn added_widths(&self, page_audits: Option<&PageAudits>) -> Vec<u32> {
        let fixed = &self.options.render.widths;
        let probes = page_audits.into_iter().flat_map(|page_audits| page_audits.probes(fixed, &self.held_back));
        let added: BTreeSet<u32> = probes.chain(self.session.suite.revealed_widths(self.spec)).collect();
        added.into_iter().filter(|width| !fixed.contains(width)).collect()
    }

    /// A pass, if the case is recorded and its page is the same.
    fn as_recorded(&self, wanted: &MeasureOptions) -> Option<Outcome> {
        if !wanted.trusts_dom || !self.spec.reference.is_recording() || self.candidate.kind().ok()? != Kind::Page {
            return None;
        }
        let Session { render_context, story_tabs, .. } = self.session;
        compare::unchanged(render_context, [&self.spec.reference, self.candidate], &self.options, story_tabs)
    }

    /// Compares at the fixed widths and at `added`.
    fn at_fixed_and(&self, added: &[u32], progress: Progress) -> Result<Outcome> {
        let options = &self.options;
        if self.spec.is_live {
            let mut widths = [&options.render.widths, added].concat();
            widths.sort_unstable();
            return self.at(&widths, &Options { probes: added.into(), ..options.clone() }, progress);
        }
        let fixed =
            fidelis_engine::run(self.session.render_context, &self.spec.reference, self.candidate, options, progress)?;
        if added.is_empty() {
            return Ok(fixed);
        }
        if !fixed.waiting.is_empty() {
            return Ok(Outcome { waiting: [&fixed.waiting, added].concat(), ..fixed });
        }
        let trials = if fixed.comparison.passed() { options.trials } else { 0 };
        let beside = Options {
            trials,
            stops_after_sample: false,
            out: options.out.as_ref().map(|out| out.join("revealed")),
            ..options.clone()
        };
        let more = self.at(added, &beside, NO_PROGRESS)?;
        let inputs = fixed.inputs.zip(more.inputs).map(|(fixed, more)| [fixed, more].concat());
        Ok(Outcome { comparison: compare::join(fixed.comparison, more.comparison), inputs, waiting: Vec::new() })
    }

    /// Compares at `widths`. A reference that is not live has other widths only in its held-back screenshots.
    fn at(&self, widths: &[u32], options: &Options, progress: Progress) -> Result<Outcome> {
        let (Session { suite, render_context, .. }, spec) = (self.session, self.spec);
        let mut options = options.clone();
        options.render.widths = widths.into();
        let reference = if spec.is_live {
            spec.reference.clone()
        } else {
            HeldWidths::screenshots_folder(&suite.paths, &spec.name).into()
        };
        fidelis_engine::run(render_context, &reference, self.candidate, &options, progress)
    }

    /// The ranges that fail. Where a width in between cannot be measured, an edge stays at the last width that was.
    fn failing(&self, views: &[View]) -> Vec<Span> {
        let options = Options {
            out: None,
            explain: false,
            fingerprint: false,
            finds_shortcuts: false,
            stops_after_sample: false,
            ..self.options.clone()
        };
        let measure =
            |widths: Vec<u32>| self.at(&widths, &options, NO_PROGRESS).map(|outcome| outcome.comparison.views);
        probes::failing(views, &self.held_back, |widths| measure(widths).unwrap_or_default())
    }
}

fn with_pixel_gate(spec: &CaseSpec, comparison: Comparison) -> Case {
    Case { gates: vec![pixels::judge(&comparison)], ..Case::new(&spec.name, comparison) }
}
