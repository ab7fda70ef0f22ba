//! What a kind of source is given when it is opened.

use std::sync::Arc;

use super::options::RenderOptions;
use super::renderer::OpenedSource;
use super::source::Source;
use crate::error::Result;
use crate::result::Side;

/// The side, the options and the shared resources with which one source is opened and drawn.
#[derive(Clone)]
pub(crate) struct SourceSettings {
    /// The side that the source's problems are charged to.
    pub side: Side,
    /// The other side of the pair, which must never stand in for this one.
    pub other: Option<Source>,
    pub options: Arc<RenderOptions>,
    #[cfg(feature = "browser")]
    pub browsers: Arc<super::chromium::Browsers>,
    /// Opens a source of any kind. It is passed in, so that a folder or a document can open its members and exports
    /// without importing the other kinds.
    pub opener: fn(&Source, &SourceSettings) -> Result<Box<dyn OpenedSource>>,
}

impl SourceSettings {
    /// Opens a source of any kind.
    pub(crate) fn open(&self, source: &Source) -> Result<Box<dyn OpenedSource>> {
        (self.opener)(source, self)
    }
}
