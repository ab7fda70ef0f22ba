//! What a person can scroll to sideways is compared.

use super::{compare, pair, table};

/// A row that is far wider than the viewport, with a total at its far end.
fn row(direction: &str, width: u32, total: &str) -> String {
    format!(
        "<html dir={direction}><div style=display:flex;width:{width}px><p style=width:900px>Pears<p id=total>{total}</div>"
    )
}

fn a_change_at_the_far_end_is_found(direction: &str) {
    let scratch = pair(&row(direction, 1100, "Total 120"), &row(direction, 1200, "Total 120"));
    compare(&scratch, "").exits(0);
    scratch.edit("b.html", "Total 120", "Total 999");
    let view = compare(&scratch, "--json").exits(1).json()["views"][0].clone();
    assert_eq!((&view["width"], &view["findings"][0]["selector"]), (&400.into(), &"p#total".into()), "{view}");
    compare(&scratch, "--ignore-selector '#total'").exits(0);
    compare(&scratch, "--first-screen").exits(0);
}

fn a_screenshot_holds_it_too(direction: &str, flags: &str) {
    // Twice the viewport's width, which a screenshot's name alone would take for a pixel ratio of 2.
    let page = row(direction, 1200, "Total 120");
    let scratch = pair(&page, &page.replace("Total 120", "Total 999"));
    scratch.run(&format!("render a.html --widths 600 --out shots {flags}")).exits(0);
    let report = scratch.run("compare shots a.html --rule exact --json").exits(0).json();
    assert_eq!(report["views"][0]["width"], 600);
    scratch.run("compare shots b.html --rule exact").exits(1);
}

table! { a_change_at_the_far_end_is_found;
    to_the_right: "ltr";
    to_the_left: "rtl";
}

table! { a_screenshot_holds_it_too;
    screenshot_to_the_right: "ltr", "";
    screenshot_to_the_left_at_a_pixel_ratio: "rtl", "--scale 2";
}

#[test]
fn a_screenshot_of_the_viewport_alone_keeps_its_meaning() {
    let page = row("ltr", 1100, "Total 120");
    let scratch = pair(&page, &format!("{page}<style>html{{overflow-x:hidden}}</style>"));
    scratch.run("render b.html --widths 400 --out shots").exits(0);
    scratch.run("compare a.html shots --rule exact").exits(0);
    scratch.run("compare shots a.html").exits(1).says("scrolls sideways to 1100px");
}

#[test]
fn a_screenshot_of_the_full_width_from_another_tool_is_compared_whole() {
    let page = row("ltr", 1100, "Total 120");
    let scratch = pair(&page, &page.replace("Total 120", "Total 999"));
    for (name, code) in [("a", 0), ("b", 1)] {
        scratch.run(&format!("render {name}.html --widths 400 --out {name}")).exits(0);
        image::open(scratch.path(&format!("{name}/400.png"))).unwrap().save(scratch.path("plain.png")).unwrap();
        scratch.run("compare a/400.png plain.png").exits(code).omits("1100x");
    }
}
