//! From the bytes of an SVG file to its text and its XML tree.

use encoding_rs::{Encoding, UTF_8};
use fidelis_source::gzip::unzip;
use fidelis_system::files::{self, Decoded};

/// The most XML nodes in a drawing. It keeps entity expansion from exhausting memory.
const MAX_NODES: u32 = 2_000_000;

/// The text of an SVG or SVGZ file, in the encoding that its XML declaration names. The declaration is then removed,
/// since the text is UTF-8 from here on.
pub fn decode(bytes: Vec<u8>) -> Result<Decoded, String> {
    let bytes = unzip(bytes)?;
    let mut decoded = files::decode(&bytes, declared_encoding(&bytes).unwrap_or(UTF_8));
    if let Some((_, rest)) = decoded.text.trim_start().strip_prefix("<?xml ").and_then(|rest| rest.split_once("?>")) {
        decoded.text = rest.into();
    }
    Ok(decoded)
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes.trim_ascii_start().strip_prefix(b"<?xml")?.split(|byte| *byte == b'>').next()?;
    let label = str::from_utf8(declaration).ok()?.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Some(Encoding::for_label(label.as_bytes())?.output_encoding())
}

pub fn markup(text: &str) -> Result<roxmltree::Document<'_>, String> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, nodes_limit: MAX_NODES, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(text, options);
    let document =
        document.map_err(|cause| format!("the SVG is damaged or cut off ({cause}); repair it or export it again"))?;
    match document.root_element().tag_name().name() {
        "svg" => Ok(document),
        other => Err(format!("it starts with <{other}>, and so is no SVG")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_declaration_or_a_byte_order_mark_names_the_encoding() {
        for (bytes, text, is_valid) in [
            (&b"<a>\xc3\xa9"[..], "<a>é", true),
            (b"<?xml version='1.0' encoding='ISO-8859-1'?><a>\xe9", "<a>é", true),
            (b"<?xml version=\"1.0\" encoding = \"Shift_JIS\"?><a>\x97\x9c", "<a>梨", true),
            (b"<?xml version='1.0' encoding='UTF-16'?><a>\xc3\xa9", "<a>é", true),
            (b"\xef\xbb\xbf<?xml version='1.0' encoding='latin1'?><a>\xc3\xa9", "<a>é", true),
            (b"\xff\xfe<\0a\0>\0\xe9\0", "<a>é", true),
            (b"<a>\xc3\xa9\xe9", "<a>é\u{fffd}", false),
        ] {
            let decoded = decode(bytes.into()).unwrap();
            assert_eq!((decoded.text.as_str(), decoded.fault().is_none()), (text, is_valid));
        }
    }
}
