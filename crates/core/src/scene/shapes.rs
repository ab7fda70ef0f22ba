//! Finds all that a picture shows besides its words: boxes, lines and pictures, and the marks that are left.

use rayon::prelude::*;

use super::paint::{Fill, Paint};
use super::regions::{self, Region};
use super::{edges, fill, outline};
use crate::picture::{Picture, Rgb};
use crate::result::Rect;
use crate::score::Plane;
use crate::score::color::{UNSEEN, commonest, distance};

/// A region is a box if it fills this part of what its corners leave of its rectangle.
const MIN_FULLNESS: f32 = 0.93;

/// A fill with nothing on it is an icon below this size, in pixels.
const MIN_EMPTY_BOX: u32 = 24;
const MIN_PALE_BOX: u32 = 12;

/// A smooth region of this many pixels is a background, whatever its shape, if it has a fill.
const MIN_GROUND: u32 = 1500;

/// A picture has sides of at least this length, and fills this part of its rectangle. A circle fills 0.79.
const MIN_PICTURE: (u32, f32) = (24, 0.72);

/// The thickest line, in pixels. A line that is thicker than the first must be longer than any letter's stem.
const MAX_LINE: (i32, i32) = (2, 4);
const MAX_STROKE: u32 = 72;

/// The most boxes, which are the largest.
const MAX_BOXES: usize = 3000;

/// The pixels of a region from which its fill is measured.
const FILL_SAMPLES: u32 = 300;

pub(super) struct Shapes {
    /// The fill of the view itself.
    pub ground: Fill,
    /// Each with its border box.
    pub boxes: Vec<(Rect, Paint)>,
    pub lines: Vec<(Rect, Rgb)>,
    pub pictures: Vec<Rect>,
    /// Not 0 at each sharp pixel that is on none of their outlines.
    pub sharp: Plane,
}

/// Nothing is found inside `words`, whose letters may be large enough to look like shapes.
pub(super) fn find(picture: &Picture, words: &[Rect]) -> Shapes {
    let (edges::Edges { horizontal, vertical, mut sharp }, regions) =
        rayon::join(|| edges::find(picture), || regions::find(picture));
    let whole = sharp.rect();
    let mut in_words = Plane::new(sharp.width, sharp.height());
    words.iter().for_each(|word| in_words.fill(word.grown(1, 1), 1));
    let is_in_word = |rect: Rect| {
        [(rect.x, rect.y), (rect.right() - 1, rect.bottom() - 1), rect.center()]
            .iter()
            .all(|&(x, y)| in_words.get(x, y) != 0)
    };

    let is_worth =
        |region: &&Region| region.rect.width.min(region.rect.height) > MAX_LINE.1 as u32 && !is_in_word(region.rect);
    let fill_of = |region: &Region| fill::measure(picture, region.rect, &region.samples(FILL_SAMPLES));
    let surfaces: Vec<(&Region, Fill)> =
        regions.par_iter().filter(is_worth).filter_map(|region| Some((region, fill_of(region)?))).collect();
    let ground = ground(&surfaces, whole).unwrap_or_else(|| Fill::Solid(usual_color(picture)));
    let found: Vec<Option<(Rect, Paint)>> =
        surfaces.par_iter().map(|(region, fill)| as_box(picture, region, fill, &ground, &sharp)).collect();

    let mut uncovered = Plane { data: vec![1; sharp.data.len()], ..in_words.clone() };
    for ((region, _), _) in
        surfaces.iter().zip(&found).filter(|((region, _), found)| found.is_some() || region.area >= MIN_GROUND)
    {
        region.runs.iter().for_each(|run| uncovered.fill(Rect { width: run.width + 1, height: 2, ..*run }, 0));
    }
    let mut boxes = with_outlines(picture, joined(found.into_iter().flatten().collect()));
    let mut lines = [lines(picture, &horizontal, false), lines(picture, &vertical, true)].concat();
    lines.retain(|(line, _)| !is_in_word(*line) && !boxes.iter().any(|(rect, paint)| is_border(*line, *rect, paint)));
    for (rect, paint) in &boxes {
        erase_outline(&mut sharp, *rect, paint);
        erase_outline(&mut uncovered, *rect, paint);
    }
    for rect in lines.iter().map(|(line, _)| *line) {
        sharp.fill(Rect { width: rect.width + 1, height: rect.height + 1, ..rect }, 0);
        uncovered.fill(rect, 0);
    }
    words.iter().for_each(|word| uncovered.fill(*word, 0));
    let mut pictures = pictures(&uncovered);
    pictures.retain(|&rect| {
        rect.height > 2 * MAX_STROKE
            || !is_narrow(rect)
            || !commonest(rect.pixels().step_by(7).map(|(x, y)| picture.pixel(x, y)))
                .is_some_and(|color| is_letter(picture, rect, color))
    });
    // A steep gradient is not smooth from pixel to pixel.
    pictures.retain(|&rect| {
        let gradient = fill::measure(picture, rect, &grid(rect)).filter(|fill| matches!(fill, Fill::Gradient { .. }));
        let paint = gradient.map(|fill| Paint { fill, ..Paint::default() });
        paint.iter().for_each(|paint| erase_outline(&mut sharp, rect, paint));
        boxes.extend(paint.clone().map(|paint| (rect, paint)));
        paint.is_none()
    });
    lines.retain(|(line, _)| !pictures.iter().any(|picture| picture.grown(1, 1).contains(*line)));
    for (edges, bit) in [(&horizontal, edges::SHARP_DOWN), (&vertical, edges::SHARP_ACROSS)] {
        for edge in edges.iter().filter(|edge| edge.width.max(edge.height) > MAX_STROKE) {
            edges::clear(&mut sharp, *edge, bit);
        }
    }
    Shapes { ground, boxes, lines, pictures, sharp }
}

