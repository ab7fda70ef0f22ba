//! Pixels: decoding, colour, alpha and limits.

mod decode;
mod encode;
mod limits;
mod planes;
mod png_file;
mod profile;
mod raster;
mod tiff_file;

pub(crate) use decode::{format_of, format_of_file, page_sizes};
pub(crate) use encode::{indexed_png, note};
pub(crate) use limits::{MAX_PIXELS, MAX_SIDE, check_size};
pub(crate) use planes::Rgb;
pub use raster::Picture;
