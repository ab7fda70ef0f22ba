//! One mistake a page, which the first finding must name: against the page, and against its screenshots.

use serde_json::{Value, json};

use crate::support::{Scratch, page, table};

const BODY: &str = "<p id=intro>Quinces keep until March in a cool cellar.</p>\n<div id=photo></div>\n\
    <a id=order>Order a crate</a>\n<p id=price>A crate costs 36 francs</p>\n<i id=seal></i>\n<h2 id=sorts>Sorts</h2>\n\
    <p id=long>Boskoop is sharp and good for baking, while Jonagold is sweet enough to eat straight from the tree.</p>\n\
    <p id=last>Ask at the gate for windfalls.</p><p>We close at dusk.</p>";

const CSS: &str = "#photo{margin:12px;width:260px;height:110px;background:linear-gradient(#582,#da4)}\n\
    #order{display:block;margin:12px;width:140px;padding:8px;color:#fff;background:#a03050}\n\
    #seal{display:block;margin:12px;width:18px;height:18px;border-radius:9px;background:#d80}\n\
    h2{margin:24px 12px 0;font-size:20px}\n#long{width:320px}";

/// The reference as `a.html`, its screenshot in `shots/`, and the candidate as `b.html`.
fn pair(reference: String, candidate: String) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.html", reference).write("b.html", candidate);
    scratch.run("render a.html --widths 480 --height 300 --out shots").exits(0);
    scratch
}

/// A pair with one body, whose candidate has `wrong` added to the style.
fn restyled(body: &str, right: &str, wrong: &str) -> Scratch {
    pair(page(body, right), page(body, &format!("{right}{wrong}")))
}

/// The pair of [`BODY`], whose candidate has one text replaced and `css` added.
fn folder((from, to): (&str, &str), css: &str) -> Scratch {
    pair(page(BODY, CSS), page(&BODY.replace(from, to), &format!("{CSS}\n{css}")))
}

fn compare(scratch: &Scratch, reference: &str) -> Value {
    scratch.run(&format!("compare {reference} b.html --widths 480 --height 300 --json")).exits(1).json()
}

/// The selector, name and expected value of each property of a cause.
fn edits(cause: &Value) -> Vec<Value> {
    let properties = cause["finding"]["properties"].as_array().into_iter().flatten();
    properties.map(|edit| json!([edit["selector"], edit["name"], edit["expected"]])).collect()
}

const SAME: (&str, &str) = ("Sorts", "Sorts");

/// The first finding has the fields of `wanted`, and a message that holds its `says`.
fn is_named(words: (&str, &str), css: &str, wanted: Value) {
    let scratch = folder(words, css);
    for reference in ["a.html", "shots"] {
        let findings = compare(&scratch, reference)["views"][0]["findings"].take();
        for (field, value) in wanted.as_object().unwrap() {
            let is_right = match field.as_str() {
                "says" => findings[0]["message"].as_str().unwrap().contains(value.as_str().unwrap()),
                "fix" => {
                    let property = &findings[0]["properties"][0];
                    json!([property["name"], property["expected"]]) == *value
                }
                _ => findings[0][field] == *value,
            };
            assert!(is_right, "against {reference}, {field} is not {value} in {findings:#}");
        }
        assert!(findings[0]["share"].as_f64().unwrap() > 0.8, "against {reference}: {findings:#}");
    }
}

