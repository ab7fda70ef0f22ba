//! All that a person can scroll to in a box is compared.

use super::{compare, pair, problems, table};
use crate::support::Scratch;

/// Forty rows, of which the last says `Total 120`.
fn rows() -> String {
    (1..40).map(|row| format!("<p>Row {row}</p>")).chain(["<p id=total>Total 120</p>".into()]).collect()
}

fn changed_far_in(body: &str) -> Scratch {
    let body = body.replace("ROWS", &rows());
    pair(&body, &body.replace("Total 120", "Total 999"))
}

fn is_found(body: &str, within: &str) {
    let scratch = changed_far_in(body);
    scratch.run("compare a.html a.html --widths 400 --rule exact").exits(0);
    let result = scratch.run("compare a.html b.html --widths 400 --trials 0 --json").exits(1).json();
    let finding = &result["causes"][0]["finding"];
    assert_eq!(finding["within"], within, "{result:#}");
    assert!(finding["message"].as_str().unwrap().starts_with(&format!("in the scrolling box {within}, ")));
    assert!(result["views"][0]["picture_size"]["height"].as_i64().unwrap() > finding["box"]["y"].as_i64().unwrap());
}

table! { is_found;
    downwards: "<div id=b style='height:120px;overflow:auto'>ROWS</div>", "div#b";
    sideways: "<div id=b style='display:flex;white-space:nowrap;overflow:auto'>ROWS</div>", "div#b";
    to_the_left: "<div id=b dir=rtl style='display:flex;white-space:nowrap;overflow:auto'>ROWS</div>", "div#b";
    upwards: "<div id=b style='display:flex;flex-direction:column-reverse;height:120px;overflow:auto'>ROWS</div>", "div#b";
    with_snap_points: "<style>#b p{scroll-snap-align:center}</style><div id=b style='height:130px;overflow:auto;scroll-snap-type:y mandatory'>ROWS</div>", "div#b";
    under_a_sticky_footer: "<div id=b style='height:120px;overflow:auto'>ROWS<p style='position:sticky;bottom:0;height:70px;background:#ddd'></p><div style=height:200px></div></div>", "div#b";
    under_a_floating_button: "<div id=b style='height:120px;overflow:auto'>ROWS</div><i style='position:absolute;top:0;width:200px;height:400px;background:#ddd'></i>", "div#b";
    in_a_box_in_a_box: "<div style='height:150px;overflow:auto'><div style=height:300px></div><div id=b style='height:200px;overflow:auto'>ROWS</div></div>", "div#b";
    in_a_dialog: "<dialog id=d style=max-height:200px>ROWS</dialog><script>d.showModal()</script>", "dialog#d";
    in_a_frame: "FAR<iframe id=f srcdoc='ROWS'></iframe>", "iframe#f";
    in_a_frame_from_another_origin: "FAR<iframe id=f sandbox srcdoc='ROWS'></iframe>", "iframe#f";
    in_a_text_area: "<textarea id=t rows=2 cols=30>ROWS</textarea>", "textarea#t";
}

/// A list of `count` rows in a box of this height, which holds only the rows that are in view.
fn virtual_list(height: &str, count: u32) -> String {
    format!(
        "<div id=b style='height:{height};overflow:auto;position:relative'><div id=i style=height:{}px></div></div><script>\
        (b.onscroll=()=>{{const first=b.scrollTop/50|0;i.innerHTML=Array.from({{length:18}},(_,n)=>first+n).filter(n=>n<{count})\
        .map(n=>`<p style='position:absolute;top:${{n*50}}px'>${{n==70?'Total 120':'Row '+n}}`).join('')}})()</script>",
        count * 50
    )
}

fn a_virtual_list_is_compared(height: &str) {
    let scratch = changed_far_in(&virtual_list(height, 80));
    compare(&scratch, "--trials 0").exits(1).says("in the scrolling box div#b").omits("only its first");
    scratch.run("-C suite record a.html --widths 400").exits(0);
    scratch.run("-C suite check").exits(0);
    scratch.edit("a.html", "Total 120", "Total 999").run("-C suite check --trials 0").exits(1);
}

