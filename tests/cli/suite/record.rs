//! `record`, `check` and `approve`: guarding the look that a page has.

use serde_json::json;

use super::{column, files, names, orchard};
use crate::support::{Ran, Scratch, page};

pub(super) const VIEWS: &str = "--widths 400 --height 300";

/// A suite in `suite/` with recordings of `one.html` and `two.html`, which share `site.css`.
pub(super) fn recorded() -> Scratch {
    let scratch = Scratch::new();
    for name in ["one", "two"] {
        scratch.write(
            &format!("{name}.html"),
            orchard("") + &format!("<link rel=stylesheet href=site.css><p class={name}>Page {name}"),
        );
    }
    scratch
        .write("site.css", ".bar{background:#2563eb}")
        .run(&format!("-C suite record one.html two.html {VIEWS}"))
        .exits(0);
    scratch
}

#[test]
fn a_change_fails_with_exact_values_until_it_is_approved() {
    let scratch = recorded();
    scratch.run("-C suite check").exits(0).omits("approve");
    scratch.run("-C suite approve").exits(0).says("Nothing to approve");
    scratch
        .edit("site.css", "#2563eb", "#4f46e5")
        .run("-C suite check")
        .exits(1)
        .says("site.css:1")
        .says("#2563eb")
        .says("fidelis approve");
    scratch.run("-C suite approve two").exits(0).says("Approved 1 case");
    assert_eq!(column(&scratch.run("-C suite check --json").exits(1).json()["cases"], "verdict"), ["fail", "pass"]);
    assert_eq!(names(&scratch.path("suite/recordings/assets")).len(), 3);
    scratch.run("-C suite approve tow").exits(2).says("two");
    scratch.run("-C suite approve").exits(0);
    scratch.run("-C suite check").exits(0).omits("distance fell");
    assert_eq!(names(&scratch.path("suite/recordings/assets")).len(), 2, "one shared sheet, and .gitattributes");
}

#[test]
fn what_is_approved_is_what_the_last_check_saw() {
    let scratch = recorded();
    scratch.edit("site.css", "#2563eb", "#c00").run("-C suite check one --trials 0").exits(1);
    scratch.edit("site.css", "#c00", "#0a0").run("-C suite approve").exits(0);
    scratch.run("-C suite check one --trials 0").exits(1).says("expected #cc0000");
    scratch.edit("site.css", "#0a0", "#c00").run("-C suite check one").exits(0);
    scratch.run("-C suite approve").exits(0).says("Nothing to approve");
}

#[test]
fn neither_a_recording_nor_its_assets_nor_a_draft_can_be_edited_unnoticed() {
    let scratch = recorded();
    scratch.edit("site.css", "#2563eb", "#c00").run("-C suite check one --trials 0").exits(1);
    let drafts = files(&scratch.path("suite/.fidelis/drafts"));
    let (draft, _) = drafts.iter().find(|(path, _)| path.ends_with("documents.recording.json")).unwrap();
    scratch.edit(draft.to_str().unwrap(), "Page one", "Page ten").run("-C suite approve").exits(2).says("was edited");
    let sheet = names(&scratch.path("suite/recordings/assets")).pop().unwrap();
    scratch
        .edit(&format!("suite/recordings/assets/{sheet}"), "#2563eb", "#c00")
        .run("-C suite check")
        .exits(2)
        .says(&sheet);
    scratch.run("-C suite record").exits(0);
    scratch.run("-C suite check").exits(0);
    scratch.edit("suite/recordings/two.recording.json", "Page two", "Page ten");
    for command in ["check", "approve", "record"] {
        scratch.run(&format!("-C suite {command}")).exits(2).says("two.recording.json changed");
    }
}

#[test]
fn recording_the_same_page_again_changes_no_file_and_other_flags_add_a_case() {
    let scratch = recorded();
    let before = (files(&scratch.path("suite/recordings")), scratch.read("suite/fidelis.toml"));
    scratch.run(&format!("-C suite record one.html {VIEWS}")).exits(0);
    assert!(before == (files(&scratch.path("suite/recordings")), scratch.read("suite/fidelis.toml")));
    scratch.run(&format!("-C suite record one.html {VIEWS} --dark")).exits(0).says("one-2: recorded");
    scratch.run("-C suite record one.html --name two").exits(2).says("another --name");
}

#[test]
fn a_page_that_is_broken_is_left_out_and_the_others_are_recorded() {
    let scratch = Scratch::new();
    scratch.write("good.html", orchard("")).write("bad.html", orchard("") + "<img src=gone.png width=40 height=40>");
    let run = scratch
        .run(&format!("record good.html bad.html none.html {VIEWS} --json"))
        .exits(2)
        .says("image:/gone.png")
        .json();
    assert_eq!(column(&run["cases"], "form"), ["failed", "dom", "failed"]);
    assert_eq!(column(&scratch.run("check --json").exits(0).json()["cases"], "name"), ["good"]);
    scratch.edit("good.html", "Menu", "<img src=lost.png width=40 height=40>").run("check --trials 0").exits(1);
    scratch.run("approve").exits(2).says("lost.png");
}

