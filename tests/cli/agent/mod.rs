//! The loop and its helpers, with scripts as builders. Most suites here hold one small drawing, so no browser starts.

mod costs;
mod hook;
mod isolation;
mod keeping;
mod mcp;
mod outcomes;
mod reviewers;
mod rounds;
mod settings;

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{Ran, Scratch, page};

/// A drawing whose red block is `offset` pixels too far right.
fn drawing(offset: &str) -> String {
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='240' height='120'><rect width='240' height='120' fill='white'/>\
         <rect x='10' y='10' width='220' height='20' fill='navy'/><circle cx='210' cy='80' r='18' fill='green'/>\
         <rect x='10' y='50' width='90' height='60' fill='red' transform='translate({offset})'/></svg>"
    )
}

/// The settings of a suite in `suite/`, whose one case has its candidate in `site/`.
const CASE: &str = "[[case]]\nname = 'logo'\nreference = 'corpus/logo.svg'\ncandidate = '../site/logo.svg'\n";
/// A second case, which is held back.
const HELD: &str = "[[case]]\nname = 'unseen'\nreference = 'holdout/unseen.svg'\ncandidate = '../site/other.svg'\n";

/// A locked suite with `more` settings, and a candidate that is 80px off. In `site/`, `sh ../draw N` makes that N.
fn suite(more: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("suite/fidelis.toml", format!("{CASE}{more}")).write("suite/LOOP.md", "Draw the logo.\n");
    scratch.write("suite/corpus/logo.svg", drawing("0")).write("site/logo.svg", drawing("80"));
    scratch.write("draw", format!("echo \"{}\" >\"${{2:-logo.svg}}\"", drawing("$1")));
    if more.contains(HELD) {
        scratch.write("suite/holdout/unseen.svg", drawing("0"));
    }
    scratch.run("-C suite lock").exits(0);
    scratch
}

/// A suite in the scratch folder itself, whose page in `site/` has one margin wrong.
fn page_suite() -> Scratch {
    let scratch = Scratch::new();
    let with = |margin: u32| page("<p>Figs</p>", &format!("p{{margin-top:{margin}px}}"));
    scratch.write("original.html", with(8)).write("site/index.html", with(40));
    scratch.run("init original.html site/index.html --widths 320,400 --height 300").exits(0);
    scratch
}

/// A builder that draws with the next of these offsets each round.
fn steps(offsets: &str) -> String {
    format!("set -- {offsets}; shift $((FIDELIS_ROUND - 1)); sh ../draw $1")
}

fn loop_command(scratch: &Scratch, builder: &str, flags: &str) -> Command {
    let mut command = scratch.command(&["-C", "suite", "loop", "--json", "--workspace", "site"]);
    command.args(["--agent-command", builder]).args(shlex::split(flags).unwrap());
    command
}

/// Runs a loop, and gives its ledger once the outcome and the exit code are as expected.
#[track_caller]
fn ends_as(outcome: &str, scratch: &Scratch, builder: &str, flags: &str) -> Value {
    ledger(outcome, Ran::of(&mut loop_command(scratch, builder, flags)))
}

#[track_caller]
fn ledger(outcome: &str, ran: Ran) -> Value {
    assert_eq!(ran.json()["outcome"], outcome, "\n{}{}", ran.stdout, ran.stderr);
    ran.exits(i32::from(outcome != "converged")).json()
}

/// What `pointer` leads to in each item of a list.
fn each(list: &Value, pointer: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
}

#[track_caller]
fn assert_holds(text: &Value, part: &str) {
    assert!(text.as_str().is_some_and(|text| text.contains(part)), "no {part:?} in {text}");
}

#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}
