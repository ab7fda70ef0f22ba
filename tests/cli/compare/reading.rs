//! Screenshots are read: their words, their type, and what `--forgive` makes of them.

use serde_json::{Value, json};

use crate::support::{Ran, Scratch, page, table};

const BODY: &str = "<h2>Harbour timetable</h2><p id=lead>Boats sail every hour from the north pier.</p><p>A return costs 36 francs</p>";
const CSS: &str = "h1{display:none}h2{margin:12px;font-size:28px}#lead{font-size:14px;color:#4b5563}";
const VIEW: &str = "--widths 420 --height 240";

/// The reference in `shots/`.
fn shot(css: &str, flags: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("a.html", page(BODY, &format!("{CSS}{css}")))
        .run(&format!("render a.html {VIEW} --out shots {flags}"))
        .exits(0);
    scratch
}

fn is_read(css: &str, flags: &str, color: &str) {
    let result = shot(css, flags).run("inspect shots --json").exits(0).json();
    let texts = result["blocks"].as_array().unwrap().iter().filter(|block| block["kind"] == "text");
    let read: Vec<Value> =
        texts.clone().map(|block| json!([block["text"], block["font_size"], block["font_weight"]])).collect();
    let wanted = [
        ("Harbour timetable", 28.0, 700),
        ("Boats sail every hour from the north pier.", 14.0, 400),
        ("A return costs 36 francs", 17.0, 400),
    ];
    assert_eq!(read, wanted.map(|text| json!(text)), "{result:#}");
    assert_eq!(texts.clone().next().unwrap()["color"], color);
    assert!(result["reader"].as_str().unwrap().starts_with("tesseract"));
}

table! { is_read;
    dark_on_light: "h2{color:#1f2937}", "", "#1f2937";
    light_on_dark: "body{background:#111827;color:#e5e7eb}#lead{color:#9ca3af}", "", "#e5e7eb";
    on_a_gradient: "html{background:linear-gradient(135deg,#bae6fd,#f5d0fe);min-height:100%}", "", "#000000";
    at_twice_the_density: "h2{color:#be123c}", "--scale 2", "#be123c";
}

#[test]
fn words_in_pills_and_beside_icons_are_read() {
    let body = "<p><b>Laravel</b><b>Vue</b><b>React</b></p><p><i></i>Programming</p>";
    let css = "h1{display:none}b{font:12px/18px Arial;padding:2px 6px;margin-right:3px;border:1px solid #667;border-radius:99px}\
        i{display:inline-block;width:16px;height:16px;margin-right:10px;vertical-align:-2px;border-radius:5px;background:#06c}";
    let scratch = Scratch::new();
    scratch.write("a.html", page(body, css)).run(&format!("render a.html {VIEW} --out shots")).exits(0);
    let result = scratch.run("inspect shots --json").exits(0).json();
    let field =
        |name: &str| Vec::from_iter(result["blocks"].as_array().unwrap().iter().filter_map(|it| it[name].as_str()));
    assert_eq!(field("text").join(" "), "Laravel Vue React Programming");
    assert_eq!(field("border"), ["1px #666677"; 3]);
}

#[test]
fn large_bold_type_and_a_price_with_its_unit_are_read() {
    let body = "<h2>Summer</h2><p><b>$49</b> / month</p>";
    let css =
        "h1{display:none}body{font-family:'DejaVu Sans'}h2{margin:8px;font-size:48px;line-height:1.2}b{font-size:40px}";
    let scratch = Scratch::new();
    scratch.write("a.html", page(body, css)).run(&format!("render a.html {VIEW} --out shots")).exits(0);
    let result = scratch.run("inspect shots --json").exits(0).json();
    let blocks = result["blocks"].as_array().unwrap();
    for (text, size) in [("Summer", 48.0), ("$49", 40.0), ("month", 17.0)] {
        let has_it =
            |block: &Value| block["text"].as_str().is_some_and(|own| own.ends_with(text)) && block["font_size"] == size;
        assert!(blocks.iter().any(has_it), "{text}: {result:#}");
    }
    assert!(blocks.iter().all(|block| block["kind"] != "box"), "{result:#}");
}

/// What `compare` prints for a body against the screenshot of another.
fn findings(right: &str, wrong: &str, css: &str) -> Ran {
    let scratch = Scratch::new();
    scratch.write("a.html", page(right, css)).run(&format!("render a.html {VIEW} --out shots")).exits(0);
    scratch.write("b.html", page(wrong, css)).run(&format!("compare shots b.html {VIEW} --trials 0")).exits(1)
}

