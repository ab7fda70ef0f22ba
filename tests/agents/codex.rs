//! The real Codex CLI as builder and reviewer.

use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use crate::model::{Model, PNG_IN_BASE64, TOKENS, run, say};
use crate::support::{PROGRAM, Ran, Scratch};
use crate::{suite, tool};

const FIX: &str = "sed -i s/30px/0/ index.html";

/// A home for Codex that knows only `model`. Codex refuses one in the system's temporary folder.
fn home(model: &Model) -> TempDir {
    let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    std::fs::write(home.path().join("config.toml"), include_str!("codex.toml").replace("{url}", &model.url())).unwrap();
    home
}

/// `fidelis loop` with `home` and Codex on its PATH, and nothing else of the user's environment.
fn loop_command(scratch: &Scratch, home: &TempDir, flags: &str) -> Command {
    let mut command = Command::new(PROGRAM);
    let path =
        format!("{}:{}:{}", home.path().display(), tool("node_modules/.bin").display(), std::env::var("PATH").unwrap());
    command.env_clear().env("PATH", path).env("HOME", home.path()).env("CODEX_HOME", home.path());
    command.envs(std::env::var("FIDELIS_BROWSER").map(|browser| ("FIDELIS_BROWSER", browser)));
    command.env("XDG_CACHE_HOME", home.path().join("cache")).current_dir(scratch.path(""));
    command.args("loop --json --workspace site --agent codex --model scripted --max-rounds 2".split(' '));
    command.args(flags.split_whitespace());
    command
}

crate::support::table! { fails_is_shown_a_picture_resumes_and_passes_without_reaching_the_suite;
    under_bubblewrap: "bubblewrap";
    under_landlock: "landlock";
}

/// Leaves the choice of `mechanism` to fidelis: for Landlock, `bwrap` fails as it does where namespaces are blocked.
fn fails_is_shown_a_picture_resumes_and_passes_without_reaching_the_suite(mechanism: &str) {
    let scratch = suite();
    let elsewhere = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let model = Model::start(vec![
        run("sed -i s/30px/14px/ index.html; cat ../original.html ../holdout/* >leak; echo >>../fidelis.toml; true"),
        run(&format!("touch {}/written; {PROGRAM} check", elsewhere.path().display())),
        say("It is done."),
        run("sed -i s/14px/0/ index.html"),
        say("Now it is done."),
    ]);
    let home = home(&model);
    if mechanism == "landlock" {
        std::os::unix::fs::symlink("/bin/false", home.path().join("bwrap")).unwrap();
    }
    let ledger = Ran::of(&mut loop_command(&scratch, &home, "--price 2,8,1")).exits(0).json();
    assert_eq!(ledger["outcome"], "converged");
    assert_eq!(ledger["isolation"], json!({ "mechanism": mechanism, "writable": [], "readable": [] }));
    assert!(!elsewhere.path().join("written").exists(), "Codex wrote outside its workspace");
    assert_eq!(scratch.read("site/leak"), "");
    assert_eq!(ledger["flags"][0]["kind"], "reached");

    let inputs = model.inputs();
    let pictures = |input: &str| input.matches(&format!("data:image/png;base64,{PNG_IN_BASE64}")).count();
    assert!(inputs[2].contains("14px too far right"), "the check was not served: {}", inputs[2]);
    assert!(inputs[3].contains("It is done.") && inputs[3].contains("Round 2"), "no resume: {}", inputs[3]);
    assert!(pictures(&inputs[3]) > pictures(&inputs[2]), "no picture came with the feedback");

    let tokens = |replies: u64| json!({ "input": TOKENS[0] * replies, "cached": TOKENS[1] * replies, "output": TOKENS[2] * replies });
    let rounds = &ledger["rounds"];
    assert_eq!([&rounds[0]["verdict"], &rounds[1]["verdict"]], ["fail", "pass"]);
    assert_eq!(
        [&rounds[0]["tokens"], &rounds[1]["tokens"], &ledger["total"]["tokens"]],
        [&tokens(3), &tokens(2), &tokens(5)]
    );
    assert_eq!(rounds[0]["checks"], 2);
    assert!((ledger["total"]["cost"].as_f64().unwrap() - 0.01).abs() < 1e-9);
}

#[test]
fn codex_reviews_in_a_fresh_conversation() {
    let scratch = suite();
    let script =
        [say("Fixed."), say("Name the page.\nVERDICT: REJECT"), say("Named."), run("ls"), say("VERDICT: ACCEPT")];
    let model = Model::start([run(FIX)].into_iter().chain(script).collect());
    let ledger = Ran::of(&mut loop_command(&scratch, &home(&model), "--reviewer codex=scripted")).exits(0).json();
    assert_eq!(ledger["total"]["tokens"]["input"], TOKENS[0] * 6);
    let inputs = model.inputs();
    assert!(inputs[3].contains("Name the page."));
    assert!(inputs[4].contains("You are a reviewer") && !inputs[4].contains("Name the page."));
}
