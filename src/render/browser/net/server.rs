//! Serves a local page from a loopback origin. Requests come over the browser's own connection and no port is opened,
//! so no other program can read what is served, and the page has the same address in every run and in a remote browser.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use url::Url;

use super::http::{HttpRequest, HttpResponse, Route, without_query};
use crate::error::{Error, Result};
use crate::files;
use crate::render::options::RenderOptions;
use crate::render::root::Root;
use crate::render::svgz;

const ORIGIN: &str = "http://fidelis.localhost/";

/// The largest file that is served. The browser takes messages of up to 100 MiB, and base64 adds a third.
const MAX_SERVED_BYTES: u64 = 64 << 20;

/// How far into a file a browser looks for the name of its encoding.
const PRESCAN_BYTES: usize = 1024;

pub(crate) struct Server {
    root: Root,
    mime: &'static str,
    /// The page as it was when it was opened.
    body: Vec<u8>,
}

impl Server {
    pub(crate) fn page(path: &Path, options: &RenderOptions) -> Result<Self> {
        let is_xml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xhtml"));
        let body = read(path).map_err(|cause| Error::input(path.display(), cause))?;
        let root = Root::around(path, &files::text(&body), options)?;
        Ok(Self::new(root, if is_xml { "application/xhtml+xml" } else { "text/html" }, body))
    }

    /// Serves `body` in place of the root's own page.
    pub(crate) fn new(root: Root, mime: &'static str, body: Vec<u8>) -> Self {
        Self { root, mime, body }
    }

    pub(crate) fn url(&self) -> Result<Url> {
        let page = self.root.page();
        let inner = page.strip_prefix(self.root.folder()).unwrap_or(page);
        let url = Url::from_file_path(Path::new("/").join(inner)).ok();
        let url = url.and_then(|url| Url::parse(&format!("{ORIGIN}{}", url.path().trim_start_matches('/'))).ok());
        url.ok_or_else(|| Error::input(page.display(), "its name cannot be part of a URL; rename it"))
    }

    /// What follows our origin in a URL.
    pub(crate) fn path_in(url: &str) -> Option<&str> {
        url.strip_prefix(ORIGIN)
    }

    /// The file that a URL means, whether or not it is there and may be served.
    pub(crate) fn file(&self, url: &str) -> Option<PathBuf> {
        use std::os::unix::ffi::OsStrExt;
        let decoded: Vec<u8> = percent_decode_str(without_query(Self::path_in(url)?).trim_start_matches('/')).collect();
        let file = self.root.locate(Path::new(std::ffi::OsStr::from_bytes(&decoded)));
        Some(if file.is_dir() { file.join("index.html") } else { file })
    }

    pub(crate) fn answer(&self, request: &HttpRequest) -> (Route, Option<PathBuf>) {
        let Some(file) = self.file(request.url) else { return (Route::Refuse("is missing".into()), None) };
        let found = match file == self.root.page() {
            true => Ok((self.mime, self.body.clone())),
            false => {
                self.root.admit(&file).map_err(String::from).and_then(|real| Ok((mime(&file, request), read(&real)?)))
            }
        };
        (found.map_or_else(Route::Refuse, |(mime, body)| Route::Send(respond(mime, body))), Some(file))
    }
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

/// Files that a browser saved often lack their extension, so what a file is wanted as decides where it can.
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
        body = svgz::unzip(body).unwrap_or_default();
    }
    // Text that does not name its encoding is UTF-8 if it can be, as it is when a browser opens the file itself.
    let head = &body[..body.len().min(PRESCAN_BYTES)];
    let is_named = || head.windows(7).any(|word| word.eq_ignore_ascii_case(b"charset"));
    let is_utf8 =
        mime.starts_with("text/") && (mime == "text/javascript" || !is_named()) && str::from_utf8(&body).is_ok();
    let content_type = format!("{mime}{}", if is_utf8 { "; charset=utf-8" } else { "" });
    HttpResponse { status: 200, headers: [("content-type".into(), content_type)].into(), body }
}
