//! The note in a screenshot of a page that scrolls sideways, which says where in the picture the viewport lies.
//!
//! A picture without the note is exactly as wide as its viewport.

use std::fmt;
use std::path::Path;

use fidelis_core::picture;

const PREFIX: &str = "viewport left, width: ";

/// The columns of a screenshot that were in the viewport, in the picture's own pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewportNote {
    pub left: u32,
    pub width: u32,
}

impl ViewportNote {
    /// The note of a picture file that is `picture_width` wide.
    pub fn read(path: &Path, picture_width: u32) -> Option<Self> {
        Self::parse(&picture::note(std::io::BufReader::new(fidelis_system::files::open(path).ok()?))?, picture_width)
    }

    /// A note that does not fit the picture is disregarded: an editor may have cropped the picture and kept the note.
    fn parse(note: &str, picture_width: u32) -> Option<Self> {
        let (left, width) = note.strip_prefix(PREFIX)?.split_once(' ')?;
        let note = Self { left: left.parse().ok()?, width: width.parse().ok()? };
        let fits = note.width > 0 && note.width < picture_width && note.left <= picture_width - note.width;
        fits.then_some(note)
    }
}

impl fmt::Display for ViewportNote {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{PREFIX}{} {}", self.left, self.width)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_counts_only_in_a_picture_that_it_fits() {
        let note = ViewportNote { left: 100, width: 390 };
        for (picture_width, wanted) in [(1500, Some(note)), (490, Some(note)), (489, None), (390, None)] {
            assert_eq!(ViewportNote::parse(&note.to_string(), picture_width), wanted, "{picture_width}");
        }
        assert_eq!(ViewportNote::parse("made by another program", 1500), None);
    }
}
