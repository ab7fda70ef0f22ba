//! Where a web page's elements are and how they are styled, as drawn in one view.

mod elements;
mod tree;

pub use elements::{Bounds, Element, Layout, Line, SourceTag};
pub use tree::Tree;
