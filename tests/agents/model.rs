//! A scripted model server on loopback, which speaks as much of the Responses API as Codex needs.

use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

/// How every PNG file begins.
pub const PNG_IN_BASE64: &str = "iVBORw0KGgo";
/// The tokens that each reply claims: input, the cached part of that, and output.
pub const TOKENS: [u64; 3] = [1000, 400, 50];

pub struct Model {
    server: Arc<Server>,
    requests: Arc<Mutex<Vec<Value>>>,
}

/// A reply that runs a shell command, and waits for its end.
pub fn run(command: &str) -> Value {
    let arguments = json!({ "cmd": command, "yield_time_ms": 120_000 }).to_string();
    json!({ "type": "function_call", "name": "exec_command", "call_id": format!("c{}", fastrand::u32(..)), "arguments": arguments })
}

/// A reply that ends the turn.
pub fn say(text: &str) -> Value {
    json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": text }] })
}

impl Model {
    /// Gives the next reply of `script` to each request.
    pub fn start(script: Vec<Value>) -> Self {
        let model = Self { server: Arc::new(Server::http("127.0.0.1:0").unwrap()), requests: Arc::default() };
        let (server, requests, mut script) = (model.server.clone(), model.requests.clone(), script.into_iter());
        thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let reply = request.url().ends_with("/responses").then(|| script.next()).flatten();
                let Some(reply) = reply else {
                    let _ = request.respond(Response::empty(404));
                    continue;
                };
                requests.lock().unwrap().push(serde_json::from_reader(request.as_reader()).unwrap());
                let kind = Header::from_bytes("Content-Type", "text/event-stream").unwrap();
                let _ = request.respond(Response::from_string(stream(&reply)).with_header(kind));
            }
        });
        model
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.server.server_addr())
    }

    /// The conversation as each request had it, as text.
    pub fn inputs(&self) -> Vec<String> {
        self.requests.lock().unwrap().iter().map(|request| request["input"].to_string()).collect()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn stream(item: &Value) -> String {
    let [input, cached, output] = TOKENS;
    let usage = json!({
        "input_tokens": input,
        "input_tokens_details": { "cached_tokens": cached },
        "output_tokens": output,
        "total_tokens": input + output,
    });
    let events = [
        json!({ "type": "response.created", "response": { "id": "r" } }),
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": { "id": "r", "usage": usage } }),
    ];
    events.map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap())).concat()
}
