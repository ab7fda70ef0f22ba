//! What every difference is found from.

use std::fmt::Display;

use crate::correspondence::Correspondence;
use crate::layout::{Layout, Tree};
use crate::picture::Picture;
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
    pub(super) fn new(name: &'static str, [expected, actual]: [impl Display; 2]) -> Self {
        Self { name, expected: expected.to_string(), actual: actual.to_string() }
    }
}
