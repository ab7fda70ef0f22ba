//! The DevTools protocol over any transport: sends calls, and routes each reply and event to its session.

use std::collections::HashMap;
use std::io;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use fidelis_core::error::Error;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Carries messages to a browser. Its implementer passes incoming messages to a [`Router`].
pub trait Transport: Send + Sync {
    /// Sends one JSON message.
    fn send(&self, message: Vec<u8>) -> io::Result<()>;
}

/// Why a call to the browser failed.
#[derive(Debug)]
pub enum BrowserError {
    Timeout,
    /// The tab's process died.
    Crashed,
    /// The whole browser is gone.
    Closed,
    /// The browser rejected the call, or one of our scripts threw, with this message.
    Refused(String),
    /// An error that every other view would hit too, so it ends the run.
    Fatal(Error),
}

impl From<Error> for BrowserError {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

pub type BrowserResult<T> = Result<T, BrowserError>;

/// A reply, which has an `id`, or an event.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message {
    pub id: Option<u32>,
    pub session_id: String,
    pub method: String,
    pub params: Value,
    result: Value,
    error: Option<Value>,
}

impl Message {
    pub fn into_result(self) -> BrowserResult<Value> {
        match self.error {
            Some(error) => Err(BrowserError::Refused(text(&error["message"]).into())),
            None => Ok(self.result),
        }
    }
}

/// A string field of a message; empty when it is absent.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Deserialises a part of a message.
pub fn parse<T: serde::de::DeserializeOwned>(value: Value) -> BrowserResult<T> {
    serde_json::from_value(value).map_err(|cause| BrowserError::Refused(format!("unexpected answer: {cause}")))
}

/// Where each reply and event goes. `None` in a mailbox says that the browser is gone.
#[derive(Default)]
pub struct Router(Mutex<Routes>);

#[derive(Default)]
struct Routes {
    replies: HashMap<u32, Sender<Option<Message>>>,
    sessions: HashMap<String, Sender<Option<Message>>>,
    is_closed: bool,
}

impl Router {
    fn routes(&self) -> MutexGuard<'_, Routes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Passes on one JSON message from the browser.
    pub fn deliver(&self, json: &[u8]) {
        let read =
            serde_json::from_slice::<Message>(json).or_else(|_| serde_json::from_slice(&replace_lone_surrogates(json)));
        let Ok(message) = read else { return };
        let mut routes = self.routes();
        let mailbox = match message.id {
            Some(id) => routes.replies.remove(&id),
            None => routes.sessions.get(&message.session_id).cloned(),
        };
        // Messages for a tab that has been closed are dropped.
        if let Some(mailbox) = mailbox {
            let _ = mailbox.send(Some(message));
        }
    }

    /// Wakes every waiting session with the news that the browser is gone.
    pub fn close(&self) {
        let closed = Routes { is_closed: true, ..Routes::default() };
        let routes = std::mem::replace(&mut *self.routes(), closed);
        for mailbox in routes.replies.into_values().chain(routes.sessions.into_values()) {
            let _ = mailbox.send(None);
        }
    }
}

/// Replaces escaped lone surrogates with U+FFFD. A page's strings may hold them, and `serde_json` rejects them.
pub fn replace_lone_surrogates(json: &[u8]) -> Vec<u8> {
    let half = |at: usize| match json.get(at..at + 6) {
        Some([b'\\', b'u', b'd' | b'D', digit, ..]) => char::from(*digit).to_digit(16).filter(|digit| *digit >= 8),
        _ => None,
    };
    let (mut mended, mut at) = (json.to_vec(), 0);
    while at < json.len() {
        at += match (half(at), half(at + 6)) {
            (Some(8..=11), Some(12..)) => 12,
            (Some(_), _) => {
                mended[at + 2..at + 6].copy_from_slice(b"fffd");
                6
            }
            _ => 1 + usize::from(json[at] == b'\\'),
        };
    }
    String::from_utf8_lossy(&mended).into_owned().into_bytes()
}

