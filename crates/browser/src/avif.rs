//! AVIF pictures, decoded by the browser. The AV1 decoders for Rust need a C library or are very slow to build.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::Engine;
use fidelis_core::error::{Error, Result};
use fidelis_core::picture::check_size;
use fidelis_core::result::{Problem, Size};
use fidelis_source::root::Root;
use fidelis_source::screenshot::scale_in_name;
use fidelis_source::{Drawn, Extent, Inputs, OpenedSource, Part, RenderOptions, Renderer, Request, Shot};
use fidelis_system::files;

use crate::settings::PageSettings;

struct Avif {
    path: PathBuf,
    size: Size,
    setting: PageSettings,
}

pub fn open(path: &Path, setting: PageSettings) -> Result<Box<dyn OpenedSource>> {
    Ok(Box::new(Avif { path: path.into(), size: size(path)?, setting }))
}

impl OpenedSource for Avif {
    fn parts(&self) -> Vec<Part> {
        vec![Part { page: None, extent: Extent::Pixels { size: self.size, scale: scale_in_name(&self.path) } }]
    }

    fn renderer(&self) -> Result<Box<dyn Renderer + '_>> {
        Ok(Box::new(self))
    }
}

impl Renderer for &Avif {
    fn draw(&mut self, _: &Request) -> Result<Drawn> {
        Ok(match draw(&self.path, self.size, &self.setting)? {
            Drawn::Shot(shot) => Drawn::Shot(Shot { inputs: Inputs::only([self.path.clone()]), ..shot }),
            lost => lost,
        })
    }
}

/// The upright size, from the file's header.
fn size(path: &Path) -> Result<Size> {
    let size = imagesize::blob_size(&files::read(path)?).map_err(|_| damaged(path))?;
    let [width, height] = [size.width, size.height].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    check_size(path.display(), width, height)?;
    Ok(Size { width, height })
}

/// Has the browser draw the picture at its own size, inside a drawing so that it keeps its transparency.
fn draw(path: &Path, Size { width, height }: Size, setting: &PageSettings) -> Result<Drawn> {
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
    let mut setting = setting.clone();
    setting.source.options = Arc::new(options);
    let request = Request { part: 0, width, height, scale: 1.0, in_browser: true, with_boxes: false };
    match crate::open::drawing(path.display().to_string(), root, svg, &setting)?.draw(&request)? {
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