table! { is_named;
    moved: SAME, "#order{position:relative;left:9px;top:-4px}", json!({"kind": "moved", "selector": "a#order", "dx": 9, "dy": -4});
    pushed_down: SAME, "h2{margin-top:54px}", json!({"kind": "moved", "dy": 30, "onward": true, "fix": ["margin-top", "24px"],
        "says": "from i#seal (b.html:17) to h2#sorts \"Sorts\" (b.html:18) is 30px too large"});
    pulled_up: SAME, "h2{margin-top:14px}", json!({"selector": "h2#sorts", "dy": -10, "says": "10px too small"});
    wider: SAME, "#order{width:170px}", json!({"kind": "resized", "selector": "a#order", "dw": 30, "fix": ["width", "140px"]});
    taller: SAME, "#photo{height:130px}", json!({"kind": "resized", "selector": "div#photo", "fix": ["height", "110px"]});
    recoloured: SAME, "#order{background:#3050a0}", json!({"kind": "color", "expected": "#a03050", "actual": "#3050a0",
        "fix": ["background-color", "#a03050"]});
    recoloured_text: SAME, "h2{color:#c02020}", json!({"kind": "color", "selector": "h2#sorts", "expected": "#000000"});
    other_digit: ("36", "38"), "", json!({"kind": "text", "selector": "p#price", "text": "A crate costs 38 francs"});
    other_typeface: SAME, "#intro{font-family:'Liberation Serif'}", json!({"kind": "font", "selector": "p#intro"});
    smaller_type: SAME, "#intro{font-size:16px}", json!({"kind": "font", "fix": ["font-size", "17px"]});
    bolder: SAME, "#last{font-weight:700}", json!({"kind": "font", "selector": "p#last", "fix": ["font-weight", "400"]});
    other_line_break: SAME, "#long{width:290px}", json!({"selector": "p#long", "says": "breaks line 1 after"});
    rounder: SAME, "#order{border-radius:16px}", json!({"selector": "a#order", "fix": ["border-radius", "0px"]});
    centred: SAME, "#last{text-align:center}", json!({"selector": "p#last", "says": "too far right"});
    wider_and_round: SAME, "#seal{width:30px}", json!({"kind": "resized", "selector": "i#seal", "fix": ["width", "18px"]});
    hidden: SAME, "#seal{visibility:hidden}", json!({"kind": "missing", "selector": "i#seal"});
    removed: ("<div id=photo></div>", ""), "", json!({"kind": "missing", "says": "260x110"});
    added: ("<h2", "<p id=new>Closed on Sundays.</p><h2"), "", json!({"kind": "extra", "selector": "p#new"});
}

#[test]
fn the_rule_at_fault_is_given_with_its_file_and_line() {
    let scratch = folder(SAME, "@media (min-width:400px){\n#order{background:#3050a0}}");
    let rule = compare(&scratch, "shots")["views"][0]["findings"][0]["properties"][0]["rule"].take();
    let line = scratch.read("b.html").lines().position(|line| line.contains("#3050a0")).unwrap() + 1;
    assert_eq!(json!([rule["file"], rule["line"], rule["selector"]]), json!(["b.html", line, "#order"]));
}

#[test]
fn what_lies_beneath_a_shift_is_reported_and_fixing_it_is_progress() {
    const SHIFT: &str = "#photo{margin-top:40px}";
    let both = compare(&folder(SAME, &format!("{SHIFT}#order{{background:#3050a0}}#seal{{opacity:0}}")), "shots");
    let mut kinds: Vec<_> =
        both["causes"].as_array().unwrap().iter().map(|cause| cause["finding"]["kind"].to_string()).collect();
    kinds.sort();
    assert_eq!(kinds, ["\"color\"", "\"missing\"", "\"moved\""]);
    let seal =
        both["views"][0]["findings"].as_array().unwrap().iter().find(|found| found["kind"] == "missing").unwrap();
    assert_eq!(seal["box"]["y"].as_i64().unwrap() - seal["reference_box"]["y"].as_i64().unwrap(), 28);
    let scores = [
        both,
        compare(&folder(SAME, &format!("{SHIFT}#seal{{opacity:0}}")), "shots"),
        compare(&folder(SAME, SHIFT), "shots"),
    ];
    assert!(scores.iter().map(|result| result["score"].as_f64().unwrap()).is_sorted_by(|a, b| a > b), "{scores:?}");
}

#[test]
fn one_cause_at_many_widths_is_one_line_with_its_range() {
    let scratch = folder(SAME, "@media (500px <= width <= 700px){#order{margin-left:5vw}}");
    let ran = scratch.run("compare a.html b.html --widths 400..800:5").exits(1).says("1. at 500 to 700: a#order");
    ran.says("varies").omits("\n2. ");
}

