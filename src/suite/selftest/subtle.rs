//! Makes the fixtures that only the strict tests find: a lighter text, a rounded corner and a dashed line.

use fidelis_core::picture::{Picture, Rgb};
use fidelis_core::result::Rect;
use fidelis_core::scene::{Item, ItemKind, Scene};
use fidelis_core::score::color::luma;

use crate::suite::config::BuiltinFixture;

/// The least difference in lightness, in levels, between a word or an edge and its background.
const WORD_CONTRAST: u8 = 120;
const EDGE_CONTRAST: u8 = 24;

/// The part of its depth that a lighter word keeps: `#000` becomes `#333` on white.
const LIGHTER: f32 = 0.8;

/// The size of a word that is recoloured, the radius of a corner, and the dashes and gaps of a line, in pixels.
const MIN_WORD: (u32, u32) = (40, 9);
const RADIUS: i32 = 7;
const DASH: i32 = 3;

/// How much plain background must lie around what is changed, in pixels.
const CLEARANCE: i32 = 3;

/// The fixture, unless the picture has nothing plain enough to make it from outside the `ignored` areas.
pub(super) fn make(fixture: BuiltinFixture, picture: &Picture, ignored: &[Rect]) -> Option<Picture> {
    let items = Scene::new(picture, None, None).items;
    // A pair with next to no text gives no sign that one renderer drew it, so the strict tests do not apply.
    let words = items.iter().filter(|item| is_word(item)).count();
    let inside = Rect::between(0, 0, picture.width() as i32, picture.height() as i32).grown(-2 * RADIUS, -2 * RADIUS);
    let mut usable = items.iter().filter(|item| {
        words >= 4
            && inside.contains(Rect { height: item.rect.height.min(2 * RADIUS as u32), ..item.rect })
            && !ignored.iter().any(|area| area.overlaps(item.rect.grown(RADIUS, RADIUS)))
    });
    usable.find_map(|item| match fixture {
        BuiltinFixture::LighterText => lighter(picture, item),
        BuiltinFixture::RoundedCorner => rounded(picture, item),
        _ => dashed(picture, item),
    })
}

fn contrast(item: &Item) -> u8 {
    luma(item.background).abs_diff(luma(item.color))
}

fn is_word(item: &Item) -> bool {
    item.is_mark() && item.rect.width >= MIN_WORD.0 && item.rect.height >= MIN_WORD.1 && contrast(item) >= WORD_CONTRAST
}

fn is_all(picture: &Picture, area: Rect, color: Rgb) -> bool {
    (area.y..area.bottom()).all(|y| (area.x..area.right()).all(|x| picture.pixel(x, y) == color))
}

/// The picture with each pixel of `area` taken towards `background`, keeping the part that `kept` gives.
fn faded(picture: &Picture, area: Rect, background: Rgb, kept: impl Fn(i32, i32) -> f32) -> Picture {
    let mut out = picture.clone();
    for (x, y) in (area.y..area.bottom()).flat_map(|y| (area.x..area.right()).map(move |x| (x, y))) {
        let mix = |at: usize| {
            f32::from(background[at])
                + (f32::from(picture.pixel(x, y)[at]) - f32::from(background[at])) * kept(x - area.x, y - area.y)
        };
        out.fill(x, y, 1, 1, std::array::from_fn(|at| mix(at).round() as u8));
    }
    out
}

fn lighter(picture: &Picture, word: &Item) -> Option<Picture> {
    let (rect, background) = (word.rect.grown(1, 1), word.background);
    let is_clear =
        [rect.y - 1, rect.bottom()].iter().all(|&y| is_all(picture, Rect { y, height: 1, ..rect }, background));
    (is_word(word) && is_clear).then(|| faded(picture, rect, background, |_, _| LIGHTER))
}

fn rounded(picture: &Picture, top: &Item) -> Option<Picture> {
    let (Rect { x, y, .. }, [background, fill]) = (top.rect, [top.background, top.color]);
    let (corner, far) = (Rect::between(x, y, x + 2 * RADIUS, y + 2 * RADIUS), 2 * RADIUS);
    let outside = [Rect::between(x - far, y - far, x + far, y), Rect::between(x - far, y, x, y + far)];
    let is_corner = top.paint().is_some() && contrast(top) >= EDGE_CONTRAST && is_all(picture, corner, fill);
    let kept = |x: i32, y: i32| {
        let from_center = |at: i32| (RADIUS as f32 - 0.5 - at as f32).max(0.0);
        (RADIUS as f32 + 0.5 - from_center(x).hypot(from_center(y))).clamp(0.0, 1.0)
    };
    (is_corner && outside.iter().all(|&area| is_all(picture, area, background)))
        .then(|| faded(picture, corner, background, kept))
}

fn dashed(picture: &Picture, top: &Item) -> Option<Picture> {
    let (line, [background, color]) = (Rect { height: 1, ..top.rect.grown(-2, 0) }, [top.background, top.color]);
    let beside = [line.y - CLEARANCE, line.y + 1].map(|y| Rect { y, height: CLEARANCE as u32, ..line });
    let is_line = matches!(top.kind, ItemKind::Line)
        && top.rect.width as i32 > 4 * DASH
        && contrast(top) >= EDGE_CONTRAST
        && is_all(picture, line, color);
    let kept = |x: i32, _| f32::from(x / DASH % 2 == 0);
    (is_line && beside.iter().all(|&area| is_all(picture, area, background)))
        .then(|| faded(picture, line, background, kept))
}
