//! One view from start to end: draw both sides, doubt them, score, explain, and write the pictures.

use std::path::PathBuf;

use super::Options;
use super::doubts;
use super::driver::{Driver, Pending};
use super::gallery::Gallery;
use super::measure::{self, Measured};
use super::plan::{Job, css};
use super::sideways;
use crate::error::Result;
use crate::explain;
use crate::picture::Picture;
use crate::render::layout::Layout;
use crate::render::{Drawn, Extent, Kind, Part, Shot};
use crate::result::{Finding, FindingKind, Problem, ProblemKind, Rect, Rule, Side, Verdict, View};

/// What scrolling sideways adds to the score at most, in percent; it fails the view in any case.
const OVERFLOW_SCORE: f64 = 5.0;

/// What all the views of a pair share.
pub(super) struct Pairing<'a> {
    pub parts: [&'a [Part]; 2],
    pub kinds: [Kind; 2],
    pub options: &'a Options,
    pub gallery: Option<&'a Gallery<'a>>,
    /// Whether a page has several views, so that file names need the width too.
    pub has_widths_and_pages: bool,
}

#[derive(Default)]
pub(super) struct Done {
    pub view: View,
    pub problems: Vec<Problem>,
    pub inputs: Option<Vec<PathBuf>>,
}

impl Pairing<'_> {
    /// The view for `job`, which is number `index`, and its pictures if it was scored.
    pub(super) fn view(&self, drivers: &[Driver; 2], job: &Job, index: usize) -> Result<(Done, Option<Measured>)> {
        let started = [0, 1]
            .map(|side| job.requests[side].map(|request| drivers[side].start(move |renderer| renderer.draw(&request))));
        let [ours, theirs] = started.map(|pending| pending.map(Pending::wait).transpose());
        let mut done = Done {
            view: View { width: job.width, page: job.page, ..View::default() },
            inputs: Some(Vec::new()),
            ..Done::default()
        };
        let [Some(ours), Some(theirs)] = [ours?, theirs?].map(|drawn| done.take(drawn)) else {
            return Ok((done, None));
        };
        let extents = [0, 1].map(|side| job.requests[side].map(|request| self.parts[side][request.part].extent));
        let scales =
            [0, 1].map(|side| job.requests[side].or(job.requests[1 - side]).map_or(1.0, |request| request.scale));
        let is_paired = ours.is_some() && theirs.is_some();
        let [mut ours, mut theirs] = match (ours, theirs) {
            (Some(ours), Some(theirs)) => [ours, theirs],
            (Some(ours), None) => {
                let blank = blank_like(&ours);
                [ours, blank]
            }
            (None, Some(theirs)) => [blank_like(&theirs), theirs],
            (None, None) => return Ok((done, None)),
        };
        self.level(&mut ours, &mut theirs, job, extents, scales);
        // A candidate that is not a page may show only the viewport, as a screenshot from another tool does.
        let viewport_only =
            self.options.first_screen || extents[1] != Some(Extent::Fluid) && theirs.scroll_width.is_none();
        let shifts = sideways::align([&mut ours, &mut theirs], scales, job.width, viewport_only);
        if is_paired {
            let blank = doubts::blanks([&ours.picture, &theirs.picture], extents, self.kinds, job.page.is_some());
            let is_explained = |blank: &Problem| {
                done.problems
                    .iter()
                    .any(|other| (other.side, other.kind) == (blank.side, ProblemKind::Http) && other.spoils())
            };
            done.problems.extend(blank.filter(|blank| !is_explained(blank)));
        }
        doubts::accept(&mut done.problems, self.options);
        if done.problems.iter().any(|problem| problem.side == Side::Reference && problem.spoils()) {
            return Ok((done, None));
        }

        // A page that is shifted as a whole sticks out by that much.
        let forgiven = if self.options.rule == Rule::Exact { 0 } else { self.options.shift };
        let overflow = theirs.scroll_width.filter(|&width| ours.scroll_width.is_none() && width > job.width + forgiven);
        let ignored = [ours.ignored.clone(), theirs.ignored].concat();
        let mut measured =
            measure::measure([(ours.picture, scales[0]), (theirs.picture, scales[1])], ignored, self.options);
        measured.view = View { width: job.width, page: job.page, ..measured.view };
        done.problems.extend(doubts::ignoring(&measured, &ours.ignored, self.options));
        if is_paired && measured.view.verdict == Verdict::Fail {
            done.problems.extend(doubts::sizes(&measured.view, extents, scales, self.options));
        }
        let is_unfit = |problem: &Problem| {
            problem.spoils() && matches!(problem.kind, ProblemKind::Unsettled | ProblemKind::Selector)
        };
        if overflow.is_some() || done.problems.iter().any(is_unfit) {
            measured.view.verdict = Verdict::Fail;
        }
        if measured.view.ignored >= 100.0 {
            done.view.ignored = measured.view.ignored;
            return Ok((done, None));
        }

        measured.view.findings = if is_paired {
            self.explain(drivers, &mut measured, overflow, shifts)?
        } else {
            vec![one_sided(&mut measured.view, job)]
        };
        if let Some(gallery) = self.gallery {
            gallery.add(&mut measured, index, &stem(job, self.has_widths_and_pages), self.options.keep_pictures)?;
        }
        done.view = measured.view.clone();
        Ok((done, Some(measured)))
    }

    /// Makes the two shots comparable: one backdrop, and with `first_screen` one height.
    fn level(&self, ours: &mut Shot, theirs: &mut Shot, job: &Job, extents: [Option<Extent>; 2], scales: [f32; 2]) {
        // A browser or a viewer shows a drawing on white. Between two pictures or two drawings, alpha counts.
        let family = |side: usize| match (self.kinds[side], extents[side]) {
            (Kind::Folder, Some(Extent::Pixels { .. })) => Kind::Image,
            (Kind::Folder, Some(Extent::Scalable { .. })) => Kind::Svg,
            (kind, _) => kind,
        };
        let is_on_white = family(0) != family(1) && (ours.picture.is_opaque() || theirs.picture.is_opaque());
        let heights = [&ours, &theirs].map(|shot| shot.picture.height());
        let screenshot = (0..2)
            .filter(|&side| matches!(extents[side], Some(Extent::Pixels { .. })))
            .map(|side| css(heights[side], scales[side]))
            .min();
        let screen = screenshot.or(job.requests[0].map(|request| request.height)).filter(|_| self.options.first_screen);
        for (shot, scale) in [ours, theirs].into_iter().zip(scales) {
            if is_on_white {
                shot.picture.flatten();
            }
            if let Some(height) = screen {
                shot.picture.truncate((height as f32 * scale).round() as u32);
            }
        }
    }

    fn explain(
        &self,
        drivers: &[Driver; 2],
        measured: &mut Measured,
        overflow: Option<u32>,
        shifts: [i32; 2],
    ) -> Result<Vec<Finding>> {
        let is_wanted = self.options.explain && measured.view.verdict == Verdict::Fail;
        let started =
            drivers.each_ref().map(|driver| is_wanted.then(|| driver.start(|renderer| Ok(renderer.layout()))));
        let [ours, theirs]: [Result<Option<Layout>>; 2] =
            started.map(|pending| pending.map_or(Ok(None), Pending::wait));
        let (ours, theirs) =
            (ours?.map(|layout| layout.moved_right(shifts[0])), theirs?.map(|layout| layout.moved_right(shifts[1])));
        let mut declaration = |element: &crate::render::layout::Element, property: &'static str| {
            let element = element.clone();
            drivers[1].start(move |renderer| Ok(renderer.declaration(&element, property))).wait().ok().flatten()
        };
        let mut findings = if self.options.explain {
            measured.explain([ours.as_ref(), theirs.as_ref()], &mut declaration)
        } else {
            Vec::new()
        };
        if let Some(scroll_width) = overflow {
            let view = &mut measured.view;
            let (seen, hidden) = (
                view.score.unwrap_or_default(),
                OVERFLOW_SCORE * (1.0 - f64::from(view.width) / f64::from(scroll_width)).max(0.001),
            );
            let score = measure::rounded((seen + hidden).min(100.0));
            findings.iter_mut().for_each(|finding| finding.share *= seen / (seen + hidden));
            let finding = explain::overflow(theirs.as_ref(), view.width, scroll_width, hidden / (seen + hidden));
            (view.score, view.identical) = (Some(score), false);
            view.spots.insert(0, finding.home);
            findings.insert(findings.partition_point(|other| other.share > finding.share), finding);
        }
        Ok(findings)
    }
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
                self.inputs = self.inputs.take().zip(shot.inputs.take()).map(|(inputs, more)| [inputs, more].concat());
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
