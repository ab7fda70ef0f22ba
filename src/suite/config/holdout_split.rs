//! Splits a corpus into the cases that `check` sees and those that are held back.

/// Whether the case called `name` is among the `share` (from 0 to 1) that is held back.
///
/// Each name is hashed on its own, so adding or removing cases never changes which others are held back, and a larger
/// share only adds to the holdout. The drawback is that a small corpus meets the share only roughly.
pub(super) fn is_held_back(seed: u64, name: &str, share: f64) -> bool {
    let hash = blake3::Hasher::new().update(&seed.to_le_bytes()).update(name.as_bytes()).finalize();
    let [a, b, c, d, ..] = *hash.as_bytes();
    f64::from(u32::from_le_bytes([a, b, c, d])) < share * 2f64.powi(32)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn held_back(seed: u64, share: f64, count: usize) -> Vec<usize> {
        (0..count).filter(|number| is_held_back(seed, &format!("deck-{number}"), share)).collect()
    }

    #[test]
    fn the_share_is_met() {
        assert_eq!(held_back(1, 0.0, 1000).len(), 0);
        assert_eq!(held_back(1, 1.0, 1000).len(), 1000);
        for seed in 0..20 {
            assert!((150..250).contains(&held_back(seed, 0.2, 1000).len()), "seed {seed}");
        }
    }

    #[test]
    fn more_files_or_a_larger_share_move_no_case_out_of_the_holdout() {
        let before = held_back(1, 0.2, 100);
        assert!(held_back(1, 0.2, 1000).starts_with(&before));
        assert!(before.iter().all(|case| held_back(1, 0.3, 100).contains(case)));
        assert_ne!(held_back(2, 0.2, 100), before);
    }

    /// Users' holdouts depend on these values.
    #[test]
    fn the_split_is_the_same_in_every_release() {
        assert_eq!(held_back(1, 0.2, 30), [7, 9, 11, 13, 14, 19, 20, 21, 26]);
    }
}
