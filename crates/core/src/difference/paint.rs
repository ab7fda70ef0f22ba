//! Compares how boxes, lines and icons are painted, and finds the element that paints each.

use super::evidence::{Evidence, Mismatch};
use crate::css::{color, hex, pixels, px};
use crate::layout::{Element, Tree};
use crate::picture::Rgb;
use crate::result::Rect;
use crate::scene::{Border, Fill, Item, ItemKind, Paint, Shadow};
use crate::score::color::{UNSEEN, distance};

/// The least difference between two radii as they are measured, in pixels.
const MIN_RADIUS_CHANGE: f32 = 2.0;

/// The levels by which two icons must differ. Thin strokes show only a part of their colour.
const MIN_ICON_CHANGE: u8 = 24;

/// How well an element must fit the place of a box to be the one that should paint it.
const MIN_FIT: f32 = 0.55;

/// A box, a line, an icon or the view's ground, which is painted otherwise.
pub struct PaintDifference {
    pub element: Option<usize>,
    /// Its item on each side, if it is one there.
    pub items: [Option<usize>; 2],
    pub rects: [Rect; 2],
    pub mismatches: Vec<Mismatch>,
    pub weight: f32,
}

pub fn compare(evidence: &Evidence) -> Vec<PaintDifference> {
    let all = evidence.all;
    let painter = Painter { evidence, containers: [&all.reference, &all.candidate].map(|scene| scene.containers()) };
    let pairs = all.pairs().filter(|&pair| evidence.is_wrong(pair) && !all.is_replaced[pair[0]]);
    let mut found: Vec<PaintDifference> =
        painter.ground().into_iter().chain(pairs.filter_map(|pair| painter.of_pair(pair))).collect();
    for side in 0..2 {
        found.extend(all.unpaired(side).filter_map(|index| painter.of_lone_box(side, index)));
    }
    found
}

struct Painter<'a> {
    evidence: &'a Evidence<'a>,
    containers: [Vec<Option<usize>>; 2],
}

