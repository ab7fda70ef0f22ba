//! SVG, drawn by resvg, or by the browser when either side needs one.

mod content;
pub mod css;
mod drawing;
pub mod markup;
mod resolve;
pub mod scan;

pub use drawing::open;

#[cfg(test)]
mod fuzz;
