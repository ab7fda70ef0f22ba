//! Draws the views of a page in one tab, and answers questions about the last of them.

use std::sync::Arc;

use serde_json::{Value, json};

use super::Page;
use super::connection::{Answer, Fault};
use super::problems::unsettled;
use super::visit::{Viewport, Visit};
use crate::error::{Error, Result};
use crate::render::layout::{Element, Layout};
use crate::render::{Drawn, Extent, Part, Renderer, Request, Shot};
use crate::result::{Declaration, Problem, ProblemKind, Rect, Size};

/// The viewport in which slides of a fixed size are drawn. They have one if a second viewport does not change it.
const DECK_WIDTH: u32 = 1920;
const OTHER_DECK_WIDTH: u32 = 1600;

pub(super) struct PageRenderer {
    page: Arc<Page>,
    parts: Vec<Part>,
    visit: Option<Visit>,
    /// The part of the page in the last view.
    area: Rect,
    /// The rules that match the element last asked about, by its handle.
    matched: Option<(i64, Value)>,
}

impl PageRenderer {
    pub(super) fn new(page: Arc<Page>, parts: Vec<Part>) -> Self {
        Self { page, parts, visit: None, area: Rect::default(), matched: None }
    }

    /// The tab is kept for the next view only if this one went well.
    fn attempt(&mut self, request: &Request) -> Answer<Drawn> {
        let is_fixed = matches!(self.parts.get(request.part), Some(Part { extent: Extent::Pixels { .. }, .. }));
        let width = if is_fixed { DECK_WIDTH } else { request.width };
        let viewport = Viewport { width, height: request.height, scale: request.scale };
        let mut visit = match self.visit.take().filter(|visit| visit.is_reusable(viewport)) {
            Some(visit) => visit,
            None => Visit::open(&self.page, viewport, false)?,
        };
        visit.show(viewport)?;
        let drawn = self.photograph(&mut visit, request.part)?;
        self.visit = Some(visit);
        Ok(drawn)
    }

    fn photograph(&mut self, visit: &mut Visit, part: usize) -> Answer<Drawn> {
        let side = self.page.setting.side;
        let unmatched = |visit: &Visit, flag: &str, selector: Option<&str>| {
            let message =
                format!("{flag} {} matches nothing that is drawn; check the selector", selector.unwrap_or_default());
            Ok(Drawn::Lost(visit.document_problem().unwrap_or(Problem::spoiling(side, ProblemKind::Selector, message))))
        };
        if !visit.reading.is_awaited_there {
            return unmatched(visit, "--wait-for", self.page.wait_for());
        }
        let is_deck = self.page.setting.options.slides.is_some() && !self.page.is_drawing;
        if is_deck {
            visit.show_slide(part)?;
        }
        let Some(capture) = visit.capture(part)? else {
            return unmatched(visit, if is_deck { "--slides" } else { "--element" }, self.page.subject());
        };
        self.area = capture.area;
        let mut problems = visit.problems();
        if !capture.moving.is_empty() {
            problems.insert(0, unsettled(side, capture.moving, &visit.snapshot(capture.area, &[])?.layout));
        }
        let traffic = &visit.tab.traffic;
        Ok(Drawn::Shot(Shot {
            picture: capture.picture,
            problems,
            ignored: capture.ignored,
            scroll_width: visit.reading.scroll_width.filter(|_| self.page.subject().is_none() && !self.page.is_drawing),
            inputs: (!traffic.went_out)
                .then(|| traffic.files.iter().cloned().chain(self.page.site.manifest()).collect()),
        }))
    }
}

impl Renderer for PageRenderer {
    fn draw(&mut self, request: &Request) -> Result<Drawn> {
        self.matched = None;
        // Another page may have been the end of the browser, so this one gets a second chance in a new one.
        let drawn = match self.attempt(request) {
            Err(Fault::Closed) => self.attempt(request),
            drawn => drawn,
        };
        drawn.or_else(|fault| self.page.blame(fault).map(Drawn::Lost))
    }

    fn layout(&mut self) -> Option<Layout> {
        let visit = self.visit.as_mut()?;
        visit.start_clock();
        Some(visit.snapshot(self.area, &[]).ok()?.layout)
    }

    fn declaration(&mut self, element: &Element, property: &str) -> Option<Declaration> {
        let visit = self.visit.as_mut()?;
        if self.matched.as_ref().is_none_or(|(handle, _)| *handle != element.handle) {
            visit.start_clock();
            self.matched = Some((element.handle, visit.matched_styles(element).ok()?));
        }
        visit.declaration(&self.matched.as_ref()?.1, property)
    }
}

impl Page {
    /// The problem that costs a view, or the error that ends the run.
    fn blame(&self, fault: Fault) -> Result<Problem> {
        let (kind, cause) = match fault {
            Fault::Fatal(error) => return Err(error),
            Fault::Timeout => {
                let seconds = self.setting.options.timeout.as_secs_f32();
                (
                    ProblemKind::Timeout,
                    format!("timed out after {seconds} s; look for an endless script or reload, or raise --timeout"),
                )
            }
            Fault::Crashed | Fault::Closed => {
                (ProblemKind::Crash, "crashed the browser; look for what takes so much memory".into())
            }
            Fault::Refused(cause) => (ProblemKind::Crash, format!("could not be captured: {cause}")),
        };
        Ok(Problem::spoiling(self.setting.side, kind, format!("{} {cause}", self.name)))
    }

    /// The error for a fault in work that has no views to lose.
    pub(super) fn error(&self, fault: Fault) -> Error {
        match self.blame(fault) {
            Ok(problem) => Error::render(&self.name, format!("it{}", &problem.message[self.name.len()..])),
            Err(error) => error,
        }
    }

    pub(super) fn viewport(&self, width: u32) -> Viewport {
        let options = &self.setting.options;
        Viewport { width, height: options.height, scale: options.scale.unwrap_or(1.0) }
    }
}

impl Visit {
    fn show_slide(&mut self, part: usize) -> Answer<()> {
        self.tab.ask::<()>("showSlide", json!([part]))?;
        self.settle("rest")
    }
}

/// The parts of a deck. Slides of a fixed size are like pictures, so that the other side is drawn at their width.
pub(super) fn slides(page: &Arc<Page>) -> Result<Vec<Part>> {
    let measure = || {
        let mut visit = Visit::open(page, page.viewport(DECK_WIDTH), false)?;
        [OTHER_DECK_WIDTH, DECK_WIDTH]
            .into_iter()
            .map(|width| {
                visit.show(page.viewport(width))?;
                Ok(visit.reading.subjects.iter().map(|slide| slide.rect()).collect())
            })
            .collect::<Answer<Vec<Vec<Rect>>>>()
    };
    let measured = measure().map_err(|fault| page.error(fault))?;
    let first_shown = |slides: &Vec<Rect>| slides.iter().copied().find(|slide| !slide.is_empty());
    let scale = page.viewport(DECK_WIDTH).scale;
    let device = |length: u32| (length as f32 * scale).round() as u32;
    let extent = match (first_shown(&measured[0]), first_shown(&measured[1])) {
        (Some(narrow), Some(wide)) if narrow.width == wide.width => {
            Extent::Pixels { size: Size { width: device(wide.width), height: device(wide.height) }, scale: Some(scale) }
        }
        _ => Extent::Fluid,
    };
    // A deck without slides has one that is lost, which says why.
    Ok((1..=measured[1].len().max(1) as u32).map(|number| Part { page: Some(number), extent }).collect())
}
