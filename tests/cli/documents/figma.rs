//! Figma, against a server that follows its published OpenAPI description.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Map, Value, json};

use super::samples::{card_png, card_svg};
use super::server::{Answer, Asked, Server, TOKEN};
use super::{assert_problem, picture, verdicts};
use crate::support::Scratch;

const ONE_FRAME: &str = "compare figma:KEY/1:1 cards/1.svg --json";
const NODES: &str = "/v1/files/KEY/nodes";
const META: &str = "/v1/files/KEY/meta";
const IMAGES: &str = "/v1/images/KEY";

/// A canvas `0:1` with the frames `1:1` to `1:3`, the last in a section, among things that are no screens. On the
/// canvas `0:2`, frame `1:2` lies four sections deep.
fn node(id: &str) -> Value {
    let bounds = json!({ "x": 10, "y": -20, "width": 400, "height": 200 });
    match id {
        "0:1" => json!({ "id": id, "type": "CANVAS", "children": [
            node("1:1"), node("1:2"), { "id": "2:1", "type": "SECTION", "children": [node("1:3")] },
            { "id": "2:2", "type": "TEXT", "absoluteBoundingBox": bounds },
            { "id": "2:3", "type": "FRAME", "absoluteBoundingBox": bounds, "visible": false },
        ] }),
        "1:1" | "1:2" | "1:3" => json!({ "id": id, "type": "FRAME", "absoluteBoundingBox": bounds, "children": [
            { "id": "4:1", "type": "RECTANGLE", "name": "Crate", "fills": [{ "type": "SOLID" }],  "absoluteBoundingBox":
                { "x": 10 + 80 * id[2..].parse::<u32>().unwrap(), "y": 60, "width": 80, "height": 80 } },
        ] }),
        "0:2" => json!({ "id": id, "type": "CANVAS", "children": [node("3:1"), node("1:3")] }),
        "3:1" => json!({ "id": id, "type": "SECTION", "children": [node("1:1"), node("3:2")] }),
        "3:2" | "3:3" => {
            json!({ "id": id, "type": "SECTION", "children": [node(if id == "3:2" { "3:3" } else { "3:4" })] })
        }
        "3:4" => json!({ "id": id, "type": "SECTION", "children": [node("1:2")] }),
        _ => Value::Null,
    }
}

/// `node` without what lies more than `depth` levels below it.
fn pruned(mut node: Value, depth: u32) -> Value {
    if let Some(children) = node.get_mut("children").and_then(Value::as_array_mut) {
        *children = children.drain(..).filter(|_| depth > 0).map(|child| pruned(child, depth - 1)).collect();
    }
    node
}

/// Each version after the first moves every frame's square one place on.
fn answer(asked: &Asked, version: u32) -> Answer {
    let by_id = |value: &dyn Fn(&str) -> Value| -> Map<String, Value> {
        asked.query("ids").unwrap().split(',').map(|id| (id.into(), value(id))).collect()
    };
    let tree = |id: &str| {
        if node(id).is_null() {
            Value::Null
        } else {
            json!({ "document": pruned(node(id), asked.query("depth").unwrap().parse().unwrap()) })
        }
    };
    let link = |id: &str| {
        let [scale, version] = ["scale", "version"].map(|name| asked.query(name).unwrap().parse::<f32>().unwrap());
        // A shadow makes the picture larger, unless absolute bounds are asked for.
        let width = if asked.query("use_absolute_bounds").as_deref() == Some("true") { 400.0 } else { 408.0 } * scale;
        json!(
            asked
                .url
                .join(&format!("/store/{}/{}", id[2..].parse::<f32>().unwrap() + version - 1.0, width.round()))
                .unwrap()
                .as_str()
        )
    };
    let version = version.to_string();
    let body = match asked.segments()[..] {
        ["store", number, width] => return Answer::file(card_png(number.parse().unwrap(), width.parse().unwrap())),
        _ if asked.token != Some(format!("x-figma-token: {TOKEN}")) => json!({ "status": 403, "err": "Invalid token" }),
        ["v1", "files", "KEY", "meta"] => json!({ "file": { "name": "Cards", "version": version } }),
        ["v1", "files", "KEY", "nodes"] => json!({ "version": version, "nodes": by_id(&tree) }),
        ["v1", "files", "KEY"] => {
            json!({ "version": version, "document": { "id": "0:0", "type": "DOCUMENT", "children": [node("0:1")] } })
        }
        ["v1", "images", "KEY"] => json!({ "err": null, "images": by_id(&link) }),
        _ => json!({ "status": 404, "err": "Not found" }),
    };
    Answer::json(body["status"].as_u64().unwrap_or(200) as u16, body)
}

