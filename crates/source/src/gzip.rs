//! Unpacks text that may be gzipped: SVG, sitemaps and Figma's nodes.

use std::io::Read;

/// The longest text, unzipped. Its tree takes some ten times as much memory.
pub const MAX_BYTES: u64 = 64 << 20;

/// The bytes of a file, unpacked if they are gzipped.
pub fn unzip(bytes: Vec<u8>) -> Result<Vec<u8>, String> {
    let mut plain = Vec::new();
    if bytes.starts_with(&[0x1f, 0x8b]) {
        let read = flate2::read::GzDecoder::new(&bytes[..]).take(MAX_BYTES + 1).read_to_end(&mut plain);
        read.map_err(|cause| format!("the gzip file is damaged or cut off ({cause}); save it again"))?;
    } else {
        plain = bytes;
    }
    match plain.len() as u64 > MAX_BYTES {
        true => Err(format!("past the limit of {}  MiB; simplify it, or split it", MAX_BYTES >> 20)),
        false => Ok(plain),
    }
}
