//! Opens a web page, or an SVG that needs a browser, as a source.

use std::sync::Arc;

use fidelis_core::error::{Error, Result};
use fidelis_source::root::Root;
use fidelis_source::{Extent, LivePage, OpenedSource, Part, Renderer, Request, Source};

use crate::deck;
use crate::live::LiveTab;
use crate::net::recording::Recording;
use crate::record::Screenshots;
use crate::renderer::{PageRenderer, SpareTabs};
use crate::session::{Page, Visit};
use crate::settings::PageSettings;

struct OpenedPage {
    page: Arc<Page>,
    parts: Vec<Part>,
    spare_tabs: SpareTabs,
}

pub fn open(source: &Source, setting: &PageSettings) -> Result<Box<dyn OpenedSource>> {
    let page = Page::new(source, setting)?;
    if page.site.recording().is_some_and(Recording::is_pixels) {
        return Ok(Box::new(Screenshots(page)));
    }
    let parts = match setting.options.slides {
        Some(_) => deck::slides(&page)?,
        None => vec![Part { page: None, extent: Extent::Fluid }],
    };
    Ok(Box::new(OpenedPage { page, parts, spare_tabs: SpareTabs::default() }))
}

impl OpenedSource for OpenedPage {
    fn parts(&self) -> Vec<Part> {
        self.parts.clone()
    }

    fn renderer(&self) -> Result<Box<dyn Renderer + '_>> {
        Ok(Box::new(PageRenderer::new(self.page.clone(), self.parts.clone(), self.spare_tabs.clone())))
    }

    fn live(&self, request: &Request) -> Option<Result<Box<dyn LivePage>>> {
        let tab =
            LiveTab::open(PageRenderer::new(self.page.clone(), self.parts.clone(), self.spare_tabs.clone()), request);
        Some(tab.map(|tab| Box::new(tab) as _))
    }
}

/// The HTTP status and the body at a URL, as a page with these options would get them.
pub fn download(url: &Source, setting: &PageSettings) -> Result<(u16, Vec<u8>)> {
    let page = Page::new(url, setting)?;
    let response = Visit::download(&page).map_err(|error| page.error(error))?;
    response.map(|response| (response.status, response.body)).ok_or_else(|| Error::input(url, "it gave no answer"))
}

/// A renderer that draws `svg`, the text of the root's page, so that it fills each request's width and height.
pub fn drawing(name: String, root: Root, svg: String, setting: &PageSettings) -> Result<Box<dyn Renderer>> {
    Ok(Box::new(PageRenderer::new(Page::drawing(name, root, svg, setting)?, Vec::new(), SpareTabs::default())))
}
