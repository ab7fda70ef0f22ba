//! A check draws only what it must, and its verdict is that of a check which draws everything.

use serde_json::Value;

use super::{column, widths};
use crate::support::{Ran, Scratch, page, table};

/// Whether the last check drew the reference of any case. Its pictures would be in the cache.
fn has_drawn(scratch: &Scratch) -> bool {
    std::fs::remove_dir_all(scratch.path(".fidelis/references")).is_ok()
}

fn verdicts(ran: Ran) -> Vec<Value> {
    column(&ran.json()["cases"], "verdict")
}

fn drawing_all(scratch: &Scratch, line: &str) -> Ran {
    Ran::of(scratch.command(&Vec::from_iter(line.split(' '))).env("FIDELIS_DRAW_ALL", "1"))
}

fn font(family: &str) -> Vec<u8> {
    let file = Ran::of(Scratch::new().program("fc-match").args(["-f", "%{file}", family])).stdout;
    std::fs::read(file).unwrap()
}

/// Scripts that change what is drawn by a number in place of `#`, and leave the markup as it is.
const SCRIPTS: [&str; 15] = [
    "pad.getContext('2d').fillRect(#, 0, 12, 20)",
    "document.styleSheets[0].insertRule('h1{margin-left:#px}', document.styleSheets[0].cssRules.length)",
    "document.styleSheets[1].insertRule('h2{margin-left:#px}')",
    "document.styleSheets[1].cssRules[1].style.paddingLeft = '#px'",
    "document.styleSheets[1].disabled = true",
    "document.styleSheets[1].media.mediaText = 'print'",
    "const sheet = new CSSStyleSheet(); sheet.replaceSync('h2{margin-left:#px}'); document.adoptedStyleSheets = [sheet]",
    "list.scrollTop = #",
    "field.value = '# crates'",
    "tick.checked = true",
    "host.shadowRoot.firstChild.data = '# plums'",
    "title.animate({ marginLeft: '#px' }, { fill: 'forwards', pseudoElement: '::before' })",
    "const range = new Range(); range.selectNode(title); CSS.highlights.set('found', new Highlight(range))",
    "getSelection().selectAllChildren(title)",
    "CSS.registerProperty({ name: '--gap', syntax: '<length>', inherits: false, initialValue: '#px' })",
];

#[test]
fn an_unchanged_page_is_not_drawn_and_every_change_that_leaves_its_markup_alone_is_caught() {
    let body = "<link rel=stylesheet href=site.css><h2 id=title>Pears</h2><img src=dot.svg><canvas id=pad width=80 height=20></canvas>\
        <input id=field><input id=tick type=checkbox><p id=host></p><div id=list>One<br>Two<br>Three<br>Four<br>Five</div>\
        <script>host.attachShadow({ mode: 'open' }).append('Figs')</script><script src=change.js></script>";
    let css = "@font-face{font-family:Own;src:url(own.ttf)}h2{font-family:Own;text-indent:var(--gap,0)}h2::before{content:'>'}\
        #list{height:52px;overflow:auto}::highlight(found){background:gold}";
    let dot = |x: u32| {
        format!("<svg xmlns='http://www.w3.org/2000/svg' width='80' height='20'><circle cx='{x}' cy='10' r='8'/></svg>")
    };
    let mut random = fastrand::Rng::with_seed(7);
    let mut changes =
        Vec::from_iter(SCRIPTS.map(|script| ("change.js", script.replace('#', &random.u32(20..50).to_string()))));
    changes.extend([("dot.svg", dot(random.u32(30..70))), ("site.css", format!("{css}h2{{color:#a12}}"))]);
    let mut changes = Vec::from_iter(changes.into_iter().map(|(file, text)| (file, text.into_bytes())));
    changes.push(("own.ttf", font("DejaVu Serif")));

    let (scratch, mut settings) = (Scratch::new(), "widths = [400]\nheight = 300\n".to_owned());
    for number in 0..=changes.len() {
        let write = |name: &str, bytes: &[u8]| _ = scratch.write(&format!("{number}/{name}"), bytes);
        write("index.html", page(body, "").as_bytes());
        write("site.css", css.as_bytes());
        write("dot.svg", dot(10).as_bytes());
        write("change.js", b"");
        write("own.ttf", &font("Liberation Mono"));
        settings += &format!(
            "[[case]]\nname = '{number:02}'\nreference = 'recordings/{number}.recording.json'\ncandidate = '{number}'\n"
        );
    }
    scratch.write("fidelis.toml", settings).run("lock").exits(0);
    scratch.run("record").exits(0).omits("pixels");
    scratch.run("check").exits(0);
    has_drawn(&scratch);
    scratch.run("check --fresh").exits(0);
    scratch.write("0/change.js", "// Nothing").run("check").exits(0);
    assert!(!has_drawn(&scratch));
    scratch.run("check --all").exits(0);
    assert!(has_drawn(&scratch), "a pass that was not drawn is no answer to --all");

    for (number, (file, bytes)) in (1..).zip(&changes) {
        scratch.write(&format!("{number}/{file}"), bytes);
    }
    let wanted = Vec::from_iter((0..=changes.len()).map(|number| if number == 0 { "pass" } else { "fail" }));
    assert_eq!(verdicts(scratch.run("check --trials 0 --json")), wanted);
}

