//! Intercepts a tab's requests, answers the local ones, and tracks the outcome of each.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::http::{HttpRequest, HttpResponse, Route, Usage, without_query};
use super::site::Site;
use crate::chromium::{CdpSession, text};

/// Resource types that are not waited for: they may stay open for ever, or their response is never drawn.
const UNAWAITED: &[&str] =
    &["Media", "EventSource", "WebSocket", "Ping", "Prefetch", "Manifest", "Preflight", "CSPViolationReport"];

/// Put into an SVG that is shown as a picture, where no script of ours can reach its animations.
const STILL_SVG: &str = include_str!("still.css");

/// One request of the document that is shown.
pub struct TrackedRequest {
    id: String,
    loader: String,
    frame: String,
    pub url: String,
    /// The protocol's resource type, such as `Stylesheet`.
    pub kind: String,
    pub mime: String,
    /// Why the request failed. It completes a sentence that starts with the URL.
    pub failure: Option<String>,
    /// When the request began. Absent once it is no longer waited for.
    awaited: Option<Instant>,
}

impl TrackedRequest {
    pub fn usage(&self) -> Usage {
        match self.kind.as_str() {
            "Document" => Usage::Document,
            "Stylesheet" => Usage::Stylesheet,
            "Script" => Usage::Script,
            "Image" => Usage::Image,
            "Font" => Usage::Font,
            "Media" => Usage::Media,
            _ => Usage::Other,
        }
    }

    fn is_data(&self) -> bool {
        matches!(self.kind.as_str(), "XHR" | "Fetch")
    }
}

pub struct Traffic {
    site: Arc<Site>,
    pub requests: Vec<TrackedRequest>,
    /// How many requests have ended in this tab.
    pub arrivals: u64,
    /// The local files that this tab asked for.
    pub files: BTreeSet<PathBuf>,
    /// Whether any request of this tab went to a real host.
    pub used_network: bool,
    /// Every answer by its [`HttpRequest::key`], when the tab keeps them.
    pub recording: Option<BTreeMap<String, HttpResponse>>,
    /// Why we did not serve a URL.
    refusals: HashMap<String, String>,
    /// The URLs, without query, that timed out once. A `fetch` of one, such as a long poll, is not waited for again.
    unanswered: BTreeSet<String>,
    /// Answers from real hosts whose bodies are being read, by the id of that call.
    reading: HashMap<u32, Value>,
}

impl Traffic {
    pub fn new(site: Arc<Site>, records: bool) -> Self {
        Self {
            site,
            requests: Vec::new(),
            arrivals: 0,
            files: BTreeSet::new(),
            used_network: false,
            recording: records.then(BTreeMap::new),
            refusals: HashMap::new(),
            unanswered: BTreeSet::new(),
            reading: HashMap::new(),
        }
    }

    /// Forgets the requests of earlier documents.
    pub fn begin_document(&mut self, loader: &str) {
        self.requests.retain(|request| request.loader == loader);
    }

    /// When the oldest request that is still waited for began.
    pub fn waiting_since(&self) -> Option<Instant> {
        let bodies = (!self.reading.is_empty()).then(Instant::now);
        self.requests.iter().filter_map(|request| request.awaited).min().or(bodies)
    }

    /// Stops waiting for requests older than `request_timeout`, and says whether any of them blocks the page's load.
    pub fn give_up(&mut self, request_timeout: Duration) -> bool {
        let mut blocks = false;
        for request in &mut self.requests {
            if request.awaited.take_if(|since| since.elapsed() >= request_timeout).is_some() {
                request.failure = Some(format!("gave no answer in {:.0} s", request_timeout.as_secs_f32().max(1.0)));
                blocks |= !request.is_data();
                self.unanswered.insert(without_query(&request.url).into());
                self.reading.retain(|_, paused| paused["networkId"] != request.id);
            }
        }
        blocks
    }

