//! Gets a result's pictures into the report, or into a folder beside it when they would make it slow.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use fidelis_core::error::Result;
use fidelis_core::result::Comparison;
use fidelis_system::files;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

/// The most bytes of pictures inside the page. A browser holds them all in memory, as text. Some 500 usual cases fit.
const INSIDE_BYTES: u64 = 192 << 20;

/// Where the page finds each picture.
#[derive(Default, Serialize)]
pub(super) struct Pictures {
    /// From a path in the result to a digest. Equal pictures share one.
    digests: BTreeMap<PathBuf, String>,
    /// From a digest to a `data:` URL, or to a URL relative to the page.
    #[serde(skip)]
    urls: BTreeMap<String, String>,
}

impl Pictures {
    /// For the report at `report`. A picture that is gone, as after `merge` on another machine, is left out, and the
    /// page says so in its place.
    pub(super) fn gather(comparisons: &[&Comparison], report: &Path) -> Result<Self> {
        Self::within(INSIDE_BYTES, &comparisons.iter().copied().flat_map(paths).collect(), report)
    }

    fn within(limit: u64, paths: &BTreeSet<&PathBuf>, report: &Path) -> Result<Self> {
        let bytes: u64 = paths.iter().filter_map(|path| fs::metadata(path).ok()).map(|about| about.len()).sum();
        let mut pictures = Self::default();
        for path in paths {
            let Ok(content) = files::read(path) else { continue };
            let Ok(format) = image::guess_format(&content) else { continue };
            let digest = files::digest(&content);
            if !pictures.urls.contains_key(&digest) {
                let url = if bytes <= limit {
                    format!("data:{};base64,{}", format.to_mime_type(), STANDARD.encode(&content))
                } else {
                    put_beside(report, &format!("{digest}.{}", format.extensions_str()[0]), &content)?
                };
                pictures.urls.insert(digest.clone(), url);
            }
            pictures.digests.insert(path.to_path_buf(), digest);
        }
        Ok(pictures)
    }

    /// An inert element for each URL. They follow the script, so the report shows before the browser has read them.
    pub(super) fn elements(&self) -> String {
        let element =
            |(digest, url): (&String, &String)| format!("<script type=\"text/plain\" id=\"{digest}\">{url}</script>\n");
        self.urls.iter().map(element).collect()
    }

    /// Removes what earlier reports at this path put beside it: files that are named by the digest of their content.
    /// One that stays does no harm, so failures are let pass.
    pub(super) fn remove_stale(&self, report: &Path) {
        let folder = folder(report);
        for file in fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let name = file.file_stem().unwrap_or_default().to_string_lossy();
            let is_used = self.urls.get(&*name).is_some_and(|url| !url.starts_with("data:"));
            if !is_used && files::read(&file).is_ok_and(|content| files::digest(content) == name) {
                let _ = fs::remove_file(&file);
            }
        }
        let _ = fs::remove_dir(folder);
    }
}

fn paths(comparison: &Comparison) -> impl Iterator<Item = &PathBuf> {
    comparison.views.iter().flat_map(|view| [&view.reference_picture, &view.candidate_picture, &view.diff]).flatten()
}

/// `report.pictures` for `report.html`.
fn folder(report: &Path) -> PathBuf {
    report.with_extension("pictures")
}

/// Gives the URL by which the report finds the file.
fn put_beside(report: &Path, name: &str, content: &[u8]) -> Result<String> {
    let folder = folder(report);
    if !folder.join(name).is_file() {
        files::write(&folder.join(name), content)?;
    }
    let folder = folder.file_name().unwrap_or_default().to_string_lossy();
    Ok(format!("{}/{name}", utf8_percent_encode(&folder, NON_ALPHANUMERIC)))
}

#[cfg(test)]
mod tests {
    use fidelis_core::picture::Picture;

    use super::*;

    #[test]
    fn pictures_go_inside_or_beside_and_only_ours_are_removed() {
        let scratch = tempfile::tempdir().unwrap();
        let path = |name: &str| scratch.path().join(name);
        let png = Picture::filled(4, 4, [9, 9, 9]).png();
        for (name, content) in
            [("a.png", &png[..]), ("twin.png", &png), ("key", b"secret"), ("#1.pictures/own.png", &png)]
        {
            files::write(&path(name), content).unwrap();
        }
        let (wanted, report) = (["a.png", "twin.png", "key", "gone.png"].map(path), path("#1.html"));
        let kept = || fs::read_dir(path("#1.pictures")).unwrap().count();

        let beside = Pictures::within(0, &wanted.iter().collect(), &report).unwrap();
        beside.remove_stale(&report);
        let url = format!("%231%2Epictures/{}.png", files::digest(&png));
        assert_eq!((beside.digests.len(), beside.urls.values().collect(), kept()), (2, vec![&url], 2));

        let inside = Pictures::within(INSIDE_BYTES, &wanted.iter().collect(), &report).unwrap();
        inside.remove_stale(&report);
        assert!(inside.urls[&files::digest(&png)].starts_with("data:image/png;base64,"));
        assert_eq!(kept(), 1);
        assert!(path("#1.pictures/own.png").is_file());
    }
}
