//! What every kind of source implements: an opened source lists its parts and creates renderers, which draw views.

use std::path::PathBuf;

use fidelis_core::error::Result;
use fidelis_core::layout::{Element, Layout};
use fidelis_core::picture::Picture;
use fidelis_core::result::{Declaration, Problem, Rect, Size};
use fidelis_core::scene::Content;
use fidelis_core::score::color::ground;

use crate::geometry::Geometry;

/// A source that is ready to be drawn. Opening is cheap: whatever can wait for a [`Renderer`] does.
pub trait OpenedSource: Send + Sync {
    /// What there is to draw: one part for a page, picture or drawing, one for each page of a document (all of them,
    /// whatever the options' `pages`), and one for each screenshot in a folder.
    fn parts(&self) -> Vec<Part>;

    /// Problems that concern the whole source.
    fn problems(&self) -> Vec<Problem> {
        Vec::new()
    }

    /// Pages that the other side may lack without a finding: hidden slides.
    fn optional_pages(&self) -> Vec<u32> {
        Vec::new()
    }

    /// Whether this is SVG that only a browser draws rightly. If either side says so, both get [`Request::in_browser`].
    fn needs_browser(&self) -> bool {
        false
    }

    /// A renderer for one thread. Several work at once, and each is mostly asked for rising widths.
    fn renderer(&self) -> Result<Box<dyn Renderer + '_>>;

    /// A new tab that shows a view, if the source is a web page. It never gives a verdict, so it may be changed.
    fn live(&self, _request: &Request) -> Option<Result<Box<dyn LivePage>>> {
        None
    }
}

/// A web page at one width, which a script can change and which can then be captured again.
pub trait LivePage: Send {
    /// The selector of what is captured, unless that is the whole page, and which of its matches.
    fn subject(&self) -> (Option<String>, usize);

    /// The value of a JavaScript expression.
    fn evaluate(&mut self, expression: &str) -> Result<serde_json::Value>;

    /// The view as it is now.
    fn capture(&mut self) -> Result<Shot>;

    fn layout(&mut self) -> Result<Layout>;

    /// What the page has loaded from a URL, or without one the page's own document.
    fn resource(&mut self, url: Option<&str>) -> Option<Resource>;

    fn source_map(&mut self, origin: &crate::source_map::SheetOrigin) -> Option<crate::source_map::SourceMap>;
}

/// A file of a web page.
pub struct Resource {
    /// A path from the working folder, or a URL.
    pub name: String,
    /// Set for a local file.
    pub path: Option<PathBuf>,
    pub bytes: Vec<u8>,
}

/// Draws views of one source, one after another.
pub trait Renderer {
    /// Draws a view. An error ends the run; what costs only this view is [`Drawn::Lost`].
    fn draw(&mut self, request: &Request) -> Result<Drawn>;

    /// The layout of the view drawn last, where the source has one. Only asked for when that view differs.
    fn layout(&mut self) -> Option<Layout> {
        None
    }

    /// The words and graphics of the view drawn last, which `request` asked for. Only asked for when that view fails.
    fn content(&mut self, _request: &Request) -> Option<Content> {
        None
    }

    /// The view drawn last once more, without its text, where the source can leave that out.
    fn without_text(&mut self, _request: &Request) -> Option<Picture> {
        None
    }

    /// The declaration that gives an element of that layout its `property`: the winner of the cascade, through
    /// shorthands and inheritance. There is none for the browser's default.
    fn declaration(&mut self, _element: &Element, _property: &str) -> Option<Declaration> {
        None
    }
}

/// One drawable part of a source.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    /// Its number from 1, in a document.
    pub page: Option<u32>,
    pub extent: Extent,
}

/// How a part gets its size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    /// A web page: laid out at any width.
    Fluid,
    /// A picture, with its size in its own pixels, and its pixel ratio if its name gives one.
    Pixels { size: Size, scale: Option<f32> },
    /// A drawing, which scales to any width, with its natural size in CSS pixels.
    Scalable { width: f32, height: f32 },
}

/// One view to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Request {
    /// An index into [`OpenedSource::parts`].
    pub part: usize,
    /// In CSS pixels. A picture ignores it.
    pub width: u32,
    /// The viewport's height in CSS pixels. Only a web page uses it.
    pub height: u32,
    /// Device pixels to a CSS pixel: the picture comes back `width * scale` wide.
    pub scale: f32,
    /// Whether SVG goes to the browser.
    pub in_browser: bool,
    /// Whether the whole content of each box that scrolls is captured too.
    pub with_boxes: bool,
}

/// What came of drawing a view.
pub enum Drawn {
    Shot(Shot),
    /// There is no picture: the view ran out of time, or its renderer crashed.
    Lost(Problem),
}

/// A view as drawn. Web pages and documents are opaque; pictures and drawings keep their transparency.
#[derive(Clone)]
pub struct Shot {
    /// In device pixels.
    pub picture: Picture,
    /// What went wrong in this view. A blank render is not among them: whoever holds the pair tells that from the pixels.
    pub problems: Vec<Problem>,
    pub geometry: Geometry,
    /// The whole content of each of the geometry's boxes, in device pixels. Empty unless the request asked for it.
    pub box_pictures: Vec<Picture>,
    pub inputs: Inputs,
}

/// What a view was drawn from.
#[derive(Clone, Default)]
pub struct Inputs {
    /// Every local file that it asked for, found or not.
    pub files: Vec<PathBuf>,
    /// Whether it drew on nothing else, such as another host, so that the same files promise the same picture.
    pub is_complete: bool,
}

impl Inputs {
    pub fn only(files: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { files: files.into_iter().collect(), is_complete: true }
    }

    /// The files, if they are all that the view was drawn from.
    pub fn complete(&self) -> Option<&[PathBuf]> {
        self.is_complete.then_some(&self.files)
    }
}

impl From<Picture> for Shot {
    fn from(picture: Picture) -> Self {
        let (geometry, inputs) = Default::default();
        Self { picture, problems: Vec::new(), geometry, box_pictures: Vec::new(), inputs }
    }
}

impl Shot {
    /// Paints over what is ignored, so that the pictures can be stored. `areas` are ignored beside the shot's own.
    pub fn erase_ignored(&mut self, areas: &[Rect], scale: f32) {
        let erase = |picture: &mut Picture, area: &Rect| {
            let area = area.scaled(scale);
            let color = ground(area, |x, y| picture.pixel(x, y));
            picture.fill(area.x, area.y, area.width, area.height, color);
        };
        self.geometry.ignored.iter().chain(areas).for_each(|area| erase(&mut self.picture, area));
        let boxes = self.geometry.scrolling.iter().flat_map(|scrolling| &scrolling.boxes);
        for (scroll_box, picture) in boxes.zip(&mut self.box_pictures) {
            scroll_box.ignored.iter().for_each(|area| erase(picture, area));
        }
    }
}
