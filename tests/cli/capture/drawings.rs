//! SVG is drawn rightly, by resvg where it can and by the browser where it cannot.

use std::io::Write;

use super::samples::{self, svg};
use super::table;
use crate::support::Scratch;

const SQUARE: &str = "<rect x='5' y='5' width='20' height='20' fill='red'/>";

/// With this flag, a run that needs a browser fails.
const NO_BROWSER: &str = "--browser ./none";

fn drawings(reference: &str, candidate: &str) -> Scratch {
    let scratch = Scratch::new();
    samples::write(&scratch, candidate);
    scratch.write("a.svg", svg(reference)).write("b.svg", svg(candidate));
    scratch
}

fn is_the_square(content: &str) {
    drawings(SQUARE, content).run("compare a.svg b.svg --widths 80,200 --rule exact").exits(0);
}

fn is_missed_when_lost(content: &str) {
    drawings(&format!("{SQUARE}{content}"), SQUARE).run("compare a.svg b.svg --widths 200").exits(1);
}

fn zipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

table! { is_the_square;
    variable: "<rect x='5' y='5' width='20' height='20' style='--c:red;fill:var(--c)'/>";
    transform_with_units: "<rect width='20' height='20' fill='red' style='transform:translate(5px,5px)'/>";
    media_rule: "<style>@media screen{rect{fill:red}}</style><rect x='5' y='5' width='20' height='20'/>";
    colour_with_a_slash: "<rect x='5' y='5' width='20' height='20' fill='rgb(255 0 0 / 100%)'/>";
    animation_at_its_end: "<rect x='5' y='5' width='1' height='20' fill='red'><animate attributeName='width' to='20' dur='9s' fill='freeze'/></rect>";
    linked_picture: "<image href='red.svg' x='5' y='5' width='20' height='20'/>";
}

table! { is_missed_when_lost;
    text_in_a_family_with_a_stand_in: "<text y='38' font-family='Arial' font-size='12'>Gate</text>";
    text_in_no_family: "<text y='38' font-size='12'>Gate</text>";
    foreign_object: "<foreignObject y='22' width='40' height='18'><div xmlns='http://www.w3.org/1999/xhtml'>Gate</div></foreignObject>";
    white_on_nothing: "<rect y='30' width='40' height='9' fill='white'/>";
    white_on_nothing_in_the_browser: "<rect y='30' width='40' height='9' style='--c:white;fill:var(--c)'/>";
}

#[test]
fn an_attribute_that_resvg_ignores_still_counts() {
    let text = |direction: &str| format!("<text x='20' y='20' font-size='9' direction='{direction}'>Figs</text>");
    drawings(&text("ltr"), &text("rtl")).run("compare a.svg b.svg --widths 200").exits(1);
}

#[test]
fn plain_svg_needs_no_browser_however_it_was_saved() {
    let scratch = drawings("<text y='20' font-size='9'>Ωμέγα</text>", "");
    let text = scratch.read("a.svg");
    let declared = |encoding| format!("<?xml version='1.0' encoding='{encoding}'?>\r\n{text}");
    let wide = format!("\u{feff}{}", declared("UTF-16")).encode_utf16().flat_map(u16::to_be_bytes).collect();
    let greek = encoding_rs::ISO_8859_7.encode(&declared("ISO-8859-7")).0.into();
    for saved in [zipped(text.as_bytes()), format!("\u{feff}\n{}", declared("UTF-8")).into(), wide, greek] {
        scratch.write("b.svgz", saved).run(&format!("compare a.svg b.svgz --rule exact {NO_BROWSER}")).exits(0);
    }
}

#[test]
fn a_damaged_or_enormous_drawing_is_refused_by_name() {
    let scratch = drawings(SQUARE, "");
    let whole = svg(SQUARE);
    let entities: String = (1..9).map(|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10))).collect();
    for (saved, words) in [
        (whole.as_bytes()[..70].to_vec(), "cut off"),
        (zipped(whole.as_bytes())[..40].to_vec(), "cut off"),
        (zipped(&vec![b' '; 65 << 20]), "limit"),
        (format!("<!DOCTYPE svg [<!ENTITY e0 'a'>{entities}]>{}", svg("<text>&e8;</text>")).into(), "damaged"),
        (svg(&"<g>".repeat(500_000)).into(), "damaged"),
        (whole.replace("height='40'", "height='4e7'").into(), "limit"),
    ] {
        scratch.write("b.svg", saved).run("compare a.svg b.svg").exits(2).says("b.svg").says(words);
    }
}

#[test]
fn a_picture_that_is_missing_or_damaged_spoils_a_drawing() {
    for (link, words) in
        [("gone.png", "is missing"), ("junk.bin", "damaged"), ("data:image/png;base64,iVBORw0KGgo=", "damaged")]
    {
        let scratch = drawings(SQUARE, &format!("{SQUARE}<image href='{link}' width='9' height='9'/>"));
        scratch.run(&format!("compare b.svg a.svg {NO_BROWSER}")).exits(2).says(words);
    }
}
