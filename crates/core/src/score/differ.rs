//! Finds the pixels that differ in a way that is not forgiven, tile by tile, skipping what is equal.
//!
//! Every value depends on a pixel's surroundings alone, so neither the tiling nor the number of threads shows.

use rayon::prelude::*;

use super::color::{MAX_ALIKE_DISTANCE, UNSEEN, distance, largest_step, look_alike, luma, weigh};
use super::evidence::{self, Grain, Noise, SURE, TINT};
use super::overlay::{Half, Overlay};
use super::plane::{Plane, peak};
use super::settings::Settings;
use super::simd::vectorised;
use super::{range, shape, slant, strict};
use crate::picture::Rgb;
use crate::result::Rect;

/// With the rim that the filters need, a tile is 128 by 64, and all its planes stay in the second-level cache.
const TILE_WIDTH: usize = 112;
pub(super) const TILE_HEIGHT: usize = 48;

/// The excess that, filling the surroundings, makes a second look needless.
const BEYOND_DOUBT: u8 = 12;

/// The step in lightness at the edge of a letter's stroke.
const STROKE: u8 = 32;

/// Pixels this near to evidence count with their plain difference: the looks find the heart of a mistake, not its rim.
const SPREAD: usize = 3;

/// The differences in one area, in that area's coordinates.
pub(super) struct Difference {
    /// How much each pixel differs.
    pub weight: Plane,
    /// How sure it is that something is wrong at each pixel.
    pub evidence: Plane,
    /// The tiles outside which both are 0, from the top. None reaches from one band of [`TILE_HEIGHT`] into the next.
    pub tiles: Vec<Rect>,
    /// The number of tiles that differ in forgiven ways alone.
    pub forgiven: usize,
    pub noise: Noise,
}

/// Compares the two sides as they lie, as strictly as their noise allows.
pub(super) fn whole(pair: &Overlay, settings: Settings) -> Difference {
    if settings.is_exact {
        return every_pixel(pair);
    }
    compare(pair, pair.rect(), (0, 0), settings, |tiles, evidence| {
        strict::add_evidence(pair, tiles, settings.shift as usize, evidence);
    })
}

/// Compares `area` of the reference with the candidate's area that lies `offset` away, by the tolerant tests alone.
pub(super) fn differ(pair: &Overlay, area: Rect, offset: (i32, i32), settings: Settings) -> Difference {
    compare(pair, area, offset, settings, |_, _| ())
}

/// `add_evidence` is given the unequal tiles, and the evidence that the tolerant tests found in them.
fn compare(
    pair: &Overlay,
    area: Rect,
    offset: (i32, i32),
    settings: Settings,
    add_evidence: impl FnOnce(&[Rect], &mut Plane),
) -> Difference {
    let (width, height) = (area.width as usize, area.height as usize);
    let job = Job { pair, area, offset, shift: settings.shift as usize };
    let (mut evidence, mut weight) = (Plane::new(width, height), Plane::new(width, height));
    let bands = evidence.data.par_chunks_mut(width * TILE_HEIGHT).enumerate();
    let (unequal, grains): (Vec<Vec<Rect>>, Vec<Vec<Grain>>) =
        bands.map(|(band, out)| job.gather(band * TILE_HEIGHT, out)).unzip();
    add_evidence(&unequal.concat(), &mut evidence);
    let count: usize = unequal.iter().map(Vec::len).sum();
    let bands = weight.data.par_chunks_mut(width * TILE_HEIGHT).zip(unequal);
    let tiles = bands.flat_map_iter(|(out, tiles)| job.spread(tiles, &evidence, out));
    let tiles: Vec<Rect> = tiles.collect();
    let forgiven = count - tiles.len();
    Difference { forgiven, noise: Noise::of(forgiven, &grains.concat(), || job.same_text()), tiles, weight, evidence }
}

