//! One view from start to end: draw both sides, check them for problems, score, explain, and write the pictures.

use std::path::PathBuf;

use fidelis_core::error::Result;
use fidelis_core::explain::document::Sheet;
use fidelis_core::layout::{Element, Layout};
use fidelis_core::picture::Picture;
use fidelis_core::result::{
    Declaration, Finding, FindingKind, Problem, ProblemKind, Rect, Shortcut, Side, Verdict, View,
};
use fidelis_core::scene::Content;
use fidelis_core::shortcut;
use fidelis_source::{Drawn, Kind, Part, Shot};
use fidelis_system::files;

use super::artifacts::ArtifactWriter;
use super::described::Described;
use super::driver::{Driver, Pending};
use super::framing::Framing;
use super::kept::{Keeper, Kept};
use super::measure::Measured;
use super::plan::Job;
use super::sample::Sample;
use super::scrolling::{self, Scrolled};
use super::shortcuts::{Depth, Examiner};
use super::{documents, pair_problems};
use crate::options::{Forgive, Options};

/// What all the views of a pair share.
pub(super) struct Pairing<'a, 'o> {
    pub parts: [&'a [Part]; 2],
    pub kinds: [Kind; 2],
    pub candidate_name: &'a str,
    pub options: &'o Options,
    pub artifact_writer: Option<&'a ArtifactWriter<'a>>,
    /// Set when edits are to be tried afterwards.
    pub keeper: Option<&'a Keeper<'o>>,
    /// Whether a page has several views, so that file names need the width too.
    pub has_widths_and_pages: bool,
    pub sample: Sample,
}

#[derive(Default)]
pub(super) struct Done {
    pub view: View,
    pub problems: Vec<Problem>,
    pub inputs: Option<Vec<PathBuf>>,
    /// The words of a failing page of a document.
    pub sheet: Option<Sheet>,
    /// The program that read a side.
    pub reader: Option<String>,
}

impl Pairing<'_, '_> {
    /// The view of the job with this index as the options know it, or else drawn. The sample is always drawn, since edits
    /// are tried in it, and so are screenshots that share a width.
    pub(super) fn known_or_drawn(
        &self,
        drivers: &[Driver; 2],
        jobs: &[Job],
        index: usize,
        on_pass: impl FnOnce(),
    ) -> Result<Done> {
        let job = &jobs[index];
        let known = self.options.known.iter().find(|view| (view.page, view.width) == (job.page, job.width));
        let is_alone = || jobs.iter().filter(|other| other.width == job.width).count() == 1;
        match known {
            Some(view) if !self.sample.indices.contains(&index) && is_alone() => {
                Ok(Done { view: view.clone(), inputs: Some(Vec::new()), ..Done::default() })
            }
            _ => Ok(self.view(drivers, job, index, on_pass)?.0),
        }
    }

