//! One tab with its own cookies and storage: sends calls to it, and follows the page's state through its events.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::workers::Workers;
use crate::chromium::{Browser, BrowserError, BrowserResult, CdpSession, Message, parse, text};
use crate::net::Traffic;

/// How long a tab may take to open on a busy machine. This is no part of a view's time.
const OPEN_TIME: Duration = Duration::from_secs(60);

/// The id of a frame's JavaScript execution context.
pub type ScriptContextId = i64;

/// The answers of the documents around a frame, from the inside out, each with its context. The top one has none.
pub type FrameChain<T> = Vec<(Option<ScriptContextId>, T)>;

pub struct Tab {
    cdp: CdpSession,
    context: Context,
    /// When whatever is asked of the tab fails with [`BrowserError::Timeout`].
    pub deadline: Instant,
    pub traffic: Traffic,
    pub page: PageState,
    workers: Workers,
    /// Whether the tab's process has died. The browser says so once, and then leaves every call unanswered.
    has_crashed: bool,
}

/// The state of a tab's page, according to its events.
#[derive(Default)]
pub struct PageState {
    /// The id of the top frame.
    pub frame: String,
    pub is_loading: bool,
    /// How many documents the top frame has shown.
    pub navigations: u32,
    /// The address of the current document, or of the one that failed to load.
    pub url: String,
    /// The first error that a script of this document threw.
    pub thrown: Option<String>,
    /// Whether a worker of this document was still busy when we stopped waiting for it.
    pub has_busy_worker: bool,
    /// The headers of its stylesheets, while the CSS domain is on.
    pub sheets: Vec<Value>,
    /// The frame of each context, and the parent of each child frame.
    script_contexts: BTreeMap<ScriptContextId, String>,
    parent_frames: BTreeMap<String, String>,
}

/// A browser context. Disposing of it closes its tab even in the middle of an endless script.
struct Context {
    browser: Arc<Browser>,
    cdp: CdpSession,
    id: Value,
}

impl Drop for Context {
    fn drop(&mut self) {
        self.cdp.post("Target.disposeBrowserContext", json!({ "browserContextId": self.id }));
    }
}

