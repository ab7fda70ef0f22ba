//! Where a page lives, and so who answers each of its requests: local files, a frozen copy, or real hosts.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use url::Url;

use super::archive::Archive;
use super::http::{HttpRequest, Route};
use super::server::Server;
use crate::error::Result;
use crate::files;
use crate::render::options::RenderOptions;
use crate::render::source::{FROZEN_MANIFEST, Location, Source};

pub(crate) struct Site {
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
    Live,
}

impl Site {
    pub(crate) fn of(source: &Source, options: &RenderOptions) -> Result<Self> {
        match &source.location {
            Location::Url(url) => Ok(Self::live(url, options)),
            Location::Path(folder) if folder.join(FROZEN_MANIFEST).is_file() => {
                let archive = Archive::open(folder)?;
                Ok(Self {
                    url: archive.url().clone(),
                    backend: Backend::Frozen(archive),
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

    pub(crate) fn local(server: Server, options: &RenderOptions) -> Result<Self> {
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

    pub(crate) fn is_own(&self, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| url.origin() == self.url.origin())
    }

    /// The settings of a browser context for this site. Offline, they send what is never offered to us, such as web
    /// sockets and early connections, to a proxy that cannot exist.
    pub(crate) fn offline_proxy(&self) -> Value {
        if !self.is_offline {
            return json!({});
        }
        let own =
            format!(";{}:{}", self.url.host_str().unwrap_or_default(), self.url.port_or_known_default().unwrap_or(80));
        let direct = if matches!(self.backend, Backend::Live) { own.as_str() } else { "" };
        json!({ "proxyServer": "http://offline.invalid", "proxyBypassList": format!("<-loopback>{direct}") })
    }

    /// The reply to a request, and the local file that it depends on.
    pub(crate) fn answer(&self, request: &HttpRequest) -> (Route, Option<PathBuf>) {
        match (&self.backend, self.is_own(request.url)) {
            (Backend::Frozen(archive), _) => archive.answer(request),
            (Backend::Local(server), true) => server.answer(request),
            (Backend::Live, true) => (Route::Pass(self.headers.clone()), None),
            (_, false) if self.is_offline => (Route::Refuse("is blocked by --offline".into()), None),
            (_, false) => (Route::Pass(Vec::new()), None),
        }
    }

    /// The local file that a URL means.
    pub(crate) fn file(&self, url: &str) -> Option<PathBuf> {
        match &self.backend {
            Backend::Local(server) if self.is_own(url) => server.file(url),
            _ => None,
        }
    }

    /// Files that every view depends on, whatever it asks for.
    pub(crate) fn manifest(&self) -> Option<PathBuf> {
        match &self.backend {
            Backend::Frozen(archive) => Some(archive.manifest()),
            _ => None,
        }
    }

    /// How a URL is named to the user: a path from the working folder where it is a file.
    pub(crate) fn name(&self, url: &str) -> String {
        const LONGEST: usize = 160;
        match self.file(url) {
            Some(file) => from_working_folder(&file),
            None if url.starts_with("data:") => format!("{}…", url.chars().take(32).collect::<String>()),
            None => Server::path_in(url).unwrap_or(url).chars().take(LONGEST).collect(),
        }
    }

    /// The text at a URL, if it can be had without asking a real host.
    pub(crate) fn text(&self, url: &str) -> Option<String> {
        match self.answer(&HttpRequest::get(url)).0 {
            Route::Send(response) => Some(files::text(&response.body)),
            _ => None,
        }
    }
}

fn from_working_folder(file: &Path) -> String {
    let here = std::env::current_dir().and_then(|here| here.canonicalize()).unwrap_or_default();
    file.strip_prefix(here).unwrap_or(file).display().to_string()
}
