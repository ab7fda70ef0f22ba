//! What holds for the score of any pair.

use fearless_simd::Level;
use proptest::prelude::*;

use super::simd::FORCED;
use super::{Settings, score};
use crate::picture::{Picture, Rgb};

const SIZE: (u32, u32) = (240, 200);

/// The space around a scene's things, in which nothing is drawn.
const BORDER: u32 = 12;

/// Things stand on a grid with this pitch, one to a cell, so that they neither touch nor hide each other.
const PITCH: u32 = 36;

/// A flat ground with boxes and lines of made-up letters on it.
#[derive(Clone, Debug)]
struct Scene {
    ground: Rgb,
    seed: u64,
}

impl Scene {
    /// The picture with `margin` of ground on every side, and without the first `lost` things.
    fn picture(&self, margin: u32, lost: usize) -> Picture {
        let mut picture = Picture::filled(SIZE.0 + 2 * margin, SIZE.1 + 2 * margin, self.ground);
        let mut random = fastrand::Rng::with_seed(self.seed);
        let (columns, rows) = ((SIZE.0 - 2 * BORDER) / PITCH, (SIZE.1 - 2 * BORDER) / PITCH);
        let mut cells: Vec<u32> = (0..columns * rows).collect();
        random.shuffle(&mut cells);
        for (number, cell) in cells.into_iter().take(12).enumerate() {
            let [x, y] = [cell % columns, cell / columns].map(|at| (margin + BORDER + at * PITCH) as i32);
            let foreground = self.ground.map(|channel| channel.wrapping_add(random.u8(96..160)));
            let strokes: Vec<_> = match random.bool() {
                true => vec![(0, 0, random.u32(8..24), random.u32(8..24))],
                false => (0..24).step_by(4).map(|left| (left, random.i32(0..4), 2, random.u32(6..12))).collect(),
            };
            for (left, top, width, height) in strokes.into_iter().filter(|_| number >= lost) {
                picture.fill(x + left, y + top, width, height, foreground);
            }
        }
        picture
    }
}

fn scenes() -> impl Strategy<Value = Scene> {
    (any::<Rgb>(), any::<u64>()).prop_map(|(ground, seed)| Scene { ground, seed })
}

fn percent(reference: &Picture, candidate: &Picture) -> f64 {
    score(reference, candidate, Settings::new(1)).score
}

#[test]
fn a_failure_is_subtle_only_if_the_strict_tests_found_all_of_it() {
    let page = |foreground: u8, blot: u8| {
        let mut picture = Picture::filled(SIZE.0, SIZE.1, [255; 3]);
        for (left, top) in (10..200).step_by(5).flat_map(|left| [(left, 20), (left, 50), (left, 80)]) {
            picture.fill(left, top + left % 3, 1, 9, [if top == 20 { foreground } else { 0 }; 3]);
        }
        picture.fill(100, 150, 20, 20, [blot; 3]);
        picture
    };
    for (foreground, blot, expected) in [(0, 255, (false, false)), (40, 255, (true, true)), (40, 0, (true, false))] {
        let scored = score(&page(0, 255), &page(foreground, blot), Settings::new(1));
        assert_eq!(
            (!scored.spots().is_empty(), scored.has_only_subtle_spots()),
            expected,
            "foreground {foreground}, blot {blot}"
        );
    }
}

#[test]
fn a_cut_corner_of_a_wide_box_is_not_taken_for_a_shift() {
    let page = |cut: i32| {
        let mut picture = Picture::filled(SIZE.0, SIZE.1 + 80, [255; 3]);
        picture.paste(&Scene { ground: [255; 3], seed: 1 }.picture(0, 0), 0, 0);
        picture.fill(30, 220, 200, 40, [216, 142, 118]);
        for (row, length) in (220..).zip([4, 2, 1, 1, 1]) {
            picture.fill(30, row, (length * cut) as u32, 1, [255; 3]);
        }
        picture
    };
    assert_eq!(score(&page(0), &page(1), Settings::new(1)).spots().len(), 1);
}

#[test]
fn a_faint_tint_is_a_spot_only_over_a_large_area() {
    for (side, is_spot) in [(60, false), (160, true)] {
        let mut tinted = Picture::filled(SIZE.0, SIZE.1, [255; 3]);
        tinted.fill(20, 20, side, side, [249; 3]);
        let scored = score(&Picture::filled(SIZE.0, SIZE.1, [255; 3]), &tinted, Settings::new(1));
        assert_eq!(!scored.spots().is_empty(), is_spot, "side {side}");
    }
}

#[test]
fn the_costliest_patch_comes_first() {
    let mut blotted = Picture::filled(SIZE.0, SIZE.1, [255; 3]);
    blotted.fill(20, 20, 10, 10, [0; 3]);
    blotted.fill(120, 20, 30, 10, [0; 3]);
    let scored = score(&Picture::filled(SIZE.0, SIZE.1, [255; 3]), &blotted, Settings::new(1));
    assert_eq!(scored.patches.iter().map(|patch| patch.rect.x).collect::<Vec<_>>(), [120, 20]);
}

#[test]
fn a_line_may_be_shifted_into_the_last_row_but_not_lost() {
    let page = |last_rows: [u8; 2]| {
        let mut picture = Scene { ground: [255; 3], seed: 1 }.picture(0, 0);
        (SIZE.1 as i32 - 2..).zip(last_rows).for_each(|(y, grey)| picture.fill(0, y, SIZE.0, 1, [grey; 3]));
        picture
    };
    for (last_rows, passes) in [([255, 150], true), ([202, 195], true), ([255, 240], false)] {
        assert_eq!(percent(&page([150, 240]), &page(last_rows)) == 0.0, passes, "{last_rows:?}");
    }
}

