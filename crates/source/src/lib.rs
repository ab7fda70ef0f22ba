//! What every kind of source shares: a source is opened once, says what it holds, and hands out renderers that draw one
//! view at a time. Screenshots and folders need nothing more, so they are here too.
//!
//! This crate is internal. Use `fidelis`, whose interface stays the same between releases.

pub mod cache;
pub mod exports;
pub mod folder;
pub mod fonts;
pub mod geometry;
pub mod gzip;
pub mod lists;
pub mod markup;
mod options;
pub mod reader;
mod renderer;
pub mod root;
pub mod screenshot;
mod settings;
mod sniff;
mod source;
pub mod source_map;
pub mod step;
pub mod tokens;
pub mod values;
pub mod viewport_note;

pub use options::{RenderOptions, SCALES};
pub use renderer::{Drawn, Extent, Inputs, LivePage, OpenedSource, Part, Renderer, Request, Resource, Shot};
pub use screenshot::in_memory;
pub use settings::{Opener, SourceSettings};
pub use source::{FROZEN_MANIFEST, HEAD_BYTES, Kind, Location, RECORDING_SUFFIX, Source, is_mhtml};
