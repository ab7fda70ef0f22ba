//! `record` and `approve` lose nothing when they run at once, are killed or are merged, and approve only what was seen.

use std::process::Stdio;

use super::record::{VIEWS, recorded};
use super::{column, names};
use crate::support::{Ran, Scratch, page};

fn git(scratch: &Scratch, line: &str) {
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    Ran::of(scratch.program("git").args(identity).args(line.split(' '))).exits(0);
}

/// Makes a branch from `main`, changes something there, and commits it.
fn branch(scratch: &Scratch, name: &str, change: impl FnOnce()) {
    git(scratch, &format!("checkout -q -b {name} main"));
    change();
    git(scratch, "add -A");
    git(scratch, "commit -qm change");
}

fn in_git() -> Scratch {
    let scratch = recorded();
    ["init -q -b main", "add -A", "commit -qm start"].into_iter().for_each(|line| git(&scratch, line));
    scratch
}

fn approve_edit(scratch: &Scratch, file: &str, from: &str, to: &str) {
    scratch.edit(file, from, to).run("-C suite check --trials 0").exits(1);
    scratch.run("-C suite approve").exits(0);
}

#[test]
fn an_id_approves_the_change_that_was_reviewed_and_no_later_one() {
    let scratch = recorded();
    let change_id = |from: &str, to: &str| {
        let run =
            scratch.edit("one.html", from, to).run("-C suite check --trials 0 --json --report r.html").exits(1).json();
        assert!(run["cases"][1]["change_id"].is_null());
        run["cases"][0]["change_id"].as_str().unwrap().to_owned()
    };
    let (reviewed, later) = (change_id("Page one", "Page ten"), change_id("Page ten", "Broken"));
    assert!(scratch.read("r.html").contains(&format!("one:{later}")));
    scratch.run(&format!("-C suite approve one:{reviewed}")).exits(2).says("nothing was approved");
    scratch.run(&format!("-C suite approve two:{later}")).exits(2);
    assert!(scratch.read("suite/recordings/one.recording.json").contains("Page one"));
    assert_eq!(change_id("Broken", "Page ten"), reviewed);
    scratch.run(&format!("-C suite approve one:{reviewed}")).exits(0);
    scratch.run("-C suite check").exits(0);
}

#[test]
fn approve_refuses_what_other_fonts_drew() {
    let scratch = recorded();
    scratch.edit("one.html", "Page one", "Page ten").run("-C suite check --trials 0").exits(1);
    scratch.write("fonts.conf", "<fontconfig><dir>/usr/share/fonts/truetype/dejavu</dir></fontconfig>");
    let mut approve = scratch.command(&["-C", "suite", "approve"]);
    Ran::of(approve.env("FONTCONFIG_FILE", scratch.path("fonts.conf"))).exits(2).says("check again");
}

#[test]
fn two_records_at_once_keep_both_cases() {
    let scratch = recorded();
    let start = |name: &str| {
        scratch.write(name, page(name, ""));
        scratch.command(&["-C", "suite", "record", name]).args(VIEWS.split(' ')).stdout(Stdio::piped()).spawn().unwrap()
    };
    for child in [start("three.html"), start("four.html")] {
        Ran::from(child.wait_with_output().unwrap()).exits(0);
    }
    scratch.run("-C suite check").exits(0).says("4 of 4");
}

#[test]
fn a_record_that_is_killed_is_finished_by_the_next_command() {
    let scratch = Scratch::new();
    scratch.write("one.html", page("One", "")).write("two.html", page("Two", ""));
    let line = format!("-C suite record one.html two.html {VIEWS}");
    let mut child = scratch.command(&line.split(' ').collect::<Vec<_>>()).spawn().unwrap();
    while !scratch.path("suite/recordings/one.recording.json").exists() {
        assert!(child.try_wait().unwrap().is_none() || scratch.path("suite/fidelis.lock").exists());
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    scratch.run(&line).exits(0);
    assert_eq!(column(&scratch.run("-C suite check --json").exits(0).json()["cases"], "name"), ["one", "two"]);
    assert_eq!(names(&scratch.path("suite/recordings")), ["assets", "one.recording.json", "two.recording.json"]);
}

#[test]
fn branches_that_approve_different_cases_merge() {
    let scratch = in_git();
    branch(&scratch, "a", || approve_edit(&scratch, "one.html", "Page one", "Page ten"));
    branch(&scratch, "b", || approve_edit(&scratch, "two.html", "Page two", "Page six"));
    git(&scratch, "merge -q --no-edit a");
    scratch.run("-C suite check").exits(0);
}

#[test]
fn an_asset_that_a_merge_removed_comes_back_from_the_history() {
    let scratch = in_git();
    branch(&scratch, "a", || approve_edit(&scratch, "site.css", "#2563eb", "#c00"));
    branch(&scratch, "b", || {
        scratch
            .write("zero.html", scratch.read("one.html"))
            .run(&format!("-C suite record zero.html {VIEWS}"))
            .exits(0);
    });
    git(&scratch, "merge -q --no-edit a");
    scratch.run("-C suite check zero --trials 0").exits(1).says("taken from git's history").says("#2563eb");
    scratch.run("-C suite approve").exits(0);
    scratch.run("-C suite check").exits(0);
}

#[test]
fn a_recording_whose_asset_is_lost_can_be_approved_anew() {
    let scratch = recorded();
    let sheet = names(&scratch.path("suite/recordings/assets")).pop().unwrap();
    std::fs::remove_file(scratch.path(&format!("suite/recordings/assets/{sheet}"))).unwrap();
    scratch.run("-C suite check --json").exits(1).says("its recording has lost an asset");
    scratch.run("-C suite approve").exits(0);
    scratch.run("-C suite check").exits(0);
}

#[test]
fn names_that_differ_only_in_letter_case_are_refused() {
    recorded().run(&format!("-C suite record one.html --name ONE {VIEWS}")).exits(2).says("give another --name");
}

#[test]
fn a_sitemap_may_name_a_base_path_that_its_folder_lacks() {
    let scratch = Scratch::new();
    let pages = "<url><loc>https://example.com/shop/</loc></url><url><loc>https://example.com/shop/figs/</loc></url>";
    scratch.write("dist/sitemap.xml", format!("<urlset>{pages}</urlset>")).write("dist/site.css", "p{color:#c00}");
    scratch.write("dist/index.html", page("<p>Home", ""));
    scratch.write("dist/figs/index.html", page("<link rel=stylesheet href=/shop/site.css><p>Figs", ""));
    scratch.run(&format!("-C suite record dist/sitemap.xml {VIEWS}")).exits(0).says("Recorded 2 cases");
    scratch.edit("dist/site.css", "#c00", "#00c").run("-C suite check --trials 0").exits(1).says("1 of 2");
}
