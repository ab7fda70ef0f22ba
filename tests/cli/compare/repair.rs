//! Edits that were tried: in the findings of `compare`, and as the patch of `fix`.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Ran, Scratch, page, table};

const MARKUP: &str = "<!doctype html><meta charset=utf-8><link rel=stylesheet href=style.css>\n<h1>Orchard notes</h1>\n\
    <ul><li>Quinces keep until March<li>Pears do not keep at all<li>Medlars need a frost</ul>\n\
    <a class=order>Order a crate</a>\n<p style=\"padding-left: 20px\">We close at dusk.</p>\n";

const SHEET: &str = ":root { --accent: #a03050; }\nbody {\n  margin: 12px;\n  font: 17px/26px 'Liberation Sans';\n}\n\
    h1 { margin: 0 0 1.5rem; text-align: center }\nli { padding: 4px 0 }\n\
    .order { display: block; width: 140px; padding: 8px; color: #fff; background: var(--accent) }\n";

const VIEWS: &str = "--widths 400,700 --height 300";

/// The reference in `original/` and `shots/`, and a copy of it in `site/`.
fn copies() -> Scratch {
    let scratch = Scratch::new();
    for folder in ["original", "site"] {
        scratch.write(&format!("{folder}/index.html"), MARKUP).write(&format!("{folder}/style.css"), SHEET);
    }
    scratch.run(&format!("render original {VIEWS} --out shots")).exits(0);
    scratch
}

fn causes(scratch: &Scratch, reference: &str, flags: &str) -> Vec<Value> {
    let result = scratch.run(&format!("compare {reference} site {VIEWS} --json {flags}")).exits(1).json();
    result["causes"].as_array().unwrap().iter().map(|cause| cause["finding"].clone()).collect()
}

/// `fix --write` takes the mistake out again, to the byte.
fn is_undone(file: &str, right: &str, wrong: &str) {
    let (scratch, path) = (copies(), format!("site/{file}"));
    for reference in ["original", "shots"] {
        scratch
            .edit(&path, right, wrong)
            .run(&format!("fix {reference} site {VIEWS} --write"))
            .exits(0)
            .says("Edited 1 file");
        assert_eq!(scratch.read(&path), scratch.read(&format!("original/{file}")), "against {reference}");
    }
}

table! { is_undone;
    a_length_in_its_own_unit: "style.css", "1.5rem", "2.25rem";
    a_variable: "style.css", "#a03050", "#3050a0";
    a_part_of_a_shorthand: "style.css", "17px/26px", "17px/31px";
    a_lost_keyword: "style.css", "; text-align: center", "";
    a_style_attribute: "index.html", "20px", "44px";
    a_rule_for_several_elements: "style.css", "padding: 4px 0", "padding: 7px 0";
}

#[test]
fn the_patch_is_one_that_git_takes_and_nothing_is_written_without_being_asked() {
    let scratch = copies();
    scratch.edit("site/style.css", "1.5rem", "3rem").edit("site/style.css", "140px", "170px").edit(
        "site/style.css",
        "\n",
        "\r\n",
    );
    let before = scratch.read("site/style.css");
    let ran = scratch.run(&format!("fix shots site {VIEWS}")).exits(0).says("Pass --write");
    assert_eq!(scratch.read("site/style.css"), before);
    scratch.write("fix.patch", ran.stdout);
    Ran::of(scratch.program("git").args(["apply", "fix.patch"])).exits(0);
    assert_eq!(scratch.read("site/style.css"), SHEET.replace('\n', "\r\n"));
}