    /// The view for `job`, which is number `index`, and its pictures if it was scored and is not kept for trials.
    /// `on_pass` may be called early, once the view is sure to pass.
    pub(super) fn view(
        &self,
        drivers: &[Driver; 2],
        job: &Job,
        index: usize,
        on_pass: impl FnOnce(),
    ) -> Result<(Done, Option<Measured>)> {
        let started = [0, 1]
            .map(|side| job.requests[side].map(|request| drivers[side].start(move |renderer| renderer.draw(&request))));
        let [reference, candidate] = started.map(|pending| pending.map(Pending::wait).transpose());
        let mut done = Done {
            view: View { width: job.width, page: job.page, ..View::default() },
            inputs: Some(Vec::new()),
            ..Done::default()
        };
        let [Some(reference), Some(candidate)] = [reference?, candidate?].map(|drawn| done.take(drawn)) else {
            return Ok((done, None));
        };
        let extents = [0, 1].map(|side| job.requests[side].map(|request| self.parts[side][request.part].extent));
        let scales =
            [0, 1].map(|side| job.requests[side].or(job.requests[1 - side]).map_or(1.0, |request| request.scale));
        let is_paired = reference.is_some() && candidate.is_some();
        let [mut reference, mut candidate] = match (reference, candidate) {
            (Some(reference), Some(candidate)) => [reference, candidate],
            (Some(reference), None) => {
                let blank = blank_like(&reference);
                [reference, blank]
            }
            (None, Some(candidate)) => [blank_like(&candidate), candidate],
            (None, None) => return Ok((done, None)),
        };
        let framing = Framing { job: *job, kinds: self.kinds, extents, scales, options: self.options };
        let as_drawn =
            (self.keeper.is_some() && is_paired && Keeper::wants(&reference.picture)).then(|| reference.clone());
        let shifts = framing.level(&mut reference, &mut candidate);
        if is_paired {
            let blank = pair_problems::blanks(
                [&reference.picture, &candidate.picture],
                extents,
                self.kinds,
                job.page.is_some(),
            );
            let is_explained = |blank: &Problem| {
                done.problems
                    .iter()
                    .any(|other| (other.side, other.kind) == (blank.side, ProblemKind::Http) && other.spoils())
            };
            done.problems.extend(blank.filter(|blank| !is_explained(blank)));
        }
        pair_problems::accept(&mut done.problems, self.options);
        if done.problems.iter().any(|problem| problem.side == Side::Reference && problem.spoils()) {
            return Ok((done, None));
        }

        let own_ignored = reference.geometry.ignored.clone();
        let scrolled = [
            Scrolled::take(&mut reference, shifts[0], scales[0]),
            Scrolled::take(&mut candidate, shifts[1], scales[1]),
        ];
        done.problems.extend(scrolling::uncompared(&scrolled, self.options));
        let mut measured = framing.measure(reference, candidate);
        if let (Some(fingerprint), more @ [_, ..]) =
            (&mut measured.view.fingerprint, scrolling::fingerprint(&scrolled[1]).as_bytes())
        {
            *fingerprint = files::digest([fingerprint.as_bytes(), more].concat());
        }
        done.problems.extend(pair_problems::ignoring(&measured, &own_ignored, self.options));
        if is_paired && measured.view.verdict == Verdict::Fail {
            done.problems.extend(pair_problems::sizes(&measured.view, extents, scales, self.options));
        }
        if done
            .problems
            .iter()
            .any(|problem| problem.spoils() && (problem.is_disqualifying() || problem.hides_content()))
        {
            measured.view.verdict = Verdict::Fail;
        }
        if measured.view.ignored >= 100.0 {
            done.view.ignored = measured.view.ignored;
            return Ok((done, None));
        }

        let mut page_view = None;
        if is_paired {
            let is_one_look =
                measured.view.identical && measured.overflow.is_none() && !scrolling::may_differ(&scrolled);
            if !is_one_look {
                self.describe(drivers, job, &mut measured, shifts)?;
            }
            done.problems.extend(measured.add_scenes(self.options));
            done.reader = measured.sides.iter().find_map(|side| side.reader.clone());
            done.sheet = self.explain(drivers, &mut measured);
            if measured.view.verdict == Verdict::Pass && !scrolling::may_differ(&scrolled) {
                on_pass();
            }
            measured.view.shortcuts = self.shortcuts(drivers, job, index, &measured, shifts)?;
            page_view = Some(measured.view.clone());
            let mut boxes = scrolling::measure_boxes(&scrolled, &measured, self.options);
            boxes.iter_mut().for_each(|scroll_box| self.explain_box(drivers, &mut scroll_box.measured));
            scrolling::add_to_view(&mut measured, boxes, &scrolled, self.options);
        } else {
            measured.view.findings = vec![one_sided(&mut measured.view, job)];
            if self.options.wants_findings() && job.page.is_some() {
                done.sheet = documents::one_sided(&measured, contents(drivers, job, [true; 2])?);
            }
        }
        if let Some(artifact_writer) = self.artifact_writer {
            artifact_writer.add(
                &mut measured,
                index,
                &stem(job, self.has_widths_and_pages),
                self.options.keep_pictures,
            )?;
        }
        done.view = measured.view.clone();
        if let Some((keeper, reference)) = self.keeper.zip(as_drawn) {
            // Trials capture the page alone, so they start from its own figures.
            measured.view = View { diff: done.view.diff.clone(), ..page_view.unwrap_or_default() };
            keeper.offer(Kept { index, view: index, framing, reference, measured });
            return Ok((done, None));
        }
        Ok((done, Some(measured)))
    }

