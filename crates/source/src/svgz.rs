//! Unpacks gzipped SVG, for the SVG renderer and for the pages that show such a file.

use std::io::Read;

/// The longest SVG, unzipped. Its tree takes some ten times as much memory.
pub const MAX_BYTES: u64 = 64 << 20;

/// The bytes of an SVG or SVGZ file as plain SVG.
pub fn unzip(bytes: Vec<u8>) -> Result<Vec<u8>, String> {
    let mut plain = Vec::new();
    if bytes.starts_with(&[0x1f, 0x8b]) {
        let read = flate2::read::GzDecoder::new(&bytes[..]).take(MAX_BYTES + 1).read_to_end(&mut plain);
        read.map_err(|cause| format!("the SVGZ is damaged or cut off ({cause}); save it again"))?;
    } else {
        plain = bytes;
    }
    match plain.len() as u64 > MAX_BYTES {
        true => Err(format!("past the limit of {} MiB of SVG; simplify it", MAX_BYTES >> 20)),
        false => Ok(plain),
    }
}
