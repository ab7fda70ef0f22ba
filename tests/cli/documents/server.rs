//! A server on this machine that plays a remote service, and records what it is asked.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;
use tiny_http::{Header, Response};
use url::Url;

use crate::support::{Ran, Scratch};

pub const TOKEN: &str = "secret-0123456789";

/// A request as it arrived.
#[derive(Clone)]
pub struct Asked {
    pub url: Url,
    /// The header that holds the token, if any does, as `name: value`.
    pub token: Option<String>,
}

#[derive(Clone)]
pub struct Answer {
    status: u16,
    header: Option<(&'static str, String)>,
    body: Vec<u8>,
}

pub struct Server {
    http: Arc<tiny_http::Server>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    asked: Vec<Asked>,
    /// Answers that each replace the usual one once, for a path with this text in it.
    planned: VecDeque<(&'static str, Answer)>,
}

impl Asked {
    pub fn query(&self, name: &str) -> Option<String> {
        self.url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    pub fn segments(&self) -> Vec<&str> {
        self.url.path_segments().unwrap().collect()
    }
}

impl Answer {
    pub fn file(body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, header: None, body: body.into() }
    }

    pub fn typed(content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { header: Some(("content-type", content_type.into())), ..Self::file(body) }
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self { status, ..Self::file(body.to_string()) }
    }

    pub fn bare(status: u16, header: &'static str, value: &str) -> Self {
        Self { status, header: Some((header, value.into())), body: Vec::new() }
    }
}

impl Server {
    pub fn new(usual: impl Fn(&Asked) -> Answer + Send + 'static) -> Self {
        let server = Self { http: Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap()), state: Arc::default() };
        let (http, state, base) = (server.http.clone(), server.state.clone(), server.address());
        thread::spawn(move || {
            for request in http.incoming_requests() {
                let token = request.headers().iter().map(|header| header.to_string().to_lowercase());
                let token = token.into_iter().find(|header| header.contains(TOKEN));
                let asked = Asked { url: Url::parse(&format!("{base}{}", request.url())).unwrap(), token };
                let answer = state.lock().unwrap().take(&asked).unwrap_or_else(|| usual(&asked));
                let mut response = Response::from_data(answer.body).with_status_code(answer.status);
                if let Some((name, value)) = answer.header {
                    response.add_header(Header::from_bytes(name, value).unwrap());
                }
                let _ = request.respond(response);
            }
        });
        server
    }

    pub fn address(&self) -> String {
        format!("http://{}", self.http.server_addr())
    }

    /// Gives this answer to the next request with `part` in its path.
    pub fn once(&self, part: &'static str, answer: Answer) -> &Self {
        self.state.lock().unwrap().planned.push_back((part, answer));
        self
    }

    /// The requests since this was last called.
    pub fn asked(&self) -> Vec<Asked> {
        std::mem::take(&mut self.state.lock().unwrap().asked)
    }

    /// The paths of the API calls since requests were last looked at, sorted. No other request may carry the token.
    pub fn calls(&self) -> Vec<String> {
        let (calls, others): (Vec<_>, Vec<_>) =
            self.asked().into_iter().partition(|asked| ["v1", "drive"].contains(&asked.segments()[0]));
        assert!(others.iter().all(|asked| asked.token.is_none()), "the token went to a link");
        let mut paths: Vec<String> = calls.iter().map(|asked| asked.url.path().to_owned()).collect();
        paths.sort();
        paths
    }

    /// Runs the binary against this server with a token, which must show neither in its output nor in its files.
    pub fn run(&self, scratch: &Scratch, line: &str) -> Ran {
        let ran = self.run_with(scratch, TOKEN, line).omits(TOKEN);
        super::tool(scratch, &format!("! grep -r {TOKEN} . \"$FIDELIS_CACHE\""));
        ran
    }

    pub fn run_with(&self, scratch: &Scratch, token: &str, line: &str) -> Ran {
        let mut command = scratch.command(&line.split(' ').collect::<Vec<_>>());
        command.envs([("FIDELIS_FIGMA_URL", self.address()), ("FIDELIS_SLIDES_URL", self.address())]);
        Ran::of(command.envs([("FIGMA_TOKEN", token), ("GOOGLE_SLIDES_TOKEN", token)]))
    }
}

impl State {
    fn take(&mut self, asked: &Asked) -> Option<Answer> {
        self.asked.push(asked.clone());
        let at = self.planned.iter().position(|(part, _)| asked.url.path().contains(part))?;
        self.planned.remove(at).map(|(_, answer)| answer)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.http.unblock();
    }
}
