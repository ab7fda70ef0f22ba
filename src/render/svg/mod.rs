//! SVG, drawn by resvg, or by the browser when either side needs one.

pub(super) mod css;
mod drawing;
pub(super) mod markup;
mod resolve;
pub(super) mod scan;

pub(super) use drawing::open;
