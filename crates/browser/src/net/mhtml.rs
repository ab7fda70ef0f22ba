//! Answers a page's requests from an MHTML file, which is what a browser's "Save as single file" writes.
//!
//! Chromium opens MHTML itself only from a `file:` URL and with all scripts off, ours included. So the parts are served
//! like those of a frozen page.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_system::files;
use fidelis_system::paths::RealPath;
use mailparse::{MailHeaderMap, ParsedMail};
use url::Url;

use super::http::{HttpRequest, HttpResponse, Route};

/// Schemes whose requests the browser does not let us answer, each with an address that it does.
const REWRITTEN_SCHEMES: [(&str, &str); 2] = [("cid:", "https://cid.invalid/"), ("file://", "https://file.invalid")];

/// The address of a page that was saved without one.
const UNNAMED: &str = "https://file.invalid/";

pub(super) struct Mhtml {
    /// The address that the page was saved from.
    pub url: Url,
    file: PathBuf,
    parts: BTreeMap<String, HttpResponse>,
}

impl Mhtml {
    pub(super) fn open(file: &Path) -> Result<Self> {
        let damaged =
            |cause| Error::input(file.display(), format!("the MHTML is damaged ({cause}); save the page again"));
        let (url, parts) = parse(&files::read(file)?).map_err(damaged)?;
        Ok(Self { url, file: file.real().map_err(Error::read(file))?, parts })
    }

    pub(super) fn answer(&self, request: &HttpRequest) -> (Route, Option<PathBuf>) {
        let part = self.parts.get(request.url).cloned();
        (part.map_or_else(|| Route::Refuse("is not in the MHTML file".into()), Route::Send), Some(self.file.clone()))
    }
}

/// The page's address, and each part by every URL that names it.
fn parse(bytes: &[u8]) -> Result<(Url, BTreeMap<String, HttpResponse>), String> {
    let mail = mailparse::parse_mail(bytes).map_err(|cause| cause.to_string())?;
    let page = mail.parts().find(|part| part.ctype.mimetype.contains("html")).ok_or("it holds no page")?;
    let url = links_to(page).chain([UNNAMED.into()]).find_map(|link| Url::parse(&link).ok().filter(Url::is_special));
    let url = url.ok_or("its page has no address")?;
    let key = |link: &str| Some(url.join(link).ok()?.as_str().split('#').next()?.to_owned());
    let mut parts = BTreeMap::from_iter(key("").zip(Some(response(page)?)));
    for part in mail.parts().filter(|part| part.subparts.is_empty()) {
        let response = response(part)?;
        for key in links_to(part).filter_map(|link| key(&link)) {
            parts.entry(key).or_insert_with(|| response.clone());
        }
    }
    Ok((url, parts))
}

fn links_to(part: &ParsedMail) -> impl Iterator<Item = String> + use<> {
    let id = part.headers.get_first_value("Content-ID").map(|id| format!("cid:{}", id.trim_matches(['<', '>'])));
    let links = part.headers.get_first_value("Content-Location").into_iter().chain(id);
    links.map(|link| String::from_utf8_lossy(&rewrite_links(format!("\"{link}").as_bytes())[1..]).into_owned())
}

fn response(part: &ParsedMail) -> Result<HttpResponse, String> {
    let mut body = part.get_body_raw().map_err(|cause| cause.to_string())?;
    if part.ctype.mimetype.contains("html") || part.ctype.mimetype == "text/css" {
        body = rewrite_links(&body);
    }
    let headers = [
        ("content-type", part.headers.get_first_value("Content-Type").unwrap_or_default()),
        ("access-control-allow-origin", "*".into()),
        // The file holds the page as its scripts left it, so they must not run again.
        ("content-security-policy", "script-src 'none'".into()),
    ];
    Ok(HttpResponse { status: 200, headers: headers.map(|(name, value)| (name.into(), value)).into(), body })
}

/// Replaces [`REWRITTEN_SCHEMES`] where they start an attribute's value or a `url()`. It works on bytes, so that the
/// text keeps its encoding.
fn rewrite_links(text: &[u8]) -> Vec<u8> {
    let mut rewritten = Vec::with_capacity(text.len());
    let mut rest = text;
    while let [byte, after @ ..] = rest {
        rewritten.push(*byte);
        rest = after;
        let scheme = || REWRITTEN_SCHEMES.iter().find(|(scheme, _)| after.starts_with(scheme.as_bytes()));
        if let Some((scheme, address)) = b"\"'(=".contains(byte).then(scheme).flatten() {
            rewritten.extend(address.as_bytes());
            rest = &after[scheme.len()..];
        }
    }
    rewritten
}
