//! Opens a PDF or an Office file.

use std::path::Path;

use super::{office, pdf};
use crate::error::Result;
use crate::files;
use crate::render::renderer::Opened;
use crate::render::setting::Setting;
use crate::render::source::{Kind, Source};

pub(in crate::render) fn open(source: &Source, kind: Kind, setting: &Setting) -> Result<Box<dyn Opened>> {
    let path = source.path().unwrap_or(Path::new(""));
    if kind == Kind::Office {
        return office::open(path, setting);
    }
    let mut document = pdf::Document::load(files::read(path)?, source, setting)?;
    document.inputs = Some(vec![path.into()]);
    Ok(Box::new(document))
}
