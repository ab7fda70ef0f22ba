//! Cases from a Storybook's index and from a sitemap. `tests/apps` has a real Storybook.

use std::io::Write;

use serde_json::{Value, json};

use super::{column, names};
use crate::support::{Scratch, page};

/// Lists stories that each show their own id.
fn list(scratch: &Scratch, ids: &[&str]) {
    let entries: serde_json::Map<_, _> = ids.iter().map(|id| ((*id).into(), json!({ "type": "story" }))).collect();
    scratch.write("built/index.json", json!({ "v": 5, "entries": entries }).to_string());
}

fn storybook(ids: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    let script = "<script>const id=new URLSearchParams(location.search).get('id');document.write(id);\
        if(id=='broken')document.body.className='sb-show-errordisplay'</script>";
    scratch.write("built/iframe.html", page(script, "")).write("built/index.html", page("The manager", ""));
    list(&scratch, ids);
    scratch
}

fn statuses(run: &Value) -> Value {
    json!([column(&run["cases"], "name"), column(&run["cases"], "status")])
}

#[test]
fn new_and_removed_stories_fail_as_such_until_they_are_approved() {
    let scratch = storybook(&["card--full", "card--old"]);
    scratch.run("record built --widths 400 --height 300").exits(0).says("stories/card--old: recorded as DOM");
    assert!(scratch.read("recordings/stories/card--full.recording.json").contains("\"card--full\""));
    list(&scratch, &["card--full", "card--new"]);
    scratch
        .run("check")
        .exits(1)
        .says("New, or with a damaged recording: stories/card--new")
        .says("Removed, but still recorded: stories/card--old");
    scratch.run("check stories/card--full").exits(0);
    for shard in [1, 2] {
        scratch
            .write(&format!("{shard}.json"), scratch.run(&format!("check --shard {shard}/2 --json")).exits(1).stdout);
    }
    let wanted = json!([["stories/card--full", "stories/card--new", "stories/card--old"], [null, "new", "removed"]]);
    assert_eq!(statuses(&scratch.run("merge 1.json 2.json --json").exits(1).json()), wanted);
    scratch.run("approve").exits(0).says("stories/card--old: removed").says("stories/card--new: recorded");
    assert_eq!(
        names(&scratch.path("recordings/stories")),
        ["card--full.recording.json", "card--new.recording.json", "cases.toml"]
    );
    scratch.run("check").exits(0);
    scratch
        .edit("recordings/stories/cases.toml", "card--new =", "# card--new =")
        .run("check")
        .exits(2)
        .says("cases.toml entry card--new is gone");
}

#[test]
fn a_story_that_shows_an_error_is_not_recorded_and_can_be_left_out() {
    let scratch = storybook(&["broken", "whole"]);
    scratch.run("record built/index.json --widths 400 --height 300").exits(2).says("shows an error");
    scratch.run("check").exits(1).says("New, or with a damaged recording: stories/broken");
    scratch.write("fidelis.toml", scratch.read("fidelis.toml") + "exclude = ['bro*']\n").run("lock").exits(0);
    scratch.run("check").exits(0);
    scratch.write("built/index.json", "<html>").run("check").exits(2).says("index.json");
}

#[test]
fn a_sitemaps_pages_come_from_its_own_folder_whichever_host_it_names() {
    let scratch = Scratch::new();
    let locations = |item: &str, paths: &[&str]| -> String {
        paths.iter().map(|path| format!("<{item}><loc>https://orchard.invalid{path}</loc></{item}>")).collect()
    };
    scratch
        .write("dist/sitemap.xml", format!("<sitemapindex>{}</sitemapindex>", locations("sitemap", &["/maps/0.xml"])));
    scratch
        .write("dist/maps/0.xml", format!("<urlset>{}</urlset>", locations("url", &["/", "/about", "/sorts/pears/"])));
    for file in ["index.html", "about.html", "sorts/pears/index.html"] {
        scratch.write(&format!("dist/{file}"), page(&format!("<link rel=stylesheet href=/site.css><p>{file}"), ""));
    }
    scratch.write("dist/site.css", "p{color:#264}").run("record dist/sitemap.xml --widths 400 --height 300").exits(0);
    scratch.edit("dist/about.html", "<p>about", "<p>without");
    let run = scratch.run("check --json --trials 0").exits(1).json();
    assert_eq!(column(&run["cases"], "name"), ["pages/about", "pages/index", "pages/sorts/pears"]);
    assert_eq!(column(&run["cases"], "verdict"), ["fail", "pass", "pass"]);
}

#[test]
fn a_story_is_waited_for_refused_if_its_play_fails_and_left_out_if_it_is_no_test() {
    let scratch = storybook(&[]);
    let script = "<script>const render={phase:'loading'},id=new URLSearchParams(location.search).get('id');\
        window.__STORYBOOK_PREVIEW__={currentRender:render};\
        window.__STORYBOOK_ADDONS_CHANNEL__={last:()=>id=='failing'?[{message:'no such button'}]:undefined};\
        setTimeout(()=>{document.body.append('Loaded late');render.phase='finished'},8000)</script>";
    let story = |tags: &[&str]| json!({ "type": "story", "tags": tags });
    let index = |entries: Value| json!({ "v": 5, "entries": entries }).to_string();
    scratch.write("built/iframe.html", page(script, ""));
    scratch.write("built/index.json", index(json!({ "failing": story(&["test"]) })));
    scratch.run("record built --widths 400 --height 300").exits(2).says("no such button");
    scratch.write("built/index.json", index(json!({ "slow": story(&["dev", "test"]), "failing": story(&["dev"]) })));
    scratch.run("record built --widths 400 --height 300").exits(0).omits("failing");
    assert!(scratch.read("recordings/stories/slow.recording.json").contains("Loaded late"));
}

#[test]
fn a_gzipped_sitemap_is_read_from_a_file_and_from_a_server() {
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    zipped.write_all(b"<urlset><url><loc>https://example.org/plans.html</loc></url></urlset>").unwrap();
    let zipped = zipped.finish().unwrap();
    let scratch = Scratch::new();
    scratch.write("site/sitemap.xml.gz", &zipped).write("site/plans.html", page("", ""));
    scratch.run("-C local record site/sitemap.xml.gz --widths 400").exits(0).says("pages/plans");

    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let address = server.server_addr();
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let is_map = request.url().ends_with(".gz");
            let (kind, body) =
                if is_map { ("application/gzip", zipped.clone()) } else { ("text/html", page("", "").into()) };
            let header = tiny_http::Header::from_bytes("content-type", kind).unwrap();
            let _ = request.respond(tiny_http::Response::from_data(body).with_header(header));
        }
    });
    scratch.run(&format!("-C served record http://{address}/sitemap.xml.gz --widths 400")).exits(0).says("pages/plans");
}