#[test]
fn what_a_parent_pushes_aside_is_traced_to_the_parent_from_screenshots() {
    for (right, wrong, name, expected) in [
        ("main{padding:0 24px}", "main{padding:0 37px}", "padding-left", "24px"),
        ("main{max-width:400px;margin:auto}", "main{max-width:380px;margin:auto}", "max-width", "400px"),
        ("main{display:flex;gap:16px}", "main{display:flex;gap:27px}", "column-gap", "16px"),
    ] {
        let body = "<main><div>Quinces keep.</div><div>Pears do not.</div></main>";
        let scratch = pair(page(body, right), page(body, wrong));
        let cause = compare(&scratch, "shots")["causes"][0].take();
        assert!(edits(&cause).contains(&json!(["main", name, expected])), "{cause:#}");
    }
}

#[test]
fn a_heading_that_moves_beside_a_picture_is_not_taken_for_lost_rows() {
    let body = "<main><i></i><div><h2>Every sort keeps in its own way</h2></div></main><p>We close at dusk.</p>";
    let css = "main{display:flex;gap:20px;margin:12px}h2{margin:70px 0 0;font-size:28px}\
        i{width:60px;height:240px;background:repeating-linear-gradient(160deg,#582 0 9px,#da4 0 23px)}";
    let scratch = restyled(body, css, "h2{margin-top:76px}");
    let findings = compare(&scratch, "shots")["views"][0]["findings"].take();
    let told: Vec<Value> = findings
        .as_array()
        .unwrap()
        .iter()
        .map(|found| json!([found["kind"], found["selector"], found["dy"]]))
        .collect();
    assert_eq!(told, [json!(["moved", "h2", 6])]);
}

/// Against screenshots, some cause gives the property that takes `wrong` back to `right`.
fn is_found(body: &str, right: &str, wrong: &str, wanted: [&str; 3]) {
    let scratch = restyled(&format!("<p>Quinces keep until March.</p>{body}<p>We close at dusk.</p>"), right, wrong);
    let causes = compare(&scratch, "shots")["causes"].take();
    assert!(causes.as_array().unwrap().iter().any(|cause| edits(cause).contains(&json!(wanted))), "{causes:#}");
}

