//! What every difference is found from.

use std::fmt::Display;

use crate::correspondence::Correspondence;
use crate::css::color;
use crate::layout::{Layout, Tree};
use crate::picture::Picture;
use crate::score::color::distance;
use crate::score::{Scored, Settings};

/// Arrays hold the reference's part and the candidate's.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub pictures: [&'a Picture; 2],
    pub all: &'a Correspondence,
    pub scored: &'a Scored,
    pub settings: Settings,
    /// The candidate's elements, if it is a web page.
    pub tree: Option<&'a Tree<'a>>,
    /// The reference's, if that is one.
    pub reference_layout: Option<&'a Layout>,
}

/// A property with the value that was measured in the reference, and the candidate's. Both are written as in CSS.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mismatch {
    pub name: &'static str,
    pub expected: String,
    pub actual: String,
}

impl Evidence<'_> {
    /// Whether the score finds something wrong at either item of a pair.
    pub fn is_wrong(&self, pair: [usize; 2]) -> bool {
        (0..2).any(|side| !self.all.is_right[side][pair[side]])
    }
}

impl Mismatch {
    /// 1, or next to nothing for two colours that hardly anyone tells apart.
    pub fn visibility(&self) -> f32 {
        const FAINT: u8 = 12;
        let [(a, expected), (b, actual)] =
            [&self.expected, &self.actual].map(|it| it.rsplit_once(' ').unwrap_or(("", it)));
        let is_faint = color(expected).zip(color(actual)).is_some_and(|((a, _), (b, _))| distance(a, b) <= FAINT);
        // A large area shows the faintest change.
        if a == b && is_faint && !self.name.starts_with("background") { 0.01 } else { 1.0 }
    }

    pub(super) fn new(name: &'static str, [expected, actual]: [impl Display; 2]) -> Self {
        Self { name, expected: expected.to_string(), actual: actual.to_string() }
    }
}
