//! An image file as a source: one view, or for a TIFF a view for each page.

use std::path::{Path, PathBuf};

use super::geometry::Geometry;
use super::options::SCALES;
use super::renderer::{Drawn, Extent, Inputs, OpenedSource, Part, Renderer, Request, Shot};
use super::settings::SourceSettings;
use super::viewport_note::ViewportNote;
use crate::error::Result;
use crate::picture::{self, Picture};
use crate::result::Size;

struct Screenshot {
    path: PathBuf,
    sizes: Vec<Size>,
    /// Set for a screenshot of a page that scrolls sideways.
    viewport: Option<ViewportNote>,
    /// Set for AVIF, which the browser decodes.
    #[cfg(feature = "browser")]
    avif: Option<SourceSettings>,
}

pub(super) fn open(path: &Path, _setting: &SourceSettings) -> Result<Box<dyn OpenedSource>> {
    #[cfg(feature = "browser")]
    if picture::format_of_file(path)? == Some(image::ImageFormat::Avif) {
        let sizes = vec![super::avif::size(path)?];
        return Ok(Box::new(Screenshot { path: path.into(), sizes, viewport: None, avif: Some(_setting.clone()) }));
    }
    let sizes = picture::page_sizes(path)?;
    // A screenshot of a page that scrolls sideways is a view of its viewport's width.
    let viewport = sizes.first().and_then(|(width, _)| ViewportNote::read(path, *width));
    let size = |(width, height)| Size { width: viewport.map_or(width, |viewport| viewport.width), height };
    Ok(Box::new(Screenshot {
        path: path.into(),
        sizes: sizes.into_iter().map(size).collect(),
        viewport,
        #[cfg(feature = "browser")]
        avif: None,
    }))
}

/// The 2 of `home@2x.png`.
fn scale_in_name(path: &Path) -> Option<f32> {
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
        #[cfg(feature = "browser")]
        if let Some(setting) = &self.avif {
            return Ok(match super::avif::draw(&self.path, self.sizes[0], setting)? {
                Drawn::Shot(shot) => Drawn::Shot(Shot { inputs, ..shot }),
                lost => lost,
            });
        }
        let picture = Picture::open_page(&self.path, request.part)?;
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
pub(crate) fn in_memory(picture: &Picture) -> Box<dyn OpenedSource + '_> {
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
