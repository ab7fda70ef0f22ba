//! Files that a user exported beside a document, which show it as its own program draws it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::error::Result;
use crate::render::{Drawn, Kind, Opened, Part, Renderer, Request, Setting, Source};
use crate::result::Problem;

/// What follows the document's name, with or without its extension, in the name of an export. The first is preferred;
/// the empty one is a folder.
const ENDINGS: [&str; 5] = [".pdf", "", ".png", "@2x.png", ".jpg"];

/// What follows it in the name of a file that holds the document's address.
const POINTER_ENDING: &str = ".url";

/// A checkout or a copy writes a document and its export in any order, and zip files keep times to 2 seconds.
const SAME_TIME: Duration = Duration::from_secs(2);

/// An export that exists.
pub(crate) struct Export {
    pub path: PathBuf,
    /// Whether the document was saved after it.
    pub is_stale: bool,
}

/// Every file or folder that may stand in for this one, for a lock to cover.
#[cfg(feature = "cli")]
pub(crate) fn beside(document: &Path) -> Vec<PathBuf> {
    let exports = || places(document).filter(|place| is_export(place));
    match Source::from(document).kind() {
        Ok(Kind::Office) => exports().collect(),
        Ok(Kind::Figma) => exports().chain(pointer(document)).collect(),
        _ => Vec::new(),
    }
}

/// Where an export of the document would be.
pub(super) fn places(document: &Path) -> impl Iterator<Item = PathBuf> {
    ENDINGS.into_iter().flat_map(|ending| named_after(document, ending))
}

/// The file beside the document that holds its address.
#[cfg(any(feature = "remote", feature = "cli"))]
pub(crate) fn pointer(document: &Path) -> Option<PathBuf> {
    named_after(document, POINTER_ENDING).into_iter().find(|place| place.is_file())
}

/// The best export of the document. The other side of the pair is never one: it would be compared with itself.
pub(crate) fn find(document: &Path, setting: &Setting) -> Option<Export> {
    let other = setting.other.as_ref().and_then(Source::path).and_then(|other| other.canonicalize().ok());
    let is_other = |place: &Path| place.canonicalize().ok().zip(other.as_ref()).is_some_and(|(a, b)| b.starts_with(a));
    let saved = modified(document);
    let export = |path: PathBuf| Export { is_stale: modified(&path).map(|time| time + SAME_TIME) < saved, path };
    let found = places(document).filter(|place| is_export(place) && !is_other(place));
    found.map(export).min_by_key(|export| export.is_stale)
}

fn named_after(document: &Path, ending: &str) -> [PathBuf; 2] {
    [document.file_name(), document.file_stem()].map(|name| {
        let mut name = OsString::from(name.unwrap_or_default());
        name.push(ending);
        document.with_file_name(name)
    })
}

/// A folder with anything but pictures in it, such as HTML slides, is somebody's conversion.
fn is_export(place: &Path) -> bool {
    let kind = |path: &Path| Source::from(path).kind().ok();
    if !place.is_dir() {
        return matches!(kind(place), Some(Kind::Pdf | Kind::Image));
    }
    let kinds: Vec<Kind> = members(place).filter_map(|member| kind(&member)).collect();
    kinds.contains(&Kind::Image) && kinds.iter().all(|kind| matches!(kind, Kind::Image | Kind::Office))
}

fn members(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// When a file was last written; for a folder, its newest file.
fn modified(path: &Path) -> Option<SystemTime> {
    let time = |path: &Path| fs::metadata(path).and_then(|about| about.modified()).ok();
    if path.is_dir() { members(path).filter_map(|member| time(&member)).max() } else { time(path) }
}

/// An export that is drawn in a document's place, with a note that says so.
pub(crate) struct StandIn {
    pub export: Box<dyn Opened>,
    pub note: Problem,
}

impl Opened for StandIn {
    fn parts(&self) -> Vec<Part> {
        self.export.parts()
    }

    fn problems(&self) -> Vec<Problem> {
        [vec![self.note.clone()], self.export.problems()].concat()
    }

    fn renderer(&self) -> Result<Box<dyn Renderer + '_>> {
        Ok(Box::new(StandInRenderer(self.export.renderer()?)))
    }
}

struct StandInRenderer<'a>(Box<dyn Renderer + 'a>);

impl Renderer for StandInRenderer<'_> {
    fn draw(&mut self, request: &Request) -> Result<Drawn> {
        let mut drawn = self.0.draw(request)?;
        // Which export is drawn also depends on the files' times and on the other side.
        if let Drawn::Shot(shot) = &mut drawn {
            shot.inputs = None;
        }
        Ok(drawn)
    }
}
