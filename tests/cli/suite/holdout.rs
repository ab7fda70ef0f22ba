//! `fidelis holdout`.

use serde_json::json;

use super::{column, drawing, drawing_suite, files, orchard, page_suite, widths};
use crate::support::Scratch;

/// All the text that a builder can come by: the check's output and files, the task, the settings and the lock.
fn open_text(suite: &Scratch) -> String {
    let printed = suite.run("check --all").stdout + &suite.run("check --json").stdout + &suite.run("history").stdout;
    let paths = ["fidelis-out", ".fidelis", "LOOP.md", "fidelis.toml", "fidelis.lock"].map(|name| suite.path(name));
    let texts = paths
        .iter()
        .flat_map(|path| files(path))
        .map(|(path, bytes)| format!("{}\n{}\n", path.display(), String::from_utf8(bytes).unwrap_or_default()));
    printed + &texts.collect::<String>()
}

#[test]
fn held_back_widths_stay_unseen_until_they_are_spent() {
    let suite = page_suite("--widths 900,1500 --hold 1237,1373");
    suite.write("rebuild.html", orchard("@media (width:1237px){.bar{background:#a22}}"));
    let counts =
        suite.run("holdout").exits(1).says("FAIL: 1 of 2 held-back widths pass").says("a gap of +").omits("1237");
    assert!(counts.stdout.lines().count() < 5);
    let run = suite.run("holdout --json").exits(1).omits("\"width\"").json();
    assert_eq!((&run["holdout"]["looks"], &run["cases"][0]["views"]), (&json!(2), &json!([])));
    suite.write("rebuild.html", orchard(".bar{background:#a22}"));
    let text = open_text(&suite);
    assert!(!text.split(|c: char| !c.is_alphanumeric()).any(|word| word == "1237" || word == "1373"));
    suite.run("history").says("2 looks at the holdout");

    suite.write("rebuild.html", orchard(""));
    let revealed = |suite: &Scratch| widths(&suite.run("holdout --reveal --json").exits(0).json()["cases"][0]);
    assert_eq!(revealed(&suite), [1237, 1373]);
    let drawn = revealed(&suite);
    assert!(drawn.len() == 5 && !drawn.contains(&1237) && !drawn.contains(&1373), "{drawn:?}");
    let checked = widths(&suite.run("check --json").exits(0).json()["cases"][0]);
    assert!(drawn.iter().chain(&[1237, 1373]).all(|width| checked.contains(width)), "{checked:?}");
    suite.run("lock").exits(0);
    assert!(revealed(&suite).iter().all(|width| !drawn.contains(width)));
}

#[test]
fn held_back_cases_stay_unseen_until_they_are_spent() {
    let suite = drawing_suite(&[("plan", 0)], "", "");
    for (name, shift) in [("quince", 0), ("medlar", 30)] {
        suite
            .write(&format!("holdout/{name}/old.svg"), drawing(0))
            .write(&format!("holdout/{name}/new.svg"), drawing(shift));
    }
    let table = "[[case]]\nreference = 'holdout/*/old.svg'\ncandidate = 'holdout/{name}/new.svg'\n";
    suite.write("fidelis.toml", suite.read("fidelis.toml") + table).run("lock").exits(0);
    suite.run("holdout --json").exits(1).omits("medlar").omits("quince");
    suite.run("check medlar").exits(2).omits("holdout/medlar");
    let text = open_text(&suite) + &suite.run("selftest --all").stdout + &suite.run("baseline").stdout;
    assert!(!text.contains("medlar") && !text.contains("quince"));

    suite.write("holdout/medlar/new.svg", drawing(20)).run("holdout").exits(1).says("1 of 2 held-back cases pass");
    suite.run("holdout --reveal").exits(1).says("holdout/medlar");
    let run = suite.run("check --json").exits(1).json();
    assert_eq!(column(&run["cases"], "name"), ["holdout/medlar", "holdout/quince", "plan"]);
    suite.run("holdout").exits(2).says("no holdout");
}

#[test]
fn a_split_stays_put_as_files_are_added() {
    let names: Vec<String> = (0..20).map(|number| format!("file-{number:02}")).collect();
    let cases: Vec<(&str, u32)> = names.iter().map(|name| (name.as_str(), 0)).collect();
    let suite = drawing_suite(&cases, "[holdout]\nshare = 0.3\nseed = 7", "");
    let visible = || column(&suite.run("check --json").exits(0).json()["cases"], "name");
    let before = visible();
    let held = suite.run("holdout --json").exits(0).json()["holdout"]["cases"]["total"].as_u64().unwrap();
    assert!(held > 0 && before.len() as u64 + held == 20);
    suite.write("corpus/added.svg", drawing(0)).write("made/added.svg", drawing(0)).run("lock").exits(0);
    assert_eq!(visible().into_iter().filter(|name| name != "added").collect::<Vec<_>>(), before);
}

#[test]
fn a_candidate_is_not_served_the_holdout() {
    let suite = page_suite("--widths 400");
    suite.write("holdout/bar.css", ".bar{background:#264!important}").run("lock").exits(0);
    suite.write("rebuild.html", orchard(".bar{background:#a22}") + "<link rel=stylesheet href=holdout/bar.css>");
    let case = suite.run("check --json").exits(1).json()["cases"][0].clone();
    assert_eq!(case["views"][0]["findings"][0]["actual"], "#aa2222");
}
