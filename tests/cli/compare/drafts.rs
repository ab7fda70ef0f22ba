//! `fix` on pages with many mistakes, and the edits that it must not make.

use crate::support::{Scratch, page, table};

const VIEWS: &str = "--widths 390,900 --height 300";

const CARDS: &str = "<!doctype html><meta charset=utf-8><link rel=stylesheet href=style.css><main><h1>Island ferries</h1>\n\
    <p class=lead>Three routes leave the harbour daily.</p><div class=routes>\n\
    <div class=route><h2>North pier</h2><p>Forty minutes</p><a>Book a seat</a></div>\n\
    <div class=route><h2>Seal rocks</h2><p>Ninety minutes</p><a>Book a tour</a></div>\n\
    <div class=route><h2>Lighthouse</h2><p>Half an hour</p><a>Book a visit</a></div></div></main><footer>Closed on storm days</footer>";

const ORIGINAL: &str = "body{margin:0;font:15px/22px Arial;color:#334155;background:#f1f5f9}main{max-width:760px;margin:auto;padding:32px 20px}\
    h1{margin:0 0 8px;font-size:30px;line-height:36px}.lead{margin:0 0 28px;color:#64748b}.routes{display:grid;gap:12px}\
    .route{padding:20px;background:#fff;border:1px solid #cbd5e1;border-radius:10px}h2{margin:0;font-size:18px}.route p{margin:4px 0 16px}\
    a{display:block;padding:8px;text-align:center;color:#fff;background:#0e7490}footer{padding:12px 20px 40px;font-size:13px}\
    @media(min-width:700px){.routes{grid-template-columns:repeat(3,1fr)}}";

const DRAFT: &str = ":root { --accent: #2563eb; }\n\
    body { margin: 0; font: 16px/22px Arial; color: #111827; background: #f9fafb; }\n\
    main { max-width: 800px; margin: auto; padding: 1.5rem 1rem; }\n\
    h1 { margin: 0 0 1rem; font-size: 2rem; line-height: 36px; }\n\
    .lead { margin: 0 0 16px; color: #9ca3af; }\n\
    .routes { display: grid; gap: 16px; }\n\
    .route { padding: 16px; background: #fff; border: 1px solid #e5e7eb; border-radius: 4px; }\n\
    h2 { margin: 0; font-size: 20px; }\n\
    .route p { margin: 8px 0; }\n\
    a { display: block; padding: 12px; color: #fff; background: var(--accent); }\n\
    footer { padding: 16px; font-size: 14px; }\n\
    @media (min-width: 700px) {\n  .routes { grid-template-columns: repeat(2, minmax(0, 1fr)); }\n}\n";

#[test]
fn a_draft_with_thirty_mistakes_is_brought_to_a_pass_that_holds_at_other_widths() {
    let scratch = Scratch::new();
    scratch.write("original/index.html", CARDS).write("original/style.css", ORIGINAL).write("site/index.html", CARDS);
    scratch.run(&format!("render original {VIEWS} --out shots")).exits(0);
    scratch
        .write("site/style.css", DRAFT)
        .run("compare shots site --height 300")
        .exits(1)
        .says("Next: run `fidelis fix");
    for reference in ["shots", "original"] {
        scratch.write("site/style.css", DRAFT).run(&format!("fix {reference} site {VIEWS} --write")).exits(0);
        scratch.run("compare original site --widths 500,1200 --height 300 --trials 0").exits(0);
        let sheet = scratch.read("site/style.css");
        assert!(
            sheet.contains("--accent: #0e7490") && sheet.contains("font-size: 1.875rem") && sheet.contains("repeat(3,"),
            "{sheet}"
        );
        assert!(sheet.lines().count() <= DRAFT.lines().count() + 1, "{sheet}");
    }
}

