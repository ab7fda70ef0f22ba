//! `fidelis selftest`, and the check's refusal to run without it.

use std::fs;

use serde_json::{Value, json};

use super::{column, drawing, drawing_suite, files, items};
use crate::support::{Scratch, page};

const PHOTO: &str = "<svg xmlns='http://www.w3.org/2000/svg' width='160' height='90'><linearGradient id='g'>\
                     <stop stop-color='#e80'/><stop offset='1' stop-color='#046'/></linearGradient>\
                     <rect width='160' height='90' fill='url(#g)'/></svg>";

/// Each fixture's name with what the check made of it.
fn outcomes(run: &Value) -> Value {
    let fixtures = column(&run["cases"], "fixture");
    fixtures.iter().map(|fixture| (fixture["name"].as_str().unwrap(), fixture["actual"].clone())).collect()
}

#[test]
fn every_fixture_is_made_from_a_page_and_from_its_screenshot() {
    let scratch = Scratch::new();
    let body =
        "<p>Sixteen rows of late winter apples.</p><p><img src=photo.svg></p><div class=dot></div><main></main><hr>";
    let css = ".dot{margin:24px;width:16px;height:16px;background:#c21}main{margin:24px;height:40px;background:#135}\
               hr{margin:24px;border:0;border-top:1px solid #888}";
    scratch.write("page.html", page(body, css)).write("photo.svg", PHOTO);
    scratch.run("render page.html --widths 400 --height 400 --out shots").exits(0);
    for (suite, reference) in [("live", "page.html --widths 400"), ("still", "shots/400.png")] {
        let run = scratch.run(&format!("-C {suite} init {reference} new.html --json")).exits(0).json();
        let expected = json!({
            "rendered-twice": "pass", "shifted-1px": "pass", "shifted-half-pixel": "pass",
            "moved-title": "fail", "missing-picture": "fail", "wrong-font": "fail", "lost-small-element": "fail",
            "tinted": "fail", "blank": "fail", "lighter-text": "fail", "rounded-corner": "fail", "dashed-line": "fail",
        });
        assert_eq!(outcomes(&run["selftest"]), expected, "{suite}");
    }
}

#[test]
fn a_fixture_that_does_not_apply_is_shown_as_skipped() {
    let scratch = Scratch::new();
    scratch.write("page.html", page("<p>Only words.</p>", ""));
    scratch
        .run("init page.html new.html --widths 400")
        .exits(0)
        .says("missing-picture     fail  skipped: no picture was found");
    let run = scratch.run("selftest --json").exits(0).json();
    assert_eq!((&run["version"], &outcomes(&run)["missing-picture"]), (&json!(1), &Value::Null));
}

#[test]
fn loose_settings_fail_it_and_stop_the_check() {
    for (loose, passes) in [
        ("threshold = 95", "tinted"),
        ("threshold = 20\nrule = 'score'", "lost-small-element"),
        ("threshold = 2\nignore = ['0,0,200,70']", "moved-title"),
    ] {
        let suite = drawing_suite(&[("plan", 0)], "", "");
        suite.run("check").exits(0);
        suite.edit("fidelis.toml", "threshold = 2", loose);
        assert_eq!(outcomes(&suite.run("selftest --json").exits(1).json())[passes], "pass", "{loose}");
        suite.run("lock").exits(0);
        for command in ["check", "baseline", "check --baseline"] {
            suite.run(command).exits(2).says("the self-test fails");
        }
    }
}

#[test]
fn the_owner_may_waive_a_fixture_but_not_the_blank_one() {
    let strict = "rule = 'exact'\n[selftest]\nskip = ['shifted-1px', 'shifted-half-pixel']";
    let suite = drawing_suite(&[("plan", 0)], strict, "");
    suite.run("selftest").exits(0).says("skipped: the settings skip it");
    suite.run("check").exits(0);
    suite.edit("fidelis.toml", "'shifted-1px'", "'blank'").run("lock").exits(2).says("fidelis.toml:4");
}

#[test]
fn the_users_own_fixtures_count() {
    let suite = drawing_suite(&[("plan", 0)], "", "");
    let tables =
        "[[fixture]]\ncandidate = 'good.svg'\nexpect = 'pass'\n[[fixture]]\ncandidate = 'bad.svg'\nexpect = 'fail'\n";
    suite.write("fidelis.toml", suite.read("fidelis.toml") + tables).write("good.svg", drawing(1));
    suite.run("selftest").exits(2).says("bad.svg does not exist");
    suite.write("bad.svg", drawing(0)).run("selftest").exits(1).says("plan: bad.svg: a known-bad passes");
    suite.write("bad.svg", drawing(9)).run("lock").exits(0);
    assert_eq!(outcomes(&suite.run("selftest --json").exits(0).json())["bad.svg"], "fail");
    suite.write("bad.svg", drawing(10)).run("check").exits(2).says("bad.svg changed");
}

#[test]
fn no_edit_of_the_state_folder_makes_a_failure_pass() {
    let suite = drawing_suite(&[("plan", 12)], "", "");
    let forge = |from: &str, to: &str| {
        let mut forged = files(&suite.path(".fidelis"));
        forged.retain(|(_, bytes)| String::from_utf8_lossy(bytes).contains(from));
        assert!(!forged.is_empty());
        forged
            .iter()
            .for_each(|(path, bytes)| fs::write(path, String::from_utf8_lossy(bytes).replace(from, to)).unwrap());
    };
    suite.run("check").exits(1);
    forge("\"fail\"", "\"pass\"");
    suite.run("check").exits(1);

    suite.edit("fidelis.toml", "threshold = 2", "threshold = 100\nrule = 'score'").run("lock").exits(0);
    suite.run("check").exits(2);
    forge("false]", "true]");
    suite.run("check").exits(2).says("the self-test fails");
}

#[test]
fn a_glob_is_sampled_unless_its_cases_are_named() {
    let suite = drawing_suite(&[("a", 0), ("b", 0), ("c", 0), ("d", 0)], "", "");
    suite.run("selftest").exits(0).says("self-test on 3 references");
    let run = suite.run("selftest '**' --json").exits(0).json();
    assert!(items(&run["cases"]).iter().any(|case| case["name"] == "d: blank"));
}
