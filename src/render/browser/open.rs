//! Opens a web page, or an SVG that needs a browser, as a source.

use std::sync::Arc;

use super::deck;
use super::renderer::PageRenderer;
use super::session::Page;
use crate::error::Result;
use crate::render::renderer::{Extent, Opened, Part, Renderer};
use crate::render::root::Root;
use crate::render::setting::Setting;
use crate::render::source::Source;

struct OpenedPage {
    page: Arc<Page>,
    parts: Vec<Part>,
}

pub(crate) fn open(source: &Source, setting: &Setting) -> Result<Box<dyn Opened>> {
    let page = Page::new(source, setting)?;
    let parts = match setting.options.slides {
        Some(_) => deck::slides(&page)?,
        None => vec![Part { page: None, extent: Extent::Fluid }],
    };
    Ok(Box::new(OpenedPage { page, parts }))
}

impl Opened for OpenedPage {
    fn parts(&self) -> Vec<Part> {
        self.parts.clone()
    }

    fn renderer(&self) -> Result<Box<dyn Renderer + '_>> {
        Ok(Box::new(PageRenderer::new(self.page.clone(), self.parts.clone())))
    }
}

/// A renderer that draws `svg`, the text of the root's page, so that it fills each request's width and height.
pub(crate) fn drawing(name: String, root: Root, svg: String, setting: &Setting) -> Result<Box<dyn Renderer>> {
    Ok(Box::new(PageRenderer::new(Page::drawing(name, root, svg, setting)?, Vec::new())))
}
