//! Two pictures laid over each other, row by row, without copying either.

use super::color::{UNSEEN, distance, opponent};
use super::plane::Plane;
use super::simd::vectorised;
use crate::picture::{Picture, Rgb};
use crate::result::Rect;

/// A picture must be this many times as large as the forgiven shift before its rim is forgiven.
const MIN_SIZE_FOR_RIM: usize = 8;

/// The colour distance from which a pixel on the rim is taken to differ.
const RIM_DISTANCE: u8 = 12;

/// How far from a place the tolerant tests read, in pixels.
const FILTER_REACH: i32 = 6;

/// Both sides in the reference's coordinates, cut to the narrower one's width.
pub struct Overlay<'a> {
    pub reference: Vec<&'a [Rgb]>,
    pub candidate: Vec<&'a [Rgb]>,
    /// The columns on the left and right in which the candidate is taken to equal the reference.
    rim: usize,
    /// The candidate's rows with its own rim.
    whole_candidate: Vec<&'a [Rgb]>,
}

/// One of the two pictures of a pair.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Half {
    Reference,
    Candidate,
}

impl<'a> Overlay<'a> {
    /// Lays candidate row `partner(y)` over each reference row `y`. A row with no partner is laid over itself.
    ///
    /// A forgiven shift brings in pixels from beyond the edge, of which the other side knows nothing, so a rim as
    /// wide as `shift` is not compared. But a shift bares only one of two opposite edges: a lost frame still counts.
    pub(super) fn new(
        reference: &'a Picture,
        candidate: &'a Picture,
        shift: usize,
        partner: impl Fn(usize) -> Option<usize>,
    ) -> Self {
        let (width, height) = (reference.width().min(candidate.width()) as usize, reference.height() as usize);
        let own = |y| &reference.row(y)[..width];
        let laid = |y| partner(y).map_or(own(y), |row| &candidate.row(row)[..width]);
        let (reference, candidate): (Vec<_>, Vec<_>) = (0..height).map(|y| (own(y), laid(y))).unzip();
        let mut pair = Self { reference, whole_candidate: candidate.clone(), candidate, rim: 0 };
        if shift > 0 && width.min(height) >= shift * MIN_SIZE_FOR_RIM {
            let (right, bottom) = (width - 1, height - 1);
            let left_and_right = [(0, shift), (right, right - shift)]
                .map(|(edge, inner)| pair.has_stray_line((0..height).map(|y| [(edge, y), (inner, y)])));
            let top_and_bottom = [(0, shift), (bottom, bottom - shift)]
                .map(|(edge, inner)| pair.has_stray_line((0..width).map(|x| [(x, edge), (x, inner)])));
            pair.rim = if left_and_right == [true; 2] { 0 } else { shift };
            if top_and_bottom != [true; 2] {
                for y in (0..shift).chain(height - shift..height) {
                    pair.candidate[y] = pair.reference[y];
                }
            }
        }
        pair
    }

    /// Whether, for most of these edge pixels, the edge differs and the pixel inside it does not.
    fn has_stray_line(&self, places: impl ExactSizeIterator<Item = [(usize, usize); 2]>) -> bool {
        let differs = |(x, y): (usize, usize)| distance(self.reference[y][x], self.candidate[y][x]) >= RIM_DISTANCE;
        let most = places.len() * 3 / 4;
        places.filter(|&[edge, inner]| differs(edge) && !differs(inner)).count() > most
    }

