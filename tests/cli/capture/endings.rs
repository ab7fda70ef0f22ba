//! A page that hangs or crashes costs one view, and a run leaves no browser behind however it ends.

use std::fs;
use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, getpgrp, kill_process};

use super::web::Web;
use super::{compare, html, pair, problems};
use crate::support::{Ran, Scratch};

fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(90);
    while !condition() {
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The processes of a run whose temporary folder is `tmp`, each with its command line.
fn browsers(scratch: &Scratch) -> Vec<(Pid, String)> {
    let listing = Ran::of(scratch.program("ps").args(["-A", "-ww", "-o", "pid=,pgid=,args="])).stdout;
    let number = |line: &str, column| line.split_whitespace().nth(column).unwrap().parse::<i32>().unwrap();
    // Only the first process of a browser names its profile. The others are in its group.
    let named = listing.lines().filter(|line| line.contains(scratch.path("tmp").to_str().unwrap()));
    // A process that has not yet left the group of the tests must not draw that group in.
    let own = getpgrp().as_raw_nonzero().get();
    let groups: Vec<i32> = named.map(|line| number(line, 1)).filter(|group| *group != own).collect();
    let ours = listing.lines().filter(|line| groups.contains(&number(line, 1)));
    ours.map(|line| (Pid::from_raw(number(line, 0)).unwrap(), line.into())).collect()
}

/// Starts a run whose candidate never ends at 400 pixels while `is-stuck.txt` has text, and waits until it has got there.
fn stuck(scratch: &Scratch, widths: &str) -> (std::process::Child, Web) {
    let web = Web::serve(scratch);
    let report = format!("const x=new XMLHttpRequest;x.open('GET','{}',false);x.send()", web.url("is-stuck.txt"));
    scratch.write("is-stuck.txt", "yes");
    scratch
        .write("b.html", html(&format!("NOTE<script>if(innerWidth==400){{{report};while(x.responseText);}}</script>")));
    fs::create_dir_all(scratch.path("tmp")).unwrap();
    let mut command =
        scratch.command(&["compare", "a.html", "b.html", "--widths", widths, "--timeout", "90", "--json"]);
    let child = command.env("TMPDIR", scratch.path("tmp")).stdout(Stdio::piped()).spawn().unwrap();
    wait_until("the page runs", || !web.requests().is_empty());
    (child, web)
}

fn is_clean(scratch: &Scratch) -> bool {
    browsers(scratch).is_empty() && fs::read_dir(scratch.path("tmp")).unwrap().next().is_none()
}

#[test]
fn an_endless_script_costs_its_view_alone() {
    let scratch = pair("NOTE", "NOTE<script>while(innerWidth==400);</script>");
    let ran = scratch.run("compare a.html b.html --widths 400,500 --timeout 10 --json");
    assert!(problems(&ran)[0].starts_with("candidate timeout spoils"), "{ran:?}");
    assert!(ran.code != Some(0) && ran.json()["views"][1]["verdict"] == "pass", "{ran:?}");
}

/// Kills the processes of the tabs in one call, so that no tab is opened in between. Those that draw the full browser's
/// own interface are spared.
fn kill_renderers(scratch: &Scratch) {
    let is_tab = |line: &str| line.contains("--type=renderer") && !line.contains("--top-chrome-webui");
    let tabs = browsers(scratch).into_iter().filter(|(_, line)| is_tab(line));
    let ids = tabs.map(|(process, _)| process.as_raw_nonzero().to_string());
    Ran::of(scratch.program("sh").args(["-c", "kill -s KILL \"$@\"", "sh"]).args(ids));
}

#[test]
fn a_tab_that_crashes_twice_is_reported_as_that() {
    let scratch = pair("NOTE", "");
    let (mut child, web) = stuck(&scratch, "400");
    let mut killed = 0;
    while child.try_wait().unwrap().is_none() {
        if web.requests().len() > killed {
            killed += 1;
            kill_renderers(&scratch);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    // A third attempt follows if a kill took the whole browser along.
    assert!((2..=3).contains(&killed), "{killed} attempts");
    let ran = Ran::from(child.wait_with_output().unwrap());
    assert!(ran.code != Some(0) && problems(&ran).concat().contains("crash spoils"), "{ran:?}");
    wait_until("browser and profile are gone", || is_clean(&scratch));
}

#[test]
fn a_killed_tab_is_replaced_and_no_view_is_lost() {
    let scratch = pair("NOTE", "");
    let (child, _web) = stuck(&scratch, "380,400,420,440");
    scratch.write("is-stuck.txt", "");
    kill_renderers(&scratch);
    assert_eq!(problems(&Ran::from(child.wait_with_output().unwrap()).exits(0)), [""; 0]);
}

#[test]
fn a_browser_that_dies_after_its_tab_costs_no_view() {
    let scratch = pair("NOTE", "");
    let (child, web) = stuck(&scratch, "400");
    kill_renderers(&scratch);
    wait_until("the view is tried again", || web.requests().len() == 2);
    scratch.write("is-stuck.txt", "");
    let profile = format!("--user-data-dir={}", scratch.path("tmp").display());
    let is_browser =
        |line: &str| line.contains(&profile) && !line.contains("--type=") && !line.contains("fidelis-browser ");
    for (process, _) in browsers(&scratch).into_iter().filter(|(_, line)| is_browser(line)) {
        let _ = kill_process(process, Signal::KILL);
    }
    assert_eq!(problems(&Ran::from(child.wait_with_output().unwrap()).exits(0)), [""; 0]);
}

#[test]
fn no_signal_leaves_a_browser_or_a_profile() {
    for signal in [Signal::INT, Signal::KILL] {
        let scratch = pair("NOTE", "");
        let (mut child, _web) = stuck(&scratch, "400");
        assert!(!browsers(&scratch).is_empty());
        kill_process(Pid::from_child(&child), signal).unwrap();
        child.wait().unwrap();
        wait_until("browser and profile are gone", || is_clean(&scratch));
    }
}

#[test]
fn a_page_past_the_limits_is_refused_by_name() {
    let scratch = pair("NOTE", "<div style=height:9000000px></div><script>onscroll=()=>{}</script>");
    compare(&scratch, "").exits(2).says("b.html").says("past the limit");
    fs::OpenOptions::new().write(true).open(scratch.path("b.html")).unwrap().set_len(100 << 20).unwrap();
    compare(&scratch, "").exits(2).says("b.html").says("past the limit");
}
