//! Pictures out, as PNG.

use std::io::{BufRead, Seek};

use png::{BitDepth, ColorType, Compression, Encoder, Filter};

use super::planes::Rgb;

/// The keyword of the text chunk that holds a note.
const NOTE: &str = "fidelis";

/// A PNG file with one byte a pixel, an index into `palette`.
pub fn indexed_png(width: u32, height: u32, palette: &[Rgb], indices: &[u8], note: &str) -> Vec<u8> {
    encode(width, height, ColorType::Indexed, palette, indices, note)
}

/// The note in a PNG file, if it has one.
pub fn note(file: impl BufRead + Seek) -> Option<String> {
    let reader = png::Decoder::new(file).read_info().ok()?;
    reader.info().uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == NOTE).map(|chunk| chunk.text.clone())
}

/// The unpremultiplied colour that, at this alpha, looks like `over_white` on white.
pub(super) fn straight(over_white: Rgb, alpha: u8) -> [u8; 4] {
    let cover = u32::from(alpha.max(1));
    let [red, green, blue] =
        over_white.map(|value| ((u32::from(value.saturating_sub(255 - alpha)) * 255 + cover / 2) / cover) as u8);
    [red, green, blue, alpha]
}

pub(super) fn encode(width: u32, height: u32, color: ColorType, palette: &[Rgb], data: &[u8], note: &str) -> Vec<u8> {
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
