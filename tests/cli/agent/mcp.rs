//! The MCP server, spoken to line by line. tests/agents has a real client.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use base64::Engine;
use serde_json::{Value, json};

use super::{HELD, assert_holds, drawing, each, suite, wait_until};
use crate::support::{Scratch, page};

struct Session {
    server: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Session {
    fn new(scratch: &Scratch, folder: &str) -> Self {
        let mut command = scratch.command(&["-C", folder, "mcp"]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut session = Self { server, answers };
        let client = json!({ "name": "test", "version": "1" });
        session.ask("initialize", json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }));
        session.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        session
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = fastrand::u32(..);
        self.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        std::iter::repeat_with(|| self.next()).find(|message| message["id"] == id).unwrap()["result"].take()
    }

    fn next(&mut self) -> Value {
        self.answers.next().unwrap().unwrap().parse().unwrap()
    }

    fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({ "name": name, "arguments": arguments }))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        assert!(self.server.wait().unwrap().success() || std::thread::panicking());
    }
}

#[test]
fn every_tool_answers_with_text_and_a_picture() {
    let scratch = suite("");
    scratch.write("site/logo.svg", drawing("12")).write("plain.svg", drawing("0"));
    let mut session = Session::new(&scratch, "suite");
    assert_eq!(
        each(&session.ask("tools/list", json!({}))["tools"], "/name"),
        json!(["check", "compare", "fix", "inspect"])
    );
    for (tool, arguments) in [
        ("check", json!({})),
        ("compare", json!({ "reference": "plain.svg", "candidate": "site/logo.svg" })),
        ("inspect", json!({})),
        ("inspect", json!({ "case": "logo", "region": "0,40,130,80" })),
    ] {
        let result = session.call(tool, arguments);
        assert_holds(&result["content"][0]["text"], "12px");
        let png = base64::prelude::BASE64_STANDARD.decode(result["content"][1]["data"].as_str().unwrap()).unwrap();
        assert!(image::load_from_memory(&png).unwrap().width() > 100);
        assert_eq!((&result["isError"], &result["structuredContent"]), (&json!(false), &Value::Null));
    }
    scratch.write("site/logo.svg", drawing("0"));
    assert_holds(&session.call("check", json!({}))["content"][0]["text"], "PASS");
}

#[test]
fn only_the_tool_that_runs_no_commands_claims_to_be_read_only() {
    let tools = Session::new(&suite(""), "suite").ask("tools/list", json!({}));
    assert_eq!(each(&tools["tools"], "/annotations/readOnlyHint"), json!([false, true, false, false]));
}

#[test]
fn a_long_call_reports_progress_and_cancelling_it_frees_the_server() {
    let scratch = suite("[[gate]]\nname = 'slow'\ncommand = '[ -f ../began ] || { touch ../began; sleep 6000; }'\n");
    scratch.write("site/logo.svg", drawing("0"));
    let mut session = Session::new(&scratch, "suite");
    let params = json!({ "name": "check", "arguments": {}, "_meta": { "progressToken": "p" } });
    session.send(json!({ "jsonrpc": "2.0", "id": "slow", "method": "tools/call", "params": params }));
    let [first, second] = [(); 2].map(|()| session.next()["params"].take());
    assert_eq!([&first["progressToken"], &second["progressToken"]], ["p", "p"]);
    assert!(first["progress"].as_f64().unwrap() < second["progress"].as_f64().unwrap());

    wait_until(|| scratch.path("began").exists());
    session.send(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": "slow" } }));
    assert_holds(&session.call("check", json!({}))["content"][0]["text"], "PASS");
}

#[test]
fn no_tool_shows_the_holdout() {
    let scratch = suite(HELD);
    std::os::unix::fs::symlink("../suite/holdout/unseen.svg", scratch.path("site/link.svg")).unwrap();
    let mut session = Session::new(&scratch, "suite");
    let url = format!("file://{}", scratch.path("suite/holdout/unseen.svg").display());
    let paths = ["suite/holdout/unseen.svg", "site/../suite/holdout", "site/link.svg", "suite/corpus/logo.svg", &url];
    let compared = paths.map(|path| ("compare", json!({ "reference": "site/logo.svg", "candidate": path })));
    let named = [("check", json!({ "cases": ["unseen"] })), ("inspect", json!({ "case": "unseen" }))];
    for (tool, arguments) in compared.into_iter().chain(named) {
        let result = session.call(tool, arguments);
        assert_eq!(
            (&result["isError"], each(&result["content"], "/type")),
            (&json!(true), json!(["text"])),
            "{result}"
        );
    }
    assert!(!session.call("check", json!({}))["content"][0].to_string().contains("unseen"));
}

#[test]
fn a_page_is_inspected_only_at_widths_that_the_check_shows() {
    let scratch = Scratch::new();
    scratch
        .write("original.html", page("<p>Figs</p>", ""))
        .write("site/index.html", page("<p>Figs</p>", "p{color:red}"));
    scratch.run("init original.html site/index.html --widths 320,400").exits(0);
    let mut session = Session::new(&scratch, ".");
    assert_eq!(each(&session.call("inspect", json!({ "width": 400 }))["content"], "/type"), json!(["text", "image"]));
    assert_holds(&session.call("inspect", json!({ "width": 3000 }))["content"][0]["text"], "showed no such view");
}

#[test]
fn fix_edits_the_candidate_unless_it_is_a_dry_run() {
    let scratch = super::page_suite();
    let mut session = Session::new(&scratch, ".");
    for (is_dry, margin) in [(true, "40px"), (false, "8px")] {
        assert_holds(&session.call("fix", json!({ "dry_run": is_dry }))["content"][0]["text"], "+p{margin-top:8px}");
        assert!(scratch.read("site/index.html").contains(margin));
    }
    assert_holds(&session.call("check", json!({}))["content"][0]["text"], "PASS");
}
