//! Tells content from background.
//!
//! A picture is cut into smooth regions, which follow gradients and stop at edges. A region is background when it
//! touches the picture's edge, is very large, or is large and has things on it, as a card or a column has. Every other
//! pixel is content, by as much as it stands out from the background beside it.

use rayon::prelude::*;

use super::color::{FULL, UNSEEN, distance, largest_step, weight};
use super::plane::Plane;
use super::sets::DisjointSets;
use super::simd::vectorised;
use crate::picture::{Picture, Rgb};

/// Smooth stretches shorter than this are left out of regions. Between letters they are the background's colour, and
/// so weigh nothing anyway; in a photograph there would be millions.
const SHORTEST_RUN: usize = 8;

/// The area from which a region with things on it is a panel: 200 by 200, larger than any button.
const PANEL_AREA: usize = 40_000;

/// The area from which even a bare region is a surface and not a shape: 500 by 500.
const SURFACE_AREA: usize = 250_000;

/// Rows in one piece of parallel work.
const BAND: usize = 64;

/// A smooth stretch of one row.
#[derive(Clone, Copy)]
struct Run {
    start: usize,
    end: usize,
}

/// The weight of all of a picture's content, in wholly different pixels.
pub fn content_weight(picture: &Picture) -> f64 {
    let plane = content(picture);
    plane.sum(plane.rect()) as f64 / f64::from(FULL)
}

/// How much each pixel counts as content.
pub(super) fn content(picture: &Picture) -> Plane {
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let rows: Vec<Vec<Run>> = (0..height)
        .into_par_iter()
        .with_min_len(BAND)
        .map_init(|| vec![0; width * 3], |steps, y| vectorised!(runs(picture.row(y), steps)))
        .collect();
    let backgrounds = backgrounds(picture, rows);
    let mut plane = Plane::new(width, height);
    plane.data.par_chunks_mut(width).zip(&backgrounds).enumerate().with_min_len(BAND).for_each(|(y, (out, runs))| {
        vectorised!(stand_out(picture.row(y), runs, out));
    });
    plane
}

/// The smooth stretches of a row. `steps` is scratch space, a byte a channel.
#[inline(always)]
fn runs(row: &[Rgb], steps: &mut [u8]) -> Vec<Run> {
    let bytes = row.as_flattened();
    for ((step, a), b) in steps.iter_mut().zip(bytes).zip(&bytes[3..]) {
        *step = u8::from(a.abs_diff(*b) > UNSEEN);
    }
    // Eight bytes at a time: a run that is long enough spans at least two whole words without a step.
    let (words, rest) = steps[..bytes.len() - 3].as_chunks::<8>();
    let mut last = [0; 8];
    last[..rest.len()].copy_from_slice(rest);
    let (mut runs, mut start) = (Vec::new(), 0);
    for (index, word) in words.iter().chain([&last]).enumerate() {
        let word = u64::from_le_bytes(*word);
        if word != 0 {
            let end = (index * 8 + word.trailing_zeros() as usize / 8) / 3 + 1;
            if end >= start + SHORTEST_RUN {
                runs.push(Run { start, end });
            }
            start = (index * 8 + 7 - word.leading_zeros() as usize / 8) / 3 + 1;
        }
    }
    if row.len() >= start + SHORTEST_RUN || start == 0 {
        runs.push(Run { start, end: row.len() });
    }
    runs
}

#[derive(Clone, Copy, Default)]
struct Region {
    area: usize,
    /// Places where the region parts around something.
    holes: usize,
    touches_edge: bool,
}

/// Joins runs into regions, and keeps the runs of those that are background.
fn backgrounds(picture: &Picture, mut rows: Vec<Vec<Run>>) -> Vec<Vec<Run>> {
    let count = rows.iter().map(Vec::len).sum();
    let mut sets = DisjointSets::new(count);
    let mut first = 0;
    for (y, pair) in rows.windows(2).enumerate() {
        let (above, below) = (&pair[0], &pair[1]);
        let (mut up, mut down) = (0, 0);
        while let (Some(a), Some(b)) = (above.get(up), below.get(down)) {
            let (start, end) = (a.start.max(b.start), a.end.min(b.end));
            let middle = (start + end) / 2;
            if start < end
                && largest_step(&picture.row(y)[middle..=middle], &picture.row(y + 1)[middle..=middle]) <= UNSEEN
            {
                sets.join(first + up, first + above.len() + down);
            }
            if a.end <= b.end { up += 1 } else { down += 1 }
        }
        first += above.len();
    }
    let mut regions = vec![Region::default(); count];
    let (mut index, mut last_row) = (0, vec![usize::MAX; count]);
    for (y, runs) in rows.iter().enumerate() {
        for run in runs {
            let root = sets.root(index);
            let region = &mut regions[root];
            region.area += run.end - run.start;
            region.holes += usize::from(std::mem::replace(&mut last_row[root], y) == y);
            region.touches_edge |=
                run.start == 0 || run.end == picture.width() as usize || y == 0 || y + 1 == rows.len();
            index += 1;
        }
    }
    let mut indices = 0..;
    for runs in &mut rows {
        runs.retain(|_| {
            let Region { area, holes, touches_edge } = regions[sets.root(indices.next().unwrap_or_default())];
            touches_edge || area >= SURFACE_AREA || area >= PANEL_AREA && holes >= SHORTEST_RUN
        });
    }
    rows
}

/// Weighs the pixels between a row's background runs against the nearer in colour of the two.
#[inline(always)]
fn stand_out(row: &[Rgb], backgrounds: &[Run], out: &mut [u8]) {
    for index in 0..=backgrounds.len() {
        let (before, after) =
            (index.checked_sub(1).map(|before| backgrounds[before].end), backgrounds.get(index).map(|run| run.start));
        let between = before.unwrap_or(0)..after.unwrap_or(row.len());
        let (left, right) = (before.map(|end| row[end - 1]), after.map(|start| row[start]));
        let (Some(left), Some(right)) = (left.or(right), right.or(left)) else { return out.fill(FULL) };
        for (out, &[red, green, blue]) in out[between.clone()].iter_mut().zip(&row[between]) {
            let pixel = [red, green, blue];
            *out = weight(distance(pixel, left).min(distance(pixel, right)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_is_background_only_if_it_is_large_and_holds_something_or_is_huge() {
        for (side, has_label, is_content) in
            [(100, true, true), (300, false, true), (300, true, false), (520, false, false)]
        {
            let mut picture = Picture::filled(600, 600, [255; 3]);
            picture.fill(20, 20, side, side, [40; 3]);
            picture.fill(60, 60, 20, if has_label { 20 } else { 0 }, [200; 3]);
            assert_eq!(content(&picture).get(30, 30) > 0, is_content, "side {side}, label {has_label}");
        }
    }

    #[test]
    fn between_two_backgrounds_a_pixel_is_weighed_against_the_more_alike() {
        let mut picture = Picture::filled(100, 100, [255; 3]);
        picture.fill(50, 0, 50, 100, [0; 3]);
        picture.fill(48, 40, 2, 10, [245; 3]);
        assert_eq!(content(&picture).get(48, 45), weight(10));
    }
}