    /// Why the last request for a URL brought nothing.
    pub fn failure(&self, url: &str) -> Option<&str> {
        let url = url.split('#').next().unwrap_or(url);
        self.requests.iter().rfind(|request| request.url == url)?.failure.as_deref()
    }

    pub fn failed_urls(&self) -> Vec<&str> {
        self.requests.iter().filter(|request| request.failure.is_some()).map(|failed| failed.url.as_str()).collect()
    }

    pub fn on_event(&mut self, cdp: &CdpSession, method: &str, params: &Value) {
        match method {
            "Fetch.requestPaused"
                if params.get("responseStatusCode").or(params.get("responseErrorReason")).is_some() =>
            {
                self.on_response(cdp, params);
            }
            "Fetch.requestPaused" => self.on_request(cdp, params),
            "Network.requestWillBeSent" => self.begin(params),
            "Network.responseReceived" | "Network.loadingFinished" | "Network.loadingFailed" => self.advance(params),
            "Page.frameDetached" => self.requests.retain(|request| params["frameId"] != request.frame),
            _ => {}
        }
    }

    fn begin(&mut self, params: &Value) {
        let field = |name: &str| text(&params[name]).to_owned();
        let (id, loader, kind, url) =
            (field("requestId"), field("loaderId"), field("type"), text(&params["request"]["url"]));
        // A redirect keeps the request's id. A subresource stays listed under its first URL, which the page knows.
        if let Some(redirected) = self.requests.iter_mut().find(|request| request.id == id) {
            if kind == "Document" {
                redirected.url = url.into();
            }
            return;
        }
        let (frame, mime) = (field("frameId"), String::new());
        let mut request =
            TrackedRequest { id, loader, frame, url: url.into(), kind, mime, failure: None, awaited: None };
        // The request for a worker's script has no loader, and only the worker's session sees it end.
        let ends = !request.loader.is_empty() && !UNAWAITED.contains(&request.kind.as_str());
        if ends && !(request.is_data() && self.unanswered.contains(without_query(url))) {
            request.awaited = Some(Instant::now());
        }
        self.requests.push(request);
    }

    fn advance(&mut self, params: &Value) {
        let Some(request) = self.requests.iter_mut().rfind(|request| params["requestId"] == request.id) else {
            return;
        };
        let refusal = self.refusals.get(&request.url).cloned();
        if let Some(response) = params.get("response") {
            request.mime = text(&response["mimeType"]).into();
            let status = response["status"].as_u64().filter(|status| *status >= 400);
            request.failure = status.map(|status| refusal.unwrap_or(format!("answered with HTTP {status}")));
            // The body of a `fetch` only ends if the page reads it, and then `scripts/work.js` waits for it.
            if request.kind != "Fetch" {
                return;
            }
        } else if params.get("errorText").is_some() && params["canceled"] != true && request.failure.is_none() {
            let cause = [&params["corsErrorStatus"]["corsError"], &params["blockedReason"], &params["errorText"]];
            let cause = cause.into_iter().find_map(Value::as_str).unwrap_or_default().trim_start_matches("net::");
            request.failure = Some(refusal.unwrap_or(format!("could not be fetched ({cause})")));
        }
        self.arrivals += u64::from(request.awaited.take().is_some() && !request.url.starts_with("data:"));
    }

