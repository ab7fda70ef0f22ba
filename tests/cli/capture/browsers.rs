//! The headless shell and the full browser both start and capture, and a browser that cannot is named with the cause.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use super::{compare, pair, problems};
use crate::support::{PROGRAM, Ran, Scratch};

/// For each function, a test with the headless shell and a test with the full browser.
macro_rules! in_both_browsers {
    ($($check:ident),+ $(,)?) => {
        mod shell {
            $(#[test] fn $check() { super::$check(&super::installed(super::SHELLS)) })+
        }
        mod full {
            $(#[test] fn $check() { super::$check(&super::installed(super::FULL_BROWSERS)) })+
        }
    };
}

const SHELLS: &[&str] = &["chromium-headless-shell", "chrome-headless-shell"];
const FULL_BROWSERS: &[&str] = &["google-chrome", "chromium", "microsoft-edge"];

/// The user and group that own nothing.
const NOBODY: u32 = 65534;

in_both_browsers! {
    doctor_scores_a_page,
    every_width_is_captured_whole,
    a_long_temporary_path_works,
    a_user_without_privileges_or_a_home_gets_a_verdict_or_the_cause,
}

fn installed(names: &[&str]) -> String {
    let program = names.iter().find_map(|name| which::which(name).ok());
    program.unwrap_or_else(|| panic!("none of {names:?} is installed; run scripts/setup --tests")).display().to_string()
}

fn doctor_scores_a_page(browser: &str) {
    let report = Scratch::new().run(&format!("doctor --json --browser '{browser}'")).exits(0).json();
    assert!(report["checks"][0]["message"].as_str().unwrap().contains(browser), "{report}");
}

fn every_width_is_captured_whole(browser: &str) {
    let page = "<div style='height:100vh;background:gold'></div>FAR<iframe sandbox srcdoc=Far></iframe><div style=margin-left:900px;width:300px>NOTE</div>";
    let scratch = pair(page, &format!("{page}<style>@media(width:420px){{#n{{visibility:hidden}}}}</style>"));
    let ran =
        scratch.run(&format!("compare a.html b.html --widths 380,400,420,440 --browser '{browser}' --json")).exits(1);
    let identical: Vec<bool> = (0..4).map(|view| ran.json()["views"][view]["identical"] == true).collect();
    assert_eq!((identical, problems(&ran)), (vec![true, true, false, true], Vec::new()));
}

fn a_long_temporary_path_works(browser: &str) {
    let scratch = pair("NOTE", "NOTE");
    let folder = scratch.path(&"long".repeat(30));
    fs::create_dir(&folder).unwrap();
    let mut command = scratch.command(&["compare", "a.html", "b.html", "--widths", "400", "--browser", browser]);
    Ran::of(command.env("TMPDIR", folder)).exits(0);
}

/// Whether the browser's sandbox can start depends on the machine, so either outcome is right.
fn a_user_without_privileges_or_a_home_gets_a_verdict_or_the_cause(browser: &str) {
    use std::os::unix::process::CommandExt;
    let scratch = pair("NOTE", "NOTE");
    fs::set_permissions(scratch.path(""), Permissions::from_mode(0o777)).unwrap();
    // The build may lie in a folder that only its owner can enter.
    fs::copy(PROGRAM, scratch.path("fidelis")).unwrap();
    let mut command = scratch.program("sh");
    command
        .args(["-c", "./fidelis compare a.html b.html --widths 400"])
        .env("FIDELIS_BROWSER", browser)
        .env("HOME", "/nonexistent");
    if rustix::process::geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    let ran = Ran::of(&mut command);
    assert!(ran.code == Some(0) || ran.stderr.contains("its sandbox cannot start"), "{ran:?}");
}

/// Puts a shell script first on the PATH, under the name of the browser that is tried first.
fn with_preferred_browser(scratch: &Scratch, script: &str, args: &[&str]) -> Ran {
    scratch.write("bin/chromium-headless-shell", format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(scratch.path("bin/chromium-headless-shell"), Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", scratch.path("bin").display(), std::env::var("PATH").unwrap());
    Ran::of(scratch.command(args).env("PATH", path).env_remove("FIDELIS_BROWSER"))
}

#[test]
fn the_next_browser_is_tried_and_the_cause_is_named() {
    let scratch = pair("NOTE", "NOTE");
    let broken = "echo '[1:FATAL:zygote.cc] No usable sandbox!' >&2; exit 1";
    with_preferred_browser(&scratch, broken, &["doctor"]).exits(0).says("its sandbox cannot start");
    compare(&scratch, "--browser bin/chromium-headless-shell")
        .exits(2)
        .says("playwright install chrome")
        .omits("install one");
}

#[test]
fn an_old_browser_is_refused_with_the_least_version() {
    let answer = r#"head -c 1 <&3; printf '{"id":1,"result":{"product":"Chrome/119.0.1.2"}}\0' >&4; cat <&3"#;
    let args = ["compare", "a.html", "b.html", "--browser", "chromium-headless-shell"];
    with_preferred_browser(&pair("NOTE", "NOTE"), answer, &args).exits(2).says("version 119, and fidelis needs 126");
}

#[test]
fn doctor_fails_a_browser_that_starts_but_draws_wrongly() {
    // With scripts and pictures intact, this browser only paints nothing beyond its viewport.
    let clipping = format!("exec '{}' \"$@\" --blink-settings=mainFrameClipsContent=true", installed(SHELLS));
    with_preferred_browser(&Scratch::new(), &clipping, &["doctor"]).exits(1).says("fails on a test page");
}
