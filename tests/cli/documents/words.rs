//! Findings in a document's own words, and a corpus summed up by their groups.

use serde_json::{Value, json};

use super::samples::{ICON, deck, pdf, pdf_with, slide};
use super::tool;
use crate::support::{Scratch, table};

const LINES: [&str; 3] =
    ["Quinces ripen late in the season, and keep", "for weeks in a cool and airy loft above", "the cider house."];

/// Lines of 11pt text from a height down, `leading` points apart.
fn text(top: f32, leading: f32, lines: &[&str]) -> String {
    let shown: String = lines.iter().map(|line| format!("({line}) Tj T* ")).collect();
    format!("BT /F 11 Tf {leading} TL 24 {top} Td {shown}ET ")
}

/// A heading, a paragraph, a list and an icon.
fn notes() -> String {
    let list = text(110.0, 14.0, &["\\267 Pears", "\\267 Plums and figs"]);
    format!("{ICON}0 g BT /F 20 Tf 24 200 Td (Orchard notes) Tj ET {}{list}", text(170.0, 14.0, &LINES))
}

/// Five ruled rows of two cells.
fn table(height: f32) -> String {
    let row = |number: u8| {
        let y = 200.0 - f32::from(number) * height;
        format!("24 {} 300 1 re f BT /F 11 Tf 30 {y} Td (Field {number}) Tj 150 0 Td (Crate 1{number}) Tj ET ", y - 6.0)
    };
    (0..5).map(row).collect()
}

fn compared(reference: Vec<u8>, candidate: Vec<u8>) -> Value {
    Scratch::new().write("a.pdf", reference).write("b.pdf", candidate).run("compare a.pdf b.pdf --json").exits(1).json()
}

fn causes(result: &Value) -> Vec<[&str; 2]> {
    let all = result["causes"].as_array().unwrap().iter();
    all.map(|cause| [&cause["finding"]["group"], &cause["message"]].map(|text| text.as_str().unwrap())).collect()
}

/// The notes with one edit have one cause.
fn has_one_cause(from: &str, to: &str, group: &str, message: &str) {
    assert!(notes().contains(from));
    assert_eq!(causes(&compared(pdf(&[notes()]), pdf(&[notes().replace(from, to)]))), [[group, message]]);
}

table! { has_one_cause;
    other_text_quotes_both: "cool and", "warm and", "text is changed", "the text is \"warm\", expected \"cool\"";
    lost_text_is_quoted: "(the cider house.)", "()", "text is missing", "the text \"the cider house.\" is missing";
    bullets_are_one_cause: "\\267 ", "", "bullets are lost", "the bullet before \"Pears\" is missing (and 1 more like it)";
    a_size_has_both_values: "20 Tf", "24 Tf", "text is too large", "\"Orchard notes\" is 32px, expected 26.7px";
    a_line_break_is_no_font_fault: "and keep) Tj T* (for", "and) Tj T* (keep for", "lines break too early",
        "\"Quinces ripen late in the season, and ke...\" breaks line 1 after \"and\", expected after \"keep\"";
    a_line_height_has_both_values: "14 TL 24 170", "17 TL 24 170", "lines are too far apart",
        "the lines of \"Quinces ripen late in the season, and ke...\" are 22.7px apart, expected 18.7px";
    a_space_is_told_where_it_starts: "24 110 Td", "24 101 Td", "the space between paragraphs is too large",
        "the space above \"Pears\" is 12px too large";
    a_lost_shape_is_found_beside_the_text: ICON, "", "shapes are missing", "the shape of 24x24 is missing at 432,24";
}

#[test]
fn a_substituted_font_names_both_and_does_not_hide_the_geometry() {
    let in_times = |content: &str| {
        let font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Times-Roman>>>>>>";
        compared(pdf(&[notes()]), pdf_with(&[(font, content)], &[]))
    };
    let (same, without_icon) = (in_times(&notes()), in_times(&notes().replace(ICON, "")));
    assert_eq!(causes(&same)[0][0], "the font Helvetica is replaced by Times");
    assert_eq!(
        [&same, &without_icon].map(|it| it["views"][0]["score_without_text"].as_f64()),
        [Some(0.0), Some(100.0)]
    );
}

#[test]
fn rows_that_are_too_tall_are_one_cause_with_their_lines() {
    let result = compared(pdf(&[table(20.0)]), pdf(&[table(23.0)]));
    assert_eq!(Vec::from_iter(causes(&result).iter().map(|cause| cause[0])), ["table rows are too tall"]);
}

#[test]
fn pages_that_moved_alike_are_one_shift() {
    let moved = [1, 2].map(|number| format!("1 0 0 1 8 0 cm {}", slide(number)));
    let result = compared(deck(&[1, 2]), pdf(&moved));
    assert_eq!(
        causes(&result),
        [["all of a page is 11px too far right", "on pages 1 to 2: everything is 11px too far right"]]
    );
}

#[test]
fn text_that_is_pushed_on_is_one_cause_over_all_pages() {
    let lines: Vec<String> = (0..24).map(|line| format!("Row{line} holds crate{line} of sort{}", line * 7)).collect();
    let lines: Vec<&str> = lines.iter().map(String::as_str).collect();
    let pages = |count| pdf(&Vec::from_iter(lines.chunks(count).map(|lines| text(210.0, 14.0, lines))));
    let message = "on pages 1 to 4: \"Row7 holds crate7 of sort49\" is pushed from page 1 to page 2";
    assert_eq!(causes(&compared(pages(8), pages(7))), [["text is pushed to the next page", message]]);
}

