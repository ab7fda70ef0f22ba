//! Finds where a picture shows the same strokes as a word of the reference.

use super::pictures::Placed;
use crate::correspondence::Correspondence;
use crate::picture::Picture;
use crate::result::Rect;
use crate::scene::foreground;
use crate::score::Scored;
use crate::score::color::{distance, luma};

/// How alike a word and its copy are at least, as the correlation of their pixels. A rough tracing reaches this.
const MIN_CORRELATION: f32 = 0.6;

/// How far from a likely place a copy is looked for, in pixels.
const REACH: i32 = 2;

/// How far above and below a word a paired item may lie to tell where the word has gone, in pixels.
const GUIDE_REACH: i32 = 100;

/// A picture may be the whole reference if it has this part of its width, and its proportions to within the second.
const WHOLE_COPY: (f32, f32) = (0.4, 0.02);

/// What tells where the reference's content has gone in the candidate.
pub struct Alignment<'a> {
    pub scored: &'a Scored,
    pub correspondence: &'a Correspondence,
}

impl Alignment<'_> {
    /// Where a copy of `rect` would earn something: in its place, moved with its rows or with the nearest paired item, or
    /// in a picture that is shaped like the `whole` reference.
    pub(super) fn places(&self, rect: Rect, whole: Rect, pictures: &[Placed]) -> Vec<Rect> {
        let all = self.correspondence;
        let nearby = all.reference.in_rows(rect.y - GUIDE_REACH, rect.bottom() + GUIDE_REACH);
        let pairs = nearby.filter_map(|index| Some([index, all.partners[0][index]?]));
        let guide =
            pairs.filter(|&pair| all.items(pair)[0].is_mark()).min_by_key(|&pair| all.items(pair)[0].rect.gap(rect));
        let mut places = vec![rect, rect.moved(0, self.scored.offset_at(rect.center().1))];
        places.extend(
            guide.map(|pair| all.offset(pair)).map(|(dx, dy)| rect.moved(dx.round() as i32, dy.round() as i32)),
        );
        for Placed { rect: own, .. } in pictures {
            let (scale, down) = (own.width as f32 / whole.width as f32, own.height as f32 / whole.height as f32);
            if scale >= WHOLE_COPY.0 && (down / scale - 1.0).abs() <= WHOLE_COPY.1 {
                places.push(rect.scaled(scale).moved(own.x, own.y));
            }
        }
        places.dedup();
        places
    }
}

/// Where near `place` a picture shows what the reference has at `rect`.
pub(super) fn near(picture: &Picture, place: Rect, reference: &Picture, rect: Rect) -> Option<Rect> {
    if place.pixels().all(|(x, y)| picture.pixel(x, y) == picture.pixel(place.x, place.y)) {
        return None;
    }
    let nearby = Rect::between(-REACH, -REACH, REACH + 1, REACH + 1).pixels();
    nearby.map(|(dx, dy)| place.moved(dx, dy)).find(|&place| shows(picture, place, reference, rect))
}

/// Whether a picture has at `place` the strokes that the reference has at `rect`.
pub(super) fn shows(picture: &Picture, place: Rect, reference: &Picture, rect: Rect) -> bool {
    let (area, scale) = (rect.grown(1, 1), place.width as f32 / rect.width.max(1) as f32);
    let scaled = |offset: i32| ((offset as f32 + 0.5) * scale).floor() as i32;
    let pairs = Vec::from_iter(area.pixels().map(|(x, y)| {
        (reference.pixel(x, y), picture.pixel(place.x + scaled(x - rect.x), place.y + scaled(y - rect.y)))
    }));
    let (mut sums, count) = ([0.0; 5], area.area() as f64);
    for &(own, other) in &pairs {
        let (a, b) = (f64::from(luma(own)), f64::from(luma(other)));
        sums.iter_mut().zip([a, b, a * a, b * b, a * b]).for_each(|(sum, term)| *sum += term);
    }
    let [a, b, aa, bb, ab] = sums;
    let spread = ((aa - a * a / count) * (bb - b * b / count)).sqrt();
    if spread < 1.0 || (ab - a * b / count) / spread < f64::from(MIN_CORRELATION) {
        return false;
    }
    // The same photograph without the word on it is alike too, but not at the word's own pixels.
    let ground = foreground::background(reference, area);
    let peak = pairs.iter().map(|&(own, _)| distance(own, ground)).max().unwrap_or_default();
    let strokes = pairs.iter().filter(|(own, _)| distance(*own, ground) > peak / 2);
    let (error, contrast) = strokes.fold((0, 0), |(error, contrast), &(own, other)| {
        (error + u32::from(distance(own, other)), contrast + u32::from(distance(own, ground)))
    });
    3 * error < 2 * contrast
}
