//! Files that a user exported beside a document, which show it as its own program draws it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::source::NODES_FILES;
pub use crate::source::is_nodes;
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
        Ok(Kind::Image) => nodes_of(document).into_iter().collect(),
        _ => Vec::new(),
    }
}

/// Where an export of the document would be.
pub fn places(document: &Path) -> impl Iterator<Item = PathBuf> {
    let mut places = Vec::from_iter(ENDINGS.into_iter().flat_map(|ending| named_after(document, ending)));
    if is_nodes(document) {
        let folder = document.with_file_name(".");
        let siblings = members(&folder).filter_map(|member| Some(document.with_file_name(member.file_name()?)));
        places = siblings.filter(|place| place.is_file() && nodes_of(place).as_deref() == Some(document)).collect();
        places.sort();
    }
    places.into_iter()
}

/// The saved nodes of the Figma frame that a picture may show: `home.nodes.json` for `home@2x.png`, or else `nodes.json`.
pub fn nodes_of(picture: &Path) -> Option<PathBuf> {
    let stem = picture.file_stem()?.to_string_lossy();
    let starts = [format!("{}.", stem.split('@').next()?), String::new()];
    let names = starts.into_iter().flat_map(|start| NODES_FILES.map(|name| format!("{start}{name}")));
    names.map(|name| picture.with_file_name(name)).find(|place| place.is_file())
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
