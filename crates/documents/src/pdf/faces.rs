//! Finds installed faces for the fonts that a PDF names but does not embed.
//!
//! hayro asks for most such fonts as "Helvetica" or "Times", whatever their names. So each font is first loaded alone,
//! to learn what hayro will ask for in its place, and that request is then answered with the real face.

use std::collections::HashMap;
use std::sync::{Arc, mpsc};

use fidelis_core::error::Result;
use fidelis_core::result::ProblemKind;
use fidelis_source::RenderOptions;
use fidelis_source::fonts::Fonts;
use hayro::hayro_interpret::font::{FontData, FontQuery, StandardFont};
use hayro::hayro_interpret::{Context, DummyDevice, FontResolverFn, InterpreterCache, InterpreterSettings, interpret};
use hayro::hayro_syntax::content::TypedIter;
use hayro::hayro_syntax::object::dict::keys::{
    BASE_FONT, CIDSYSTEMINFO, DESCENDANT_FONTS, FONT_DESC, FONT_FILE, FONT_FILE2, FONT_FILE3, ORDERING, TO_UNICODE,
};
use hayro::hayro_syntax::object::{self, Dict, Name};
use hayro::hayro_syntax::xref::XRef;
use hayro::kurbo::{Affine, Rect};
use resvg::usvg::fontdb::{Database, FaceInfo, Stretch, Style, Weight};

use super::audit::{UsedFont, glyph_dictionary};
use super::flaw::Flaw;

/// The families that other viewers use for the standard fonts, most common first. If none is installed, hayro's
/// built-in fonts are used.
const METRIC_EQUIVALENTS: [(&str, [&str; 2]); 3] = [
    ("Helvetica", ["Nimbus Sans", "Liberation Sans"]),
    ("Times", ["Nimbus Roman", "Liberation Serif"]),
    ("Courier", ["Nimbus Mono PS", "Liberation Mono"]),
];

/// Families that cover Chinese, Japanese and Korean.
const EAST_ASIAN: [&str; 5] =
    ["Noto Sans CJK JP", "Source Han Sans", "Arial Unicode MS", "Droid Sans Fallback", "WenQuanYi Micro Hei"];

/// A font that hayro will ask for.
struct WantedFont<'a> {
    dict: Dict<'a>,
    name: String,
    /// The [`key`] of the request, which several fonts may share.
    request: String,
    /// The standard font that is closest to this one.
    fallback: StandardFont,
}

/// A resolver for hayro's requests for these fonts. Each font that is damaged or substituted is added to `flaws`.
pub(super) fn resolver<'a>(
    used: &[UsedFont<'a>],
    xref: &'a XRef,
    options: &RenderOptions,
    flaws: &mut Vec<Flaw>,
) -> Result<FontResolverFn> {
    flaws.extend(used.iter().filter(|font| font.is_damaged).map(|font| damaged(&name_of(&font.dict))));
    let needs: Vec<WantedFont> =
        used.iter().filter(|font| !font.is_damaged).filter_map(|font| need(font, xref)).collect();
    let mut answers: HashMap<String, (FontData, u32)> = HashMap::new();
    for need in &needs {
        let fonts = Fonts::load(&options.fonts)?;
        let database = fonts.database();
        let face = need.face_among(&needs, database);
        flaws.extend(need.flaw(face, database));
        let data = |bytes: &[u8], index| (Arc::new(bytes.to_vec()) as FontData, index);
        answers.extend(face.and_then(|face| Some((need.request.clone(), database.with_face_data(face.id, data)?))));
    }
    Ok(Arc::new(move |query| {
        Some(answers.get(&key(query)).cloned().unwrap_or_else(|| fallback(query).get_font_data()))
    }))
}

fn need<'a>(font: &UsedFont<'a>, xref: &'a XRef) -> Option<WantedFont<'a>> {
    let (sender, requests) = mpsc::channel();
    let font_resolver: FontResolverFn = Arc::new(move |query| {
        sender.send((key(query), fallback(query))).ok()?;
        Some(fallback(query).get_font_data())
    });
    let settings = InterpreterSettings { font_resolver, ..InterpreterSettings::default() };
    let escaped: String = font.key.iter().map(|byte| format!("#{byte:02x}")).collect();
    let mut context = Context::new(Affine::IDENTITY, Rect::ZERO, &InterpreterCache::new(), xref, settings);
    let select = format!("BT /{escaped} 1 Tf ET");
    interpret(TypedIter::new(select.as_bytes()), &font.resources, &mut context, &mut DummyDevice);
    let (request, fallback) = requests.try_recv().ok()?;
    Some(WantedFont { dict: font.dict.clone(), name: name_of(&font.dict), request, fallback })
}

/// A font's name, without the six letters and the plus that mark a subset.
pub(super) fn name_of(font: &Dict) -> String {
    let name = font.get::<Name>(BASE_FONT);
    let name = name.as_ref().map_or("without a name", Name::as_str);
    name.split_once('+').map_or(name, |(_, name)| name).to_owned()
}

/// Whether a glyph of this font tells the font's name.
pub(super) fn is_named_by_hayro(font: &Dict) -> bool {
    let is_embedded_truetype = font.get::<Dict>(FONT_DESC).is_some_and(|about| about.contains_key(FONT_FILE2));
    is_embedded_truetype || font.contains_key(DESCENDANT_FONTS)
}

