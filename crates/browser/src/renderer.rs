//! Draws the views of a page in one tab, and answers questions about the last of them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use fidelis_core::error::Result;
use fidelis_core::layout::{Element, Layout};
use fidelis_core::picture::Picture;
use fidelis_core::result::{Declaration, Problem, ProblemKind, Rect};
use fidelis_core::scene::{Content, page_content};
use fidelis_source::geometry::{Geometry, Scrolling};
use fidelis_source::{Drawn, Extent, Inputs, Part, Renderer, Request, Shot};
use serde_json::Value;

use crate::chromium::{BrowserError, BrowserResult};
use crate::deck::DECK_WIDTH;
use crate::inspect::scroll_boxes::{self, Allowance};
use crate::inspect::{capture, cascade, layout, problems, snapshot};
use crate::session::{Page, Viewport, Visit};

/// The tabs of a page that have given their last verdict, so that edits may be tried in them.
#[derive(Clone, Default)]
pub struct SpareTabs(Arc<Mutex<Vec<Visit>>>);

impl SpareTabs {
    /// The one that is nearest to a viewport.
    pub fn take(&self, viewport: Viewport) -> Option<Visit> {
        let mut tabs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let nearest = (0..tabs.len()).min_by_key(|&at| tabs[at].viewport.width.abs_diff(viewport.width))?;
        Some(tabs.swap_remove(nearest))
    }
}

pub struct PageRenderer {
    pub page: Arc<Page>,
    parts: Vec<Part>,
    visit: Option<Visit>,
    /// Where its tab goes when it ends.
    pub spare_tabs: SpareTabs,
    /// The part of the page in the last view.
    area: Rect,
    /// The rules that match the element last asked about, by its handle.
    matched: Option<(i64, Value)>,
    source_maps: cascade::SourceMaps,
    pub drawn_fonts: BTreeMap<String, String>,
}

impl PageRenderer {
    pub fn new(page: Arc<Page>, parts: Vec<Part>, spare_tabs: SpareTabs) -> Self {
        Self {
            page,
            parts,
            visit: None,
            spare_tabs,
            area: Rect::default(),
            matched: None,
            source_maps: cascade::SourceMaps::new(),
            drawn_fonts: BTreeMap::new(),
        }
    }

    pub fn viewport(&self, request: &Request) -> Viewport {
        let is_fixed = matches!(self.parts.get(request.part), Some(Part { extent: Extent::Pixels { .. }, .. }));
        Viewport {
            width: if is_fixed { DECK_WIDTH } else { request.width },
            height: request.height,
            scale: request.scale,
        }
    }

    /// Draws a view. After a failure the tab is dropped, so the next attempt gets a new one.
    fn attempt(&mut self, request: &Request) -> BrowserResult<Drawn> {
        let viewport = self.viewport(request);
        let mut visit = Visit::at(self.visit.take(), &self.page, viewport, false)?;
        let drawn = self.capture_view(&mut visit, request.part, request.with_boxes)?;
        self.visit = Some(visit);
        Ok(drawn)
    }

