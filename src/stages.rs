//! Single stages of a comparison, for the benchmarks. No part of the library's interface.

use crate::explain::{self, Evidence};
use crate::picture::Picture;
use crate::score::{self, Settings};

/// The picture as a PNG file.
pub fn encode(picture: &Picture) -> Vec<u8> {
    picture.png()
}

/// The score alone.
pub fn score(reference: &Picture, candidate: &Picture) -> f64 {
    score::score(reference, candidate, Settings::new(1)).score
}

/// Scores a pair, and returns a function that explains it and counts the findings.
pub fn explainer<'a>(reference: &'a Picture, candidate: &'a Picture) -> impl Fn() -> usize + 'a {
    let settings = Settings::new(1);
    let scored = score::score(reference, candidate, settings);
    move || {
        explain::findings(
            &Evidence { reference, candidate, scored: &scored, settings, layouts: [None; 2] },
            &mut |_, _| None,
        )
        .len()
    }
}
