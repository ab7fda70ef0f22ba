//! Web pages, drawn by Chromium.

pub(crate) mod freeze;
pub(crate) mod survey;

pub(crate) use freeze::{Asset, Frozen, FrozenFont, freeze};
pub(crate) use survey::{Graphic, GraphicKind, Resource, StyleAttribute, Stylesheet, Survey, Usage, survey};

use super::{Opened, Setting, Source};
use crate::error::{Error, Result};

pub(super) fn open(source: &Source, _setting: &Setting) -> Result<Box<dyn Opened>> {
    Err(Error::Unavailable(format!("{source}: this kind of source cannot be drawn yet")))
}

/// The browsers that are running.
#[derive(Default)]
pub(crate) struct Browsers {}

impl Browsers {
    pub(crate) fn version(&self, _options: &super::RenderOptions) -> Option<String> {
        None
    }
}
