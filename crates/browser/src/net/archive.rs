//! The stored form of a frozen page: `frozen.json`, and the files that it lists.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_source::FROZEN_MANIFEST;
use fidelis_system::files;
use fidelis_system::paths::RealPath;
use serde::{Deserialize, Serialize};
use url::Url;

use super::http::{HttpRequest, HttpResponse, Route, without_query};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    /// The page's address.
    url: String,
    /// By [`HttpRequest::key`].
    responses: BTreeMap<String, Stored>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    status: u16,
    headers: BTreeMap<String, String>,
    /// The body, as a path from the manifest's folder.
    file: PathBuf,
}

/// A frozen page, ready to answer for every host that it once used.
pub struct Archive {
    folder: PathBuf,
    url: Url,
    responses: BTreeMap<String, Stored>,
}

impl Archive {
    pub fn open(folder: &Path) -> Result<Self> {
        let folder = folder.real().map_err(Error::read(folder))?;
        let path = folder.join(FROZEN_MANIFEST);
        let (url, responses) = read(&path, &files::read_text(&path)?)?;
        Ok(Self { folder, url, responses })
    }

    /// Stores a page. The manifest is written last, so that an interrupted run
    /// leaves nothing that looks like a frozen page.
    pub fn write(folder: &Path, url: &Url, recording: &BTreeMap<String, HttpResponse>) -> Result<()> {
        let mut responses = BTreeMap::new();
        for (key, response) in recording {
            let file = Path::new("files").join(format!(
                "{}-{}",
                &files::digest(&response.body)[..12],
                file_name(key, response)
            ));
            files::write(&folder.join(&file), &response.body)?;
            responses.insert(key.clone(), Stored { status: response.status, headers: response.headers.clone(), file });
        }
        let path = folder.join(FROZEN_MANIFEST);
        let json = serde_json::to_string_pretty(&Manifest { version: VERSION, url: url.to_string(), responses });
        files::write(&path, json.map_err(|cause| Error::write(&path)(cause.into()))? + "\n")
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    pub fn manifest(&self) -> PathBuf {
        self.folder.join(FROZEN_MANIFEST)
    }

    pub fn answer(&self, request: &HttpRequest) -> (Route, Option<PathBuf>) {
        let key = request.key();
        // An unrecorded query or body, such as a cache buster, is answered if exactly one recording has its path.
        let sole_match = || {
            let mut alike = self.responses.iter().filter(|(known, _)| method_and_path(known) == method_and_path(&key));
            alike.next().filter(|_| alike.next().is_none()).map(|(_, stored)| stored)
        };
        let Some(stored) = self.responses.get(&key).or_else(sole_match) else {
            return (Route::Refuse("is not in the frozen page".into()), None);
        };
        let file = self.folder.join(&stored.file);
        let inside = file.real().ok().filter(|real| real.starts_with(&self.folder));
        let reply = match inside.and_then(|real| files::read(&real).ok()) {
            Some(body) => {
                let mut headers = stored.headers.clone();
                // A font that no recorded width used was fetched as an image, so its host sent no CORS header for it.
                if request.kind == "Font" {
                    headers.entry("access-control-allow-origin".into()).or_insert_with(|| "*".into());
                }
                Route::Send(HttpResponse { status: stored.status, headers, body })
            }
            None => Route::Refuse(format!("has lost its frozen copy, {}", stored.file.display())),
        };
        (reply, Some(file))
    }
}

/// The parts of a request's key that stay when its query and its body change.
fn method_and_path(key: &str) -> (Option<&str>, &str) {
    let key = without_query(key);
    (key.split_once(' ').map(|(method, _)| method), key.rsplit(' ').next().unwrap_or(key))
}

fn read(path: &Path, json: &str) -> Result<(Url, BTreeMap<String, Stored>)> {
    let damaged = |cause: &dyn std::fmt::Display| {
        Error::input(path.display(), format!("damaged ({cause}); restore it, or freeze the page again"))
    };
    let value: serde_json::Value = serde_json::from_str(json).map_err(|cause| damaged(&cause))?;
    fidelis_system::versions::refuse_newer(path.display(), value["version"].as_u64(), VERSION)?;
    let manifest: Manifest = serde_json::from_value(value).map_err(|cause| damaged(&cause))?;
    let url = Url::parse(&manifest.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let is_inside = |stored: &Stored| stored.file.components().all(|part| matches!(part, Component::Normal(_)));
    match url {
        Some(_) if !manifest.responses.values().all(is_inside) => Err(damaged(&"a file lies outside its folder")),
        Some(url) => Ok((url, manifest.responses)),
        None => Err(damaged(&"its url is no web address")),
    }
}

/// A plain name for what a URL gave, with an extension that fits.
pub fn file_name(url: &str, response: &HttpResponse) -> String {
    const LONGEST: usize = 60;
    let last = without_query(url).rsplit('/').next().unwrap_or_default();
    let last = percent_encoding::percent_decode_str(last).decode_utf8_lossy();
    let plain: String =
        last.chars().map(|c| if c.is_ascii_alphanumeric() || "._".contains(c) { c } else { '-' }).collect();
    let plain = plain[plain.len().saturating_sub(LONGEST)..].trim_matches(['.', '-']);
    let name = if plain.is_empty() { "index" } else { plain };
    let mime = response.header("content-type").split(';').next().unwrap_or_default();
    match mime.trim().split(['/', '+']).nth(1).filter(|kind| kind.bytes().all(|byte| byte.is_ascii_alphanumeric())) {
        Some(extension) if !name.contains('.') => format!("{name}.{extension}"),
        _ => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_manifest_is_refused_when_newer_or_when_it_reaches_outside() {
        let manifest = |version, url, file| {
            format!(
                r#"{{"version":{version},"url":"{url}","responses":{{"a":{{"status":200,"headers":{{}},"file":"{file}"}}}}}}"#
            )
        };
        assert!(read("a".as_ref(), &manifest(1, "http://a.test/", "files/a")).is_ok());
        for (json, words) in [
            (manifest(2, "http://a.test/", "files/a"), "update fidelis"),
            (manifest(1, "http://a.test/", "../a"), "outside"),
            (manifest(1, "http://a.test/", "/a"), "outside"),
            (manifest(1, "file:///a", "files/a"), "no web address"),
            ("{".into(), "damaged"),
        ] {
            assert!(read("a".as_ref(), &json).is_err_and(|cause| cause.to_string().contains(words)), "{json}");
        }
    }
}
