//! Opens a web page, or an SVG that needs a browser, as a source.

use std::sync::Arc;

use super::deck;
use super::live::LiveTab;
use super::renderer::PageRenderer;
use super::session::Page;
use crate::error::Result;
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

/// A renderer that draws `svg`, the text of the root's page, so that it fills each request's width and height.
pub(crate) fn drawing(name: String, root: Root, svg: String, setting: &SourceSettings) -> Result<Box<dyn Renderer>> {
    Ok(Box::new(PageRenderer::new(Page::drawing(name, root, svg, setting)?, Vec::new())))
}
