//! Compression noise passes at every quality and in any part of a page, and hides no change.

use image::codecs::jpeg::JpegEncoder;
use image::{Rgb, RgbImage};

use crate::support::{Scratch, page};

const BODY: &str = "<p>Quinces keep until March in a cool cellar, at 4,075 a crate.</p><img src=photo.jpg>\
    <p><a href=#>Ask at the gate</a> <b style='background:#a03050;color:#fff;padding:6px'>Order</b></p>";

/// Soft shapes with grain and some hard edges.
fn photograph() -> RgbImage {
    RgbImage::from_fn(280, 160, |x, y| {
        let grain = ((x * 7919 + y * 104_729 + x * y * 31).wrapping_mul(2_654_435_761) >> 27) as f32;
        let (x, y) = (x as f32, y as f32);
        let fruit = if (x % 70.0 - 35.0).hypot(y % 80.0 - 40.0) < 22.0 { 90.0 } else { 0.0 };
        let wave = |scale: f32| 50.0 * (x / scale).sin() * (y / (scale + 9.0)).cos();
        Rgb([70.0 + fruit + wave(17.0), 120.0 + wave(31.0), 90.0 - fruit / 2.0 + wave(11.0)]
            .map(|level| (level + grain) as u8))
    })
}

fn jpeg(picture: &RgbImage, quality: u8) -> Vec<u8> {
    let mut bytes = Vec::new();
    picture.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, quality)).unwrap();
    bytes
}

/// Draws the page with this photograph, as `NAME/420.png`.
fn draw(scratch: &Scratch, name: &str, body: &str, photo: Vec<u8>) {
    scratch.write("photo.jpg", photo).write("a.html", page(body, ""));
    scratch.run(&format!("render a.html --widths 420 --height 300 --out {name}")).exits(0);
}

#[test]
fn a_screenshot_passes_against_its_jpeg_and_another_digit_does_not() {
    let scratch = Scratch::new();
    draw(&scratch, "right", BODY, jpeg(&photograph(), 95));
    draw(&scratch, "wrong", &BODY.replace("4,075", "4,675"), jpeg(&photograph(), 95));
    let screenshot = image::open(scratch.path("right/420.png")).unwrap().to_rgb8();
    for quality in [60, 75, 85, 90, 95, 98, 100] {
        scratch.write("420.jpg", jpeg(&screenshot, quality)).run("compare 420.jpg right/420.png").exits(0);
        scratch.run("compare 420.jpg wrong/420.png").exits(1);
    }
}

#[test]
fn a_line_that_pushes_a_photograph_along_by_a_pixel_is_no_shift() {
    let scratch = Scratch::new();
    let lined = |width: u32| format!("{BODY}<img src=photo.jpg style='border-top:{width}px solid red;display:block'>");
    draw(&scratch, "right", &lined(0), jpeg(&photograph(), 95));
    draw(&scratch, "wrong", &lined(1), jpeg(&photograph(), 95));
    scratch.run("compare right wrong").exits(1);
}

#[test]
fn a_photograph_may_be_saved_again_beside_identical_text_but_not_retouched() {
    let (scratch, mut photo) = (Scratch::new(), photograph());
    draw(&scratch, "right", BODY, jpeg(&photo, 98));
    for quality in [50, 75, 90] {
        draw(&scratch, "again", BODY, jpeg(&photo, quality));
        scratch.run("compare right again").exits(0);
    }
    image::imageops::replace(&mut photo, &RgbImage::from_pixel(14, 14, Rgb([240, 240, 230])), 130, 70);
    draw(&scratch, "retouched", BODY, jpeg(&photo, 75));
    scratch.run("compare right retouched").exits(1);
}
