//! Pictures as people save them.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{DynamicImage, ImageEncoder, ImageFormat, RgbaImage};
use moxcms::{ColorProfile, Layout};

use super::{DOT, WHITE, pair, scene, scene_with};
use crate::support::{Scratch, page};

fn encoded(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// Asserts that a way of saving changes no verdict.
#[track_caller]
fn assert_faithful(name: &str, save: impl Fn(RgbaImage) -> Vec<u8>) {
    let scratch = pair(&scene(|_, _| WHITE), &scene_with(DOT, WHITE));
    scratch.write(name, save(scene(|_, _| WHITE)));
    scratch.run(&format!("compare a.png '{name}'")).exits(0);
    scratch.run(&format!("compare '{name}' b.png")).exits(1);
}

#[test]
fn every_format_is_read_whatever_its_name() {
    use ImageFormat::{Bmp, Gif, Png, Tiff, WebP};
    for (format, name) in [
        (Gif, "a.gif"),
        (Bmp, "a.BMP"),
        (Tiff, "a.tif"),
        (WebP, "really webp.png"),
        (Png, "Écran à 10.02.JPG"),
        (Png, "bare"),
    ] {
        assert_faithful(name, |picture| encoded(&picture.into(), format));
    }
}

#[test]
fn png_of_every_depth_and_type_is_read() {
    let image = |picture: RgbaImage| DynamicImage::from(picture);
    assert_faithful("rgb.png", |picture| encoded(&image(picture).to_rgb8().into(), ImageFormat::Png));
    assert_faithful("rgb16.png", |picture| encoded(&image(picture).to_rgb16().into(), ImageFormat::Png));
    assert_faithful("rgba16.png", |picture| encoded(&image(picture).to_rgba16().into(), ImageFormat::Png));

    // Two stripes a row, black and white, in each way that PNG has to say so.
    let scratch = Scratch::new();
    let stripes = RgbaImage::from_fn(16, 16, |x, _| image::Rgba(if x < 8 { [0, 0, 0, 255] } else { WHITE }));
    stripes.save(scratch.path("a.png")).unwrap();
    use png::BitDepth::{Eight, Four, One, Sixteen, Two};
    use png::ColorType::{Grayscale, GrayscaleAlpha, Indexed};
    let kinds = [One, Two, Four, Eight].into_iter().flat_map(|depth| [(Grayscale, depth), (Indexed, depth)]);
    for (color, depth) in kinds.chain([(Grayscale, Sixteen), (GrayscaleAlpha, Eight), (GrayscaleAlpha, Sixteen)]) {
        let bits = depth as usize;
        let black = if color == GrayscaleAlpha {
            [vec![0; bits / 8], vec![255; bits / 8]].concat().repeat(8)
        } else {
            vec![0; bits]
        };
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 16, 16);
        encoder.set_color(color);
        encoder.set_depth(depth);
        if color == Indexed {
            encoder.set_palette([vec![0; 3], vec![255; 3 * ((1 << bits) - 1)]].concat());
        }
        let row = [black.clone(), vec![255; black.len()]].concat();
        encoder.write_header().unwrap().write_image_data(&row.repeat(16)).unwrap();
        scratch.write("b.png", file).run("compare a.png b.png --rule exact").exits(0);
    }
}

#[test]
fn jpeg_is_turned_upright_and_its_noise_is_forgiven() {
    const TURN_RIGHT: &[u8] = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    assert_faithful("photo.jpeg", |picture| {
        let mut file = Vec::new();
        let mut encoder = JpegEncoder::new_with_quality(&mut file, 85);
        encoder.set_exif_metadata(TURN_RIGHT.into()).unwrap();
        DynamicImage::from(picture).rotate270().to_rgb8().write_with_encoder(encoder).unwrap();
        file
    });
}

#[test]
fn a_display_p3_screenshot_matches_its_srgb_original_and_only_with_its_profile() {
    let in_p3 = |picture: RgbaImage, is_tagged: bool| {
        let (p3, mut converted, mut file) = (ColorProfile::new_display_p3(), picture.clone(), Vec::new());
        let transform =
            ColorProfile::new_srgb().create_transform_8bit(Layout::Rgba, &p3, Layout::Rgba, Default::default());
        transform.unwrap().transform(&picture, &mut converted).unwrap();
        let mut encoder = PngEncoder::new(&mut file);
        if is_tagged {
            encoder.set_icc_profile(p3.encode().unwrap()).unwrap();
        }
        converted.write_with_encoder(encoder).unwrap();
        file
    };
    assert_faithful("mac.png", |picture| in_p3(picture, true));
    let scratch = pair(&scene(|_, _| WHITE), &scene(|_, _| WHITE));
    scratch.write("b.png", in_p3(scene(|_, _| WHITE), false)).run("compare a.png b.png").exits(1);
}

#[test]
fn a_retina_screenshot_is_told_by_its_name_or_a_flag_and_else_hinted_at() {
    let scratch = Scratch::new();
    scratch.write("page.html", page("<p>Pears ripen after they are picked.</p>", ""));
    scratch.run("render page.html --widths 390 --scale 2 --out .").exits(0).says("390@2x.png");
    scratch.run("compare 390@2x.png page.html").exits(0).says("390  pass");
    std::fs::rename(scratch.path("390@2x.png"), scratch.path("phone.png")).unwrap();
    scratch.run("compare phone.png page.html --scale 2").exits(0);
    scratch.run("compare phone.png page.html").exits(1).says("pass --scale 2");
}

#[test]
fn a_first_screen_against_a_longer_page_gets_a_hint_and_has_a_flag() {
    let scratch = Scratch::new();
    scratch.write("page.html", page(&"<p>Pears ripen after they are picked.</p>".repeat(40), ""));
    scratch.run("render page.html --widths 400 --out .").exits(0);
    image::open(scratch.path("400.png")).unwrap().crop_imm(0, 0, 400, 700).save(scratch.path("screen.png")).unwrap();
    scratch.run("compare screen.png page.html").exits(1).says("pass --first-screen");
    scratch.run("compare screen.png page.html --first-screen").exits(0);
}
