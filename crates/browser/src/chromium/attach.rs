//! Attaches to a running browser through `headless_chrome`.
//!
//! That crate reads each event into its own types and drops those that do not fit, so the protocol does not go through
//! it call by call. An empty tab is given the protocol instead, and relays whole messages in batches.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use fidelis_core::error::{Error, Result};
use headless_chrome::browser::transport::{SessionId, Transport as Socket};
use headless_chrome::protocol::cdp::types::Method;
use headless_chrome::protocol::cdp::{Browser, Runtime, Target};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::connection::{Connection, Router, Transport, text};

const RELAY: &str = include_str!("relay.js");

/// How long the browser may say nothing. The relay answers well within it even when there is no news.
const SILENCE: Duration = Duration::from_secs(60);

/// The tab that relays. It and all tabs opened through it close with the socket.
struct Relay {
    socket: Socket,
    session: SessionId,
    product: String,
}

/// Messages wait here while the last batch is on its way.
struct Outbox(Sender<Vec<u8>>);

impl Transport for Outbox {
    fn send(&self, message: Vec<u8>) -> io::Result<()> {
        self.0.send(message).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

/// A connection, and the browser's name for itself, which the relay is not allowed to ask for.
pub(super) fn connect(address: &str) -> Result<(Arc<Connection>, String)> {
    // An address may hold a token, so only its host is named.
    let url = url::Url::parse(address).map_err(|cause| Error::Usage(format!("--browser is no address: {cause}")))?;
    let host = format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
    let relay = Arc::new(Relay::open(url).map_err(|cause| {
        let advice = "give the ws:// address that it prints when started with --remote-debugging-port";
        Error::Unavailable(format!(
            "cannot attach to the browser at {host}: {}; {advice}",
            cause.replace(address, &host)
        ))
    })?);
    let (router, (outbox, waiting)) = (Arc::new(Router::default()), mpsc::channel());
    let (listener, listener_router, product) = (relay.clone(), router.clone(), relay.product.clone());
    std::thread::spawn(move || listener.listen(&listener_router));
    std::thread::spawn(move || relay.forward(&waiting));
    Ok((Connection::new(Outbox(outbox), router), product))
}

/// Parameters are given as JSON, so that the optional ones need no mention.
fn params<M: DeserializeOwned>(params: Value) -> Result<M, String> {
    serde_json::from_value(params).map_err(|cause| cause.to_string())
}

fn call<M: Method + Serialize + DeserializeOwned>(socket: &Socket, json: Value) -> Result<M::ReturnObject, String> {
    socket.call_method_on_browser(params::<M>(json)?).map_err(|cause| cause.to_string())
}

impl Relay {
    fn open(url: url::Url) -> Result<Self, String> {
        let socket = Socket::new(url, None, SILENCE, None).map_err(|cause| cause.to_string())?;
        let context =
            call::<Target::CreateBrowserContext>(&socket, json!({ "disposeOnDetach": true }))?.browser_context_id;
        let target =
            call::<Target::CreateTarget>(&socket, json!({ "url": "about:blank", "browserContextId": context }))?
                .target_id;
        call::<Target::ExposeDevToolsProtocol>(&socket, json!({ "targetId": target, "bindingName": "protocol" }))?;
        let session = call::<Target::AttachToTarget>(&socket, json!({ "targetId": target }))?.session_id.into();
        let product =
            socket.call_method_on_browser(Browser::GetVersion(None)).map_err(|cause| cause.to_string())?.product;
        let relay = Self { socket, session, product };
        relay.evaluate(RELAY).map(|_| relay)
    }

    fn evaluate(&self, expression: &str) -> Result<Value, String> {
        let method: Runtime::Evaluate =
            params(json!({ "expression": expression, "awaitPromise": true, "returnByValue": true }))?;
        let reply =
            self.socket.call_method_on_target(self.session.clone(), method).map_err(|cause| cause.to_string())?;
        reply.exception_details.map_or(Ok(reply.result.value.unwrap_or_default()), |details| Err(details.text))
    }

    fn listen(&self, router: &Router) {
        while let Ok(Value::Array(messages)) = self.evaluate("relay.take()") {
            messages.iter().for_each(|message| router.deliver(text(message).as_bytes()));
        }
        router.close();
    }

    /// Runs until the connection is dropped.
    fn forward(&self, waiting: &Receiver<Vec<u8>>) {
        while let Ok(first) = waiting.recv() {
            let batch: Value = [first]
                .into_iter()
                .chain(waiting.try_iter())
                .map(|json| String::from_utf8_lossy(&json).into_owned())
                .collect();
            if self.evaluate(&format!("relay.give({batch})")).is_err() {
                break;
            }
        }
        self.socket.shutdown();
    }
}
