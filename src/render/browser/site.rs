//! Where a page lives, and so who answers each of its requests: local files, a frozen copy, or real hosts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use url::Url;

use super::archive::Archive;
use super::connection::text;
use super::server::Server;
use crate::error::Result;
use crate::files;
use crate::render::{FROZEN_MANIFEST, Location, RenderOptions, Source};

/// The headers of an answer that bear on what is drawn. No other is kept or stored.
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

pub(super) struct Site {
    /// The page's address, without credentials.
    pub url: Url,
    home: Home,
    /// For requests to the page's own origin.
    headers: Vec<(String, String)>,
    is_offline: bool,
}

enum Home {
    Local(Server),
    Frozen(Archive),
    Live,
}

/// A request of a page.
pub(super) struct Wish<'a> {
    pub url: &'a str,
    /// The protocol's name for what it is wanted as.
    pub kind: &'a str,
    method: &'a str,
    data: &'a str,
}

/// An answer to a request.
#[derive(Clone, Debug)]
pub(super) struct Response {
    pub status: u16,
    /// By name in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
}

/// What becomes of a request.
pub(super) enum Reply {
    Send(Response),
    /// With the reason, to follow the URL's name in a sentence.
    Refuse(String),
    /// It goes to the real host, with these headers added.
    Pass(Vec<(String, String)>),
}

impl Site {
    pub(super) fn of(source: &Source, options: &RenderOptions) -> Result<Self> {
        match &source.location {
            Location::Url(url) => Ok(Self::live(url, options)),
            Location::Path(folder) if folder.join(FROZEN_MANIFEST).is_file() => {
                let archive = Archive::open(folder)?;
                Ok(Self {
                    url: archive.url().clone(),
                    home: Home::Frozen(archive),
                    headers: Vec::new(),
                    is_offline: true,
                })
            }
            Location::Path(folder) if folder.is_dir() => {
                Self::local(Server::page(&folder.join("index.html"), options)?, options)
            }
            Location::Path(page) => Self::local(Server::page(page, options)?, options),
        }
    }

    pub(super) fn local(server: Server, options: &RenderOptions) -> Result<Self> {
        Ok(Self { url: server.url()?, home: Home::Local(server), headers: Vec::new(), is_offline: options.offline })
    }

    /// Credentials in the URL become a header, so that they show in no message and no stored file.
    fn live(given: &Url, options: &RenderOptions) -> Self {
        let (mut url, mut headers) = (given.clone(), options.headers.clone());
        if !given.username().is_empty() || given.password().is_some() {
            let pair = format!("{}:{}", given.username(), given.password().unwrap_or_default());
            let encoded = BASE64_STANDARD.encode(percent_decode_str(&pair).collect::<Vec<u8>>());
            headers.push(("Authorization".into(), format!("Basic {encoded}")));
            // These fail only for a URL that cannot hold credentials.
            let _ = (url.set_username(""), url.set_password(None));
        }
        Self { url, home: Home::Live, headers, is_offline: options.offline }
    }

