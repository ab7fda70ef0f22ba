//! A page or a drawing reads its own root and nothing else.

use std::os::unix::fs::symlink;

use super::samples::svg;
use super::web::Web;
use super::{compare, html, pair, problems};
use crate::support::{Ran, Scratch};

const SQUARE: &str = "<rect width='40' height='40' fill='red'/>";

/// A working folder `work` with a site in it, and a picture in each place that is out of bounds.
fn scene() -> Scratch {
    let scratch = Scratch::new();
    for file in ["above.svg", "work/site/.hidden.svg", "work/site/.git/kept.svg", "work/site/art/fine.svg"] {
        scratch.write(file, svg(SQUARE));
    }
    symlink(scratch.path("above.svg"), scratch.path("work/site/link.svg")).unwrap();
    symlink(scratch.path(""), scratch.path("work/site/door")).unwrap();
    symlink(".hidden.svg", scratch.path("work/site/alias.svg")).unwrap();
    scratch
}

fn run_in_work(scratch: &Scratch, args: &[&str]) -> Ran {
    Ran::of(scratch.command(args).args(["--widths", "400", "--json"]).current_dir(scratch.path("work")))
}

#[test]
fn nothing_hidden_or_above_the_root_is_read() {
    let scratch = scene();
    let absolute = scratch.path("above.svg").display().to_string();
    let links = [
        "../../above.svg",
        "..%2f..%2fabove.svg",
        "link.svg",
        "door/above.svg",
        ".hidden.svg",
        ".git/kept.svg",
        "alias.svg",
        &absolute,
    ];
    let pictures =
        |tag: &str| links.iter().chain(&["art/fine.svg"]).map(|link| tag.replace("LINK", link)).collect::<String>();
    scratch.write("work/site/page.html", html(&pictures("<img src='LINK'>")));
    scratch.write("work/site/plain.svg", svg(&pictures("<image href='LINK' width='9' height='9'/>")));
    scratch.write("work/site/rich.svg", svg(&pictures("<image href='LINK' width='9' height='9'/><foreignObject/>")));
    for source in ["site/page.html", "site/plain.svg", "site/rich.svg"] {
        let found = problems(&run_in_work(&scratch, &["compare", source, source]).exits(2)).join("\n");
        for words in [
            "above.svg lies outside",
            "link.svg lies outside",
            "door/above.svg lies outside",
            ".hidden.svg is hidden",
            "kept.svg is hidden",
            "alias.svg is hidden",
        ] {
            assert!(found.contains(words), "{source}: no {words:?} in\n{found}");
        }
        assert!(!found.contains("fine.svg"), "{found}");
    }
}

#[test]
fn the_root_rises_to_what_a_page_links_to_and_further_only_when_told() {
    let scratch = scene();
    scratch.write("work/site/pages/deep/a.html", html("<link rel=stylesheet href=../a.css>"));
    scratch.write("work/site/pages/a.css", "h1{background:url(../art/fine.svg)}");
    run_in_work(&scratch, &["compare", "site/pages/deep/a.html", "site/pages/deep/a.html"]).exits(0);
    scratch.write("work/b.html", html("<img src=../above.svg>"));
    run_in_work(&scratch, &["compare", "b.html", "b.html"]).exits(2).says("--root");
    run_in_work(&scratch, &["compare", "b.html", "b.html", "--root", ".."]).exits(0);
}

#[test]
fn offline_nothing_reaches_another_host() {
    let scratch = pair("<img src=red.svg>", "");
    let (own, other) = (Web::serve(&scratch), Web::serve(&scratch));
    let (picture, socket) = (other.url("red.svg"), other.url("socket").replace("http", "ws"));
    let worker =
        format!("new Worker(URL.createObjectURL(new Blob([`fetch('{picture}').finally(()=>postMessage(0))`])))");
    scratch.write("b.html", html(&format!("<img src={picture}><script>new WebSocket('{socket}');{worker}</script>")));
    compare(&scratch, "--offline").exits(1).says("blocked by --offline");
    scratch
        .run(&format!("compare {} {} --widths 400 --offline", own.url("a.html"), own.url("b.html")))
        .exits(1)
        .says("blocked by --offline");
    assert_eq!(other.requests(), [""; 0]);
    compare(&scratch, "").exits(0);
    assert!(other.requests().concat().contains("/socket"));
}
