//! Reads requests, answers a few at once, and ends with its caller.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;
use std::{env, thread};

use fidelis_core::error::{Error, Result};
use fidelis_engine::RenderContext;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::request::Request;

/// The browser is closed after this time without a call. Jest starts a worker for each test file, and never ends one.
const IDLE_TIME: Duration = Duration::from_secs(60);

enum Event {
    Line(String),
    /// The reply to the request with this number.
    Reply(usize, Value),
    /// Standard input was closed, as it is when the caller dies in any way.
    End,
}

fn scratch() -> Result<TempDir> {
    tempfile::Builder::new().prefix("fidelis-worker-").tempdir().map_err(Error::write(&env::temp_dir()))
}

fn parse(line: &str) -> Result<Request> {
    serde_json::from_str(line).map_err(|cause| Error::input("the request", cause))
}

fn enter(request: Request) -> Result<Request> {
    env::set_current_dir(&request.folder).map_err(Error::read(&request.folder))?;
    Ok(request)
}

fn reply(request: Result<Request>, render_context: &RenderContext, scratch: &Path) -> Value {
    let answer = std::panic::AssertUnwindSafe(|| request?.call.answer(render_context, scratch));
    match std::panic::catch_unwind(answer) {
        Ok(Ok(result)) => json!({ "result": result }),
        Ok(Err(error)) => json!({ "refused": error.to_string() }),
        // To its callers this is a crash, which they know how to get past.
        Err(_) => std::process::exit(2),
    }
}

fn print(reply: &Value) -> Result<()> {
    io::stdout().write_all(format!("{reply}\n").as_bytes()).map_err(Error::write("standard output".as_ref()))
}

/// Answers one request, for a caller that cannot wait without blocking.
pub(crate) fn answer_one() -> Result<()> {
    let line = io::read_to_string(io::stdin()).map_err(Error::read("standard input".as_ref()))?;
    print(&reply(parse(&line).and_then(enter), &RenderContext::default(), scratch()?.path()))
}

/// Answers requests until standard input is closed. What is unanswered then is dropped.
pub(crate) fn serve() -> Result<()> {
    let (mut render_context, scratch) = (RenderContext::default(), scratch()?);
    let most_running = thread::available_parallelism().map_or(1, usize::from);
    let (sender, events) = mpsc::channel();
    read_lines(sender.clone());
    let mut waiting = VecDeque::<Result<Request>>::new();
    // A place for the reply to each request that was started, from the first that is not printed yet.
    let mut replies = VecDeque::<Option<Value>>::new();
    let (mut printed, mut running, mut folder) = (0, 0, None);
    loop {
        match events.recv_timeout(IDLE_TIME) {
            Ok(Event::Line(line)) => waiting.push_back(parse(&line)),
            Ok(Event::Reply(number, reply)) => (replies[number - printed], running) = (Some(reply), running - 1),
            Ok(Event::End) => return Ok(()),
            Err(_) if running == 0 => render_context = RenderContext::default(),
            Err(_) => {}
        }
        while let Some(reply) = replies.pop_front_if(|reply| reply.is_some()).flatten() {
            print(&reply)?;
            printed += 1;
        }
        // A process has one working folder, so a request from another waits for those that are running.
        while let Some(request) = waiting.pop_front_if(|request| {
            let is_here = request.as_ref().is_ok_and(|request| Some(&request.folder) == folder.as_ref());
            running == 0 || is_here && running < most_running
        }) {
            let (request, number) = (request.and_then(enter), printed + replies.len());
            folder = request.as_ref().ok().map(|request| request.folder.clone());
            replies.push_back(None);
            running += 1;
            let (sender, render_context, scratch) = (sender.clone(), render_context.clone(), scratch.path().to_owned());
            thread::spawn(move || {
                let reply = reply(request, &render_context, &scratch);
                drop(render_context);
                let _ = sender.send(Event::Reply(number, reply));
            });
        }
    }
}

fn read_lines(sender: Sender<Event>) {
    thread::spawn(move || {
        let lines = io::stdin().lines().map_while(io::Result::ok);
        let _ = lines.map(Event::Line).chain([Event::End]).try_for_each(|event| sender.send(event));
    });
}
