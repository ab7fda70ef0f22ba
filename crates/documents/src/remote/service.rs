//! Requests to one remote service: its token, its rate limit and its errors.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fmt, thread};

use fidelis_core::error::{Error, Result};
use fidelis_source::{RenderOptions, tokens};
use fidelis_system::files::MAX_BYTES;
use fidelis_system::process::interrupt;
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{HeaderValue, Response};
use ureq::tls::TlsConfig;
use ureq::{Agent, Body};
use url::{Host, Url};

/// The longest that one request waits out a rate limit. Limits by the minute pass within it; some Figma seats are told
/// to wait for days.
const MAX_WAIT: Duration = Duration::from_secs(90);
/// Without `Retry-After` the waits double from 1 s. Seven attempts wait 63 s, which outlasts a quota by the minute.
const MAX_ATTEMPTS: u32 = 7;

/// How often a request is repeated after a server error.
const MAX_SERVER_RETRIES: u32 = 2;

/// Picture links reach their file after one or two redirects.
const MAX_REDIRECTS: u32 = 5;

/// A request may take this many times `--timeout`, since it may render a whole batch.
const TIMEOUT_FACTOR: u32 = 4;

/// The constants of one service.
pub(super) struct ServiceSpec {
    pub name: &'static str,
    pub address: &'static str,
    /// The environment variable that gives another address, for a gateway or a test.
    pub address_variable: &'static str,
    pub token_variable: &'static str,
    /// The token's scope and lifetime, for the message after a 401 or 403.
    pub token_needs: &'static str,
    /// The header for the token, and what stands before the token in it.
    pub header: (&'static str, &'static str),
}

/// A client for one service.
pub(super) struct Service {
    spec: &'static ServiceSpec,
    pub base: Url,
    token: Option<String>,
    offline: bool,
    agent: Agent,
}

/// Why a request gave nothing. The text is free of tokens and links.
#[derive(Clone, Debug)]
pub(super) enum Failure {
    /// The service could not be reached, or cannot answer now. A cached answer may be used instead.
    Unreachable(String),
    /// The service rejected the request.
    Refused(String),
}

