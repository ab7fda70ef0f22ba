//! Sets aside what differs only in how the two pictures were cut into items, which nobody could mend.

use super::pairs::Correspondence;
use crate::layout::Layout;
use crate::picture::Picture;
use crate::result::Rect;
use crate::scene::{Fill, Item, ItemKind};
use crate::score::Scored;
use crate::score::color::distance;

/// A photograph is sampled at so many places each way. It lies otherwise if one in the second number differs.
const SAMPLES: (i32, usize) = (24, 4);

/// How well a shape must fit an element's box to be that box.
const MIN_FIT: f32 = 0.8;

/// A mark that is no thicker than this, in pixels, is no logo.
const MAX_STREAK: u32 = 6;

/// The correspondence with such items unpaired, and taken to be right. `layout` is the candidate's.
pub fn without_noise(
    all: &Correspondence,
    pictures: [&Picture; 2],
    layout: &Layout,
    scored: &Scored,
) -> Correspondence {
    let mut sifter = Sifter { all, rest: all.clone(), pictures, layout, scored };
    for pair in all.pairs() {
        sifter.sift_pair(pair);
    }
    for (index, element) in layout.elements.iter().enumerate() {
        let (area, is_background) = (element.bounds.rect(), element.has_background_picture());
        if is_background || element.tag == "img" {
            sifter.sift_picture(area);
        }
        if is_background && layout.subtree(index).any(|inner| !inner.lines.is_empty()) && sifter.lies_otherwise(area) {
            sifter.sift_stretched_photograph(area);
        }
    }
    sifter.rest.update_guides();
    sifter.rest
}

struct Sifter<'a> {
    all: &'a Correspondence,
    rest: Correspondence,
    pictures: [&'a Picture; 2],
    layout: &'a Layout,
    scored: &'a Scored,
}

impl Sifter<'_> {
    fn set_aside(&mut self, side: usize, index: usize) {
        let Correspondence { is_right, partners, .. } = &mut self.rest;
        is_right[side][index] = true;
        if let Some(partner) = partners[side][index].take() {
            (partners[1 - side][partner], is_right[1 - side][partner]) = (None, true);
        }
    }

    /// Whether the candidate has the very pixels of an area of the reference, but for a shift of their rows.
    fn is_same(&self, area: Rect) -> bool {
        let drop = self.scored.offset_at(area.center().1);
        let row = |side: usize, y: i32| &self.pictures[side].row(y as usize)[area.x as usize..area.right() as usize];
        self.pictures[0].rect().contains(area)
            && self.pictures[1].rect().contains(area.moved(0, drop))
            && (area.y..area.bottom()).all(|y| row(0, y) == row(1, y + drop))
    }

    /// Two items with the same pixels and other edges.
    fn sift_pair(&mut self, pair: [usize; 2]) {
        let [expected, actual] = self.all.items(pair).map(|item| item.rect);
        let actual = actual.moved(0, -self.scored.offset_at(expected.center().1));
        if actual != expected && actual.overlaps(expected) && self.is_same(expected.union(actual)) {
            self.set_aside(0, pair[0]);
        }
    }

    /// What one side has found or read at a place of a picture, and the other has not although it has the same there.
    fn sift_picture(&mut self, area: Rect) {
        let all = self.all;
        for (side, own) in [(0, self.scored.in_reference(area)), (1, area)] {
            let place = |side: usize, index: usize| {
                let rect = all.scene(side).items[index].rect;
                if side == 0 { rect } else { self.scored.in_reference(rect) }
            };
            let is_noise = |&index: &usize| {
                let is_alone =
                    all.partners[side][index].is_none_or(|other| !place(1 - side, other).overlaps(place(side, index)));
                is_alone && self.is_same(place(side, index))
            };
            for index in Vec::from_iter(all.scene(side).within(own.grown(2, 2)).filter(is_noise)) {
                self.set_aside(side, index);
            }
        }
    }

    fn lies_otherwise(&self, area: Rect) -> bool {
        let along = |start: i32, length: u32, step: i32| start + (2 * step + 1) * length as i32 / (2 * SAMPLES.0);
        let differs = |&(across, down): &(i32, i32)| {
            let place = Rect { x: along(area.x, area.width, across), y: along(area.y, area.height, down), ..area };
            let expected = self.pictures[0].pixel(place.x, self.scored.in_reference(place).y);
            distance(expected, self.pictures[1].pixel(place.x, place.y)) > 1
        };
        let places = Rect::between(0, 0, SAMPLES.0, SAMPLES.0);
        (SAMPLES.1 * places.pixels().filter(differs).count()) as u64 >= places.area()
    }

    /// A background photograph that is stretched a little otherwise falls apart into other shapes.
    fn sift_stretched_photograph(&mut self, area: Rect) {
        let (all, rim) = (self.all, area.grown(2, 2));
        for index in all.candidate.within(rim) {
            if !self.is_drawn_on(&all.candidate.items[index], area) {
                self.set_aside(1, index);
            }
        }
        let [top, bottom] = [area.y, area.bottom()].map(|y| self.scored.in_reference(Rect { y, ..area }).y);
        let place = Rect::between(
            area.x,
            top.min(bottom - area.height as i32),
            area.right(),
            bottom.max(top + area.height as i32),
        );
        for index in all.reference.within(place.grown(2, 2)) {
            let is_astray =
                all.partners[0][index].is_none_or(|partner| !rim.contains(all.candidate.items[partner].rect));
            if is_astray && !self.may_lie_on(&all.reference.items[index], place) {
                self.set_aside(0, index);
            }
        }
    }

    /// Whether an element draws an item of the candidate on a photograph. A veil over all of it only takes on its shades.
    fn is_drawn_on(&self, item: &Item, photograph: Rect) -> bool {
        let owner = item.element.map(|element| self.layout.elements[element].bounds.rect());
        let fits = |owner: Rect| match item.kind {
            ItemKind::Icon => owner.overlaps(photograph.grown(-2, -2)),
            ItemKind::Line if item.rect.width > item.rect.height => {
                item.rect.width as f32 >= MIN_FIT * owner.width as f32
            }
            ItemKind::Line => item.rect.height as f32 >= MIN_FIT * owner.height as f32,
            _ => owner.overlap(item.rect) >= MIN_FIT,
        };
        item.lettering().is_some() || owner.is_some_and(|owner| !owner.grown(2, 2).contains(photograph) && fits(owner))
    }

    /// Whether an item of the reference may be a thing of its own on a photograph: a word, a logo, or a button.
    fn may_lie_on(&self, item: &Item, photograph: Rect) -> bool {
        let is_streak = item.lettering().is_none() && item.rect.width.min(item.rect.height) <= MAX_STREAK;
        let Some(paint) = item.paint() else { return item.is_mark() && !is_streak };
        let reference = &self.all.reference;
        matches!(paint.fill, Fill::Solid(_))
            && photograph.grown(-1, -1).contains(item.rect)
            && reference.within(item.rect).any(|inner| reference.items[inner].lettering().is_some())
    }
}
