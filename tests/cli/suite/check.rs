//! `fidelis check`: what it says, what it remembers, `--fail-fast`, `--watch` and `history`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use super::{column, drawing, drawing_suite, items, orchard, page_suite, widths};
use crate::support::Scratch;

#[test]
fn it_says_what_changed_by_cause() {
    let suite = page_suite("--widths 400");
    suite.write("rebuild.html", orchard(".bar{background:#a22} h1{color:#a0a}"));
    let first = suite.run("check").exits(1).says("Next: make the edits that were tried").omits("Since the last check");
    assert!(first.stdout.lines().count() <= 30 && first.stdout.lines().last().unwrap().starts_with("FAIL"));
    suite.write("rebuild.html", orchard(".bar{background:#a22} h1{color:#a0a} .unused{color:red}"));
    suite.run("check").exits(1).says("the render did not change at all");
    suite.write("rebuild.html", orchard("h1{color:#a0a} .lead{color:#0a0}"));
    suite
        .run("check")
        .exits(1)
        .says("better, the distance fell")
        .says("1 fixed, 1 unchanged, 1 new")
        .says("(new) p.lead");
    suite.write("rebuild.html", orchard("")).run("check").exits(0).says("2 fixed, 0 unchanged, 0 new");

    let runs = suite.run("history --json").exits(0).json()["runs"].clone();
    assert_eq!(column(&runs, "verdict"), ["fail", "fail", "fail", "pass"]);
    suite.run("history").exits(0).says("########################").says("4 checks");
}

#[test]
fn the_same_candidate_always_gets_the_same_widths_and_another_gets_others() {
    let suite = page_suite("--widths 400,1200");
    let probes = |flags: &str| widths(&suite.run(&format!("check --json {flags}")).exits(0).json()["cases"][0]);
    let first = probes("");
    assert!([400, 767, 768, 1200].iter().all(|width| first.contains(width)) && first.len() == 9, "{first:?}");
    fs::remove_dir_all(suite.path(".fidelis")).unwrap();
    assert_eq!(probes("--fresh"), first);
    suite.write("rebuild.html", orchard("/* another */"));
    assert_ne!(probes(""), first);
}

#[test]
fn an_unchanged_candidate_is_not_drawn_again_and_a_changed_asset_is() {
    let suite = page_suite("--widths 400");
    suite.write("rebuild.html", orchard("") + "<link rel=stylesheet href=a.css>");
    suite.write("a.css", "@import 'deep/b.css';").write("deep/b.css", ".bar{background:#a22}");
    let drawn = || {
        let run = suite.run("check --json").exits(1).json();
        fs::metadata(suite.path(run["cases"][0]["views"][0]["diff"].as_str().unwrap())).unwrap().modified().unwrap()
    };
    assert_eq!(drawn(), drawn());
    fs::remove_dir_all(suite.path("fidelis-out")).unwrap();
    drawn();

    // The same length and the same time, as a copy that keeps times leaves them.
    let time = fs::metadata(suite.path("deep/b.css")).unwrap().modified().unwrap();
    suite.write("deep/b.css", ".bar{background:#264}");
    File::options().write(true).open(suite.path("deep/b.css")).unwrap().set_modified(time).unwrap();
    suite.run("check").exits(0);
    fs::remove_file(suite.path("deep/b.css")).unwrap();
    suite.run("check").says("b.css");
    suite.write("deep/b.css", ".bar{background:#a22}").run("check").exits(1).omits("b.css is");
}

#[test]
fn fail_fast_tries_first_what_was_worst() {
    let suite = page_suite("--widths 400..1200:12");
    suite.write("rebuild.html", orchard(".bar{max-width:540px}")).run("check").exits(1);
    suite.write("rebuild.html", orchard(".bar{max-width:541px}"));
    let case = suite.run("check --fail-fast --json").exits(1).json()["cases"][0].clone();
    assert!(widths(&case).contains(&1200) && widths(&case).iter().all(|&width| width > 1080), "{:?}", widths(&case));
    assert!(widths(&suite.run("check --json").exits(1).json()["cases"][0]).len() > 12);

    let many = drawing_suite(&[("a", 0), ("b", 5), ("c", 40), ("d", 0)], "", "");
    many.run("check").exits(1);
    let run = many.run("check --fail-fast --jobs 1 --json").exits(1).json();
    assert_eq!((column(&run["cases"], "name"), &run["skipped"]), (vec![json!("c")], &json!(3)));
}

