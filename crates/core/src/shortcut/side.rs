//! What is known of how one side is built.

use crate::layout::{Element, Layout};
use crate::picture::Picture;
use crate::scene::Content;

#[derive(Clone, Copy)]
pub struct Built<'a> {
    /// In CSS pixels.
    pub picture: &'a Picture,
    /// The same with all text left out, where the source can be drawn so.
    pub without_text: Option<&'a Picture>,
    /// Its own words and shapes, or those that were read.
    pub content: Option<&'a Content>,
    pub layout: Option<&'a Layout>,
}

/// Whether two pages have the same elements, placed and painted by the same means, so that neither takes a shortcut
/// which the other does not.
pub fn is_built_alike([reference, candidate]: [&Layout; 2]) -> bool {
    fn means(element: &Element) -> (&str, &str, bool, bool) {
        (&element.tag, element.style("position"), element.has_background_picture(), element.lines.is_empty())
    }
    reference.elements.iter().map(means).eq(candidate.elements.iter().map(means))
}
