//! What a page is made of: its CSS, requests, text and pictures. The gates of a suite read this.

use std::path::PathBuf;

use fidelis_core::layout::{Bounds, Layout, Line};
use fidelis_core::result::Size;

use crate::net::Usage;

/// One page as it stands at one width.
#[derive(Clone, Debug, Default)]
pub struct PageAudit {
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
pub struct Stylesheet {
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
pub struct Script {
    /// A path from the working folder, or a URL.
    pub file: String,
    pub text: String,
}

/// A `style` attribute as it stands once the page has settled.
#[derive(Clone, Debug, Default)]
pub struct StyleAttribute {
    pub selector: String,
    pub text: String,
    pub file: String,
    /// 1 when a script set it.
    pub line: u32,
}

/// Something that the page asked for.
#[derive(Clone, Debug)]
pub struct Resource {
    /// A `data:` URL is cut short.
    pub url: String,
    /// The local file that it means, even if that is missing or was refused.
    pub file: Option<PathBuf>,
    pub usage: Usage,
    /// The [`fidelis_system::files::digest`] of what came, if anything did.
    pub digest: Option<String>,
}

/// A picture of any kind, or a frame.
#[derive(Clone, Debug)]
pub struct Graphic {
    pub kind: GraphicKind,
    pub selector: String,
    /// Clipped to the page.
    pub bounds: Bounds,
    /// Empty for a canvas or inline SVG. A `data:` URL is cut short.
    pub url: String,
}

/// How a [`Graphic`] gets on the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphicKind {
    Img,
    Canvas,
    Svg,
    Video,
    /// Any picture from CSS: a background, border image, mask or `content`, of a pseudo-element too.
    Background,
    /// `<iframe>`, `<frame>`, `<object>` or `<embed>`.
    Frame,
}