#[test]
fn watch_checks_again_when_a_file_changes() {
    let suite = drawing_suite(&[("plan", 12)], "", "");
    let mut child = suite.command(&["check", "--watch"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
    let mut verdicts = lines.filter(|line| ["PASS", "FAIL", "Problem"].iter().any(|word| line.starts_with(word)));
    let mut seen = vec![verdicts.next()];
    suite.write("made/plan.svg", drawing(0));
    seen.push(verdicts.find(|line| line.starts_with("PASS")));
    fs::remove_file(suite.path("made/plan.svg")).unwrap();
    seen.push(verdicts.find(|line| line.contains("does not exist")));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(seen.iter().all(Option::is_some) && seen[0].as_ref().unwrap().starts_with("FAIL"), "{seen:?}");
}

#[test]
fn a_candidate_that_cannot_be_read_fails_its_case_alone() {
    let suite = drawing_suite(&[("a", 0), ("b", 0), ("c", 0)], "", "");
    suite.write("made/a.svg", "").write("made/b.svg", "<svg xmlns='http://www.w3.org/2000/svg'><rect");
    let run = suite.run("check --json").exits(1).json();
    assert_eq!(column(&run["cases"], "verdict"), ["fail", "fail", "pass"]);
    assert!(
        items(&run["cases"])[..2]
            .iter()
            .all(|case| case["score"].is_null() && case["problems"][0]["side"] == "candidate")
    );
}

#[test]
fn a_suite_has_one_mean() {
    let suite = Scratch::new();
    // Two pages a case, so that a case's mean differs from its worst score.
    for (page, shift) in [("a/page-1", 0), ("a/page-2", 30), ("b/page-1", 9), ("b/page-2", 0)] {
        suite.write(&format!("corpus/{page}.svg"), drawing(0)).write(&format!("made/{page}.svg"), drawing(shift));
    }
    suite.write("fidelis.toml", "[[case]]\nreference = 'corpus/*'\ncandidate = 'made/{name}'").run("lock").exits(0);
    let run = suite.run("check --json").exits(1).json();
    assert_eq!(run["scoreboard"]["all"]["mean"], run["mean"]);
    let mean = format!("{:.2}%", run["mean"].as_f64().unwrap());
    let ran = suite.run("check").exits(1).says(&format!("mean score {mean}"));
    let row = ran.stdout.lines().find(|line| line.starts_with("all ")).unwrap();
    assert_eq!(row.split_whitespace().nth(2), Some(&*mean));

    fs::remove_dir_all(suite.path("made/a")).unwrap();
    suite.write("made/b/page-1.svg", drawing(0));
    suite
        .run("check")
        .exits(1)
        .says("over the 1 case measured both times: the distance changed by -")
        .says("mean score 50.00%");
}

#[test]
fn a_wrong_call_says_what_to_do() {
    Scratch::new().run("check").exits(2).says("fidelis.toml").says("fidelis init");
    let suite = drawing_suite(&[("plan", 0)], "", "");
    let document = suite.run("check plam --json").exits(2).says("did you mean `plan`?").json();
    assert_eq!((&document["verdict"], &document["cases"]), (&json!("error"), &json!([])));
    suite.run("check --shard 3/2").exits(2).says("K/N");
}

#[test]
fn a_breakpoint_that_comes_nearer_is_progress() {
    let suite = page_suite("--widths 400,1200");
    let off = |by: u32| orchard("").replace("767px", &format!("{}px", 767 + by));
    suite.write("rebuild.html", off(30)).run("check").exits(1);
    suite.write("rebuild.html", off(20)).run("check").exits(1).says("the number of wrong widths fell from 30 to 20");
}
