//! Two opened sources, and the run over their views.

use fidelis_core::error::{Error, Result};
use fidelis_core::picture::Picture;
use fidelis_core::result::{Comparison, Problem, Side, View};
use fidelis_source::{Kind, OpenedSource, Part, Source, SourceSettings};

use super::artifacts::ArtifactWriter;
use super::driver::Driver;
use super::kept::{Keeper, Kept};
use super::measure::Measured;
use super::outcome::{self, Outcome, Progress};
use super::plan::{self, Job, Match, Planner};
use super::sample::Sample;
use super::view::Pairing;
use super::{documents, pages, pair_problems, stream};
use crate::RenderContext;
use crate::options::Options;

/// The score, in percent, above which two document pages may be different pages, so that aligning them is worth a try.
const OTHER_PAGE: f64 = 25.0;

pub struct Pair<'a> {
    sides: [Box<dyn OpenedSource + 'a>; 2],
    parts: [Vec<Part>; 2],
    kinds: [Kind; 2],
    names: [String; 2],
    options: &'a Options,
}

/// All views of a pair, in order.
#[derive(Default)]
pub struct Compared<'a> {
    pub views: Vec<View>,
    pub problems: Vec<Problem>,
    inputs: Option<Vec<std::path::PathBuf>>,
    reader: Option<String>,
    /// The widths that were not drawn, since the sample failed.
    pub waiting: Vec<u32>,
    /// Some views with all that is needed to measure them again, if the options ask for trials and any of them fails.
    pub kept: Vec<Kept<'a>>,
}

impl<'a> Pair<'a> {
    pub fn open(
        render_context: &RenderContext,
        reference: &Source,
        candidate: &Source,
        options: &'a Options,
    ) -> Result<Self> {
        let kinds = [reference.kind()?, candidate.kind()?];
        let open = |source: &Source, side, other: &Source| {
            let setting =
                SourceSettings { other: Some(other.clone()), ..render_context.setting(side, &options.render) };
            match options.cache.as_ref().filter(|_| side == Side::Reference) {
                Some(folder) => render_context.open_cached(&setting, source, folder),
                None => setting.open(source),
            }
        };
        let opened = std::thread::scope(|scope| {
            let first = scope.spawn(|| open(reference, Side::Reference, candidate));
            let second = open(candidate, Side::Candidate, reference);
            (first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
        });
        Self::new([opened.0?, opened.1?], kinds, [reference.to_string(), candidate.to_string()], options)
    }

    pub fn of_pictures(reference: &'a Picture, candidate: &'a Picture, options: &'a Options) -> Result<Self> {
        Self::new(
            [reference, candidate].map(fidelis_source::in_memory),
            [Kind::Image; 2],
            ["reference".into(), "candidate".into()],
            options,
        )
    }

    fn new(
        sides: [Box<dyn OpenedSource + 'a>; 2],
        kinds: [Kind; 2],
        names: [String; 2],
        options: &'a Options,
    ) -> Result<Self> {
        let parts = [plan::parts(sides[0].as_ref(), &names[0])?, plan::parts(sides[1].as_ref(), &names[1])?];
        Ok(Self { sides, parts, kinds, names, options })
    }

    /// Draws, scores and explains every view.
    pub fn compare(&self, artifact_writer: Option<&ArtifactWriter>, progress: Progress) -> Result<Compared<'a>> {
        let mut problems = [self.sides[0].problems(), self.sides[1].problems()].concat();
        pair_problems::accept(&mut problems, self.options);
        let is_spoiled = problems.iter().any(|problem| problem.side == Side::Reference && problem.spoils());
        let mut compared = if is_spoiled { Compared::default() } else { self.views(artifact_writer, progress)? };
        compared.problems.splice(0..0, problems);
        for kept in &mut compared.kept {
            // With `fail_fast` some views are left out, so a job's number is no index into them.
            let own = &kept.measured.view;
            kept.view = compared
                .views
                .iter()
                .position(|view| (view.page, view.width, &view.diff) == (own.page, own.width, &own.diff))
                .unwrap_or_default();
        }
        Ok(compared)
    }

    pub fn sum_up(&self, Compared { views, problems, mut inputs, reader, waiting, .. }: Compared) -> Outcome {
        if let Some(inputs) = &mut inputs {
            inputs.sort();
            inputs.dedup();
        }
        let ([reference, candidate], threshold, rule) = (self.names.clone(), self.options.threshold, self.options.rule);
        Outcome {
            comparison: Comparison {
                reference,
                candidate,
                threshold,
                rule,
                reader,
                ..outcome::summed(views, problems)
            },
            inputs,
            waiting,
        }
    }

    /// The first view under the options, with its pictures.
    pub(super) fn first_view(&self) -> Result<(View, Measured)> {
        let jobs = self.jobs(false)?;
        let job = jobs.first().ok_or_else(|| Error::input(&self.names[0], "there is nothing to draw"))?;
        let (done, measured) = std::thread::scope(|scope| {
            self.pairing(&jobs, None).view(&self.opened().map(|side| Driver::spawn(scope, side)), job, 0, || ())
        })?;
        let cause = done
            .problems
            .iter()
            .find(|problem| problem.spoils())
            .map_or("the view was lost", |problem| &problem.message);
        Ok((done.view, measured.ok_or_else(|| Error::render("the view", cause))?))
    }

    fn views(&self, artifact_writer: Option<&ArtifactWriter>, progress: Progress) -> Result<Compared<'a>> {
        let run = |jobs: &[Job]| {
            let pairing = self.pairing(jobs, artifact_writer);
            let keeper = Keeper::new(jobs.len());
            let pairing = Pairing { keeper: self.wants_trials().then_some(&keeper), ..pairing };
            let mut all = Compared { inputs: Some(Vec::new()), ..Compared::default() };
            let mut sheets = Vec::new();
            for done in stream::views(&pairing, self.opened(), jobs, progress)? {
                sheets.push(done.sheet);
                all.views.push(done.view);
                all.reader = all.reader.or(done.reader);
                all.problems.extend(done.problems);
                all.inputs = all.inputs.zip(done.inputs).map(|(inputs, more)| [inputs, more].concat());
            }
            if pairing.sample.goes_first {
                let widths = jobs.iter().map(|job| job.width);
                all.waiting = widths.filter(|&width| all.views.iter().all(|view| view.width != width)).collect();
            }
            documents::explain_together(&mut all.views, &sheets);
            documents::mark_unavailable_fonts(&mut all.views, self.options);
            let all = Compared { kept: keeper.into_views(), ..all };
            Ok::<_, Error>(all)
        };
        let jobs = self.jobs(false)?;
        let done = run(&jobs)?;
        // With as many pages on both sides they are first taken in order, which is nearly always right.
        let unlike_pages = done.views.iter().filter(|view| view.score > Some(OTHER_PAGE)).count();
        // Where hidden slides are counted in, the other side has them too.
        let has_hidden = self.sides.iter().any(|side| !side.optional_pages().is_empty());
        if self.planner().is_document() && self.parts[0].len() == self.parts[1].len() && unlike_pages > 1 && !has_hidden
        {
            let aligned = self.jobs(true)?;
            if aligned != jobs {
                artifact_writer.inspect(|artifact_writer| artifact_writer.forget());
                return run(&aligned);
            }
        }
        Ok(done)
    }

