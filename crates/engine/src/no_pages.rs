//! Stands in for `pages.rs` in a build without the feature `browser`.

use std::path::Path;

use fidelis_core::error::{Error, Result};
use fidelis_core::secrets::Secrets;
use fidelis_source::root::Root;
use fidelis_source::{OpenedSource, RenderOptions, Renderer, Source, SourceSettings};

#[derive(Clone, Default)]
pub struct Pages {}

impl Pages {
    pub(crate) fn open(&self, source: &Source, _: &SourceSettings) -> Result<Box<dyn OpenedSource>> {
        Err(Error::needs_feature(source, "browser"))
    }

    pub(crate) fn open_avif(&self, path: &Path, _: &SourceSettings) -> Result<Box<dyn OpenedSource>> {
        Err(Error::needs_feature(path.display(), "browser"))
    }

    pub(crate) fn drawing(&self, name: String, _: Root, _: String, _: &SourceSettings) -> Result<Box<dyn Renderer>> {
        Err(Error::needs_feature(format!("{name} or its other side"), "browser"))
    }

    pub fn start(&self, _: &RenderOptions) -> Result<String> {
        Err(Error::needs_feature("this drawing", "browser"))
    }

    pub fn version(&self, _: &RenderOptions) -> Option<String> {
        None
    }

    pub fn secrets(&self, _: &RenderOptions) -> Secrets {
        Secrets::default()
    }
}
