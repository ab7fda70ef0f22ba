//! Serves a local page from a loopback origin. Requests come over the browser's own connection and no port is opened,
//! so no other program can read what is served, and the page has the same address in every run and in a remote browser.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use fidelis_core::error::{Error, Result};
use fidelis_source::root::Root;
use fidelis_source::{RenderOptions, gzip};
use fidelis_system::files;
use percent_encoding::percent_decode_str;
use url::Url;

use super::http::{HttpRequest, HttpResponse, Route, without_query};

const ORIGIN: &str = "http://fidelis.localhost/";

/// The largest file that is served. The browser takes messages of up to 100 MiB, and base64 adds a third.
const MAX_SERVED_BYTES: u64 = 64 << 20;

/// How far into a file a browser looks for the name of its encoding.
const PRESCAN_BYTES: usize = 1024;

pub struct Server {
    root: Root,
    /// The content type of the page.
    mime: &'static str,
    /// The page as it was when it was opened.
    body: Vec<u8>,
    /// Texts that are served in place of files.
    pub edited: BTreeMap<PathBuf, String>,
}

impl Server {
    pub fn page(path: &Path, options: &RenderOptions) -> Result<Self> {
        let is_xml = path.extension().is_some_and(is_xhtml);
        let body = read(path).map_err(|cause| Error::input(path.display(), cause))?;
        let root = Root::around(path, &files::text(&body), options)?;
        Ok(Self::new(root, if is_xml { "application/xhtml+xml" } else { "text/html" }, body))
    }

    /// Serves `body` in place of the root's own page.
    pub fn new(root: Root, mime: &'static str, body: Vec<u8>) -> Self {
        Self { root, mime, body, edited: BTreeMap::new() }
    }

    pub fn url(&self) -> Result<Url> {
        let page = self.root.page();
        let inner = page.strip_prefix(self.root.folder()).unwrap_or(page);
        let url = Url::from_file_path(page.ancestors().last().unwrap_or(page).join(inner)).ok();
        let top = page.ancestors().last().and_then(|top| Url::from_directory_path(top).ok());
        let url = url.zip(top).and_then(|(url, top)| {
            let path = url.path().strip_prefix(top.path().trim_end_matches('/'))?;
            // A client-side router expects a site's page at `/`, and draws nothing at `/index.html`.
            let path = path.strip_suffix("index.html").filter(|path| path.ends_with('/')).unwrap_or(path);
            Url::parse(&format!("{ORIGIN}{}", path.trim_start_matches('/'))).ok()
        });
        url.ok_or_else(|| Error::input(page.display(), "its name cannot be part of a URL; rename it"))
    }

    /// What follows our origin in a URL.
    pub fn path_in(url: &str) -> Option<&str> {
        url.strip_prefix(ORIGIN)
    }

    /// The file that a URL maps to, even if that file is missing or may not be served.
    pub fn file(&self, url: &str) -> Option<PathBuf> {
        let decoded: Vec<u8> = percent_decode_str(without_query(Self::path_in(url)?).trim_start_matches('/')).collect();
        let file = self.root.locate(&fidelis_system::platform::path_from_bytes(decoded));
        Some(if file.is_dir() { file.join("index.html") } else { file })
    }

    pub fn answer(&self, request: &HttpRequest) -> (Route, Option<PathBuf>) {
        let Some(file) = self.file(request.url) else { return (Route::Refuse("is missing".into()), None) };
        let found = match file == self.root.page() {
            true => Ok((self.mime, self.body.clone())),
            false => {
                self.root.admit(&file).map_err(String::from).and_then(|real| Ok((mime(&file, request), read(&real)?)))
            }
        };
        let found = found.map(|(mime, body)| (mime, self.edited.get(&file).map_or(body, |text| text.clone().into())));
        (found.map_or_else(Route::Refuse, |(mime, body)| Route::Send(respond(mime, body))), Some(file))
    }
}

fn is_xhtml(extension: &std::ffi::OsStr) -> bool {
    ["xhtml", "xht"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

fn read(file: &Path) -> Result<Vec<u8>, String> {
    if file.metadata().is_ok_and(|about| about.len() > MAX_SERVED_BYTES) {
        return Err(format!(
            "is past the limit of {} MiB for a file of a page; make it smaller",
            MAX_SERVED_BYTES >> 20
        ));
    }
    files::read(file).map_err(|cause| format!("cannot be read ({cause})"))
}

/// A file's content type. Files that a browser saved often lack their extension, so the resource type comes first.
fn mime(file: &Path, request: &HttpRequest) -> &'static str {
    match (request.kind, mime_guess::from_path(file).first_raw()) {
        ("Stylesheet", _) => "text/css",
        ("Script", guess) if guess != Some("application/json") => "text/javascript",
        ("Document", None) => "text/html",
        (_, guess) => guess.unwrap_or("application/octet-stream"),
    }
}

fn respond(mime: &str, mut body: Vec<u8>) -> HttpResponse {
    if mime == "image/svg+xml" {
        body = gzip::unzip(body).unwrap_or_default();
    }
    // The browser decodes the bytes itself. It takes undeclared text for UTF-8 only from a `file:` URL, so we say that.
    let is_utf8 =
        mime.starts_with("text/") && !declares_encoding(mime, &body) && Encoding::utf8_valid_up_to(&body) == body.len();
    let content_type = format!("{mime}{}", if is_utf8 { "; charset=utf-8" } else { "" });
    HttpResponse { status: 200, headers: [("content-type".into(), content_type)].into(), body }
}

/// Whether a file names its encoding where its format provides for that. A label from us would override the name.
fn declares_encoding(mime: &str, body: &[u8]) -> bool {
    let head = String::from_utf8_lossy(&body[..body.len().min(PRESCAN_BYTES)]).to_lowercase();
    match mime {
        "text/css" => head.starts_with("@charset"),
        "text/html" => head.split("<meta").skip(1).any(|tag| tag.split('>').next().unwrap_or(tag).contains("charset")),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_undeclared_utf8_text_gets_a_label_and_no_byte_changes() {
        for (mime, body, is_labelled) in [
            ("text/html", "<p>Café".as_bytes(), true),
            ("text/html", "<meta name=a><form accept-charset=latin1>Café".as_bytes(), true),
            ("text/html", "<META Charset=latin1>Café".as_bytes(), false),
            ("text/html", b"<p>Caf\xe9", false),
            ("text/css", b"@charset \"latin1\";", false),
            ("text/javascript", b"const charset = 1", true),
            ("image/png", b"", false),
        ] {
            let response = respond(mime, body.into());
            assert_eq!((response.header("content-type").contains("utf-8"), &response.body[..]), (is_labelled, body));
        }
    }
}
