//! fidelis with real agents and clients, and a scripted model. `tests/agents/run` installs them and runs this.

#![allow(clippy::unwrap_used)]

mod codex;
mod model;
#[allow(dead_code, unused_imports, unused_macros, reason = "these tests use a part of it")]
#[path = "../cli/support.rs"]
mod support;

use std::path::PathBuf;

use serde_json::json;
use support::{Ran, Scratch, page};

/// A path among the programs that `tests/agents/run` installed.
fn tool(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("FIDELIS_AGENT_TOOLS").expect("run these tests with tests/agents/run")).join(path)
}

/// A suite of one live page, whose candidate in `site/` has its paragraph 30px too far right.
fn suite() -> Scratch {
    let scratch = Scratch::new();
    let page = |css| page("<p>Medlars are eaten after the first frost.</p>", css);
    scratch.write("original.html", page("")).write("site/index.html", page("p{margin-left:30px}"));
    scratch.run("init original.html site/index.html --widths 400,480").exits(0);
    scratch
}

#[test]
fn a_real_mcp_client_receives_text_and_a_picture() {
    let scratch = suite();
    // Node looks for packages from the script's own folder.
    scratch.copy("tests/agents/client.mjs", "client/client.mjs");
    std::os::unix::fs::symlink(tool("node_modules"), scratch.path("client/node_modules")).unwrap();
    let seen = Ran::of(scratch.program("node").args(["client/client.mjs", support::PROGRAM])).exits(0).json();
    assert_eq!(seen["tools"], json!(["check", "compare", "fix", "inspect"]));
    for result in [&seen["check"], &seen["inspect"]] {
        assert!(result[0]["text"].as_str().unwrap().contains("30px"), "{result}");
        assert_eq!(result[1]["mimeType"], "image/png");
        assert!(result[1]["data"].as_str().unwrap().starts_with(model::PNG_IN_BASE64));
    }
}

#[test]
fn the_real_zeroshot_validates_the_export() {
    let (scratch, state) = (suite(), Scratch::new());
    Ran::of(scratch.program("git").args(["init", "-q"])).exits(0);
    let validate = || {
        let mut zeroshot = scratch.program(tool("python/zeroshot/_bin/zeroshot").to_str().unwrap());
        zeroshot.env("HOME", state.path("")).env("ZEROSHOT_STATE_DIR", state.path("state"));
        zeroshot.args(["run", "--title", "fidelis", "--validate-only", "--graph", "out/graph.json"]);
        Ran::of(zeroshot.args(["--runtime-config", "out/runtime.json", "--input", "out/input.json"]))
    };
    for flags in [
        "",
        "--harness claude --model small --max-rounds 50 --task 'Be \"brief\".'",
        "--harness copilot",
        "--harness pi",
    ] {
        scratch.run(&format!("export zeroshot --out out {flags}")).exits(0);
        assert_eq!(validate().exits(0).json(), json!({ "valid": true }));
    }
    scratch.edit("out/runtime.json", "\"check\"", "\"other\"");
    assert_ne!(validate().code, Some(0), "zeroshot must be able to refuse");
}