    pub fn capture_view(&mut self, visit: &mut Visit, part: usize, with_boxes: bool) -> BrowserResult<Drawn> {
        let side = self.page.setting.side;
        let unmatched = |visit: &Visit, flag: &str, selector: Option<&str>| {
            let message =
                format!("{flag} {} matches nothing that is drawn; check the selector", selector.unwrap_or_default());
            Ok(Drawn::Lost(problems::document_problem(visit).unwrap_or(Problem::spoiling(
                side,
                ProblemKind::Selector,
                message,
            ))))
        };
        if !visit.status.is_awaited_there && visit.failed_step.is_none() {
            return unmatched(visit, "--wait-for", self.page.wait_for());
        }
        let is_deck = self.page.setting.options.slides.is_some() && !self.page.is_drawing;
        if is_deck {
            visit.show_slide(part)?;
        }
        let Some(capture) = capture::capture(visit, part)? else {
            return unmatched(visit, if is_deck { "--slides" } else { "--element" }, self.page.subject());
        };
        self.area = capture.area;
        let mut problems = problems::page_problems(visit);
        if !capture.moving.is_empty() {
            problems.insert(
                0,
                problems::unsettled(side, capture.moving, &snapshot::take(visit, capture.area, &[])?.layout),
            );
        }
        let scroll_width = visit.status.scroll_width.filter(|_| self.page.subject().is_none() && !self.page.is_drawing);
        if let Some(whole) = scroll_width.filter(|whole| *whole > capture.area.width) {
            let message = format!(
                "the page scrolls sideways to {whole}px, and only {}px of that are compared",
                capture.area.width
            );
            problems.push(Problem::warning(side, ProblemKind::Size, message));
        }
        problems.extend(capture.problem);
        let (mut scrolling, mut box_pictures, mut allowance) = (Scrolling::default(), Vec::new(), Allowance::default());
        scrolling.is_locked = visit.status.is_scroll_locked && self.page.subject().is_none();
        let boxes = if self.page.is_drawing { Vec::new() } else { scroll_boxes::find(visit, part, capture.area)? };
        for (target, mut scroll_box) in boxes {
            if with_boxes {
                let stitched = scroll_boxes::stitch(visit, &target, &scroll_box.name, &mut allowance)?;
                scroll_box.ignored = stitched.ignored;
                box_pictures.push(stitched.picture);
                problems.extend(stitched.problem);
            }
            scrolling.boxes.push(scroll_box);
        }
        let overhang = scroll_width.map_or(0, |_| capture.area.x.unsigned_abs());
        let traffic = &visit.tab.traffic;
        Ok(Drawn::Shot(Shot {
            picture: capture.picture,
            problems,
            geometry: Geometry { ignored: capture.ignored, scroll_width, overhang, scrolling: Some(scrolling) },
            box_pictures,
            inputs: Inputs {
                files: traffic.files.iter().cloned().chain(self.page.standing_inputs()).collect(),
                is_complete: !traffic.used_network && self.page.steps.iter().all(|step| step.variable().is_none()),
            },
        }))
    }
}

impl Drop for PageRenderer {
    fn drop(&mut self) {
        self.spare_tabs.0.lock().unwrap_or_else(PoisonError::into_inner).extend(self.visit.take());
    }
}

impl Renderer for PageRenderer {
    fn draw(&mut self, request: &Request) -> Result<Drawn> {
        self.matched = None;
        self.source_maps.clear();
        // The system or another page may have killed the tab or the browser, so the view is tried again in a new tab.
        // Each is forgiven once: a browser that is going down often loses its tabs first.
        let (mut has_crashed, mut has_closed) = (false, false);
        let drawn = loop {
            match self.attempt(request) {
                Err(BrowserError::Crashed) if !has_crashed => has_crashed = true,
                Err(BrowserError::Closed) if !has_closed => has_closed = true,
                drawn => break drawn,
            }
        };
        drawn.or_else(|error| self.page.problem_for(error).map(Drawn::Lost))
    }

    fn layout(&mut self) -> Option<Layout> {
        let visit = self.visit.as_mut()?;
        visit.reset_deadline();
        layout::take(visit, self.area, &mut self.drawn_fonts).ok()
    }

    fn content(&mut self, _request: &Request) -> Option<Content> {
        Some(page_content(&self.layout()?))
    }

    fn without_text(&mut self, request: &Request) -> Option<Picture> {
        let visit = self.visit.as_mut()?;
        visit.reset_deadline();
        // A tab in which the text may still be hidden draws no further view.
        capture::without_text(visit, request.part).inspect_err(|_| self.visit = None).ok()?
    }

    fn declaration(&mut self, element: &Element, property: &str) -> Option<Declaration> {
        let visit = self.visit.as_mut()?;
        if self.matched.as_ref().is_none_or(|(handle, _)| *handle != element.handle) {
            visit.reset_deadline();
            self.matched = Some((element.handle, cascade::matched_styles(visit, element).ok()?));
        }
        cascade::declaration(visit, &mut self.source_maps, &self.matched.as_ref()?.1, property)
    }
}
