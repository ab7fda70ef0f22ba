//! Draws with the browser.

use std::path::Path;
use std::sync::Arc;

use fidelis_browser::PageSettings;
use fidelis_browser::chromium::Browsers;
use fidelis_core::error::Result;
use fidelis_core::secrets::Secrets;
use fidelis_source::root::Root;
use fidelis_source::{OpenedSource, RenderOptions, Renderer, Source, SourceSettings};

/// The browsers that are running.
#[derive(Clone, Default)]
pub struct Pages {
    pub browsers: Arc<Browsers>,
}

impl Pages {
    pub(crate) fn settings(&self, source: &SourceSettings) -> PageSettings {
        PageSettings { source: source.clone(), browsers: self.browsers.clone() }
    }

    pub(crate) fn open(&self, source: &Source, setting: &SourceSettings) -> Result<Box<dyn OpenedSource>> {
        fidelis_browser::open(source, &self.settings(setting))
    }

    pub(crate) fn open_avif(&self, path: &Path, setting: &SourceSettings) -> Result<Box<dyn OpenedSource>> {
        fidelis_browser::avif::open(path, self.settings(setting))
    }

    pub(crate) fn drawing(
        &self,
        name: String,
        root: Root,
        svg: String,
        setting: &SourceSettings,
    ) -> Result<Box<dyn Renderer>> {
        fidelis_browser::drawing(name, root, svg, &self.settings(setting))
    }

    /// Starts the browser for these options unless it is running, and gives its name and version.
    pub fn start(&self, options: &RenderOptions) -> Result<String> {
        Ok(self.browsers.get(options)?.version.clone())
    }

    /// The name and version of the browser, if one was started for these options.
    pub fn version(&self, options: &RenderOptions) -> Option<String> {
        self.browsers.version(options)
    }

    /// The secrets with which these options load a page.
    pub fn secrets(&self, options: &RenderOptions) -> Secrets {
        fidelis_browser::secrets_of(options)
    }
}
