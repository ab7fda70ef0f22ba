//! Small changes between two pages that one browser drew: those that fail, with what they are, and those that pass.

use serde_json::json;

use crate::support::{Scratch, page, table};

const BODY: &str = "<p>Quinces keep until March in a cool cellar, and pears until the first frost is over.</p>\
    <p id=fine>Picked 4,075 by hand.</p><div>Windfalls<br>Ask at the gate</div><button>Order a crate</button>";

const CSS: &str = "#fine{font-size:13px}div{margin:12px;padding:14px;width:220px}\
    button{margin:12px;padding:9px 14px;font:700 15px 'Liberation Sans';border:0;color:#fff;background:#a03050}";

fn pair(reference: String, candidate: String) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.html", reference).write("b.html", candidate);
    scratch.run("render a.html --widths 420 --height 300 --out shots").exits(0);
    scratch
}

fn restyled(right: &str, wrong: &str) -> Scratch {
    pair(page(BODY, &format!("{CSS}{right}")), page(BODY, &format!("{CSS}{wrong}")))
}

/// From screenshots alone, the first cause gives the declaration to write.
fn is_named(right: &str, wrong: &str, replacement: &str) {
    let result = restyled(right, wrong).run("compare shots b.html --height 300 --json").exits(1).json();
    assert_eq!(
        result["causes"][0]["finding"]["properties"][0]["replacement"],
        json!(replacement),
        "{:#}",
        result["causes"]
    );
}

table! { is_named;
    darker_text: "p{color:#3c3c3c}", "p{color:#101010}", "color: #3c3c3c";
    squared_corners: "button{border-radius:7px}", "button{border-radius:0}", "border-radius: 7px";
    small_corners: "button{border-radius:5px}", "", "border-radius: 5px";
    rounder_corners: "button{border-radius:5px}", "button{border-radius:12px}", "border-radius: 5px";
    pale_corners: "div{background:#f1f2f4;border-radius:10px}", "div{background:#f1f2f4}", "border-radius: 10px";
    dashed_border: "div{border:1px solid #ccd}", "div{border:1px dashed #ccd}", "border-style: solid";
    doubled_ring: "div{box-shadow:0 0 0 1px #ccd}", "div{box-shadow:0 0 0 2px #ccd}", "box-shadow: 0 0 0 1px #ccd";
}

fn fails_as_text(from: &str, to: &str) {
    pair(page(BODY, CSS), page(&BODY.replace(from, to), CSS))
        .run("compare shots b.html --height 300")
        .exits(1)
        .says("p#fine");
}

table! { fails_as_text;
    lost_full_stop: "hand.", "hand";
    full_stop_for_comma: "4,075", "4.075";
}

fn passes(right: &str, wrong: &str) {
    restyled(right, wrong).run("compare shots b.html --height 300").exits(0);
}

table! { passes;
    colours_that_look_the_same: "div{background:#00ff00}", "div{background:#1cff00}";
    like_grounds_behind_white_text: "p{background:#0000ff;color:#fff}", "p{background:#1000ff;color:#fff}";
    one_level_darker: "p{color:#444}", "p{color:#414141}";
    heavier_smoothing: "", "#fine{-webkit-text-stroke:.15px}";
    a_frame_between_pixels: "div{border:1px solid}", "div{border:1px solid;transform:translate(.5px,.5px) rotate(.002deg)}";
    a_round_button_a_pixel_wider: "button{border-radius:6px}", "button{border-radius:6px;padding-right:15px}";
    a_label_a_pixel_off_in_a_tight_button: "button{padding:2px 3px}", "button{padding:1px 2px 3px 4px}";
}

#[test]
fn a_change_of_colour_fails_beneath_a_forgiven_shift() {
    let scratch = restyled("p{color:#444}", "p{color:#111}body{translate:1px 1px}");
    scratch.run("compare a.html b.html --widths 420 --height 300").exits(1).says("#111111, expected #444444");
}

/// Where both sides say what they drew, that settles what the pixels leave in doubt.
fn fails_between_pages(right: &str, wrong: &str, words: &str) {
    restyled(right, wrong).run("compare a.html b.html --widths 420 --height 300 --trials 0").exits(1).says(words);
}

table! { fails_between_pages;
    a_slightly_rounder_corner: "button{border-radius:4px}", "button{border-radius:8px}", "border-radius";
    a_lost_faint_shadow: "div{box-shadow:0 1px 3px #0002}", "", "box-shadow";
    a_thicker_border: "div{border-bottom:1px solid #333}", "div{border-bottom:2px solid #333}", "div";
}

fn small_letters_count(right: &str, wrong: &str) {
    let with = |text: &str| page(&format!("{BODY}<p style=\"font:12px 'Liberation Serif'\">{text}</p>"), CSS);
    pair(with(right), with(wrong)).run("compare a.html b.html --widths 420 --height 300 --trials 0").exits(1);
}

table! { small_letters_count;
    another_accent: "Crème de pêche, première récolte", "Créme de pêche, première récolte";
    a_colon_for_a_semicolon: "Pears; quinces", "Pears: quinces";
}

#[test]
fn a_rule_that_moves_by_a_pixel_on_its_own_passes() {
    let with = |top: u32| {
        let rule =
            format!("<hr style='position:absolute;margin:0;top:{top}px;width:24px;border:0;border-top:1px solid'>");
        page(&format!("{BODY}<section style='position:relative;font:13px/13px serif'>gy{rule}<br>Tb</section>"), CSS)
    };
    pair(with(13), with(14)).run("compare shots b.html --height 300").exits(0);
}
