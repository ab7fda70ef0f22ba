//! Google Slides, against a server that follows the API's reference.

use serde_json::json;

use super::samples::{card_png, card_svg, deck};
use super::server::{Answer, Asked, Server, TOKEN};
use super::{assert_problem, verdicts};
use crate::support::Scratch;

const DECK: &str = "https://docs.google.com/presentation/d/ID/edit#slide=id.p1";
const OUTLINE: &str = "/v1/presentations/ID";

/// Three slides of 400 by 200, the second skipped. Only an editor is told the revision.
fn presentation(revision: Option<&str>) -> Answer {
    let length = |pixels: u32| json!({ "magnitude": pixels * 9525, "unit": "EMU" });
    let slides = json!([{ "objectId": "p1" }, { "objectId": "p2", "slideProperties": { "isSkipped": true } }, { "objectId": "p3" }]);
    Answer::json(
        200,
        json!({ "revisionId": revision, "pageSize": { "width": length(400), "height": length(200) }, "slides": slides }),
    )
}

fn answer(asked: &Asked) -> Answer {
    match asked.segments()[..] {
        ["store", slide, width] => Answer::file(card_png(slide[1..].parse().unwrap(), width.parse().unwrap())),
        ["presentation", "d", "ID", "export", "pdf"] => Answer::bare(307, "Location", "/download"),
        ["presentation", ..] => Answer::bare(302, "Location", "/sign-in"),
        ["download"] => Answer::file(deck(&[1, 2])),
        ["sign-in"] => Answer::file("<!doctype html>Sign in"),
        _ if asked.token != Some(format!("authorization: bearer {TOKEN}")) => Answer::json(
            403,
            json!({ "error": { "code": 403, "message": "No permission", "status": "PERMISSION_DENIED" } }),
        ),
        ["v1", "presentations", "ID"] => presentation(Some("r1")),
        ["v1", "presentations", "ID", "pages", slide, "thumbnail"] => {
            let width = match asked.query("thumbnailProperties.thumbnailSize").unwrap().as_str() {
                "MEDIUM" => 800,
                "WIDTH2000_PX" => 2000,
                other => panic!("{other}"),
            };
            let link = asked.url.join(&format!("/store/{slide}/{width}")).unwrap();
            Answer::json(200, json!({ "width": width, "height": width / 2, "contentUrl": link.as_str() }))
        }
        _ => Answer::json(404, json!({ "error": { "code": 404, "message": "Not found", "status": "NOT_FOUND" } })),
    }
}

fn slides() -> (Server, Scratch) {
    let scratch = Scratch::new();
    scratch.write("shown/1.svg", card_svg(1)).write("shown/2.svg", card_svg(3));
    (Server::new(answer), scratch)
}

fn first_slide() -> String {
    format!("compare {DECK} shown/1.svg --pages 1 --widths 800 --json")
}

#[test]
fn with_a_token_each_slide_is_googles_own_picture() {
    let (server, scratch) = slides();
    let result = server.run(&scratch, &format!("compare {DECK} shown --json")).exits(0).json();
    assert_eq!(verdicts(&result), ["1 pass", "3 pass"]);
    assert_eq!(result["views"][0]["width"], 400);
    assert!(server.calls().len() <= 4);
}

#[test]
fn pictures_are_cached_by_revision_and_serve_offline() {
    let (server, scratch) = slides();
    let drawn = [OUTLINE, "/v1/presentations/ID/pages/p1/thumbnail"];
    for (revision, calls) in [(Some("r1"), 2), (Some("r1"), 1), (Some("r2"), 2)] {
        server.once("ID", presentation(revision)).run(&scratch, &first_slide()).exits(0);
        assert_eq!(server.calls(), drawn[..calls], "{revision:?}");
    }
    server.run_with(&scratch, "", &format!("{} --offline", first_slide())).exits(0);
    assert!(server.asked().is_empty());
}

#[test]
fn a_reader_keeps_the_cache_by_drives_version_and_without_one_never_sees_a_stale_picture() {
    let (server, scratch) = slides();
    for (version, is_drawn) in [(Some("7"), true), (Some("7"), false), (Some("8"), true), (None, true), (None, true)] {
        let drive = Answer::json(if version.is_some() { 200 } else { 403 }, json!({ "version": version }));
        server.once("presentations/ID", presentation(None)).once("drive/v3/files/ID", drive);
        server.run(&scratch, &first_slide()).exits(0);
        assert_eq!(server.calls().iter().any(|path| path.ends_with("thumbnail")), is_drawn, "{version:?}");
    }
}

#[test]
fn refusals_limits_expired_links_and_shrunken_pictures() {
    let (server, scratch) = slides();
    server
        .run_with(&scratch, "wrong", &first_slide())
        .exits(2)
        .says("403 (No permission)")
        .says("lasts one hour")
        .says("GOOGLE_SLIDES_TOKEN");
    server.once("thumbnail", Answer::bare(429, "Retry-After", "0")).once("store", Answer::bare(403, "Server", "store"));
    server.run(&scratch, &first_slide()).exits(0);
    server.once("ID", presentation(Some("r2"))).once("store", Answer::file(card_png(1, 640)));
    assert_problem(&server.run(&scratch, &first_slide()).exits(2).json(), "Google sent 640x320 for a width of 800");
}

#[test]
fn without_a_token_a_public_deck_is_exported() {
    let (server, scratch) = slides();
    scratch.write("imported.pdf", deck(&[1, 2]));
    let compare =
        |deck: &str, flags| server.run_with(&scratch, "", &format!("compare {deck} imported.pdf --json{flags}"));
    assert_eq!(verdicts(&compare(DECK, "").json()), ["1 pass", "2 pass"]);
    server.asked();
    compare(DECK, " --offline").exits(0);
    assert!(server.asked().is_empty());
    compare(&DECK.replace("ID", "PRIVATE"), "").exits(2).says("not public").says("GOOGLE_SLIDES_TOKEN");
}
