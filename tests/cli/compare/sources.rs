//! Advice names what the author wrote, and `fix` leaves alone what a build wrote. `tests/apps` has real build tools.

use crate::support::{Scratch, table};

const VIEWS: &str = "--widths 400,700 --height 300";

/// Two built sites, each with `markup` and a sheet.
fn sites(markup: [&str; 2], sheets: [&str; 2]) -> Scratch {
    let scratch = Scratch::new();
    for (side, folder) in ["original", "app/public"].into_iter().enumerate() {
        let head =
            "<!doctype html><link rel=stylesheet href=site.css>\n<body style=\"font:17px/26px 'Liberation Sans'\">";
        scratch
            .write(&format!("{folder}/index.html"), format!("{head}\n{}", markup[side]))
            .write(&format!("{folder}/site.css"), sheets[side]);
    }
    scratch
}

const NOTE: &str = "<h1>Orchard notes</h1><p>Pears ripen in September.</p>";

#[test]
fn a_source_map_leads_to_the_line_in_the_scss_with_trials_and_without() {
    let scratch =
        sites([NOTE; 2], ["h1{top:0;color:#264}", "h1{top:0;color:#c00}\n/*# sourceMappingURL=maps/site.map */"]);
    scratch.write(
        "app/public/maps/site.map",
        r#"{"version":3,"sources":["../../src/_type.scss"],"names":[],"mappings":"AAIA,GACE,MAGA"}"#,
    );
    for trials in [0, 400] {
        scratch
            .run(&format!("compare original app/public {VIEWS} --trials {trials}"))
            .exits(1)
            .says("app/src/_type.scss:9 h1");
    }
}

/// With this `banner` in the sheet and this other file in the project, the sheet counts as generated.
fn is_not_written(banner: &str, beside: &str) {
    let wrong = format!("{banner}h1{{color:#c00}}");
    let scratch = sites([NOTE; 2], ["h1{color:#264}", &wrong]);
    scratch
        .write(beside, "")
        .run(&format!("fix original app/public {VIEWS} --write"))
        .exits(1)
        .says("app/public/site.css is generated");
    assert_eq!(scratch.read("app/public/site.css"), wrong);
}

table! { is_not_written;
    a_sheet_with_a_banner: "/* Auto-generated: do not edit */", "app/notes.txt";
    a_sheet_with_a_source_map: "/*# sourceMappingURL=lost.map */", "app/notes.txt";
    a_sheet_beside_its_scss: "", "app/public/site.scss";
}

#[test]
fn a_utility_class_is_swapped_on_its_own_elements_with_a_rule_that_only_the_reference_has() {
    let markup =
        |first: &str| format!("<h1 class='m-0 {first}'>Orchard notes</h1><p class='mb-8 md:mb-2'>Pears</p><p>Figs</p>");
    let sheet = |more: &str| {
        format!(
            "/*! tailwindcss v4.1.0 */:root{{--spacing:4px}}@layer utilities{{.m-0{{margin:0}}{more}.mb-8{{margin-bottom:calc(var(--spacing)*8)}}\
             @media(min-width:600px){{.md\\:mb-2{{margin-bottom:8px}}}}}}"
        )
    };
    let scratch =
        sites([&markup("mb-4"), &markup("mb-8")], [&sheet(".mb-4{margin-bottom:calc(var(--spacing)*4)}"), &sheet("")]);
    scratch
        .write("app/package.json", "{}")
        .write("app/src/Title.jsx", "export const Title = () =>\n  <h1 className=\"m-0 mb-8\" />;");
    scratch.edit("app/public/index.html", "<!doctype html>", "<!doctype html><!-- @generated -->");
    scratch.edit("app/public/index.html", "m-0 mb-8", "m-0\nmb-8");
    let ran = scratch.run(&format!("compare original app/public {VIEWS}")).exits(1);
    ran.says("app/src/Title.jsx:2: class mb-8 should be mb-4 (tried: distance").says(" to 0)").omits("site.css");
}

#[test]
fn a_class_that_is_missing_or_too_many_is_named_in_the_page() {
    let sheet = ".lead{font-size:24px}.muted{color:#999}";
    let markup = [
        "<p class='note lead'>Pears</p>\n<p class=hint>Figs</p>",
        "<p class=note>Pears</p>\n<p class='hint muted'>Figs</p>",
    ];
    let ran = sites(markup, [sheet; 2]).run(&format!("compare original app/public {VIEWS}")).exits(1);
    ran.says("app/public/index.html:3: add the class lead").says("app/public/index.html:4: remove the class muted");
}
