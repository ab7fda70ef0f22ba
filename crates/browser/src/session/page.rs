//! A page before it is loaded: where it lives and how it is to be drawn.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Problem, ProblemKind};
use fidelis_source::Source;
use fidelis_source::root::Root;
use fidelis_source::step::Step;
use fidelis_system::paths::RealPath;

use super::storage_state::StorageState;
use crate::chromium::BrowserError;
use crate::net::{Server, Site};
use crate::settings::PageSettings;

/// What makes an SVG document fill the viewport.
const DRAWING_CSS: &str = include_str!("drawing.css");

/// The longest timeout that is honoured, about half a year. Adding a longer one to the present time could overflow.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(1 << 24);

/// One request or piece of work gets the view's time divided by this, which leaves time to draw the page without it.
const WORK_TIMEOUT_DIVISOR: u32 = 3;

/// The viewport, in CSS pixels.
#[derive(Clone, Copy, PartialEq)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
    pub scale: f32,
}

/// A page with all that is needed to draw it.
pub struct Page {
    /// The source as the user named it.
    pub name: String,
    pub site: Arc<Site>,
    pub setting: PageSettings,
    pub script: Option<String>,
    /// The steps to take. A recording has none: it shows the page after them.
    pub steps: Vec<Step>,
    pub storage_state: StorageState,
    /// Whether it is an SVG document, which is as large as the viewport and keeps its transparency.
    pub is_drawing: bool,
}

impl Page {
    pub fn new(source: &Source, setting: &PageSettings) -> Result<Arc<Self>> {
        let site = Arc::new(Site::of(source, &setting.options)?);
        let (name, script) = (source.to_string(), source.script.clone());
        let live = Some(&setting.options).filter(|_| site.recording().is_none());
        let steps = live.iter().flat_map(|options| &options.steps).map(|line| line.parse().map_err(Error::Usage));
        let steps = steps.collect::<Result<_>>()?;
        let storage_state = live.and_then(|options| options.storage_state.as_deref()).map(StorageState::read);
        let storage_state = storage_state.transpose()?.unwrap_or_default();
        Ok(Arc::new(Self { name, site, setting: setting.clone(), script, steps, storage_state, is_drawing: false }))
    }

    /// An SVG document that is served in place of the root's page.
    pub fn drawing(name: String, root: Root, svg: String, setting: &PageSettings) -> Result<Arc<Self>> {
        let server = Server::new(root, "image/svg+xml;charset=utf-8", svg.into());
        let site = Arc::new(Site::local(server, &setting.options)?);
        let (steps, storage_state) = Default::default();
        Ok(Arc::new(Self {
            name,
            site,
            setting: setting.clone(),
            script: None,
            steps,
            storage_state,
            is_drawing: true,
        }))
    }

    /// The selector of what is captured, unless that is the whole page.
    pub fn subject(&self) -> Option<&str> {
        let options = &self.setting.options;
        options.slides.as_deref().or(options.element.as_deref()).filter(|_| !self.is_drawing)
    }

    pub fn wait_for(&self) -> Option<&str> {
        self.setting.options.wait_for.as_deref().filter(|_| !self.is_drawing && self.site.recording().is_none())
    }

    pub fn is_mobile(&self) -> bool {
        self.setting.options.mobile && !self.is_drawing
    }

    /// The files that every view depends on, whichever files the view requests.
    pub fn standing_inputs(&self) -> impl Iterator<Item = PathBuf> {
        let storage_state = self.setting.options.storage_state.as_ref().filter(|_| self.site.recording().is_none());
        self.site.manifest().into_iter().chain(storage_state.and_then(|path| path.real().ok()))
    }

    /// The time allowed for one view.
    pub fn timeout(&self) -> Duration {
        self.setting.options.timeout.min(LONGEST_TIMEOUT)
    }

    /// The time allowed for one request, or one piece of work on another thread.
    pub fn work_timeout(&self) -> Duration {
        self.timeout() / WORK_TIMEOUT_DIVISOR
    }

    pub fn css(&self) -> &str {
        if self.is_drawing { DRAWING_CSS } else { &self.setting.options.css }
    }

    /// The problem that costs a view, or the error that ends the run.
    pub fn problem_for(&self, error: BrowserError) -> Result<Problem> {
        let (kind, cause) = match error {
            BrowserError::Fatal(error) => return Err(error),
            BrowserError::Timeout => {
                let seconds = self.setting.options.timeout.as_secs_f32();
                (
                    ProblemKind::Timeout,
                    format!("timed out after {seconds} s; look for an endless script or reload, or raise --timeout"),
                )
            }
            BrowserError::Crashed | BrowserError::Closed => (
                ProblemKind::Crash,
                "crashed the browser; check that the machine has enough free memory for the page".into(),
            ),
            BrowserError::Refused(cause) => (ProblemKind::Crash, format!("could not be captured: {cause}")),
        };
        Ok(Problem::spoiling(self.setting.side, kind, format!("{} {cause}", self.name)))
    }

    /// The error for a failure outside any view, such as while a page is frozen.
    pub fn error(&self, error: BrowserError) -> Error {
        match self.problem_for(error) {
            Ok(problem) => Error::render(&self.name, format!("it{}", &problem.message[self.name.len()..])),
            Err(error) => error,
        }
    }

    pub fn viewport(&self, width: u32) -> Viewport {
        let options = &self.setting.options;
        Viewport { width, height: options.height, scale: options.scale.unwrap_or(1.0) }
    }
}
