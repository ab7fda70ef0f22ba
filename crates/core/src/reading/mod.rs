//! Reads the words of a picture, and measures their type.
//!
//! [`lines`] finds the lines and makes an image of each. The caller has a text recogniser read those. [`content`] then
//! draws each word in the likely faces, which gives its size, weight and colour, and confirms or doubts the reading.

mod cutting;
mod face;
mod fit;
mod lines;
mod moments;
mod styles;
mod words;

pub use cutting::Recognized;
pub use face::Face;
pub use lines::{TextLine, find as lines};
pub use words::content;