fn with_cards() -> Scratch {
    let scratch = Scratch::new();
    for number in 1..=3 {
        scratch.write(&format!("cards/{number}.svg"), card_svg(number));
    }
    scratch
}

fn figma() -> (Server, Scratch) {
    (Server::new(|asked| answer(asked, 1)), with_cards())
}

#[test]
fn a_frame_is_drawn_by_link_or_key_at_any_width() {
    let (server, scratch) = figma();
    server.run(&scratch, "compare https://www.figma.com/design/KEY/Cards?node-id=1-2&t=x cards/2.svg").exits(0);
    server.run(&scratch, "compare figma:KEY/1:2 cards/1.svg").exits(1).says("layer \"Crate\"");
    server.run(&scratch, "render figma:KEY/1:2 --widths 600 --out wide").exits(0);
    assert_eq!(picture(&scratch, "wide/600.png").dimensions(), (600, 300));
    server.run(&scratch, "render figma:KEY/1:2 --widths 2000 --out wide").exits(2).says("at most 4 times");
}

#[test]
fn the_frames_of_a_canvas_or_file_are_drawn_in_one_call() {
    for (address, outline) in
        [("figma:KEY/0:1", NODES), ("figma:KEY/1:1,1:2,1:3", NODES), ("figma:KEY", "/v1/files/KEY")]
    {
        let (server, scratch) = figma();
        let result = server.run(&scratch, &format!("compare {address} cards --json")).json();
        assert_eq!(verdicts(&result), ["1 pass", "2 pass", "3 pass"], "{address}");
        assert_eq!(server.calls(), [outline, IMAGES], "{address}");
    }
}

#[test]
fn frames_in_nested_sections_keep_their_place() {
    let (server, scratch) = figma();
    let result = server.run(&scratch, "compare figma:KEY/0:2 cards --json").json();
    assert_eq!(verdicts(&result), ["1 pass", "2 pass", "3 pass"]);
    assert_eq!(server.calls(), [NODES, IMAGES]);

    let server = Server::new(|asked| match asked.query("depth").as_deref() {
        Some("40") => Answer::json(400, json!({ "err": "Request too large" })),
        _ => answer(asked, 1),
    });
    let result = server.run(&with_cards(), "compare figma:KEY/0:2 cards --json").json();
    assert_eq!(verdicts(&result), ["1 pass", "2 pass", "3 pass"], "a tree that is too large is read in pieces");
}

#[test]
fn a_batch_that_is_too_large_is_split_and_never_repeated() {
    for status in [400, 500] {
        let server = Server::new(move |asked| match asked.query("ids") {
            Some(ids) if asked.url.path() == IMAGES && ids.contains(',') => {
                Answer::json(status, json!({ "err": "Timeout" }))
            }
            _ => answer(asked, 1),
        });
        let result = server.run(&with_cards(), "compare figma:KEY/0:1 cards --json").json();
        assert_eq!(verdicts(&result), ["1 pass", "2 pass", "3 pass"], "{status}");
        let batches = server.asked().into_iter().filter(|asked| asked.url.path() == IMAGES);
        let sizes: Vec<_> = batches.map(|asked| asked.query("ids").unwrap().split(',').count()).collect();
        assert_eq!(sizes, [3, 2, 1, 1, 1], "{status}");
    }
}

#[test]
fn embed_links_are_read_and_products_without_an_api_are_refused() {
    let (server, scratch) = figma();
    server.run(&scratch, "compare https://embed.figma.com/design/KEY/Cards?node-id=1-2 cards/2.svg").exits(0);
    server.asked();
    for product in ["www.figma.com/slides", "www.figma.com/deck", "embed.figma.com/deck"] {
        let line = format!("compare https://{product}/KEY/Talk cards --offline");
        server.run(&scratch, &line).exits(2).says("cannot render Figma Slides");
    }
    assert!(server.asked().is_empty());
}

#[test]
fn pictures_are_cached_by_version_and_serve_offline() {
    let version = Arc::new(AtomicU32::new(1));
    let (latest, scratch) = (version.clone(), with_cards());
    let server = Server::new(move |asked| answer(asked, latest.load(Ordering::SeqCst)));
    server.run(&scratch, &format!("{ONE_FRAME} --offline")).exits(2).says("not in the cache");
    for calls in [&[NODES, IMAGES][..], &[META]] {
        server.run(&scratch, ONE_FRAME).exits(0);
        assert_eq!(server.calls(), calls);
    }
    version.store(2, Ordering::SeqCst);
    server.run(&scratch, &format!("{ONE_FRAME} --offline")).exits(0);
    assert_problem(&server.run_with(&scratch, "", ONE_FRAME).exits(0).json(), "is taken from the cache");
    assert!(server.asked().is_empty());
    server.run(&scratch, ONE_FRAME).exits(1);
    assert_eq!(server.calls(), [META, NODES, IMAGES], "a failing frame costs no further call");
    server.run(&scratch, ONE_FRAME).exits(1);
    assert_eq!(server.calls(), [META]);
    server.run(&scratch, "compare figma:KEY/1:1?version-id=1 cards/1.svg").exits(0);
}

