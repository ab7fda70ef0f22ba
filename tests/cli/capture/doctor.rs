//! `fidelis doctor` says what is there, and how to get what is not.

use crate::support::{Ran, Scratch};

#[test]
fn a_machine_that_runs_the_tests_is_ready() {
    let report = Scratch::new().run("doctor --json").exits(0).json();
    assert_eq!((&report["checks"][0]["name"], &report["checks"][0]["ok"]), (&"browser".into(), &true.into()));
    assert!(report["checks"][0]["message"].as_str().unwrap().starts_with("Chromium "));
}

#[test]
fn what_is_missing_comes_with_the_way_to_get_it_and_tokens_stay_secret() {
    let scratch = Scratch::new();
    scratch.write("fonts.conf", "<fontconfig><dir>/nowhere</dir></fontconfig>");
    let mut command = scratch.command(&["doctor", "--browser", "./none"]);
    command.env("FONTCONFIG_FILE", scratch.path("fonts.conf")).env("FIGMA_TOKEN", "sesame");
    let ran =
        Ran::of(&mut command).exits(1).says("apt install chromium-headless-shell").says("apt install fonts-liberation");
    ran.says("FIGMA_TOKEN is set").omits("sesame");
}
