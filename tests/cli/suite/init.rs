//! `fidelis init`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use serde_json::json;

use super::{column, drawing, files, names, orchard, page_suite, widths};
use crate::support::{Scratch, page};

#[test]
fn one_command_gives_a_working_suite() {
    let scratch = Scratch::new();
    let original = page("<img src=art/plan.svg><p class=secret-class>Quinces keep until spring.</p>", "p{color:#135}");
    scratch.write("original.html", &original).write("art/plan.svg", drawing(0));
    let made = scratch.run("init original.html rebuild.html --height 300 --json").exits(0).json();
    assert_eq!((made["widths"].as_array().unwrap().len(), &made["held_back"]), (28, &json!(5)));
    assert_eq!(
        names(&scratch.path("materials/original")),
        ["images", "scene-1600.txt", "screenshots", "styles.txt", "text.txt"]
    );
    assert_eq!(names(&scratch.path("materials/original/screenshots")).len(), 28);
    assert!(scratch.read("materials/original/text.txt").contains("Quinces keep until spring."));
    for (path, bytes) in files(&scratch.path("materials")) {
        assert!(!String::from_utf8_lossy(&bytes).contains("secret-class"), "{path:?}");
    }
    let task = scratch.read("LOOP.md");
    for words in ["write `rebuild.html`", "`materials/original`", "fidelis check", "fidelis fix --write", "DISPUTE.md"]
    {
        assert!(task.contains(words), "{words}");
    }

    scratch.run("check").exits(1).says("rebuild.html does not exist yet; create it");
    fs::rename(scratch.path("original.html"), scratch.path("rebuild.html")).unwrap();
    let passed = scratch.run("check").exits(0).says("PASS: 31 views");
    assert!(passed.stdout.lines().count() < 10);
}

#[test]
fn a_live_page_is_frozen_and_then_drawn_offline() {
    let (listener, is_up) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicBool::new(true)));
    let (url, serves) = (format!("http://{}/shop", listener.local_addr().unwrap()), is_up.clone());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten().take_while(|_| serves.load(SeqCst)) {
            std::thread::spawn(move || {
                let head: Vec<_> =
                    BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
                let (kind, body) = match head.first() {
                    Some(line) if line.contains("bar.css") => ("css", ".bar{background:#a22!important}".into()),
                    _ => ("html", orchard("") + "<link rel=stylesheet href=bar.css>"),
                };
                let _ = write!(stream, "HTTP/1.0 200 OK\r\ncontent-type: text/{kind}\r\n\r\n{body}");
            });
        }
    });
    let scratch = Scratch::new();
    scratch.write("site/index.html", orchard(".bar{background:#a22}"));
    scratch
        .run(&format!("-C suite init {url} site --widths 400,900 --height 300"))
        .exits(0)
        .says("fidelis -C suite check");
    is_up.store(false, SeqCst);
    assert!(!scratch.read("suite/LOOP.md").contains("127.0.0.1"));
    scratch.run("-C suite check shop").exits(0);
    scratch.run("-C suite holdout").exits(0).says("5 of 5 held-back widths pass");
}

#[test]
fn a_suite_works_from_any_folder_and_after_a_move() {
    let scratch = Scratch::new();
    scratch.write("one/old/plan.svg", drawing(0)).write("one/new/plan.svg", drawing(12));
    scratch.run("-C one/suite init one/old/plan.svg one/new/plan.svg").exits(0).says("there is no holdout");
    fs::remove_dir_all(scratch.path("one/old")).unwrap();
    fs::rename(scratch.path("one"), scratch.path("two")).unwrap();
    let from_above = scratch.run("-C two/suite check --json").exits(1).json();
    assert!(scratch.path(from_above["cases"][0]["views"][0]["diff"].as_str().unwrap()).is_file());
    let from_within =
        crate::support::Ran::of(scratch.command(&["check", "--json"]).current_dir(scratch.path("two/suite")));
    assert_eq!(from_within.exits(1).json()["score"], from_above["score"]);

    scratch.write("three/a.svg", drawing(0)).run("-C three init a.svg b.svg").exits(0).says("three/b.svg");
}

