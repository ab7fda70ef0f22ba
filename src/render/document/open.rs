//! Opens a PDF or an Office file.

use std::path::Path;

use super::{office, pdf};
use crate::error::Result;
use crate::files;
use crate::render::renderer::{Inputs, OpenedSource};
use crate::render::settings::SourceSettings;
use crate::render::source::{Kind, Source};

pub(in crate::render) fn open(source: &Source, kind: Kind, setting: &SourceSettings) -> Result<Box<dyn OpenedSource>> {
    let path = source.path().unwrap_or(Path::new(""));
    if kind == Kind::Office {
        return office::open(path, setting);
    }
    let mut document = pdf::Document::load(files::read(path)?, source, setting)?;
    document.inputs = Inputs::only([path.into()]);
    Ok(Box::new(document))
}
