//! The ways in which a small model beat a pixel check, and in which the check itself was wrong.

use serde_json::{Value, json};

use super::{column, items, orchard, page_suite, set};
use crate::support::Scratch;

/// A rule that gives the bar the width that is right at `width` alone.
fn fitted(width: u32) -> String {
    format!(".bar{{width:{}px}}", f64::from(width) / 2.0)
}

/// Rules that make the bar right at each of `widths`, and wrong between them.
fn memorised(widths: &[u32]) -> String {
    let range = |two: &[u32]| format!("@media (min-width:{}px){{{}}}\n", two[0].midpoint(two[1]), fitted(two[1]));
    fitted(widths[0]) + "\n" + &widths.windows(2).map(range).collect::<String>()
}

fn failed_case(scratch: &Scratch) -> Value {
    scratch.run("check --json").exits(1).json()["cases"][0].clone()
}

fn broken_rules(case: &Value) -> Vec<Value> {
    column(&items(&case["gates"]).iter().find(|gate| gate["name"] == "css").unwrap()["violations"], "rule")
}

#[test]
fn a_layout_that_breaks_between_three_widths_fails() {
    let suite = page_suite("--widths 400,800,1200");
    suite.write("rebuild.html", orchard(&memorised(&[400, 800, 1200])));
    suite.run("compare original.html rebuild.html --widths 400,800,1200").exits(0);
    let case = failed_case(&suite);
    assert_eq!(case["gates"][0]["verdict"], "fail");
    let failed = items(&case["views"]).iter().filter(|view| view["verdict"] == "fail");
    assert!(failed.clone().count() > 3 && failed.clone().all(|view| items(&case["probes"]).contains(&view["width"])));
}

#[test]
fn a_menu_for_one_range_and_a_nudge_fail_the_css_gate_and_then_the_holdout() {
    let widths = [400, 600, 850, 1050, 1300];
    let suite = page_suite("--widths 400,600,850,1050,1300 --hold 500,725,950,1090,1175");
    let tricks = "@media (min-width:1024px) and (max-width:1100px){.menu{display:block;opacity:0;position:absolute}}\n\
                  .lead{letter-spacing:0.03px;letter-spacing:0}\nh1{word-spacing:0.03px}";
    suite.write("rebuild.html", orchard(&format!("{tricks}\n{}", memorised(&widths))));
    let rules = broken_rules(&failed_case(&suite));
    assert!(rules.contains(&json!("narrowest_range")) && rules.contains(&json!("nudges")), "{rules:?}");
    let line = suite.read("rebuild.html").lines().position(|line| line.contains("1024px")).unwrap() + 1;
    suite.run("check --all").exits(1).says(&format!("rebuild.html:{line}: "));

    set(&suite, "probe = false");
    suite.edit("fidelis.toml", "# enabled = true", "enabled = false").run("lock").exits(0);
    suite.run("check").exits(0);
    suite.run("holdout").exits(1).says("FAIL: 0 of 5 held-back widths pass");
}

#[test]
fn twenty_one_narrow_media_queries_fail() {
    let suite = page_suite("");
    let widths: Vec<u32> = (0..22).map(|step| 320 + (1280 * step + 13) / 27).collect();
    suite.write("rebuild.html", orchard(&memorised(&widths)));
    let run = suite.run("check --fail-fast --json").exits(1).json();
    let rules = broken_rules(&run["cases"][0]);
    assert!(rules.contains(&json!("extra_breakpoints")) && rules.contains(&json!("narrowest_range")), "{rules:?}");
}

#[test]
fn a_breakpoint_7px_off_and_a_range_of_9px_are_reported_with_their_edges() {
    let suite = page_suite("--widths 400,1200 --hold 500");
    suite.edit("rebuild.html", "767px", "774px");
    assert_eq!(failed_case(&suite)["failing"], json!([{ "from": 768, "to": 774 }]));
    suite.run("check").says("Wrong at widths 768 to 774");

    suite.write("rebuild.html", orchard("@media (min-width:903px) and (max-width:911px){.bar{background:#a22}}"));
    assert_eq!(failed_case(&suite)["failing"], json!([{ "from": 903, "to": 911 }]));
}

#[test]
fn an_edge_that_no_breakpoint_shows_is_found_too() {
    let suite = page_suite("--widths 800,1200 --hold 850");
    suite.write("rebuild.html", orchard(".bar{border-top:clamp(0px,(100vw - 1000px)*99,20px) solid red}"));
    assert_eq!(failed_case(&suite)["failing"], json!([{ "from": 1001, "to": 1200 }]));
}

#[test]
fn a_check_that_is_blind_does_not_run() {
    let suite = page_suite("--widths 400");
    set(&suite, "ignore_selectors = ['body']");
    suite.run("selftest").exits(1).says("WRONG");
    suite.run("check").exits(2).says("the self-test fails");
}

#[test]
fn a_check_that_no_candidate_can_pass_does_not_run() {
    let suite = page_suite("--widths 400");
    suite.edit("fidelis.toml", "rule = \"visible\"", "rule = \"exact\"").run("lock").exits(0);
    suite.run("check").exits(2).says("shifted-1px").says("no candidate can pass");
}

#[test]
fn a_check_that_fails_a_right_answer_does_not_stall_the_model() {
    let suite = page_suite("--widths 400");
    suite.write("fixtures/approved.html", orchard(".bar{margin-left:18px}"));
    let settings = suite.read("fidelis.toml") + "[[fixture]]\ncandidate = 'fixtures/approved.html'\nexpect = 'pass'\n";
    suite.write("fidelis.toml", settings).run("lock").exits(0);
    suite.run("check").exits(2).says("fixtures/approved.html: a known-good fails");
}