    /// Whether an area, which differs in `cells`, is the same after a shift of at most `shift`, by whole or half pixels.
    /// The other tests can miss that: they shift whole tiles, and do not see what was shifted into the rim.
    pub(super) fn is_shifted(&self, area: Rect, cells: &[Rect], shift: i32) -> bool {
        let (whole, around) = (self.rect(), area.grown(FILTER_REACH, FILTER_REACH));
        let is_same = |(across, down): (i32, i32)| {
            let taps = [(0, 0), (across & 1, 0), (0, down & 1), (across & 1, down & 1)];
            let taps = taps.map(|(right, below)| ((across >> 1) + right, (down >> 1) + below));
            let inside = |known: Rect, &(dx, dy): &(i32, i32)| known.intersection(whole.moved(-dx, -dy));
            let known = taps.iter().fold(around.intersection(whole), inside);
            let is_same_at = |x: i32, y: i32| {
                let sources = taps.map(|(dx, dy)| self.reference[(y + dy) as usize][(x + dx) as usize]);
                let mean = |at: usize| (sources.iter().map(|color| u16::from(color[at])).sum::<u16>() / 4) as u8;
                distance(std::array::from_fn(mean), self.whole_candidate[y as usize][x as usize]) <= UNSEEN
            };
            let is_same_in =
                |part: Rect| (part.y..part.bottom()).all(|y| (part.x..part.right()).all(|x| is_same_at(x, y)));
            // A wrong shift shows at once in the cells that differ.
            let is_same_within =
                |reach| cells.iter().all(|cell| is_same_in(cell.grown(reach, reach).intersection(known)));
            known.overlaps(area) && is_same_within(0) && is_same_within(FILTER_REACH)
        };
        let half_steps = || -2 * shift..=2 * shift;
        shift > 0 && half_steps().flat_map(|down| half_steps().map(move |across| (across, down))).any(is_same)
    }

    pub fn rect(&self) -> Rect {
        Rect { x: 0, y: 0, width: self.reference[0].len() as u32, height: self.reference.len() as u32 }
    }

    fn row(&self, half: Half, y: i32) -> &'a [Rgb] {
        let rows = if half == Half::Reference { &self.reference } else { &self.candidate };
        rows[y.clamp(0, rows.len() as i32 - 1) as usize]
    }

    /// The pixel at a place, or the nearest one when the place lies outside.
    #[inline]
    pub fn pixel(&self, half: Half, x: i32, y: i32) -> Rgb {
        let last = self.reference[0].len() as i32 - 1;
        let is_on_rim = x.min(last - x).max(0) < self.rim as i32;
        self.row(if is_on_rim { Half::Reference } else { half }, y)[x.clamp(0, last) as usize]
    }

    /// `length` pixels from a place rightwards, as [`Overlay::pixel`] gives them. `spare` is used near the edges.
    pub(super) fn span<'s>(&'s self, half: Half, x: i32, y: i32, length: usize, spare: &'s mut Vec<Rgb>) -> &'s [Rgb] {
        let (row, end) = (self.row(half, y), x + length as i32);
        let (first, last) = (self.rim as i32, (row.len() - self.rim) as i32);
        if x >= first && end <= last {
            return &row[x as usize..end as usize];
        }
        let (from, to) = (first.clamp(x, end), last.clamp(x, end));
        spare.clear();
        spare.extend((x..from).map(|x| self.pixel(half, x, y)));
        spare.extend_from_slice(if from < to { &row[from as usize..to as usize] } else { &[] });
        spare.extend((to..end).map(|x| self.pixel(half, x, y)));
        spare
    }

    /// Whether an area of one side is of one colour.
    pub(super) fn is_flat(&self, half: Half, area: Rect) -> bool {
        let (flat, mut spare) = (vec![self.pixel(half, area.x, area.y); area.width as usize], Vec::new());
        (area.y..area.bottom()).all(|y| self.span(half, area.x, y, flat.len(), &mut spare) == flat)
    }

    /// An area of one side as planes of lightness, blue and red.
    pub(super) fn planes(&self, half: Half, area: Rect) -> [Plane; 3] {
        let (width, height) = (area.width as usize, area.height as usize);
        let [mut light, mut blue, mut red] = [(); 3].map(|()| Plane::new(width, height));
        let mut spare = Vec::new();
        for y in 0..height {
            let pixels = self.span(half, area.x, area.y + y as i32, width, &mut spare);
            let outs = light.row_mut(y).iter_mut().zip(blue.row_mut(y)).zip(red.row_mut(y));
            vectorised!(for (((light, blue), red), &[r, g, b]) in outs.zip(pixels) {
                [*light, *blue, *red] = opponent([r, g, b]);
            });
        }
        [light, blue, red]
    }
}
