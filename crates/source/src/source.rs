//! Where a reference or a candidate comes from, and what kind of thing it is.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_core::{picture, secrets};
use fidelis_system::files;
use fidelis_system::paths::portable;
use url::Url;

use crate::sniff;

/// The file that makes a folder a frozen page.
pub const FROZEN_MANIFEST: &str = "frozen.json";

/// How the name of a recording ends.
pub const RECORDING_SUFFIX: &str = ".recording.json";

/// The names of a Figma frame's saved nodes, alone or after the name of its picture and a dot.
pub const NODES_FILES: [&str; 2] = ["nodes.json", "nodes.json.gz"];

/// How much of a file is read to detect its kind. It leaves room for a licence comment before the first tag.
pub const HEAD_BYTES: u64 = 16 << 10;

/// A picture, a folder, an HTML, SVG, PDF or Office file, or the URL of a page, a Figma node or a Google Slides deck.
///
/// Made from a path or a string with `into()`. Its kind is told from its bytes when it is opened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    #[doc(hidden)]
    pub location: Location,
    /// The query with which a local page is loaded, such as the one that picks a story of a built Storybook.
    #[doc(hidden)]
    pub query: Option<String>,
    /// A script run in this page alone once it has loaded, before it is left to settle. The self-test makes its
    /// fixtures with it.
    #[doc(hidden)]
    pub script: Option<String>,
    /// Texts that are served in place of some of a local page's files, so that edits are compared before they are written.
    #[doc(hidden)]
    pub edited: BTreeMap<PathBuf, String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    Path(PathBuf),
    /// `http:`, `https:`, or `figma:KEY/NODE`.
    Url(Url),
}

/// The kinds of source, each with its own renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Image,
    /// Screenshots named by width, or the pages of a document, a file each.
    Folder,
    /// An HTML file, a site's folder, a frozen page, a recording or a URL.
    Page,
    Svg,
    Pdf,
    Office,
    /// A Figma URL, a `.fig` file, or the saved nodes of a frame.
    Figma,
    Slides,
}

#[doc(hidden)]
impl Source {
    /// The file or folder, unless this is a URL.
    pub fn path(&self) -> Option<&Path> {
        match &self.location {
            Location::Path(path) => Some(path),
            Location::Url(_) => None,
        }
    }

    /// Whether this names a recording, which need not exist yet.
    pub fn is_recording(&self) -> bool {
        self.path().is_some_and(|path| path.as_os_str().as_encoded_bytes().ends_with(RECORDING_SUFFIX.as_bytes()))
    }

    /// Whether this is a URL with a password or a token in it.
    pub fn has_credentials(&self) -> bool {
        let Location::Url(url) = &self.location else { return false };
        !url.username().is_empty() || url.password().is_some() || secrets::is_in_address(url.as_str())
    }

    pub fn kind(&self) -> Result<Kind> {
        match &self.location {
            Location::Url(url) => kind_of_url(url).map_err(|cause| Error::input(self, cause)),
            Location::Path(path) if path.is_dir() => {
                let is_page = [FROZEN_MANIFEST, "index.html"].iter().any(|name| path.join(name).is_file());
                Ok(if is_page { Kind::Page } else { Kind::Folder })
            }
            Location::Path(path) if self.is_recording() => files::open(path).map(|_| Kind::Page),
            Location::Path(path) if is_nodes(path) => files::open(path).map(|_| Kind::Figma),
            Location::Path(path) => {
                let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
                kind_of_file(&files::head(path, HEAD_BYTES)?, &extension).map_err(|cause| Error::input(self, cause))
            }
        }
    }
}

/// Whether a file is named like the saved nodes of a Figma frame.
pub fn is_nodes(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    NODES_FILES.iter().any(|own| name.strip_suffix(own).is_some_and(|start| start.is_empty() || start.ends_with('.')))
}

