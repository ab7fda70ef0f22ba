//! Web pages, drawn by Chromium.

mod archive;
#[cfg(feature = "attach")]
mod attach;
mod capture;
mod cascade;
mod connection;
mod css;
pub(crate) mod freeze;
#[cfg(test)]
mod fuzz;
mod launch;
mod pool;
mod problems;
mod renderer;
mod selector;
mod server;
mod site;
mod snapshot;
pub(crate) mod survey;
mod tab;
#[cfg(test)]
mod tests;
mod traffic;
mod visible;
mod visit;

use std::sync::Arc;

pub(crate) use freeze::{Frozen, freeze};
pub(crate) use launch::find;
pub(crate) use pool::{Browsers, version};
pub(crate) use survey::{Graphic, GraphicKind, Resource, Survey, Usage, survey};
#[cfg(all(test, feature = "cli"))]
pub(crate) use survey::{StyleAttribute, Stylesheet};

use super::svg::root::Root;
use super::{Extent, Opened, Part, Renderer, Setting, Source};
use crate::error::Result;
use renderer::PageRenderer;
use server::Server;
use site::Site;

/// What makes an SVG document fill the viewport.
const DRAWING_CSS: &str = include_str!("page/drawing.css");

/// A page with all that is needed to draw it.
struct Page {
    /// The source as the user named it.
    name: String,
    site: Arc<Site>,
    setting: Setting,
    script: Option<String>,
    /// Whether it is an SVG document, which is as large as the viewport and keeps its transparency.
    is_drawing: bool,
}

impl Page {
    fn new(source: &Source, setting: &Setting) -> Result<Arc<Self>> {
        let site = Arc::new(Site::of(source, &setting.options)?);
        let (name, script) = (source.to_string(), source.script.clone());
        Ok(Arc::new(Self { name, site, setting: setting.clone(), script, is_drawing: false }))
    }

    /// The selector of what is captured, unless that is the whole page.
    fn subject(&self) -> Option<&str> {
        let options = &self.setting.options;
        options.slides.as_deref().or(options.element.as_deref()).filter(|_| !self.is_drawing)
    }

    fn wait_for(&self) -> Option<&str> {
        self.setting.options.wait_for.as_deref().filter(|_| !self.is_drawing)
    }

    fn css(&self) -> &str {
        if self.is_drawing { DRAWING_CSS } else { &self.setting.options.css }
    }
}

struct OpenedPage {
    page: Arc<Page>,
    parts: Vec<Part>,
}

pub(super) fn open(source: &Source, setting: &Setting) -> Result<Box<dyn Opened>> {
    let page = Page::new(source, setting)?;
    let parts = match setting.options.slides {
        Some(_) => renderer::slides(&page)?,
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
pub(super) fn drawing(name: String, root: Root, svg: String, setting: &Setting) -> Result<Box<dyn Renderer>> {
    let site = Arc::new(Site::local(Server::new(root, "image/svg+xml;charset=utf-8", svg.into()), &setting.options)?);
    let page = Page { name, site, setting: setting.clone(), script: None, is_drawing: true };
    Ok(Box::new(PageRenderer::new(Arc::new(page), Vec::new())))
}