#[test]
fn each_icon_that_is_missing_gets_its_own_place_and_cut_out() {
    let icon = |path: &str| format!("<svg width=16 height=16><path d='{path}'/></svg>");
    let body =
        |[down, up]: [String; 2]| format!("<p>{down} Arrivals</p><p>{down} Deliveries</p><div id=top>{up}</div>");
    let css = "h1{display:none}#top{margin:12px;padding:12px;width:16px;height:16px;background:#fde68a}#top svg{display:block}";
    let ran = findings(&body(["M0 0h16L8 16", "M0 0h8v16h8V8H0z"].map(icon)), &body(Default::default()), css);
    assert_eq!(ran.stdout.matches("cut out of the reference").count(), 2, "{}", ran.stdout);
    ran.says("(and 1 more like it)").says(", in div#top").says("of causes 1 to 2");
}

#[test]
fn a_pale_check_box_is_described_and_not_called_extra() {
    let css =
        "input{margin:0 8px 0 0;width:20px;height:20px}.pale{appearance:none;border:1px solid #e5e7eb;background:#fff}";
    findings("<p><input type=checkbox class=pale>Remember me</p>", "<p><input type=checkbox>Remember me</p>", css)
        .says("should be the box of 20x20: `appearance: none; background: #ffffff; border: 1px solid #e5e7eb")
        .omits("is not in the reference");
}

#[test]
fn a_sidebar_that_is_missing_is_no_background() {
    let css = "h1{display:none}body{display:flex;min-height:100vh}nav{width:90px;background:#1e3a8a;color:#fff}";
    let main = "<main><p>Boats sail every hour.</p></main>";
    findings(&format!("<nav><p>Routes</p><p>Fares</p></nav>{main}"), main, css)
        .says("1. the box of 90x240 with \"Routes Fares\" is missing")
        .omits("has background");
}

#[test]
fn a_title_that_was_not_read_is_not_called_extra() {
    let css = "h1{display:none}h2{margin:0 60px;font-size:72px;line-height:1.4}\
        html{background:repeating-conic-gradient(#fbfbfb 0 25%,#fefefe 0 50%) 0 0/150px 150px}";
    let body = |color: &str| format!("<h2>Tilt</h2><p style=color:{color}>Boats sail every hour from the pier.</p>");
    findings(&body("#000"), &body("#c00;font-size:20px"), css).omits("not in the reference").omits("reference lacks");
}

#[test]
fn what_is_in_place_is_not_blamed_for_its_neighbour() {
    let css = "h1{display:none}button{position:fixed;left:12px;bottom:12px}";
    let body = |top: u32| format!("<p style='margin-top:{top}px'>Boats sail every hour.</p><button>Help desk</button>");
    findings(&body(0), &body(20), css).says("Boats sail").omits("Help desk");
}

#[test]
fn findings_quote_the_content_first_and_then_give_the_measured_style() {
    let scratch = shot("", "");
    let draft =
        page(&BODY.replace("<p>A return costs 36 francs</p>", ""), &format!("{CSS}#lead{{font-size:16px;color:#111}}"));
    let ran = scratch.write("b.html", draft).run(&format!("compare shots b.html {VIEW} --trials 0")).exits(1);
    ran.says("1. the text \"A return costs 36 francs\" is missing")
        .says("is 16px #111111, expected 14px #4b5563")
        .says("Next: correct the text");
}

#[test]
fn without_a_reader_the_verdict_is_the_same_and_the_loss_is_told() {
    let scratch = shot("", "");
    scratch.write("b.html", page(&BODY.replace("north", "southern"), CSS));
    let compare = |page: &str| {
        let mut command = scratch.program(env!("CARGO_BIN_EXE_fidelis"));
        Ran::of(command.args(["compare", "shots", page, "--height", "240"]).env("FIDELIS_TESSERACT", "absent"))
    };
    compare("a.html").exits(0).omits("Warning");
    compare("b.html").exits(1).says("its text was not read").says("FIDELIS_TESSERACT");
}

#[test]
fn verdict_only_gives_no_distance_or_finding() {
    let scratch = shot("", "");
    let result = scratch
        .write("b.html", page(&BODY.replace("north", "southern"), CSS))
        .run(&format!("compare shots b.html {VIEW} --verdict-only --json"))
        .exits(1)
        .json();
    assert_eq!(json!([result["distance"], result["causes"], result["reader"]]), json!([null, [], null]));
    assert!(result["score"].as_f64().unwrap() > 0.0 && result["views"][0]["diff"].is_string());
}