/// The whole pair with nothing forgiven.
fn every_pixel(pair: &Overlay) -> Difference {
    let mut weight = Plane::new(pair.rect().width as usize, pair.reference.len());
    let mut evidence = weight.clone();
    for (y, (reference_row, candidate_row)) in
        pair.reference.iter().zip(&pair.candidate).enumerate().filter(|(_, (a, b))| a != b)
    {
        weigh(reference_row, candidate_row, weight.row_mut(y));
        for x in (0..reference_row.len()).filter(|&x| reference_row[x] != candidate_row[x]) {
            (weight.row_mut(y)[x], evidence.row_mut(y)[x]) = (weight.row(y)[x].max(1), evidence::SHAPES[2]);
        }
    }
    let band = |y| Rect { y, height: TILE_HEIGHT as u32, ..pair.rect() }.intersection(pair.rect());
    let tiles = (0..pair.rect().bottom()).step_by(TILE_HEIGHT).map(band).collect();
    Difference { weight, evidence, tiles, forgiven: 0, noise: Noise::Clean }
}

struct Job<'a> {
    pair: &'a Overlay<'a>,
    area: Rect,
    offset: (i32, i32),
    shift: usize,
}

impl Job<'_> {
    /// Writes the evidence for the band of rows from `top`, and returns its unequal tiles and their grains.
    fn gather(&self, top: usize, out: &mut [u8]) -> (Vec<Rect>, Vec<Grain>) {
        let width = self.area.width as usize;
        let (mut tiles, mut grains) = (Vec::new(), Vec::new());
        for left in (0..width).step_by(TILE_WIDTH) {
            let right = (left + TILE_WIDTH).min(width);
            let tile = self.unequal_rows(Rect::between(
                left as i32,
                top as i32,
                right as i32,
                (top + out.len() / width) as i32,
            ));
            if !tile.is_empty() {
                grains.push(self.examine(tile, &mut out[(tile.y as usize - top) * width..]));
                tiles.push(tile);
            }
        }
        (tiles, grains)
    }

    /// The number of tiles that are equal and hold something like text: sharp strokes on a flat ground.
    fn same_text(&self) -> usize {
        let whole = Rect { x: 0, y: 0, ..self.area };
        let is_same_text = |tile: &Rect| {
            let (mut spares, mut flat, mut sharp) = (Default::default(), 0, 0);
            if !(tile.y..tile.bottom()).all(|y| self.is_equal(*tile, y, &mut spares)) {
                return false;
            }
            for y in (tile.y..tile.bottom()).step_by(3) {
                let row = self.rows(*tile, y, &mut spares).0;
                if row[1..] == row[..row.len() - 1] {
                    flat += row.len() as u64 - 1;
                    continue;
                }
                for pair in row.windows(2) {
                    flat += u64::from(pair[0] == pair[1]);
                    sharp += u64::from(luma(pair[0]).abs_diff(luma(pair[1])) >= STROKE);
                }
            }
            flat * 6 >= tile.area() && sharp * 100 >= tile.area()
        };
        let band = |y: i32| {
            let tile = |x| Rect { x, y, width: TILE_WIDTH as u32, height: TILE_HEIGHT as u32 }.intersection(whole);
            (0..whole.right()).step_by(TILE_WIDTH).map(tile).filter(is_same_text).count()
        };
        (0..whole.bottom()).into_par_iter().step_by(TILE_HEIGHT).map(band).sum()
    }

    /// The tile without its equal rows at the top and bottom.
    fn unequal_rows(&self, tile: Rect) -> Rect {
        let mut spares = Default::default();
        let (mut top, mut bottom) = (tile.y, tile.bottom());
        while top < bottom && self.is_equal(tile, top, &mut spares) {
            top += 1;
        }
        while top < bottom && self.is_equal(tile, bottom - 1, &mut spares) {
            bottom -= 1;
        }
        Rect::between(tile.x, top, tile.right(), bottom)
    }

    fn is_equal(&self, tile: Rect, y: i32, spares: &mut Spares) -> bool {
        let (a, b) = self.rows(tile, y, spares);
        a == b || vectorised!(largest_step(a, b)) <= UNSEEN
    }

    fn rows<'s>(
        &'s self,
        tile: Rect,
        y: i32,
        [reference_row, candidate_row]: &'s mut Spares,
    ) -> (&'s [[u8; 3]], &'s [[u8; 3]]) {
        let (x, y, length) = (self.area.x + tile.x, self.area.y + y, tile.width as usize);
        let candidate = self.pair.span(Half::Candidate, x + self.offset.0, y + self.offset.1, length, candidate_row);
        (self.pair.span(Half::Reference, x, y, length, reference_row), candidate)
    }

    /// Writes a tile's evidence into `out`, which starts at its first row. A tile that has changed has no grain.
    fn examine(&self, tile: Rect, out: &mut [u8]) -> Grain {
        // The blur, the forgiven shift, and the farthest that either look reads from there.
        let rim = 1 + self.shift.max(1) + shape::REACH;
        let loaded = tile.moved(self.area.x, self.area.y).grown(rim as i32, rim as i32);
        // Two flat areas differ alike at every pixel.
        let sides = [(Half::Reference, loaded), (Half::Candidate, loaded.moved(self.offset.0, self.offset.1))];
        if tile.area() > 1 && sides.iter().all(|&(half, area)| self.pair.is_flat(half, area)) {
            self.examine(Rect { width: 1, height: 1, ..tile }, out);
            let (evidence, rows) = (out[tile.x as usize], out.chunks_mut(self.area.width as usize));
            rows.take(tile.height as usize).for_each(|row| row[tile.x as usize..tile.right() as usize].fill(evidence));
            return Grain::Even;
        }
        let [reference, candidate] = sides.map(|(half, area)| self.pair.planes(half, area));
        let look = range::look(&reference, &candidate, self.shift);

        // Evidence counts only where the pixels themselves differ, which is what makes skipping equal tiles exact.
        let mut seen = reference[0].zip(&candidate[0], |a, b| a.abs_diff(b).saturating_sub(UNSEEN));
        for channel in 1..3 {
            let step = reference[channel].zip(&candidate[channel], u8::abs_diff);
            seen = seen.zip(&step, |seen, step| seen.max(step.saturating_sub(UNSEEN + 1)));
        }
        let found = look
            .excess
            .zip(&look.tint, |excess, tint| (evidence::of_excess(excess) * excess.min(1)).max(tint.min(TINT)));
        let mut found = found.zip(&seen, |found, seen| found * seen.min(1));

        let sure = look.excess.zip(&seen, |excess, _| excess.min(2 * BEYOND_DOUBT)).blurred(1).blurred(2);
        let doubts =
            shape::doubts(&look).zip(&seen, u8::min).zip(&sure, |doubt, sure| doubt * u8::from(sure < BEYOND_DOUBT));
        let mut places = Vec::new();
        for y in rim..rim + tile.height as usize {
            let row = &doubts.row(y)[rim..][..tile.width as usize];
            if peak(row) > 0 {
                places.extend(
                    (y * doubts.width + rim..).zip(row).filter(|(_, doubt)| **doubt > 0).map(|(place, _)| place),
                );
            }
        }
        let second = if places.is_empty() { Default::default() } else { shape::look(&look, &places, self.shift) };
        let slanted = if second.grain == Grain::Rough { slant::look(&look, rim) } else { None };
        if let Some(slanted) = &slanted {
            found = found
                .zip(&slanted.zip(&seen, u8::min), |found, slanted| found.max(slanted * evidence::of_excess(SURE)));
        }
        second.changed.iter().for_each(|&(place, evidence)| found.data[place] = evidence);
        if found.peak() > 0 {
            for (y, out) in (rim..rim + tile.height as usize).zip(out.chunks_mut(self.area.width as usize)) {
                out[tile.x as usize..tile.right() as usize]
                    .copy_from_slice(&found.row(y)[rim..][..tile.width as usize]);
            }
            self.forgive_alike_fills(tile, out);
        }
        if second.changed.is_empty() && slanted.is_none() { second.grain } else { Grain::Even }
    }

    /// Clears the evidence in fills whose two colours look the same. Only runs of one colour are tested, since the
    /// test is too slow for every pixel of a photograph.
    fn forgive_alike_fills(&self, tile: Rect, out: &mut [u8]) {
        let (mut spares, mut last) = (Default::default(), None);
        let (mut steps, mut fills) = ([0; TILE_WIDTH + 3], [0; TILE_WIDTH]);
        for (y, out) in (tile.y..tile.bottom()).zip(out.chunks_mut(self.area.width as usize)) {
            let out = &mut out[tile.x as usize..tile.right() as usize];
            if peak(out) == 0 {
                continue;
            }
            let (reference, candidate) = self.rows(tile.grown(2, 0), y, &mut spares);
            let fills = &mut fills[..out.len()];
            vectorised!(mark_near_fills(reference, candidate, &mut steps, out, fills));
            if peak(fills) == 0 {
                continue;
            }
            let mut are_alike = false;
            for x in (0..out.len()).filter(|&x| fills[x] > 0) {
                if x == 0 || fills[x - 1] == 0 || steps[x + 1] > 0 {
                    let colors = (reference[x + 2], candidate[x + 2]);
                    let known = last.filter(|(known, _)| *known == colors);
                    are_alike = last.insert(known.unwrap_or_else(|| (colors, look_alike(colors.0, colors.1)))).1;
                }
                out[x] = if are_alike { 0 } else { out[x] };
            }
        }
    }

    /// Writes the weights of one band's tiles, and returns those that have any.
    fn spread(&self, tiles: Vec<Rect>, evidence: &Plane, out: &mut [u8]) -> Vec<Rect> {
        let (mut spares, mut kept) = (Default::default(), Vec::new());
        for tile in tiles {
            let around = evidence.cut(tile.grown(SPREAD as i32, SPREAD as i32));
            if around.peak() == 0 {
                continue;
            }
            let near = around.highest(SPREAD);
            for y in tile.y..tile.bottom() {
                let near = &near.row((y - tile.y) as usize + SPREAD)[SPREAD..][..tile.width as usize];
                if peak(near) > 0 {
                    let out = &mut out[y as usize % TILE_HEIGHT * evidence.width + tile.x as usize..][..near.len()];
                    let (a, b) = self.rows(tile, y, &mut spares);
                    weigh(a, b, out);
                    for (out, &near) in out.iter_mut().zip(near) {
                        *out *= near.min(1);
                    }
                }
            }
            kept.push(tile);
        }
        kept
    }
}

