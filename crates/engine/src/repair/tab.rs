//! A tab in which edits are tried: the calls into `page.js`.

use fidelis_core::error::{Error, Result};
use fidelis_source::LivePage;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const MODULES: [&str; 4] =
    [include_str!("classes.js"), include_str!("rules.js"), include_str!("gauges.js"), include_str!("page.js")];

pub(super) struct Tab {
    pub page: Box<dyn LivePage>,
}

impl Tab {
    pub(super) fn new(mut page: Box<dyn LivePage>) -> Result<Self> {
        let ((subject, part), code) = (page.subject(), fidelis_core::script::bundle(MODULES));
        let view = json!({ "subject": subject, "part": part });
        page.evaluate(&format!(
            "void (globalThis.__fidelisTrials = (() => {{'use strict';{code}\nreturn makeTrials}})()({view}))"
        ))?;
        Ok(Self { page })
    }

    /// Calls one of the functions that `makeTrials` returns, with a list of arguments.
    pub(super) fn call<T: DeserializeOwned>(&mut self, name: &str, args: Value) -> Result<T> {
        let answer = self.page.evaluate(&format!("__fidelisTrials.{name}(...{args})"))?;
        serde_json::from_value(answer).map_err(|cause| Error::render("a trial", cause))
    }
}

/// `work` on each input, each on a thread of its own, since it mostly waits for the browser.
pub(super) fn in_parallel<T: Send, R: Send>(
    inputs: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = inputs.into_iter().map(|input| scope.spawn(|| work(input))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