table! { is_found;
    leading_of_one_line: "<h2>Sorts</h2>", "h2{margin:8px 12px 20px;font:24px/32px sans-serif}", "h2{line-height:40px}",
        ["h2", "line-height", "32px"];
    padding_of_a_field: "<input value='Boskoop and Jonagold'>", "input{box-sizing:border-box;width:300px;padding:8px 12px}",
        "input{padding-left:20px}", ["input", "padding-left", "12px"];
    gap_of_shared_columns: "<main><div>Quinces</div><div>Pears</div></main>",
        "main{display:grid;grid-template-columns:1fr 1fr;gap:16px}div{background:#fd8}", "main{gap:36px}", ["main", "column-gap", "16px"];
    much_smaller_type: "<h2>Fernway is an imaginary railway.</h2>", "h2{font:14px/20px sans-serif}", "h2{font-size:9px}",
        ["h2", "font-size", "14px"];
    large_type_a_pixel_off: "<h2>Fall asleep to it</h2>", "h2{font:700 60px/68px sans-serif;margin:0}", "h2{font-size:59px}",
        ["h2", "font-size", "60px"];
    lost_fill: "<main>Pears</main>", "main{margin:12px;padding:20px;background:#fd8}", "main{background:none}",
        ["main", "background-color", "#ffdd88"];
    ground_beneath_other_mistakes: "<main>Pears</main>", "body{background:#fff}main{margin:12px;padding:30px;background:#135}",
        "body{background:#ec5412}main{background:#58e;margin-right:90px}p{padding-left:30px}", ["body", "background-color", "#ffffff"];
    ink_of_a_field: "<input value='Boskoop and Jonagold'>", "input{font:700 20px sans-serif;width:300px;color:#14302e}",
        "input{color:#d54ee1}", ["input", "color", "#14302e"];
    large_corners: "<main></main>", "main{margin:12px;height:120px;background:#33268c;border-radius:16px}",
        "main{border-radius:36px}", ["main", "border-radius", "16px"];
    gap_of_a_row_at_the_right: "<main><b>Clear</b><b>Book a repair</b></main>", "main{display:flex;justify-content:end;gap:12px}",
        "main{gap:31px}", ["main", "column-gap", "12px"];
    gap_after_a_marker: "<h2>Vents opened in bay 3</h2>",
        "h2{display:flex;gap:8px}h2::before{content:'';width:8px;background:#2b5}", "h2{gap:26px}", ["h2", "column-gap", "8px"];
    gap_of_links_that_overlap: "<nav><a>Guides</a><a>Sky maps</a><a>Gear</a><a>About</a></nav>",
        "nav{display:flex;justify-content:end;gap:32px}", "nav{gap:15px}", ["nav", "column-gap", "32px"];
    size_of_links_that_overlap: "<nav><a>Routes</a><a>On board</a><a>Fares</a></nav>",
        "nav{display:flex;justify-content:end;gap:28px;font:16px/24px sans-serif}", "nav{font-size:10px}",
        ["nav", "font-size", "16px"];
    leading_two_pixels_off: "<h2>Take the slow train</h2>", "h2{margin:8px 12px 20px;font:32px/40px sans-serif}",
        "h2{line-height:42px}", ["h2", "line-height", "40px"];
    leading_of_centred_lines: "<main><div><h2>How to find<br>a dark sky</h2></div><i></i></main>",
        "main{display:flex;align-items:center;gap:20px}h2{margin:0;font:700 40px/44px serif}i{width:90px;height:160px;background:#135}",
        "h2{line-height:56px}", ["h2", "line-height", "44px"];
    width_of_a_column_that_breaks_its_lines: "<main>Stale bread feels dry, so it is natural to think that it has dried out, but a loaf in a sealed tin goes stale as well.</main>",
        "main{max-width:300px;margin:0 auto}", "main{max-width:260px}", ["main", "max-width", "300px"];
    size_that_saves_a_line: "<h2>The process runs fastest just above freezing, which is just where a fridge keeps it.</h2>",
        "h2{font:22px/32px serif;width:330px}", "h2{font-size:18px}", ["h2", "font-size", "22px"];
    padding_around_one_line: "<main><b>Night Notes</b></main>", "main{display:flex;padding:24px 20px}", "main{padding:9px 20px}",
        ["main", "padding-top", "24px"];
    padding_of_a_card_with_a_shadow: "<main>Pears</main>",
        "main{margin:20px;padding:32px 24px;border-radius:16px;box-shadow:0 8px 24px #0008}", "main{padding-top:56px}",
        ["main", "padding-top", "32px"];
    size_of_a_heading_that_pushes_its_kicker_up: "<main><div><b>Field guide</b><h2>How to find a truly dark sky</h2></div><i></i></main>",
        "main{display:flex;align-items:center;gap:20px}h2{margin:8px;width:270px;font:700 40px/44px serif}i{width:90px;height:220px;background:#135}",
        "h2{font-size:47px}", ["h2", "font-size", "40px"];
    foot_of_a_page_that_is_shorter_than_the_window: "", "body{padding-bottom:200px}", "body{padding-bottom:60px}",
        ["body", "padding-bottom", "200px"];
    height_of_a_text_area: "<textarea>Quinces</textarea>", "textarea{display:block;height:88px;padding:9px;resize:none}",
        "textarea{height:73px}", ["textarea", "height", "88px"];
    height_of_a_gradient: "<main></main>",
        "main{width:120px;height:120px;margin:12px;border-radius:60px;background:radial-gradient(circle at 30% 30%,#fd2,#a06)}",
        "main{height:110px}", ["main", "height", "120px"];
}

#[test]
fn a_column_that_another_pushed_is_traced_to_that_one() {
    let body = "<table><tr><td>Quinces<td><b>Boskoop and Jonagold</b></table>";
    let scratch = restyled(body, "td{padding:8px}td:first-child{width:100px}", "td:first-child{width:106px}");
    let finding = compare(&scratch, "shots")["causes"][0]["finding"].take();
    let edit = &finding["properties"][0]["replacement"];
    assert_eq!((&finding["dx"], edit), (&json!(6), &json!("width: 100px")), "{finding:#}");
}

