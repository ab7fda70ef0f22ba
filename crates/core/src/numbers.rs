//! Small calculations that pairing and measuring share.

use std::ops::Range;

/// Rises from 0 towards 1, and is a half at `halfway`.
pub fn saturating(error: f32, halfway: f32) -> f32 {
    error / (error + halfway)
}

/// At most `count` indices below `length` around `middle`.
pub fn around(middle: usize, count: usize, length: usize) -> Range<usize> {
    let end = (middle.saturating_sub(count / 2) + count).min(length);
    end.saturating_sub(count)..end
}

/// The first, the middle and the last of some values, each once.
pub fn ends_and_middle<T: Copy + PartialEq>(values: &[T]) -> Vec<T> {
    let mut sample =
        Vec::from_iter([values.first(), values.get(values.len() / 2), values.last()].into_iter().flatten().copied());
    sample.dedup();
    sample
}