    /// Adds the distance and the findings of a scrolling box's content.
    fn explain_box(&self, drivers: &[Driver; 2], measured: &mut Measured) {
        measured.add_scenes(self.options);
        if self.options.wants_findings() {
            measured.view.findings = measured.explain(false, &mut |element, name| declaration(drivers, element, name));
        }
    }

    /// Asks both sides for their layouts, or else for their content, as far as the verdict or the findings need them.
    fn describe(&self, drivers: &[Driver; 2], job: &Job, measured: &mut Measured, shifts: [i32; 2]) -> Result<()> {
        let is_exact = self.kinds.iter().all(|kind| *kind != Kind::Image);
        let may_turn = self.options.forgive != Forgive::default()
            || is_exact && (measured.view.verdict == Verdict::Pass || self.kinds == [Kind::Page; 2]);
        if !may_turn && (self.options.verdict_only || measured.view.score == Some(0.0) && measured.overflow.is_none()) {
            return Ok(());
        }
        measured.sides = described(drivers, job, measured, shifts)?;
        Ok(())
    }

    /// The ways in which the candidate avoids the work.
    fn shortcuts(
        &self,
        drivers: &[Driver; 2],
        job: &Job,
        index: usize,
        measured: &Measured,
        shifts: [i32; 2],
    ) -> Result<Vec<Shortcut>> {
        let depth = if job.page.is_some() { Depth::BeneathText } else { self.sample.depth(index, &measured.view) };
        let is_described = measured.sides[1].content.is_some();
        let is_wanted = self.options.finds_shortcuts && !self.options.verdict_only;
        if self.kinds[1] == Kind::Image {
            return Ok(Vec::from_iter(shortcut::misnamed_picture(self.candidate_name).filter(|_| is_wanted)));
        }
        let least_described = if self.kinds == [Kind::Page; 2] { Depth::BeneathText } else { Depth::Pictures };
        if !is_wanted || depth < least_described && !is_described {
            return Ok(Vec::new());
        }
        let sides = if is_described { measured.sides.clone() } else { described(drivers, job, measured, shifts)? };
        Examiner { drivers, job, kinds: self.kinds, shifts, depth, options: self.options }.shortcuts(measured, sides)
    }

