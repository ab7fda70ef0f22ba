//! The requests of a page and their responses.

use std::collections::BTreeMap;

use encoding_rs::mem::decode_latin1;

use fidelis_system::files;
use serde_json::Value;
use url::Url;

use crate::chromium::text;

/// The response headers that affect what is drawn. All others, such as cookies, are neither kept nor stored.
const KEPT_HEADERS: &[&str] = &[
    "content-type",
    "content-range",
    "location",
    "refresh",
    "content-security-policy",
    "x-frame-options",
    "access-control-allow-origin",
    "access-control-allow-credentials",
    "access-control-allow-headers",
    "access-control-allow-methods",
];

/// A request of a page.
pub struct HttpRequest<'a> {
    pub url: &'a str,
    /// The protocol's resource type, such as `Stylesheet`.
    pub kind: &'a str,
    method: &'a str,
    data: &'a str,
}

/// The response to a request.
#[derive(Clone, Debug)]
pub struct HttpResponse {
    pub status: u16,
    /// By name in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
}

/// How a request is handled.
pub enum Route {
    Send(HttpResponse),
    /// The request fails. The reason completes a sentence that starts with the URL, such as "is missing".
    Refuse(String),
    /// The request goes to the real host, with these headers added.
    Pass(Vec<(String, String)>),
}

/// What a page requested a file as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// The page, or a frame.
    Document,
    Stylesheet,
    Script,
    Image,
    Font,
    Media,
    Other,
}

impl<'a> HttpRequest<'a> {
    /// A plain `GET`.
    pub fn get(url: &'a str) -> Self {
        Self { url, kind: "Other", method: "GET", data: "" }
    }

    /// From a `Fetch.requestPaused` event.
    pub fn of(paused: &'a Value) -> Self {
        let field = |name: &str| text(&paused["request"][name]);
        Self {
            url: field("url"),
            kind: text(&paused["resourceType"]),
            method: field("method"),
            data: field("postData"),
        }
    }

    /// The request's key in a recording: the URL for a `GET`, else the method, a digest of the body and the URL.
    pub fn key(&self) -> String {
        match self.method {
            "GET" => self.url.into(),
            method => format!("{method} {} {}", files::digest(self.data), self.url),
        }
    }
}

impl HttpResponse {
    /// From a `Fetch.requestPaused` event that carries a real host's answer.
    pub fn of(paused: &Value, body: Vec<u8>) -> Self {
        let all = paused["responseHeaders"].as_array().into_iter().flatten();
        let named = all.map(|header| (text(&header["name"]).to_lowercase(), text(&header["value"]).to_owned()));
        let headers = named.filter(|(name, _)| KEPT_HEADERS.contains(&name.as_str())).collect();
        Self { status: paused["responseStatusCode"].as_u64().unwrap_or_default() as u16, headers, body }
    }

    /// What a `data:` URL holds.
    pub fn inline(url: &str) -> Option<Self> {
        let url = data_url::DataUrl::process(url).ok()?;
        let headers = [("content-type".into(), url.mime_type().to_string())].into();
        Some(Self { status: 200, headers, body: url.decode_to_vec().ok()?.0 })
    }

    /// Follows recorded redirects from a URL to a successful response, and returns that with its final URL.
    pub fn follow<'a>(recording: &'a BTreeMap<String, Self>, url: &str) -> Option<(&'a str, &'a Self)> {
        const MAX_REDIRECTS: usize = 20;
        let find = |url: &str| recording.get_key_value(url.split('#').next()?);
        let hops = std::iter::successors(find(url), |(url, response)| {
            find(Url::parse(url).ok()?.join(response.headers.get("location")?).ok()?.as_str())
        });
        let (url, response) = hops.take(MAX_REDIRECTS).find(|(_, response)| response.status < 300)?;
        Some((url, response))
    }

    pub fn is_text(&self) -> bool {
        let kind = self.header("content-type");
        kind.starts_with("text/") || ["json", "javascript", "xml", "urlencoded"].iter().any(|part| kind.contains(part))
    }

    /// Changes the body if it is text. In another encoding than UTF-8, each byte is given as one character.
    pub fn edit_text(&mut self, edit: impl FnOnce(&str) -> String) {
        if self.is_text() {
            self.body = match str::from_utf8(&self.body) {
                Ok(text) => edit(text).into(),
                Err(_) => edit(&decode_latin1(&self.body)).chars().map(|c| u8::try_from(c).unwrap_or(b'?')).collect(),
            };
        }
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }
}

/// A URL without its query and fragment.
pub fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or(url)
}

/// A URL as it is, or only the first characters of a `data:` URL.
pub fn abbreviate_data_url(url: &str) -> String {
    url.chars().take(if url.starts_with("data:") { 48 } else { usize::MAX }).collect()
}
