//! What holds for the distance of any pair.

use proptest::prelude::*;

use super::measure::measure;
use crate::correspondence;
use crate::picture::{Picture, Rgb};
use crate::scene::Scene;
use crate::score::{self, Settings};

/// Four lines of made-up words, without the first `lost` words, and `offset` from their place.
fn text(seed: u64, lost: usize, offset: (i32, i32), color: Rgb) -> Picture {
    let (mut picture, mut random) = (Picture::filled(420, 260, [255; 3]), fastrand::Rng::with_seed(seed));
    for word in 0..20 {
        let (left, top) = (20 + word % 5 * 64 + offset.0, 20 + word / 5 * 30 + offset.1);
        for letter in 0..random.i32(4..16) {
            let (rise, drop) = (random.i32(0..2) * 4, random.u32(0..2) * 3);
            if word as usize >= lost {
                picture.fill(left + 3 * letter, top - rise, 2, 8 + rise as u32 + drop, color);
            }
        }
    }
    picture
}

fn distance(reference: &Picture, candidate: &Picture) -> f64 {
    let (pictures, settings) = ([reference, candidate], Settings::new(1));
    let scored = score::score(reference, candidate, settings);
    measure(
        pictures,
        &correspondence::pair(pictures.map(|picture| Scene::new(picture, None, None)), &scored, settings),
        &scored,
    )
}

fn rises(seed: u64, candidates: impl IntoIterator<Item = Picture>) -> Result<(), TestCaseError> {
    let distances: Vec<f64> =
        candidates.into_iter().map(|candidate| distance(&text(seed, 0, (0, 0), [0; 3]), &candidate)).collect();
    prop_assert!(distances[0] == 0.0 && distances.is_sorted_by(|a, b| a < b), "{distances:?}");
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn it_rises_with_the_offset(seed in any::<u64>()) {
        rises(seed, [0, 3, 9, 27, 70].map(|by| text(seed, 0, (by, by), [0; 3])))?;
    }

    #[test]
    fn it_rises_with_the_error_in_colour(seed in any::<u64>()) {
        rises(seed, [0, 30, 70, 150].map(|grey| text(seed, 0, (0, 0), [grey; 3])))?;
    }

    #[test]
    fn it_rises_with_what_is_lost_up_to_100(seed in any::<u64>()) {
        rises(seed, [0, 1, 5, 12, 20].map(|lost| text(seed, lost, (0, 0), [0; 3])))?;
        prop_assert!(distance(&text(seed, 0, (0, 0), [0; 3]), &text(seed, 20, (0, 0), [0; 3])) > 99.0);
    }

    #[test]
    fn misplaced_words_are_closer_than_other_words(seed in any::<u64>()) {
        rises(seed, [text(seed, 0, (0, 0), [0; 3]), text(seed, 0, (40, 60), [0; 3]), text(!seed, 0, (0, 0), [0; 3])])?;
    }

    #[test]
    fn any_sizes_stay_in_range(sizes in [(1..90u32, 1..90u32), (1..90u32, 1..90u32)], seed in any::<u64>()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let [reference, candidate] = sizes.map(|(width, height)| {
            Picture::from_rgb(width, height, (0..width * height * 3).map(|_| random.u8(..)).collect()).unwrap()
        });
        prop_assert!((0.0..=100.0).contains(&distance(&reference, &candidate)));
    }
}
