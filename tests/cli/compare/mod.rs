//! `fidelis compare`: its verdicts, its findings and what it prints.

mod blog;
mod compression;
mod distance;
mod drafts;
mod findings;
mod formats;
mod inspect;
mod library;
mod limits;
mod output;
mod reading;
mod repair;
mod reward;
mod sources;
mod subtle;
mod verdicts;

use image::{Rgba, RgbaImage};

use crate::support::Scratch;

const WHITE: [u8; 4] = [255; 4];

/// A picture of 400 by 300 with a bar, lines of made-up letters and a small dot on `ground`.
fn scene(ground: impl Fn(u32, u32) -> [u8; 4]) -> RgbaImage {
    let mut picture = RgbaImage::from_fn(400, 300, |x, y| Rgba(ground(x, y)));
    fill(&mut picture, (24, 24, 200, 48), [30, 110, 220, 255]);
    fill(&mut picture, DOT, [220, 60, 40, 255]);
    let mut random = fastrand::Rng::with_seed(1);
    for top in (104..280).step_by(24) {
        for left in (24..360).step_by(5) {
            fill(&mut picture, (left, top + random.u32(0..4), 2, random.u32(5..10)), [128, 128, 128, 255]);
        }
    }
    picture
}

const DOT: (u32, u32, u32, u32) = (352, 40, 8, 8);

fn fill(picture: &mut RgbaImage, (left, top, width, height): (u32, u32, u32, u32), color: [u8; 4]) {
    image::imageops::replace(picture, &RgbaImage::from_pixel(width, height, Rgba(color)), left.into(), top.into());
}

/// The scene on white, with one area painted over.
fn scene_with(area: (u32, u32, u32, u32), color: [u8; 4]) -> RgbaImage {
    let mut picture = scene(|_, _| WHITE);
    fill(&mut picture, area, color);
    picture
}

/// A folder with `a.png` and `b.png`.
fn pair(reference: &RgbaImage, candidate: &RgbaImage) -> Scratch {
    let scratch = Scratch::new();
    reference.save(scratch.path("a.png")).unwrap();
    candidate.save(scratch.path("b.png")).unwrap();
    scratch
}
