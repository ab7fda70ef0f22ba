//! Pictures as people save them.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{DynamicImage, ImageEncoder, ImageFormat, RgbaImage};
use moxcms::{ColorProfile, Layout};

use super::{DOT, WHITE, pair, scene, scene_with};
use crate::support::{Scratch, page};

/// A PNG of four flat colours, with more chunks before its pixels.
fn swatches(chunks: &[(&[u8; 4], Vec<u8>)]) -> Vec<u8> {
    let colors = [[128, 128, 128], [40, 40, 40], [90, 160, 110], [200, 120, 90]];
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 200, 40);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header().unwrap();
    chunks.iter().for_each(|(name, data)| writer.write_chunk(png::chunk::ChunkType(**name), data).unwrap());
    writer.write_image_data(&colors.map(|color| color.repeat(50)).concat().repeat(40)).unwrap();
    drop(writer);
    file
}

/// TIFF tags, each with its 16-bit values.
type Tags<'a> = &'a [(u16, &'a [u16])];

/// A little-endian, uncompressed TIFF. Each page is 16 by 16, and is given as its other tags and its pixel data.
fn tiff(pages: &[(Tags, Vec<u8>)]) -> Vec<u8> {
    let (mut file, mut link) = (b"II*\0\0\0\0\0".to_vec(), 4);
    for (tags, pixels) in pages {
        let (start, length) = ([file.len() as u16], [pixels.len() as u16]);
        file.extend(pixels);
        let mut tags = [tags, &[(256, &[16][..]), (257, &[16]), (273, &start), (279, &length)][..]].concat();
        tags.sort();
        let mut directory = (tags.len() as u16).to_le_bytes().to_vec();
        for (tag, values) in tags {
            let mut value: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
            if value.len() > 4 {
                let offset = (file.len() as u32).to_le_bytes().to_vec();
                file.extend(std::mem::replace(&mut value, offset));
            }
            value.resize(4, 0);
            directory.extend([&tag.to_le_bytes()[..], &[3, 0], &(values.len() as u32).to_le_bytes(), &value].concat());
        }
        let offset = (file.len() as u32).to_le_bytes();
        file[link..][..4].copy_from_slice(&offset);
        file.extend(directory);
        link = file.len();
        file.extend([0; 4]);
    }
    file
}

/// The tags of a TIFF page of 8-bit grey.
const GRAY: Tags = &[(258, &[8]), (262, &[1])];

/// Pixel data whose rows have `left` in their left half and `right` in their right half.
fn halves(left: &[u8], right: &[u8], repeats: usize) -> Vec<u8> {
    [left.repeat(repeats), right.repeat(repeats)].concat().repeat(16)
}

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
fn a_pngs_gamma_and_primaries_are_applied_as_the_browser_does() {
    let numbers = |values: &[u32]| values.iter().flat_map(|value| value.to_be_bytes()).collect::<Vec<u8>>();
    let gamma = |value| (b"gAMA", numbers(&[value]));
    let wide = (b"cHRM", numbers(&[31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000]));
    let files = [
        vec![gamma(55556)],
        vec![gamma(100_000)],
        vec![gamma(45455)],
        vec![gamma(0)],
        vec![gamma(55556), (b"sRGB", vec![0])],
        vec![gamma(45455), wide.clone()],
        vec![wide],
        vec![(b"cICP", vec![12, 13, 0, 1])],
    ]
    .map(|chunks| swatches(&chunks));
    let scratch = Scratch::new();
    let mut page = "<body style='margin:0'>".to_owned();
    for (number, file) in (1..).zip(&files) {
        scratch.write(&format!("files/{number}.png"), file);
        page += &format!("<img src='files/{number}.png' style='display:block'>");
    }
    scratch.write("page.html", page).run("render page.html --widths 200 --out shown").exits(0);
    scratch.run("render files --out decoded").exits(0);
    let open = |name: &str| image::open(scratch.path(name)).unwrap().to_rgb8();
    for number in 1..=files.len() as u32 {
        let (shown, decoded) = (open("shown/200.png"), open(&format!("decoded/page-{number}.png")));
        for x in [25, 75, 125, 175] {
            let (shown, decoded) = (shown[(x, number * 40 - 20)].0, decoded[(x, 20)].0);
            assert!(shown.iter().zip(decoded).all(|(a, b)| a.abs_diff(b) <= 2), "{number}: {shown:?} {decoded:?}");
        }
    }
    assert_eq!(open("decoded/page-1.png")[(25, 20)].0, [146; 3]);

    let srgb = (b"cHRM", numbers(&[31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000]));
    scratch.write("edited.png", swatches(&[gamma(45455), srgb])).write("plain.png", swatches(&[]));
    scratch.run("compare plain.png edited.png --rule exact").exits(0);
}

#[test]
fn each_page_of_a_tiff_is_a_view_and_a_thumbnail_is_none() {
    let scratch = Scratch::new();
    let [dark_left, dark_right] = [halves(&[0], &[255], 8), halves(&[255], &[0], 8)];
    let thumbnail: Tags = &[(254, &[1]), (258, &[8]), (262, &[1])];
    scratch.write("a/scan.tif", tiff(&[(GRAY, dark_left.clone()), (GRAY, dark_left.clone())]));
    scratch.write("b/scan.tif", tiff(&[(GRAY, dark_left.clone()), (thumbnail, dark_left), (GRAY, dark_right)]));
    for pair in ["a/scan.tif b/scan.tif", "a b"] {
        let result = scratch.run(&format!("compare {pair} --json")).exits(1).json();
        let views =
            result["views"].as_array().unwrap().iter().map(|view| format!("{} {}", view["page"], view["verdict"]));
        assert_eq!(views.collect::<Vec<_>>(), [r#"1 "pass""#, r#"2 "fail""#], "{pair}");
    }
}

#[test]
fn the_pages_of_a_big_tiff_are_read() {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = ::tiff::encoder::TiffEncoder::new_big(&mut file).unwrap();
    let pages = [halves(&[0], &[255], 8), halves(&[255], &[0], 8)];
    for pixels in &pages {
        encoder.write_image::<::tiff::encoder::colortype::Gray8>(16, 16, pixels).unwrap();
    }
    let scratch = Scratch::new();
    scratch.write("big.tif", file.get_ref()).write("small.tif", tiff(&pages.map(|pixels| (GRAY, pixels))));
    scratch.run("compare small.tif big.tif --rule exact").exits(0).says("2 views");
}

#[test]
fn tiff_with_a_palette_few_bits_or_gray_with_alpha_is_read() {
    let palette = |colors: usize| [200, 0, 10, 90, 20, 250].map(|value: u16| vec![value * 257; colors / 2]).concat();
    let (red, blue) = ([200, 10, 20, 255], [0, 90, 250, 255]);
    let (two, sixteen, all) = (palette(2), palette(16), palette(256));
    let scratch = Scratch::new();
    for (tags, pixels, left, right) in [
        (&[(258, &[1][..]), (262, &[3]), (320, &two)][..], halves(&[0], &[255], 1), red, blue),
        (&[(258, &[4]), (262, &[3]), (320, &sixteen)], halves(&[0x12], &[0xef], 4), red, blue),
        (&[(258, &[8]), (262, &[3]), (320, &all)], halves(&[3], &[250], 8), red, blue),
        (&[(258, &[4]), (262, &[1])], halves(&[0x55], &[0xff], 4), [85, 85, 85, 255], WHITE),
        (
            &[(258, &[8, 8]), (262, &[1]), (277, &[2]), (338, &[2])],
            halves(&[60, 255], &[255, 51], 8),
            [60, 60, 60, 255],
            [255, 255, 255, 51],
        ),
        (
            &[(258, &[8, 8]), (262, &[1]), (277, &[2]), (338, &[1])],
            halves(&[60, 255], &[51, 51], 8),
            [60, 60, 60, 255],
            [255, 255, 255, 51],
        ),
    ] {
        RgbaImage::from_fn(16, 16, |x, _| image::Rgba(if x < 8 { left } else { right }))
            .save(scratch.path("a.png"))
            .unwrap();
        scratch.write("b.tif", tiff(&[(tags, pixels)])).run("compare a.png b.tif --rule exact").exits(0);
    }
}

#[test]
fn avif_is_decoded_with_its_transparency_and_a_damaged_one_is_refused() {
    let (scratch, avif) = (Scratch::new(), include_bytes!("blocks.avif"));
    let blocks = |corner| {
        RgbaImage::from_fn(48, 32, |x, y| match (x, y) {
            (..24, _) => image::Rgba([20, 60, 160, 255]),
            (_, ..16) => image::Rgba([200, 40, 40, 255]),
            _ => image::Rgba(corner),
        })
    };
    blocks([0; 4]).save(scratch.path("same.png")).unwrap();
    blocks([0, 0, 0, 255]).save(scratch.path("other.png")).unwrap();
    scratch.write("a.avif", avif).run("compare same.png a.avif --css 'img{opacity:0}'").exits(0);
    scratch.run("compare a.avif other.png").exits(1);
    let pixels = avif.windows(4).position(|word| word == b"mdat").unwrap() + 4;
    for damaged in [avif[..avif.len() - 20].to_vec(), [&avif[..pixels], &vec![0xff; avif.len() - pixels]].concat()] {
        scratch
            .write("bad.avif", damaged)
            .run("compare bad.avif bad.avif")
            .exits(2)
            .says("bad.avif: the picture is damaged");
    }
}

#[test]
fn a_pointer_or_an_error_page_is_named_for_what_it_is() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0123\nsize 4096\n";
    let error = "<html><head><title>404 Not Found</title></head><body><h1>Not Found</h1></body></html>";
    let login = page("<p>Sign in to download this file.</p>", "");
    let scratch = Scratch::new();
    for (content, extensions, message) in [
        (pointer, &["pdf", "png", "html", "svg"][..], "Git LFS pointer"),
        (error, &["html"], "a server's error page (404)"),
        (error, &["pdf", "svg"], "an HTML page"),
        (&login, &["pdf", "png", "pptx"], "an HTML page"),
    ] {
        for name in extensions.iter().map(|extension| format!("file.{extension}")) {
            scratch.write(&name, content).run(&format!("compare {name} {name}")).exits(2).says(&name).says(message);
        }
    }
}

#[test]
fn bytes_that_do_not_decode_get_a_warning_that_names_the_file() {
    let scratch = Scratch::new();
    let drawing = |declaration: &str, text: &[u8]| {
        let start =
            "<svg xmlns='http://www.w3.org/2000/svg' width='200' height='60'><text x='9' y='40' font-size='30'>";
        [declaration.as_bytes(), start.as_bytes(), text, b"</text></svg>"].concat()
    };
    scratch.write("plain.svg", drawing("", "Café".as_bytes()));
    scratch.write("declared.svg", drawing("<?xml version='1.0' encoding='ISO-8859-1'?>", b"Caf\xe9"));
    scratch.run("compare plain.svg declared.svg --rule exact").exits(0).omits("not valid");
    scratch.write("stray.svg", drawing("", b"Caf\xc3\xa9<!-- \xe9 -->"));
    scratch
        .run("compare plain.svg stray.svg --rule exact")
        .exits(0)
        .says("stray.svg: line 1 has bytes that are not valid UTF-8");

    scratch.run("-C suite init plain.svg declared.svg").exits(0);
    let settings = [scratch.read("suite/fidelis.toml").as_bytes(), b"# caf\xe9\n"].concat();
    scratch.write("suite/fidelis.toml", &settings).run("-C suite lock").exits(0);
    scratch.run("-C suite check").exits(0).says("Warning: suite/fidelis.toml: line");
    scratch.run("-C suite init stray.svg plain.svg --add").exits(2).says("fidelis.toml: left unchanged");
    assert_eq!(std::fs::read(scratch.path("suite/fidelis.toml")).unwrap(), settings);
    scratch.run("-C suite check").exits(0);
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
