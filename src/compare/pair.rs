//! Two opened sources, and the run over their views.

use super::gallery::Gallery;
use super::plan::{Job, Match, Planner};
use super::view::{Done, Pairing};
use super::{Options, Outcome, Progress, doubts, pages, stream};
use crate::error::Result;
use crate::picture::Picture;
use crate::render::{self, Kind, Opened, Part, Setting, Source, Studio};
use crate::result::{Comparison, Side};

/// The score, in percent, above which two document pages may be different pages, so that aligning them is worth a try.
const OTHER_PAGE: f64 = 25.0;

pub(super) struct Pair<'a> {
    sides: [Box<dyn Opened + 'a>; 2],
    parts: [Vec<Part>; 2],
    kinds: [Kind; 2],
    names: [String; 2],
    options: &'a Options,
}

impl<'a> Pair<'a> {
    pub(super) fn open(studio: &Studio, reference: &Source, candidate: &Source, options: &'a Options) -> Result<Self> {
        let kinds = [reference.kind()?, candidate.kind()?];
        let open = |source: &Source, side, other: &Source| {
            let setting = Setting { other: Some(other.clone()), ..studio.setting(side, &options.render) };
            match options.cache.as_ref().filter(|_| side == Side::Reference) {
                Some(folder) => studio.open_cached(&setting, source, folder),
                None => setting.open(source),
            }
        };
        let (ours, theirs) = std::thread::scope(|scope| {
            let ours = scope.spawn(|| open(reference, Side::Reference, candidate));
            let theirs = open(candidate, Side::Candidate, reference);
            (ours.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), theirs)
        });
        Self::new([ours?, theirs?], kinds, [reference.to_string(), candidate.to_string()], options)
    }

    pub(super) fn of_pictures(reference: &'a Picture, candidate: &'a Picture, options: &'a Options) -> Result<Self> {
        Self::new(
            [reference, candidate].map(render::in_memory),
            [Kind::Image; 2],
            ["reference".into(), "candidate".into()],
            options,
        )
    }

    fn new(
        sides: [Box<dyn Opened + 'a>; 2],
        kinds: [Kind; 2],
        names: [String; 2],
        options: &'a Options,
    ) -> Result<Self> {
        let parts = [super::parts(sides[0].as_ref(), &names[0])?, super::parts(sides[1].as_ref(), &names[1])?];
        Ok(Self { sides, parts, kinds, names, options })
    }

    pub(super) fn run(&self, gallery: Option<&Gallery>, progress: Progress) -> Result<Outcome> {
        let mut problems = [self.sides[0].problems(), self.sides[1].problems()].concat();
        doubts::accept(&mut problems, self.options);
        let is_spoiled = problems.iter().any(|problem| problem.side == Side::Reference && problem.spoils());
        let done = if is_spoiled { Vec::new() } else { self.views(gallery, progress)? };
        let (mut views, mut inputs) = (Vec::new(), (!is_spoiled).then(Vec::new));
        for done in done {
            views.push(done.view);
            problems.extend(done.problems);
            inputs = inputs.zip(done.inputs).map(|(inputs, more)| [inputs, more].concat());
            inputs.iter_mut().for_each(|inputs| (inputs.sort(), inputs.dedup()).1);
        }
        let [reference, candidate] = self.names.clone();
        let Options { threshold, rule, .. } = *self.options;
        Ok(Outcome {
            comparison: Comparison { reference, candidate, threshold, rule, ..super::summed(views, problems) },
            inputs,
        })
    }

    fn views(&self, gallery: Option<&Gallery>, progress: Progress) -> Result<Vec<Done>> {
        let run = |jobs: &[Job]| stream::views(&self.pairing(jobs, gallery), self.opened(), jobs, progress);
        let jobs = self.jobs(false)?;
        let done = run(&jobs)?;
        // With as many pages on both sides they are first taken in order, which is nearly always right.
        let unlike_pages = done.iter().filter(|done| done.view.score > Some(OTHER_PAGE)).count();
        if self.planner().is_document() && self.parts[0].len() == self.parts[1].len() && unlike_pages > 1 {
            let aligned = self.jobs(true)?;
            if aligned != jobs {
                gallery.inspect(|gallery| gallery.forget());
                return run(&aligned);
            }
        }
        Ok(done)
    }

    fn opened(&self) -> [&dyn Opened; 2] {
        [self.sides[0].as_ref(), self.sides[1].as_ref()]
    }

    fn planner(&self) -> Planner<'_> {
        let in_browser = self.sides.iter().any(|side| side.needs_browser());
        Planner {
            parts: [&self.parts[0], &self.parts[1]],
            names: self.names.clone(),
            options: self.options,
            in_browser,
        }
    }

    fn pairing<'p>(&'p self, jobs: &[Job], gallery: Option<&'p Gallery>) -> Pairing<'p> {
        let has_widths_and_pages =
            jobs.windows(2).any(|pair| pair[0].page == pair[1].page && pair[0].width != pair[1].width);
        Pairing {
            parts: [&self.parts[0], &self.parts[1]],
            kinds: self.kinds,
            options: self.options,
            gallery,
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
        let [ours, theirs] = self.parts.each_ref().map(|parts| (0..parts.len()).collect::<Vec<_>>());
        let is_whole = selected.len() == ours.len();
        let mut matches = if !is_whole && theirs.len() == selected.len() {
            pages::in_order(&selected, &theirs)
        } else if must_align || ours.len() != theirs.len() {
            pages::aligned(self.opened(), planner.in_browser)?
        } else {
            pages::in_order(&ours, &theirs)
        };
        let optional = self.opened().map(|side| side.optional_pages());
        let is_optional =
            |side: usize, index: usize| self.parts[side][index].page.is_some_and(|page| optional[side].contains(&page));
        matches.retain(|found: &Match| match *found {
            [Some(ours), theirs] => selected.contains(&ours) && (theirs.is_some() || !is_optional(0, ours)),
            [None, theirs] => is_whole && theirs.is_some_and(|theirs| !is_optional(1, theirs)),
        });
        planner.jobs(&matches)
    }
}

/// The pair's first view under the options, and a picture of one area of it: reference, candidate and diff side by side.
#[cfg(feature = "cli")]
pub(crate) fn inspect(
    studio: &Studio,
    reference: &Source,
    candidate: &Source,
    options: &Options,
    area: crate::Rect,
) -> Result<(crate::View, Picture)> {
    use super::{diff::Diff, driver::Driver, measure::size};
    use crate::error::Error;

    options.validate()?;
    let pair = Pair::open(studio, reference, candidate, options)?;
    let jobs = pair.jobs(false)?;
    let job = jobs.first().ok_or_else(|| Error::input(reference, "there is nothing to draw"))?;
    let (done, measured) = std::thread::scope(|scope| {
        pair.pairing(&jobs, None).view(&pair.opened().map(|side| Driver::spawn(scope, side)), job, 0)
    })?;
    let cause =
        done.problems.iter().find(|problem| problem.spoils()).map_or("the view was lost", |problem| &problem.message);
    let measured = measured.ok_or_else(|| Error::render("the view", cause))?;
    let whole = crate::Rect::from(size(&measured.reference)).union(size(&measured.candidate).into());
    if !area.overlaps(whole) {
        return Err(Error::Usage(format!(
            "the area {area} lies outside the view, which is {}x{}",
            whole.width, whole.height
        )));
    }
    Ok((done.view, Diff::of(&measured).panels(&measured, area.intersection(whole), 0)))
}