/// The fill that covers most of the view's left and right edges. A sidebar is narrow and has only one of them.
fn ground(surfaces: &[(&Region, Fill)], whole: Rect) -> Option<Fill> {
    let at_edges =
        |region: &Region| region.runs.iter().filter(|run| run.x == 0 || run.right() + 1 == whole.right()).count();
    let touching = Vec::from_iter(
        surfaces.iter().map(|(region, fill)| (at_edges(region), region.rect, fill)).filter(|(rows, ..)| *rows > 0),
    );
    let rows_like = |fill: &Fill| {
        let like = touching.iter().filter(|(.., other)| other.looks_like(fill));
        let span: Rect = like.clone().map(|(_, rect, _)| *rect).collect();
        if 2 * span.width > whole.width { like.map(|(rows, ..)| rows).sum() } else { 0 }
    };
    let ranked = touching.iter().map(|&(rows, _, fill)| ((rows_like(fill), rows), fill));
    ranked.filter(|((like, _), _)| *like > 0).max_by_key(|(rank, _)| *rank).map(|(_, fill)| fill.clone())
}

/// The commonest colour of a grid of pixels.
fn usual_color(picture: &Picture) -> Rgb {
    commonest(grid(picture.rect()).into_iter().map(|(x, y)| picture.pixel(x, y))).unwrap_or_default()
}

/// Places that are spread evenly over the middle of an area.
fn grid(rect: Rect) -> Vec<(i32, i32)> {
    let place =
        |at: i32| (rect.x + (at % 12 + 2) * rect.width as i32 / 16, rect.y + (at / 12 + 2) * rect.height as i32 / 16);
    (0..144).map(place).collect()
}

/// A region as a box, without its border.
fn as_box(picture: &Picture, region: &Region, fill: &Fill, ground: &Fill, sharp: &Plane) -> Option<(Rect, Paint)> {
    let (rect, spans, whole) = (region.rect, region.spans(), sharp.rect());
    let is_at_edge = rect.x == 0 || rect.y == 0 || rect.right() == whole.right() || rect.bottom() == whole.bottom();
    if is_at_edge && fill.looks_like(ground) {
        return None;
    }
    let [outside, inside] = [rect.y - 1, rect.y].map(|y| picture.pixel(rect.center().0, y));
    let mut radii = outline::radii(rect, &spans, distance(outside, inside));
    let corners: f32 = radii.iter().map(|radius| radius * radius * (1.0 - std::f32::consts::FRAC_PI_4)).sum();
    let outlined = spans.iter().map(|(left, right)| right - left).sum::<i32>() as f32;
    let is_full = outlined >= MIN_FULLNESS * (rect.width as f32 * spans.len() as f32 - corners);
    let has_content = (region.area as f32) < 0.85 * (outlined - spans.len() as f32);
    let is_stem = rect.width < 16 && rect.height < 2 * MAX_STROKE && rect.height > 2 * rect.width;
    // An `m` or a `w` is too wide to be told by its proportions, but its gaps are open to one side.
    let is_open = [region.runs.first(), region.runs.last()]
        .into_iter()
        .flatten()
        .any(|end| region.runs.iter().filter(|run| run.y == end.y).count() > 1);
    let is_letter = (is_open || is_narrow(rect)) && is_letter(picture, rect, fill.color())
        || rect.width < MAX_STROKE
            && 6 * rect.height > 7 * rect.width
            && radii.iter().any(|radius| 3.0 * radius > rect.width as f32);
    let is_large = if has_content {
        !is_letter && rect.width >= 16 && rect.height >= 12
    } else {
        // A pale check box has no sharp pixel, so it would not be found as an icon either.
        let is_pale = || rect.width.min(rect.height) >= MIN_PALE_BOX && sharp.sum(rect.grown(3, 3)) == 0;
        (rect.width.max(rect.height) >= MIN_EMPTY_BOX || is_pale()) && !is_stem
    };
    radii.sort_by(f32::total_cmp);
    let (rect, radius) = outline::with_round_ends(picture, rect, radii[2], fill.color());
    (is_full && is_large).then(|| (rect, Paint { fill: fill.clone(), radius, ..Paint::default() }))
}