/// Where only the content differs, nothing is edited.
fn is_left_alone(right: &str, wrong: &str) {
    let scratch = Scratch::new();
    let with = |middle: &str| {
        page(
            &format!("<p>We open at nine.</p>{middle}<p class=last>See you soon.</p>"),
            ".note{margin:8px;background:#fef3c7}",
        )
    };
    scratch.write("a.html", with(right)).write("site/index.html", with(wrong));
    scratch.run(&format!("render a.html {VIEWS} --out shots")).exits(0);
    for reference in ["a.html", "shots"] {
        let ran =
            scratch.run(&format!("fix {reference} site {VIEWS}")).exits(1).says("Left for you: text and pictures");
        assert_eq!(ran.stdout, "", "against {reference}");
    }
}

table! { is_left_alone;
    no_gap_stands_in_for_a_paragraph: "<p class=note>The soup has nuts.</p>", "";
    a_new_warning_is_not_hidden: "", "<p class=note>The soup has nuts.</p>";
    a_missing_icon_gets_no_padding: "<p><svg width=20 height=16><path d='M0 0h16L8 16'/></svg> Swimming allowed</p>", "<p>Swimming allowed</p>";
    another_capital_is_no_transform: "<p>Welcome Back!</p>", "<p>Welcome back!</p>";
}

/// Against screenshots, `fix` makes the page pass, and writes this.
fn is_written(right: &str, wrong: &str, wanted: &str) {
    let (scratch, body) =
        (Scratch::new(), "<section><h2>Autumn menu</h2><p>Soup and bread.</p></section><p>See you soon.</p>");
    scratch.write("a.html", page(body, right)).write("site/index.html", page(body, wrong));
    scratch.run(&format!("render a.html {VIEWS} --out shots")).exits(0);
    scratch.run(&format!("fix shots site {VIEWS} --write")).exits(0);
    assert!(scratch.read("site/index.html").contains(wanted), "{}", scratch.read("site/index.html"));
}

table! { is_written;
    a_nested_rule: "h2{margin:0 0 20px}", "@layer base{section{& h2{margin:0 0 44px}}}", "& h2{margin:0 0 20px}";
    a_colour_in_its_notation: "h2{color:#be123c}", "h2{color:oklch(54.6% 0.245 262.9)}", "h2{color:oklch(51.4% 0.198 16.9)}";
    a_gradient: "section{padding:40px;background:linear-gradient(135deg,#bae6fd,#f5d0fe)}", "section{padding:40px;background:#f8fafc}", "linear-gradient(135deg";
    another_token: "h2{margin:0 0 12px}", ":root{--s:12px;--l:32px}h2{margin:0 0 var(--l)}.elsewhere{padding:var(--l)}", "h2{margin:0 0 var(--s)}";
    bold_type_of_another_size: "h2{font-size:25px}", "h2{font-size:26px}", "h2{font-size:25px}";
    a_rule_under_a_breakpoint: "section{padding:32px}@media(max-width:600px){section{padding:8px}}", "section{padding:32px}@media (max-width: 600px){i{top:0}}",
        "section { padding: 8px; }}";
    a_size_with_the_line_height_that_follows_it: "h2{width:90px;font-size:31px;line-height:1.25}", "h2{width:90px;font-size:30px;line-height:1.25}", "font-size:31px";
    a_label_that_stays_on_one_line: "h2{width:150px;padding:8px 30px;background:#fde68a;white-space:nowrap}", "h2{width:150px;padding:8px 30px;background:#fde68a}", "nowrap";
}

/// Against a page with the same markup, `fix` writes what that has, and not a number that gives the same picture.
fn is_known(right: &str, wrong: &str, wanted: &str) {
    let (scratch, body) = (
        Scratch::new(),
        "<section><h2 class=a>Autumn</h2><p class=b>Soup and bread.</p><i></i></section><p>See you soon.</p>",
    );
    scratch.write("a.html", page(body, right)).write("site/index.html", page(body, wrong));
    scratch.run(&format!("fix a.html site {VIEWS} --write")).exits(0);
    assert!(scratch.read("site/index.html").replace(": ", ":").contains(wanted), "{}", scratch.read("site/index.html"));
}