/// Marks the pixels with evidence that end or start a run of three on both sides, in colours that may look alike.
/// The rows reach two pixels past `evidence` on either side. `steps` is not 0 where a side changes to the next pixel.
#[inline(always)]
fn mark_near_fills(reference: &[Rgb], candidate: &[Rgb], steps: &mut [u8], evidence: &[u8], out: &mut [u8]) {
    let (mut changes, reference_row, candidate_row) =
        ([0; 3 * (TILE_WIDTH + 3)], reference.as_flattened(), candidate.as_flattened());
    for (change, ((a, next_a), (b, next_b))) in changes
        .iter_mut()
        .zip(reference_row.iter().zip(&reference_row[3..]).zip(candidate_row.iter().zip(&candidate_row[3..])))
    {
        *change = (a ^ next_a) | (b ^ next_b);
    }
    for (step, [red, green, blue]) in steps.iter_mut().zip(changes.as_chunks::<3>().0) {
        *step = red | green | blue;
    }
    let (reference, candidate) = (&reference[2..][..out.len()], &candidate[2..][..out.len()]);
    let (steps, evidence) = (&steps[..out.len() + 3], &evidence[..out.len()]);
    for (x, out) in out.iter_mut().enumerate() {
        let (&[a0, a1, a2], &[b0, b1, b2]) = (&reference[x], &candidate[x]);
        let is_run = (steps[x] | steps[x + 1]).min(steps[x + 2] | steps[x + 3]) == 0;
        let differs = (a0 ^ b0) | (a1 ^ b1) | (a2 ^ b2) > 0;
        let is_near = distance([a0, a1, a2], [b0, b1, b2]) <= MAX_ALIKE_DISTANCE;
        *out = u8::from(is_run & differs & (evidence[x] > 0) & is_near);
    }
}

type Spares = [Vec<[u8; 3]>; 2];