#[test]
fn what_css_cannot_mend_is_left_and_told() {
    let scratch = copies();
    scratch.edit("site/style.css", "140px", "170px").edit("site/index.html", "dusk", "noon");
    std::fs::set_permissions(scratch.path("site/style.css"), std::fs::Permissions::from_mode(0o640)).unwrap();
    let result = scratch.run(&format!("fix original site {VIEWS} --write --json")).exits(1).json();
    assert_eq!(
        (scratch.read("site/style.css").as_str(), &result["causes"][0]["finding"]["kind"]),
        (SHEET, &json!("text"))
    );
    assert!(
        result["distance"].as_f64() < result["distance_before"].as_f64() && result["written"] == true,
        "{result:#}"
    );
    assert_eq!(scratch.path("site/style.css").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_sheet_outside_the_candidate_or_shared_with_the_reference_is_never_edited() {
    let scratch = copies();
    scratch.write("outside.css", SHEET.replace("140px", "170px")).edit(
        "site/index.html",
        "style.css",
        "../outside.css",
    );
    scratch.run(&format!("fix original site {VIEWS} --write")).exits(1).omits("Edited");
    scratch.write("original/other.html", MARKUP.replace("class=order", "class='order wide'"));
    let shared = format!("{SHEET}.wide {{ width: 170px }}\n");
    scratch
        .write("original/style.css", &shared)
        .run(&format!("fix original/index.html original/other.html {VIEWS} --write"))
        .exits(0);
    assert!(!scratch.read("original/other.html").contains("wide"));
    assert_eq!((scratch.read("original/style.css"), scratch.read("outside.css").contains("170px")), (shared, true));
}

#[test]
fn only_a_local_page_can_be_fixed() {
    copies().run("fix original shots").exits(2).says("no local web page");
}

#[test]
fn measured_values_come_before_lengths_and_the_same_input_gives_the_same_answer() {
    let scratch = copies();
    scratch.edit("site/style.css", "#a03050", "#a05050").edit("site/style.css", "1.5rem", "4rem");
    let found = causes(&scratch, "shots", "");
    let edits: Vec<_> = found
        .iter()
        .map(|finding| &finding["properties"][0])
        .map(|edit| json!([edit["replacement"], edit["verified"]]))
        .collect();
    assert_eq!(edits, [json!(["--accent: #a03050", true]), json!(["margin: 0 0 1.5rem", true])]);
    assert_eq!((&found[0]["gain"]["after"], &found[1]["gain"]["after"]), (&found[1]["gain"]["before"], &json!(0.0)));
    assert_eq!(found, causes(&scratch, "shots", ""));
    scratch
        .run(&format!("compare shots site {VIEWS}"))
        .says("site/style.css:6 h1: change `margin: 0 0 4rem` to `margin: 0 0 1.5rem` (tried: distance");
}

#[test]
fn two_edits_that_undo_one_shift_are_one_cause() {
    let scratch = copies();
    scratch.edit("site/style.css", "display: block;", "display: block; position: relative; left: 14px; top: 4px;");
    let causes = causes(&scratch, "shots", "");
    assert_eq!(causes.len(), 1, "{causes:#?}");
    assert_eq!([&causes[0]["kind"], &causes[0]["dx"], &causes[0]["dy"]], [&json!("moved"), &json!(14), &json!(4)]);
}

#[test]
fn without_trials_an_edit_is_marked_as_a_guess() {
    let scratch = copies();
    scratch.edit("site/style.css", "140px", "170px");
    assert_eq!(causes(&scratch, "original", "--trials 0")[0]["properties"][0]["verified"], false);
    scratch
        .run(&format!("compare original site {VIEWS} --trials 0"))
        .says("guess, not tried: a.order width: 170px should be 140px");
}

/// Following the advice once makes the page pass, and it has `count` causes.
fn is_repaired(body: &str, right: &str, wrong: &str, count: usize) {
    let scratch = Scratch::new();
    scratch.write("a.html", page(body, right)).write("site/index.html", page(body, wrong));
    assert_eq!(causes(&scratch, "a.html", "").len(), count);
    scratch.run(&format!("fix a.html site {VIEWS}")).exits(0);
}

table! { is_repaired;
    fractions_that_add_up: &"<div>Quinces</div>".repeat(12), "div{padding-bottom:8.4px;border:1px solid}", "div{padding-bottom:8px;border:1px solid}", 1;
    icons_that_are_each_too_tall: &"<i></i>".repeat(5), "i{display:block;margin:9px;width:20px;height:20px;background:#d80}",
        "i{display:block;margin:9px;width:20px;height:22px;background:#d80}", 1;
    sizes_that_only_work_together: "<ul><li>Quinces keep<li>Pears do not</ul><p>We close at dusk.</p>",
        "ul{font-size:12px;margin:1em}li{font-size:22px}", "ul{font-size:22px;margin:1em}", 1;
    a_lost_border: "<main>Quinces keep</main><p>We close at dusk.</p>", "main{margin:12px;border:2px solid #888}", "main{margin:12px}", 1;
    an_element_without_a_rule: "<h2>Sorts</h2><p>We close at dusk.</p>", "h2{margin:40px 12px}", "", 1;
    mistakes_that_undo_each_other: &format!("<h2>Sorts</h2><main>Quinces keep.</main><h3>Hours</h3>{}", "<p>We close at dusk, and ask you to shut the gate.</p>".repeat(4)),
        "h2{margin:0 0 24px}h3{margin:28px 0}", "h2{margin:0 0 39px}h3{margin:13px 0 28px}", 1;
}

#[test]
fn a_font_that_changes_no_letter_is_not_blamed() {
    let scratch = Scratch::new();
    let css = |stack: &str, size: u32| {
        format!("html{{font-family:{stack}}}p{{font-family:{stack}2,'Liberation Serif';padding-top:{size}px}}")
    };
    scratch
        .write("a.html", page("<p>Quinces keep</p>", &css("Absent", 12)))
        .write("site/index.html", page("<p>Quinces keep</p>", &css("Lacking", 30)));
    for flags in ["", "--trials 0"] {
        let found = json!(causes(&scratch, "a.html", flags)).to_string();
        assert!(found.contains("padding-top") && !found.contains("font-family"), "{found}");
    }
}

#[test]
fn a_read_only_sheet_is_refused_and_a_linked_one_keeps_its_other_name() {
    let scratch = copies();
    scratch.edit("site/style.css", "1.5rem", "3rem");
    let (sheet, fix) = (scratch.path("site/style.css"), format!("fix original site {VIEWS} --write"));
    std::fs::hard_link(&sheet, scratch.path("other-name.css")).unwrap();
    std::fs::set_permissions(&sheet, PermissionsExt::from_mode(0o444)).unwrap();
    scratch.run(&fix).exits(2).says("read-only");
    assert!(scratch.read("site/style.css").contains("3rem"));
    std::fs::set_permissions(&sheet, PermissionsExt::from_mode(0o644)).unwrap();
    scratch.run(&fix).exits(0);
    assert_eq!(scratch.read("other-name.css"), SHEET);
}

#[test]
fn a_patch_for_a_site_above_the_working_folder_applies() {
    let scratch = Scratch::new();
    let styled = |color: &str| crate::support::page("", &format!("h1 {{ color: {color} }}"));
    scratch.write("work/original.html", styled("#264653")).write("site/index.html", styled("#c1121f"));
    let line = "cd work; fidelis fix original.html ../site --widths 400 | git -C .. apply";
    crate::support::Ran::of(scratch.program("sh").args(["-c", line])).exits(0).says("`git -C .. apply`");
    assert_eq!(scratch.read("site/index.html"), styled("#264653"));
}