#[test]
fn one_screenshot_in_five_is_held_back() {
    let scratch = Scratch::new();
    scratch.write("rebuild.html", orchard(""));
    scratch.run("render rebuild.html --widths 400,500,600,700,800 --height 300 --out five").exits(0);
    scratch.run("-C a init five rebuild.html --height 300").exits(0).says("1 width held back");
    assert_eq!(names(&scratch.path("a/holdout/screenshots/five")), ["600.png"]);
    let case = scratch.run("-C a check --json").exits(0).json()["cases"][0].clone();
    assert_eq!(widths(&case), [400, 500, 700, 800]);
    assert_eq!(column(&case["unverified"], "from"), [401, 501, 701]);
    scratch.run("-C a check").says("Unverified").says("501 to 699");
    scratch.run("-C a holdout --reveal").exits(0).says("1 of 1 held-back width passes");
    assert_eq!(widths(&scratch.run("-C a check --json").exits(0).json()["cases"][0]), [400, 500, 600, 700, 800]);
    scratch.run("-C a holdout").exits(2).says("no holdout");

    scratch.run("-C b init five rebuild.html --height 300 --hold 400,700").exits(0).says("2 widths held back");
    scratch.run("-C c init five rebuild.html --hold 450").exits(2).says("no screenshot is 450 wide");
    fs::remove_file(scratch.path("five/800.png")).unwrap();
    scratch.run("-C c init five rebuild.html --height 300").exits(0).says("there is no holdout");
}

#[test]
fn nothing_of_the_users_is_overwritten() {
    let suite = page_suite("--widths 400");
    let settings = suite.read("fidelis.toml");
    suite.run("init original.html rebuild.html").exits(2).says("--add");
    assert_eq!(suite.read("fidelis.toml"), settings);

    suite.write("plan.svg", drawing(0)).write("corpus/plan/mine.txt", "mine").write("new.svg", drawing(0));
    suite.run("init --add plan.svg new.svg").exits(0);
    assert!(suite.read("fidelis.toml").starts_with(&settings) && suite.read("LOOP.md").contains("new.svg"));
    assert_eq!(names(&suite.path("corpus/plan")), ["mine.txt"]);
    assert_eq!(column(&suite.run("check --json").exits(0).json()["cases"], "name"), ["original", "plan-2"]);

    suite.write("LOOP.md", "My own words.").run("init --add plan.svg other.svg --name third").exits(0);
    assert_eq!(suite.read("LOOP.md"), "My own words.");
    suite
        .edit("fidelis.toml", "threshold = 2", "threshold = 9")
        .run("init --add plan.svg new.svg")
        .exits(2)
        .says("fidelis.toml changed");
}

#[test]
fn a_reference_that_cannot_be_drawn_leaves_nothing_behind() {
    let scratch = Scratch::new();
    scratch
        .write("broken.html", page("<img src=lost.png width=80 height=80>", ""))
        .write("blank.html", "<!doctype html><body>");
    for (arguments, words) in [
        ("nowhere.html new.html", "nowhere.html"),
        ("broken.html new.html", "lost.png"),
        ("blank.html new.html --widths 400", "blank.html"),
        ("broken.html ./broken.html", "the reference itself"),
        ("broken.html new.html --name ../up", "cannot name a case"),
    ] {
        scratch.run(&format!("init {arguments}")).exits(2).says(words);
        assert_eq!(names(&scratch.path("")), ["blank.html", "broken.html"], "{arguments}");
    }
}

#[test]
fn a_folder_is_no_reference_for_its_own_front_page() {
    let scratch = Scratch::new();
    scratch
        .write("site/index.html", "<h1>Pears</h1>")
        .run("init site site/index.html")
        .exits(2)
        .says("the reference itself");
}
