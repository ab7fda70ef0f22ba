//! The fonts that renderers share: the system's, and those in the folders that the user names.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Problem, ProblemKind, Side};
use fidelis_system::files;
use fontdb::Database;
use skrifa::{FontRef, MetadataProvider};
use unicode_script::{Script, UnicodeScript};

/// Families with the same metrics, any of which stands in for another without moving a line.
const ALIKE: &[&[&str]] = &[
    &["Arial", "Helvetica", "Liberation Sans", "Arimo", "Nimbus Sans", "ArialMT"],
    &["Arial Narrow", "Liberation Sans Narrow"],
    &["Times New Roman", "Times", "Liberation Serif", "Tinos", "Nimbus Roman"],
    &["Courier New", "Courier", "Liberation Mono", "Cousine", "Nimbus Mono PS"],
    &["Calibri", "Carlito"],
    &["Cambria", "Caladea"],
    &["Georgia", "Gelasio"],
];

/// What is tried for each generic family, in order.
const GENERIC: &[(&[&str], &[&str])] = &[
    (&["serif", "ui-serif", "cursive", "fantasy"], &["Times New Roman", "DejaVu Serif", "Noto Serif"]),
    (&["sans-serif", "ui-sans-serif", "system-ui"], &["Arial", "DejaVu Sans", "Noto Sans"]),
    (&["monospace", "ui-monospace"], &["DejaVu Sans Mono", "Menlo", "Courier New", "Noto Sans Mono"]),
];

/// How to get fonts for all scripts.
pub const GET_FONTS: &str =
    "install Noto fonts (`sudo apt install fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji`) or pass --fonts DIR";

const EXTENSIONS: &[&str] = &["ttf", "otf", "ttc", "otc", "woff", "woff2"];

/// How deep a folder of fonts is searched, which also ends a circle of links.
const MAX_DEPTH: u32 = 8;

/// Whether one family stands in for the other without moving a line.
pub fn have_same_metrics(one: &str, other: &str) -> bool {
    ALIKE
        .iter()
        .any(|families| [one, other].iter().all(|name| families.iter().any(|own| own.eq_ignore_ascii_case(name))))
}

/// Every font that a renderer may draw with.
pub struct Fonts {
    database: Arc<Database>,
}

impl Fonts {
    /// The fonts in `folders`, then the system's. They are read again only when the folders have changed.
    pub fn load(folders: &[PathBuf]) -> Result<Arc<Self>> {
        static LAST: Mutex<Option<(String, Arc<Fonts>)>> = Mutex::new(None);
        let signature = signature(folders)?;
        let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, fonts)) = last.as_ref().filter(|(known, _)| *known == signature) {
            return Ok(fonts.clone());
        }
        let mut database = Database::new();
        for file in list(folders)? {
            if database.load_font_source(fontdb::Source::Binary(Arc::new(unpack(&file)?))).is_empty() {
                return Err(damaged(&file));
            }
        }
        database.load_system_fonts();
        let fonts = Arc::new(Self { database: Arc::new(database) });
        *last = Some((signature, fonts.clone()));
        Ok(fonts)
    }

    pub fn database(&self) -> &Arc<Database> {
        &self.database
    }

    /// Whether the family, or one with the same metrics, is there.
    pub fn has(&self, family: &str) -> bool {
        self.family(family).is_some()
    }

    /// Whether any face has a glyph for the character.
    pub fn has_glyph(&self, character: char) -> bool {
        let has = |data: &[u8], index| {
            FontRef::from_index(data, index).is_ok_and(|font| font.charmap().map(character).is_some())
        };
        self.database.faces().any(|face| self.database.with_face_data(face.id, has) == Some(true))
    }

    /// The name under which a family is installed: its own in any case, one with the same metrics, or the choice for a
    /// generic family.
    pub fn family(&self, wanted: &str) -> Option<&str> {
        let names = |group: &[&str]| group.iter().any(|name| name.eq_ignore_ascii_case(wanted));
        if let Some((_, choices)) = GENERIC.iter().find(|(generic, _)| names(generic)) {
            let any = || self.database.faces().flat_map(|face| &face.families).map(|(name, _)| name.as_str()).min();
            return choices.iter().find_map(|choice| self.family(choice)).or_else(any);
        }
        let alike = ALIKE.iter().copied().find(|group| names(group)).unwrap_or_default();
        std::iter::once(&wanted).chain(alike).find_map(|name| {
            let mut installed = self.database.faces().flat_map(|face| &face.families).map(|(name, _)| name.as_str());
            installed.find(|installed| installed.eq_ignore_ascii_case(name))
        })
    }
}

/// The warning for a font family that is not installed.
pub fn lacking(side: Side, family: &str) -> Problem {
    Problem::fonts_not_installed(side, &[family])
}

/// The problem of text that no font can draw, and that therefore looks the same whatever it says. It names the
/// character's script, so that a page has one such problem for each.
pub fn missing_glyph(side: Side, character: Option<char>) -> Problem {
    let script = character
        .map(|character| character.script())
        .filter(|script| !matches!(script, Script::Common | Script::Unknown));
    let subject = script.map_or("some", Script::full_name).replace('_', " ");
    let message = format!("no installed font has {subject} characters of the text, so boxes are drawn; {GET_FONTS}");
    Problem::spoiling(side, ProblemKind::Glyph, message).about(&subject.to_lowercase())
}

