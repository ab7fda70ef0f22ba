//! `fidelis.lock`.

use std::fs;

use super::{drawing, drawing_suite, files, orchard};
use crate::support::Scratch;

#[test]
fn each_change_is_named_until_the_owner_accepts_it() {
    let suite = drawing_suite(&[("a", 0), ("b", 0)], "protect = ['tests/**']", "");
    suite.write("holdout/x.svg", drawing(0)).write("tests/run.sh", "true").write("made/c.svg", drawing(0));
    suite.run("lock").exits(0);
    let changes: [(&dyn Fn(), &str); 6] = [
        (&|| _ = suite.edit("fidelis.toml", "threshold = 2", "threshold = 3"), "fidelis.toml changed"),
        (&|| _ = suite.write("corpus/a.svg", drawing(1)), "corpus/a.svg changed"),
        (&|| _ = suite.write("corpus/c.svg", drawing(0)), "corpus/c.svg is new"),
        (&|| fs::remove_file(suite.path("corpus/b.svg")).unwrap(), "corpus/b.svg is gone"),
        (&|| _ = suite.write("holdout/x.svg", drawing(1)), "holdout/ changed"),
        (&|| _ = suite.write("tests/run.sh", "exit 0"), "tests/run.sh changed"),
    ];
    for (change, words) in changes {
        change();
        suite.run("check").exits(2).says(words).says("fidelis lock").omits("x.svg");
        suite.run("lock").exits(0).says(&format!("Accepted: {words}"));
        suite.run("check").exits(0);
    }
    assert!(!suite.read("fidelis.lock").contains("x.svg"));
}

#[test]
fn a_lock_that_is_gone_or_damaged_is_no_pass() {
    let suite = drawing_suite(&[("plan", 0)], "", "");
    for damage in ["", "version = 1", "<<<<<<< ours", "version = 1\n[files]"] {
        suite.write("fidelis.lock", damage).run("check").exits(2).says("fidelis lock");
    }
    fs::remove_file(suite.path("fidelis.lock")).unwrap();
    suite.run("check").exits(2).says("fidelis.lock: no such file");
    suite.run("lock").exits(0);
    suite.run("check").exits(0);
}

#[test]
fn a_page_in_place_is_locked_with_what_it_loads() {
    let suite = Scratch::new();
    suite
        .write("old/index.html", orchard("") + "<link rel=stylesheet href=../theme/a.css>")
        .write("theme/a.css", "h1{color:#024}");
    suite.write("new.html", orchard("h1{color:#024}"));
    suite
        .write("fidelis.toml", "[[case]]\nreference = 'old/index.html'\ncandidate = 'new.html'\nwidths = [400]")
        .run("lock")
        .exits(0);
    suite.run("check").exits(0);
    suite.write("theme/a.css", "").run("check").exits(2).says("theme/a.css changed");
}

#[test]
fn a_fresh_clone_with_other_line_ends_browser_and_fonts_gives_the_same_verdicts() {
    let suite = super::page_suite("--widths 400,900");
    suite.run("baseline").exits(0);
    let lock = suite.read("fidelis.lock");
    let browser = lock.lines().find(|line| line.starts_with("browser = ")).unwrap();
    suite.edit("fidelis.lock", browser, "browser = 'Chromium 99.0'");
    suite.edit("fidelis.lock", "[environment.fonts]\n", "[environment.fonts]\nOldface = '0'\n");
    let clone = Scratch::new();
    for (path, bytes) in files(&suite.path("")) {
        let name = path.strip_prefix(suite.path("")).unwrap().to_str().unwrap();
        if !name.starts_with(".fidelis") && !name.starts_with("fidelis-out") {
            clone.write(name, String::from_utf8(bytes.clone()).map_or(bytes, |text| text.replace('\n', "\r\n").into()));
        }
    }
    for command in ["check", "check --baseline", "holdout"] {
        clone.run(command).exits(0).says("the lock has Chromium 99.0").says("Oldface is gone");
    }
    let run =
        clone.write("rebuild.html", orchard(".bar{background:#a22}")).run("check --baseline --json").exits(1).json();
    assert_eq!(run["problems"][0]["kind"], "environment");
    clone.run("lock").exits(0);
    clone.run("check").exits(1).omits("Warning");
}

#[test]
fn the_cached_pass_of_one_case_does_not_count_for_another() {
    let suite = drawing_suite(&[("a", 0), ("b", 30)], "", "");
    suite.run("check").exits(1);
    let mut cached = files(&suite.path(".fidelis/cases"));
    cached.sort_by_key(|(_, bytes)| String::from_utf8_lossy(bytes).contains("made/b.svg"));
    let [(_, passed), (failed, _)] = <[_; 2]>::try_from(cached).unwrap();
    fs::write(failed, passed).unwrap();
    suite.run("check b").exits(1).omits("Since the last check");
}
