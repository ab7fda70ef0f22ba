//! The script that runs in every frame before the page's own scripts.

use std::sync::LazyLock;

use serde_json::Value;

/// Our side of every page.
const MODULES: &str = concat!(
    include_str!("scripts/real.js"),
    include_str!("scripts/clock.js"),
    include_str!("scripts/watch.js"),
    include_str!("scripts/pin.js"),
    include_str!("scripts/reveal.js"),
    include_str!("scripts/settle.js"),
    include_str!("scripts/issues.js"),
    include_str!("scripts/main.js"),
);

/// The modules as one script, since only that can run before a page's own. Its `install` is then called.
static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let code = MODULES.lines().filter(|line| !line.starts_with("import "));
    code.flat_map(|line| [line.trim_start_matches("export "), "\n"]).collect()
});

/// The source that installs our script with `config`. `page_script` runs once the page has loaded.
pub(super) fn source(config: &Value, page_script: &str) -> String {
    format!("(() => {{'use strict';{}return install}})()({{...{config}, script() {{{page_script}\n}}}})", *SCRIPT)
}