    pub(super) fn is_own(&self, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| url.origin() == self.url.origin())
    }

    /// The settings of a browser context for this site. Offline, they send what is never offered to us, such as web
    /// sockets and early connections, to a proxy that cannot exist.
    pub(super) fn fence(&self) -> Value {
        if !self.is_offline {
            return json!({});
        }
        let own =
            format!(";{}:{}", self.url.host_str().unwrap_or_default(), self.url.port_or_known_default().unwrap_or(80));
        let direct = if matches!(self.home, Home::Live) { own.as_str() } else { "" };
        json!({ "proxyServer": "http://offline.invalid", "proxyBypassList": format!("<-loopback>{direct}") })
    }

    /// The reply to a request, and the local file that it depends on.
    pub(super) fn answer(&self, wish: &Wish) -> (Reply, Option<PathBuf>) {
        match (&self.home, self.is_own(wish.url)) {
            (Home::Frozen(archive), _) => archive.answer(wish),
            (Home::Local(server), true) => server.answer(wish),
            (Home::Live, true) => (Reply::Pass(self.headers.clone()), None),
            (_, false) if self.is_offline => (Reply::Refuse("is blocked by --offline".into()), None),
            (_, false) => (Reply::Pass(Vec::new()), None),
        }
    }

    /// The local file that a URL means.
    pub(super) fn file(&self, url: &str) -> Option<PathBuf> {
        match &self.home {
            Home::Local(server) if self.is_own(url) => server.file(url),
            _ => None,
        }
    }

    /// Files that every view depends on, whatever it asks for.
    pub(super) fn manifest(&self) -> Option<PathBuf> {
        match &self.home {
            Home::Frozen(archive) => Some(archive.manifest()),
            _ => None,
        }
    }

    /// How a URL is named to the user: a path from the working folder where it is a file.
    pub(super) fn name(&self, url: &str) -> String {
        const LONGEST: usize = 160;
        match self.file(url) {
            Some(file) => from_working_folder(&file),
            None if url.starts_with("data:") => format!("{}…", url.chars().take(32).collect::<String>()),
            None => Server::path_in(url).unwrap_or(url).chars().take(LONGEST).collect(),
        }
    }

    /// The text at a URL, if it can be had without asking a real host.
    pub(super) fn text(&self, url: &str) -> Option<String> {
        match self.answer(&Wish { url, kind: "Other", method: "GET", data: "" }).0 {
            Reply::Send(response) => Some(files::text(&response.body)),
            _ => None,
        }
    }
}

fn from_working_folder(file: &Path) -> String {
    let here = std::env::current_dir().and_then(|here| here.canonicalize()).unwrap_or_default();
    file.strip_prefix(here).unwrap_or(file).display().to_string()
}

impl<'a> Wish<'a> {
    /// From a `Fetch.requestPaused` event.
    pub(super) fn of(paused: &'a Value) -> Self {
        let field = |name: &str| text(&paused["request"][name]);
        Self {
            url: field("url"),
            kind: text(&paused["resourceType"]),
            method: field("method"),
            data: field("postData"),
        }
    }

    /// What tells it from other requests: the URL, after the method and a digest of the data unless it is a `GET`.
    pub(super) fn key(&self) -> String {
        match self.method {
            "GET" => self.url.into(),
            method => format!("{method} {} {}", files::digest(self.data), self.url),
        }
    }
}

impl Response {
    /// From a `Fetch.requestPaused` event that carries a real host's answer.
    pub(super) fn of(paused: &Value, body: Vec<u8>) -> Self {
        let all = paused["responseHeaders"].as_array().into_iter().flatten();
        let named = all.map(|header| (text(&header["name"]).to_lowercase(), text(&header["value"]).to_owned()));
        let headers = named.filter(|(name, _)| KEPT_HEADERS.contains(&name.as_str())).collect();
        Self { status: paused["responseStatusCode"].as_u64().unwrap_or_default() as u16, headers, body }
    }

    /// What a `data:` URL holds.
    pub(super) fn inline(url: &str) -> Option<Self> {
        let (kind, data) = url.strip_prefix("data:")?.split_once(',')?;
        let mut body: Vec<u8> = percent_decode_str(data).collect();
        if kind.ends_with(";base64") {
            body.retain(|byte| !byte.is_ascii_whitespace() && *byte != b'=');
            body = BASE64_STANDARD_NO_PAD.decode(body).ok()?;
        }
        Some(Self {
            status: 200,
            headers: [("content-type".into(), kind.trim_end_matches(";base64").into())].into(),
            body,
        })
    }

    /// The good answer that a URL leads to among those recorded, and its own URL.
    pub(super) fn follow<'a>(recording: &'a BTreeMap<String, Self>, url: &str) -> Option<(&'a str, &'a Self)> {
        const MAX_REDIRECTS: usize = 20;
        let find = |url: &str| recording.get_key_value(url.split('#').next()?);
        let hops = std::iter::successors(find(url), |(url, response)| {
            find(Url::parse(url).ok()?.join(response.headers.get("location")?).ok()?.as_str())
        });
        let (url, response) = hops.take(MAX_REDIRECTS).find(|(_, response)| response.status < 300)?;
        Some((url, response))
    }

    pub(super) fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }
}