impl Tab {
    /// Opens an empty tab. `settings` are those of its browser context.
    pub fn open(
        browser: Arc<Browser>,
        mut settings: Value,
        traffic: Traffic,
        worker_script: String,
    ) -> BrowserResult<Self> {
        let deadline = Instant::now() + OPEN_TIME;
        let (outer, mut cdp) = (CdpSession::new(&browser.connection), CdpSession::new(&browser.connection));
        settings["disposeOnDetach"] = true.into();
        let id = outer.call("Target.createBrowserContext", settings, deadline)?["browserContextId"].take();
        let context = Context { browser, cdp: outer, id };
        context.cdp.post("Browser.setDownloadBehavior", json!({ "behavior": "deny", "browserContextId": context.id }));
        let blank = json!({ "url": "about:blank", "browserContextId": context.id });
        let target = context.cdp.call("Target.createTarget", blank, deadline)?["targetId"].take();
        let session =
            context.cdp.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }), deadline)?;
        cdp.join(text(&session["sessionId"]));
        for domain in ["Inspector", "Page", "Runtime", "Fetch"] {
            cdp.post(&format!("{domain}.enable"), json!({}));
        }
        // Bodies are read through `Fetch`, so the `Network` domain need not buffer them.
        cdp.post("Network.enable", json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0 }));
        let page = PageState { frame: text(&target).into(), ..PageState::default() };
        let workers = Workers::watch(&cdp, worker_script);
        Ok(Self { cdp, context, deadline, traffic, page, workers, has_crashed: false })
    }

    pub fn browser(&self) -> &Browser {
        &self.context.browser
    }

    /// Calls without waiting for the reply.
    pub fn post(&self, method: &str, params: Value) {
        self.cdp.post(method, params);
    }

    /// Calls, and serves the page until the reply comes.
    pub fn call(&mut self, method: &str, params: Value) -> BrowserResult<Value> {
        let id = self.cdp.post(method, params);
        loop {
            let message = self.receive(self.deadline)?;
            if message.id == Some(id) {
                return message.into_result();
            }
            self.handle(message)?;
        }
    }

    /// Serves the page until one message has come, or `until`.
    pub fn serve(&mut self, until: Instant) -> BrowserResult<()> {
        match self.receive(until.min(self.deadline)) {
            Err(BrowserError::Timeout) if until < self.deadline => Ok(()),
            received => self.handle(received?),
        }
    }

    fn receive(&self, until: Instant) -> BrowserResult<Message> {
        if self.has_crashed { Err(BrowserError::Crashed) } else { self.cdp.receive(until) }
    }

    /// Serves the page until all of its workers are idle, or for `limit`.
    pub fn await_workers(&mut self, limit: Duration) -> BrowserResult<()> {
        let until = Instant::now() + limit;
        self.workers.ask(&self.cdp);
        while self.workers.are_busy() && Instant::now() < until {
            self.serve(until)?;
        }
        self.page.has_busy_worker |= self.workers.are_busy();
        self.workers.give_up();
        Ok(())
    }

    /// Makes one of the calls in `scripts/main.js`, in the page itself.
    pub fn call_script<T: DeserializeOwned>(&mut self, name: &str, args: Value) -> BrowserResult<T> {
        self.call_script_in(None, name, args)
    }

    /// The same in a child frame, if there is a `context_id`.
    pub fn call_script_in<T: DeserializeOwned>(
        &mut self,
        context_id: Option<ScriptContextId>,
        name: &str,
        args: Value,
    ) -> BrowserResult<T> {
        self.evaluate_in(context_id, &format!("__fidelis.{name}(...{args})"))
    }

    /// Makes the call in each child frame. A frame that is removed meanwhile is left out of the results.
    pub fn call_in_frames<T: DeserializeOwned>(&mut self, name: &str, args: Value) -> BrowserResult<Vec<T>> {
        Ok(self.call_in_each_frame(name, args)?.into_iter().map(|(_, answer)| answer).collect())
    }

    /// The same, with the context that gave each answer.
    pub fn call_in_each_frame<T: DeserializeOwned>(
        &mut self,
        name: &str,
        args: Value,
    ) -> BrowserResult<Vec<(ScriptContextId, T)>> {
        let inner = self.page.script_contexts.iter().filter(|(_, frame)| **frame != self.page.frame);
        let script_contexts: Vec<ScriptContextId> = inner.map(|(context_id, _)| *context_id).collect();
        let answers = script_contexts
            .into_iter()
            .map(|context_id| Ok((context_id, self.call_script_in(Some(context_id), name, args.clone())?)));
        answers.filter(|answer| !matches!(answer, Err(BrowserError::Refused(_)))).collect()
    }

    /// Makes a call in each document around a frame, with the element that holds the next document as its argument.
    pub fn call_with_frame_owners<T: DeserializeOwned>(
        &mut self,
        context_id: ScriptContextId,
        name: &str,
    ) -> BrowserResult<FrameChain<T>> {
        let (mut frame, mut chain) = (self.page.script_contexts.get(&context_id).cloned(), Vec::new());
        while let Some(parent) = frame.as_ref().and_then(|frame| self.page.parent_frames.get(frame)).cloned() {
            let context_id = self.page.script_contexts.iter().rfind(|(_, frame)| **frame == parent).map(|(id, _)| *id);
            let owner = self.call("DOM.getFrameOwner", json!({ "frameId": frame }))?;
            let node = json!({ "backendNodeId": owner["backendNodeId"], "executionContextId": context_id });
            let element = self.call("DOM.resolveNode", node)?["object"]["objectId"].take();
            let function = format!("function () {{ return __fidelis.{name}(this) }}");
            let params = json!({ "objectId": element, "functionDeclaration": function, "returnByValue": true });
            let answer = parse(self.call("Runtime.callFunctionOn", params)?["result"]["value"].take())?;
            chain.push((context_id.filter(|_| parent != self.page.frame), answer));
            frame = Some(parent);
        }
        Ok(chain)
    }

    /// Evaluates a JavaScript expression in the top frame, awaiting its promise. If it changes a settled page, settle
    /// the page again before capturing it.
    pub fn evaluate<T: DeserializeOwned>(&mut self, expression: &str) -> BrowserResult<T> {
        self.evaluate_in(None, expression)
    }

    fn evaluate_in<T: DeserializeOwned>(
        &mut self,
        context_id: Option<ScriptContextId>,
        expression: &str,
    ) -> BrowserResult<T> {
        let mut params = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        if let Some(context_id) = context_id {
            params["contextId"] = context_id.into();
        }
        let mut reply = self.call("Runtime.evaluate", params)?;
        match reply.get("exceptionDetails") {
            Some(details) => Err(BrowserError::Refused(describe_exception(details))),
            None => parse(reply["result"]["value"].take()),
        }
    }

    fn handle(&mut self, message: Message) -> BrowserResult<()> {
        if let Some(id) = message.id {
            self.workers.on_reply(id);
            self.traffic.on_reply(&self.cdp, id, message.into_result().ok());
            return Ok(());
        }
        if !self.cdp.is_own(&message) {
            self.workers.on_event(&self.cdp, &message);
            return Ok(());
        }
        let (page, params) = (&mut self.page, &message.params);
        match message.method.as_str() {
            "Inspector.targetCrashed" | "Inspector.detached" => {
                self.has_crashed = true;
                return Err(BrowserError::Crashed);
            }
            "Target.attachedToTarget" => Workers::on_attached(&mut self.cdp, text(&params["sessionId"])),
            "Target.detachedFromTarget" => self.workers.on_detached(text(&params["sessionId"])),
            "Page.javascriptDialogOpening" => {
                self.cdp.post("Page.handleJavaScriptDialog", json!({ "accept": params["type"] == "beforeunload" }));
            }
            "Page.frameStartedLoading" | "Page.frameRequestedNavigation" if params["frameId"] == page.frame => {
                page.is_loading |= message.method == "Page.frameStartedLoading"
                    || text(&params["url"]).starts_with("http") && params["disposition"] == "currentTab";
            }
            "Page.frameStoppedLoading" if params["frameId"] == page.frame => page.is_loading = false,
            "Page.frameNavigated" if params["frame"]["id"] == page.frame => {
                let frame = &params["frame"];
                page.navigations += 1;
                page.url = text(frame.get("unreachableUrl").unwrap_or(&frame["url"])).into();
                (page.thrown, page.has_busy_worker) = (None, false);
                self.traffic.begin_document(text(&frame["loaderId"]));
            }
            "Runtime.executionContextCreated" if params["context"]["auxData"]["isDefault"] == true => {
                let (context_id, frame) =
                    (params["context"]["id"].as_i64(), text(&params["context"]["auxData"]["frameId"]));
                page.script_contexts.extend(context_id.map(|context_id| (context_id, frame.into())));
            }
            "Runtime.executionContextDestroyed" => {
                page.script_contexts.retain(|context_id, _| params["executionContextId"] != *context_id)
            }
            "Page.frameAttached" => {
                page.parent_frames.insert(text(&params["frameId"]).into(), text(&params["parentFrameId"]).into());
            }
            "Runtime.executionContextsCleared" => page.script_contexts.clear(),
            "Runtime.exceptionThrown" => {
                page.thrown.get_or_insert_with(|| describe_exception(&params["exceptionDetails"]));
            }
            "CSS.styleSheetAdded" => page.sheets.push(params["header"].clone()),
            "CSS.styleSheetRemoved" => page.sheets.retain(|sheet| sheet["styleSheetId"] != params["styleSheetId"]),
            method => self.traffic.on_event(&self.cdp, method, params),
        }
        Ok(())
    }
}

/// The first line of what a script threw.
fn describe_exception(details: &Value) -> String {
    let words = [&details["exception"]["description"], &details["exception"]["value"], &details["text"]];
    let words = words.into_iter().find_map(Value::as_str).unwrap_or_default();
    words.lines().next().unwrap_or_default().chars().take(160).collect()
}
