//! Walks a page before it is drawn, to find content that hayro would silently skip or replace.

use std::collections::HashSet;
use std::io::{self, Read};

use fidelis_core::picture::MAX_PIXELS;
use fidelis_core::result::ProblemKind;
use fidelis_system::files::MAX_BYTES;
use flate2::read::{DeflateDecoder, ZlibDecoder};
use hayro::hayro_syntax::Filter;
use hayro::hayro_syntax::content::TypedIter;
use hayro::hayro_syntax::content::ops::TypedInstruction as Op;
use hayro::hayro_syntax::object::dict::keys::{
    ANNOTS, AP, CONTENTS, DESCENDANT_FONTS, F, FONT_DESC, FONT_FILE, FONT_FILE2, FONT_FILE3, GROUP, HEIGHT, K, N,
    PARENT, RESOURCES, SUBTYPE, V, WIDTH,
};
use hayro::hayro_syntax::object::{Array, Dict, Name, Object, ObjectIdentifier, Stream};
use hayro::hayro_syntax::page::{Page, Resources};

use super::flaw::Flaw;

pub(super) const DAMAGED_PICTURE: &str = "a picture is damaged or in an unknown encoding";
pub(super) const UNDRAWN_ANNOTATION: &str = "an annotation or form field has no stored appearance and is not drawn";
const DAMAGED_CONTENT: &str = "its content is damaged";

/// The text rendering mode of a scan's recognised text, whose font never shows.
const INVISIBLE: i64 = 3;

/// The flags of an annotation that is hidden, or only printed.
const UNSEEN_FLAGS: u32 = 2 | 32;

/// The annotations that viewers draw from their properties when no appearance is stored.
const MARKUP: [&str; 12] = [
    "Stamp",
    "FreeText",
    "Highlight",
    "Underline",
    "StrikeOut",
    "Squiggly",
    "Line",
    "Square",
    "Circle",
    "Polygon",
    "PolyLine",
    "Ink",
];

/// A font that a page shows text in.
pub(super) struct UsedFont<'a> {
    pub dict: Dict<'a>,
    /// Its name in `resources`.
    pub key: Vec<u8>,
    pub resources: Resources<'a>,
    /// Whether its embedded font program is corrupt or cut off. hayro draws such a font with glyphs missing.
    pub is_damaged: bool,
}

/// What a page uses, and what is wrong with it.
#[derive(Default)]
pub(super) struct PageAudit<'a> {
    pub fonts: Vec<UsedFont<'a>>,
    pub flaws: Vec<Flaw>,
    /// Forms that are yet to be walked, each with the resources that it inherits.
    forms: Vec<(Stream<'a>, Resources<'a>)>,
    seen: HashSet<ObjectIdentifier>,
}

/// The part of the graphics state that decides whether a font shows.
#[derive(Clone, Default)]
struct TextState {
    font: Option<Vec<u8>>,
    invisible: bool,
}

/// Audits a page. It is an error if drawing the page would exhaust memory.
pub(super) fn of<'a>(page: &Page<'a>) -> Result<PageAudit<'a>, Flaw> {
    let mut audit = PageAudit::default();
    audit.contents(page.raw())?;
    audit.group(page.raw());
    audit.walk(page.typed_operations(), page.resources())?;
    for annotation in page.raw().get::<Array>(ANNOTS).iter().flat_map(Array::iter::<Dict>) {
        audit.annotation(&annotation, page.resources());
    }
    while let Some((form, inherited)) = audit.forms.pop() {
        audit.form(&form, inherited)?;
    }
    Ok(audit)
}

impl<'a> PageAudit<'a> {
    fn note(&mut self, flaw: Flaw) {
        if !self.flaws.contains(&flaw) {
            self.flaws.push(flaw);
        }
    }

    fn contents(&mut self, page: &Dict<'a>) -> Result<(), Flaw> {
        let (listed, streams): (usize, Vec<Stream>) = match page.get::<Object>(CONTENTS) {
            Some(Object::Array(array)) => (array.raw_iter().count(), array.iter().collect()),
            Some(Object::Stream(stream)) => (1, vec![stream]),
            _ => (page.get_ref(CONTENTS).into_iter().count(), Vec::new()),
        };
        for stream in &streams {
            self.content(stream)?;
        }
        if streams.len() < listed {
            self.note(Flaw::spoiling(ProblemKind::Renderer, DAMAGED_CONTENT));
        }
        Ok(())
    }

