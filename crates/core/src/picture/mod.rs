//! Pixels: decoding, colour, alpha and limits.

mod decode;
mod encode;
mod limits;
mod planes;
mod png_file;
mod profile;
mod raster;
mod tiff_file;

pub use decode::{format_of, page_sizes};
pub use encode::{indexed_png, note};
pub use limits::{MAX_PIXELS, MAX_SIDE, check_size};
pub use planes::Rgb;
pub use raster::Picture;