/// A recorded page fails once `before` in it has become `after`, although a recording holds neither as it is.
fn is_caught(css: &str, body: &str, [before, after]: [&str; 2]) {
    let scratch = Scratch::new();
    scratch.write("site/index.html", page(body, css)).run("-C suite record site --widths 400 --height 300").exits(0);
    scratch.edit("site/index.html", before, after).run("-C suite check --trials 0").exits(1);
}

table! { is_caught;
    a_word_of_an_attribute: "[data-tab~=active]{background:gold}", "<p data-tab='first active'>Pears", ["first active", "first inactive"];
    the_letter_case_of_an_attribute: "[href$='.pdf']{background:gold}", "<a href=list.pdf>Prices</a>", ["list.pdf", "list.PDF"];
    the_order_of_the_top_layer: "#note{background:gold}",
        "<dialog id=ask>Sure?</dialog><div id=note popover=manual>Saved today</div><script>ask.showModal();note.showPopover()</script>",
        ["ask.showModal();note.showPopover()", "note.showPopover();ask.showModal()"];
    the_media_of_an_adopted_sheet: "",
        "<script>const sheet = new CSSStyleSheet({}); sheet.replaceSync('h1{color:red}'); document.adoptedStyleSheets = [sheet]</script>",
        ["({})", "({ media: 'print' })"];
    a_closed_shadow_root: "", "<div></div>", ["<div>", "<div><template shadowrootmode=closed>Figs</template>"];
}

#[test]
fn screenshots_of_one_width_do_not_share_a_pass() {
    let scratch = Scratch::new();
    scratch.write("site/index.html", page("<link rel=stylesheet href=site.css>", "")).write("site/site.css", "");
    scratch.run("render site --widths 300,400,500,600,700 --height 200 --out shots").exits(0);
    scratch.run("render site --widths 400 --height 200 --out other --css h1{color:red}").exits(0);
    scratch.write("shots/400b.png", std::fs::read(scratch.path("other/400.png")).unwrap());
    scratch.write("fidelis.toml", "[[case]]\nreference = 'shots'\ncandidate = 'site'").run("lock").exits(0);
    scratch.run("check --trials 0").exits(1);
    scratch.write("site/site.css", "/* A note */").run("check --trials 0").exits(1);
}

/// A suite of nine widths whose candidate has `css` beside the reference's own.
fn sweep(css: &str) -> Scratch {
    let scratch = Scratch::new();
    let text = "<link rel=stylesheet href=site.css><p>Forty kinds of apple</p>";
    for (site, own) in [("original", ""), ("site", css)] {
        scratch.write(&format!("{site}/index.html"), page(text, "")).write(&format!("{site}/site.css"), own);
    }
    let case = "[[case]]\nreference = 'original'\ncandidate = 'site'\nprobe = false\ncss = { enabled = false }";
    scratch.write("fidelis.toml", format!("widths = '400..1200:9'\nheight = 200\n{case}")).run("lock").exits(0);
    scratch
}

#[test]
fn a_failing_check_draws_three_widths_and_stays_comparable() {
    let scratch = sweep("p{margin-left:20px}\n@media (600px<=width<=700px){h1{color:red}}");
    scratch.run("check").exits(1).says("6 more widths wait").says("3 of 3 views").says("tried");
    assert_eq!(widths(&scratch.run("check --trials 0 --json").json()["cases"][0]).len(), 9);
    scratch.run("check --all --trials 0").exits(1).says("9 of 9 views").omits("wait");
    scratch.edit("site/site.css", "20px", "8px").run("check --trials 0").exits(1).says("better").omits("fixed: h1");
    scratch
        .edit("site/site.css", "8px", "0")
        .run("check --trials 0")
        .exits(1)
        .says("2 of 9 views")
        .says("to 0 at the 3 widths that both drew; 1 fixed, 0 unchanged")
        .omits("(new)");
    scratch.write("site/site.css", "").run("check").exits(0).says("9 views");
    scratch.run("history").exits(0).says("a sample of the widths");
}

#[test]
fn widths_that_an_edit_does_not_touch_keep_their_pass() {
    let scratch = sweep("@media (width=500px){h1{color:red}}");
    let failing = |ran: Ran| {
        let run = ran.json();
        Vec::from_iter(
            super::items(&run["cases"][0]["views"])
                .iter()
                .filter(|view| view["verdict"] != "pass")
                .map(|view| view["width"].clone()),
        )
    };
    assert_eq!(failing(scratch.run("check --trials 0 --json")), [500]);
    for (css, wanted) in [
        ("@media (width=1100px){h1{color:red}}", &[1100][..]),
        ("@media (650px<width<750px){p{color:red}}", &[700]),
        ("", &[]),
    ] {
        has_drawn(&scratch);
        assert_eq!(failing(scratch.write("site/site.css", css).run("check --trials 0 --json")), wanted, "{css}");
        let is_picture = |name: &String| name.ends_with(".png");
        let drawn = super::names(&scratch.path(".fidelis/references")).into_iter().filter(is_picture).count();
        assert!(drawn <= 5, "{drawn} widths were drawn for {css}");
    }
    scratch.write("site/site.css", "@media (width=600px){h1{color:red}}");
    assert_eq!(
        failing(scratch.run("check --trials 0 --json")),
        failing(drawing_all(&scratch, "check --fresh --trials 0 --json"))
    );
}