    /// The instructions in a stream, as far as they can be read.
    fn content(&mut self, stream: &Stream<'a>) -> Result<Vec<u8>, Flaw> {
        let (inflates, data) = (inflates(stream)?, stream.decoded_data());
        if !inflates || data.is_err() {
            self.note(Flaw::spoiling(ProblemKind::Renderer, DAMAGED_CONTENT));
        }
        Ok(data.unwrap_or_default().into_owned())
    }

    fn form(&mut self, form: &Stream<'a>, inherited: Resources<'a>) -> Result<(), Flaw> {
        self.group(form.dict());
        let content = self.content(form)?;
        self.walk(TypedIter::new(&content), &form.dict().get(RESOURCES).map_or(inherited, Resources::new))
    }

    fn walk(&mut self, mut operations: TypedIter, resources: &Resources<'a>) -> Result<(), Flaw> {
        let (mut state, mut saved, mut shown) = (TextState::default(), Vec::new(), HashSet::new());
        while let Some(operation) = operations.next() {
            match operation {
                Op::SaveState(_) => saved.push(state.clone()),
                Op::RestoreState(_) => state = saved.pop().unwrap_or(state),
                Op::TextFont(font) => state.font = Some(font.0.to_vec()),
                Op::TextRenderingMode(mode) => state.invisible = mode.0.as_i64() == INVISIBLE,
                Op::ShowText(_) | Op::ShowTexts(_) | Op::NextLineAndShowText(_) | Op::ShowTextWithParameters(_) => {
                    if let Some(key) =
                        state.font.as_ref().filter(|key| !state.invisible && shown.insert((*key).clone()))
                    {
                        self.font(key, resources)?;
                    }
                }
                Op::XObject(object) => self.object(object.0, resources)?,
                Op::Shading(shading) if resources.get_shading(shading.0).is_none() => {
                    self.note(absent(ProblemKind::Renderer, "gradient", shading.0));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn font(&mut self, key: &[u8], resources: &Resources<'a>) -> Result<(), Flaw> {
        match resources.fonts.get::<Dict>(key) {
            Some(dict) if self.fonts.iter().any(|font| font.dict.data() == dict.data()) => {}
            Some(dict) => {
                let is_damaged = has_damaged_program(&dict)?;
                self.fonts.push(UsedFont { dict, key: key.into(), resources: resources.clone(), is_damaged });
            }
            None => self.note(absent(ProblemKind::Font, "font", key)),
        }
        Ok(())
    }

    fn object(&mut self, name: &Name, resources: &Resources<'a>) -> Result<(), Flaw> {
        let Some(stream) = resources.get_x_object(name) else {
            self.note(absent(ProblemKind::Image, "picture", name));
            return Ok(());
        };
        if !self.seen.insert(stream.obj_id()) {
            return Ok(());
        }
        match stream.dict().get::<Name>(SUBTYPE).as_ref().map(Name::as_str) {
            Some("Form") => self.forms.push((stream, resources.clone())),
            _ => self.picture(&stream)?,
        }
        Ok(())
    }

    fn picture(&mut self, stream: &Stream<'a>) -> Result<(), Flaw> {
        let [width, height] = [WIDTH, HEIGHT].map(|side| u64::from(stream.dict().get::<u32>(side).unwrap_or(0)));
        if width * height > MAX_PIXELS {
            let what = format!("a picture of {width}x{height} is past the limit of {MAX_PIXELS} pixels; downsample it");
            return Err(Flaw::spoiling(ProblemKind::Image, what));
        }
        if width * height == 0 || !inflates(stream)? {
            self.note(Flaw::spoiling(ProblemKind::Image, DAMAGED_PICTURE));
        }
        Ok(())
    }

    fn group(&mut self, owner: &Dict<'a>) {
        if owner.get::<Dict>(GROUP).and_then(|group| group.get(K)) == Some(true) {
            let what =
                "a knockout group cannot be drawn as such; flatten the transparency, or export the page as a picture";
            self.note(Flaw::spoiling(ProblemKind::Renderer, what));
        }
    }

    fn annotation(&mut self, annotation: &Dict<'a>, resources: &Resources<'a>) {
        let appearances = annotation.get::<Dict>(AP);
        let form = appearances.as_ref().and_then(|appearances| appearances.get::<Stream>(N));
        let is_markup = annotation.get::<Name>(SUBTYPE).is_some_and(|subtype| MARKUP.contains(&subtype.as_str()));
        let is_drawn = match field_value(annotation) {
            Some(Object::String(text)) if !text.is_empty() => form.as_ref().is_some_and(shows_text),
            Some(Object::Array(_)) => appearances.is_some(),
            Some(Object::Name(state)) => state.as_str() == "Off" || appearances.is_some(),
            _ => !is_markup || appearances.is_some(),
        };
        if !is_drawn && annotation.get::<u32>(F).unwrap_or(0) & UNSEEN_FLAGS == 0 {
            let what = format!(
                "{UNDRAWN_ANNOTATION}; store them with `qpdf --generate-appearances`, or print it to a new PDF"
            );
            self.note(Flaw::spoiling(ProblemKind::Renderer, what));
        }
        self.forms.extend(form.map(|form| (form, resources.clone())));
    }
}

/// A form field's value, which its widgets inherit.
fn field_value<'a>(widget: &Dict<'a>) -> Option<Object<'a>> {
    /// Fields are nested a few deep, and a damaged file may have them in a circle.
    const MAX_DEPTH: usize = 16;
    std::iter::successors(Some(widget.clone()), |field| field.get(PARENT))
        .take(MAX_DEPTH)
        .find_map(|field| field.get(V))
}

/// Whether an appearance draws any text. A program that fills in a form may leave the empty field's appearance.
fn shows_text(form: &Stream) -> bool {
    let content = form.decoded_data().unwrap_or_default();
    let mut operations = TypedIter::new(&content);
    while let Some(operation) = operations.next() {
        match operation {
            Op::ShowText(text) if text.0.is_empty() => {}
            Op::ShowText(_) | Op::ShowTexts(_) | Op::NextLineAndShowText(_) | Op::XObject(_) => return true,
            _ => {}
        }
    }
    false
}

/// The dictionary that describes a font's glyphs: for a composite font, its descendant's.
pub(super) fn glyph_dictionary<'a>(font: &Dict<'a>) -> Dict<'a> {
    font.get::<Array>(DESCENDANT_FONTS).and_then(|fonts| fonts.iter().next()).unwrap_or_else(|| font.clone())
}

