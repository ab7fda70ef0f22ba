//! What a kind of source is given when it is opened.

use std::sync::Arc;

use fidelis_core::error::Result;
use fidelis_core::result::Side;

use crate::options::RenderOptions;
use crate::renderer::{OpenedSource, Renderer};
use crate::root::Root;
use crate::source::Source;

/// The side, the options and the shared resources with which one source is opened and drawn.
#[derive(Clone)]
pub struct SourceSettings {
    /// The side that the source's problems are charged to.
    pub side: Side,
    /// The other side of the pair, which must never stand in for this one.
    pub other: Option<Source>,
    pub options: Arc<RenderOptions>,
    pub opener: Arc<dyn Opener>,
}

/// Lets one kind of source use the others without importing them, as a folder does for its members.
pub trait Opener: Send + Sync {
    /// Opens a source of any kind.
    fn open(&self, source: &Source, setting: &SourceSettings) -> Result<Box<dyn OpenedSource>>;

    /// A browser that draws `svg`, the text of the root's page, so that it fills each request's width and height.
    fn drawing(&self, name: String, root: Root, svg: String, setting: &SourceSettings) -> Result<Box<dyn Renderer>>;
}

impl SourceSettings {
    /// Opens a source of any kind.
    pub fn open(&self, source: &Source) -> Result<Box<dyn OpenedSource>> {
        self.opener.open(source, self)
    }
}
