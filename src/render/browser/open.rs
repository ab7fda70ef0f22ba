//! Opens a web page, or an SVG that needs a browser, as a source.

use std::sync::Arc;

use super::deck;
use super::live::LiveTab;
use super::net::recording::Recording;
use super::record::Screenshots;
use super::renderer::PageRenderer;
use super::session::{Page, Visit};
use crate::error::{Error, Result};
use crate::render::renderer::{Extent, LivePage, OpenedSource, Part, Renderer, Request};
use crate::render::root::Root;
use crate::render::settings::SourceSettings;
use crate::render::source::Source;

struct OpenedPage {
    page: Arc<Page>,
    parts: Vec<Part>,
}

pub(crate) fn open(source: &Source, setting: &SourceSettings) -> Result<Box<dyn OpenedSource>> {
    let page = Page::new(source, setting)?;
    if page.site.recording().is_some_and(Recording::is_pixels) {
        return Ok(Box::new(Screenshots(page)));
    }
    let parts = match setting.options.slides {
        Some(_) => deck::slides(&page)?,
        None => vec![Part { page: None, extent: Extent::Fluid }],
    };
    Ok(Box::new(OpenedPage { page, parts }))
}

impl OpenedSource for OpenedPage {
    fn parts(&self) -> Vec<Part> {
        self.parts.clone()
    }

    fn renderer(&self) -> Result<Box<dyn Renderer + '_>> {
        Ok(Box::new(PageRenderer::new(self.page.clone(), self.parts.clone())))
    }

    fn live(&self, request: &Request) -> Option<Result<Box<dyn LivePage>>> {
        let tab = LiveTab::open(PageRenderer::new(self.page.clone(), self.parts.clone()), request);
        Some(tab.map(|tab| Box::new(tab) as _))
    }
}

/// The HTTP status and the body at a URL, as a page with these options would get them.
pub(crate) fn download(url: &Source, setting: &SourceSettings) -> Result<(u16, Vec<u8>)> {
    let page = Page::new(url, setting)?;
    let response = Visit::download(&page).map_err(|error| page.error(error))?;
    response.map(|response| (response.status, response.body)).ok_or_else(|| Error::input(url, "it gave no answer"))
}

/// A renderer that draws `svg`, the text of the root's page, so that it fills each request's width and height.
pub(crate) fn drawing(name: String, root: Root, svg: String, setting: &SourceSettings) -> Result<Box<dyn Renderer>> {
    Ok(Box::new(PageRenderer::new(Page::drawing(name, root, svg, setting)?, Vec::new())))
}