/// Why the browser will not draw with the fonts in `folders`, on a system such as [`std::env::consts::OS`] names.
pub fn browser_limitation(folders: &[PathBuf], system: &str) -> Option<&'static str> {
    // There Chromium takes its fonts from the system, and does not read fontconfig's settings.
    (matches!(system, "macos" | "windows") && !folders.is_empty())
        .then_some("--fonts cannot reach the browser on this system; install the fonts, or load them with @font-face")
}

/// Gives the fonts in `folders` to a program that uses fontconfig: fills `scratch`, and returns the value for its
/// `FONTCONFIG_FILE`. Without folders there is nothing to set.
pub fn configure(folders: &[PathBuf], scratch: &Path) -> Result<Option<PathBuf>> {
    if folders.is_empty() {
        return Ok(None);
    }
    for (number, file) in list(folders)?.iter().enumerate() {
        files::write(&scratch.join(format!("fonts/{number}.ttf")), unpack(file)?)?;
    }
    let escape = |path: &Path| path.to_string_lossy().replace('&', "&amp;").replace('<', "&lt;");
    let system = std::env::var_os("FONTCONFIG_FILE").map_or_else(|| "/etc/fonts/fonts.conf".into(), PathBuf::from);
    let (fonts, cache) = (escape(&scratch.join("fonts")), escape(&scratch.join("font-cache")));
    let config = scratch.join("fonts.conf");
    let rules = format!("<cachedir>{cache}</cachedir><dir>{fonts}</dir><include>{}</include>", escape(&system));
    files::write(&config, format!("<fontconfig>{rules}</fontconfig>"))?;
    Ok(Some(config))
}

/// Text that changes whenever a font in `folders` does.
pub fn signature(folders: &[PathBuf]) -> Result<String> {
    let mut signature = String::new();
    for file in list(folders)? {
        let about = fs::metadata(&file).map_err(Error::read(&file))?;
        let _ = writeln!(signature, "{} {} {:?}", file.display(), about.len(), about.modified().ok());
    }
    Ok(signature)
}

/// Each family on the system, with a digest of its files' names and sizes: the same wherever the same fonts are.
pub fn installed() -> BTreeMap<String, String> {
    let mut database = Database::new();
    database.load_system_fonts();
    let mut families: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for face in database.faces() {
        if let (fontdb::Source::File(file), Some((family, _))) = (&face.source, face.families.first()) {
            let size = file.metadata().map_or(0, |about| about.len());
            families
                .entry(family.clone())
                .or_default()
                .insert(format!("{} {size}\n", file.file_name().unwrap_or_default().display()));
        }
    }
    families.into_iter().map(|(family, faces)| (family, files::digest(String::from_iter(faces))[..12].into())).collect()
}

/// The font files in `folders` and below, in a fixed order.
fn list(folders: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for folder in folders {
        let before = found.len();
        fs::metadata(folder).map_err(Error::read(folder))?;
        search(folder, MAX_DEPTH, &mut found)?;
        if found.len() == before {
            return Err(Error::input(folder.display(), "holds no fonts; give --fonts TTF, OTF, WOFF or WOFF2 files"));
        }
        found[before..].sort();
    }
    Ok(found)
}

fn search(path: &Path, depth: u32, found: &mut Vec<PathBuf>) -> Result<()> {
    if path.is_dir() && depth > 0 {
        for entry in fs::read_dir(path).map_err(Error::read(path))? {
            let entry = entry.map_err(Error::read(path))?;
            // macOS leaves `._name.ttf` beside each font on a foreign disk.
            if !entry.file_name().as_encoded_bytes().starts_with(b".") {
                search(&entry.path(), depth - 1, found)?;
            }
        }
    } else if path.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known))) {
        found.push(path.into());
    }
    Ok(())
}

/// A font file in the form that every renderer reads.
fn unpack(file: &Path) -> Result<Vec<u8>> {
    let bytes = files::read(file)?;
    match bytes.first_chunk() {
        Some(b"wOF2") => wuff::decompress_woff2(&bytes).map_err(|_| damaged(file)),
        Some(b"wOFF") => wuff::decompress_woff1(&bytes).map_err(|_| damaged(file)),
        Some(b"\0\x01\0\0" | b"OTTO" | b"true" | b"ttcf") => Ok(bytes),
        _ => Err(damaged(file)),
    }
}

fn damaged(file: &Path) -> Error {
    Error::input(file.display(), "not a font, or a damaged one; replace it, or take it out of the --fonts folder")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn supplied_fonts_are_said_not_to_reach_a_browser_on_macos() {
        let folders = [PathBuf::from("fonts")];
        assert!(browser_limitation(&folders, "macos").is_some());
        assert_eq!((browser_limitation(&folders, "linux"), browser_limitation(&[], "macos")), (None, None));
    }

    #[test]
    fn families_are_found_by_alias_generic_name_and_in_any_case() {
        let fonts = Fonts::load(&[]).unwrap();
        for family in ["arial", "HELVETICA", "liberation sans", "sans-serif", "serif", "monospace"] {
            assert!(fonts.has(family), "{family}");
        }
        assert!(!fonts.has("No Such Family"));
    }
}
