//! This repository is a suite itself.

use super::items;
use crate::support::Scratch;

#[test]
fn the_corpus_is_within_its_ceilings_and_the_holdout_passes() {
    let clone = Scratch::new();
    for name in ["fidelis.toml", "fidelis.lock", "LOOP.md", "corpus", "holdout", "baselines"] {
        clone.copy(name, name);
    }
    let run = clone.run("check --baseline --json").exits(0).json();
    assert!(items(&run["cases"]).len() >= 12);
    let holdout = clone.run("holdout --json").json()["holdout"]["cases"].clone();
    assert!(holdout["total"].as_u64().unwrap() >= 3 && holdout["passed"] == holdout["total"], "{holdout}");
}