/// The names of the properties that the causes give, when the reference is a page.
fn blamed(body: &str, right: &str, wrong: &str) -> Vec<String> {
    let causes = compare(&restyled(body, right, wrong), "a.html")["causes"].take();
    let fixes = causes.as_array().unwrap().iter().filter_map(|cause| cause["finding"]["properties"].as_array());
    fixes.flatten().map(|fix| fix["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn what_lies_on_a_corner_is_no_radius() {
    let dots = "main i{position:absolute;left:-8px;width:SIZE;height:SIZE;border-radius:50%;background:#222}";
    let css = "body{background:#222}main{position:relative;margin:20px;height:120px;background:#cfd}i+i{bottom:-8px}i:first-child{top:-8px}";
    let [right, wrong] =
        ["30px", "22px"].map(|size| page("<main><i></i><i></i></main>", &(dots.replace("SIZE", size) + css)));
    pair(right, wrong).run("compare shots b.html --height 300 --trials 0").exits(1).omits("has border-radius");
}

#[test]
fn a_column_that_follows_its_grid_is_not_blamed() {
    let css = "main{padding:0 24px}ul{display:grid;margin:0;padding:0}li{border:2px solid;list-style:none}";
    let names = blamed("<main><ul><li>Quinces<li>Pears</ul></main>", css, "main{padding:0 12px}");
    assert!(!names.is_empty() && names.iter().all(|name| name.starts_with("padding")), "{names:?}");
}

#[test]
fn the_margin_above_is_blamed_where_another_mistake_undoes_its_shift() {
    let body = "<h2>Sorts</h2><main>Quinces keep until March.</main><h3>We close at dusk.</h3>";
    let names = blamed(body, "h2{margin:0 0 24px}h3{margin:28px 0}", "h2{margin-bottom:39px}h3{margin-top:13px}");
    assert_eq!(names[0], "margin-bottom");
}

#[test]
fn a_changed_heading_and_the_lost_paragraph_below_it_are_two_causes() {
    let scratch = Scratch::new();
    let original = crate::support::page(
        "<p>Close the gate behind you.</p><p>Water before ten in the morning.</p>",
        "h1,p{padding:4px}",
    );
    scratch
        .write("b.html", original.replace("notes", "news").replace("<p>Close the gate behind you.</p>", ""))
        .write("a.html", original);
    let ran = scratch.run("compare a.html b.html --widths 390 --trials 0").exits(1);
    ran.says("says \"news\", expected \"notes\"").says("\"Close the gate behind you.\" is missing");
}

#[test]
fn a_background_photograph_that_is_stretched_otherwise_gives_no_findings_of_its_own() {
    let mut random = fastrand::Rng::with_seed(5);
    let streak = |_| {
        let [x, y, width, light] = [480, 240, 90, 40].map(|limit| random.u32(..limit));
        format!("<path d='M{x} {y}h{}v{}H{x}' fill='hsl(210 40% {}%)'/>", width + 40, 2 + width % 3, 20 + light)
    };
    let sea = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='480' height='240'>{}</svg>",
        String::from_iter((0..60).map(streak))
    );
    let css = "header{padding:60px 12px;color:#fff;background:url(sea.svg) 0 0/100% 100% #345}h2{margin:0}";
    let body = "<header><h2>Ferries to the island</h2></header><p>Every hour from the north pier.</p>";
    let scratch = Scratch::new();
    scratch.write("sea.svg", sea).write("a.html", page(body, css));
    scratch.write("b.html", page(body, &format!("{css}h2{{padding-top:20px}}")));
    scratch.run("render a.html --widths 480 --height 300 --out shots").exits(0);
    let result = scratch.run("compare shots b.html --height 300 --trials 0 --json").exits(1).json();
    let kinds = Vec::from_iter(result["causes"].as_array().unwrap().iter().map(|cause| &cause["finding"]["stage"]));
    assert!((1..=3).contains(&kinds.len()) && kinds.iter().all(|stage| **stage != "content"), "{:#}", result["causes"]);
}

#[test]
fn a_border_in_the_colour_of_the_right_fill_is_not_blamed() {
    let scratch = restyled(
        "<p>Order a crate",
        "p{width:140px;padding:12px;color:#fff;background:#14e;border:2px solid #14e}",
        "p{background:#d07}",
    );
    scratch.run("compare shots b.html --height 300 --trials 0").exits(1).says("has background #dd0077").omits("border");
}
