//! An image file as a source.

use std::path::{Path, PathBuf};

use super::options::SCALES;
use super::renderer::{Drawn, Extent, Opened, Part, Renderer, Request, Shot};
use crate::error::Result;
use crate::picture::{self, Picture};
use crate::result::Size;

struct Screenshot {
    path: PathBuf,
    extent: Extent,
}

pub(super) fn open(path: &Path) -> Result<Box<dyn Opened>> {
    let (width, height) = picture::dimensions(path)?;
    let extent = Extent::Pixels { size: Size { width, height }, scale: scale_in_name(path) };
    Ok(Box::new(Screenshot { path: path.into(), extent }))
}

/// The 2 of `home@2x.png`.
fn scale_in_name(path: &Path) -> Option<f32> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let scale: f32 = name.rsplit_once('@')?.1.split_once('x')?.0.parse().ok()?;
    SCALES.contains(&scale).then_some(scale)
}

impl Opened for Screenshot {
    fn parts(&self) -> Vec<Part> {
        vec![Part { page: None, extent: self.extent }]
    }

    fn renderer(&self) -> Result<Box<dyn Renderer + '_>> {
        Ok(Box::new(self))
    }
}

impl Renderer for &Screenshot {
    fn draw(&mut self, _: &Request) -> Result<Drawn> {
        Ok(Drawn::Shot(Shot { inputs: Some(vec![self.path.clone()]), ..Picture::open(&self.path)?.into() }))
    }
}

/// A picture that is already decoded, as a source.
pub(crate) fn in_memory(picture: &Picture) -> Box<dyn Opened + '_> {
    Box::new(picture)
}

impl Opened for &Picture {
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