/// Links to Figma's and Google's editors are never drawn as web pages: the picture would show a viewer or a login.
fn kind_of_url(url: &Url) -> Result<Kind, &'static str> {
    let segments: Vec<&str> = url.path_segments().into_iter().flatten().filter(|part| !part.is_empty()).collect();
    // Links of a Workspace domain start with /a/DOMAIN, and those of a second account with /u/NUMBER.
    let google_path = if let ["a" | "u", _, rest @ ..] = &segments[..] { rest } else { &segments[..] };
    let is_published = segments.last().is_some_and(|last| last.starts_with("pub"));
    match (url.host_str().unwrap_or_default(), &segments[..], google_path) {
        _ if url.scheme() == "figma" => Ok(Kind::Figma),
        (
            "figma.com" | "www.figma.com" | "embed.figma.com",
            ["file" | "design" | "proto" | "board" | "slides" | "embed", ..]
            | ["deck" | "site" | "make" | "buzz", _, ..],
            _,
        ) => Ok(Kind::Figma),
        ("docs.google.com", _, ["presentation", ..]) => Ok(Kind::Slides),
        ("docs.google.com" | "drive.google.com", _, ["file" | "open" | "uc" | "drive", ..]) => {
            Err("a Google Drive link shows a viewer or a login page; download the file, or for a deck give its \
             docs.google.com/presentation address")
        }
        ("docs.google.com", _, ["document" | "spreadsheets" | "drawings", ..]) if !is_published => {
            Err("this link shows Google's editor or a login page; download the document as PDF, and give that file")
        }
        _ => Ok(Kind::Page),
    }
}

fn kind_of_file(head: &[u8], extension: &str) -> Result<Kind, String> {
    let kind = kind_by_content(head, extension);
    if kind == Ok(Kind::Image) {
        return Ok(Kind::Image);
    }
    match sniff::placeholder(&files::text(head).to_lowercase(), extension, kind == Ok(Kind::Page)) {
        Some(cause) => Err(cause),
        None => Ok(kind?),
    }
}

fn kind_by_content(head: &[u8], extension: &str) -> Result<Kind, &'static str> {
    const UNKNOWN: &str = "not a kind of file that fidelis draws; \
        give PNG, JPEG, WebP, GIF, BMP, TIFF, AVIF, HTML, MHTML, SVG, PDF, PPTX, ODP or DOCX";
    let named_html = matches!(extension, "html" | "htm" | "xhtml" | "xht");
    match head {
        [] => Err("the file is empty"),
        [b'%', b'P', b'D', b'F', b'-', ..] => Ok(Kind::Pdf),
        _ if is_mhtml(head) => Ok(Kind::Page),
        [0x1f, 0x8b, ..] => Ok(Kind::Svg),
        [b'f', b'i', b'g', b'-', ..] => Ok(Kind::Figma),
        [b'P', b'K', 3, 4, ..] if extension == "fig" || holds(head, b"canvas.fig") => Ok(Kind::Figma),
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => Ok(Kind::Office),
        // Some signatures, such as `BM`, are also how a text may start; a picture's header has zero bytes.
        _ if picture::format_of(head).is_some() && (head.contains(&0) || !named_html) => Ok(Kind::Image),
        _ => {
            let text = files::text(head).to_lowercase();
            match first_tag(&text) {
                _ if text.contains('\0') && !named_html => holds(head, b"%PDF-").then_some(Kind::Pdf).ok_or(UNKNOWN),
                // An HTML fragment may start with a drawing; without its namespace it is no SVG file.
                Some("svg") if !named_html || is_standalone_svg(&text) => Ok(Kind::Svg),
                Some("html" | "head" | "body" | "meta") => Ok(Kind::Page),
                _ if named_html => Ok(Kind::Page),
                _ if extension == "svg" => Ok(Kind::Svg),
                Some(_) if text.trim_start().starts_with('<') => Ok(Kind::Page),
                _ => holds(head, b"%PDF-").then_some(Kind::Pdf).ok_or(UNKNOWN),
            }
        }
    }
}

/// Whether a file starts with the mail headers of a page that a browser saved as a single file.
pub fn is_mhtml(head: &[u8]) -> bool {
    let lines = head.split(|&byte| byte == b'\n').take_while(|line| !matches!(line, [] | [b'\r']));
    head.first().is_some_and(u8::is_ascii_alphabetic)
        && lines.map(<[u8]>::to_ascii_lowercase).any(|line| line.starts_with(b"content-type: multipart/related"))
}

fn holds(bytes: &[u8], wanted: &[u8]) -> bool {
    bytes.windows(wanted.len()).any(|window| window == wanted)
}

fn is_standalone_svg(text: &str) -> bool {
    text.contains("http://www.w3.org/2000/svg") && text.trim_end().ends_with("</svg>")
}

/// The name in the doctype or of the first element, past comments and processing instructions.
fn first_tag(mut text: &str) -> Option<&str> {
    loop {
        text = text.split_once('<')?.1;
        if text.starts_with("!--") {
            text = text.split_once("-->")?.1;
        } else if !text.starts_with('?') {
            let name = text.strip_prefix("!doctype").unwrap_or(text).trim_start();
            return name.split(|c: char| c.is_whitespace() || c == '>' || c == '/').next()?.rsplit(':').next();
        }
    }
}