    /// Adds the view's findings. A document's sheet is for explaining its pages together.
    fn explain(&self, drivers: &[Driver; 2], measured: &mut Measured) -> Option<Sheet> {
        let mut sheet = None;
        if self.options.wants_findings() {
            let has_own_content = measured
                .sides
                .iter()
                .any(|side| side.layout.is_none() && side.reader.is_none() && side.content.is_some());
            let is_document = has_own_content
                || measured.view.page.is_some()
                || self.kinds.iter().any(|kind| !matches!(kind, Kind::Page | Kind::Image | Kind::Folder));
            if has_own_content && measured.view.verdict == Verdict::Fail {
                sheet = documents::explain(measured);
            }
            if measured.view.findings.is_empty() {
                // Trials replace every guess, so its rule need not be looked up.
                let is_tried = self.keeper.is_some() && Keeper::wants(&measured.reference);
                let mut declarations =
                    |element: &Element, name: &str| if is_tried { None } else { declaration(drivers, element, name) };
                measured.view.findings = measured.explain(is_document, &mut declarations);
            }
        }
        measured.add_overflow();
        sheet
    }
}

/// Both sides with their layouts, or else with their content.
fn described(drivers: &[Driver; 2], job: &Job, measured: &Measured, shifts: [i32; 2]) -> Result<[Described; 2]> {
    let mut sides = measured.sides.clone();
    for (side, layout) in sides.iter_mut().zip(layouts(drivers, shifts, &measured.ignored)?) {
        side.set_layout(layout);
    }
    // A view that scrolls sideways has other coordinates than a document's content.
    let wanted = sides.each_ref().map(|side| side.layout.is_none() && shifts == [0; 2]);
    let pictures = [&measured.reference, &measured.candidate];
    for ((side, content), picture) in sides.iter_mut().zip(contents(drivers, job, wanted)?).zip(pictures) {
        if let Some(content) = content {
            side.set_content(content.without_words_in(&measured.ignored), picture);
        }
    }
    Ok(sides)
}

/// Each side's layout, in the columns of the view.
fn layouts(drivers: &[Driver; 2], shifts: [i32; 2], ignored: &[Rect]) -> Result<[Option<Layout>; 2]> {
    let [reference, candidate] = drivers.each_ref().map(|driver| driver.start(|renderer| Ok(renderer.layout())));
    let placed = |layout: Option<Layout>, shift| layout.map(|layout| layout.moved(shift, 0).without_text_in(ignored));
    Ok([placed(reference.wait()?, shifts[0]), placed(candidate.wait()?, shifts[1])])
}

/// The candidate's declaration of an element's property.
fn declaration(drivers: &[Driver; 2], element: &Element, property: &str) -> Option<Declaration> {
    let (element, property) = (element.clone(), property.to_owned());
    drivers[1].start(move |renderer| Ok(renderer.declaration(&element, &property))).wait().ok().flatten()
}

/// The content of each side that is wanted and has the view.
fn contents(drivers: &[Driver; 2], job: &Job, wanted: [bool; 2]) -> Result<[Option<Content>; 2]> {
    let start = |side: usize| {
        let request = job.requests[side].filter(|_| wanted[side])?;
        Some(drivers[side].start(move |renderer| Ok(renderer.content(&request))))
    };
    let [reference, candidate] = [0, 1].map(start).map(|pending| pending.map_or(Ok(None), Pending::wait));
    Ok([reference?, candidate?])
}

impl Done {
    /// Notes what a side's drawing brought. Gives nothing when it was lost, and an absent shot when the side lacks the view.
    fn take(&mut self, drawn: Option<Drawn>) -> Option<Option<Shot>> {
        match drawn {
            None => Some(None),
            Some(Drawn::Lost(problem)) => {
                self.problems.push(problem);
                self.inputs = None;
                None
            }
            Some(Drawn::Shot(mut shot)) => {
                self.problems.append(&mut shot.problems);
                self.inputs =
                    self.inputs.take().zip(shot.inputs.complete()).map(|(inputs, more)| [&inputs, more].concat());
                Some(Some(shot))
            }
        }
    }
}

/// What stands in for a view that one side lacks.
fn blank_like(shot: &Shot) -> Shot {
    Picture::filled(shot.picture.width(), shot.picture.height(), [255; 3]).into()
}

/// Makes a view that only one side has wholly wrong, with one finding.
fn one_sided(view: &mut View, job: &Job) -> Finding {
    let rect: Rect = view.reference_size.unwrap_or_default().into();
    let (kind, message) = match (job.requests[0].is_some(), job.page) {
        (true, Some(page)) => {
            (FindingKind::Missing, format!("page {page} of the reference is missing from the candidate"))
        }
        (true, None) => (FindingKind::Missing, format!("the candidate has no screenshot {}px wide", job.width)),
        (false, page) => {
            (FindingKind::Extra, format!("page {} of the candidate is not in the reference", page.unwrap_or(1)))
        }
    };
    (view.score, view.verdict, view.identical, view.spots) = (Some(100.0), Verdict::Fail, false, vec![rect]);
    view.distance = Some(100.0);
    Finding { kind, rect, home: rect, share: 1.0, message, ..Finding::default() }
}

/// A view's file name without its ending: `390`, `page-1` or `page-1-390`.
pub(super) fn stem(job: &Job, has_widths_and_pages: bool) -> String {
    let extra = if job.requests[0].is_none() { "extra-" } else { "" };
    match job.page {
        Some(page) if has_widths_and_pages => format!("{extra}page-{page}-{}", job.width),
        Some(page) => format!("{extra}page-{page}"),
        None => job.width.to_string(),
    }
}
