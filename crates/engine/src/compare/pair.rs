//! Two opened sources, and the run over their views.

use fidelis_core::error::{Error, Result};
use fidelis_core::picture::Picture;
use fidelis_core::result::{Comparison, Problem, ProblemKind, Side, Verdict, View};
use fidelis_source::{Kind, OpenedSource, Part, Source, SourceSettings};

use super::artifacts::ArtifactWriter;
use super::outcome::{self, Outcome, Progress};
use super::plan::{self, Job, Match, Planner};
use super::trials::{self, EditableFiles, Keeper, Kept};
use super::view::Pairing;
use super::{documents, pages, pair_problems, stream};
use crate::RenderContext;
use crate::options::Options;
use crate::repair::Repair;

/// The score, in percent, above which two document pages may be different pages, so that aligning them is worth a try.
const OTHER_PAGE: f64 = 25.0;

pub(super) struct Pair<'a> {
    sides: [Box<dyn OpenedSource + 'a>; 2],
    parts: [Vec<Part>; 2],
    kinds: [Kind; 2],
    names: [String; 2],
    options: &'a Options,
}

/// All views of a pair, in order.
#[derive(Default)]
struct Compared<'a> {
    views: Vec<View>,
    problems: Vec<Problem>,
    inputs: Option<Vec<std::path::PathBuf>>,
    /// The views in which edits are to be tried.
    kept: Vec<Kept<'a>>,
}

impl<'a> Pair<'a> {
    pub(super) fn open(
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

    pub(super) fn of_pictures(reference: &'a Picture, candidate: &'a Picture, options: &'a Options) -> Result<Self> {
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

    pub(super) fn run(&self, artifact_writer: Option<&ArtifactWriter>, progress: Progress) -> Result<Outcome> {
        let mut problems = [self.sides[0].problems(), self.sides[1].problems()].concat();
        pair_problems::accept(&mut problems, self.options);
        let is_spoiled = problems.iter().any(|problem| problem.side == Side::Reference && problem.spoils());
        let compared = if is_spoiled { Compared::default() } else { self.views(artifact_writer, progress)? };
        let Compared { views, problems: more, mut inputs, .. } = compared;
        problems.extend(more);
        let (trials_left, options) = (self.options.trials, self.options);
        let (mut views, mut trials_left, mut changes) = (views, trials_left, Vec::new());
        if !compared.kept.is_empty() && views.iter().all(|view| view.verdict != Verdict::Error) {
            let mut repair = self.try_edits(compared.kept, &mut views, artifact_writer);
            problems.extend(repair.failure.take().map(|cause| {
                Problem::warning(
                    Side::Candidate,
                    ProblemKind::Crash,
                    format!("trying edits ended early, so some advice may be missing: {cause}"),
                )
            }));
            problems.extend(repair.generated.iter().map(|name| {
                let message = format!(
                    "{name} is generated, so `fix` leaves it alone; `compare` names the edits to make in its source"
                );
                Problem::warning(Side::Candidate, ProblemKind::Stylesheet, message)
            }));
            (changes, trials_left) = (std::mem::take(&mut repair.changes), repair.trials_left);
        }
        if let Some(inputs) = &mut inputs {
            inputs.sort();
            inputs.dedup();
        }
        let [reference, candidate] = self.names.clone();
        let comparison = Comparison {
            reference,
            candidate,
            threshold: options.threshold,
            rule: options.rule,
            ..outcome::summed(views, problems)
        };
        Ok(Outcome { comparison, inputs, changes, trials_left })
    }

    /// Searches for edits in the kept views, and gives all views' findings those that were verified.
    fn try_edits(&self, mut kept: Vec<Kept>, views: &mut [View], artifact_writer: Option<&ArtifactWriter>) -> Repair {
        // With `fail_fast` some views are left out, so a job's number is no index into them.
        let jobs: Vec<usize> = kept.iter().map(|kept| kept.index).collect();
        for kept in &mut kept {
            let own = &kept.measured.view;
            kept.index = views
                .iter()
                .position(|view| (view.page, view.width, &view.diff) == (own.page, own.width, &own.diff))
                .unwrap_or_default();
        }
        let shared = kept.iter().flat_map(|kept| kept.reference.inputs.files.clone()).collect();
        let editable = self.options.fix_within.clone().map(|folder| EditableFiles { folder, shared });
        let repair = trials::search(&kept, self.opened(), self.options.trials, editable.as_ref());
        repair.attach_to(views);
        for (mut kept, job) in kept.into_iter().zip(jobs).filter(|_| repair.has_advice()) {
            kept.measured.view = views[kept.index].clone();
            artifact_writer.inspect(|artifact_writer| artifact_writer.hold_again(&kept.measured, job));
        }
        repair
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
                all.problems.extend(done.problems);
                all.inputs = all.inputs.zip(done.inputs).map(|(inputs, more)| [inputs, more].concat());
            }
            documents::explain_together(&mut all.views, &sheets);
            let all = Compared { kept: keeper.into_views(), ..all };
            Ok::<_, Error>(all)
        };
        let jobs = self.jobs(false)?;
        let done = run(&jobs)?;
        // With as many pages on both sides they are first taken in order, which is nearly always right.
        let unlike_pages = done.views.iter().filter(|view| view.score > Some(OTHER_PAGE)).count();
        if self.planner().is_document() && self.parts[0].len() == self.parts[1].len() && unlike_pages > 1 {
            let aligned = self.jobs(true)?;
            if aligned != jobs {
                artifact_writer.inspect(|artifact_writer| artifact_writer.forget());
                return run(&aligned);
            }
        }
        Ok(done)
    }

    fn wants_trials(&self) -> bool {
        self.options.trials > 0 && self.options.explain && self.kinds[1] == Kind::Page
    }

    fn opened(&self) -> [&dyn OpenedSource; 2] {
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
            options: self.options,
            artifact_writer,
            keeper: None,
            has_widths_and_pages,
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

/// The pair's first view under the options, a picture of one area of it (reference, candidate and diff side by
/// side), and the reference's measurements there.
pub fn inspect(
    render_context: &RenderContext,
    reference: &Source,
    candidate: &Source,
    options: &Options,
    area: fidelis_core::result::Rect,
) -> Result<(View, Picture, fidelis_core::result::measurements::Measurements)> {
    use super::diff::Diff;
    use super::driver::Driver;
    use super::measure::size;

    options.validate()?;
    let pair = Pair::open(render_context, reference, candidate, options)?;
    let jobs = pair.jobs(false)?;
    let job = jobs.first().ok_or_else(|| Error::input(reference, "there is nothing to draw"))?;
    let (done, measured) = std::thread::scope(|scope| {
        pair.pairing(&jobs, None).view(&pair.opened().map(|side| Driver::spawn(scope, side)), job, 0)
    })?;
    let cause =
        done.problems.iter().find(|problem| problem.spoils()).map_or("the view was lost", |problem| &problem.message);
    let measured = measured.ok_or_else(|| Error::render("the view", cause))?;
    let whole = fidelis_core::result::Rect::from(size(&measured.reference)).union(size(&measured.candidate).into());
    if !area.overlaps(whole) {
        return Err(Error::Usage(format!(
            "the area {area} lies outside the view, which is {}x{}",
            whole.width, whole.height
        )));
    }
    Ok((
        done.view,
        Diff::of(&measured).panels(area.intersection(whole), 0),
        fidelis_core::explain::measure(&measured.reference, area),
    ))
}
