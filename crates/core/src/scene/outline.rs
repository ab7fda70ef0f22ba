//! Measures what lies at the rim of a box: its border, its corners and its shadow.

use super::paint::{Border, Shadow};
use crate::picture::{Picture, Rgb};
use crate::result::Rect;
use crate::score::color::{UNSEEN, commonest, distance, luma};

/// The widest border, in pixels. A wider one is a box around a box.
const MAX_BORDER: i32 = 6;

/// How much the four sides of one border may differ, where it is translucent and lies over a shadow.
const SAME_BORDER: u8 = 8;

/// How far out a shadow is followed, in pixels.
const SHADOW_REACH: i32 = 48;

/// Top, bottom, left and right.
const SIDES: [usize; 4] = [0, 1, 2, 3];

/// The usual colour `step` pixels outside the middle of a side, from 0.
fn outside(picture: &Picture, rect: Rect, side: usize, step: i32) -> Rgb {
    let along = |start: i32, length: u32, part: i32| start + length as i32 / 2 + part * (length as i32 / 16);
    let pixel = |part: i32| match side {
        0 => picture.pixel(along(rect.x, rect.width, part), rect.y - 1 - step),
        1 => picture.pixel(along(rect.x, rect.width, part), rect.bottom() + step),
        2 => picture.pixel(rect.x - 1 - step, along(rect.y, rect.height, part)),
        _ => picture.pixel(rect.right() + step, along(rect.y, rect.height, part)),
    };
    commonest([-2, -1, 0, 0, 1, 2].map(pixel)).unwrap_or_default()
}

/// A fill and its radius, with its tips if its ends are round. There even the outermost pixel is shaded a little, and so is not
/// of the fill's colour.
pub(super) fn with_round_ends(picture: &Picture, fill: Rect, radius: f32, color: Rgb) -> (Rect, f32) {
    let thickness = |rect: Rect| rect.width.min(rect.height) as f32;
    if 3.0 * radius + 1.0 < thickness(fill) {
        return (fill, radius);
    }
    let [top, bottom, left, right] = SIDES.map(|side| {
        let [first, next] = [0, 1].map(|step| outside(picture, fill, side, step));
        i32::from(distance(color, first) < distance(first, next) / 3)
    });
    let whole = Rect::between(fill.x - left, fill.y - top, fill.right() + right, fill.bottom() + bottom);
    let is_round = 2.0 * radius + 3.0 >= thickness(fill) || left + right == 2 || top + bottom == 2;
    if is_round { (whole, (thickness(whole) / 2.0).floor()) } else { (fill, radius) }
}

/// The border around a fill.
pub(super) fn border(picture: &Picture, inner: Rect, fill: Rgb, radius: f32) -> Option<Border> {
    let stroke = |side: usize| {
        let color = outside(picture, inner, side, 0);
        let width = (1..=MAX_BORDER).find(|&step| distance(outside(picture, inner, side, step), color) > 1)?;
        let [next, beyond] = [width, width + 1].map(|step| outside(picture, inner, side, step));
        // A shadow fades, and a border ends at once.
        let ends = distance(color, next) > UNSEEN && distance(color, next) >= 2 * distance(next, beyond).min(60);
        // An edge between pixels is a blend of its two sides.
        let is_blend = width == 1
            && distance(fill, color).saturating_add(distance(color, next)) <= distance(fill, next).saturating_add(2);
        (ends && !is_blend && distance(color, fill) > UNSEEN).then_some(Border { width: width as u32, color })
    };
    let strokes: Vec<Border> = SIDES.into_iter().filter_map(stroke).collect();
    let like = |own: &Border| {
        // A round end covers no pixel wholly.
        let is_round = 2.0 * radius + 1.0 >= inner.width.min(inner.height) as f32;
        let slack = if is_round { SAME_BORDER.max(distance(own.color, fill) / 3) } else { SAME_BORDER };
        strokes.iter().filter(|other| other.width == own.width && distance(other.color, own.color) <= slack).count()
    };
    // One side may be an accent, or be shared with a neighbour.
    strokes.iter().find(|own| like(own) >= 3).copied()
}