impl From<PathBuf> for Source {
    fn from(path: PathBuf) -> Self {
        let url = path.to_str().and_then(|text| Url::parse(text).ok());
        let location = match url {
            Some(url) if matches!(url.scheme(), "http" | "https" | "figma") => Location::Url(url),
            Some(url) if url.scheme() == "file" => Location::Path(url.to_file_path().unwrap_or(path)),
            _ => Location::Path(path),
        };
        Self { location, query: None, script: None, edited: BTreeMap::new() }
    }
}

impl From<String> for Source {
    fn from(text: String) -> Self {
        PathBuf::from(text).into()
    }
}

impl<T: AsRef<Path> + ?Sized> From<&T> for Source {
    fn from(path: &T) -> Self {
        path.as_ref().to_path_buf().into()
    }
}

/// The path, or the URL without any user name and password in it.
impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.location {
            Location::Path(path) => match &self.query {
                Some(query) => write!(out, "{}?{query}", portable(path)),
                None => portable(path).fmt(out),
            },
            Location::Url(url) => {
                let mut shown = url.clone();
                // These fail only for a URL that cannot hold credentials.
                let _ = (shown.set_username(""), shown.set_password(None));
                shown.fmt(out)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_tell_the_kind_and_the_extension_breaks_ties() {
        for (bytes, extension, kind) in [
            (&b"\x89PNG\r\n\x1a\n\0\0"[..], "html", Some(Kind::Image)),
            (b"BMW dealers <b>near you</b>", "html", Some(Kind::Page)),
            (b"<!DOCTYPE html><svg>", "svg", Some(Kind::Page)),
            (b"<?xml version='1.0'?><!-- <html> --><svg/>", "png", Some(Kind::Svg)),
            (b"\xff\xfe<\0s\0v\0g\0>\0", "", Some(Kind::Svg)),
            (b"<svg></svg><p>Text", "html", Some(Kind::Page)),
            (b"<svg xmlns='http://www.w3.org/2000/svg'></svg>\n", "html", Some(Kind::Svg)),
            (b"<p>Text", "", Some(Kind::Page)),
            (b"%PDF-1.7", "pptx", Some(Kind::Pdf)),
            (b"junk\n%PDF-1.7", "pdf", Some(Kind::Pdf)),
            (b"PK\x03\x04..canvas.fig", "zip", Some(Kind::Figma)),
            (b"PK\x03\x04", "pptx", Some(Kind::Office)),
            (b"plain words", "png", None),
            (b"", "html", None),
            (b"Pears <b>and</b> plums", "xht", Some(Kind::Page)),
            (b"<?xml version='1.0'?><Error><Code>AccessDenied</Code></Error>", "docx", None),
            (b"<!DOCTYPE html><p>Sign in", "svg", None),
        ] {
            assert_eq!(kind_of_file(bytes, extension).ok(), kind, "{}", String::from_utf8_lossy(bytes));
        }
    }

    #[test]
    fn links_to_an_editor_are_never_web_pages() {
        for (link, kind) in [
            ("www.figma.com/deck/KEY/Talk", Some(Kind::Figma)),
            ("embed.figma.com/proto/KEY", Some(Kind::Figma)),
            ("www.figma.com/embed?url=x", Some(Kind::Figma)),
            ("www.figma.com/make/", Some(Kind::Page)),
            ("www.figma.com/blog/post", Some(Kind::Page)),
            ("docs.google.com/a/orchard.example/presentation/d/ID/edit", Some(Kind::Slides)),
            ("docs.google.com/presentation/u/1/d/ID/edit", Some(Kind::Slides)),
            ("drive.google.com/file/d/ID/view", None),
            ("drive.google.com/u/0/uc?id=ID", None),
            ("drive.google.com/open?id=ID", None),
            ("docs.google.com/document/d/ID/edit", None),
            ("docs.google.com/document/d/e/ID/pub", Some(Kind::Page)),
            ("orchard.example/presentation/d/ID", Some(Kind::Page)),
        ] {
            assert_eq!(Source::from(&format!("https://{link}")).kind().ok(), kind, "{link}");
        }
    }

    #[test]
    fn a_url_is_shown_without_its_password() {
        assert_eq!(Source::from("http://me:secret@localhost/a").to_string(), "http://localhost/a");
    }
}
