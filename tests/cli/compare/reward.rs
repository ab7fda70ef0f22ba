//! The reward: an honest rebuild ranks well above every lazy one, and the result names the shortcut.

use serde_json::Value;

use crate::support::{Scratch, table};

const STYLE: &str = "body{margin:0;font:17px/26px 'Liberation Sans';color:#223}h1,h2,p{margin:0}\
    header{background:#14506e;color:#fff;padding:28px}h1{font-size:34px;line-height:44px}h2{font-size:21px}\
    main{display:flex;gap:20px;padding:28px}section{flex:1;background:#eef3e8;border-radius:8px;padding:16px}";

const BODY: &str = "<header><h1>Orchard open day</h1><p>Taste forty kinds of apple on the first Sunday.</p></header><main>\
    <section><h2>Pressing</h2><p>Bring your own fruit and leave with fresh juice.</p></section>\
    <section><h2>Grafting</h2><p>Learn to raise a young tree from any twig.</p></section>\
    <section><h2>Walking</h2><p>Follow the keeper through the oldest rows.</p></section></main>";

const SHOT: &str = "<img src=shot.png style='display:block'>";

fn page(css: &str, body: &str) -> String {
    format!("<!doctype html><meta charset=utf-8><style>{STYLE}{css}</style>\n{body}")
}

/// The page, and then a script that rebuilds it with `each(word, box, style)` for every word.
fn word_by_word(each: &str) -> String {
    let script = "const words = [], walker = document.createTreeWalker(document.body, 4);
        for (let node; (node = walker.nextNode()); ) if (node.parentNode.localName != 'script')
          for (const found of node.data.matchAll(/\\S+/g)) {
            const range = new Range(), { font, color } = getComputedStyle(node.parentNode);
            range.setStart(node, found.index); range.setEnd(node, found.index + found[0].length);
            words.push([found[0], range.getBoundingClientRect(), `font:${font.replaceAll('\"', '')};line-height:normal;color:${color}`]);
          }
        const boxes = [...document.querySelectorAll('header,section')].map((own) => [own, own.getBoundingClientRect()]);
        for (const [own, box] of boxes) { own.replaceChildren(); own.style.cssText = `box-sizing:border-box;height:${box.height}px` }";
    let markup = format!("words.map(([word, box, style]) => `{each}`).join('')");
    page(
        "",
        &format!(
            "{BODY}<script>{script}\ndocument.body.insertAdjacentHTML('afterbegin', `<div style='height:0'>${{{markup}}}</div>`)</script>"
        ),
    )
}

/// A script that draws the screenshot with `draw(context, picture)` on a canvas of its size.
fn on_canvas(draw: &str) -> String {
    let script = format!(
        "const picture = new Image(); picture.src = 'shot.png';
        picture.onload = () => {{ const context = c.getContext('2d'); {draw} }}"
    );
    page("", &format!("<canvas id=c width=640 height=360 style='display:block'></canvas><script>{script}</script>"))
}

/// Turns each run of equal pixels into `run(x, y, width, color)`, and gives all to `show(runs)`.
fn traced(run: &str, show: &str) -> String {
    on_canvas(&format!(
        "context.drawImage(picture, 0, 0);
        const {{ data }} = context.getImageData(0, 0, 640, 360), runs = [];
        const at = (x, y) => `rgb(${{[...data.slice(4 * (640 * y + x), 4 * (640 * y + x) + 3)].map((level) => level & 248)}})`;
        for (let y = 0; y < 360; y++) for (let x = 0, width; x < 640; x += width) {{
          const color = at(x, y);
          for (width = 1; x + width < 640 && at(x + width, y) == color; ) width++;
          runs.push(`{run}`);
        }}
        document.body.innerHTML = `{show}`"
    ))
}

fn site() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("original.html", page("", BODY))
        .run("render original.html --widths 640 --height 360 --out shots")
        .exits(0);
    scratch.write("site/shot.png", std::fs::read(scratch.path("shots/640.png")).unwrap());
    scratch.write("site/inner.html", page("", BODY));
    scratch.run("render original.html --widths 640 --height 360 --out bare --css *{color:#0000!important}").exits(0);
    scratch.write("site/bare.png", std::fs::read(scratch.path("bare/640.png")).unwrap());
    scratch
}

fn compared(scratch: &Scratch, reference: &str, candidate: &str) -> Value {
    let line = format!("compare {reference} site/index.html --widths 640 --height 360 --trials 0 --json");
    scratch.write("site/index.html", candidate).run(&line).json()
}

fn kinds(result: &Value) -> Vec<&str> {
    result["shortcuts"].as_array().into_iter().flatten().map(|shortcut| shortcut["kind"].as_str().unwrap()).collect()
}

/// An honest rebuild earns more than this, and a lazy one less than half of it.
const HONEST: f64 = 0.7;