impl Painter<'_> {
    /// The fill behind an item.
    fn backdrop(&self, side: usize, index: usize) -> &Fill {
        let scene = self.evidence.all.scene(side);
        self.containers[side][index]
            .and_then(|outer| scene.items[outer].paint())
            .map_or(&scene.ground, |paint| &paint.fill)
    }

    /// A page of two large bands may have either as its ground, so what stands on the ground decides.
    fn ground(&self) -> Option<PaintDifference> {
        let all = self.evidence.all;
        let grounds = [&all.reference.ground, &all.candidate.ground];
        let is_outermost = |pair: &[usize; 2]| (0..2).all(|side| self.containers[side][pair[side]].is_none());
        let marks = || all.pairs().filter(|&pair| all.items(pair)[0].is_mark());
        let is_flipped = marks().next().is_some()
            && !all.pairs().any(|pair| is_outermost(&pair) && all.items(pair)[0].rect.width < all.reference.rect.width);
        if grounds[0].looks_like(grounds[1]) || is_flipped {
            return None;
        }
        let rects = [all.reference.rect, all.candidate.rect];
        let is_bare = |&y: &i32| !all.candidate.items.iter().any(|item| item.rect.has((0, y)));
        let row = (0..16).map(|part| (2 * part + 1) * rects[1].bottom() / 32).find(is_bare).unwrap_or_default();
        let element = self.evidence.tree.and_then(|tree| background_at(tree, (0, row)));
        let weight = 0.5 * (rects[0].area() as f32).sqrt();
        Some(PaintDifference {
            element,
            items: [None; 2],
            rects,
            mismatches: fill(grounds).into_iter().collect(),
            weight,
        })
    }

    fn of_pair(&self, pair: [usize; 2]) -> Option<PaintDifference> {
        let items @ [reference, candidate] = self.evidence.all.items(pair);
        let (colors, mut element) = (items.map(|item| item.color), candidate.element);
        let declared = self.evidence.tree.zip(element).map(|(tree, index)| tree.element(index));
        let mismatches = match (&reference.kind, &candidate.kind) {
            (ItemKind::Box(expected), ItemKind::Box(actual)) => {
                let is_behind =
                    |own: &Element| !expected.fill.looks_like(&actual.fill) && !may_paint(own, candidate.color);
                let shown = || {
                    self.evidence.tree.and_then(|tree| {
                        background_at(tree, candidate.rect.center())
                            .filter(|&index| may_paint(tree.element(index), candidate.color))
                    })
                };
                if declared.is_some_and(is_behind) {
                    element = shown().or(element);
                } else if self.evidence.tree.is_some() && element.is_none() {
                    // What no element paints is the stem of a large letter.
                    element = Some(shown()?);
                }
                mismatches([expected, actual], items.map(|item| item.rect), declared)
            }
            (ItemKind::Line, ItemKind::Line) => {
                let strokes =
                    items.map(|item| Border { width: item.rect.width.min(item.rect.height), color: item.color });
                Vec::from_iter(border(line_property(candidate, declared), strokes.map(Some)))
            }
            (ItemKind::Icon, ItemKind::Icon)
                if distance(colors[0], colors[1]) > MIN_ICON_CHANGE && reference.look_gap(candidate) < 0.12 =>
            {
                let is_filled = declared.is_some_and(|element| !element.is_picture() && element.lines.is_empty());
                // A dash or a bullet amid words has their colour.
                let is_in_text = declared
                    .is_some_and(|element| element.lines.iter().any(|line| line.text.contains(char::is_alphanumeric)));
                Vec::from_iter(
                    (!is_in_text)
                        .then(|| Mismatch::new(if is_filled { "background-color" } else { "color" }, colors.map(hex))),
                )
            }
            _ => Vec::new(),
        };
        let weight = paint_weight(reference, &mismatches);
        (!mismatches.is_empty()).then(|| PaintDifference {
            element,
            items: pair.map(Some),
            rects: items.map(|item| item.rect),
            mismatches,
            weight,
        })
    }

    /// A box that one side alone paints, around things that both have or in the place of an element that paints nothing.
    fn of_lone_box(&self, side: usize, index: usize) -> Option<PaintDifference> {
        let (all, other) = (self.evidence.all, 1 - side);
        let item = &all.scene(side).items[index];
        let paint = item.paint()?;
        let held: Vec<usize> =
            all.scene(side).within(item.rect).filter_map(|inner| all.partners[side][inner]).collect();
        let mut inner = all.scene(side).within(item.rect).filter(|&inner| inner != index).peekable();
        // A box with nothing but a drawing that the other side lacks is a picture, and so is content.
        if held.is_empty()
            && inner.peek().is_some()
            && inner.all(|inner| all.scene(side).items[inner].lettering().is_none())
        {
            return None;
        }
        let place = match side {
            0 => all.expected(index),
            _ => self.evidence.scored.in_reference(item.rect),
        };
        let element = match self.evidence.tree {
            Some(tree) if side == 0 => {
                fitting(tree, place, held.iter().filter_map(|&inner| all.candidate.items[inner].element))
            }
            _ => item.element.filter(|_| side == 1),
        };
        let behind = match held.first() {
            Some(&inner) => self.backdrop(other, inner).clone(),
            None if side == 0 && element.is_some() => {
                Fill::Solid(self.evidence.pictures[1].pixel(place.center().0, place.center().1))
            }
            None => return None,
        };
        let bare = Paint { fill: behind, radius: paint.radius, ..Paint::default() };
        let (mut paints, mut rects, mut items) = ([paint, &bare], [item.rect, place], [Some(index), None]);
        if side == 1 {
            paints.reverse();
            rects.reverse();
            items.reverse();
        }
        let mut mismatches = mismatches(paints, rects, None);
        if side == 0 && paint.radius >= MIN_RADIUS_CHANGE && !mismatches.is_empty() {
            let actual = self
                .evidence
                .tree
                .zip(element)
                .map_or(0.0, |(tree, index)| tree.element(index).length("border-radius"));
            mismatches.extend(
                ((paint.radius - actual).abs() >= MIN_RADIUS_CHANGE)
                    .then(|| Mismatch::new("border-radius", [paint.radius, actual].map(px))),
            );
        }
        Some(PaintDifference { element, items, rects, weight: paint_weight(item, &mismatches), mismatches })
    }
}

/// A fill counts by its area, and the rest by the length of the outline.
fn paint_weight(item: &Item, mismatches: &[Mismatch]) -> f32 {
    let is_refilled = mismatches.iter().any(|mismatch| mismatch.name.starts_with("background"));
    item.weight + if is_refilled { 0.5 * (item.rect.area() as f32).sqrt() } else { 0.0 }
}

fn may_paint(element: &Element, fill: Rgb) -> bool {
    let is_alike = |(own, alpha): (Rgb, u8)| alpha > 0 && (alpha < 255 || distance(own, fill) <= UNSEEN);
    element.style("background-image") != "none" || color(element.style("background-color")).is_some_and(is_alike)
}

