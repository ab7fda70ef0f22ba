//! Draws sources. A source is opened once, says what it holds, and hands out renderers that draw one view at a time.

#[cfg(feature = "browser")]
mod avif;
#[cfg(feature = "browser")]
pub(crate) mod browser;
pub(crate) mod cache;
#[cfg(feature = "browser")]
pub(crate) mod chromium;
pub(crate) mod content;
mod context;
#[cfg(feature = "pdf")]
pub(crate) mod document;
#[cfg(any(feature = "pdf", feature = "cli"))]
pub(crate) mod exports;
pub(crate) mod folder;
#[cfg(feature = "svg")]
pub(crate) mod fonts;
pub(crate) mod geometry;
pub(crate) mod layout;
mod options;
#[cfg(feature = "remote")]
pub(crate) mod remote;
mod renderer;
#[cfg(feature = "svg")]
mod root;
mod screenshot;
mod settings;
mod sniff;
mod source;
#[cfg(feature = "browser")]
pub(crate) mod source_map;
#[cfg(feature = "browser")]
pub(crate) mod step;
#[cfg(feature = "svg")]
pub(crate) mod svg;
#[cfg(feature = "svg")]
mod svgz;
#[cfg(test)]
#[cfg(feature = "browser")]
mod tests;
#[cfg(any(feature = "remote", feature = "cli"))]
pub(crate) mod tokens;
pub(crate) mod viewport_note;

pub(crate) use context::RenderContext;
pub use options::RenderOptions;
pub(crate) use options::SCALES;
pub(crate) use renderer::{Drawn, Extent, LivePage, OpenedSource, Part, Renderer, Request, Shot};
pub(crate) use screenshot::in_memory;
pub(crate) use settings::SourceSettings;
pub use source::Source;
pub(crate) use source::{FROZEN_MANIFEST, Kind, RECORDING_SUFFIX};
