//! An image file as a source: one view, or for a TIFF a view for each page.

use std::io::BufReader;
use std::path::{Path, PathBuf};

use fidelis_core::error::Result;
use fidelis_core::picture::{self, Picture};
use fidelis_core::result::Size;
use fidelis_system::files;
use image::ImageFormat;

use crate::geometry::Geometry;
use crate::viewport_note::ViewportNote;
use crate::{Drawn, Extent, Inputs, OpenedSource, Part, Renderer, Request, SCALES, Shot};

struct Screenshot {
    path: PathBuf,
    sizes: Vec<Size>,
    /// Set for a screenshot of a page that scrolls sideways.
    viewport: Option<ViewportNote>,
}

/// Whether an image file is one that only the browser decodes.
pub fn is_avif(path: &Path) -> Result<bool> {
    /// Enough of a file to hold any format's signature.
    const SIGNATURE_BYTES: u64 = 32;
    Ok(picture::format_of(&files::head(path, SIGNATURE_BYTES)?) == Some(ImageFormat::Avif))
}

/// One page of an image file, counted from 0.
pub fn read(path: &Path, page: usize) -> Result<Picture> {
    Picture::decode_page(&files::read(path)?, page, path.display())
}

pub fn open(path: &Path) -> Result<Box<dyn OpenedSource>> {
    let sizes = picture::page_sizes(BufReader::new(files::open(path)?), &path.display())?;
    // A screenshot of a page that scrolls sideways is a view of its viewport's width.
    let viewport = sizes.first().and_then(|(width, _)| ViewportNote::read(path, *width));
    let size = |(width, height)| Size { width: viewport.map_or(width, |viewport| viewport.width), height };
    Ok(Box::new(Screenshot { path: path.into(), sizes: sizes.into_iter().map(size).collect(), viewport }))
}

/// The 2 of `home@2x.png`.
pub fn scale_in_name(path: &Path) -> Option<f32> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let scale: f32 = name.rsplit_once('@')?.1.split_once('x')?.0.parse().ok()?;
    SCALES.contains(&scale).then_some(scale)
}

impl OpenedSource for Screenshot {
    fn parts(&self) -> Vec<Part> {
        let (scale, is_document) = (scale_in_name(&self.path), self.sizes.len() > 1);
        let part = |(page, &size)| Part { page: is_document.then_some(page), extent: Extent::Pixels { size, scale } };
        (1..).zip(&self.sizes).map(part).collect()
    }

    fn renderer(&self) -> Result<Box<dyn Renderer + '_>> {
        Ok(Box::new(self))
    }
}

impl Renderer for &Screenshot {
    fn draw(&mut self, request: &Request) -> Result<Drawn> {
        let inputs = Inputs::only([self.path.clone()]);
        let picture = read(&self.path, request.part)?;
        let css = |pixels: u32| (pixels as f32 / request.scale).round() as u32;
        let scroll_width = self.viewport.map(|_| css(picture.width()));
        let overhang = self.viewport.map_or(0, |viewport| css(viewport.left));
        Ok(Drawn::Shot(Shot {
            inputs,
            geometry: Geometry { scroll_width, overhang, ..Geometry::default() },
            ..picture.into()
        }))
    }
}

/// A picture that is already decoded, as a source.
pub fn in_memory(picture: &Picture) -> Box<dyn OpenedSource + '_> {
    Box::new(picture)
}

impl OpenedSource for &Picture {
    fn parts(&self) -> Vec<Part> {
        let size = Size { width: self.width(), height: self.height() };
        vec![Part { page: None, extent: Extent::Pixels { size, scale: None } }]
    }

    fn renderer(&self) -> Result<Box<dyn Renderer + '_>> {
        Ok(Box::new(*self))
    }
}

impl Renderer for &Picture {
    fn draw(&mut self, _: &Request) -> Result<Drawn> {
        Ok(Drawn::Shot(Picture::clone(self).into()))
    }
}
