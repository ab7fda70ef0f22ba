//! What a page is made of: its CSS, requests, text and pictures, for the gates of a suite.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use super::cascade::line_of_attribute;
use super::connection::{Answer, text};
use super::site::Response;
use super::snapshot::Snapshot;
use super::visit::Visit;
use super::{Page, visible};
use crate::error::Result;
use crate::files;
use crate::render::layout::{Bounds, Layout, Line, STYLES};
use crate::render::{RenderOptions, Source, Studio};
use crate::result::{Side, Size};

/// The selector by which `page/pin.js` marks the sheets that it adds.
const ADDED_MARK: &str = "fidelis-added";

/// One page as it stands at one width.
#[derive(Clone, Debug, Default)]
pub(crate) struct Survey {
    /// The page's own file: a path from the working folder, or a URL.
    pub file: String,
    /// The text of that file.
    pub markup: String,
    /// Of the whole page.
    pub size: Size,
    /// Linked, imported, inline and adopted, in frames and shadow trees too.
    pub stylesheets: Vec<Stylesheet>,
    pub style_attributes: Vec<StyleAttribute>,
    /// The scripts that are files of their own.
    pub scripts: Vec<Script>,
    /// What scripts asked of `matchMedia`.
    pub script_queries: Vec<String>,
    /// The `media` attributes of `<source>` elements.
    pub source_queries: Vec<String>,
    /// Every request, the page itself first.
    pub resources: Vec<Resource>,
    /// The runs of text that can be seen: not transparent, tiny, clipped, off the page or under a picture.
    pub runs: Vec<Line>,
    /// What can be seen that is not text or plain boxes.
    pub graphics: Vec<Graphic>,
    pub layout: Layout,
}

/// CSS, and where it was written.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stylesheet {
    pub text: String,
    /// A path from the working folder, or a URL.
    pub file: String,
    /// The line of `file` on which `text` starts, from 1.
    pub first_line: u32,
    /// The media query of its `<link>`, `<style>` or `@import`; empty for all media.
    pub media: String,
}

/// A script, and where it came from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Script {
    /// A path from the working folder, or a URL.
    pub file: String,
    pub text: String,
}

/// A `style` attribute as it stands once the page has settled.
#[derive(Clone, Debug, Default)]
pub(crate) struct StyleAttribute {
    pub selector: String,
    pub text: String,
    pub file: String,
    /// 1 when a script set it.
    pub line: u32,
}

/// Something that the page asked for.
#[derive(Clone, Debug)]
pub(crate) struct Resource {
    /// A `data:` URL is cut short.
    pub url: String,
    /// The local file that it means, even if that is missing or was refused.
    pub file: Option<PathBuf>,
    pub usage: Usage,
    /// The [`crate::files::digest`] of what came, if anything did.
    pub digest: Option<String>,
}

/// What a [`Resource`] was wanted as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Usage {
    /// The page, or a frame.
    Document,
    Stylesheet,
    Script,
    Image,
    Font,
    Media,
    Other,
}

/// A picture of any kind, or a frame.
#[derive(Clone, Debug)]
pub(crate) struct Graphic {
    pub kind: GraphicKind,
    pub selector: String,
    /// Clipped to the page.
    pub bounds: Bounds,
    /// Empty for a canvas or inline SVG. A `data:` URL is cut short.
    pub url: String,
}

/// How a [`Graphic`] gets on the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GraphicKind {
    Img,
    Canvas,
    Svg,
    Video,
    /// Any picture from CSS: a background, border image, mask or `content`, of a pseudo-element too.
    Background,
    /// `<iframe>`, `<frame>`, `<object>` or `<embed>`.
    Frame,
}

/// What only a script can tell; see `describe` in `page/main.js`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Description {
    pub text: String,
    script_queries: Vec<String>,
    source_queries: Vec<String>,
    /// The URL and the media query of each `@import`.
    import_queries: Vec<(String, String)>,
}

/// Takes stock of a page at each of some rising widths.
pub(crate) fn survey(studio: &Studio, source: &Source, options: &RenderOptions, widths: &[u32]) -> Result<Vec<Survey>> {
    let page = Page::new(source, &studio.setting(Side::Candidate, options))?;
    let mut last: Option<Visit> = None;
    let mut take = |width: u32| {
        let viewport = page.viewport(width);
        let kept = last.take().filter(|visit| visit.is_reusable(viewport));
        let visit = last.insert(kept.map_or_else(|| Visit::open(&page, viewport, true), Ok)?);
        visit.show(viewport)?;
        visit.survey()
    };
    widths.iter().map(|&width| take(width).map_err(|fault| page.error(fault))).collect()
}

