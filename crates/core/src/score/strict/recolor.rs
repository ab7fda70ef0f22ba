//! Finds strokes that cover the same pixels in another colour.
//!
//! Under a new colour, each pixel changes in proportion to how much of it the stroke covers. Heavier smoothing or
//! another gamma changes the half-covered pixels most, and a shift changes pixels in both directions.

use super::tile::Tile;
use crate::score::color::UNSEEN;

/// The side of the cells that are tested, and how far around a cell the test reads, in pixels.
const CELL: usize = 8;
const MARGIN: usize = 2;

/// The least change of a stroke's deepest pixel, in levels of a channel. `#333` to `#444` is 17.
const MIN_CHANGE: u8 = 12;

/// The least difference in lightness between a stroke and its background.
const MIN_DEPTH: i32 = 16;

/// The part of the change, by RMS, that the proportion may leave unexplained. Browsers adjust the contrast of text to
/// its colour, which leaves up to 0.2; a stroke that is 0.15px heavier leaves 0.4 or more.
const MAX_RESIDUAL: f32 = 0.27;

/// The least net change around a cell, as a part of all change there. A glyph that is drawn at another fraction of a
/// pixel may be sharper, but has as much foreground as before.
const MIN_DIRECTION: f32 = 0.6;

/// The indices of the pixels that have another colour.
pub(super) fn find(tile: &Tile) -> Vec<usize> {
    let (width, height) = (tile.rect.width as usize, tile.rect.height as usize);
    let mut largest = tile.reference[0].zip(&tile.candidate[0], u8::abs_diff);
    for channel in 1..3 {
        largest = largest.zip(&tile.reference[channel].zip(&tile.candidate[channel], u8::abs_diff), u8::max);
    }
    let mut found = Vec::new();
    for (left, top) in (0..height).step_by(CELL).flat_map(|top| (0..width).step_by(CELL).map(move |left| (left, top))) {
        let rows = (top..height.min(top + CELL)).map(|y| tile.index(left, y)..tile.index(width.min(left + CELL), y));
        let has_change = rows.clone().any(|row| largest.data[row].iter().any(|&change| change >= MIN_CHANGE));
        let center = tile.index(left + CELL / 2, top + CELL / 2);
        if has_change && is_proportional(tile, center) && has_direction(tile, center) {
            let deepest = rows.clone().flatten().max_by_key(|&index| largest.data[index]);
            let is_seen = deepest.is_some_and(|index| !tile.looks_alike(index) && !tile.is_noisy(index));
            found.extend(rows.flatten().filter(|&index| is_seen && largest.data[index] > UNSEEN));
        }
    }
    found
}

/// Whether the colour around a pixel has changed mostly one way.
fn has_direction(tile: &Tile, center: usize) -> bool {
    let (mut net, mut all) = (0, 0);
    for (reference, candidate) in tile.reference.iter().zip(&tile.candidate) {
        let changes = tile
            .window(center, CELL - 1, CELL - 1)
            .map(|at| i32::from(candidate.data[at]) - i32::from(reference.data[at]));
        let (own, sum) = changes.fold((0, 0), |(net, all), change| (net + change, all + change.abs()));
        (net, all) = (net + own.abs(), all + sum);
    }
    net as f32 >= MIN_DIRECTION * all as f32
}

/// Whether the change around a pixel is in proportion to the reference's depth against its background.
fn is_proportional(tile: &Tile, center: usize) -> bool {
    let window = tile.window(center, CELL / 2 + MARGIN - 1, CELL / 2 + MARGIN - 1);
    let light = |index: usize| i32::from(tile.reference[0].data[index]);
    let (low, high) = window.clone().map(light).fold((255, 0), |(low, high), light| (light.min(low), light.max(high)));
    let count = |level: i32| window.clone().filter(|&index| light(index) == level && tile.change(index) == 0).count();
    let background = if count(low) > count(high) { low } else { high };
    let (mut depths, mut changes, mut together) = (0, 0, [0; 3]);
    for index in window.clone() {
        let depth = light(index) - background;
        depths += depth * depth;
        for (channel, together) in together.iter_mut().enumerate() {
            let change =
                i32::from(tile.candidate[channel].data[index]) - i32::from(tile.reference[channel].data[index]);
            (changes, *together) = (changes + change * change, *together + change * depth);
        }
    }
    let explained = together.iter().map(|&sum| (sum as f32).powi(2)).sum::<f32>() / depths.max(1) as f32;
    high - low >= MIN_DEPTH && explained >= (1.0 - MAX_RESIDUAL.powi(2)) * changes as f32
}