/// The page in another font, with one more change, gets an exit code against the page and against its screenshot.
fn with_fonts_forgiven(words: (&str, &str), css: &str, flags: &str, code: i32) {
    let scratch = shot("", "");
    scratch.write(
        "b.html",
        page(&BODY.replace(words.0, words.1), &format!("{CSS}body{{font-family:'DejaVu Sans'}}{css}")),
    );
    for reference in ["a.html", "shots"] {
        let ran =
            scratch.run(&format!("compare {reference} b.html {VIEW} --forgive fonts --trials 0 {flags}")).exits(code);
        assert_eq!(ran.stdout.contains("with the font of 15 words forgiven"), code == 0, "{}", ran.stdout);
    }
}

const SAME: (&str, &str) = ("36", "36");

table! { with_fonts_forgiven;
    another_font_passes: SAME, "", "", 0;
    another_digit_fails_with_any_shift: ("36", "38"), "", "--shift 8", 1;
    another_word_fails: ("north", "south"), "", "", 1;
    another_size_fails: SAME, "#lead{font-size:12px}", "", 1;
    another_weight_fails: SAME, "h2{font-weight:400}", "", 1;
    another_colour_fails: SAME, "h2{color:#c02020}", "", 1;
    another_place_fails: SAME, "h2{margin-left:40px}", "", 1;
}

#[test]
fn a_forgiven_picture_must_be_there_in_its_size() {
    let scratch = Scratch::new();
    let with = |fill: &str, width: u32| {
        let drawing = format!(
            "<svg width={width} height=90 style='display:block;margin:12px;background:repeating-radial-gradient({fill})'></svg>"
        );
        page(&drawing, "")
    };
    scratch.write("a.html", with("#264 0,#fc3 7px", 160)).write("other.html", with("#936 0,#3cf 11px", 160));
    scratch.write("wider.html", with("#936 0,#3cf 11px", 240)).write("none.html", page("", ""));
    let compare = |page: &str| scratch.run(&format!("compare a.html {page} {VIEW} --forgive pictures --trials 0"));
    compare("other.html").exits(0).says("1 picture forgiven");
    compare("wider.html").exits(1);
    compare("none.html").exits(1).says("cut out of the reference, for you to copy: fidelis-out/cut-out-");
}

#[test]
fn a_suite_of_screenshots_has_materials_whose_cut_outs_are_no_paste() {
    let (scratch, seal) = (
        Scratch::new(),
        "<i style='display:block;margin:12px;width:90px;height:90px;background:repeating-radial-gradient(#264 0,#fc3 7px)'></i>",
    );
    scratch
        .write("a.html", page(&format!("{seal}{BODY}"), CSS))
        .run(&format!("render a.html {VIEW} --out shots"))
        .exits(0);
    scratch.run("init shots site/index.html --height 240 --forgive fonts").exits(0);
    assert!(scratch.read("materials/shots/text.txt").contains("Boats sail every hour from the north pier."));
    assert!(scratch.read("materials/shots/styles.txt").contains("14px weight 400 #4b5563"));
    assert!(scratch.read("materials/shots/scene-420.txt").contains("images/picture-420-12-12.png"));
    assert!(!scratch.read("LOOP.md").contains("new widths"));

    let picture = |name: &str| format!("<img src={name} style='display:block;margin:12px'>");
    scratch
        .write("site/seal.png", std::fs::read(scratch.path("materials/shots/images/picture-420-12-12.png")).unwrap());
    scratch.write("site/index.html", page(&format!("{}{BODY}", picture("seal.png")), CSS)).run("check").exits(0);

    let whole = image::open(scratch.path("shots/420.png")).unwrap();
    whole.crop_imm(0, 150, 420, 50).save(scratch.path("site/lead.png")).unwrap();
    let pasted = "<img src=lead.png style='position:absolute;left:0;top:150px'><style>#lead{visibility:hidden}</style>";
    scratch.write("site/index.html", page(&format!("{}{BODY}{pasted}", picture("seal.png")), CSS));
    scratch.run("check").exits(1).says("is a pasted picture of the reference's text");
}

#[test]
fn a_word_in_a_photograph_without_an_edge_is_no_paste() {
    let scratch = Scratch::new();
    let sign = "<p style=\"margin:90px;font:14px 'Liberation Sans'\">Ferry</p>";
    scratch
        .write("sign.html", page(sign, "h1{display:none}"))
        .run("render sign.html --widths 400 --height 220 --out site")
        .exits(0);
    scratch.write("site/index.html", page(&format!("{BODY}{BODY}<img src=400.png>"), CSS));
    scratch.run(&format!("render site/index.html {VIEW} --out shots")).exits(0);
    scratch.run("init shots site/index.html --height 240").exits(0);
    scratch.run("check").exits(0);
}
