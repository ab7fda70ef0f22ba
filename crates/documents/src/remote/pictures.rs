//! Pictures that a service draws and hands out by link.

use std::fmt::Display;
use std::path::Path;

use fidelis_core::error::{Error, Result};
use fidelis_core::picture::Picture;
use fidelis_system::files;

use super::service::{Failure, Service};

/// The picture cached at `path`, or else the one downloaded from `link`, which is then cached. `link` returns `None` if
/// the service cannot render the picture. Its argument is true if its previous link has expired.
pub(super) fn fetch(
    service: &Service,
    path: &Path,
    name: impl Display,
    link: impl Fn(bool) -> Result<Option<String>, Failure>,
) -> Result<Option<Picture>> {
    if let Ok(picture) = fidelis_source::screenshot::read(path, 0) {
        return Ok(Some(picture));
    }
    let mut expired = false;
    let bytes = loop {
        let Some(link) = link(expired).map_err(|failure| Error::render(&name, failure))? else { return Ok(None) };
        match service.download(&link) {
            Ok(bytes) => break bytes,
            Err(Failure::Refused(_)) if !expired => expired = true,
            Err(Failure::Refused(cause)) => {
                return Err(Error::render(name, format!("{cause}, twice; try again later")));
            }
            Err(failure) => return Err(Error::render(name, failure)),
        }
    };
    let picture = Picture::decode(&bytes, format_args!("the picture of {name}"))?;
    // A cache that cannot be written costs only another call.
    let _ = files::write(path, bytes);
    Ok(Some(picture))
}

/// Whether a picture has this size, give or take the service's rounding.
pub(super) fn has_size(picture: &Picture, width: f32, height: f32) -> bool {
    // In pixels: both edges of a frame at a fractional position may be rounded outwards.
    const ROUNDING: f32 = 1.5;
    (picture.width() as f32 - width).abs() <= ROUNDING && (picture.height() as f32 - height).abs() <= ROUNDING
}

/// The picture at a size. A rounding difference is cropped or padded, because resampling would blur the picture.
pub(super) fn sized(picture: Picture, (width, height): (u32, u32)) -> Picture {
    if (picture.width(), picture.height()) == (width, height) {
        picture
    } else if picture.is_opaque() && has_size(&picture, width as f32, height as f32) {
        picture.crop(0, 0, width, height)
    } else {
        picture.resized(width, height)
    }
}
