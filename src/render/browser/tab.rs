//! One tab with cookies and storage of its own: calls to it, and what its events say about the page.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::connection::{Answer, Fault, Line, Message, parse, text};
use super::pool::Browser;
use super::traffic::Traffic;

/// How long a tab may take to open on a busy machine. This is no part of a view's time.
const OPEN_TIME: Duration = Duration::from_secs(60);

/// The script world of a frame other than the page's own.
pub(super) type World = i64;

pub(super) struct Tab {
    line: Line,
    context: Context,
    /// When whatever is asked of the tab fails with [`Fault::Timeout`].
    pub deadline: Instant,
    pub traffic: Traffic,
    pub page: PageState,
}

/// What events have told of the page that a tab shows.
#[derive(Default)]
pub(super) struct PageState {
    /// The id of the top frame.
    pub frame: String,
    pub is_loading: bool,
    /// How many documents the top frame has shown.
    pub navigations: u32,
    /// The address of the one that it shows, or failed to.
    pub url: String,
    /// The first error that a script of this document threw.
    pub thrown: Option<String>,
    /// The headers of its stylesheets, while the CSS domain is on.
    pub sheets: Vec<Value>,
    worlds: BTreeMap<World, String>,
}

/// A browser context, whose end closes its tab even in the middle of an endless script.
struct Context {
    browser: Arc<Browser>,
    line: Line,
    id: Value,
}

impl Drop for Context {
    fn drop(&mut self) {
        self.line.post("Target.disposeBrowserContext", json!({ "browserContextId": self.id }));
    }
}

impl Tab {
    /// Opens an empty tab. `settings` are those of its browser context.
    pub(super) fn open(browser: Arc<Browser>, mut settings: Value, traffic: Traffic) -> Answer<Self> {
        let deadline = Instant::now() + OPEN_TIME;
        let (outer, mut line) = (Line::new(&browser.connection), Line::new(&browser.connection));
        settings["disposeOnDetach"] = true.into();
        let id = outer.call("Target.createBrowserContext", settings, deadline)?["browserContextId"].take();
        let context = Context { browser, line: outer, id };
        context.line.post("Browser.setDownloadBehavior", json!({ "behavior": "deny", "browserContextId": context.id }));
        let blank = json!({ "url": "about:blank", "browserContextId": context.id });
        let target = context.line.call("Target.createTarget", blank, deadline)?["targetId"].take();
        let session =
            context.line.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }), deadline)?;
        line.join(text(&session["sessionId"]));
        for domain in ["Inspector", "Page", "Runtime", "Fetch"] {
            line.post(&format!("{domain}.enable"), json!({}));
        }
        // The browser need keep no bodies for us.
        line.post("Network.enable", json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0 }));
        let page = PageState { frame: text(&target).into(), ..PageState::default() };
        Ok(Self { line, context, deadline, traffic, page })
    }

    pub(super) fn browser(&self) -> &Browser {
        &self.context.browser
    }

    /// Calls without waiting for the reply.
    pub(super) fn post(&self, method: &str, params: Value) {
        self.line.post(method, params);
    }

    /// Calls, and serves the page until the reply comes.
    pub(super) fn call(&mut self, method: &str, params: Value) -> Answer<Value> {
        let id = self.line.post(method, params);
        loop {
            let message = self.line.receive(self.deadline)?;
            if message.id == Some(id) {
                return message.into_result();
            }
            self.handle(message)?;
        }
    }

    /// Serves the page until one message has come, or `until`.
    pub(super) fn serve(&mut self, until: Instant) -> Answer<()> {
        match self.line.receive(until.min(self.deadline)) {
            Err(Fault::Timeout) if until < self.deadline => Ok(()),
            received => self.handle(received?),
        }
    }

    /// Makes one of the calls in `page/main.js`, in the page itself.
    pub(super) fn ask<T: DeserializeOwned>(&mut self, name: &str, args: Value) -> Answer<T> {
        self.evaluate(None, name, &args)
    }

    /// The same in each frame. One that goes away meanwhile gives no answer.
    pub(super) fn ask_frames<T: DeserializeOwned>(&mut self, name: &str, args: Value) -> Answer<Vec<T>> {
        let inner = self.page.worlds.iter().filter(|(_, frame)| **frame != self.page.frame);
        let worlds: Vec<World> = inner.map(|(world, _)| *world).collect();
        let answers = worlds.into_iter().map(|world| self.evaluate(Some(world), name, &args));
        answers.filter(|answer| !matches!(answer, Err(Fault::Refused(_)))).collect()
    }

    fn evaluate<T: DeserializeOwned>(&mut self, world: Option<World>, name: &str, args: &Value) -> Answer<T> {
        let expression = format!("__fidelis.{name}(...{args})");
        let mut params = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        if let Some(world) = world {
            params["contextId"] = world.into();
        }
        let mut reply = self.call("Runtime.evaluate", params)?;
        match reply.get("exceptionDetails") {
            Some(details) => Err(Fault::Refused(describe_exception(details))),
            None => parse(reply["result"]["value"].take()),
        }
    }

    fn handle(&mut self, message: Message) -> Answer<()> {
        if let Some(id) = message.id {
            self.traffic.on_reply(&self.line, id, message.into_result().ok());
            return Ok(());
        }
        let (page, params) = (&mut self.page, &message.params);
        match message.method.as_str() {
            "Inspector.targetCrashed" | "Inspector.detached" => return Err(Fault::Crashed),
            "Page.javascriptDialogOpening" => {
                self.line.post("Page.handleJavaScriptDialog", json!({ "accept": params["type"] == "beforeunload" }));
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
                page.thrown = None;
                self.traffic.begin_document(text(&frame["loaderId"]));
            }
            "Runtime.executionContextCreated" if params["context"]["auxData"]["isDefault"] == true => {
                let (world, frame) = (params["context"]["id"].as_i64(), text(&params["context"]["auxData"]["frameId"]));
                page.worlds.extend(world.map(|world| (world, frame.into())));
            }
            "Runtime.executionContextDestroyed" => {
                page.worlds.retain(|world, _| params["executionContextId"] != *world)
            }
            "Runtime.executionContextsCleared" => page.worlds.clear(),
            "Runtime.exceptionThrown" => {
                page.thrown.get_or_insert_with(|| describe_exception(&params["exceptionDetails"]));
            }
            "CSS.styleSheetAdded" => page.sheets.push(params["header"].clone()),
            "CSS.styleSheetRemoved" => page.sheets.retain(|sheet| sheet["styleSheetId"] != params["styleSheetId"]),
            method => self.traffic.on_event(&self.line, method, params),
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
