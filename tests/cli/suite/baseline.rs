//! Ceilings: `fidelis baseline` and `check --baseline`, with the reports for CI.

use std::fs;

use super::{column, drawing, drawing_suite, orchard, page_suite, widths};

const CEILINGS: &str = "baselines/ceilings.toml";

#[test]
fn a_case_may_be_above_the_threshold_but_not_above_its_ceiling() {
    let suite = drawing_suite(&[("b", 20), ("a", 0)], "", "");
    suite.run("check --baseline").exits(1).says("it has no ceiling");
    suite.run("baseline").exits(0).says("2 added");
    let recorded = suite.read(CEILINGS);
    assert!(recorded.find("[case.\"a\"]") < recorded.find("[case.\"b\"]") && recorded.lines().count() < 12);
    suite.run("check").exits(1);
    suite.run("check --baseline").exits(0);

    suite.write("made/b.svg", drawing(40)).run("check --baseline").exits(1).says("above its ceiling");
    suite.run("baseline").exits(1).says("--force");
    assert_eq!(suite.read(CEILINGS), recorded);

    suite.write("made/b.svg", drawing(10)).run("check --baseline").exits(0);
    suite.run("baseline").exits(0).says("1 tightened, 1 unchanged");
    suite.write("made/b.svg", drawing(20)).run("check --baseline").exits(1);
    suite.run("baseline b --force").exits(0).says("1 loosened");
    assert_eq!(suite.read(CEILINGS), recorded);
}

#[test]
fn a_new_wrong_spot_fails_although_the_score_fell() {
    let suite = drawing_suite(&[("plan", 60)], "", "");
    suite.run("baseline").exits(0);
    suite.write("made/plan.svg", drawing(6).replace("r='8'", "r='0'"));
    let case = suite.run("check --baseline --json").exits(1).says("a new wrong spot").json()["cases"][0].clone();
    assert!(case["score"].as_f64().unwrap() < case["ceiling"].as_f64().unwrap());
    suite.run("baseline").exits(1);
}

#[test]
fn a_case_that_did_not_run_fails() {
    let suite = drawing_suite(&[("a", 0), ("b", 0), ("c", 0)], "", "");
    suite.run("baseline").exits(0);
    ["made/a.svg", "corpus/b.svg"].iter().for_each(|name| fs::remove_file(suite.path(name)).unwrap());
    suite.run("lock").exits(0);
    let run = suite.run("check --baseline --json").exits(1).says("did not run").json();
    assert_eq!(column(&run["cases"], "verdict"), ["fail", "fail", "pass"]);
    suite.run("check c --baseline").exits(0);
    suite.write("made/a.svg", drawing(0)).run("baseline").exits(1);
    suite.run("baseline --force").exits(0).says("1 removed");
    suite.run("check --baseline").exits(0);
}

#[test]
fn ceilings_rest_on_the_fixed_widths_and_hold_the_css_gate_too() {
    let suite = page_suite("--widths 400,1200");
    suite.write("rebuild.html", orchard("h1{word-spacing:0.02px}")).run("baseline").exits(0);
    suite.run("holdout --reveal").exits(0);
    assert_eq!(widths(&suite.run("check --baseline --json").exits(0).json()["cases"][0]), [400, 1200]);
    suite.write("rebuild.html", orchard("h1{word-spacing:0.02px}\n.lead{word-spacing:0.01px}"));
    suite.run("check --baseline").exits(1).says("Gate css");
}

#[test]
fn the_summary_says_when_one_case_was_helped_and_the_corpus_hurt() {
    let suite = drawing_suite(&[("a", 8), ("b", 0), ("<c>&", 0)], "", "");
    suite.run("baseline").exits(0);
    suite.write("made/a.svg", drawing(0)).write("made/b.svg", drawing(30)).write("made/<c>&.svg", drawing(20));
    let words = "this change helped a (-";
    suite.run("check").exits(1).says(words).says("and hurt the corpus: 2 cases worse, most of all b");
    suite.run("check --baseline --junit out/junit.xml --markdown out/summary.md --report").exits(1).says(words);

    let junit = suite.read("out/junit.xml");
    let document = roxmltree::Document::parse(&junit).unwrap();
    let failures = document.descendants().filter(|node| node.has_tag_name("failure"));
    assert_eq!(
        failures.map(|node| node.parent().unwrap().attribute("name").unwrap()).collect::<Vec<_>>(),
        ["<c>&", "b"]
    );
    assert_eq!(document.root_element().attribute("tests"), Some("3"));
    let markdown = suite.read("out/summary.md");
    assert!(
        markdown.starts_with("## fidelis FAIL") && markdown.contains(words) && markdown.contains(r"### \<c\>\&"),
        "{markdown}"
    );
    assert!(suite.read("fidelis-out/report.html").contains("data:image"));
}