impl Visit {
    fn survey(&mut self) -> Answer<Survey> {
        self.start_clock();
        let (resources, scripts) = (self.resources(), self.scripts());
        let size = Size { width: self.viewport.width, height: self.reading.height as u32 };
        let mut description: Description = self.tab.ask("describe", json!([]))?;
        for frame in self.tab.ask_frames::<Description>("describe", json!([]))? {
            description.script_queries.extend(frame.script_queries);
            description.source_queries.extend(frame.source_queries);
            description.import_queries.extend(frame.import_queries);
        }
        let snapshot = self.snapshot(size.into(), visible::MORE_STYLES)?;
        let (runs, graphics) = visible::find(&snapshot, size.into());
        let stylesheets = self.stylesheets(&snapshot, &description.import_queries)?;
        let file = self.page.site.name(&self.tab.page.url);
        let markup = self.received(&self.tab.page.url).map(|page| files::text(&page.body)).unwrap_or_default();
        let style_attributes = style_attributes(&snapshot, &file, &markup);
        let (mut layout, Description { script_queries, source_queries, .. }) = (snapshot.layout, description);
        layout.elements.iter_mut().for_each(|element| element.styles.truncate(STYLES.len()));
        Ok(Survey {
            file,
            markup,
            size,
            stylesheets,
            style_attributes,
            scripts,
            script_queries,
            source_queries,
            resources,
            runs,
            graphics,
            layout,
        })
    }

    /// What a URL brought, after any redirects.
    fn received(&self, url: &str) -> Option<&Response> {
        let (_, response) = Response::follow(self.tab.traffic.recording.as_ref()?, url)?;
        Some(response)
    }

    fn resources(&self) -> Vec<Resource> {
        let resources = self.tab.traffic.exchanges.iter().map(|exchange| {
            let inline = Response::inline(&exchange.url);
            let digest = inline.as_ref().or(self.received(&exchange.url)).map(|response| files::digest(&response.body));
            let file = self.page.site.file(&exchange.url).map(|file| file.canonicalize().unwrap_or(file));
            Resource { url: cut_short(&exchange.url), file, usage: exchange.usage(), digest }
        });
        resources.collect()
    }

    fn scripts(&self) -> Vec<Script> {
        let asked = self.tab.traffic.exchanges.iter().filter(|exchange| exchange.usage() == Usage::Script);
        let script =
            |url| Some(Script { file: self.page.site.name(url), text: files::text(&self.received(url)?.body) });
        asked.filter_map(|exchange| script(&exchange.url)).collect()
    }

    fn stylesheets(&mut self, snapshot: &Snapshot, imports: &[(String, String)]) -> Answer<Vec<Stylesheet>> {
        self.inspect()?;
        let mut sheets = Vec::new();
        for header in self.tab.page.sheets.clone() {
            if header["origin"] != "regular" || header["loadingFailed"] == true {
                continue;
            }
            let reply = self.tab.call("CSS.getStyleSheetText", json!({ "styleSheetId": header["styleSheetId"] }))?;
            if !self.page.css().is_empty()
                && header["isConstructed"] == true
                && text(&reply["text"]).starts_with(ADDED_MARK)
            {
                continue;
            }
            let owner = snapshot.nodes.iter().find(|node| header["ownerNode"] == node.handle);
            let import = imports.iter().find(|(url, _)| header["sourceURL"] == *url).map(|(_, media)| media.as_str());
            let media = owner.map(|owner| owner.attribute("media")).or(import).unwrap_or_default().into();
            let (file, first_line) = self.place_of_sheet(&header);
            sheets.push(Stylesheet { text: files::text(text(&reply["text"]).as_bytes()), file, first_line, media });
        }
        // The browser lists them in no fixed order.
        sheets.sort_by(|a, b| (&a.file, a.first_line, &a.text).cmp(&(&b.file, b.first_line, &b.text)));
        Ok(sheets)
    }
}

fn style_attributes(snapshot: &Snapshot, file: &str, markup: &str) -> Vec<StyleAttribute> {
    let all =
        snapshot.nodes.iter().zip(&snapshot.selectors).map(|(node, selector)| (node.attribute("style"), selector));
    let found = all.filter(|(text, _)| !text.trim().is_empty()).map(|(text, selector)| StyleAttribute {
        selector: selector.clone(),
        text: text.into(),
        file: file.into(),
        line: line_of_attribute(markup, text),
    });
    found.collect()
}

/// A URL, or only the start of one that holds its own data.
pub(super) fn cut_short(url: &str) -> String {
    url.chars().take(if url.starts_with("data:") { 48 } else { usize::MAX }).collect()
}