/// A browser that can be called.
pub struct Connection {
    transport: Box<dyn Transport>,
    router: Arc<Router>,
    last_id: AtomicU32,
}

impl Connection {
    pub fn new(transport: impl Transport + 'static, router: Arc<Router>) -> Arc<Self> {
        Arc::new(Self { transport: Box::new(transport), router, last_id: AtomicU32::new(0) })
    }

    pub fn is_closed(&self) -> bool {
        self.router.routes().is_closed
    }
}

/// One thread's channel to the browser itself or, after [`Self::join`], to one tab.
pub struct CdpSession {
    connection: Arc<Connection>,
    session: Option<String>,
    /// The sessions whose events arrive here.
    followed: Vec<String>,
    sender: Sender<Option<Message>>,
    mailbox: Receiver<Option<Message>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Call<'a> {
    id: u32,
    method: &'a str,
    params: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a str>,
}

impl CdpSession {
    pub fn new(connection: &Arc<Connection>) -> Self {
        let (sender, mailbox) = mpsc::channel();
        Self { connection: connection.clone(), session: None, followed: Vec::new(), sender, mailbox }
    }

    /// From now on calls go to this session, and its events come here.
    pub fn join(&mut self, session: &str) {
        self.follow(session);
        self.session = Some(session.into());
    }

    /// From now on the events of this session come here too.
    pub fn follow(&mut self, session: &str) {
        self.connection.router.routes().sessions.insert(session.into(), self.sender.clone());
        self.followed.push(session.into());
    }

    /// Whether an event comes from the joined session, and not from one that is only followed.
    pub fn is_own(&self, event: &Message) -> bool {
        self.session.as_ref() == Some(&event.session_id)
    }

    /// Sends a call without waiting, and returns the id that its reply will have.
    pub fn post(&self, method: &str, params: Value) -> u32 {
        self.post_to(self.session.as_deref(), method, params)
    }

    /// Like [`Self::post`], but to another session, such as that of a worker. The reply still arrives here.
    pub fn post_to(&self, session_id: Option<&str>, method: &str, params: Value) -> u32 {
        let Connection { transport, router, last_id } = &*self.connection;
        let id = last_id.fetch_add(1, Ordering::Relaxed) + 1;
        router.routes().replies.insert(id, self.sender.clone());
        let call = serde_json::to_vec(&Call { id, method, params, session_id });
        if self.connection.is_closed() || call.map_err(io::Error::from).and_then(|call| transport.send(call)).is_err() {
            router.close();
        }
        id
    }

    /// The next reply or event.
    pub fn receive(&self, deadline: Instant) -> BrowserResult<Message> {
        let left = deadline.checked_duration_since(Instant::now()).ok_or(BrowserError::Timeout)?;
        match self.mailbox.recv_timeout(left) {
            Ok(Some(message)) => Ok(message),
            Ok(None) | Err(RecvTimeoutError::Disconnected) => Err(BrowserError::Closed),
            Err(RecvTimeoutError::Timeout) => Err(BrowserError::Timeout),
        }
    }

    /// Calls and waits for the reply, discarding any events that arrive meanwhile.
    pub fn call(&self, method: &str, params: Value, deadline: Instant) -> BrowserResult<Value> {
        let id = self.post(method, params);
        loop {
            let message = self.receive(deadline)?;
            if message.id == Some(id) {
                return message.into_result();
            }
        }
    }
}

impl Drop for CdpSession {
    fn drop(&mut self) {
        for session in &self.followed {
            self.connection.router.routes().sessions.remove(session);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_surrogate_pair_becomes_the_replacement_character() {
        let read = |json: &str| serde_json::from_slice::<String>(&replace_lone_surrogates(json.as_bytes())).unwrap();
        assert_eq!(read(r#""a\ud83d b\udc00\ud83d\ude00""#), "a\u{fffd} b\u{fffd}\u{1f600}");
        assert_eq!(read(r#""\\ud83d\ud83d""#), "\\ud83d\u{fffd}");
    }
}
