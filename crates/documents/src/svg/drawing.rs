//! An SVG file as a source.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};

use fidelis_core::error::{Error, Result};
use fidelis_core::layout::{Element, Layout};
use fidelis_core::picture::{Picture, check_size};
use fidelis_core::result::{Declaration, Problem, ProblemKind};
use fidelis_core::scene::Content;
use fidelis_source::fonts::Fonts;
use fidelis_source::gzip::MAX_BYTES;
use fidelis_source::root::Root;
use fidelis_source::{Drawn, Extent, Inputs, OpenedSource, Part, Renderer, Request, Shot, Source, SourceSettings};
use fidelis_system::files;
use resvg::{tiny_skia, usvg};

use super::markup::{decode, markup};
use super::resolve::{self, ParseReport};
use super::{content, scan};

/// The stack for parsing and drawing, both of which recurse as deep as a drawing is nested.
const STACK_BYTES: usize = 256 << 20;

struct Drawing {
    name: String,
    root: Root,
    setting: SourceSettings,
    /// The markup as a browser gets it.
    text: String,
    tree: Arc<usvg::Tree>,
    report: ParseReport,
    /// Problems with the file itself, whichever renderer draws it.
    problems: Vec<Problem>,
}

pub fn open(source: &Source, setting: &SourceSettings) -> Result<Box<dyn OpenedSource>> {
    let path = source.path().ok_or_else(|| Error::input(source, "an SVG must be a file; save it first"))?.to_owned();
    let for_thread = setting.clone();
    match guarded(setting, move || Drawing::read(&path, for_thread)) {
        Ok(drawing) => Ok(Box::new(drawing?)),
        Err((_, cause)) => Err(Error::render(source, format!("it {cause}"))),
    }
}

impl Drawing {
    fn read(path: &Path, setting: SourceSettings) -> Result<Self> {
        let refuse = |cause| Error::input(path.display(), cause);
        let decoded = decode(files::head(path, MAX_BYTES + 1)?).map_err(refuse)?;
        let warn =
            |fault| Problem::warning(setting.side, ProblemKind::Renderer, format!("{}: {fault}", path.display()));
        let (problems, text) = (decoded.fault().map(warn).into_iter().collect(), decoded.text);
        let document = markup(&text).map_err(refuse)?;
        let root = Root::around(path, &text, &setting.options)?;
        let (tree, mut report) = resolve::parse(&document, &root, &setting, None)?;
        report.needs_browser |= scan::needs_browser(&document);
        report.files.insert(root.page().into());
        let text = scan::scalable(&text, &document, (tree.size().width(), tree.size().height()));
        Ok(Self { name: path.display().to_string(), root, setting, text, tree: Arc::new(tree), report, problems })
    }

    /// The drawing's height when it is `width` wide, in CSS pixels.
    fn height(&self, width: u32) -> f32 {
        width as f32 * self.tree.size().height() / self.tree.size().width()
    }

    fn rasterise(&self, tree: Arc<usvg::Tree>, request: &Request) -> Result<Drawn> {
        let device = |length: f32| ((length * request.scale).round() as u32).max(1);
        let (width, height) = (device(request.width as f32), device(self.height(request.width)));
        check_size(&self.name, width, height)?;
        let paint = move || {
            let mut pixmap = tiny_skia::Pixmap::new(width, height)?;
            let scale = width as f32 / tree.size().width();
            resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixmap.as_mut());
            Some(pixmap.take_demultiplied())
        };
        Ok(match guarded(&self.setting, paint) {
            Ok(rgba) => Drawn::Shot(Shot {
                problems: self.report.problems.clone(),
                inputs: Inputs::only(self.report.files.iter().cloned()),
                ..Picture::from_rgba(width, height, &rgba.unwrap_or_default())?.into()
            }),
            Err((kind, cause)) => {
                Drawn::Lost(Problem::spoiling(self.setting.side, kind, format!("{} {cause}", self.name)))
            }
        })
    }

    fn browser(&self) -> Result<Box<dyn Renderer>> {
        self.setting.opener.drawing(self.name.clone(), self.root.clone(), self.text.clone(), &self.setting)
    }
}

impl OpenedSource for Drawing {
    fn parts(&self) -> Vec<Part> {
        let size = self.tree.size();
        vec![Part { page: None, extent: Extent::Scalable { width: size.width(), height: size.height() } }]
    }

    fn problems(&self) -> Vec<Problem> {
        self.problems.clone()
    }

    fn needs_browser(&self) -> bool {
        self.report.needs_browser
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
            return drawing.rasterise(drawing.tree.clone(), request);
        }
        let height = (drawing.height(request.width).round() as u32).max(1);
        check_size(&drawing.name, request.width, height)?;
        self.browser.insert(kept.map_or_else(|| drawing.browser(), Ok)?).draw(&Request { height, ..*request })
    }

    fn layout(&mut self) -> Option<Layout> {
        self.browser.as_mut()?.layout()
    }

    fn content(&mut self, request: &Request) -> Option<Content> {
        if let Some(browser) = &mut self.browser {
            return browser.content(request);
        }
        let (tree, setting) = (self.drawing.tree.clone(), &self.drawing.setting);
        let (scale, fonts) = (request.width as f32 / tree.size().width(), Fonts::load(&setting.options.fonts).ok()?);
        guarded(setting, move || content::of(&tree, scale, &fonts)).ok()
    }

    fn without_text(&mut self, request: &Request) -> Option<Picture> {
        if let Some(browser) = &mut self.browser {
            return browser.without_text(request);
        }
        let Drawing { text, root, setting, .. } = self.drawing;
        let (text, root, for_thread) = (text.clone(), root.clone(), setting.clone());
        let parse = move || {
            resolve::parse(&markup(&text).ok()?, &root, &for_thread, Some("text { display: none !important }")).ok()
        };
        let (tree, _) = guarded(setting, parse).ok()??;
        match self.drawing.rasterise(tree.into(), request).ok()? {
            Drawn::Shot(shot) => Some(shot.picture),
            Drawn::Lost(_) => None,
        }
    }

    fn declaration(&mut self, element: &Element, property: &str) -> Option<Declaration> {
        self.browser.as_mut()?.declaration(element, property)
    }
}

/// Runs `work` on its own thread, so that a panic or an endless filter fails only this view. Threads cannot be stopped,
/// so one that times out keeps running and its result is dropped.
fn guarded<T: Send + 'static>(
    setting: &SourceSettings,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, (ProblemKind, String)> {
    let (sender, receiver) = mpsc::channel();
    // If the thread cannot start, the sender is dropped, which is reported like a panic.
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
