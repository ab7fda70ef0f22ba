//! PDF and Office files.

use super::{Opened, Setting, Source};
use crate::error::{Error, Result};

pub(super) fn open(source: &Source, _kind: super::Kind, _setting: &Setting) -> Result<Box<dyn Opened>> {
    Err(Error::Unavailable(format!("{source}: this kind of source cannot be drawn yet")))
}
