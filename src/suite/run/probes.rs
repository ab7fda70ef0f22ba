//! Chooses probes, which are extra widths that a builder cannot know in advance, and finds the ranges that fail.

use std::collections::{BTreeMap, BTreeSet};

use fidelis_core::result::{Verdict, View};

use crate::result::run::Span;

/// How many widths are picked by the candidate's hash, so that every edit brings new ones.
const HASHED_PROBES: usize = 3;

/// The most breakpoints of one page that are probed. A page with more fails the CSS gate, and would take minutes.
const MAX_BREAKPOINTS: usize = 48;

/// How many edges of failing ranges are searched for. Two ranges show what is wrong, and each edge costs renders.
const MAX_EDGES: usize = 4;

/// How many widths are tried in each step of that search. With three, the 47 pixels between two default widths take
/// three steps.
const WIDTHS_PER_STEP: u32 = 3;

/// The widths to add to the ascending `fixed` ones: both sides of every breakpoint, one inside every range between them,
/// and a few that follow from `hash`. Each breakpoint is the first width of a new range. None of `held` is among them.
pub(super) fn choose(fixed: &[u32], breakpoints: [&[u32]; 2], hash: &str, held: &[u32]) -> Vec<u32> {
    let (Some(&from), Some(&to)) = (fixed.first(), fixed.last()) else { return Vec::new() };
    let inside = |points: &[u32]| {
        Vec::from_iter(points.iter().copied().filter(|&at| from < at && at <= to).take(MAX_BREAKPOINTS))
    };
    let starts: BTreeSet<u32> = breakpoints.into_iter().flat_map(inside).chain([from, to + 1]).collect();
    let starts = Vec::from_iter(starts);
    let mut widths = BTreeSet::new();
    for range in starts.windows(2) {
        let free = || (range[0]..range[1]).filter(|width| !held.contains(width));
        widths.extend(free().next().into_iter().chain(free().next_back()));
        if !fixed.iter().any(|width| (range[0] + 1..range[1] - 1).contains(width)) {
            widths.extend(free().nth(free().count() / 2));
        }
    }
    // Sort before removing the held-back widths, so that the choice gives away as little about them as possible.
    let mut rest: Vec<u32> = (from..to).filter(|width| !fixed.contains(width) && !widths.contains(width)).collect();
    rest.sort_by_cached_key(|width| *blake3::hash(format!("{hash} {width}").as_bytes()).as_bytes());
    widths.extend(rest.into_iter().filter(|width| !held.contains(width)).take(HASHED_PROBES));
    widths.into_iter().filter(|width| !fixed.contains(width)).collect()
}

/// The ranges in which `views` fail. Where an edge lies between two of them, `measure` is asked about widths in between.
pub(super) fn failing(views: &[View], held: &[u32], measure: impl Fn(Vec<u32>) -> Vec<View>) -> Vec<Span> {
    let verdicts = |views: &[View]| {
        let measured = views.iter().filter(|view| view.verdict != Verdict::Error);
        Vec::from_iter(measured.map(|view| (view.width, view.verdict == Verdict::Fail)))
    };
    let mut fails = BTreeMap::from_iter(verdicts(views));
    let mut open = edges(&fails, held);
    open.truncate(MAX_EDGES);
    while !open.is_empty() {
        let found = verdicts(&measure(open.iter().flat_map(|gap| cuts(gap)).collect()));
        let known = fails.len();
        fails.extend(found);
        let is_sought = |gap: &Vec<u32>| fails.len() > known && open.iter().any(|earlier| earlier.contains(&gap[0]));
        open = edges(&fails, held).into_iter().filter(is_sought).take(MAX_EDGES).collect();
    }
    let fails = Vec::from_iter(fails);
    let runs = fails.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1);
    runs.map(|run| Span { from: run[0].0, to: run[run.len() - 1].0 }).collect()
}

/// For each change of verdict, the widths within it that are yet to be measured.
fn edges(fails: &BTreeMap<u32, bool>, held: &[u32]) -> Vec<Vec<u32>> {
    let changes = fails.iter().zip(fails.iter().skip(1)).filter(|(a, b)| a.1 != b.1);
    let gaps = changes.map(|(a, b)| Vec::from_iter((a.0 + 1..*b.0).filter(|width| !held.contains(width))));
    gaps.filter(|gap| !gap.is_empty()).collect()
}

fn cuts(gap: &[u32]) -> BTreeSet<u32> {
    (1..=WIDTHS_PER_STEP).map(|cut| gap[gap.len() * cut as usize / (WIDTHS_PER_STEP as usize + 1)]).collect()
}

/// The ranges between the widths of `views`.
pub(super) fn unverified(views: &[View]) -> Vec<Span> {
    let widths = BTreeSet::from_iter(views.iter().map(|view| view.width));
    let gaps = widths.iter().zip(widths.iter().skip(1)).filter(|(a, b)| **b > **a + 1);
    gaps.map(|(a, b)| Span { from: a + 1, to: b - 1 }).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn views(widths: &[u32], wrong: Span) -> Vec<View> {
        let verdict = |width| Verdict::of(!(wrong.from..=wrong.to).contains(&width));
        widths.iter().map(|&width| View { width, verdict: verdict(width), ..View::default() }).collect()
    }

    #[test]
    fn a_narrow_range_gets_both_its_edges_and_its_middle() {
        let widths = choose(&[400, 800, 1200], [&[], &[700, 709, 5000]], "hash", &[]);
        assert!([699, 700, 704, 708, 709].iter().all(|width| widths.contains(width)), "{widths:?}");
        assert_eq!(widths.len(), 6 + HASHED_PROBES);
        assert_ne!(widths, choose(&[400, 800, 1200], [&[], &[700, 709]], "other", &[]));
        assert_eq!(choose(&[400], [&[400], &[300]], "hash", &[]), [0; 0]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn probes_stay_in_range_and_off_the_held_back_widths(
            points in prop::collection::vec(290..350u32, 0..8),
            held in prop::collection::vec(301..340u32, 0..8),
        ) {
            let widths = choose(&[300, 340], [&points, &[]], "hash", &held);
            prop_assert!(widths.iter().all(|width| (301..340).contains(width) && !held.contains(width)));
            let mut sides = points.iter().flat_map(|&at| [at - 1, at]).filter(|side| (301..340).contains(side));
            prop_assert!(sides.all(|side| widths.contains(&side) || held.contains(&side)));
        }

        #[test]
        fn the_edges_of_a_range_are_found_to_the_pixel(from in 320..=800u32, to in 800..=1600u32) {
            let wrong = Span { from, to };
            let found = failing(&views(&[320, 800, 1600], wrong), &[], |widths| views(&widths, wrong));
            prop_assert_eq!(found, [wrong]);
        }
    }
}
