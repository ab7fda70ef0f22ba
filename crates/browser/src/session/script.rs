//! The scripts that run in every frame and worker before the page's own scripts.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use fidelis_core::picture::{MAX_PIXELS, MAX_SIDE};
use serde_json::json;

use super::page::{Page, Viewport};

/// The modules that frames and workers share.
const SHARED: &str =
    concat!(include_str!("scripts/real.js"), include_str!("scripts/spy.js"), include_str!("scripts/work.js"));

/// The globals that our scripts keep for themselves, since polyfills replace them.
const KEPT_GLOBALS: &str = "Promise, Map, Set, WeakMap, WeakSet, Symbol, URL, Node, Text, Element, Range, ShadowRoot, \
    CSSStyleSheet, MutationObserver, getComputedStyle";

/// The modules that make and rebuild a recording.
const RECORDING_MODULES: &str = concat!(
    include_str!("scripts/dom.js"),
    include_str!("scripts/privacy.js"),
    include_str!("scripts/sheets.js"),
    include_str!("scripts/serialize.js"),
    include_str!("scripts/rebuild.js"),
);

const FRAME_MODULES: &str = concat!(
    include_str!("scripts/natives.js"),
    include_str!("scripts/clock.js"),
    include_str!("scripts/unrecorded.js"),
    include_str!("scripts/watch.js"),
    include_str!("scripts/pin.js"),
    include_str!("scripts/reveal.js"),
    include_str!("scripts/steps.js"),
    include_str!("scripts/storage.js"),
    include_str!("scripts/storybook.js"),
    include_str!("scripts/transient.js"),
    include_str!("scripts/boxes.js"),
    include_str!("scripts/settle.js"),
    include_str!("scripts/ignored.js"),
    include_str!("scripts/issues.js"),
    include_str!("scripts/words.js"),
    include_str!("scripts/hiding.js"),
    include_str!("scripts/main.js"),
);

static FRAME_SCRIPT: LazyLock<String> = LazyLock::new(|| bundle(&[RECORDING_MODULES, FRAME_MODULES], "install"));
static WORKER_SCRIPT: LazyLock<String> =
    LazyLock::new(|| bundle(&[include_str!("scripts/worker.js")], "installInWorker"));

/// Joins modules into one expression whose value is their function `entry`.
fn bundle(modules: &[&str], entry: &str) -> String {
    let code = fidelis_core::script::bundle([SHARED].iter().chain(modules).copied());
    format!("(() => {{'use strict';const {{{KEPT_GLOBALS}}} = globalThis;{code}return {entry}}})()")
}

/// What earlier loads of a view have shown to need stopping.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Holds {
    /// The keys of the timers that never fire, such as a carousel's.
    pub timers: Vec<String>,
    /// For some stages of the steps, the milliseconds after which all timers stop, so that a toast stays.
    pub stages: BTreeMap<String, u32>,
}

/// The source that sets up each frame of a page; see `Config` in `scripts/main.js`.
pub(super) fn for_frames(page: &Page, viewport: Viewport, holds: &Holds, scrolls_smoothly: bool) -> String {
    let tallest = (MAX_PIXELS / u64::from(viewport.width.max(1))).min(MAX_SIDE.into());
    let config = json!({
        "css": page.css(), "held": holds.timers, "holds": holds.stages, "scrollsSmoothly": scrolls_smoothly,
        "ignore": page.setting.options.ignore_selectors, "subject": page.subject(),
        "waitFor": page.wait_for(), "maxHeight": tallest, "timeout": milliseconds(page.timeout()),
        "workTimeout": milliseconds(page.work_timeout()), "steps": page.steps, "isMobile": page.is_mobile(),
        "storage": page.storage_state.origins,
    });
    format!("{}({{...{config}, script() {{{}\n}}}})", *FRAME_SCRIPT, page.script.as_deref().unwrap_or_default())
}

/// The source that sets up a worker, which waits up to `work_timeout` for each piece of work.
pub(super) fn for_workers(work_timeout: Duration) -> String {
    format!("{}({})", *WORKER_SCRIPT, milliseconds(work_timeout))
}

/// An expression for a page in another program's browser; see `scripts/guest.js`.
pub fn guest_script() -> String {
    bundle(&[RECORDING_MODULES, include_str!("scripts/guest.js")], "makeGuest") + "()"
}

/// A time as a script's timer takes it. A longer one would overflow, and fire at once.
fn milliseconds(time: Duration) -> i32 {
    time.as_millis().try_into().unwrap_or(i32::MAX)
}