#[test]
fn a_refusal_says_what_to_do_and_never_shows_the_token() {
    let (server, scratch) = figma();
    server.run_with(&scratch, "", ONE_FRAME).exits(2).says("set FIGMA_TOKEN");
    server.run_with(&scratch, "wrong", ONE_FRAME).exits(2).says("403 (Invalid token)");
    server.run(&scratch, "compare figma:OTHER/1:1 cards").exits(2).says("404");
    server.run(&scratch, "compare figma:KEY/9:9 cards").exits(2).says("no node 9:9");
    server.once("nodes", Answer::json(403, json!({ "status": 403, "err": format!("{TOKEN} has expired") })));
    server.run(&scratch, ONE_FRAME).exits(2).says("$FIGMA_TOKEN has expired");
}

#[test]
fn the_token_follows_no_redirect() {
    let ((server, scratch), elsewhere) = (figma(), Server::new(|_| Answer::file(card_png(1, 400))));
    server.once("nodes", Answer::bare(302, "Location", &elsewhere.address()));
    server.run(&scratch, ONE_FRAME).exits(2).says("302");
    assert!(elsewhere.asked().is_empty());
    server.once("store", Answer::bare(302, "Location", &elsewhere.address())).run(&scratch, ONE_FRAME).exits(0);
    assert_eq!(elsewhere.asked().iter().map(|asked| &asked.token).collect::<Vec<_>>(), [&None]);
}

#[test]
fn a_short_rate_limit_is_waited_out_and_a_long_one_is_not() {
    let (server, scratch) = figma();
    server.once("nodes", Answer::bare(429, "Retry-After", "345600"));
    server.run(&scratch, ONE_FRAME).exits(2).says("try again in 4 days");
    assert_eq!(server.calls(), [NODES]);
    server.once("nodes", Answer::bare(429, "Retry-After", "1")).once("images", Answer::bare(503, "Retry-After", "0"));
    server.run(&scratch, ONE_FRAME).exits(0);
    assert_eq!(server.calls(), [NODES, NODES, IMAGES, IMAGES]);
    server.once("meta", Answer::bare(429, "Retry-After", "345600"));
    assert_problem(
        &server.run(&scratch, ONE_FRAME).exits(0).json(),
        "warning http: figma:KEY/1:1 is taken from the cache",
    );
}

#[test]
fn a_null_or_shrunken_picture_is_never_scored() {
    for (part, answer, problem) in [
        ("images", Answer::json(200, json!({ "err": null, "images": { "1:1": null } })), "could not draw the node"),
        ("store", Answer::file(card_png(1, 360)), "Figma sent 360x180 for 400x200"),
    ] {
        let (server, scratch) = figma();
        let result = server.once(part, answer).run(&scratch, ONE_FRAME).exits(2).json();
        assert_problem(&result, problem);
        assert_eq!(result["score"], Value::Null);
    }
}

#[test]
fn an_expired_link_is_asked_for_again_once() {
    let (server, scratch) = figma();
    let expired = || Answer::bare(403, "Server", "store");
    server
        .once("store", expired())
        .once("store", expired())
        .run(&scratch, ONE_FRAME)
        .exits(2)
        .says("403")
        .omits("/store");
    server.asked();
    server.once("store", expired()).run(&scratch, ONE_FRAME).exits(0);
    assert_eq!(server.calls(), [META, IMAGES, IMAGES]);
}

#[test]
fn a_fig_file_is_shown_by_an_export_or_an_address_beside_it() {
    let (server, scratch) = figma();
    let compare = || server.run(&scratch, "compare card.fig cards/1.svg");
    scratch.write("card.fig", b"fig-kiwi\0\0\0\0");
    compare().exits(2).says("neither an export nor an address");
    scratch
        .write("card.url", "\u{feff}[InternetShortcut]\r\nURL=https://www.figma.com/design/KEY/Cards?node-id=1-1\r\n");
    compare().exits(0).says("the Figma file that card.url names");
    assert_eq!(server.calls(), [NODES, IMAGES]);
    scratch.write("card@2x.png", card_png(2, 800));
    compare().exits(1).says("its export card@2x.png");
    assert!(server.calls().is_empty());
    server.run(&scratch, "compare card.fig card@2x.png").exits(1).says("card.url");
}