fn is_narrow(rect: Rect) -> bool {
    2 * rect.width <= 3 * rect.height
}

/// Whether a shape of one strong colour stands close beside more of that colour, as a large letter does in its word.
fn is_letter(picture: &Picture, rect: Rect, color: Rgb) -> bool {
    const STRONG: u8 = 64;
    let reach = rect.height as i32 / 2;
    let has_neighbor = |columns: std::ops::Range<i32>| {
        let is_inked = |&y: &i32| columns.clone().any(|x| distance(picture.pixel(x, y), color) <= UNSEEN);
        4 * (rect.y..rect.bottom()).filter(is_inked).count() >= rect.height as usize
    };
    rect.height <= 2 * MAX_STROKE
        && distance(picture.pixel(rect.x - 2, rect.y - 3), color) > STRONG
        && (has_neighbor(rect.x - reach..rect.x - 2) || has_neighbor(rect.right() + 2..rect.right() + reach))
}

/// Joins boxes of one fill that only a line parts, such as the rows of a table.
fn joined(mut boxes: Vec<(Rect, Paint)>) -> Vec<(Rect, Paint)> {
    boxes.drain(..boxes.len().saturating_sub(MAX_BOXES));
    let turned = |rect: Rect| Rect { x: rect.y, y: rect.x, width: rect.height, height: rect.width };
    for _ in 0..4 {
        boxes.iter_mut().for_each(|(rect, _)| *rect = turned(*rect));
        boxes.sort_by_key(|(rect, _)| (rect.x, rect.width, rect.y));
        boxes.dedup_by(|(next, paint), (first, first_paint)| {
            let is_next =
                (next.x, next.width) == (first.x, first.width) && (1..=MAX_LINE.0).contains(&(next.y - first.bottom()));
            let joins = is_next && paint.fill.looks_like(&first_paint.fill);
            if joins {
                (*first, first_paint.radius) = (first.union(*next), first_paint.radius.max(paint.radius));
            }
            joins
        });
    }
    boxes
}

/// Adds each box's border and shadow. A thick border has been found as a box too, and is dropped.
fn with_outlines(picture: &Picture, boxes: Vec<(Rect, Paint)>) -> Vec<(Rect, Paint)> {
    let outlined = |(inner, paint): (Rect, Paint)| {
        let border = outline::border(picture, inner, paint.fill.color(), paint.radius);
        let width = border.map_or(0, |border| border.width as i32);
        let (rect, radius) =
            (inner.grown(width, width), if paint.radius > 0.0 { paint.radius + width as f32 } else { 0.0 });

        (rect, Paint { border, radius, shadow: outline::shadow(picture, rect), ..paint })
    };
    let mut boxes: Vec<(Rect, Paint)> = boxes.into_par_iter().map(outlined).collect();
    boxes.sort_by_key(|(rect, paint)| (rect.x, rect.y, rect.width, rect.height, paint.border.is_none()));
    boxes.dedup_by_key(|(rect, _)| *rect);
    boxes
}

