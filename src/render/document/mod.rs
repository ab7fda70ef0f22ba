//! PDF and Office files.

mod office;
pub(super) mod pdf;
pub(super) mod stand_in;

use std::path::Path;

pub(crate) use office::libreoffice;

use super::{Kind, Opened, Setting, Source};
use crate::error::Result;
use crate::files;

pub(super) fn open(source: &Source, kind: Kind, setting: &Setting) -> Result<Box<dyn Opened>> {
    let path = source.path().unwrap_or(Path::new(""));
    if kind == Kind::Office {
        return office::open(path, setting);
    }
    let mut document = pdf::Document::load(files::read(path)?, source, setting)?;
    document.inputs = Some(vec![path.into()]);
    Ok(Box::new(document))
}
