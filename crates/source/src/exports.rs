//! Files that a user exported beside a document, which show it as its own program draws it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::{Kind, Source};

/// What follows the document's name, with or without its extension, in the name of an export. The first is preferred;
/// the empty one is a folder.
const ENDINGS: [&str; 5] = [".pdf", "", ".png", "@2x.png", ".jpg"];

/// What follows it in the name of a file that holds the document's address.
const POINTER_ENDING: &str = ".url";

/// Every file or folder that may stand in for this one, for a lock to cover.
pub fn beside(document: &Path) -> Vec<PathBuf> {
    let exports = || places(document).filter(|place| is_export(place));
    match Source::from(document).kind() {
        Ok(Kind::Office) => exports().collect(),
        Ok(Kind::Figma) => exports().chain(pointer(document)).collect(),
        _ => Vec::new(),
    }
}

/// Where an export of the document would be.
pub fn places(document: &Path) -> impl Iterator<Item = PathBuf> {
    ENDINGS.into_iter().flat_map(|ending| named_after(document, ending))
}

/// The file beside the document that holds its address.
pub fn pointer(document: &Path) -> Option<PathBuf> {
    named_after(document, POINTER_ENDING).into_iter().find(|place| place.is_file())
}

fn named_after(document: &Path, ending: &str) -> [PathBuf; 2] {
    [document.file_name(), document.file_stem()].map(|name| {
        let mut name = OsString::from(name.unwrap_or_default());
        name.push(ending);
        document.with_file_name(name)
    })
}

/// Whether a path holds a PDF, a picture or a folder of pictures. A folder of HTML slides is a candidate, not an export.
pub fn is_export(place: &Path) -> bool {
    let kind = |path: &Path| Source::from(path).kind().ok();
    if !place.is_dir() {
        return matches!(kind(place), Some(Kind::Pdf | Kind::Image));
    }
    let kinds: Vec<Kind> = members(place).filter_map(|member| kind(&member)).collect();
    kinds.contains(&Kind::Image) && kinds.iter().all(|kind| matches!(kind, Kind::Image | Kind::Office))
}

pub fn members(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
