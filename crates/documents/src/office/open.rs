//! Chooses between the user's export and LibreOffice, and collects the problems of either.

use std::path::Path;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Problem, ProblemKind, Side};
use fidelis_source::fonts::{self, Fonts};
use fidelis_source::{Inputs, Kind, OpenedSource, Source, SourceSettings, exports};
use fidelis_system::files;

use super::contents::Contents;
use super::{libreoffice, shapes};
use crate::annotated::Annotated;
use crate::pdf::{Document, normalized};
use crate::stand_in::{self, Export, StandIn};

pub fn open(path: &Path, setting: &SourceSettings) -> Result<Box<dyn OpenedSource>> {
    let bytes = files::read(path)?;
    let mut contents = Contents::of(&bytes).map_err(|cause| Error::input(path.display(), cause))?;
    let (mut slides, hidden) = (std::mem::take(&mut contents.shapes), contents.hidden.clone());
    let opened = drawn(path, &bytes, contents, setting)?;
    if opened.parts().len() < slides.len() {
        slides = (1..).zip(slides).filter(|(number, _)| !hidden.contains(number)).map(|(_, shapes)| shapes).collect();
    }
    Ok(Annotated::boxed(opened, move |request, content| {
        let mut content = content?;
        shapes::name(&mut content, slides.get(request.part).map_or(&[], Vec::as_slice), request.width);
        Some(content)
    }))
}

/// The file's export, or else LibreOffice's.
fn drawn(path: &Path, bytes: &[u8], contents: Contents, setting: &SourceSettings) -> Result<Box<dyn OpenedSource>> {
    let note =
        |what: String| Problem::warning(setting.side, ProblemKind::Renderer, format!("{} {what}", path.display()));
    let mut problems = Vec::new();
    if let Some(export) = stand_in::find(path, setting).filter(|_| wants_export(setting)) {
        let name = export.path.display();
        match current(&export, &contents, setting)? {
            Ok(export) => {
                return Ok(Box::new(StandIn { export, note: note(format!("is shown by its export {name}")) }));
            }
            Err(reason) => problems.push(note(format!("is not shown by {name}, which {reason}; export it again"))),
        }
    }
    let mut document = libreoffice::convert(path, bytes, setting)?;
    if let Some(slides) = contents.slides.filter(|slides| *slides != document.page_count()) {
        let cause =
            format!("LibreOffice drew {} of its {slides} slides; export a PDF beside it", document.page_count());
        return Err(Error::render(path.display(), cause));
    }
    problems.push(note(drawn_by(path, &contents, setting)));
    problems.extend(hidden(&contents.hidden).map(note));
    problems.extend(lacking_fonts(&contents, &document, setting)?);
    problems.extend(contents.linked.iter().map(|picture| {
        let message = format!("{} only links to the picture {picture}; embed it, or export a PDF", path.display());
        Problem::spoiling(setting.side, ProblemKind::Image, message)
    }));
    document.problems = problems;
    document.hidden = contents.hidden;
    document.is_converted = true;
    document.inputs = Inputs::only(exports::places(path).filter(|place| !place.is_dir()).chain([path.into()]));
    Ok(Box::new(document))
}

/// Only a reference is replaced by its export, and not when the other side is an Office file too: those two are only
/// comparable if one program draws both.
fn wants_export(setting: &SourceSettings) -> bool {
    setting.side == Side::Reference && !matches!(setting.other.as_ref().map(Source::kind), Some(Ok(Kind::Office)))
}

/// The opened export, or the reason why it is out of date.
fn current(
    export: &Export,
    contents: &Contents,
    setting: &SourceSettings,
) -> Result<Result<Box<dyn OpenedSource>, String>> {
    if export.is_stale {
        return Ok(Err("is older".into()));
    }
    let opened = setting.open(&Source::from(&export.path))?;
    let pages = opened.parts().len();
    Ok(match contents.slides {
        Some(slides) if pages != slides && pages != slides - contents.hidden.len() => {
            Err(format!("has {pages} of {slides} slides"))
        }
        _ => Ok(opened),
    })
}

fn drawn_by(path: &Path, contents: &Contents, setting: &SourceSettings) -> String {
    let caveat = format!("is drawn by LibreOffice, which is not {} and may lay it out differently", contents.program);
    if wants_export(setting) { format!("{caveat}; export {}.pdf to use that instead", path.display()) } else { caveat }
}

fn hidden(slides: &[u32]) -> Option<String> {
    let numbers: Vec<String> = slides.iter().map(u32::to_string).collect();
    (!slides.is_empty())
        .then(|| format!("has hidden slides ({}), which count only if the other side has them", numbers.join(", ")))
}

/// A warning for each font that the document names and that is neither installed nor, being embedded, in the PDF.
fn lacking_fonts(contents: &Contents, document: &Document, setting: &SourceSettings) -> Result<Vec<Problem>> {
    let installed = Fonts::load(&setting.options.fonts)?;
    let drawn: Vec<String> = document.font_names().iter().map(|name| normalized(name)).collect();
    let is_lacking =
        |family: &&String| !installed.has(family) && !drawn.iter().any(|name| name.starts_with(&normalized(family)));
    Ok(contents.fonts.iter().filter(is_lacking).map(|family| fonts::lacking(setting.side, family)).collect())
}
