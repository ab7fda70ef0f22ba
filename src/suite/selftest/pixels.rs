//! Makes fixtures from a picture alone.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use fidelis_core::picture::{Picture, Rgb};
use fidelis_core::result::Rect;

use super::blobs::{self, Blob, distance};
use crate::suite::config::BuiltinFixture;

/// How far a title is moved, in pixels.
const MOVE: (i32, i32) = (12, 8);

/// The heights of a line of text, the least side of a picture, and the sides of a small element, in pixels.
const TEXT_HEIGHTS: RangeInclusive<u32> = 8..=120;
const MIN_PICTURE: u32 = 40;
const SMALL_SIDES: RangeInclusive<u32> = 9..=40;

/// Another face, imitated: a line is this much narrower, and leans by a pixel in so many rows.
const NARROWING: f32 = 0.85;
const ROWS_A_LEAN: usize = 4;

/// How many levels a tint moves red and blue apart. It is seen side by side, and makes no edge.
const TINT: u8 = 10;

/// A difference that anyone sees: this many pixels, each this many levels from all that lies within a pixel of it.
const PLAIN_PIXELS: usize = 24;
const PLAIN_LEVELS: u8 = 64;

/// The fixture, unless the picture has nothing to make it from. What is `ignored` is left alone where there is a choice.
pub(super) fn make(fixture: BuiltinFixture, picture: &Picture, ignored: &[Rect]) -> Option<Picture> {
    let counts = |blob: &Blob| !ignored.iter().any(|area| area.overlaps(blob.rect));
    let counted = || blobs::find(picture).into_iter().filter(counts);
    let title = || {
        let lines = blobs::find(picture).into_iter().filter(is_text);
        lines.min_by_key(|blob| (!counts(blob), Reverse(blob.rect.height))).map(|blob| blob.rect.grown(1, 1))
    };
    let cut = |rect: Rect| picture.crop(rect.x, rect.y, rect.width, rect.height);
    let whole = Rect::between(0, 0, picture.width() as i32, picture.height() as i32);
    match fixture {
        BuiltinFixture::LighterText | BuiltinFixture::RoundedCorner | BuiltinFixture::DashedLine => None,
        BuiltinFixture::RenderedTwice => Some(picture.clone()),
        BuiltinFixture::Shifted1px => Some(cut(whole.moved(-1, -1))),
        BuiltinFixture::ShiftedHalfPixel => Some(painted(picture, |x, y| {
            let near = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| picture.pixel(x - dx, y - dy));
            [0, 1, 2].map(|channel| ((near.iter().map(|color| u16::from(color[channel])).sum::<u16>() + 2) / 4) as u8)
        })),
        BuiltinFixture::MovedTitle => title().map(|rect| replaced(picture, rect, &cut(rect), MOVE)),
        BuiltinFixture::WrongFont => title().map(|rect| replaced(picture, rect, &in_another_face(&cut(rect)), (0, 0))),
        BuiltinFixture::MissingPicture => {
            let photos = counted().map(|blob| blob.rect).filter(|&rect| is_photo(picture, rect));
            photos.max_by_key(|rect| rect.area()).map(|rect| erased(picture, rect.grown(1, 1)))
        }
        BuiltinFixture::LostSmallElement => {
            let is_small =
                |blob: &Blob| [blob.rect.width, blob.rect.height].iter().all(|side| SMALL_SIDES.contains(side));
            counted().find(is_small).map(|blob| erased(picture, blob.rect.grown(1, 1)))
        }
        _ if picture.is_flat() => None,
        BuiltinFixture::Tinted => Some(painted(picture, |x, y| {
            let [red, green, blue] = picture.pixel(x, y);
            if blue >= TINT {
                [red.saturating_add(TINT), green, blue - TINT]
            } else {
                [red.saturating_add(2 * TINT), green, blue]
            }
        })),
        BuiltinFixture::Blank => Some(Picture::filled(whole.width, whole.height, commonest(picture, places(whole)).0)),
    }
}

/// Whether anyone would see the two apart. It does not use the score, which is what is on trial.
pub(super) fn differ_plainly(a: &Picture, b: &Picture) -> bool {
    let strays = |from: &Picture, other: &Picture, (x, y): (i32, i32)| {
        let mut near = places(Rect::between(x - 1, y - 1, x + 2, y + 2));
        near.all(|(near_x, near_y)| distance(from.pixel(x, y), other.pixel(near_x, near_y)) > PLAIN_LEVELS)
    };
    let all = places(Rect::between(0, 0, a.width() as i32, a.height() as i32));
    let mut plain =
        all.filter(|&(x, y)| a.pixel(x, y) != b.pixel(x, y) && (strays(a, b, (x, y)) || strays(b, a, (x, y))));
    plain.nth(PLAIN_PIXELS - 1).is_some()
}

/// Wide, and with more edges than an outline has.
fn is_text(blob: &Blob) -> bool {
    let Rect { width, height, .. } = blob.rect;
    TEXT_HEIGHTS.contains(&height) && width >= 2 * height && blob.edges >= u64::from(3 * (width + height))
}

/// Large, and not mostly of one colour as text or a card is.
fn is_photo(picture: &Picture, rect: Rect) -> bool {
    rect.width.min(rect.height) >= MIN_PICTURE && 2 * commonest(picture, places(rect)).1 < rect.area()
}

fn places(rect: Rect) -> impl Iterator<Item = (i32, i32)> {
    (rect.y..rect.bottom()).flat_map(move |y| (rect.x..rect.right()).map(move |x| (x, y)))
}

/// The colour that most of `places` have, and how many have it.
fn commonest(picture: &Picture, places: impl Iterator<Item = (i32, i32)>) -> (Rgb, u64) {
    let mut counts = BTreeMap::<Rgb, u64>::new();
    places.for_each(|(x, y)| *counts.entry(picture.pixel(x, y)).or_default() += 1);
    counts.into_iter().max_by_key(|(_, count)| *count).unwrap_or_default()
}

/// A picture of the same size with the colours that `color` gives.
fn painted(like: &Picture, color: impl Fn(i32, i32) -> Rgb) -> Picture {
    let mut out = Picture::filled(like.width(), like.height(), [0; 3]);
    for y in 0..like.height() as usize {
        (0..).zip(out.row_mut(y)).for_each(|(x, pixel)| *pixel = color(x, y as i32));
    }
    out
}

/// The picture with `rect` painted over in the colour around it.
fn erased(picture: &Picture, rect: Rect) -> Picture {
    let rim = places(rect.grown(1, 1)).filter(|&(x, y)| !rect.contains(Rect { x, y, width: 1, height: 1 }));
    let mut out = picture.clone();
    out.fill(rect.x, rect.y, rect.width, rect.height, commonest(picture, rim).0);
    out
}

fn replaced(picture: &Picture, rect: Rect, with: &Picture, (dx, dy): (i32, i32)) -> Picture {
    let mut out = erased(picture, rect);
    out.paste(with, rect.x + dx, rect.y + dy);
    out
}

fn in_another_face(line: &Picture) -> Picture {
    let narrow = line.resized((line.width() as f32 * NARROWING) as u32, line.height());
    let rows = narrow.height() as i32;
    painted(line, |x, y| narrow.pixel(x - (rows - y) / ROWS_A_LEAN as i32, y))
}
