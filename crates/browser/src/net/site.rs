//! Decides who answers each request of a page: local files, a stored copy, or real hosts.

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use fidelis_core::error::{Error, Result};
use fidelis_core::secrets;
use fidelis_source::HEAD_BYTES;
use fidelis_source::{FROZEN_MANIFEST, Location, RenderOptions, Source, is_mhtml};
use fidelis_system::files;
use fidelis_system::paths::{RealPath, from_working_folder};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use url::{Position, Url};

use super::archive::Archive;
use super::http::{HttpRequest, Route};
use super::mhtml::Mhtml;
use super::recording::Recording;
use super::server::Server;

pub struct Site {
    /// The page's address, without credentials.
    pub url: Url,
    backend: Backend,
    /// For requests to the page's own origin.
    headers: Vec<(String, String)>,
    is_offline: bool,
}

enum Backend {
    Local(Server),
    Frozen(Archive),
    Mhtml(Mhtml),
    Recorded(Recording, PathBuf),
    Live,
}

impl Site {
    pub fn of(source: &Source, options: &RenderOptions) -> Result<Self> {
        let local = |page: &std::path::Path| {
            let mut server = Server::page(page, options)?;
            server.edited.clone_from(&source.edited);
            let mut site = Self::local(server, options)?;
            site.url.set_query(source.query.as_deref());
            Ok(site)
        };
        let stored = |url, backend| Self { url, backend, headers: Vec::new(), is_offline: true };
        match &source.location {
            Location::Url(url) => Ok(Self::live(url, options)),
            Location::Path(folder) if folder.join(FROZEN_MANIFEST).is_file() => {
                let archive = Archive::open(folder)?;
                Ok(stored(archive.url().clone(), Backend::Frozen(archive)))
            }
            Location::Path(folder) if folder.is_dir() => local(&folder.join("index.html")),
            Location::Path(file) if source.is_recording() => {
                let (recording, real) = (Recording::open(file)?, file.real().map_err(Error::read(file))?);
                let url = Url::parse(&recording.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
                let url = url.ok_or_else(|| Error::input(file.display(), "damaged (its url is no web address)"))?;
                Ok(stored(url, Backend::Recorded(recording, real)))
            }
            Location::Path(file) if is_mhtml(&files::head(file, HEAD_BYTES)?) => {
                let saved = Mhtml::open(file)?;
                Ok(stored(saved.url.clone(), Backend::Mhtml(saved)))
            }
            Location::Path(page) => local(page),
        }
    }

    pub fn local(server: Server, options: &RenderOptions) -> Result<Self> {
        Ok(Self {
            url: server.url()?,
            backend: Backend::Local(server),
            headers: Vec::new(),
            is_offline: options.offline,
        })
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
        Self { url, backend: Backend::Live, headers, is_offline: options.offline }
    }

    /// Whether the page's address or its headers sign a visitor in.
    pub fn has_credentials(&self) -> bool {
        secrets::is_in_address(self.url.as_str())
            || self.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("authorization"))
    }

    pub fn is_own(&self, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| url.origin() == self.url.origin())
    }

    /// The proxy settings of this site's browser context. WebSockets and preconnects bypass request interception, so
    /// offline they are sent to a proxy that does not exist.
    pub fn offline_proxy(&self) -> Value {
        if !self.is_offline {
            return json!({});
        }
        let own =
            format!(";{}:{}", self.url.host_str().unwrap_or_default(), self.url.port_or_known_default().unwrap_or(80));
        let direct = if matches!(self.backend, Backend::Live) { own.as_str() } else { "" };
        json!({ "proxyServer": "http://offline.invalid", "proxyBypassList": format!("<-loopback>{direct}") })
    }

    /// How to handle a request, and the local file that the outcome depends on.
    pub fn answer(&self, request: &HttpRequest) -> (Route, Option<PathBuf>) {
        match (&self.backend, self.is_own(request.url)) {
            (Backend::Frozen(archive), _) => archive.answer(request),
            (Backend::Mhtml(saved), _) => saved.answer(request),
            (Backend::Recorded(recording, _), _) => (recording.answer(request), None),
            (Backend::Local(server), true) => server.answer(request),
            (Backend::Live, true) => (Route::Pass(self.headers.clone()), None),
            (_, false) if self.is_offline => (Route::Refuse("is blocked by --offline".into()), None),
            (_, false) => (Route::Pass(Vec::new()), None),
        }
    }

    /// The local file that a URL means.
    pub fn file(&self, url: &str) -> Option<PathBuf> {
        match &self.backend {
            Backend::Local(server) if self.is_own(url) => server.file(url),
            _ => None,
        }
    }

    pub fn recording(&self) -> Option<&Recording> {
        if let Backend::Recorded(recording, _) = &self.backend { Some(recording) } else { None }
    }

    /// The manifest of a frozen page, or the file of a recording.
    pub fn manifest(&self) -> Option<PathBuf> {
        match &self.backend {
            Backend::Frozen(archive) => Some(archive.manifest()),
            Backend::Recorded(_, file) => Some(file.clone()),
            _ => None,
        }
    }

    /// How a URL is named to the user: a path from the working folder where it is a file.
    pub fn name(&self, url: &str) -> String {
        const LONGEST: usize = 160;
        match self.file(url) {
            Some(file) => from_working_folder(&file),
            None if url.starts_with("data:") => format!("{}…", url.chars().take(32).collect::<String>()),
            None => Server::path_in(url).filter(|path| !path.is_empty()).unwrap_or(url).chars().take(LONGEST).collect(),
        }
    }

    /// A name for a URL that is the same in every run, in any working folder, and in a frozen copy of the page: the path
    /// on the page's own origin, and else the whole URL.
    pub fn id(&self, url: &str) -> String {
        match Url::parse(url) {
            // The address of a blob is random.
            Ok(parsed) if parsed.scheme() == "blob" => "blob".into(),
            Ok(parsed) if parsed.scheme() == "data" => format!("data-{}", &files::digest(url)[..12]),
            Ok(parsed) if self.is_own(url) => parsed[Position::BeforePath..Position::AfterQuery].into(),
            _ => url.into(),
        }
    }

    pub fn is_local(&self) -> bool {
        matches!(self.backend, Backend::Local(_))
    }

    /// Whether the page is a frozen page or an MHTML file.
    pub fn is_frozen(&self) -> bool {
        matches!(self.backend, Backend::Frozen(_) | Backend::Mhtml(_))
    }

    /// The text at a URL, unless getting it would take a request to a real host.
    pub fn text(&self, url: &str) -> Option<String> {
        self.bytes(url).map(|bytes| files::text(&bytes))
    }

    /// The same as bytes.
    pub fn bytes(&self, url: &str) -> Option<Vec<u8>> {
        match self.answer(&HttpRequest::get(url)).0 {
            Route::Send(response) if response.status < 300 => Some(response.body),
            _ => None,
        }
    }
}