#[test]
fn a_state_is_a_case_and_one_that_is_added_by_hand_is_new() {
    let scratch = Scratch::new();
    scratch.write("a.html", page("<button id=b onclick=m.hidden=false>Menu</button><p id=m hidden>Piers<input>", ""));
    scratch.run(&format!("record a.html {VIEWS} --state 'menu=click #b' --state 'menu=fill input Figs'")).exits(0);
    assert!(scratch.read("recordings/a@menu.recording.json").contains("Figs"));
    scratch
        .write("fidelis.toml", scratch.read("fidelis.toml") + "[[case.state]]\nname = 'focus'\nsteps = ['focus #b']\n")
        .run("lock")
        .exits(0);
    let run = scratch.run("check --json").exits(1).json();
    assert_eq!(
        json!([column(&run["cases"], "name"), column(&run["cases"], "status")]),
        json!([["a", "a@focus", "a@menu"], [null, "new", null]])
    );
    scratch.run("approve").exits(0);
    scratch.edit("a.html", "id=b", "id=c").run("check 'a@*' --all").exits(1).says("step 1, `click #b`, failed");
    scratch.run("approve a@menu").exits(2).says("step 1");
}

#[test]
fn no_secret_is_stored() {
    let scratch = Scratch::new();
    let script = "<script>const key=localStorage.key;document.body.dataset.user='grower-data';\
        document.body.insertAdjacentHTML('beforeend',`<img src='dot.svg?token=signed-query' title=${key}><a href='/out?csrf=link-query'>Out</a><p hidden>${document.cookie}`);\
        pass.oninput=()=>pass.setAttribute('value',pass.value)</script>";
    scratch.write("a.html", page(&format!("<meta name=csrf content=meta-secret><input type=hidden value=hidden-secret><input id=pass type=password>{script}"), ""));
    scratch.write("dot.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'><circle r='9'/></svg>");
    let state = json!({
        "cookies": [{ "name": "id", "value": "c00kie5ecret", "domain": "fidelis.localhost", "path": "/" }],
        "origins": [{ "origin": "http://fidelis.localhost", "localStorage": [{ "name": "key", "value": "st0red5ecret" }] }],
    });
    scratch.write("state.json", state.to_string());
    let line =
        format!("-C suite record a.html {VIEWS} --storage-state state.json --step 'fill #pass $ORCHARD_PASSWORD'");
    scratch.run(&line.replace("$ORCHARD_PASSWORD", "quince")).exits(2).says("spells out a password").omits("quince");
    scratch.run("-C suite record a.html --cookie id=1").exits(2).says("--storage-state");
    Ran::of(scratch.command(&[]).args(shlex::split(&line).unwrap()).env("ORCHARD_PASSWORD", "quince"))
        .exits(0)
        .says("as DOM");
    let stored: String =
        files(&scratch.path("suite")).iter().map(|(_, bytes)| String::from_utf8_lossy(bytes)).collect();
    for secret in ["grower-data", "signed-query", "link-query", "meta-secret", "hidden-secret", "5ecret", "quince"] {
        assert!(!stored.contains(secret), "{secret}");
    }
}

#[test]
fn a_recording_holds_in_the_other_browser_and_with_other_fonts() {
    let scratch = recorded();
    let full =
        ["google-chrome", "chromium", "microsoft-edge"].into_iter().find(|name| which::which(name).is_ok()).unwrap();
    scratch.run(&format!("-C suite check --browser {full}")).exits(0);
    let folder = scratch.path("");
    scratch.write(
        "fonts.conf",
        format!(
            "<fontconfig><dir>/usr/share/fonts/truetype/dejavu</dir><cachedir>{}/fonts</cachedir></fontconfig>",
            folder.display()
        ),
    );
    let check = |line: &str| {
        Ran::of(scratch.command(&[]).args(line.split(' ')).env("FONTCONFIG_FILE", folder.join("fonts.conf")))
    };
    scratch.run(&format!("render one.html {VIEWS} --out shots")).exits(0);
    check("compare shots one.html --height 300 --trials 0").exits(1);
    check("-C suite check --fresh").exits(0);
}

#[test]
fn a_builder_can_neither_approve_nor_record_nor_read_a_recording() {
    let scratch = recorded();
    scratch.write("site/index.html", orchard("")).run(&format!("-C suite record site {VIEWS}")).exits(0);
    scratch.write("site/index.html", orchard("p{color:#c00}")).run("-C suite check site --trials 0").exits(1);
    let before = files(&scratch.path("suite/recordings"));
    let builder = "(fidelis approve; fidelis -C ../suite record; cat ../suite/recordings/*.json) >told.txt 2>&1";
    Ran::of(&mut scratch.command(&[
        "-C",
        "suite",
        "loop",
        "--workspace",
        "site",
        "--max-rounds",
        "1",
        "--agent-command",
        builder,
    ]))
    .exits(1);
    let told = scratch.read("site/told.txt");
    assert!(told.matches("only the suite's owner").count() == 2 && !told.contains("Pears"), "{told}");
    assert!(before == files(&scratch.path("suite/recordings")));
}

#[test]
fn recordings_of_version_1_open_and_a_newer_one_is_refused() {
    let scratch = Scratch::new();
    scratch.copy("tests/formats/recorded", ".").run("lock").exits(0);
    assert_eq!(
        column(&scratch.run("check --json").exits(0).json()["cases"], "name"),
        ["pages/index", "pages/index@open"]
    );
    for (file, version) in
        [("recordings/pages/index.recording.json", "\"version\":1"), ("recordings/pages/cases.toml", "version = 1")]
    {
        scratch.edit(file, version, &version.replace('1', "2")).run("lock");
        scratch.run("check").exits(2).says(file).says("update fidelis");
    }
}
