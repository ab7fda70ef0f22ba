//! A page that stays open in a tab of its own, to be changed by a script and captured again.

use fidelis_core::error::{Error, Result};
use fidelis_core::layout::Layout;
use fidelis_source::source_map::{SheetOrigin, SourceMap};
use fidelis_source::{Drawn, LivePage, Request, Resource, Shot};
use serde_json::{Value, json};

use crate::chromium::{BrowserResult, text};
use crate::inspect::{capture, layout, sheet_origin};
use crate::renderer::PageRenderer;
use crate::session::{Goal, Visit};

pub struct LiveTab {
    renderer: PageRenderer,
    visit: Visit,
    part: usize,
}

impl LiveTab {
    pub fn open(renderer: PageRenderer, request: &Request) -> Result<Self> {
        let load = || {
            let viewport = renderer.viewport(request);
            let mut visit = Visit::at(renderer.spare_tabs.take(viewport), &renderer.page, viewport, false)?;
            if renderer.page.setting.options.slides.is_some() {
                visit.show_slide(request.part)?;
            }
            Ok(visit)
        };
        let visit = load().map_err(|error| renderer.page.error(error))?;
        Ok(Self { renderer, visit, part: request.part })
    }

    /// Runs one request, which has the time of a view.
    fn ask<T>(&mut self, request: impl FnOnce(&mut Self) -> BrowserResult<T>) -> Result<T> {
        self.visit.reset_deadline();
        request(self).map_err(|error| self.renderer.page.error(error))
    }
}

impl LivePage for LiveTab {
    fn subject(&self) -> (Option<String>, usize) {
        (self.renderer.page.subject().map(String::from), self.part)
    }

    fn evaluate(&mut self, expression: &str) -> Result<Value> {
        self.ask(|tab| tab.visit.tab.evaluate(expression))
    }

    fn capture(&mut self) -> Result<Shot> {
        // A change may have asked for a font or a picture.
        let drawn = self.ask(|tab| {
            tab.visit.settle(Goal::Rest).and_then(|()| tab.renderer.capture_view(&mut tab.visit, tab.part, false))
        })?;
        match drawn {
            Drawn::Shot(shot) => Ok(shot),
            Drawn::Lost(problem) => Err(Error::render(&self.renderer.page.name, problem.message)),
        }
    }

    fn layout(&mut self) -> Result<Layout> {
        let area = capture::capture_area(&self.visit, self.part).unwrap_or_default();
        self.ask(|tab| layout::take(&mut tab.visit, area, &mut tab.renderer.drawn_fonts))
    }

    fn source_map(&mut self, origin: &SheetOrigin) -> Option<SourceMap> {
        self.visit.reset_deadline();
        sheet_origin::source_map(&mut self.visit, origin)
    }

    fn resource(&mut self, url: Option<&str>) -> Option<Resource> {
        let (site, url) = (self.renderer.page.site.clone(), url.unwrap_or(&self.visit.tab.page.url).to_owned());
        let from_browser = || {
            let params = json!({ "frameId": self.visit.tab.page.frame, "url": url });
            let reply = self.visit.tab.call("Page.getResourceContent", params).ok()?;
            (reply["base64Encoded"] != true).then(|| text(&reply["content"]).as_bytes().to_vec())
        };
        Some(Resource { bytes: site.bytes(&url).or_else(from_browser)?, name: site.name(&url), path: site.file(&url) })
    }
}