fn key(query: &FontQuery) -> String {
    match query {
        FontQuery::Standard(font) => font.postscript_name().into(),
        FontQuery::Fallback(font) => format!("{font:?}"),
    }
}

fn fallback(query: &FontQuery) -> StandardFont {
    match query {
        FontQuery::Standard(font) => *font,
        FontQuery::Fallback(font) => font.pick_standard_font(),
    }
}

impl WantedFont<'_> {
    /// The face for this font. If fonts that share one request need different faces, all get the standard one.
    fn face_among<'d>(&self, needs: &[WantedFont], database: &'d Database) -> Option<&'d FaceInfo> {
        let id = |need: &WantedFont| need.best_face(database).map(|face| face.id);
        let agreed = needs.iter().filter(|other| other.request == self.request).all(|other| id(other) == id(self));
        if agreed { self.best_face(database) } else { self.equivalent(database) }
    }

    fn best_face<'d>(&self, database: &'d Database) -> Option<&'d FaceInfo> {
        let east_asian = || EAST_ASIAN.iter().find_map(|family| face_of(database, family, "Regular"));
        named(database, &self.name)
            .or_else(|| if self.is_east_asian() { east_asian() } else { self.equivalent(database) })
    }

    fn equivalent<'d>(&self, database: &'d Database) -> Option<&'d FaceInfo> {
        let standard = self.fallback.postscript_name();
        let (_, families) = METRIC_EQUIVALENTS.iter().find(|(family, _)| standard.starts_with(family))?;
        families.iter().find_map(|family| face_of(database, family, standard))
    }

    fn is_east_asian(&self) -> bool {
        let ordering = glyph_dictionary(&self.dict)
            .get::<Dict>(CIDSYSTEMINFO)
            .and_then(|about| about.get::<object::String>(ORDERING));
        ordering.is_some_and(|ordering| matches!(&*ordering, b"Japan1" | b"GB1" | b"CNS1" | b"Korea1"))
    }

    /// Whether `face` can show the right characters, though in another design.
    fn is_legible_in(&self, face: Option<&FaceInfo>) -> bool {
        if self.is_east_asian() {
            return face.is_some_and(|face| face.families.iter().any(|(family, _)| EAST_ASIAN.contains(&&**family)));
        }
        !self.dict.contains_key(DESCENDANT_FONTS) || self.dict.contains_key(TO_UNICODE)
    }

    fn flaw(&self, face: Option<&FaceInfo>, database: &Database) -> Option<Flaw> {
        let (name, own) = (&self.name, named(database, &self.name).map(|own| own.id));
        let descriptor = glyph_dictionary(&self.dict).get::<Dict>(FONT_DESC).unwrap_or_default();
        if [FONT_FILE, FONT_FILE2, FONT_FILE3].iter().any(|program| descriptor.contains_key(program)) {
            return Some(damaged(name));
        }
        if name == self.fallback.postscript_name() || own.is_some() && own == face.map(|face| face.id) {
            return None;
        }
        let (cause, remedy) = match own {
            Some(_) => ("is not in the file, and cannot be told apart from another font that is not", "embed it"),
            None => ("is neither in the file nor installed", "embed it, or name its folder with --fonts"),
        };
        if !self.is_legible_in(face) {
            let what = format!("the font {name} {cause}, so its text cannot be drawn; {remedy}");
            return Some(Flaw::spoiling(ProblemKind::Font, what));
        }
        let stand_in = face.map_or(self.fallback.postscript_name(), |face| &face.post_script_name);
        Some(Flaw::warning(ProblemKind::Font, format!("the font {name} {cause}, so {stand_in} stands in; {remedy}")))
    }
}

fn damaged(name: &str) -> Flaw {
    Flaw::spoiling(ProblemKind::Font, format!("the font {name} is damaged; export the PDF again"))
}

/// The installed face that a PDF calls `DejaVuSans-Bold`, `DejaVu Sans,Bold` or `ArialMT`.
fn named<'d>(database: &'d Database, name: &str) -> Option<&'d FaceInfo> {
    database.faces().find(|face| normalized(&face.post_script_name) == normalized(name)).or_else(|| {
        let (family, style) = name.split_once([',', '-']).unwrap_or((name, ""));
        let rest =
            ["Regular", "Bold", "Italic", "Oblique"].iter().fold(style.to_owned(), |rest, word| rest.replace(word, ""));
        face_of(database, family, style).filter(|_| rest.is_empty())
    })
}

/// The face of a family that is bold or slanted as the words in `style` say.
fn face_of<'d>(database: &'d Database, family: &str, style: &str) -> Option<&'d FaceInfo> {
    let weight = if style.contains("Bold") { Weight::BOLD } else { Weight::NORMAL };
    let slanted = style.contains("Italic") || style.contains("Oblique");
    let family = normalized(family);
    database.faces().find(|face| {
        (face.weight, face.style != Style::Normal, face.stretch) == (weight, slanted, Stretch::Normal)
            && face.families.iter().any(|(name, _)| normalized(name) == family)
    })
}

/// A font's name without the case, spaces and punctuation in which its spellings differ.
pub fn normalized(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
