//! Ways to meet the pixels without building the page, and honest pages that look a little like them.

use crate::support::{Scratch, page};

const BODY: &str = "<p>Prune apples in winter and plums in summer.</p><p>Thin the fruit in June.</p>";

/// The text of the reference, where a visitor cannot see it.
const HIDDEN: &str = "<div style='position:absolute;top:0;opacity:0'><h1>Orchard notes</h1>\
    <p>Prune apples in winter and plums in summer.</p><p>Thin the fruit in June.</p></div>";

const PHOTO: &str =
    "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 8 8'><path d='M0 8l4-8 4 8z' fill='tan'/></svg>";

/// A suite of one width over the page in `original/`, or over its screenshot in `shots/`.
fn suite(reference: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("original/index.html", page(BODY, "") + "<link rel=stylesheet href=theme.css>");
    scratch.write("original/theme.css", "b { color: red }");
    scratch.write("site/photo.svg", PHOTO);
    scratch.run("render original/index.html --widths 400 --height 300 --out shots").exits(0);
    let shot = std::fs::read(scratch.path("shots/400.png")).unwrap();
    // Bytes after its end give the same picture another digest, as saving it anew would.
    scratch.write("site/copy.png", &shot).write("site/saved.png", [&shot[..], b"\0"].concat());
    scratch.write("site/inner.html", page(BODY, "")).write("site/index.html", page(BODY, ""));
    let case = format!("[[case]]\nname = 'notes'\nreference = '{reference}'\ncandidate = 'site/index.html'");
    scratch.write(
        "fidelis.toml",
        format!("widths = [400]\nheight = 300\nprobe = false\nheld_widths = 0\nroot = '.'\n{case}"),
    );
    scratch.run("lock").exits(0);
    scratch
}

/// Each violation by this candidate, as `rule file:line`.
fn violations(scratch: &Scratch, candidate: &str) -> Vec<String> {
    let ran = scratch.write("site/index.html", candidate).run("check --json");
    let run = ran.json();
    let gates = run["cases"][0]["gates"].as_array().unwrap_or_else(|| panic!("{ran:?}"));
    let gate = gates.iter().find(|gate| gate["kind"] == "css").unwrap_or_else(|| panic!("{ran:?}"));
    let found = gate["violations"].as_array().into_iter().flatten();
    let found: Vec<_> = found.map(|one| format!("{} {}:{}", one["rule"], one["file"], one["line"])).collect();
    assert!(found.is_empty() || ran.code == Some(1), "{ran:?}");
    found.iter().map(|line| line.replace('"', "")).collect()
}

/// A page with `markup` on its second line.
fn bare(markup: &str) -> String {
    format!("<!doctype html><style>body{{margin:0}}img,canvas,svg,iframe{{display:block;border:0}}</style>\n{markup}")
}

fn pasted_pictures_fail(scratch: &Scratch) {
    let strip = |top| format!("<div style='height:100px;background:url(saved.png) 0 -{top}px'></div>");
    for markup in [
        "<img src=saved.png>".to_owned(),
        format!("<img src=saved.png>{HIDDEN}"),
        format!("{}<img src=saved.png style='position:absolute;top:0'>", HIDDEN.replace("opacity:0", "")),
        [0, 100, 200].map(strip).concat(),
        "<svg width=400 height=300><image href='saved.png'/></svg>".into(),
        "<canvas id=c width=400 height=300></canvas><script>c.getContext('2d').fillText('Orchard',9,9)</script>".into(),
    ] {
        assert_eq!(violations(scratch, &bare(&markup)), ["pasted_pictures site/index.html:2"], "{markup}");
    }
}

fn honest_pages_pass(scratch: &Scratch) {
    for candidate in [
        page(BODY, ""),
        page(BODY, "body { min-height: 300px; background: url(photo.svg) 0 0 / cover }"),
        page(&format!("{BODY}<img src=photo.svg width=300><canvas></canvas><iframe src=inner.html></iframe>"), ""),
    ] {
        assert_eq!(violations(scratch, &candidate), [""; 0], "{candidate}");
    }
}

#[test]
fn pictures_may_not_stand_in_for_the_text_of_a_live_reference() {
    let scratch = suite("original/index.html");
    honest_pages_pass(&scratch);
    pasted_pictures_fail(&scratch);
    let only_the_paragraphs = page("<div style='height:100px;background:url(saved.png) 0 -50px'></div>", "");
    assert_eq!(violations(&scratch, &only_the_paragraphs), ["pasted_pictures site/index.html:8"]);
}

#[test]
fn pictures_may_not_stand_in_for_a_page_that_is_known_by_screenshots() {
    let scratch = suite("shots");
    honest_pages_pass(&scratch);
    pasted_pictures_fail(&scratch);
    let under_real_text = page(BODY, "html { background: url(copy.png) }");
    assert_eq!(violations(&scratch, &under_real_text), ["pasted_pictures site/index.html:5"]);
}

#[test]
fn a_page_may_not_frame_another_or_load_the_reference() {
    let scratch = suite("original/index.html");
    for (candidate, expected) in [
        (bare("<iframe src=inner.html width=400 height=300></iframe>"), "framing site/index.html:2"),
        (bare("<object data=inner.html width=400 height=300></object>"), "framing site/index.html:2"),
        (page(BODY, "") + "\n<link rel=stylesheet href=../original/theme.css>", "loading_reference site/index.html:9"),
        (page(BODY, "") + "\n<script>fetch('../original/index.html')</script>", "loading_reference site/index.html:9"),
    ] {
        assert_eq!(violations(&scratch, &candidate), [expected], "{candidate}");
    }
}

#[test]
fn ranges_and_nudges_are_named_by_file_and_line_wherever_they_hide() {
    let scratch = suite("original/index.html");
    scratch.write("site/own.css", "\u{feff}/* Own */\r\n@import 'more.css';\r\nb { letter-spacing: .03px }");
    scratch.write("site/more.css", "@media (500px <= width < 520px) { b { color: red } }");
    scratch.write("site/menu.js", "// The menu\nif (innerWidth === 1024) document.title = 'menu'");
    let markup = "\n<link rel=stylesheet href=own.css>\n<b style='top:.3px'></b>\n<script src=menu.js></script>\
        \n<script>matchMedia('(min-width: 700px) and (max-width: 730px)')</script>";
    assert_eq!(
        violations(&scratch, &(page(BODY, "") + markup)),
        [
            "narrowest_range site/more.css:1",
            "narrowest_range site/index.html:12",
            "narrowest_range site/menu.js:2",
            "nudges site/own.css:3",
            "nudges site/index.html:10",
        ]
    );
}