/// Every set of vector instructions that this processor has.
fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let between = [best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
    #[cfg(not(target_arch = "x86_64"))]
    let between = [None];
    [Level::baseline(), best].into_iter().chain(between.into_iter().flatten()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_picture_against_itself_is_0(scene in scenes(), shift in 0..4u32) {
        let picture = scene.picture(0, 0);
        prop_assert_eq!(score(&picture, &picture, Settings::new(shift)).score, 0.0);
        prop_assert_eq!(score(&picture, &picture, Settings::exact()).score, 0.0);
    }

    #[test]
    fn nothing_forgiven_finds_any_one_pixel(scene in scenes(), x in 0..SIZE.0 as i32, y in 0..SIZE.1 as i32) {
        let (reference, mut candidate) = (scene.picture(0, 0), scene.picture(0, 0));
        candidate.fill(x, y, 1, 1, reference.pixel(x, y).map(|channel| channel ^ 1));
        let spots = score(&reference, &candidate, Settings::exact()).spots();
        prop_assert_eq!(spots, [crate::result::Rect { x, y, width: 1, height: 1 }]);
    }

    #[test]
    fn a_shift_of_one_pixel_is_0(scene in scenes(), dx in -1..=1, dy in -1..=1) {
        let picture = scene.picture(0, 0);
        prop_assert_eq!(percent(&picture, &picture.crop(dx, dy, SIZE.0, SIZE.1)), 0.0);
    }

    #[test]
    fn a_shift_of_one_pixel_is_0_where_things_touch_the_edges(scene in scenes(), dx in -1..=1, dy in -1..=1) {
        let cut = |dx, dy| scene.picture(0, 0).crop(17 + dx, 17 + dy, 5 * PITCH + 5, 3 * PITCH + 3);
        prop_assert!(score(&cut(0, 0), &cut(dx, dy), Settings::new(1)).spots().is_empty());
    }

    #[test]
    fn a_smaller_push_scores_lower(scene in scenes(), row in 1..4u32) {
        let (reference, cut) = (scene.picture(0, 0), BORDER + row * PITCH - 6);
        let pushed = |by: u32| {
            let mut candidate = reference.crop(0, -(by as i32), SIZE.0, SIZE.1 + by);
            candidate.fill(0, 0, SIZE.0, cut + by, scene.ground);
            candidate.paste(&reference.crop(0, 0, SIZE.0, cut), 0, 0);
            percent(&reference, &candidate)
        };
        let scores = [0, 3, 8, 20, 60].map(pushed);
        prop_assert!(scores.is_sorted_by(|a, b| a < b), "{scores:?}");
    }

    #[test]
    fn any_sizes_give_a_percentage(sizes in [(1..40u32, 1..40u32), (1..40u32, 1..40u32)], seed in any::<u64>(), shift in 0..=8u32) {
        let mut random = fastrand::Rng::with_seed(seed);
        let [reference, candidate] = sizes.map(|(width, height)| {
            Picture::from_rgb(width, height, (0..width * height * 3).map(|_| random.u8(..)).collect()).unwrap()
        });
        let score = score(&reference, &candidate, Settings::new(shift)).score;
        prop_assert!((0.0..=100.0).contains(&score));
    }
}

// These score many pairs for each case.
proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn losing_more_never_lowers_the_score(scene in scenes()) {
        let scores: Vec<f64> = (0..=12).map(|lost| percent(&scene.picture(0, 0), &scene.picture(0, lost))).collect();
        prop_assert!(scores.is_sorted() && scores[12] > 99.0, "{scores:?}");
    }

    #[test]
    fn painting_over_more_never_lowers_the_score(scene in scenes(), paint in any::<Rgb>()) {
        let reference = scene.picture(0, 0);
        let painted = |width| {
            let mut candidate = reference.clone();
            candidate.fill(0, 0, width, SIZE.1, paint);
            percent(&reference, &candidate)
        };
        let scores: Vec<f64> = (0..=SIZE.0).step_by(40).map(painted).collect();
        prop_assert!(scores.is_sorted(), "{scores:?}");
    }

    #[test]
    fn added_margin_changes_nothing(scene in scenes(), margin in 1..300u32, lost in 1..12usize) {
        let at = |margin| percent(&scene.picture(margin, 0), &scene.picture(margin, lost));
        prop_assert!(at(0) > 0.0);
        prop_assert!((at(0) - at(margin)).abs() < 1e-9, "{} without margin, {} with", at(0), at(margin));
    }

    #[test]
    fn every_vector_path_and_thread_count_gives_the_same(scene in scenes(), lost in 0..6usize, drop in 0..20) {
        let (reference, whole) = (scene.picture(40, 0), scene.picture(40, lost));
        let candidate = whole.resized(2 * whole.width(), 2 * whole.height()).crop(1, -2 * drop, 2 * whole.width(), 2 * whole.height());
        let candidate = candidate.resized(whole.width(), whole.height());
        let wanted = score(&reference, &candidate, Settings::new(1));
        for (level, threads) in levels().into_iter().zip([1, 2, 3, 8]) {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(move |_| FORCED.set(Some(level)));
            let got = pool.build().unwrap().install(|| score(&reference, &candidate, Settings::new(1)));
            prop_assert_eq!((got.score, got.spots()), (wanted.score, wanted.spots()));
            prop_assert!(got.mask == wanted.mask && got.content == wanted.content);
        }
    }
}
