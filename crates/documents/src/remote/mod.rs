//! Figma and Google Slides, as their own services draw them.

mod figma;
mod identifier;
mod open;
mod pictures;
mod service;
mod slides;
mod store;

pub use figma::with_nodes;
pub use open::open;
