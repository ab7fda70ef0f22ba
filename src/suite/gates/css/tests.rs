//! The rules on CSS alone. Those on pictures and requests are tested through a real browser, in `tests/cli/pages`.

use std::slice;

use fidelis_browser::{PageAudit, StyleAttribute, Stylesheet};

use super::*;
use crate::suite::config::CssRules;

fn page(css: &str) -> PageAudit {
    let sheet = Stylesheet { text: css.into(), file: "style.css".into(), first_line: 1, media: String::new() };
    PageAudit { file: "index.html".into(), stylesheets: vec![sheet], ..PageAudit::default() }
}

/// The rule and line of each violation. Without CSS, the reference is screenshots.
fn broken(css: &str, reference: Option<&str>) -> Vec<(String, u32)> {
    let page_audits: Vec<_> = reference.into_iter().map(page).collect();
    let violations = judge(
        &CssRules::default(),
        &[page(css), page(css)],
        &Reference { page_audits: &page_audits, ..Reference::default() },
        Vec::new(),
    )
    .violations;
    violations.into_iter().map(|violation| (violation.rule, violation.line.unwrap())).collect()
}

/// A rule for another element from each of `widths` on.
fn steps(widths: impl IntoIterator<Item = u32>) -> String {
    widths.into_iter().map(|width| format!("@media (min-width: {width}px) {{ .w{width} {{ top: 0 }} }}\n")).collect()
}

#[test]
fn breakpoints_are_found_wherever_they_are_written() {
    let mut page_audit = page(
        "\u{feff}@media (min-width: 310px) { a { top: 0 } }
         @import url(wide.css) layer(wide) (min-width: 320px);
         @layer base { @supports (display: grid) { @media (width > 329px) { a { top: 0 } } } }
         a { color: red; &:hover { @media (width >= 340px) { top: 0 } } }
         @container (min-width: 350px) { a { top: 0 } }
         /* @media (min-width: 1px) { a { top: 0 } } */
         a::after { content: '@media (min-width: 2px) { a { top: 0 } }' }
         @media (min-width: 3px) { }
         @media print { @media (min-width: 4px) { a { top: 0 } } }",
    );
    page_audit.stylesheets.push(Stylesheet {
        text: "a{top:0}".into(),
        media: "(width>=360px)".into(),
        ..Default::default()
    });
    page_audit.script_queries.push("(max-width: 369px)".into());
    page_audit.source_queries.push("(min-width: 380px)".into());
    page_audit.markup = "<script>if (window.innerWidth <= 389) shrink()</script>".into();
    assert_eq!(breakpoints(&page_audit), [310, 320, 330, 340, 350, 360, 370, 380, 390]);
}

#[test]
fn narrow_ranges_fail_however_they_are_written() {
    for css in [
        "@media (min-width: 1024px) and (max-width: 1100px) { .menu { display: block } }",
        "@media (64em <= width < 68em) { .menu { display: block } }",
        "@media (width: 390px) { h1 { margin: 3px } }",
        "@media (min-width: 375px) and (max-width: 424px) { h1 { margin: 3px } }",
        "@media (min-width: 1024px) { @media not (min-width: 1100px) { .menu { display: block } } }",
        "@media (min-width: 1024px) { .menu { display: block } } @media (min-width: 1101px) { .menu { display: none } }",
        "@media (min-width: 768px) { h1 { margin: 3px } } @media (min-width: 769px) { h1 { margin: 0 } }",
        "@container (700px < width < 730px) { h1 { margin: 3px } }",
    ] {
        for reference in [None, Some("")] {
            assert_eq!(broken(&format!("\n{css}"), reference), [("narrowest_range".into(), 2)], "{css}");
        }
        assert_eq!(broken(css, Some(css)), [], "the reference has it too: {css}");
    }
}