impl Service {
    pub(super) fn new(spec: &'static ServiceSpec, options: &RenderOptions) -> Result<Self> {
        let address = env::var(spec.address_variable).ok().filter(|address| !address.is_empty());
        let base = Url::parse(address.as_deref().unwrap_or(spec.address)).ok();
        let base = base.filter(|base| base.scheme() == "https" || base.scheme() == "http" && is_loopback(base));
        let base = base.ok_or_else(|| {
            Error::Usage(format!("{} must be an https address, or http on this machine", spec.address_variable))
        })?;
        let token = tokens::read(spec.token_variable);
        if token.as_ref().is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Error::Usage(format!("{} holds more than a token; copy it again", spec.token_variable)));
        }
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it builds without CMake")]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let mut config = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(crypto).build())
            .https_only(base.scheme() == "https")
            .http_status_as_error(false)
            .user_agent(concat!("fidelis/", env!("CARGO_PKG_VERSION")))
            .timeout_global(Some(options.timeout.saturating_mul(TIMEOUT_FACTOR)));
        if is_loopback(&base) {
            config = config.proxy(None);
        }
        Ok(Self { spec, base, token, offline: options.offline, agent: config.build().into() })
    }

    pub(super) fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// The address of a path on the service.
    pub(super) fn url(&self, path: &[&str], query: &[(&str, &str)]) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }

    /// Calls the API. These are the only requests that carry the token, and they follow no redirect.
    pub(super) fn call<T: DeserializeOwned>(&self, path: &[&str], query: &[(&str, &str)]) -> Result<T, Failure> {
        let (status, body) = self.get(self.url(path, query).as_str(), self.token_header()?, false)?;
        self.parse(status, &body)
    }

    /// Like [`call`](Self::call), for a request that the caller can split. Gives `None` for 400 and 500, which is how
    /// Figma answers a request that is too large.
    pub(super) fn call_batch<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<Option<T>, Failure> {
        match self.get(self.url(path, query).as_str(), self.token_header()?, true)? {
            (400 | 500, _) => Ok(None),
            (status, body) => self.parse(status, &body).map(Some),
        }
    }

    fn token_header(&self) -> Result<Option<HeaderValue>, Failure> {
        let ServiceSpec { name, token_variable, header: (_, prefix), .. } = self.spec;
        let token = self.token.as_ref().and_then(|token| HeaderValue::from_str(&format!("{prefix}{token}")).ok());
        if token.is_none() && !self.offline {
            return Err(Failure::Unreachable(format!("{name} needs a token; set {token_variable}")));
        }
        Ok(token)
    }

    fn parse<T: DeserializeOwned>(&self, status: u16, body: &[u8]) -> Result<T, Failure> {
        let ServiceSpec { name, token_variable, token_needs, .. } = self.spec;
        let advice = match status {
            200 => {
                let odd = |cause| Failure::Refused(sanitized(&format!("{name}'s answer is not understood: {cause}")));
                return serde_json::from_slice(body).map_err(odd);
            }
            300..=399 => "a token is not sent on to another address".into(),
            401 | 403 => format!("check that {token_variable} may read this file and has not expired: {token_needs}"),
            404 => "check the address, and that the token's owner can open it".into(),
            _ => "ask for fewer or smaller pages".into(),
        };
        Err(Failure::Refused(format!("{name} answered {status}{}; {advice}", error_reason(body))))
    }

    /// Fetches a file by its link, without the token.
    pub(super) fn download(&self, link: &str) -> Result<Vec<u8>, Failure> {
        match self.get(link, None, false)? {
            (200, body) => Ok(body),
            (status, _) => Err(Failure::Refused(format!("{}'s link answered {status}", self.spec.name))),
        }
    }

    /// The status and body of an answer, after waiting out rate limits and retrying server errors. With `is_batch`, a
    /// 500 is returned at once.
    fn get(&self, url: &str, token: Option<HeaderValue>, is_batch: bool) -> Result<(u16, Vec<u8>), Failure> {
        let name = self.spec.name;
        if self.offline {
            return Err(Failure::Unreachable("it is not in the cache; run this once without --offline".into()));
        }
        let (mut waited, mut attempts) = (Duration::ZERO, 0);
        loop {
            attempts += 1;
            let mut response = self.send(url, token.clone())?;
            let status = response.status().as_u16();
            let wait = retry_after(&response).unwrap_or(backoff(attempts));
            waited = waited.saturating_add(wait);
            let failure = match status {
                429 if waited > MAX_WAIT || attempts == MAX_ATTEMPTS => {
                    format!("{name}'s rate limit is reached (429); try again in {}", roughly(wait))
                }
                500 if is_batch => return Ok((status, Vec::new())),
                500.. if waited > MAX_WAIT || attempts > MAX_SERVER_RETRIES => {
                    format!("{name} answered {status}; try again later")
                }
                429 | 500.. if pause(wait) => continue,
                429 | 500.. => "interrupted; run this again".into(),
                _ => return Ok((status, self.body(&mut response)?)),
            };
            return Err(Failure::Unreachable(failure));
        }
    }

    fn send(&self, url: &str, token: Option<HeaderValue>) -> Result<Response<Body>, Failure> {
        let redirects = if token.is_some() { 0 } else { MAX_REDIRECTS };
        let mut request = self.agent.get(url).config().max_redirects(redirects).build();
        if let Some(mut token) = token {
            token.set_sensitive(true);
            request = request.header(self.spec.header.0, token);
        }
        request.call().map_err(|cause| match cause {
            // These would quote the link, and whoever has a link can see the picture.
            ureq::Error::BadUri(_) | ureq::Error::RequireHttpsOnly(_) => {
                self.unreachable("its link is no https address")
            }
            cause => self.unreachable(cause),
        })
    }

    fn body(&self, response: &mut Response<Body>) -> Result<Vec<u8>, Failure> {
        let mut body = Vec::new();
        match response.body_mut().as_reader().take(MAX_BYTES).read_to_end(&mut body) {
            Ok(length) if (length as u64) < MAX_BYTES => Ok(body),
            Ok(_) => Err(Failure::Refused(format!("the answer is past the limit of {} MiB", MAX_BYTES >> 20))),
            Err(cause) => Err(self.unreachable(cause)),
        }
    }

    fn unreachable(&self, cause: impl fmt::Display) -> Failure {
        Failure::Unreachable(sanitized(&format!("cannot reach {} ({cause}); check the network", self.spec.name)))
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// The wait after `attempts` failures, for an answer that asks for none.
fn backoff(attempts: u32) -> Duration {
    Duration::from_secs(1 << (attempts - 1))
}

/// The wait that an answer asks for, in seconds or until a date.
fn retry_after<B>(response: &Response<B>) -> Option<Duration> {
    let value = response.headers().get("retry-after")?.to_str().ok()?.trim();
    value.parse().ok().map(Duration::from_secs).or_else(|| {
        let until = DateTimeParser::new().parse_timestamp(value).ok()?;
        Some(Duration::from_secs(u64::try_from(until.as_second() - Timestamp::now().as_second()).unwrap_or(0)))
    })
}

/// Sleeps. Returns false if the user interrupts it.
fn pause(wait: Duration) -> bool {
    (0..wait.as_secs()).all(|_| {
        thread::sleep(Duration::from_secs(1));
        !interrupt::requested()
    })
}

fn roughly(wait: Duration) -> String {
    match wait.as_secs() {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} minutes", seconds.div_ceil(60)),
        seconds @ ..172_800 => format!("{} hours", seconds.div_ceil(3600)),
        seconds => format!("{} days", seconds.div_ceil(86_400)),
    }
}

/// The reason in an error's body, in brackets.
fn error_reason(body: &[u8]) -> String {
    let body: Value = serde_json::from_slice(body).unwrap_or_default();
    let reason = ["/err", "/message", "/error/message"].iter().find_map(|place| body.pointer(place)?.as_str());
    reason.map(|reason| format!(" ({})", sanitized(reason))).unwrap_or_default()
}

/// Text from a service, shortened and with tokens removed.
fn sanitized(text: &str) -> String {
    const MAX_CHARS: usize = 200;
    tokens::redacted(text).chars().take(MAX_CHARS).collect()
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (Self::Unreachable(text) | Self::Refused(text)) = self;
        out.write_str(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_backoff_outlasts_a_quota_by_the_minute() {
        let total: Duration = (1..MAX_ATTEMPTS).map(backoff).sum();
        assert!(Duration::from_secs(60) < total && total <= MAX_WAIT, "{total:?}");
    }

    #[test]
    fn a_wait_is_in_seconds_or_until_a_date() {
        let wait = |value| retry_after(&Response::builder().header("Retry-After", value).body(()).unwrap());
        assert_eq!(wait("7"), Some(Duration::from_secs(7)));
        assert_eq!(wait("Thu, 01 Jan 2015 00:00:00 GMT"), Some(Duration::ZERO));
        assert!(wait("Fri, 01 Jan 2100 00:00:00 GMT").unwrap() > MAX_WAIT);
        assert_eq!(wait("soon"), None);
    }
}
