//! Pictures out, as PNG.

use std::path::Path;

use png::{BitDepth, ColorType, Compression, Encoder, Filter};

use super::{Picture, Rgb};
use crate::error::Result;
use crate::files;

/// The keyword of the text chunk that holds a note.
const NOTE: &str = "fidelis";

impl Picture {
    /// Writes the picture as a PNG file, atomically.
    ///
    /// # Errors
    /// When the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write(path.as_ref(), self.png())
    }

    /// The picture as a PNG file, made for speed rather than size.
    pub(crate) fn png(&self) -> Vec<u8> {
        self.noted_png("")
    }

    /// [`Picture::png`] with a note that [`note`] reads back.
    pub(crate) fn noted_png(&self, note: &str) -> Vec<u8> {
        match &self.alpha {
            None => encode(self.width, self.height, ColorType::Rgb, &[], &self.rgb, note),
            Some(alpha) => {
                let rgba = self.pixels().iter().zip(alpha).flat_map(|(color, &alpha)| straight(*color, alpha));
                encode(self.width, self.height, ColorType::Rgba, &[], &rgba.collect::<Vec<_>>(), note)
            }
        }
    }
}

/// A PNG file with one byte a pixel, an index into `palette`.
pub(crate) fn indexed_png(width: u32, height: u32, palette: &[Rgb], indices: &[u8], note: &str) -> Vec<u8> {
    encode(width, height, ColorType::Indexed, palette, indices, note)
}

/// The note in a PNG file, if it has one.
pub(crate) fn note(path: &Path) -> Option<String> {
    let reader = png::Decoder::new(std::io::BufReader::new(files::open(path).ok()?)).read_info().ok()?;
    reader.info().uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == NOTE).map(|chunk| chunk.text.clone())
}

/// The colour that looks like `over_white` at this alpha.
fn straight(over_white: Rgb, alpha: u8) -> [u8; 4] {
    let cover = u32::from(alpha.max(1));
    let [red, green, blue] =
        over_white.map(|value| ((u32::from(value.saturating_sub(255 - alpha)) * 255 + cover / 2) / cover) as u8);
    [red, green, blue, alpha]
}

fn encode(width: u32, height: u32, color: ColorType, palette: &[Rgb], data: &[u8], note: &str) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, width, height);
    encoder.set_color(color);
    encoder.set_depth(BitDepth::Eight);
    encoder.set_compression(Compression::Fast);
    encoder.set_filter(Filter::Up);
    if !palette.is_empty() {
        encoder.set_palette(palette.as_flattened());
    }
    let noted = if note.is_empty() { Ok(()) } else { encoder.add_text_chunk(NOTE.into(), note.into()) };
    noted
        .and_then(|()| encoder.write_header())
        .and_then(|mut writer| writer.write_image_data(data))
        .expect("a picture's size was checked when it was made, and memory takes any write");
    file
}
