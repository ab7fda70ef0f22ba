//! A web server on loopback that serves a scratch folder and remembers what it was asked.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, thread};

use tiny_http::{Header, Request, Response, Server};

use crate::support::Scratch;

/// A query changes the answer: `?slow` delays it, `?never` withholds it, `?to=URL` redirects, and `?500` fails.
pub struct Web {
    server: Arc<Server>,
    log: Arc<Mutex<Vec<String>>>,
}

impl Web {
    pub fn serve(scratch: &Scratch) -> Self {
        let web = Self { server: Arc::new(Server::http("127.0.0.1:0").unwrap()), log: Arc::default() };
        let (server, log, folder) = (web.server.clone(), web.log.clone(), scratch.path(""));
        thread::spawn(move || {
            let mut withheld = Vec::new();
            for request in server.incoming_requests() {
                let headers: String = request.headers().iter().map(|header| format!("{header}\n")).collect();
                log.lock().unwrap().push(format!("{}\n{headers}", request.url()));
                let folder = folder.clone();
                match request.url().ends_with("?never") {
                    true => withheld.push(request),
                    false => drop(thread::spawn(move || answer(request, folder))),
                }
            }
        });
        web
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.server.server_addr())
    }

    /// Each request so far: its path, then a line a header.
    pub fn requests(&self) -> Vec<String> {
        self.log.lock().unwrap().clone()
    }
}

impl Drop for Web {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn answer(request: Request, folder: PathBuf) {
    let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
    let header = |name: &str, value: &str| Header::from_bytes(name, value).unwrap();
    if query == "slow" {
        thread::sleep(Duration::from_millis(700));
    }
    let response = match (fs::read(folder.join(&path[1..])), query.strip_prefix("to=")) {
        (_, Some(target)) => Response::from_data([]).with_status_code(302).with_header(header("Location", target)),
        (Ok(body), None) => Response::from_data(body)
            .with_status_code(query.parse().unwrap_or(200))
            .with_header(header("Content-Type", content_type(path))),
        (Err(_), None) => Response::from_data("Not here").with_status_code(404),
    };
    // The browser may have lost interest.
    let _ = request.respond(response.with_header(header("Access-Control-Allow-Origin", "*")));
}

fn content_type(path: &str) -> &'static str {
    let unknown = if path.ends_with(".events") { "text/event-stream" } else { "text/plain" };
    mime_guess::from_path(path).first_raw().unwrap_or(unknown)
}
