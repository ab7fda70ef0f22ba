//! Version 1 of every stored format still opens, and a newer one is refused.

use serde_json::json;

use super::{column, widths};
use crate::support::Scratch;

fn version_1() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("tests/formats/suite", ".").write(".fidelis/history.jsonl", scratch.read("history.jsonl"));
    scratch
}

#[test]
fn a_suite_of_version_1_gives_what_it_gave() {
    let suite = version_1();
    assert_eq!(column(&suite.run("history --json").exits(0).json()["runs"], "kind"), ["check", "holdout"]);
    let run = suite.run("check --baseline --json").exits(0).json();
    assert_eq!((&run["cases"][0]["name"], &run["cases"][0]["ceiling"]), (&json!("note"), &json!(90.0)));
    // The seed must give the same widths in every release, or an update would change the holdout.
    assert_eq!(widths(&suite.run("holdout --reveal --json").exits(1).json()["cases"][0]), [563, 706]);
    suite.run("merge shard.json").exits(0);
}

#[test]
fn a_newer_version_is_refused_and_left_alone() {
    for (file, from, command) in [
        ("fidelis.toml", "version = 1", "check"),
        ("fidelis.lock", "version = 1", "check"),
        ("fidelis.lock", "version = 1", "lock"),
        ("holdout/widths.toml", "version = 1", "lock"),
        ("baselines/ceilings.toml", "version = 1", "check --baseline"),
        ("baselines/ceilings.toml", "version = 1", "baseline --force"),
        (".fidelis/history.jsonl", "\"version\":1", "history"),
        ("shard.json", "\"version\": 1", "merge shard.json"),
    ] {
        let suite = version_1();
        let newer = suite.edit(file, from, &from.replace('1', "2")).read(file);
        suite.run(command).exits(2).says(file).says("update fidelis");
        assert_eq!(suite.read(file), newer);
    }
}

#[test]
fn a_regression_against_ceilings_of_version_1_says_that_the_score_has_changed() {
    let suite = version_1();
    suite.edit("baselines/ceilings.toml", "90", "1");
    suite.run("check --baseline").exits(1).says("compared less").says("fidelis baseline --force");
    suite.run("baseline --force").exits(0);
    assert!(suite.read("baselines/ceilings.toml").contains("metric = 3"));
}
