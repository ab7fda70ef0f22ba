//! The Stop hook.

use std::fs::File;

use serde_json::{Value, json};

use super::{assert_holds, drawing, suite};
use crate::support::{Ran, Scratch};

fn stop(scratch: &Scratch, event: impl ToString) -> Value {
    let input = File::open(scratch.write("event", event.to_string()).path("event")).unwrap();
    Ran::of(scratch.command(&["-C", "suite", "hook", "--max-blocks", "2"]).stdin(input)).exits(0).json()
}

#[test]
fn it_blocks_with_the_findings_until_the_check_passes() {
    let scratch = suite("");
    let blocked = stop(&scratch, json!({ "session_id": "a", "hook_event_name": "Stop" }));
    assert_eq!(blocked["decision"], "block");
    assert_holds(&blocked["reason"], "FAIL");
    assert_eq!(stop(&scratch, json!({ "session_id": "b", "hook_event_name": "AfterAgent" }))["decision"], "deny");
    assert_eq!(stop(&scratch, "no JSON")["decision"], "block");
    assert_eq!(stop(scratch.write("site/logo.svg", drawing("0")), json!({ "session_id": "a" })), json!({}));
}

#[test]
fn it_finds_the_suite_and_a_dispute_from_a_subfolder() {
    let scratch = suite("");
    scratch.write("suite/notes/deep/file", "");
    let stop = || Ran::of(scratch.command(&["hook"]).current_dir(scratch.path("suite/notes/deep"))).exits(0).json();
    assert_holds(&stop()["reason"], "FAIL");
    scratch.write("DISPUTE.md", "It is wrong.");
    assert_holds(&stop()["systemMessage"], "DISPUTE.md");
    scratch.write("site/logo.svg", drawing("0"));
    assert_eq!(stop(), json!({}));
}

#[test]
fn its_bound_holds_for_each_session_and_each_request_of_the_user() {
    let scratch = suite("");
    for (session, is_active, blocks) in
        [("a", false, true), ("a", true, true), ("../b", false, true), ("a", true, false), ("a", false, true)]
    {
        let answer = stop(&scratch, json!({ "session_id": session, "stop_hook_active": is_active }));
        assert_eq!((answer["decision"] == "block", answer["systemMessage"].is_string()), (blocks, !blocks), "{answer}");
    }
}

#[test]
fn a_changed_suite_is_no_pass_and_a_dispute_lets_the_agent_stop() {
    let scratch = suite("");
    assert_holds(&stop(scratch.write("suite/corpus/logo.svg", drawing("80")), "{}")["reason"], "logo.svg");
    assert_holds(&stop(scratch.write("DISPUTE.md", "It is wrong."), "{}")["systemMessage"], "DISPUTE.md");
}
