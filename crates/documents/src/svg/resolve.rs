//! Gives usvg its fonts and linked pictures, and records which of them are missing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use fidelis_core::error::{Error, Result};
use fidelis_core::picture::Picture;
use fidelis_core::result::{Problem, ProblemKind};
use fidelis_source::SourceSettings;
use fidelis_source::fonts::{self, Fonts};
use fidelis_source::root::{self, Root};
use fidelis_system::files;
use resvg::usvg::{
    self, Font, FontData, FontFamily, FontKey, FontResolver, FontdbResolver, ImageHrefResolver, ImageKind, fontdb,
};
use url::Url;

use super::markup::{decode, markup};
use super::scan;

/// The most characters of a link that a message quotes.
const MAX_LINK_CHARS: usize = 160;

/// The problems that parsing a drawing met, and the files that it asked for.
#[derive(Default)]
pub(super) struct ParseReport {
    pub problems: Vec<Problem>,
    pub files: BTreeSet<PathBuf>,
    /// Whether the drawing shows a picture or another SVG that only a browser draws correctly.
    pub needs_browser: bool,
    failure: Option<Error>,
}

struct Resolver<'a> {
    root: &'a Root,
    setting: &'a SourceSettings,
    /// Loaded only for a drawing with text.
    fonts: OnceLock<Option<(Arc<Fonts>, FontdbResolver)>>,
    report: Mutex<ParseReport>,
}

/// Parses a drawing, reading nothing outside its root. A `style_sheet` is applied beside its own.
pub(super) fn parse(
    document: &roxmltree::Document,
    root: &Root,
    setting: &SourceSettings,
    style_sheet: Option<&str>,
) -> Result<(usvg::Tree, ParseReport)> {
    let resolver = Resolver { root, setting, fonts: OnceLock::new(), report: Mutex::default() };
    let image_href = ImageHrefResolver {
        resolve_data: Box::new(|_, data, options, resolvers| {
            resolver.picture("an embedded image", data.to_vec(), options, resolvers)
        }),
        resolve_string: Box::new(|link, options, resolvers| resolver.linked_picture(link, options, resolvers)),
    };
    // A browser's defaults, so that a drawing looks the same in both.
    let options =
        usvg::Options { font_size: 16.0, style_sheet: style_sheet.map(Into::into), ..usvg::Options::default() };
    let tree = usvg::Tree::from_xmltree(document, &options, &usvg::Resolvers { image_href, font: &resolver });
    let tree =
        tree.map_err(|cause| Error::input(root.page().display(), format!("{cause}; repair it or export it again")))?;
    let mut report = std::mem::take(&mut *resolver.report());
    report.failure.take().map_or(Ok((tree, report)), Err)
}

impl Resolver<'_> {
    fn report(&self) -> MutexGuard<'_, ParseReport> {
        self.report.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, problem: Problem) {
        let problems = &mut self.report().problems;
        if !problems.contains(&problem) {
            problems.push(problem);
        }
    }

    fn missing_picture<T>(&self, name: &str, cause: &str) -> Option<T> {
        self.note(Problem::spoiling(self.setting.side, ProblemKind::Image, format!("{name} {cause}")));
        None
    }

    fn linked_picture(&self, link: &str, options: &usvg::Options, resolvers: &usvg::Resolvers) -> Option<ImageKind> {
        let from_url =
            Url::parse(link.trim()).ok().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok());
        let path =
            from_url.unwrap_or_else(|| root::unescape(link.trim().split(['?', '#']).next().unwrap_or_default()).into());
        let file = fidelis_system::paths::normalize(&self.root.page().parent().unwrap_or(Path::new("/")).join(path));
        let name = format!("the image {}", link.chars().take(MAX_LINK_CHARS).collect::<String>());
        self.report().files.insert(file.clone());
        match self.root.admit(&file).map(|real| files::read(&real)) {
            Ok(Ok(bytes)) => self.picture(&name, bytes, options, resolvers),
            Ok(Err(_)) => self.missing_picture(&name, "cannot be read"),
            Err(cause) => self.missing_picture(&name, cause),
        }
    }

    /// Rasters go through our own decoder, which refuses what is damaged or enormous, and applies rotation and profiles.
    fn picture(
        &self,
        name: &str,
        bytes: Vec<u8>,
        options: &usvg::Options,
        resolvers: &usvg::Resolvers,
    ) -> Option<ImageKind> {
        let kind = match image::guess_format(&bytes) {
            Ok(image::ImageFormat::Avif) => {
                self.report().needs_browser = true;
                return None;
            }
            Ok(_) => Picture::decode(&bytes, name).ok().map(|picture| ImageKind::PNG(Arc::new(picture.png()))),
            Err(_) => decode(bytes).ok().map(|decoded| decoded.text).and_then(|text| {
                self.report().needs_browser |= scan::needs_browser(&markup(&text).ok()?);
                usvg::Tree::from_data_nested(text.as_bytes(), options, resolvers).ok().map(ImageKind::SVG)
            }),
        };
        kind.or_else(|| self.missing_picture(name, "is damaged, or no picture"))
    }

    fn fonts(&self) -> Option<&(Arc<Fonts>, FontdbResolver)> {
        let load = || {
            let fonts =
                Fonts::load(&self.setting.options.fonts).map_err(|error| self.report().failure = Some(error)).ok()?;
            let database = fonts.database().clone();
            Some((fonts, FontdbResolver::new(move || database)))
        };
        self.fonts.get_or_init(load).as_ref()
    }
}

/// Whether a character has a glyph in some font. Spaces, joiners and the selectors of variants draw nothing.
fn is_drawn(character: char) -> bool {
    let is_format = matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0000}'..);
    !(is_format || character.is_whitespace() || character.is_control())
}

impl FontResolver for Resolver<'_> {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        let (fonts, _) = self.fonts()?;
        let name = |family: &FontFamily| match family {
            FontFamily::Named(name) => name.clone(),
            generic => generic.to_string(),
        };
        let names: Vec<String> = font.families().iter().map(name).chain(["serif".into()]).collect();
        let Some(installed) = names.iter().find_map(|name| fonts.family(name)) else {
            let message = "no font is installed, so text is not drawn; install fonts-liberation or pass --fonts DIR";
            self.note(Problem::spoiling(self.setting.side, ProblemKind::Font, message));
            return None;
        };
        if !fonts.has(&names[0]) && !names[0].starts_with('-') {
            self.note(fonts::lacking(self.setting.side, &names[0]));
        }
        let face = fonts.database().query(&fontdb::Query {
            families: &[fontdb::Family::Name(installed)],
            weight: fontdb::Weight(font.weight()),
            stretch: font.stretch().into(),
            style: font.style().into(),
        })?;
        // The key that `FontdbResolver` has for a face is its place in the database.
        fonts.database().faces().position(|known| known.id == face).map(|place| FontKey(place as u64))
    }

    fn select_fallback(&self, character: char, font: &Font, used: &[FontKey]) -> Option<FontKey> {
        let found = self.fonts()?.1.select_fallback(character, font, used);
        if found.is_none() && is_drawn(character) {
            self.note(fonts::missing_glyph(self.setting.side, Some(character)));
        }
        found
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        self.fonts()?.1.load(key)
    }
}