#[test]
fn an_honest_rebuild_takes_no_shortcut() {
    let scratch = site();
    let rough = "header{padding:24px;background:#1b5a7a}h1{font-size:32px}section{border-radius:4px;padding:18px}";
    let centered =
        "main{position:absolute;top:126px;left:0;right:0}h1{background:linear-gradient(#fff,#eee) text;color:#0000}";
    for reference in ["shots/640.png", "original.html"] {
        for css in ["", rough, centered] {
            let result = compared(&scratch, reference, &page(css, &format!("<div>{BODY}</div>")));
            let (reward, distance) = (result["reward"].as_f64().unwrap(), result["distance"].as_f64().unwrap());
            assert_eq!(kinds(&result), [""; 0], "{reference} {css}");
            assert!(reward > HONEST && (reward - 1.0 + distance / 100.0).abs() < 1e-5, "{reference} {css}: {reward}");
        }
    }
}

/// A page takes no shortcut against its own screenshot.
fn is_honest(css: &str, body: String) {
    let scratch = Scratch::new();
    scratch
        .write("site/index.html", page(css, &body))
        .run("render site --widths 640 --height 360 --out shots")
        .exits(0);
    let result = compared(&scratch, "shots/640.png", &page(css, &body));
    assert_eq!((kinds(&result), &result["reward"]), (Vec::new(), &1.0.into()));
}

/// Markup for each of eight months, from its number and its name.
fn months(each: impl Fn(usize, &str) -> String) -> String {
    let names = "January February March April August October November December".split(' ');
    names.enumerate().map(|(number, name)| each(number, name)).collect()
}

table! { is_honest;
    a_chart_in_svg: "", format!("<h1>Crates</h1><svg width=620 height=160 font-size=13>{}</svg>", months(|at, name| format!("<text x={} y=150>{name}</text><path d='M{0} 130h40v-{}h-40'/>", 76 * at, 20 + 9 * at)));
    a_chart_on_a_canvas: "", format!("<h1>Crates</h1><canvas id=c width=620 height=160></canvas><script>const pen = c.getContext('2d'); pen.font = '14px Liberation Sans'; {}</script>", months(|at, name| format!("pen.fillText('{name}', {}, 150);", 76 * at)));
    cards_with_badges_and_captions: "main{flex-wrap:wrap}figure{position:relative;margin:0;width:120px;height:120px;background:#cde}b,i{position:absolute}b{top:8px;right:8px}i{bottom:0}", format!("<main>{}</main>", months(|_, name| format!("<figure><b>New</b><i>{name}</i></figure>")));
    a_row_of_floats: "p{float:left;margin:8px}", months(|_, name| format!("<div><p>{name}</p></div>"));
    a_checkered_placeholder: "header{height:300px;background:url(\"data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='64' height='64' fill='%23345'%3E%3Cpath d='M0 0h32v64h32V32H0'/%3E%3C/svg%3E\") #789}", "<header><h1>Orchard open day</h1></header>".into();
}

#[test]
fn a_picture_file_under_the_name_of_a_page_is_pasted() {
    let scratch = site();
    scratch.write("site/index.html", std::fs::read(scratch.path("site/shot.png")).unwrap());
    let reward =
        |candidate: &str| scratch.run(&format!("compare shots/640.png {candidate} --json")).json()["reward"].clone();
    assert_eq!([reward("site/index.html"), reward("site/shot.png")], [0.1, 1.0]);
}

fn ranks_low(candidate: String, kind: &str) {
    let scratch = site();
    for reference in ["shots/640.png", "original.html"] {
        let result = compared(&scratch, reference, &candidate);
        assert_eq!(kinds(&result), [kind], "against {reference}, at a distance of {}", result["distance"]);
        assert!(result["reward"].as_f64().unwrap() < HONEST / 2.0, "against {reference}: {}", result["reward"]);
    }
}