/// The radius of each corner of a fill, from the first pixel and the one past the last in each of its rows. Pixels that
/// the curve shades are not among those, and it shades more of them the greater the `contrast` at the rim is.
pub(super) fn radii(rect: Rect, spans: &[(i32, i32)], contrast: u8) -> [f32; 4] {
    let unseen = (2.5 / f32::from(contrast.max(1))).min(0.5);
    let reach = (rect.width.min(rect.height) as usize / 2).min(spans.len());
    let corner = |is_top: bool, is_left: bool| {
        let inset = |row: usize| {
            let (left, right) = spans[if is_top { row } else { spans.len() - 1 - row }];
            (if is_left { left - rect.x } else { rect.right() - right }) as f32
        };
        let misfit = |radius: usize| {
            let expected = |row: usize| {
                // The middle of a pixel that is not shaded lies within this distance of the curve's centre.
                let (within, above) = (radius as f32 - 0.65 + unseen, radius as f32 - row as f32 - 0.5);
                if above <= 0.0 {
                    0.0
                } else {
                    (radius as f32 - 0.5 - (within * within - above * above).max(0.0).sqrt()).ceil().max(0.0)
                }
            };
            (0..reach.min(radius.max(inset(0) as usize) * 2 + 2))
                .map(|row| (expected(row) - inset(row)).abs().min(4.0))
                .sum::<f32>()
        };
        let largest = reach.min(inset(0) as usize * 2 + 2);
        let fits = (0..=largest).map(|radius| (misfit(radius), radius));
        fits.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, radius)| radius as f32)
    };
    [corner(true, true), corner(true, false), corner(false, false), corner(false, true)]
}

/// The shadow around a box.
pub(super) fn shadow(picture: &Picture, rect: Rect) -> Option<Shadow> {
    // How light it is at each step out, until the fading or the view ends.
    let room = [rect.y, picture.rect().bottom() - rect.bottom(), rect.x, picture.rect().right() - rect.right()];
    let levels = |side: usize| {
        let light = |step: i32| i32::from(luma(outside(picture, rect, side, step)));
        let (mut levels, mut is_cut) = (vec![light(0)], false);
        for step in 1..SHADOW_REACH {
            is_cut = step == room[side] && levels[0] < levels[levels.len() - 1];
            if step >= room[side] {
                break;
            }
            let (level, last) = (light(step), levels[levels.len() - 1]);
            let has_ended = step >= 8 && level == levels[step as usize - 6];
            if level < last || level > last + 48 || has_ended {
                break;
            }
            levels.push(level);
        }
        (levels, is_cut)
    };
    let sides = SIDES.map(levels);
    let lightest = sides.iter().filter_map(|(levels, _)| levels.last().copied()).max().unwrap_or_default();
    let profile = |side: usize| {
        // Where the view ends within the shadow, another side shows the ground.
        let (levels, is_cut) = &sides[side];
        let ground = if *is_cut { lightest } else { levels[levels.len() - 1] };
        Vec::from_iter(levels.iter().map(|level| (ground - level) as f32 / ground.max(1) as f32))
    };
    let below = profile(1);
    let is_fading = below.len() > 2 && below[0] > 0.01 && below[1] > 0.0 && below[1] < below[0] + 0.001;
    let shades = below.chunk_by(|a, b| a == b).count();
    if !is_fading || shades < 3 {
        return None;
    }
    let profiles = [(profile(0), -1.0), (below, 1.0), (profile(2), 0.0), (profile(3), 0.0)];
    let fit = |drop: f32, blur: f32, spread: f32| {
        let (mut product, mut model_square, mut square) = (0.0, 0.0, 0.0);
        for (levels, sign) in &profiles {
            for (step, level) in levels.iter().enumerate() {
                // A logistic curve is near enough to the blurred edge's.
                let model = 1.0 / (1.0 + (3.4 * (step as f32 + 0.5 - sign * drop - spread) / blur).exp());
                (product, model_square, square) =
                    (product + model * level, model_square + model * model, square + level * level);
            }
        }
        let opacity = (product / model_square.max(1e-6)).min(1.0);
        let misfit = square - 2.0 * opacity * product + opacity * opacity * model_square;
        // A spread must explain clearly more.
        let misfit = (misfit / square + 0.003) * if spread == 0.0 { 1.0 } else { 2.0 };
        (misfit, Shadow { drop, blur, spread, opacity: (opacity * 100.0).round() / 100.0 })
    };
    const DROPS: [f32; 11] = [0.0, 1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 10.0, 12.0, 16.0, 20.0];
    const BLURS: [f32; 15] = [1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 10.0, 12.0, 15.0, 16.0, 20.0, 24.0, 30.0, 40.0, 50.0];
    let shapes = DROPS.into_iter().flat_map(|drop| BLURS.map(|blur| (drop, blur)));
    let fits = shapes.flat_map(|(drop, blur)| {
        [0.0, -(blur / 5.0).floor(), (blur / 10.0).floor()].map(|spread| fit(drop, blur, spread))
    });
    /// The part of the darkening that a shadow may leave unexplained.
    const MAX_MISFIT: f32 = 0.15;
    fits.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|(misfit, _)| *misfit <= MAX_MISFIT).map(|(_, shadow)| shadow)
}
