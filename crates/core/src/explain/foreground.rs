//! Measures things in pixels: their extent and their colours.

use crate::picture::{Picture, Rgb};
use crate::result::Rect;
use crate::score::Plane;
use crate::score::color::{commonest, count_distant, distance, distances};

/// The colour distance from which a pixel stands out from its background.
pub(super) const MIN_CONTRAST: u8 = 12;

/// The colour distance within which two pixels are of one colour.
const SAME_COLOR: u8 = 2;

/// The most pixels that are read to find a colour.
const SAMPLES: u64 = 4_000;

/// One side's picture, seen in the reference's coordinates, with the background that a thing stands on.
#[derive(Clone, Copy)]
pub(super) struct Surface<'a> {
    pub picture: &'a Picture,
    /// How much lower this side's rows lie.
    pub drop: i32,
    pub background: Rgb,
    /// Whether foreground is what has the background's colour, and not what stands out from it.
    is_negative: bool,
}

impl<'a> Surface<'a> {
    /// The background is the commonest colour just outside `rect`.
    pub(super) fn around(picture: &'a Picture, drop: i32, rect: Rect) -> Self {
        let background = crate::score::color::ground(rect, |x, y| picture.pixel(x, y + drop));
        Self { picture, drop, background, is_negative: false }
    }

    pub(super) fn pixel(&self, x: i32, y: i32) -> Rgb {
        self.picture.pixel(x, y + self.drop)
    }

    /// How far a pixel stands out.
    pub(super) fn depth(&self, x: i32, y: i32) -> u8 {
        let pixel = self.pixel(x, y);
        if pixel == self.background { 0 } else { distance(pixel, self.background) }
    }

    /// [`Surface::depth`] all over an area.
    pub(super) fn depths(&self, area: Rect) -> Plane {
        let mut plane = Plane::new(area.width as usize, area.height as usize);
        let inside = area.intersection(Rect { x: 0, width: self.picture.width(), ..area });
        for y in area.y..area.bottom() {
            let out = plane.row_mut((y - area.y) as usize);
            let (before, rest) = out.split_at_mut((-area.x).clamp(0, area.width as i32) as usize);
            let (within, after) = rest.split_at_mut(inside.width as usize);
            before.fill(self.depth(area.x, y));
            distances(self.pixels(inside, y), self.background, within);
            after.fill(self.depth(area.right() - 1, y));
        }
        plane
    }

    /// The pixels of a row in the columns of `area`, or the nearest ones.
    fn pixels(&self, area: Rect, y: i32) -> &[Rgb] {
        let inside = |at: i32, length: u32| at.clamp(0, length as i32 - 1) as usize;
        let (left, right) = (inside(area.x, self.picture.width()), inside(area.right() - 1, self.picture.width()));
        &self.picture.row(inside(y + self.drop, self.picture.height()))[left..=right.max(left)]
    }

    fn has_foreground(&self, area: Rect) -> bool {
        let is_in = |pixels: &[Rgb]| match self.is_negative {
            true => count_distant(pixels, self.background, SAME_COLOR + 1) < pixels.len(),
            false => count_distant(pixels, self.background, MIN_CONTRAST) > 0,
        };
        area.width > 0 && (area.y..area.bottom()).any(|y| is_in(self.pixels(area, y)))
    }

    /// The smallest rectangle around the foreground in `area`.
    pub(super) fn extent(&self, area: Rect) -> Rect {
        let mut rows = (area.y..area.bottom()).filter(|&y| self.has_foreground(Rect { y, height: 1, ..area }));
        let Some(top) = rows.next() else { return Rect::default() };
        let area = Rect::between(area.x, top, area.right(), rows.next_back().unwrap_or(top) + 1);
        let mut columns = (area.x..area.right()).filter(|&x| self.has_foreground(Rect { x, width: 1, ..area }));
        let left = columns.next().unwrap_or(area.x);
        Rect::between(left, top, columns.next_back().unwrap_or(left) + 1, area.bottom())
    }

    /// `rect` grown over the foreground that touches it or lies within `gap` to its left and right, but not past `limit`.
    pub(super) fn whole(&self, mut rect: Rect, gap: i32, limit: Rect) -> Rect {
        // On each side, the strip that was last found bare. It need not be read again while the other sides grow.
        let mut bare = [Rect::default(); 4];
        loop {
            let beside = [
                Rect::between(rect.x - 1 - gap, rect.y, rect.x, rect.bottom()),
                Rect::between(rect.right(), rect.y, rect.right() + 1 + gap, rect.bottom()),
                Rect::between(rect.x, rect.y - 1, rect.right(), rect.y),
                Rect::between(rect.x, rect.bottom(), rect.right(), rect.bottom() + 1),
            ];
            let mut grown = rect;
            for (strip, bare) in beside.map(|strip| strip.intersection(limit)).into_iter().zip(&mut bare) {
                let unread = match !bare.is_empty() && strip.contains(*bare) {
                    true => margins(strip, *bare),
                    false => [strip, Rect::default(), Rect::default(), Rect::default()],
                };
                if unread.into_iter().any(|part| self.has_foreground(part)) {
                    grown = grown.union(strip);
                } else {
                    *bare = strip;
                }
            }
            if grown == rect {
                return rect;
            }
            rect = grown;
        }
    }

