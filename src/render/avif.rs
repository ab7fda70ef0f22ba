//! AVIF pictures, decoded by the browser. The AV1 decoders for Rust need a C library or are very slow to build.

use std::path::Path;
use std::sync::Arc;

use base64::Engine;

use super::options::RenderOptions;
use super::renderer::{Drawn, Request};
use super::root::Root;
use super::settings::SourceSettings;
use crate::error::{Error, Result};
use crate::files;
use crate::picture::check_size;
use crate::result::{Problem, Size};

/// The upright size, from the file's header.
pub(super) fn size(path: &Path) -> Result<Size> {
    let size = imagesize::blob_size(&files::read(path)?).map_err(|_| damaged(path))?;
    let [width, height] = [size.width, size.height].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    check_size(path.display(), width, height)?;
    Ok(Size { width, height })
}

/// Has the browser draw the picture at its own size, inside a drawing so that it keeps its transparency.
pub(super) fn draw(path: &Path, Size { width, height }: Size, setting: &SourceSettings) -> Result<Drawn> {
    let bytes = files::read(path)?;
    if is_cut_off(&bytes) {
        return Err(damaged(path));
    }
    let data = base64::prelude::BASE64_STANDARD.encode(bytes);
    let svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}'>\
         <foreignObject width='{width}' height='{height}'>\
         <img xmlns='http://www.w3.org/1999/xhtml' style='display:block' src='data:image/avif;base64,{data}'/>\
         </foreignObject></svg>"
    );
    // Options that change a page, such as --css, do not apply to a picture.
    let RenderOptions { browser, timeout, fonts, .. } = RenderOptions::clone(&setting.options);
    let options = RenderOptions { browser, timeout, fonts, offline: true, ..RenderOptions::default() };
    let root = Root::around(path, "", &options)?;
    let setting = SourceSettings { options: Arc::new(options), ..setting.clone() };
    let request = Request { part: 0, width, height, scale: 1.0, in_browser: true, with_boxes: false };
    match super::browser::drawing(path.display().to_string(), root, svg, &setting)?.draw(&request)? {
        // When the header is sound and the pixel data is not, the browser reports nothing and draws nothing.
        Drawn::Shot(shot) if shot.picture.is_invisible() || shot.problems.iter().any(Problem::spoils) => {
            Err(damaged(path))
        }
        drawn => Ok(drawn),
    }
}

/// Whether the last top-level box runs past the end of the file. A browser would wait for the rest, and draw nothing.
fn is_cut_off(mut bytes: &[u8]) -> bool {
    const HEADER_BYTES: usize = 8;
    while let Some(length) = bytes.first_chunk().map(|length| u32::from_be_bytes(*length) as usize) {
        // These lengths mean "to the end of the file" and "over 4 GiB".
        if length < HEADER_BYTES {
            return false;
        }
        let Some(rest) = bytes.get(length..) else { return true };
        bytes = rest;
    }
    false
}

fn damaged(path: &Path) -> Error {
    Error::input(path.display(), "the picture is damaged or cut off; save it again")
}
