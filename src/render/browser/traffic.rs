//! A tab's requests: answers those that are ours to answer, and keeps what became of each.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::connection::{Line, text};
use super::site::{Reply, Response, Site, Wish};
use super::survey::Usage;

/// Kinds of request that may stay open for ever, or whose answer is never drawn.
const UNAWAITED: &[&str] =
    &["Media", "EventSource", "WebSocket", "Ping", "Prefetch", "Manifest", "Preflight", "CSPViolationReport"];

/// Put into an SVG that is shown as a picture, where no script of ours can reach its animations.
const STILL_SVG: &str = include_str!("page/still.css");

/// One request of the document that is shown.
pub(super) struct Exchange {
    id: String,
    loader: String,
    frame: String,
    pub url: String,
    /// The protocol's name for what it is wanted as.
    pub kind: String,
    pub mime: String,
    /// Why it brought nothing, to follow its name in a sentence.
    pub failure: Option<String>,
    /// When it began, for as long as it is waited for.
    awaited: Option<Instant>,
}

impl Exchange {
    pub(super) fn usage(&self) -> Usage {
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

pub(super) struct Traffic {
    site: Arc<Site>,
    pub exchanges: Vec<Exchange>,
    /// How many requests have ended in this tab.
    pub arrivals: u64,
    /// The local files that this tab asked for.
    pub files: BTreeSet<PathBuf>,
    /// Whether any request of this tab went to a real host.
    pub went_out: bool,
    /// Every answer by its [`Wish::key`], when the tab keeps them.
    pub recording: Option<BTreeMap<String, Response>>,
    /// Why we did not serve a URL.
    refusals: HashMap<String, String>,
    /// Data that never came, such as a long poll, and is not waited for again; by URL without its query.
    hopeless: BTreeSet<String>,
    /// Answers from real hosts whose bodies are being read, by the id of that call.
    reading: HashMap<u32, Value>,
}

impl Traffic {
    pub(super) fn new(site: Arc<Site>, records: bool) -> Self {
        Self {
            site,
            exchanges: Vec::new(),
            arrivals: 0,
            files: BTreeSet::new(),
            went_out: false,
            recording: records.then(BTreeMap::new),
            refusals: HashMap::new(),
            hopeless: BTreeSet::new(),
            reading: HashMap::new(),
        }
    }

    /// Forgets the requests of earlier documents.
    pub(super) fn begin_document(&mut self, loader: &str) {
        self.exchanges.retain(|exchange| exchange.loader == loader);
    }

    /// When the oldest request that is still waited for began.
    pub(super) fn waiting_since(&self) -> Option<Instant> {
        let bodies = (!self.reading.is_empty()).then(Instant::now);
        self.exchanges.iter().filter_map(|exchange| exchange.awaited).min().or(bodies)
    }

    /// Stops waiting for what has taken longer than `patience`. Says whether any of it holds up the page's load.
    pub(super) fn give_up(&mut self, patience: Duration) -> bool {
        let mut blocks = false;
        for exchange in &mut self.exchanges {
            if exchange.awaited.take_if(|since| since.elapsed() >= patience).is_some() {
                exchange.failure = Some(format!("gave no answer in {:.0} s", patience.as_secs_f32().max(1.0)));
                blocks |= !exchange.is_data();
                self.hopeless.insert(without_query(&exchange.url).into());
                self.reading.retain(|_, paused| paused["networkId"] != exchange.id);
            }
        }
        blocks
    }

    /// Why the last request for a URL brought nothing.
    pub(super) fn failure(&self, url: &str) -> Option<&str> {
        let url = url.split('#').next().unwrap_or(url);
        self.exchanges.iter().rfind(|exchange| exchange.url == url)?.failure.as_deref()
    }

    pub(super) fn failed_urls(&self) -> Vec<&str> {
        self.exchanges.iter().filter(|exchange| exchange.failure.is_some()).map(|failed| failed.url.as_str()).collect()
    }

    pub(super) fn on_event(&mut self, line: &Line, method: &str, params: &Value) {
        match method {
            "Fetch.requestPaused"
                if params.get("responseStatusCode").or(params.get("responseErrorReason")).is_some() =>
            {
                self.on_response(line, params);
            }
            "Fetch.requestPaused" => self.on_request(line, params),
            "Network.requestWillBeSent" => self.begin(params),
            "Network.responseReceived" | "Network.loadingFinished" | "Network.loadingFailed" => self.advance(params),
            "Page.frameDetached" => self.exchanges.retain(|exchange| params["frameId"] != exchange.frame),
            _ => {}
        }
    }

    fn begin(&mut self, params: &Value) {
        let field = |name: &str| text(&params[name]).to_owned();
        let (id, loader, kind, url) =
            (field("requestId"), field("loaderId"), field("type"), text(&params["request"]["url"]));
        // A redirect goes on under the same id. What an element of the page asked for is the first URL.
        if let Some(redirected) = self.exchanges.iter_mut().find(|exchange| exchange.id == id) {
            if kind == "Document" {
                redirected.url = url.into();
            }
            return;
        }
        let (frame, mime) = (field("frameId"), String::new());
        let mut exchange = Exchange { id, loader, frame, url: url.into(), kind, mime, failure: None, awaited: None };
        // A worker's script has no loader, and its end is told to the worker alone.
        let ends = !exchange.loader.is_empty() && !UNAWAITED.contains(&exchange.kind.as_str());
        if ends && !(exchange.is_data() && self.hopeless.contains(without_query(url))) {
            exchange.awaited = Some(Instant::now());
        }
        self.exchanges.push(exchange);
    }

    fn advance(&mut self, params: &Value) {
        let Some(exchange) = self.exchanges.iter_mut().rfind(|exchange| params["requestId"] == exchange.id) else {
            return;
        };
        let refusal = self.refusals.get(&exchange.url).cloned();
        if let Some(response) = params.get("response") {
            exchange.mime = text(&response["mimeType"]).into();
            let status = response["status"].as_u64().filter(|status| *status >= 400);
            exchange.failure = status.map(|status| refusal.unwrap_or(format!("answered with HTTP {status}")));
            // The body of a `fetch` only ends if the page reads it, and then the page's own watch waits for it.
            if exchange.kind != "Fetch" {
                return;
            }
        } else if params.get("errorText").is_some() && params["canceled"] != true && exchange.failure.is_none() {
            let cause = [&params["corsErrorStatus"]["corsError"], &params["blockedReason"], &params["errorText"]];
            let cause = cause.into_iter().find_map(Value::as_str).unwrap_or_default().trim_start_matches("net::");
            exchange.failure = Some(refusal.unwrap_or(format!("could not be fetched ({cause})")));
        }
        self.arrivals += u64::from(exchange.awaited.take().is_some() && !exchange.url.starts_with("data:"));
    }

    fn on_request(&mut self, line: &Line, paused: &Value) {
        let wish = Wish::of(paused);
        let (reply, file) = self.site.answer(&wish);
        self.files.extend(file);
        let id = &paused["requestId"];
        match reply {
            Reply::Send(response) => self.fulfil(line, paused, response),
            Reply::Refuse(reason) => {
                self.refusals.insert(wish.url.into(), reason);
                // A page that asks its own site for what is not there expects an answer.
                match self.site.is_own(wish.url) {
                    true => {
                        line.post("Fetch.fulfillRequest", json!({ "requestId": id, "responseCode": 404, "body": "" }))
                    }
                    false => line.post("Fetch.failRequest", json!({ "requestId": id, "errorReason": "Failed" })),
                };
            }
            Reply::Pass(extra) => {
                self.went_out = true;
                let is_svg = wish.kind == "Image" && without_query(wish.url).ends_with(".svg");
                let is_kept = self.recording.is_some() && !matches!(wish.kind, "EventSource" | "Ping");
                let mut params = json!({ "requestId": id, "interceptResponse": is_svg || is_kept });
                if !extra.is_empty() {
                    let own = paused["request"]["headers"].as_object().into_iter().flatten();
                    let kept = own.filter(|(name, _)| !extra.iter().any(|(added, _)| added.eq_ignore_ascii_case(name)));
                    let all = kept.map(|(name, value)| (name.clone(), text(value).to_owned())).chain(extra.clone());
                    params["headers"] = header_list(all);
                }
                line.post("Fetch.continueRequest", params);
            }
        }
    }

    /// A real host has answered, and we asked to see it.
    fn on_response(&mut self, line: &Line, paused: &Value) {
        let id = json!({ "requestId": paused["requestId"] });
        let response = Response::of(paused, Vec::new());
        if paused.get("responseErrorReason").is_some() || response.header("content-type").contains("event-stream") {
            line.post("Fetch.continueRequest", id);
        } else if (300..400).contains(&response.status) {
            if response.status != 304 {
                self.record(paused, &response);
            }
            line.post("Fetch.continueRequest", id);
        } else {
            self.reading.insert(line.post("Fetch.getResponseBody", id), paused.clone());
        }
    }

    /// Takes the reply to a call that nobody waits for.
    pub(super) fn on_reply(&mut self, line: &Line, id: u32, reply: Option<Value>) {
        let Some(paused) = self.reading.remove(&id) else { return };
        let body = reply.and_then(|reply| match reply["base64Encoded"] == true {
            true => BASE64_STANDARD.decode(text(&reply["body"])).ok(),
            false => Some(text(&reply["body"]).into()),
        });
        match body.map(|body| Response::of(&paused, body)) {
            Some(response) if is_animated_svg(&paused, &response) => return self.fulfil(line, &paused, response),
            Some(response) => self.record(&paused, &response),
            None => {}
        }
        line.post("Fetch.continueRequest", json!({ "requestId": paused["requestId"] }));
    }

    fn record(&mut self, paused: &Value, response: &Response) {
        if let Some(recording) = &mut self.recording {
            recording.entry(Wish::of(paused).key()).or_insert_with(|| response.clone());
        }
    }

    fn fulfil(&mut self, line: &Line, paused: &Value, mut response: Response) {
        self.record(paused, &response);
        if is_animated_svg(paused, &response) {
            let end = response.body.windows(5).rposition(|tag| tag == b"</svg").unwrap_or(response.body.len());
            response.body.splice(end..end, format!("<style>{STILL_SVG}</style>").into_bytes());
        }
        // Nothing changes while a tab lives, so a reload may keep all but the document.
        let keep = (paused["resourceType"] != "Document").then(|| ("cache-control".into(), "max-age=86400".into()));
        let params = json!({
            "requestId": paused["requestId"],
            "responseCode": response.status,
            "responsePhrase": "-",
            "responseHeaders": header_list(response.headers.into_iter().chain(keep)),
            "body": BASE64_STANDARD.encode(response.body),
        });
        line.post("Fetch.fulfillRequest", params);
    }
}

fn is_animated_svg(paused: &Value, response: &Response) -> bool {
    paused["resourceType"] == "Image"
        && response.header("content-type").starts_with("image/svg")
        && response.body.windows(9).any(|word| word == b"keyframes")
}

fn header_list(headers: impl Iterator<Item = (String, String)>) -> Value {
    headers.map(|(name, value)| json!({ "name": name, "value": value })).collect()
}

pub(super) fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or(url)
}