    /// The colour of the foreground at these places: the commonest where that is a fill, else the deepest, as in a letter's stem.
    pub(super) fn color(&self, places: &[(i32, i32)]) -> Option<Rgb> {
        let colors = || places.iter().map(|&(x, y)| self.pixel(x, y));
        let fill = commonest(colors())?;
        let is_fill = colors().filter(|&color| distance(color, fill) <= SAME_COLOR).count() * 5 >= places.len() * 2;
        if is_fill { Some(fill) } else { colors().max_by_key(|&color| distance(color, self.background)) }
    }
}

/// What is left of `outer` above, below and beside `inner`.
fn margins(outer: Rect, inner: Rect) -> [Rect; 4] {
    [
        Rect::between(outer.x, outer.y, outer.right(), inner.y),
        Rect::between(outer.x, inner.bottom(), outer.right(), outer.bottom()),
        Rect::between(outer.x, inner.y, inner.x, inner.bottom()),
        Rect::between(inner.right(), inner.y, outer.right(), inner.bottom()),
    ]
}

/// Around the pixels of one colour in `seed`, and those that go on from there up to `limit`.
pub(super) fn extent_of_color(picture: &Picture, drop: i32, color: Rgb, seed: Rect, limit: Rect) -> Rect {
    let surface = Surface { picture, drop, background: color, is_negative: true };
    Some(surface.extent(seed))
        .filter(|found| !found.is_empty())
        .map_or(Rect::default(), |found| surface.whole(found, 0, limit))
}

/// Places spread evenly over an area, a few thousand at most.
pub(super) fn spread(area: Rect) -> impl Iterator<Item = (i32, i32)> {
    let step = ((area.area() / SAMPLES) as f64).sqrt() as usize + 1;
    (area.y..area.bottom()).step_by(step).flat_map(move |y| (area.x..area.right()).step_by(step).map(move |x| (x, y)))
}

/// How far two surfaces have their edges in the same places, from 0 to 1, whatever their colours; and each one's
/// strength of edges.
pub(super) fn likeness(surfaces: [Surface; 2], area: Rect) -> (f64, [f64; 2]) {
    let (mut together, mut energies) = (0.0, [0.0; 2]);
    for (x, y) in spread(area) {
        let edge = |surface: Surface| {
            let here = surface.pixel(x, y);
            f64::from(distance(here, surface.pixel(x + 1, y)).max(distance(here, surface.pixel(x, y + 1)))).sqrt()
        };
        let [a, b] = surfaces.map(edge);
        (together, energies) = (together + a * b, [energies[0] + a * a, energies[1] + b * b]);
    }
    (together / (energies[0] * energies[1]).sqrt().max(1.0), energies)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn area(random: &mut fastrand::Rng) -> Rect {
        Rect { x: random.i32(-30..90), y: random.i32(-30..90), width: random.u32(0..60), height: random.u32(0..30) }
    }

    #[test]
    fn the_depths_of_an_area_are_those_of_its_pixels_also_beyond_the_picture() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut picture = Picture::filled(50, 50, [255; 3]);
        picture.pixels_mut().fill_with(|| [(); 3].map(|()| random.u8(..)));
        for area in (0..200).map(|_| area(&mut random)) {
            let surface = Surface::around(&picture, 7, area);
            let places = (area.y..area.bottom()).flat_map(|y| (area.x..area.right()).map(move |x| (x, y)));
            assert_eq!(surface.depths(area).data, Vec::from_iter(places.map(|(x, y)| surface.depth(x, y))), "{area}");
        }
    }

    #[test]
    fn a_thing_is_followed_around_a_corner_and_back_past_a_side_that_was_bare() {
        let mut picture = Picture::filled(100, 100, [255; 3]);
        for (x, y, width, height) in [(50, 10, 4, 60), (10, 66, 44, 4), (10, 2, 4, 68), (80, 10, 4, 4)] {
            picture.fill(x, y, width, height, [0; 3]);
        }
        let (seed, limit) = (Rect::between(50, 10, 54, 14), Rect::between(0, 0, 100, 100));
        assert_eq!(Surface::around(&picture, 0, seed).whole(seed, 0, limit), Rect::between(10, 2, 54, 70));
    }
}
