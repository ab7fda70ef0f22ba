//! Small files for test pages to use.

use std::fs;

use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, Frame, Rgba, RgbaImage};

use crate::support::{Scratch, project};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// A family that no system has. Its name is as long as that of the font that it is made from.
pub const FAMILY: &str = "Orchard Testface";

/// Writes the samples that `text` names. Moving pictures are 40 by 40, and go from red to blue.
pub fn write(scratch: &Scratch, text: &str) {
    let samples: [(&str, &dyn Fn() -> Vec<u8>); 12] = [
        ("red.svg", &|| svg("<rect width='40' height='40' fill='red'/>").into()),
        ("blue.svg", &|| svg("<rect width='40' height='40' fill='blue'/>").into()),
        ("moving.svg", &|| {
            let style = "<style>@keyframes k{from{fill:blue}}rect{animation:k 9s infinite}</style>";
            svg(&format!("{style}<rect width='40' height='40' fill='red'/>")).into()
        }),
        ("red.png", &|| png(&[RED])),
        ("cut.png", &|| first_half(png(&[RED]))),
        ("cut.jpg", &|| first_half(jpeg())),
        ("moving.png", &|| png(&[RED, BLUE])),
        ("moving.gif", &gif),
        ("moving.webm", &|| fs::read(project("tests/cli/capture/moving.webm")).unwrap()),
        ("face.ttf", &font),
        ("face.woff", &|| woff(&font())),
        ("junk.bin", &|| b"neither a font nor a picture".into()),
    ];
    for (name, make) in samples.into_iter().filter(|(name, _)| text.contains(name)) {
        scratch.write(name, make());
    }
}

pub fn svg(content: &str) -> String {
    format!("<svg xmlns='http://www.w3.org/2000/svg' width='40' height='40'>{content}</svg>")
}

/// With several colours, an animated PNG that stays on the last.
fn png(colours: &[[u8; 4]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 40, 40);
    encoder.set_color(png::ColorType::Rgba);
    if colours.len() > 1 {
        encoder.set_animated(colours.len() as u32, 1).unwrap();
        encoder.set_frame_delay(2, 100).unwrap();
    }
    let mut writer = encoder.write_header().unwrap();
    for colour in colours {
        writer.write_image_data(&colour.repeat(40 * 40)).unwrap();
    }
    writer.finish().unwrap();
    bytes
}

fn first_half(mut file: Vec<u8>) -> Vec<u8> {
    file.truncate(file.len() / 2);
    file
}

/// Noisy enough that its first half holds the header and some rows.
fn jpeg() -> Vec<u8> {
    let noise = image::RgbImage::from_fn(96, 96, |x, y| image::Rgb([(x * y) as u8, (x * 37) as u8, (y * 91) as u8]));
    let mut bytes = Vec::new();
    image::codecs::jpeg::JpegEncoder::new(&mut bytes).encode_image(&noise).unwrap();
    bytes
}

fn gif() -> Vec<u8> {
    let frame = |(colour, milliseconds)| {
        Frame::from_parts(
            RgbaImage::from_pixel(40, 40, Rgba(colour)),
            0,
            0,
            Delay::from_numer_denom_ms(milliseconds, 1),
        )
    };
    let mut bytes = Vec::new();
    let mut encoder = GifEncoder::new(&mut bytes);
    encoder.set_repeat(Repeat::Infinite).unwrap();
    encoder.encode_frames([(RED, 20), (BLUE, 60_000)].map(frame)).unwrap();
    drop(encoder);
    bytes
}

/// The system's DejaVu Sans Mono under the name [`FAMILY`].
pub fn font() -> Vec<u8> {
    let mut database = resvg::usvg::fontdb::Database::new();
    database.load_system_fonts();
    let face =
        database.faces().find(|face| face.post_script_name == "DejaVuSansMono").expect("fonts-dejavu-core is needed");
    let mut bytes = database.with_face_data(face.id, |data, _| data.to_vec()).unwrap();
    let wide = |name: &str| name.bytes().flat_map(|byte| [0, byte]).collect::<Vec<u8>>();
    for (old, new) in [(wide("DejaVu Sans Mono"), wide(FAMILY)), ("DejaVu Sans Mono".into(), FAMILY.into())] {
        while let Some(at) = bytes.windows(old.len()).position(|window| window == old) {
            bytes[at..at + new.len()].copy_from_slice(&new);
        }
    }
    bytes
}

/// A font as WOFF, with its tables stored as they are.
fn woff(font: &[u8]) -> Vec<u8> {
    let number = |bytes: &[u8]| u32::from_be_bytes(bytes.try_into().unwrap()) as usize;
    let count = usize::from(u16::from_be_bytes([font[4], font[5]]));
    let (mut directory, mut tables) = (Vec::new(), Vec::new());
    for entry in font[12..].chunks(16).take(count) {
        let offset = (44 + 20 * count + tables.len()) as u32;
        directory.extend([&entry[..4], &offset.to_be_bytes(), &entry[12..], &entry[12..], &entry[4..8]].concat());
        tables.extend(&font[number(&entry[8..12])..][..number(&entry[12..])]);
        tables.resize(tables.len().next_multiple_of(4), 0);
    }
    let [length, unpacked] =
        [44 + 20 * count, 12 + 16 * count].map(|head| ((head + tables.len()) as u32).to_be_bytes());
    [b"wOFF", &font[..4], &length, &font[4..6], &[0; 2], &unpacked, &[0; 24], &directory, &tables].concat()
}
