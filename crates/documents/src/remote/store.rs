//! The cache for one remote document. API calls are rate-limited, and `--offline` must work.

use std::fs;
use std::path::PathBuf;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Problem, ProblemKind};
use fidelis_source::{Extent, Part, Request, SourceSettings};
use fidelis_system::files;
use fidelis_system::paths::cache_folder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::service::{Failure, Service};

/// The version of the stored outline's format.
const FORMAT: u32 = 1;

const OUTLINE_FILE: &str = "outline.json";

/// The pages of one version of a document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Outline {
    /// The service's name for the version.
    pub revision: String,
    pub pages: Vec<RemotePage>,
    /// False in caches that were written without looking into nested Figma sections, and so may lack frames.
    #[serde(default)]
    pub is_complete: bool,
}

/// A frame or a slide.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct RemotePage {
    pub id: String,
    /// Its natural size in CSS pixels.
    pub width: f32,
    pub height: f32,
    /// Whether it is skipped when the deck is presented.
    #[serde(default)]
    pub hidden: bool,
}

impl Outline {
    pub(super) fn parts(&self) -> Vec<Part> {
        let extents = self.pages.iter().map(|page| Extent::Scalable { width: page.width, height: page.height });
        (1..).zip(extents).map(|(page, extent)| Part { page: Some(page), extent }).collect()
    }
}

impl RemotePage {
    /// Its width and height in the pixels of a request.
    pub(super) fn pixels(&self, request: &Request) -> (u32, u32) {
        let width = request.width as f32 * request.scale;
        (width.round().max(1.0) as u32, (width * self.height / self.width).round().max(1.0) as u32)
    }
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

/// A folder in the cache, with an outline and the files of that revision.
pub(super) struct Store {
    folder: PathBuf,
}

impl Store {
    /// The store below `kind` for what `document` names on `service`.
    pub(super) fn new(kind: &str, service: &Service, document: &str) -> Self {
        Self { folder: cache_folder().join(kind).join(files::digest(format!("{} {document}", service.base))) }
    }

    /// The cached outline. A damaged one counts as missing.
    pub(super) fn outline(&self) -> Result<Option<Outline>> {
        let path = self.folder.join(OUTLINE_FILE);
        let bytes = files::read(&path).unwrap_or_default();
        let version = parse::<serde_json::Value>(&bytes).map(|stored| stored.version.into());
        fidelis_system::versions::refuse_newer(path.display(), version, FORMAT)?;
        Ok(parse(&bytes).map(|stored| stored.content))
    }

    /// Records the outline, and drops the files of any other revision.
    pub(super) fn save_outline(&self, outline: &Outline) {
        let current = self.revision_folder(&outline.revision);
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten().filter(|entry| entry.path() != current)
        {
            let _ = fs::remove_dir_all(entry.path());
        }
        if let Ok(json) = serde_json::to_vec(&Stored { version: FORMAT, content: outline }) {
            let _ = files::write(&self.folder.join(OUTLINE_FILE), json);
        }
    }

    /// The cache path of a file of this revision.
    pub(super) fn path(&self, revision: &str, name: &str) -> PathBuf {
        self.revision_folder(revision).join(files::digest(name))
    }

    fn revision_folder(&self, revision: &str) -> PathBuf {
        self.folder.join(files::digest(revision))
    }
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Option<Stored<T>> {
    serde_json::from_slice(bytes).ok()
}

/// The service's answer or, if it is unreachable, the cached one. That comes with a warning, except under `--offline`.
pub(super) fn fresh_or_cached<T>(
    fresh: Result<T, Failure>,
    cached: Option<T>,
    name: &str,
    setting: &SourceSettings,
) -> Result<(T, Vec<Problem>)> {
    match (fresh, cached) {
        (Ok(fresh), _) => Ok((fresh, Vec::new())),
        (Err(Failure::Unreachable(_)), Some(cached)) if setting.options.offline => Ok((cached, Vec::new())),
        (Err(Failure::Unreachable(cause)), Some(cached)) => {
            let message = format!("{name} is taken from the cache and may have changed since: {cause}");
            Ok((cached, vec![Problem::warning(setting.side, ProblemKind::Http, message)]))
        }
        (Err(failure), _) => Err(Error::render(name, failure)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_opens_and_a_newer_one_is_refused() {
        let sample = include_str!("../../../../tests/formats/documents/outline.json");
        let scratch = tempfile::tempdir().unwrap();
        let store = Store { folder: scratch.path().into() };
        let open = |text: &str| files::write(&scratch.path().join(OUTLINE_FILE), text).and_then(|()| store.outline());
        let page = RemotePage { id: "1:2".into(), width: 390.0, height: 844.5, hidden: false };
        assert_eq!(
            open(sample).unwrap(),
            Some(Outline { revision: "2301".into(), pages: vec![page], is_complete: false })
        );
        assert!(open(&sample.replace("\"version\":1", "\"version\":2")).unwrap_err().to_string().contains("newer"));
        assert_eq!(open(&sample[..20]).unwrap(), None);
    }
}
