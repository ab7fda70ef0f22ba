//! Groups sharp pixels into blobs: first those that touch, then the letters of a word.

use super::regions::connected;
use crate::result::Rect;
use crate::score::Plane;

/// The gap that joins two letters is at most their height over this. A space is about twice as wide.
const HEIGHT_PER_GAP: u32 = 8;

/// How far above its stem the dot of an `i` lies, in pixels.
const DOT_GAP: i32 = 2;

/// The height from which a letter may have other type close beside it, as a price has its unit.
const LARGE_LETTER: u32 = 24;

/// The height from which a blob is no letter, and joins nothing.
const TALLEST_LETTER: u32 = 96;

/// A blob whose sides add up to less than this is noise, or what is left at the corner of a box.
const MIN_SIZE: u32 = 7;

pub(super) fn find(sharp: &Plane) -> Vec<Rect> {
    let mut parts = components(sharp);
    parts.sort_unstable_by_key(|part| (part.x, part.y));
    // For each row, the word that reaches farthest right so far.
    let (mut last_in_row, mut words) = (vec![None; sharp.height()], Vec::<Rect>::new());
    for part in parts {
        let rows = part.grown(0, DOT_GAP).intersection(sharp.rect());
        let mut nearby = last_in_row[rows.y as usize..rows.bottom() as usize].iter().flatten().copied();
        let word = nearby.find(|&word: &usize| belong_together(words[word], part)).unwrap_or_else(|| {
            words.push(part);
            words.len() - 1
        });
        words[word] = words[word].union(part);
        if part.height < TALLEST_LETTER {
            last_in_row[part.y as usize..part.bottom() as usize].fill(Some(word));
        }
    }
    words.retain(|word| word.width + word.height >= MIN_SIZE);
    words
}

fn belong_together(word: Rect, part: Rect) -> bool {
    let (tall, short) = (word.height.max(part.height), word.height.min(part.height));
    let shared_rows = word.bottom().min(part.bottom()) - word.y.max(part.y);
    let is_dot = short <= tall / 3 && word.width.min(part.width) <= tall / 2 && part.x < word.right();
    let is_near = part.x - word.right() <= (tall / HEIGHT_PER_GAP).max(1) as i32;
    let is_smaller_type = tall >= LARGE_LETTER && 3 * short <= tall;
    tall < TALLEST_LETTER && is_near && (2 * shared_rows >= short as i32 && !is_smaller_type || is_dot)
}

/// A bit for each of up to 64 values that is not 0, the first lowest.
#[inline(always)]
fn nonzero_bits(values: &[u8]) -> u64 {
    let mut flags = [0; 64];
    for (flag, &value) in flags.iter_mut().zip(values) {
        *flag = value.min(1);
    }
    // The product gathers the lowest bit of each byte in the highest byte.
    let gathered = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks::<8>().0.iter().rev().fold(0, |bits, flags| bits << 8 | gathered(flags))
}

/// The runs of values that are not 0 in a row.
pub(super) fn runs(row: &[u8], y: i32) -> Vec<Rect> {
    let (mut runs, mut start) = (Vec::new(), None);
    for (left, chunk) in (0..).step_by(64).zip(row.chunks(64)) {
        let bits = nonzero_bits(chunk);
        let mut turns = bits ^ (bits << 1 | u64::from(start.is_some()));
        while turns != 0 {
            let x = left + turns.trailing_zeros() as i32;
            match start.take() {
                Some(start) => runs.push(Rect::between(start, y, x, y + 1)),
                None => start = Some(x),
            }
            turns &= turns - 1;
        }
    }
    runs.extend(start.map(|start| Rect::between(start, y, row.len() as i32, y + 1)));
    runs
}

/// The boxes around the sharp pixels that touch.
fn components(sharp: &Plane) -> Vec<Rect> {
    let by_row: Vec<Vec<Rect>> = (0..).zip(sharp.data.chunks(sharp.width)).map(|(y, row)| runs(row, y)).collect();
    connected(&by_row, 1, 0).into_iter().map(Rect::from_iter).collect()
}