    fn on_request(&mut self, cdp: &CdpSession, paused: &Value) {
        let request = HttpRequest::of(paused);
        let (reply, file) = self.site.answer(&request);
        self.files.extend(file);
        let id = &paused["requestId"];
        match reply {
            Route::Send(response) => self.fulfil(cdp, paused, response),
            Route::Refuse(reason) => {
                self.refusals.insert(request.url.into(), reason);
                // The page's own server would answer 404 for a missing file, and scripts rely on that.
                match self.site.is_own(request.url) {
                    true => {
                        cdp.post("Fetch.fulfillRequest", json!({ "requestId": id, "responseCode": 404, "body": "" }))
                    }
                    false => cdp.post("Fetch.failRequest", json!({ "requestId": id, "errorReason": "Failed" })),
                };
            }
            Route::Pass(extra) => {
                self.used_network = true;
                let is_svg = request.kind == "Image" && without_query(request.url).ends_with(".svg");
                let is_kept = self.recording.is_some() && !matches!(request.kind, "EventSource" | "Ping");
                let mut params = json!({ "requestId": id, "interceptResponse": is_svg || is_kept });
                if !extra.is_empty() {
                    let own = paused["request"]["headers"].as_object().into_iter().flatten();
                    let kept = own.filter(|(name, _)| !extra.iter().any(|(added, _)| added.eq_ignore_ascii_case(name)));
                    let all = kept.map(|(name, value)| (name.clone(), text(value).to_owned())).chain(extra.clone());
                    params["headers"] = header_list(all);
                }
                cdp.post("Fetch.continueRequest", params);
            }
        }
    }

    /// Handles a real host's response that we intercepted, to record it or to stop an SVG's animations.
    fn on_response(&mut self, cdp: &CdpSession, paused: &Value) {
        let id = json!({ "requestId": paused["requestId"] });
        let response = HttpResponse::of(paused, Vec::new());
        if paused.get("responseErrorReason").is_some() || response.header("content-type").contains("event-stream") {
            cdp.post("Fetch.continueRequest", id);
        } else if (300..400).contains(&response.status) {
            if response.status != 304 {
                self.record(paused, &response);
            }
            cdp.post("Fetch.continueRequest", id);
        } else {
            self.reading.insert(cdp.post("Fetch.getResponseBody", id), paused.clone());
        }
    }

    /// Handles the reply to a call that was only posted. The replies that matter carry response bodies.
    pub fn on_reply(&mut self, cdp: &CdpSession, id: u32, reply: Option<Value>) {
        let Some(paused) = self.reading.remove(&id) else { return };
        let body = reply.and_then(|reply| match reply["base64Encoded"] == true {
            true => BASE64_STANDARD.decode(text(&reply["body"])).ok(),
            false => Some(text(&reply["body"]).into()),
        });
        match body.map(|body| HttpResponse::of(&paused, body)) {
            Some(response) if is_animated_svg(&paused, &response) => return self.fulfil(cdp, &paused, response),
            Some(response) => self.record(&paused, &response),
            None => {}
        }
        cdp.post("Fetch.continueRequest", json!({ "requestId": paused["requestId"] }));
    }

    fn record(&mut self, paused: &Value, response: &HttpResponse) {
        if let Some(recording) = &mut self.recording {
            recording.entry(HttpRequest::of(paused).key()).or_insert_with(|| response.clone());
        }
    }

    fn fulfil(&mut self, cdp: &CdpSession, paused: &Value, mut response: HttpResponse) {
        self.record(paused, &response);
        if is_animated_svg(paused, &response) {
            let end = response.body.windows(5).rposition(|tag| tag == b"</svg").unwrap_or(response.body.len());
            response.body.splice(end..end, format!("<style>{STILL_SVG}</style>").into_bytes());
        }
        // Files do not change during a tab's life, so a reload may take all but the document from the cache.
        let keep = (paused["resourceType"] != "Document").then(|| ("cache-control".into(), "max-age=86400".into()));
        let params = json!({
            "requestId": paused["requestId"],
            "responseCode": response.status,
            "responsePhrase": "-",
            "responseHeaders": header_list(response.headers.into_iter().chain(keep)),
            "body": BASE64_STANDARD.encode(response.body),
        });
        cdp.post("Fetch.fulfillRequest", params);
    }
}

fn is_animated_svg(paused: &Value, response: &HttpResponse) -> bool {
    paused["resourceType"] == "Image"
        && response.header("content-type").starts_with("image/svg")
        && response.body.windows(9).any(|word| word == b"keyframes")
}

fn header_list(headers: impl Iterator<Item = (String, String)>) -> Value {
    headers.map(|(name, value)| json!({ "name": name, "value": value })).collect()
}
