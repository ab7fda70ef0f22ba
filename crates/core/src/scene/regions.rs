//! Finds the smooth regions of a picture: backgrounds, fills and gradients.

use rayon::prelude::*;

use crate::picture::{Picture, Rgb};
use crate::result::Rect;
use crate::score::sets::DisjointSets;
use crate::score::simd::vectorised;

/// The most by which a channel may vary within two by two pixels of a region. It lets a dithered gradient through, and
/// not the anti-aliased corner of a white card on `#fafafa`.
const MAX_RANGE: u8 = 2;

/// Smaller regions are the insides of letters, or patches of a photograph.
const MIN_PIXELS: u32 = 30;

/// Rows in one piece of parallel work.
const BAND: usize = 64;

/// Pixels that are joined by small steps of colour.
pub(super) struct Region {
    pub rect: Rect,
    /// Its smooth cells, a run of them on one row at a time, from the top. A cell is a pixel and its three neighbours to
    /// the right and below.
    pub runs: Vec<Rect>,
    /// The number of those cells.
    pub area: u32,
}

impl Region {
    /// For each row of cells, the first pixel and the one past the last.
    pub(super) fn spans(&self) -> Vec<(i32, i32)> {
        let rows = self.runs.chunk_by(|a, b| a.y == b.y);
        rows.map(|row| (row[0].x, row[row.len() - 1].right() + 1)).collect()
    }

    /// Up to about `count` of its pixels, spread evenly.
    pub(super) fn samples(&self, count: u32) -> Vec<(i32, i32)> {
        // A step that shares a factor with the width would sample only some columns.
        let step = (self.area / count) | 1;
        let (mut samples, mut skipped) = (Vec::new(), 0);
        for run in &self.runs {
            while skipped < run.width {
                samples.push((run.x + skipped as i32, run.y));
                skipped += step + (samples.len() % 3) as u32 * u32::from(step > 1);
            }
            skipped -= run.width;
        }
        samples
    }
}

/// The regions, smallest first.
pub(super) fn find(picture: &Picture) -> Vec<Region> {
    let rows: Vec<usize> = (0..picture.height() as usize - 1).collect();
    let in_band = |band: &[usize]| {
        let (mut ranges, mut runs) = (vec![0; 3 * picture.width() as usize], Vec::<Vec<Rect>>::new());
        for &y in band {
            let (row, below) = (picture.row(y), picture.row(y + 1));
            let own = match runs.last() {
                Some(last) if row == below && row == picture.row(y - 1) => {
                    last.iter().map(|run| run.moved(0, 1)).collect()
                }
                _ => smooth_runs(row, below, y as i32, &mut ranges),
            };
            runs.push(own);
        }
        runs
    };
    let by_row: Vec<Vec<Rect>> = rows.par_chunks(BAND).flat_map_iter(in_band).collect();
    let mut regions: Vec<Region> = connected(&by_row, 0, MIN_PIXELS)
        .into_iter()
        .map(|runs| {
            let cells = runs.iter().fold(Rect::default(), |all, run| all.union(*run));
            let rect = Rect { width: cells.width + 1, height: cells.height + 1, ..cells };
            Region { rect, area: runs.iter().map(|run| run.width).sum(), runs }
        })
        .collect();
    regions.sort_by_key(|region| region.rect.area());
    regions
}

fn smooth_runs(row: &[Rgb], below: &[Rgb], y: i32, ranges: &mut [u8]) -> Vec<Rect> {
    let (upper, lower) = (row.as_flattened(), below.as_flattened());
    vectorised!({
        let corners = upper.iter().zip(&upper[3..]).zip(lower.iter().zip(&lower[3..]));
        for (range, ((a, b), (c, d))) in ranges.iter_mut().zip(corners) {
            *range = a.max(b).max(c.max(d)) - a.min(b).min(c.min(d));
        }
    });
    let cells = &ranges.as_chunks::<3>().0[..row.len() - 1];
    let is_smooth = |&[red, green, blue]: &[u8; 3]| red.max(green).max(blue) <= MAX_RANGE;
    let (mut runs, mut x) = (Vec::new(), 0);
    while let Some(start) = cells[x..].iter().position(is_smooth).map(|offset| x + offset) {
        x = cells[start..].iter().position(|cell| !is_smooth(cell)).map_or(cells.len(), |length| start + length);
        runs.push(Rect::between(start as i32, y, x as i32, y + 1));
    }
    runs
}

/// Groups the runs of consecutive rows that overlap, or come within `reach` of that. Groups of fewer pixels than
/// `min_pixels` are left out.
pub(super) fn connected(by_row: &[Vec<Rect>], reach: i32, min_pixels: u32) -> Vec<Vec<Rect>> {
    let runs = by_row.concat();
    let (mut sets, mut start) = (DisjointSets::new(runs.len()), 0);
    for rows in by_row.windows(2) {
        let (middle, end) = (start + rows[0].len(), start + rows[0].len() + rows[1].len());
        let (mut upper, mut lower) = (start, middle);
        while upper < middle && lower < end {
            if runs[upper].x < runs[lower].right() + reach && runs[lower].x < runs[upper].right() + reach {
                sets.join(upper, lower);
            }
            if runs[upper].right() <= runs[lower].right() { upper += 1 } else { lower += 1 }
        }
        start = middle;
    }
    let mut sizes = vec![0; runs.len()];
    (0..runs.len()).for_each(|index| sizes[sets.root(index)] += runs[index].width);
    let (mut groups, mut group_of) = (Vec::<Vec<Rect>>::new(), vec![0; runs.len()]);
    for (index, run) in runs.iter().enumerate() {
        let root = sets.root(index);
        if sizes[root] < min_pixels {
            continue;
        }
        if root == index {
            group_of[root] = groups.len();
            groups.push(Vec::new());
        }
        groups[group_of[root]].push(*run);
    }
    groups
}