#[test]
fn against_a_scan_lost_text_is_still_quoted() {
    let scratch = Scratch::new();
    scratch.write("a.pdf", pdf(&[notes()])).write("b.pdf", pdf(&[notes().replace("(Orchard notes)", "()")]));
    scratch.run("render b.pdf --out scan").exits(0);
    scratch.run("compare a.pdf scan").exits(1).says("the text \"Orchard notes\" is missing");
}

#[test]
fn a_drawing_names_its_elements() {
    let drawing = |x: u32, label: &str| {
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='400' height='200'><path d='M0 0h400v200H0z' fill='#fff'/><rect id='loft' x='{x}' y='90' width='80' height='60' fill='teal'/>\
            <text id='title' x='20' y='40' font-family='Liberation Sans' font-size='20'>Stores in {label}</text></svg>"
        )
    };
    let scratch = Scratch::new();
    scratch.write("a.svg", drawing(40, "autumn")).write("b.svg", drawing(70, "winter"));
    scratch
        .run("compare a.svg b.svg")
        .exits(1)
        .says("#loft of 80x60 at 70,90 is 30px too far right")
        .says("expected #title \"autumn\"");
}

#[test]
fn a_web_page_is_told_the_font_that_it_is_drawn_in() {
    let scratch = Scratch::new();
    let page = "<body style='margin:0'><h1 style=\"margin:28px 32px;font:26.7px Unheard,'Liberation Mono'\">Orchard notes</h1>";
    scratch.write("a.pdf", pdf(&["BT /F 20 Tf 24 200 Td (Orchard notes) Tj ET"])).write("b.html", page);
    let result = scratch.run("compare a.pdf b.html --height 320 --trials 0 --json").exits(1).json();
    let finding = &result["causes"][0]["finding"];
    assert_eq!(
        json!([finding["selector"], finding["actual"], finding["expected"]]),
        json!(["h1", "Liberation Mono", "Helvetica"])
    );
}

/// Three files and two converters. `one` loses the bullets of two files, and `two` changes a word in the third.
fn corpus() -> Scratch {
    let scratch = Scratch::new();
    for (name, pages) in [("long", 2), ("short", 1), ("third", 1)] {
        let write = |folder: &str, from: &str, to: &str| {
            scratch.write(&format!("{folder}/{name}.pdf"), pdf(&vec![notes().replace(from, to); pages]));
        };
        write("corpus", "", "");
        write("one", if name == "third" { "" } else { "\\267 " }, "");
        write("two", "cool", if name == "third" { "warm" } else { "cool" });
    }
    let table = |name| {
        format!("[[case]]\nname='{name}'\nreference='corpus/*'\ncandidate='{name}/{{stem}}.pdf'\ntags=['{name}']\n")
    };
    scratch.write("fidelis.toml", table("one") + &table("two")).run("lock").exits(0);
    scratch
}

#[test]
fn a_corpus_is_ranked_by_group_and_set_against_its_baseline() {
    let scratch = corpus();
    let board = scratch.run("check --json").exits(1).json()["scoreboard"].take();
    let groups = board["groups"].as_array().unwrap();
    let examples =
        |group: &Value| Vec::from_iter(group["examples"].as_array().unwrap().iter().map(|it| it["case"].clone()));
    assert_eq!(
        json!(Vec::from_iter(groups.iter().map(|group| json!([group["name"], examples(group)])))),
        json!([["text is changed", ["two/third.pdf"]], ["bullets are lost", ["one/short.pdf", "one/long.pdf"]]])
    );
    let total: f64 = groups.iter().map(|group| group["distance"].as_f64().unwrap()).sum();
    assert!((total - board["all"]["distance"].as_f64().unwrap()).abs() < 0.01, "{board}");
    scratch.run("baseline").exits(0);
    scratch.run("check --baseline").exits(0).says("Fix first").omits("Shrank").omits("Grew");
    tool(&scratch, "cp two/* one");
    scratch.run("check --baseline").exits(1).says("Shrank: bullets are lost").says("Grew: text is changed");
}

#[test]
fn two_converters_or_two_versions_are_set_against_each_other() {
    let scratch = corpus();
    scratch
        .run("versus one two")
        .exits(1)
        .says("FAIL: two wins 2, loses 1 and ties 0 against one")
        .says("Grew: text is changed");
    scratch.write("before.json", scratch.run("check one --json").exits(1).stdout);
    tool(&scratch, "cp two/short.pdf one");
    let result = scratch.run("versus before.json one --json").exits(0).json();
    assert_eq!(result["versus"]["files"][0]["cases"], json!(["before.json: one/short.pdf", "one: one/short.pdf"]));
    scratch.run("versus one/short.pdf two/long.pdf").exits(2).says("no reference in common");
    scratch.write("before.json", "{}").run("versus before.json one").exits(2).says("before.json");
}

#[test]
fn right_to_left_text_is_quoted_in_the_order_in_which_it_is_read() {
    let (scratch, words) = (Scratch::new(), "שלום עולם יפה");
    scratch.write("a.html", crate::support::page(&format!("<p dir=rtl>{words}</p>"), ""));
    scratch.write("b.html", crate::support::page("<p dir=rtl>&nbsp;</p>", ""));
    scratch.run("compare a.html b.html --widths 400 --trials 0").exits(1).says(words);
}