fn has_damaged_program(font: &Dict) -> Result<bool, Flaw> {
    let descriptor = glyph_dictionary(font).get::<Dict>(FONT_DESC).unwrap_or_default();
    let Some(program) = [FONT_FILE, FONT_FILE2, FONT_FILE3].into_iter().find_map(|key| descriptor.get::<Stream>(key))
    else {
        return Ok(false);
    };
    Ok(!inflates(&program)? || !program.decoded_data().is_ok_and(|data| has_whole_outlines(&data)))
}

/// Whether a TrueType or OpenType font holds all of the tables with its outlines. Other formats have no table
/// directory to check.
fn has_whole_outlines(font: &[u8]) -> bool {
    /// Some writers count a table's padding in its length, and leave the padding out of the file.
    const PADDING_BYTES: u64 = 3;
    let Some((
        [b'O', b'T', b'T', b'O', high, low, ..] | [0, 1, 0, 0, high, low, ..] | [b't', b'r', b'u', b'e', high, low, ..],
        directory,
    )) = font.split_first_chunk::<12>()
    else {
        return true;
    };
    let count = usize::from(u16::from_be_bytes([*high, *low]));
    let Some(records) = directory.as_chunks::<4>().0.as_chunks::<4>().0.get(..count) else { return false };
    let mut outlines = records.iter().filter(|[tag, ..]| matches!(tag, b"glyf" | b"loca" | b"CFF "));
    outlines.all(|[_, _, start, length]| {
        u64::from(u32::from_be_bytes(*start)) + u64::from(u32::from_be_bytes(*length))
            <= font.len() as u64 + PADDING_BYTES
    })
}

fn absent(kind: ProblemKind, thing: &str, name: &[u8]) -> Flaw {
    Flaw::spoiling(kind, format!("the {thing} /{} is used but is not in the file", String::from_utf8_lossy(name)))
}

/// Whether a compressed stream unpacks to its end. hayro draws as much as it gets, and unpacks without a limit.
fn inflates(stream: &Stream) -> Result<bool, Flaw> {
    if stream.filters().first() != Some(&Filter::FlateDecode) {
        return Ok(true);
    }
    let data = stream.raw_data();
    let length = |reader: &mut dyn Read| io::copy(&mut reader.take(MAX_BYTES), &mut io::sink());
    let unpacked = match length(&mut ZlibDecoder::new(&*data)) {
        // Some writers leave the checksum out, and every viewer lets them.
        Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
            length(&mut DeflateDecoder::new(data.get(2..).unwrap_or_default()))
        }
        unpacked => unpacked,
    };
    if matches!(unpacked, Ok(MAX_BYTES)) {
        let what = format!("a stream unpacks to more than the limit of {} MiB", MAX_BYTES >> 20);
        return Err(Flaw::spoiling(ProblemKind::Renderer, what));
    }
    Ok(unpacked.is_ok() || data.trim_ascii().is_empty())
}
