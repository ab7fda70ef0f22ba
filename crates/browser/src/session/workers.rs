//! The dedicated workers of a tab. The page's clock moves only while all of them are idle.

use std::collections::BTreeMap;

use serde_json::json;

use crate::chromium::{CdpSession, Message};

/// The running workers, and which of them have yet to report that they are idle.
pub(super) struct Workers {
    /// What runs in a worker before its own script; see `scripts/worker.js`.
    script: String,
    /// By session: the id of the call that the worker answers once it is idle.
    awaited: BTreeMap<String, Option<u32>>,
}

impl Workers {
    /// Has the browser attach to each new worker of the tab, and pause it until our script is in place.
    pub(super) fn watch(cdp: &CdpSession, script: String) -> Self {
        let params = json!({
            "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{ "type": "worker" }],
        });
        cdp.post("Target.setAutoAttach", params);
        Self { script, awaited: BTreeMap::new() }
    }

    /// A worker that has only just started lacks timers and other APIs that our script needs. So it runs on to a
    /// breakpoint before its own first statement.
    pub(super) fn on_attached(cdp: &mut CdpSession, session: &str) {
        cdp.follow(session);
        let breakpoint = json!({ "instrumentation": "beforeScriptExecution" });
        cdp.post_to(Some(session), "Debugger.enable", json!({}));
        cdp.post_to(Some(session), "Debugger.setInstrumentationBreakpoint", breakpoint);
        cdp.post_to(Some(session), "Runtime.runIfWaitingForDebugger", json!({}));
    }

    /// Handles an event from a worker's own session. Disabling the debugger resumes the worker.
    pub(super) fn on_event(&mut self, cdp: &CdpSession, event: &Message) {
        if event.method == "Debugger.paused" {
            cdp.post_to(Some(&event.session_id), "Runtime.evaluate", json!({ "expression": self.script }));
            cdp.post_to(Some(&event.session_id), "Debugger.disable", json!({}));
            self.awaited.insert(event.session_id.clone(), None);
        }
    }

    pub(super) fn on_detached(&mut self, session: &str) {
        self.awaited.remove(session);
    }

    pub(super) fn on_reply(&mut self, id: u32) {
        self.awaited.values_mut().filter(|call| **call == Some(id)).for_each(|call| *call = None);
    }

    /// Asks each worker to answer once it is idle. A worker in the middle of a computation answers after it.
    pub(super) fn ask(&mut self, cdp: &CdpSession) {
        for (session, call) in &mut self.awaited {
            let params = json!({ "expression": "__fidelis.idle()", "awaitPromise": true });
            *call = Some(cdp.post_to(Some(session), "Runtime.evaluate", params));
        }
    }

    pub(super) fn are_busy(&self) -> bool {
        self.awaited.values().any(Option::is_some)
    }

    /// Stops waiting, now and later, for the workers that have not answered.
    pub(super) fn give_up(&mut self) {
        self.awaited.retain(|_, call| call.is_none());
    }
}