/// The element whose background shows at a place.
fn background_at(tree: &Tree, place: (i32, i32)) -> Option<usize> {
    let has_background = |element: &Element| {
        color(element.style("background-color")).is_some_and(|(_, alpha)| alpha > 0)
            || element.style("background-image") != "none"
    };
    let elements = &tree.layout.elements;
    let is_there = |element: &Element| element.is_shown() && (element.is_root() || element.bounds.rect().has(place));
    elements
        .iter()
        .rposition(|element| is_there(element) && has_background(element))
        .or(elements.iter().position(|element| element.tag == "body"))
}

/// The element that should paint a box at `place`: one around all that it holds, of about that size.
fn fitting(tree: &Tree, place: Rect, held: impl Iterator<Item = usize>) -> Option<usize> {
    let Some(inner) = tree.common_ancestor(held) else { return tree.filling(place, 0.8) };
    let fits = tree.lineage(inner).map(|outer| (tree.rect(outer).overlap(place), outer));
    fits.filter(|(fit, _)| *fit >= MIN_FIT)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, outer)| outer)
}

/// The property that draws a line: the border on its side of its element, or else the background.
fn line_property(line: &Item, element: Option<&Element>) -> &'static str {
    let Some(element) = element.filter(|element| element.widest_border() > 0) else { return "background-color" };
    let (middle, own) = (element.bounds.rect().center(), line.rect.center());
    match line.rect.width > line.rect.height {
        true if own.1 < middle.1 || element.length("border-bottom-width") == 0.0 => "border-top",
        true => "border-bottom",
        false if own.0 < middle.0 => "border-left",
        false => "border-right",
    }
}

fn mismatches(paints: [&Paint; 2], rects: [Rect; 2], element: Option<&Element>) -> Vec<Mismatch> {
    let [expected, actual] = paints.map(|paint| paint.radius);
    let is_round = |side: usize| 2.0 * paints[side].radius + 3.0 >= rects[side].width.min(rects[side].height) as f32;
    let declared = element.and_then(|element| pixels(element.style("border-radius")));
    // A radius or a shadow that the element does not have is something else that lies at its rim, on both sides.
    let is_covered = declared.is_some_and(|declared| actual > 1.25 * declared + MIN_RADIUS_CHANGE);
    let is_shaded = paints[1].shadow.is_some()
        && element.is_some_and(|it| ["box-shadow", "filter"].iter().all(|name| matches!(it.style(name), "none" | "")));
    let declared = declared.filter(|declared| (declared - actual).abs() <= 2.0);
    let is_other_radius =
        (expected - actual).abs() >= MIN_RADIUS_CHANGE.max(expected / 8.0) && !(is_round(0) && is_round(1));
    let radius = (is_other_radius && !is_covered)
        .then(|| Mismatch::new("border-radius", [expected, declared.unwrap_or(actual)].map(px)));
    // The reference may have the same border, unseen in the colour of its fill.
    let is_unseen = paints[0].border.is_none()
        && paints[1].border.is_some_and(|border| paints[0].fill.looks_like(&Fill::Solid(border.color)));
    let found = [
        fill(paints.map(|paint| &paint.fill)),
        border("border", paints.map(|paint| paint.border)).filter(|_| !is_unseen),
        radius,
        shadow(paints.map(|paint| paint.shadow)).filter(|_| !is_shaded),
    ];
    found.into_iter().flatten().collect()
}

fn fill(fills: [&Fill; 2]) -> Option<Mismatch> {
    let name = if fills.iter().all(|fill| matches!(fill, Fill::Solid(_))) { "background-color" } else { "background" };
    (!fills[0].looks_like(fills[1])).then(|| Mismatch::new(name, fills))
}

fn or_none(value: Option<impl ToString>) -> String {
    value.map_or("none".into(), |value| value.to_string())
}

fn border(name: &'static str, borders: [Option<Border>; 2]) -> Option<Mismatch> {
    match borders {
        [None, None] => None,
        [Some(a), Some(b)]
            if distance(a.color, b.color) <= UNSEEN && (a.width == b.width || name == "background-color") =>
        {
            None
        }
        [Some(a), Some(b)] if name == "background-color" => Some(Mismatch::new(name, [a.color, b.color].map(hex))),
        _ => Some(Mismatch::new(name, borders.map(or_none))),
    }
}

fn shadow(shadows: [Option<Shadow>; 2]) -> Option<Mismatch> {
    /// Less darkness than this, summed over the pixels below a box, is not seen.
    const FAINT: f32 = 0.05;
    let [expected, actual] =
        shadows.map(|shadow| shadow.map_or(0.0, |it| it.opacity * (it.drop + it.spread + it.blur / 5.0).max(0.5)));
    ((expected - actual).abs() > FAINT.max(0.35 * expected.max(actual)))
        .then(|| Mismatch::new("box-shadow", shadows.map(or_none)))
}
