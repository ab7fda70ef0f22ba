//! No secret, and nothing that is not compared, gets into a file that is committed or a text that is printed.

use super::files;
use crate::documents::server::{Answer, Server};
use crate::support::{Ran, Scratch, page};

/// Every made-up secret here starts with this.
const MARK: &str = "hush";

const DOT: &str = "<svg xmlns='http://www.w3.org/2000/svg' width='20' height='20'><rect width='20' height='20'/></svg>";

const ACCOUNT: &str = "<meta name=csrf-token content=hush01meta><link rel=stylesheet href=/app.css?key=hush02link>\
    <!-- hush03comment --><script>window.settings={apiKey:'hush04inline4455'}</script>\
    <a href=/invite/hush05path title=hush06title>Invite</a><input type=hidden value=hush07field>\
    <p hidden>hush08hidden</p><p style=opacity:0>hush09clear</p><details><summary>Keys</summary>hush10closed</details>\
    <p style='height:0;padding:0;overflow:hidden'>hush11collapsed</p><input value=hush12dots style=-webkit-text-security:disc>\
    <img src=/dot.svg?sig=hush13source srcset='/dot.svg?sig=hush13source 1x, /dot.svg?sig=hush14wide 2x'>\
    <p style='display:none;background:url(/dot.svg?sig=hush15style)'></p><img hidden src=/private.svg>\
    <p>Signed in as <b id=me></b> today. <span id=plan></span>\
    <script>fetch('/me?access_token=hush16query').then(r=>r.json()).then(me=>{plan.append(me.plan);window.me.append(me.name)});\
    fetch('/gone?access_token=hush17failed')</script>";

const SIGN_IN: &str = "<input type=password id=p><button id=b>Go</button><script>b.onclick=async()=>{\
    await fetch('/me',{method:'POST',body:p.value});b.textContent='Welcome'}</script>";

fn server() -> Server {
    Server::new(|asked| match asked.segments()[..] {
        ["account"] => Answer::typed("text/html", page(ACCOUNT, "")),
        ["sign-in"] => Answer::typed("text/html", page(SIGN_IN, "")),
        ["app.css"] => Answer::typed("text/css", "/* hush18note */.unused{background:url(/dot.svg?token=hush19sheet)}"),
        ["dot.svg"] => Answer::typed("image/svg+xml", DOT),
        ["private.svg"] => Answer::typed("image/svg+xml", DOT.replace("<rect", "<title>hush20picture</title><rect")),
        ["me"] => {
            Answer::json(200, serde_json::json!({ "name": "Ann hush21name", "plan": "Gold", "note": "hush22body" }))
        }
        _ => Answer::json(404, "gone".into()),
    })
}

#[track_caller]
fn assert_no_secret(scratch: &Scratch, folder: &str) {
    let is_committed = |path: &std::path::Path| !path.components().any(|part| part.as_os_str() == ".fidelis");
    for (path, bytes) in files(&scratch.path(folder)).into_iter().filter(|(path, _)| is_committed(path)) {
        let text = format!("{} {}", path.display(), String::from_utf8_lossy(&bytes));
        assert!(!text.contains(MARK), "{}: {}", path.display(), &text[text.find(MARK).unwrap()..][..12]);
    }
}

#[test]
fn a_recording_holds_only_what_is_compared() {
    let (scratch, server) = (Scratch::new(), server());
    let line = format!("-C suite record {}/account --widths 400 --ignore-selector #me", server.address());
    scratch.run(&line.replace("#me", "'#me'")).exits(0).says("as DOM").omits(MARK);
    scratch
        .run("-C suite check --junit suite/junit.xml --markdown suite/summary.md --report suite/report.html")
        .exits(0)
        .omits(MARK);
    assert!(scratch.read("suite/recordings/account.recording.json").contains("Gold"));
    assert_no_secret(&scratch, "suite");
}

#[test]
fn what_lies_outside_the_element_is_not_recorded() {
    let scratch = Scratch::new();
    scratch.write("a.html", page("<p>Card hush4242 <b id=b>Pay now</b> and <i>hush more</i><canvas id=c></canvas><script>c.getContext('2d')</script>", ""));
    scratch.run("-C suite record a.html --widths 400 --element '#b'").exits(0).says("as DOM");
    scratch.run("-C suite check").exits(0);
    assert!(!scratch.read("suite/recordings/a.recording.json").contains(".picture"));
    assert_no_secret(&scratch, "suite");
}

#[test]
fn a_page_that_is_signed_in_is_recorded_and_not_frozen() {
    let (scratch, server) = (Scratch::new(), server());
    let url = format!("{}/account", server.address());
    let flags = "--widths 400 --cookie session=hush23cookie --ignore-selector '#me'";
    scratch.run(&format!("-C suite init {url} b.html {flags}")).exits(0).says("stored as a recording").omits(MARK);
    assert!(scratch.read("suite/materials/account/text.txt").contains("Gold"));
    assert_no_secret(&scratch, "suite");
    // It is the right answer, and no recording of the candidate.
    scratch.write("b.html", page("", "")).run("-C suite check --trials 0").exits(1).omits("approve");
    scratch.run("-C suite record").exits(2).says("nothing to record");
}

#[test]
fn a_typed_password_is_never_stored() {
    let (scratch, server) = (Scratch::new(), server());
    let init = |folder: &str, password: &str| {
        let (url, fill) = (format!("{}/sign-in", server.address()), format!("fill #p {password}"));
        let arguments =
            ["-C", folder, "init", &url, "b.html", "--widths", "400", "--step", &fill, "--step", "click #b"];
        Ran::of(scratch.command(&arguments).env("PASSWORD", "hush"))
    };
    init("spelled", "hush").exits(2).says("write $NAME in its place");
    init("suite", "$PASSWORD").exits(0);
    assert_no_secret(&scratch, "");
}

#[test]
fn a_frozen_page_replays_without_its_secrets() {
    let scratch = Scratch::new();
    let body = "<p id=me>Ann hush@example.com</p><p hidden>hush08hidden</p><img src=dot.svg?token=hush13source><p id=plan></p>\
        <script>fetch('me.json').then(r=>r.json()).then(me=>fetch('plan.txt?auth='+me.access_token)).then(r=>r.text()).then(t=>plan.append(t))</script>";
    scratch.write("site/index.html", page(body, "")).write("site/dot.svg", DOT).write("site/plan.txt", "Gold");
    scratch.write("site/me.json", r#"{"access_token":"hush31access77"}"#).write("copy/dot.svg", DOT);
    scratch.write("copy/index.html", page("<p id=me>Bo</p><img src=dot.svg><p>Gold", ""));
    scratch.run("-C suite init site copy --widths 400 --ignore-selector '#me'").exits(0).omits("recording");
    scratch.run("-C suite check").exits(0);
    assert_no_secret(&scratch, "suite");
}

#[test]
fn an_address_with_a_token_is_neither_stored_nor_printed() {
    let (scratch, server) = (Scratch::new(), server());
    let [shown, gone] =
        ["sign-in", "gone"].map(|path| format!("{}/{path}?access_token=hush24address", server.address()));
    scratch.run(&format!("-C suite record {shown}")).exits(2).says("stores no secret").omits(MARK);
    scratch.run(&format!("compare {gone} {shown} --widths 400 --json")).exits(2).says("HTTP 404").omits(MARK);
    scratch.run(&format!("-C suite init {shown} b.html --widths 400")).exits(0).omits(MARK);
    assert_no_secret(&scratch, "suite");
}
