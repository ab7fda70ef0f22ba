//! SVG, drawn by resvg, or by the browser when either side needs one.

mod content;
pub(super) mod css;
mod drawing;
pub(super) mod markup;
mod resolve;
pub(super) mod scan;

pub(super) use drawing::open;
