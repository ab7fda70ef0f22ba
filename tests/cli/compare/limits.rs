//! Bad input is refused by name, within a memory cap.

use std::fs::File;
use std::io::Cursor;

use image::{DynamicImage, ImageFormat};

use super::{WHITE, pair, scene};
use crate::support::{Ran, Scratch};

/// Compares `name` with a sound picture, both ways, with 2 GB of memory to do it in.
#[track_caller]
fn assert_refused(scratch: &Scratch, name: &str, cause: &str) {
    for sides in [format!("a.png {name}"), format!("{name} a.png")] {
        let line = format!("ulimit -v 2000000; fidelis compare {sides} --json");
        let ran = Ran::of(scratch.program("sh").args(["-c", &line])).exits(2).says(name).says(cause);
        assert_eq!((&ran.json()["verdict"], &ran.json()["score"]), (&"error".into(), &serde_json::Value::Null));
    }
}

fn scratch() -> Scratch {
    pair(&scene(|_, _| WHITE), &scene(|_, _| WHITE))
}

#[test]
fn a_cut_off_picture_of_any_format_is_refused() {
    let (scratch, picture) = (scratch(), DynamicImage::from(scene(|_, _| WHITE)).to_rgb8());
    for ending in ["png", "jpg", "webp", "gif", "bmp", "tiff"] {
        let mut file = Cursor::new(Vec::new());
        picture.write_to(&mut file, ImageFormat::from_extension(ending).unwrap()).unwrap();
        let (file, name) = (file.into_inner(), format!("cut.{ending}"));
        for length in [20, file.len() / 2, file.len() * 9 / 10] {
            assert_refused(scratch.write(&name, &file[..length]), &name, "damaged or cut off");
        }
    }
}

#[test]
fn what_is_empty_absent_or_no_picture_is_refused() {
    let scratch = scratch();
    assert_refused(scratch.write("empty.png", ""), "empty.png", "empty");
    assert_refused(scratch.write("notes.png", "Some words."), "notes.png", "not a kind of file");
    assert_refused(&scratch, "absent.png", "cannot read");
    assert_refused(&scratch, "/dev/zero", "not a regular file");
}

#[test]
fn what_is_enormous_is_refused_before_it_is_read() {
    let scratch = scratch();
    let mut header = Vec::new();
    let mut writer = png::Encoder::new(&mut header, 100_000, 100_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0x78, 0x9c]).unwrap();
    drop(writer);
    assert_refused(scratch.write("vast.png", header), "vast.png", "limit");
    File::create(scratch.path("heavy.png")).unwrap().set_len(20 << 30).unwrap();
    assert_refused(&scratch, "heavy.png", "past the limit");
    let drawing =
        "<svg xmlns='http://www.w3.org/2000/svg' width='4' height='9000000'><rect width='2' height='9'/></svg>";
    assert_refused(scratch.write("tall.svg", drawing), "tall.svg", "limit");
}

#[test]
fn values_out_of_range_are_a_wrong_call() {
    let scratch = scratch();
    for flag in ["--threshold 101", "--threshold NaN", "--shift 99", "--widths 0", "--scale 40", "--rule loose"] {
        assert_eq!(scratch.run(&format!("compare a.png b.png {flag} --json")).exits(2).json()["verdict"], "error");
    }
}