table! { is_known;
    a_centring_margin: "section{max-width:500px;margin-left:auto;margin-right:auto}", "section{max-width:500px;margin-left:auto}", "margin-right:auto";
    a_thick_border: "section{border-top:5px solid #333}", "section{border-top:9px solid #333}", "border-top:5px";
    a_float_that_is_off: "h2{float:left}.a{margin:12px;float:none}", "h2{float:left}.a{margin:12px}", "float:none";
    the_width_of_an_empty_box: "i{position:absolute;right:9px;top:9px;width:44px;height:20px;background:#333}",
        "i{position:absolute;right:9px;top:9px;height:20px;background:#333}", "width:44px";
}

#[test]
fn the_last_of_like_children_gets_a_rule_of_its_own() {
    let list = |name: &str| format!("<div class=list><p>{name} pears</p><p>{name} plums</p><p>{name} figs</p></div>");
    let (scratch, body) = (Scratch::new(), ["Ripe", "Dried", "Baked"].map(list).concat() + "<h2>Orders</h2>");
    let css = ".list{margin:8px;overflow:hidden;background:#e0f2fe}.list p{padding:0;margin:8px}";
    scratch.write("a.html", page(&body, &format!("{css}.list p:last-child{{margin-left:40px}}")));
    scratch.write("site/index.html", page(&body, css)).run(&format!("render a.html {VIEWS} --out shots")).exits(0);
    scratch.run(&format!("fix shots site {VIEWS} --write")).exits(0);
    assert!(scratch.read("site/index.html").contains(".list p:last-child"), "{}", scratch.read("site/index.html"));
}

#[test]
fn a_width_that_passes_is_not_broken_for_the_others() {
    let (scratch, body) = (Scratch::new(), "<h2>Opening hours</h2><p>We open at nine.</p>");
    scratch.write("a.html", page(body, "h2{margin:0 0 20px}@media(580px<width<620px){h2{margin:0 0 32px}}"));
    scratch.write("site/index.html", page(body, "h2{margin:0 0 32px}"));
    scratch.run("fix a.html site --widths 400..800:5 --height 300 --write").exits(1);
    scratch.run("compare a.html site --widths 600 --height 300").exits(0);
}

#[test]
fn a_sheet_above_the_page_is_edited_under_the_root() {
    let scratch = Scratch::new();
    scratch
        .write("a.html", page("<h2>Sorts</h2><p>Pears</p>", "h2{margin:12px}"))
        .write("site/style.css", "h2{margin:30px}");
    scratch
        .write("site/about/index.html", page("<link rel=stylesheet href=../style.css><h2>Sorts</h2><p>Pears</p>", ""));
    scratch.run(&format!("fix a.html site/about {VIEWS} --root . --write")).exits(0);
    assert_eq!(scratch.read("site/style.css"), "h2{margin:12px}");
}

#[test]
fn a_breakpoint_is_moved_and_nothing_covers_for_it() {
    let (scratch, views) = (Scratch::new(), "--widths 390,800,1100 --height 300");
    scratch.write("original/index.html", CARDS).write("site/index.html", CARDS);
    scratch.write("original/style.css", ORIGINAL.replace("700px", "1024px")).write("site/style.css", ORIGINAL);
    scratch.run(&format!("render original {views} --out shots")).exits(0);
    scratch.run(&format!("fix shots site {views} --write")).exits(0);
    assert_eq!(scratch.read("site/style.css"), scratch.read("original/style.css"));
}

#[test]
fn text_that_is_only_out_of_view_is_not_called_missing() {
    let (scratch, body) = (Scratch::new(), "<p class=bar>Tickets are sold on board.</p>");
    let bar = "h1{margin-top:80px}.bar{position:fixed;top:900px;background:#fde68a}";
    scratch.write("a.html", page(body, &bar.replace("900px", "0"))).write("site/index.html", page(body, bar));
    scratch.run(&format!("compare a.html site {VIEWS} --trials 0")).exits(1).says("is hidden, clipped or out of view");
    scratch.run(&format!("render a.html {VIEWS} --out shots")).exits(0);
    scratch.run(&format!("fix shots site {VIEWS} --write")).exits(0);
}
