//! Tells italics from upright text. In small type no pixel moves by more than the forgiven shift, but all strokes lean.

use super::plane::Plane;
use super::range::FirstLook;

/// The difference in blurred lightness from which a pixel's surroundings are measured.
const GAP: u8 = 20;

/// The least area that is measured, in pixels: about four letters.
const MIN_AREA: u32 = 500;

/// The difference in lean that tells a slant. Italics measure from 0.14, and no harmless change above 0.04.
const LEAN: f32 = 0.08;

/// Where a tile's sides differ, if its strokes lean differently there. `rim` pixels at each edge are not read.
pub(super) fn look(look: &FirstLook, rim: usize) -> Option<Plane> {
    let differs = look.gap.zip(&look.gap, |gap, _| u8::from(gap >= GAP));
    let near = differs.highest(2);
    let (rows, columns) = (rim..near.height() - rim, rim..near.width - rim);
    let (mut area, mut sums) = (0, [(0i64, 0i64); 2]);
    for y in rows {
        let near = &near.row(y)[columns.clone()];
        let count = near.iter().fold(0, |count, &near| count + u32::from(near));
        area += count;
        for (light, sums) in look.light.iter().zip(&mut sums).filter(|_| count > 0) {
            let (above, below) = (&light.row(y)[rim..], &light.row(y + 1)[rim..]);
            let (mut rising, mut falling) = (0, 0);
            for ((((&a, &b), &c), &d), &near) in above.iter().zip(&above[1..]).zip(below).zip(&below[1..]).zip(near) {
                rising += u32::from(a.abs_diff(d) * near).pow(2);
                falling += u32::from(b.abs_diff(c) * near).pow(2);
            }
            *sums = (sums.0 + i64::from(rising), sums.1 + i64::from(falling));
        }
    }
    let [reference_lean, candidate_lean] =
        sums.map(|(rising, falling)| (rising - falling) as f32 / (rising + falling + 1) as f32);
    let [a, b] = sums.map(|(rising, falling)| rising + falling);
    // The same letters, upright on one side: a long diagonal edge that is shifted out of the tile is neither.
    let is_comparable =
        area >= MIN_AREA && a.max(b) * 4 <= a.min(b) * 5 && reference_lean.min(candidate_lean).abs() < LEAN;
    (is_comparable && (reference_lean - candidate_lean).abs() >= LEAN).then_some(differs)
}