    fn wants_trials(&self) -> bool {
        self.options.trials > 0 && self.options.wants_findings() && self.kinds[1] == Kind::Page
    }

    pub fn opened(&self) -> [&dyn OpenedSource; 2] {
        [self.sides[0].as_ref(), self.sides[1].as_ref()]
    }

    fn planner(&self) -> Planner<'_> {
        let in_browser = self.sides.iter().any(|side| side.needs_browser());
        Planner {
            parts: [&self.parts[0], &self.parts[1]],
            names: self.names.clone(),
            options: self.options,
            in_browser,
            with_boxes: self.kinds == [Kind::Page; 2] && !self.options.first_screen,
        }
    }

    fn pairing<'p>(&'p self, jobs: &[Job], artifact_writer: Option<&'p ArtifactWriter>) -> Pairing<'p, 'a> {
        let has_widths_and_pages =
            jobs.windows(2).any(|pair| pair[0].page == pair[1].page && pair[0].width != pair[1].width);
        Pairing {
            parts: [&self.parts[0], &self.parts[1]],
            kinds: self.kinds,
            candidate_name: &self.names[1],
            options: self.options,
            artifact_writer,
            keeper: None,
            has_widths_and_pages,
            sample: Sample::of(jobs, self.options),
        }
    }

    /// The views. Pages are paired by their looks where their numbers differ, or on demand.
    fn jobs(&self, must_align: bool) -> Result<Vec<Job>> {
        let planner = self.planner();
        let selected = planner.selected()?;
        if !planner.is_document() {
            return planner.jobs(&planner.by_width()?);
        }
        let [reference, candidate] = self.parts.each_ref().map(|parts| (0..parts.len()).collect::<Vec<_>>());
        let is_whole = selected.len() == reference.len();
        let mut matches = if !is_whole && candidate.len() == selected.len() {
            pages::in_order(&selected, &candidate)
        } else if must_align || reference.len() != candidate.len() {
            pages::aligned(self.opened(), planner.in_browser)?
        } else {
            pages::in_order(&reference, &candidate)
        };
        let optional = self.opened().map(|side| side.optional_pages());
        let is_optional =
            |side: usize, index: usize| self.parts[side][index].page.is_some_and(|page| optional[side].contains(&page));
        matches.retain(|found: &Match| match *found {
            [Some(reference), candidate] => {
                selected.contains(&reference) && (candidate.is_some() || !is_optional(0, reference))
            }
            [None, candidate] => is_whole && candidate.is_some_and(|candidate| !is_optional(1, candidate)),
        });
        planner.jobs(&matches)
    }
}
