//! The scripts that run in every frame and worker before the page's own scripts.

use std::sync::LazyLock;
use std::time::Duration;

use serde_json::Value;

/// The modules that frames and workers share.
const SHARED: &str =
    concat!(include_str!("scripts/real.js"), include_str!("scripts/spy.js"), include_str!("scripts/work.js"));

const FRAME_MODULES: &str = concat!(
    include_str!("scripts/clock.js"),
    include_str!("scripts/watch.js"),
    include_str!("scripts/pin.js"),
    include_str!("scripts/reveal.js"),
    include_str!("scripts/settle.js"),
    include_str!("scripts/ignored.js"),
    include_str!("scripts/issues.js"),
    include_str!("scripts/main.js"),
);

static FRAME_SCRIPT: LazyLock<String> = LazyLock::new(|| bundle(FRAME_MODULES, "install"));
static WORKER_SCRIPT: LazyLock<String> = LazyLock::new(|| bundle(include_str!("scripts/worker.js"), "installInWorker"));

/// Joins modules into one expression whose value is their function `entry`. Only a classic script can run before a
/// page's own, so the imports and exports are dropped.
fn bundle(modules: &str, entry: &str) -> String {
    let lines = SHARED.lines().chain(modules.lines()).filter(|line| !line.starts_with("import "));
    let code: String = lines.flat_map(|line| [line.trim_start_matches("export "), "\n"]).collect();
    format!("(() => {{'use strict';{code}return {entry}}})()")
}

/// The source that sets up a frame with `config`. `page_script` runs once the page has loaded.
pub(super) fn for_frames(config: &Value, page_script: &str) -> String {
    format!("{}({{...{config}, script() {{{page_script}\n}}}})", *FRAME_SCRIPT)
}

/// The source that sets up a worker, which waits up to `work_timeout` for each piece of work.
pub(super) fn for_workers(work_timeout: Duration) -> String {
    format!("{}({})", *WORKER_SCRIPT, milliseconds(work_timeout))
}

/// A time as a script's timer takes it. A longer one would overflow, and fire at once.
pub(super) fn milliseconds(time: Duration) -> i32 {
    time.as_millis().try_into().unwrap_or(i32::MAX)
}
