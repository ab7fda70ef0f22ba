//! Chooses the export that is drawn in a document's place.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use fidelis_core::error::Result;
use fidelis_core::result::Problem;
use fidelis_source::exports::{is_export, members, places};
use fidelis_source::{OpenedSource, Part, Renderer, Source, SourceSettings};
use fidelis_system::paths::RealPath;

/// Files saved this close together count as equally old: a checkout writes them in any order, and zip files round times
/// to 2 seconds.
const SAME_TIME: Duration = Duration::from_secs(2);

/// An export that exists.
pub struct Export {
    pub path: PathBuf,
    /// Whether the document was saved after it.
    pub is_stale: bool,
}

/// The best export of the document. The other side of the pair is never one: it would be compared with itself.
pub fn find(document: &Path, setting: &SourceSettings) -> Option<Export> {
    let other = setting.other.as_ref().and_then(Source::path).and_then(|other| other.real().ok());
    let is_other = |place: &Path| place.real().ok().zip(other.as_ref()).is_some_and(|(a, b)| b.starts_with(a));
    let saved = modified(document);
    let export = |path: PathBuf| Export { is_stale: modified(&path).map(|time| time + SAME_TIME) < saved, path };
    let found = places(document).filter(|place| is_export(place) && !is_other(place));
    found.map(export).min_by_key(|export| export.is_stale)
}

/// When a file was last written; for a folder, its newest file.
fn modified(path: &Path) -> Option<SystemTime> {
    let time = |path: &Path| fs::metadata(path).and_then(|about| about.modified()).ok();
    if path.is_dir() { members(path).filter_map(|member| time(&member)).max() } else { time(path) }
}

/// An export that is drawn in a document's place, with a note that says so.
pub struct StandIn {
    pub export: Box<dyn OpenedSource>,
    pub note: Problem,
}

impl OpenedSource for StandIn {
    fn parts(&self) -> Vec<Part> {
        self.export.parts()
    }

    fn problems(&self) -> Vec<Problem> {
        [vec![self.note.clone()], self.export.problems()].concat()
    }

    fn renderer(&self) -> Result<Box<dyn Renderer + '_>> {
        self.export.renderer()
    }
}
