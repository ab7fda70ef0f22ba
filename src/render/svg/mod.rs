//! SVG, drawn by resvg, or by the browser when either side needs one.

mod resolve;
pub(super) mod scan;

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};

use resvg::{tiny_skia, usvg};

use super::layout::{Element, Layout};
use super::root::Root;
use super::svgz::{MAX_BYTES, unzip};
use super::{Drawn, Extent, Opened, Part, Renderer, Request, Setting, Shot, Source};
use crate::error::{Error, Result};
use crate::files;
use crate::picture::{Picture, check_size};
use crate::result::{Declaration, Problem, ProblemKind};
use resolve::Notes;

/// The stack for parsing and drawing, both of which recurse as deep as a drawing is nested.
const STACK_BYTES: usize = 256 << 20;

struct Drawing {
    name: String,
    root: Root,
    setting: Setting,
    /// Ready for a browser.
    text: String,
    tree: Arc<usvg::Tree>,
    notes: Notes,
}

pub(super) fn open(source: &Source, setting: &Setting) -> Result<Box<dyn Opened>> {
    let path = source.path().ok_or_else(|| Error::input(source, "an SVG must be a file; save it first"))?.to_owned();
    let for_thread = setting.clone();
    match guarded(setting, move || Drawing::read(&path, for_thread)) {
        Ok(drawing) => Ok(Box::new(drawing?)),
        Err((_, cause)) => Err(Error::render(source, format!("it {cause}"))),
    }
}

impl Drawing {
    fn read(path: &Path, setting: Setting) -> Result<Self> {
        let refuse = |cause| Error::input(path.display(), cause);
        let text = decode(files::head(path, MAX_BYTES + 1)?).map_err(refuse)?;
        let document = markup(&text).map_err(refuse)?;
        let root = Root::around(path, &text, &setting.options)?;
        let (tree, mut notes) = resolve::parse(&document, &root, &setting)?;
        notes.needs_browser |= scan::needs_browser(&document);
        notes.files.insert(root.page().into());
        let text = scan::scalable(&text, &document, (tree.size().width(), tree.size().height()));
        Ok(Self { name: path.display().to_string(), root, setting, text, tree: Arc::new(tree), notes })
    }

    /// In CSS pixels, at a width.
    fn height(&self, width: u32) -> f32 {
        width as f32 * self.tree.size().height() / self.tree.size().width()
    }

    fn rasterise(&self, request: &Request) -> Result<Drawn> {
        let device = |length: f32| ((length * request.scale).round() as u32).max(1);
        let (width, height) = (device(request.width as f32), device(self.height(request.width)));
        check_size(&self.name, width, height)?;
        let tree = self.tree.clone();
        let paint = move || {
            let mut pixmap = tiny_skia::Pixmap::new(width, height)?;
            let scale = width as f32 / tree.size().width();
            resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixmap.as_mut());
            Some(pixmap.take_demultiplied())
        };
        Ok(match guarded(&self.setting, paint) {
            Ok(rgba) => Drawn::Shot(Shot {
                problems: self.notes.problems.clone(),
                inputs: Some(self.notes.files.iter().cloned().collect()),
                ..Picture::from_rgba(width, height, &rgba.unwrap_or_default())?.into()
            }),
            Err((kind, cause)) => {
                Drawn::Lost(Problem::spoiling(self.setting.side, kind, format!("{} {cause}", self.name)))
            }
        })
    }

    #[cfg(feature = "browser")]
    fn browser(&self) -> Result<Box<dyn Renderer>> {
        super::browser::drawing(self.name.clone(), self.root.clone(), self.text.clone(), &self.setting)
    }

    #[cfg(not(feature = "browser"))]
    fn browser(&self) -> Result<Box<dyn Renderer>> {
        let _ = (&self.root, &self.text);
        Err(Error::Unavailable(format!(
            "{} or its other side needs a build of fidelis with the cargo feature `browser`",
            self.name
        )))
    }
}

impl Opened for Drawing {
    fn parts(&self) -> Vec<Part> {
        let size = self.tree.size();
        vec![Part { page: None, extent: Extent::Scalable { width: size.width(), height: size.height() } }]
    }

    fn needs_browser(&self) -> bool {
        self.notes.needs_browser
    }

    fn renderer(&self) -> Result<Box<dyn Renderer + '_>> {
        Ok(Box::new(DrawingRenderer { drawing: self, browser: None }))
    }
}

struct DrawingRenderer<'a> {
    drawing: &'a Drawing,
    browser: Option<Box<dyn Renderer>>,
}

impl Renderer for DrawingRenderer<'_> {
    fn draw(&mut self, request: &Request) -> Result<Drawn> {
        let (drawing, kept) = (self.drawing, self.browser.take());
        if !request.in_browser && !drawing.needs_browser() {
            return drawing.rasterise(request);
        }
        let height = (drawing.height(request.width).round() as u32).max(1);
        check_size(&drawing.name, request.width, height)?;
        self.browser.insert(kept.map_or_else(|| drawing.browser(), Ok)?).draw(&Request { height, ..*request })
    }

    fn layout(&mut self) -> Option<Layout> {
        self.browser.as_mut()?.layout()
    }

    fn declaration(&mut self, element: &Element, property: &str) -> Option<Declaration> {
        self.browser.as_mut()?.declaration(element, property)
    }
}

/// Does work on a thread of its own, so that neither a panic nor an endless filter costs more than the view. Work that
/// runs out of time cannot be stopped, and is left to end by itself.
fn guarded<T: Send + 'static>(
    setting: &Setting,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, (ProblemKind, String)> {
    let (sender, receiver) = mpsc::channel();
    // If no thread can be had, the sender is dropped, as it is by a panic.
    let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || drop(sender.send(work())));
    let timeout = setting.options.timeout;
    receiver.recv_timeout(timeout).map_err(|cause| match cause {
        RecvTimeoutError::Timeout => (
            ProblemKind::Timeout,
            format!("timed out after {} s; simplify it, or raise --timeout", timeout.as_secs_f32()),
        ),
        RecvTimeoutError::Disconnected => (ProblemKind::Crash, "crashed the SVG renderer; simplify it".into()),
    })
}

/// The text of an SVG in any encoding, without the XML declaration that named it.
pub(super) fn decode(bytes: Vec<u8>) -> Result<String, String> {
    let bytes = unzip(bytes)?;
    let text = files::text(&bytes);
    let Some((declaration, rest)) = text.trim_start().strip_prefix("<?xml ").and_then(|rest| rest.split_once("?>"))
    else {
        return Ok(text);
    };
    let label = declaration.split_once("encoding").and_then(|(_, rest)| rest.split(['"', '\'']).nth(1));
    let named = label.and_then(|label| encoding_rs::Encoding::for_label(label.as_bytes()));
    match named.filter(|encoding| encoding.output_encoding() != encoding_rs::UTF_8 && str::from_utf8(&bytes).is_err()) {
        Some(encoding) => Ok(encoding.decode(&bytes).0.split_once("?>").map_or("", |(_, rest)| rest).into()),
        None => Ok(rest.into()),
    }
}

pub(super) fn markup(text: &str) -> Result<roxmltree::Document<'_>, String> {
    const MAX_NODES: u32 = 2_000_000;
    let options = roxmltree::ParsingOptions { allow_dtd: true, nodes_limit: MAX_NODES, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(text, options);
    let document =
        document.map_err(|cause| format!("the SVG is damaged or cut off ({cause}); repair it or export it again"))?;
    match document.root_element().tag_name().name() {
        "svg" => Ok(document),
        other => Err(format!("it starts with <{other}>, and so is no SVG")),
    }
}