table! { a_virtual_list_is_compared;
    in_a_small_box: "300px";
    as_the_main_content: "90vh";
}

#[test]
fn a_list_that_never_ends_is_compared_up_to_a_stated_bound() {
    let list = virtual_list("700px", 100_000);
    compare(&pair(&list, &list), "").exits(0).says("div#b is filled as it scrolls, so only its first 10");
}

#[test]
fn the_finding_names_the_text_and_the_picture_shows_it() {
    let scratch = changed_far_in("<div id=b style='height:120px;overflow:auto'>ROWS</div>");
    let result = scratch.run("compare a.html b.html --widths 400 --json").exits(1).json();
    let (view, finding) = (&result["views"][0], &result["causes"][0]["finding"]);
    assert_eq!([&finding["selector"], &finding["expected"]], ["p#total", "120"], "{finding:#}");
    let diff = image::open(scratch.path(view["diff"].as_str().unwrap())).unwrap();
    assert_eq!(view["picture_size"]["height"], diff.height());
    compare(&scratch, "--ignore-selector '#total'").exits(0);
    compare(&scratch, "--ignore-selector '#b'").exits(0);
    compare(&scratch, "--first-screen").exits(0);
}

#[test]
fn against_a_screenshot_the_result_says_that_there_was_more() {
    let scratch = changed_far_in("<div id=b style='height:120px;overflow:auto'>ROWS</div>");
    scratch.run("render a.html --widths 400 --out shots").exits(0);
    let warnings = problems(&scratch.run("compare shots b.html --json").exits(0));
    assert!(warnings[0].starts_with("candidate size warning: there is more to scroll to in div#b"), "{warnings:?}");
}

#[test]
fn a_box_that_only_clips_lacks_the_rest() {
    let body = format!("<div id=b style='height:120px;overflow:auto'>{}</div>", rows());
    let scratch = pair(&body, &body.replace("overflow:auto", "overflow:hidden"));
    scratch.run("compare a.html b.html --widths 400").exits(1).says("scrolls to more in the reference");
    scratch.run("compare b.html a.html --widths 400").exits(1).says("scrolls to more in the candidate");
    let spare = "<div style='height:60px;overflow:auto'><p style=height:50px>Pears</div>";
    pair(spare, &spare.replace("auto", "hidden")).run("compare a.html b.html --widths 400").exits(0);
}

#[test]
fn an_element_in_a_box_is_captured_whole() {
    let scratch = changed_far_in("<div style='height:120px;overflow:auto'><p>Above</p><form>ROWS</form></div>NOTE");
    let view = compare(&scratch, "--element form --trials 0 --json").exits(1).json()["views"][0].take();
    assert_eq!(
        [&view["reference_size"]["height"], &view["findings"][0]["selector"]],
        [&serde_json::json!(2000), &"p#total".into()]
    );
    scratch.edit("b.html", "Total 999", "Total 120").edit("b.html", "Above", "Below").edit("b.html", "Pears", "Plums");
    compare(&scratch, "--element form").exits(0);
}

#[test]
fn a_page_that_cannot_be_scrolled_fails() {
    let scratch = pair("FAR NOTE", "<style>body{overflow:hidden}</style>FAR NOTE");
    scratch.run("compare a.html b.html --widths 400 --rule score").exits(1).says("the page cannot be scrolled");
    compare(&pair("NOTE", "<style>body{overflow:hidden}</style>NOTE"), "").exits(0);
}

#[test]
fn a_smooth_scroll_ends_before_the_capture() {
    let page = |behavior: &str| {
        format!(
            "<div id=b style='height:120px;overflow:auto;scroll-behavior:{behavior}'>{}</div><script>b.scrollTop=1500</script>",
            rows()
        )
    };
    compare(&pair(&page("auto"), &page("smooth")), "").exits(0);
}