/// Each pair of straight edges that lie close and enclose another colour than is on either side.
fn lines(picture: &Picture, edges: &[Rect], is_upright: bool) -> Vec<(Rect, Rgb)> {
    let turned = |rect: Rect| {
        if is_upright { Rect { x: rect.y, y: rect.x, width: rect.height, height: rect.width } } else { rect }
    };
    let pixel =
        |along: i32, across: i32| if is_upright { picture.pixel(across, along) } else { picture.pixel(along, across) };
    let mut edges: Vec<Rect> = edges.iter().copied().map(turned).collect();
    edges.sort_by_key(|edge| (edge.y, edge.x));
    let mut found: Vec<(Rect, Rgb)> = Vec::new();
    for (index, edge) in edges.iter().enumerate() {
        let below = edges[index + 1..].iter().take_while(|other| other.y <= edge.y + MAX_LINE.1);
        for other in below.filter(|other| other.y > edge.y) {
            let line = Rect::between(edge.x.max(other.x), edge.y, edge.right().min(other.right()), other.y);
            let x = line.center().0;
            let (above, color, beneath) = (pixel(x, line.y - 1), pixel(x, line.y), pixel(x, line.bottom()));
            let is_even = (line.y..line.bottom()).all(|y| distance(pixel(x, y), color) <= UNSEEN);
            let is_blend = distance(above, color).saturating_add(distance(color, beneath))
                <= distance(above, beneath).saturating_add(2);
            let is_long = line.width
                >= if line.height as i32 > MAX_LINE.0 && is_upright { MAX_STROKE } else { edges::MIN_LENGTH as u32 };
            if !is_long || !is_even || is_blend && line.height == 1 {
                continue;
            }
            // Lines that cross cut each other's edges.
            match found
                .iter_mut()
                .rev()
                .take_while(|(last, _)| last.y == line.y)
                .find(|(last, _)| last.height == line.height && last.grown(MAX_LINE.1, 0).overlaps(line))
            {
                Some((last, _)) => *last = last.union(line),
                None => found.push((line, color)),
            }
        }
    }
    found.into_iter().map(|(line, color)| (turned(line), color)).collect()
}

fn is_border(line: Rect, rect: Rect, paint: &Paint) -> bool {
    let width = paint.border.map_or(0, |border| border.width as i32);
    let is_alongside = |own: Rect| rect.grown(1, 1).contains(own) && !rect.grown(-width, -width).overlaps(own);
    width > 0 && is_alongside(line)
}

/// Clears the rim of a box, corners included.
fn erase_outline(plane: &mut Plane, rect: Rect, paint: &Paint) {
    let width = paint.border.map_or(0, |border| border.width as i32);
    let (outer, inner) = (rect.grown(2, 2), rect.grown(-width - 1, -width - 1));
    plane.fill(Rect { height: (inner.y - outer.y) as u32, ..outer }, 0);
    plane.fill(Rect::between(outer.x, inner.bottom(), outer.right(), outer.bottom()), 0);
    let radius = (paint.radius + 1.0 - width as f32).max(0.0);
    for y in inner.y..inner.bottom() {
        let above = (radius - (y - inner.y).min(inner.bottom() - 1 - y) as f32).max(0.0);
        let inset = (radius - (radius * radius - above * above).sqrt()).ceil() as i32;
        plane.fill(Rect::between(outer.x, y, inner.x + inset, y + 1), 0);
        plane.fill(Rect::between(inner.right() - inset, y, outer.right(), y + 1), 0);
    }
}

/// The solid parts of what no fill covers.
fn pictures(uncovered: &Plane) -> Vec<Rect> {
    // Outlines and the strokes of letters are too thin.
    const MIN_RUN: u32 = 6;
    let by_row: Vec<Vec<Rect>> = (0..uncovered.height())
        .into_par_iter()
        .with_min_len(64)
        .map(|y| {
            super::blobs::runs(uncovered.row(y), y as i32).into_iter().filter(|run| run.width >= MIN_RUN).collect()
        })
        .collect();
    let solid = |runs: Vec<Rect>| {
        let rect = runs.iter().fold(Rect::default(), |all, run| all.union(*run));
        let area: u32 = runs.iter().map(|run| run.width).sum();
        (rect.width.min(rect.height) >= MIN_PICTURE.0 && area as f32 >= MIN_PICTURE.1 * rect.area() as f32)
            .then_some(rect)
    };
    regions::connected(&by_row, 0, MIN_PICTURE.0.pow(2) / 2).into_iter().filter_map(solid).collect()
}