#[test]
fn ordinary_css_passes() {
    for css in [
        "@media (max-width: 768px) { a { top: 0 } } @media (min-width: 768px) { a { top: 4px } }",
        "@media (min-width: 768px) and (max-width: 991.98px) { a { top: 0 } }",
        "@media (min-width: 481px) and (max-width: 575px) { a { top: 0 } }",
        "@media (max-width: 400px) { a { top: 0 } } @media (max-width: 360px) { a { top: 4px } }",
        "@media (min-width: 992px) { a { top: 0 } } @media (min-width: 1010px) { b { top: 0 } }",
        "a { letter-spacing: 0.1px; word-spacing: -0.005em; margin: -0.5px 0.03125rem; font: 23.04px/19.36px serif }",
        "a { transform: translate(-50%, 1px) scale(1.01) rotate(0.01deg); border-width: 0.3px; line-height: 1.02 }",
        "@keyframes shiver { to { left: 0.3px } } @media print { a { letter-spacing: 0.03px } }",
    ] {
        assert_eq!(broken(css, None), [], "{css}");
    }
}

#[test]
fn breakpoints_are_counted_against_the_reference_and_beside_one_framework() {
    let (bootstrap, odd) = (steps([576, 768, 992, 1200, 1400]), |count| steps((1..=count).map(|step| 303 + step * 50)));
    let too_many = |line| vec![("extra_breakpoints".to_owned(), line)];
    assert_eq!(broken(&(bootstrap.clone() + &odd(4)), Some("")), []);
    assert_eq!(broken(&(bootstrap + &odd(5)), Some("")), too_many(6));
    assert_eq!(broken(&odd(7), None), []);
    assert_eq!(broken(&odd(8), None), too_many(1));
    assert_eq!(broken(&odd(21), Some(&odd(17))), []);
    assert_eq!(broken(&odd(21), Some(&odd(2))), too_many(3));
}

#[test]
fn nudges_fail_unless_the_reference_has_them() {
    for declaration in [
        "letter-spacing: 0.03px",
        "LETTER-SPACING: -.002em !important",
        "word-spacing: calc(0.05px)",
        "margin: 0 0.3px",
        "top: -0.7px",
        "transform: translateY(0.25px)",
        "transform: scaleX(1.003)",
        "font-size: 15.97px",
        "--tracking: 0.03px; letter-spacing: 0.03px",
    ] {
        let css = format!("h1 {{\r\n  color: red;\r\n  {declaration}\r\n}}");
        assert_eq!(broken(&css, Some("")), [("nudges".into(), 3)], "{declaration}");
        assert_eq!(broken(&css, Some(&css)), [], "{declaration}");
    }
}

#[test]
fn rules_can_be_loosened_or_switched_off() {
    let mut page_audit = page("@media (width: 390px) { a { top: 0 } }");
    let (selector, text, file) = ("h1".into(), "letter-spacing: .03px".into(), "index.html".into());
    page_audit.style_attributes.push(StyleAttribute { selector, text, file, line: 7 });
    for (settings, expected) in [
        ("", &["style.css:1", "index.html:7"][..]),
        ("nudges = 1", &["style.css:1"]),
        ("narrowest_range = false", &["index.html:7"]),
        ("narrowest_range = 0\nnudges = false", &[]),
        ("enabled = false", &[]),
    ] {
        let violations =
            judge(&toml::from_str(settings).unwrap(), slice::from_ref(&page_audit), &Reference::default(), Vec::new())
                .violations;
        let places: Vec<_> = violations.iter().map(|found| format!("{}:{}", found.file, found.line.unwrap())).collect();
        assert_eq!(places, expected, "{settings}");
    }
}

#[test]
fn damaged_css_hides_no_rule_that_stands_before_it() {
    let pieces = ["@media", "(", ")", "{", "}", "width", ":", ";", "<", "1e39px", "calc(", "not", ",", "\"", "/*", "é"];
    let mut random = fastrand::Rng::with_seed(1);
    let noise = (0..500).map(|_| (0..40).map(|_| pieces[random.usize(..pieces.len())]).collect::<Vec<_>>().join(" "));
    for noise in noise.chain(["a{".repeat(100_000), format!("@media {}", "(".repeat(100_000))]) {
        assert!(broken(&format!("a {{ top: .3px }} {noise}"), None).contains(&("nudges".into(), 1)), "{noise}");
    }
}
