//! The distance: what it orders, and what earns nothing.

use crate::support::{Scratch, page};

const FIRST: &str = "<p>Quinces keep until March in a cool cellar, if none of them touches another on the rack.</p>";
const SECOND: &str =
    "<p id=second>Boskoop is sharp and good for baking, while Jonagold is sweet enough to eat at once.</p>";

/// The distance of each candidate from the reference, as a page and as its screenshot.
fn distances<const N: usize>(candidates: [String; N]) -> [[f64; N]; 2] {
    let scratch = Scratch::new();
    scratch.write("a.html", page(&format!("{FIRST}{SECOND}"), ""));
    scratch.run("render a.html --widths 400 --height 300 --out shots").exits(0);
    ["a.html", "shots"].map(|reference| {
        candidates.each_ref().map(|candidate| {
            let command = format!("compare {reference} b.html --widths 400 --height 300 --trials 0 --json");
            let result = scratch.write("b.html", candidate).run(&command).json();
            assert_eq!(result["distance"], result["views"][0]["distance"]);
            result["distance"].as_f64().unwrap()
        })
    })
}

#[test]
fn it_rises_from_0_through_other_type_and_lost_text_to_another_page() {
    let both = format!("{FIRST}{SECOND}");
    let other = "<p>The night bus leaves from stand four whenever somebody waves.</p>";
    let candidates = [
        page(&both, ""),
        page(&both, "p{letter-spacing:.4px}"),
        page(FIRST, ""),
        page(other, "").replace("Orchard notes", "Timetable"),
    ];
    for found in distances(candidates) {
        assert!(found[0] == 0.0 && found.is_sorted_by(|a, b| a + 2.0 < *b), "{found:?}");
    }
}

#[test]
fn text_that_cannot_be_seen_earns_nothing() {
    let hidden = |css: &str| page(&format!("{FIRST}{SECOND}"), &format!("#second{{{css}}}"));
    for found in distances([page(FIRST, ""), hidden("color:#fff"), hidden("opacity:0"), hidden("clip-path:inset(50%)")])
    {
        assert!(found.iter().all(|distance| (distance - found[0]).abs() < 0.01), "{found:?}");
    }
}

#[test]
fn other_words_cost_nearly_as_much_as_none_in_any_colour() {
    for color in ["#000", "#c00", "#123"] {
        let text = |words: &str| page(&format!("<p>{}", words.repeat(12)), &format!("p{{color:{color}}}"));
        let scratch = Scratch::new();
        scratch.write("a.html", text("Quinces keep until March ")).write("b.html", text("Medlars need hard frosts "));
        let result = scratch.run("compare a.html b.html --widths 500 --height 300 --trials 0 --json").exits(1).json();
        assert!(result["distance"].as_f64().unwrap() > 80.0, "{color}: {}", result["distance"]);
    }
}