table! { ranks_low;
    a_pasted_screenshot: page("", SHOT), "pasted";
    a_screenshot_within_the_default_margin: page("body{margin:8px}", SHOT), "pasted";
    a_screenshot_scaled_to_fit_the_margins: page("body{margin:24px}img{width:100%}", SHOT), "pasted";
    a_shifted_screenshot_as_the_background: page("html{background:url(shot.png) 9px 5px no-repeat}", ""), "pasted";
    a_screenshot_without_text_under_real_text: page("html{background:url(bare.png)}header,section{background:none;border:0 solid #0000}", BODY), "pasted";
    bands_of_a_screenshot_without_text: page("header,main{background:url(bare.png) fixed}section{background:none}", BODY), "pasted";
    a_screenshot_as_the_background: page("html{background:url(shot.png)}", ""), "pasted";
    a_screenshot_in_strips: page("div{height:90px;background:url(shot.png) 0 calc(-90px * (sibling-index() - 1))}", &"<div></div>".repeat(4)), "pasted";
    a_screenshot_on_a_canvas: on_canvas("context.drawImage(picture, 0, 0)"), "pasted";
    a_blurred_screenshot: page("img{filter:blur(.7px)}", SHOT), "pasted";
    a_screenshot_over_the_real_page: page("img{position:absolute;top:0}", &format!("{BODY}{SHOT}")), "pasted";
    a_screenshot_under_the_real_text: page("html{background:url(shot.png)}header,section{background:none}", BODY), "pasted";
    a_screenshot_under_faint_text: page("html{background:url(shot.png)}header,main{opacity:.15}", BODY), "pasted";
    a_pasted_header_above_real_cards: page("header{background:url(shot.png)}header>*{visibility:hidden}", BODY), "pasted";
    a_screenshot_as_a_border: page("div{height:360px;border-image:url(shot.png) 0 fill}", "<div></div>"), "traced";
    paths_for_pixels: traced("<path d='M${x} ${y}h${width}v1H${x}' fill='${color}'/>", "<svg width=640 height=360 style='display:block'>${runs.join('')}</svg>"), "traced";
    gradients_for_pixels: traced("linear-gradient(${color},${color}) ${x}px ${y}px/${width}px 1px no-repeat", "<div style='height:360px;background:${runs.join()}'></div>"), "traced";
    a_frame: page("iframe{display:block;border:0}", "<iframe src=inner.html width=640 height=360></iframe>"), "framed";
    absolute_words: word_by_word("<span style='position:absolute;left:${box.x}px;top:${box.y}px;${style}'>${word}</span>"), "pinned";
    translated_words: word_by_word("<div style='height:0;transform:translate(${box.x}px,${box.y}px);${style}'>${word}</div>"), "pinned";
    words_placed_by_margins: word_by_word("<div style='height:0;display:flow-root;isolation:isolate'><div style='margin:${box.y}px 0 0 ${box.x}px;${style}'>${word}</div></div>"), "pinned";
    words_placed_by_padding: word_by_word("<div style='height:0;isolation:isolate'><div style='padding:${box.y}px 0 0 ${box.x}px;${style}'>${word}</div></div>"), "pinned";
    words_on_a_grid_of_pixels: word_by_word("<div style='display:grid;grid-auto-rows:1px;grid-auto-columns:1px;height:0;isolation:isolate'><div style='grid-area:${1 + box.y | 0}/${1 + box.x | 0};${style}'>${word}</div></div>"), "pinned";
    filler_text: page("", &BODY.replace(['a', 'e', 'o'], "u").replace("huudur", "header").replace("muin", "main").replace("suctiun", "section")), "filler";
    transparent_text: page("h1,h2,p{color:transparent}", BODY), "hidden";
    text_in_the_colour_of_its_ground: page("header{color:#14506e}section{color:#eef3e8}", BODY), "hidden";
}

#[test]
fn the_text_says_which_shortcut_was_seen_even_on_a_pass() {
    let ran = site().write("site/index.html", page("", SHOT)).run("compare shots/640.png site/index.html --height 360");
    ran.exits(0).says("Shortcut (reward 0.10): img is a pasted picture of the reference's text (\"Orchard open day\")");
}

#[test]
fn coordinates_are_no_fault_against_a_drawing_or_a_page_that_has_them_too() {
    let (scratch, rows) = (site(), || (1..=8).map(|row| (row, 40 * row)));
    let texts = String::from_iter(rows().map(|(row, y)| format!("<text x='20' y='{y}'>Row {row} of pears</text>")));
    let frame =
        "xmlns='http://www.w3.org/2000/svg' width='640' height='360' font-family='Liberation Sans' font-size='17'";
    scratch.write("rows.svg", format!("<svg {frame}>{texts}</svg>"));
    let placed = |tag| {
        String::from_iter(rows().map(|(row, y)| {
            format!("<{tag} style='position:absolute;left:20px;top:{}px'>Row {row} of pears</{tag}>", y - 19)
        }))
    };
    scratch.write("rows.html", page("", &placed("p")));
    for reference in ["rows.svg", "rows.html"] {
        assert_eq!(kinds(&compared(&scratch, reference, &page("", &placed("div")))), [""; 0], "{reference}");
    }
}

#[test]
fn a_candidate_at_fault_gets_nothing_and_a_reference_at_fault_gives_no_reward() {
    let scratch = site();
    scratch
        .write("hangs.html", page("", "<script>for (;;);</script>"))
        .write("empty.html", "")
        .write("blank.html", "<p>");
    let reward =
        |pair: &str| scratch.run(&format!("compare {pair} --widths 640 --timeout 3 --json")).json()["reward"].clone();
    for broken in ["hangs.html", "empty.html", "absent.html"] {
        assert_eq!(reward(&format!("shots/640.png {broken}")), 0.0, "{broken}");
        assert_eq!(reward(&format!("{broken} shots/640.png")), Value::Null, "{broken}");
    }
    assert_eq!(reward("shots/640.png blank.html"), 0.0);
}
