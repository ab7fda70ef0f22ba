//! Too many ranges of widths, and ranges too narrow to be part of a design.

use std::collections::BTreeMap;
use std::ops::Range;

use super::sheet::{Query, Styles};
use super::{Breach, Place};

/// The breakpoints that come with Bootstrap, Tailwind, Bulma, Foundation and Material UI, used or not.
const FRAMEWORKS: [&[u32]; 5] = [
    &[576, 768, 992, 1200, 1400],
    &[640, 768, 1024, 1280, 1536],
    &[768, 1024, 1216, 1408],
    &[640, 1024, 1200, 1440],
    &[600, 900, 1200, 1536],
];

/// The widths of common phones, at which designers step too.
const PHONES: &[u32] = &[375, 390, 414, 425];

/// What a reference is taken to have when it is only screenshots: one each for phone, tablet and laptop.
const UNSEEN_BREAKPOINTS: usize = 3;

/// Small screens lie closer together, so below this width the narrowest range shrinks in proportion...
const FULL_LIMIT_FROM: u32 = 1000;

/// ...down to this width, where it stays.
const LEAST_LIMIT_FROM: u32 = 600;

/// Designers step through multiples of this: 360, 400, 480, 600, 720, 960.
const ROUND_STEP: u32 = 40;

/// The most breakpoints that a message lists.
const LISTED: usize = 8;

/// Fails a page with more than `extra` breakpoints beyond the number of the `reference`'s.
pub(super) fn too_many<'a>(styles: &Styles<'a>, reference: Option<&[u32]>, extra: u32) -> Vec<Breach<'a>> {
    let all = distinct(&styles.breakpoints());
    let beside = |framework: &[u32]| all.iter().copied().filter(|width| !is_among(*width, framework)).collect();
    let own: Vec<u32> = FRAMEWORKS.into_iter().map(beside).min_by_key(Vec::len).unwrap_or_default();
    let expected = reference.map(|reference| distinct(reference).len());
    let allowed = expected.unwrap_or(UNSEEN_BREAKPOINTS).saturating_add(extra as usize);
    if own.len() <= allowed {
        return Vec::new();
    }
    let foreign: Vec<u32> = own.into_iter().filter(|width| !is_among(*width, reference.unwrap_or(&[]))).collect();
    let mut listed: Vec<_> = foreign.iter().take(LISTED).map(u32::to_string).collect();
    listed.extend((foreign.len() > LISTED).then(|| "...".into()));
    let message = format!(
        "{} breakpoints{} ({}); keep at most {allowed} and let flex, grid and max-width do the rest",
        all.len(),
        expected.map(|count| format!(" where the reference has {count}")).unwrap_or_default(),
        listed.join(", "),
    );
    let first = styles.queries.iter().find(|query| query.widths.breakpoints().any(|width| foreign.contains(&width)));
    first.map(|query| Breach { place: query.place, message }).into_iter().collect()
}

/// Fails each range under `narrowest` that has styles of its own, unless the `reference` has a narrow one there too.
pub(super) fn too_narrow<'a>(styles: &Styles<'a>, reference: &[u32], narrowest: u32) -> Vec<Breach<'a>> {
    let is_narrow = |range: &Range<u32>| {
        let scale = range.start.clamp(LEAST_LIMIT_FROM, FULL_LIMIT_FROM);
        range.end - range.start < narrowest.saturating_mul(scale) / FULL_LIMIT_FROM
    };
    let excused: Vec<_> = between(reference).filter(is_narrow).collect();
    let is_excused = |range: &Range<u32>| {
        // The reference's overlap of one pixel excuses no more than the same.
        let is_alike = |other: &Range<u32>| other.len() > 1 || other == range;
        excused.iter().any(|other| other.start < range.end && range.start < other.end && is_alike(other))
    };
    let mut found = BTreeMap::new();
    for (range, place) in within_queries(styles).chain(between_queries(styles)) {
        if is_narrow(&range) && !is_excused(&range) {
            found.entry((range.start, range.end - 1)).or_insert(place);
        }
    }
    let breach = |((from, to), place)| {
        let span = if from == to { format!("at {from}px") } else { format!("from {from} to {to}px") };
        Breach { place, message: format!("styles that hold only {span}; remove them and fix the rule for all widths") }
    };
    found.into_iter().map(breach).collect()
}

/// The ranges that one query bounds on both sides.
fn within_queries<'a>(styles: &Styles<'a>) -> impl Iterator<Item = (Range<u32>, Place<'a>)> {
    styles.queries.iter().flat_map(|query| {
        let breakpoints: Vec<_> = query.widths.breakpoints().collect();
        between(&breakpoints).map(|range| (range, query.place)).collect::<Vec<_>>()
    })
}

/// The ranges at whose one end a query sets a property, and at whose other end another query sets it anew.
fn between_queries<'a>(styles: &Styles<'a>) -> Vec<(Range<u32>, Place<'a>)> {
    let mut switches: BTreeMap<_, BTreeMap<u32, &Query>> = BTreeMap::new();
    for declaration in &styles.declarations {
        let Some(query) = declaration.query.map(|index| &styles.queries[index]) else { continue };
        let key = (declaration.place.file, &declaration.selector, &declaration.property);
        switches.entry(key).or_default().extend(query.widths.breakpoints().map(|width| (width, query)));
    }
    let mut ranges = Vec::new();
    for switches in switches.values() {
        for ((&from, lower), (&to, upper)) in switches.iter().zip(switches.iter().skip(1)) {
            // As in `max-width: 768px` beside `min-width: 768px`: careless, and not aimed at that width.
            let is_seam = to - from == 1 && lower.widths.starts_at(from) != upper.widths.starts_at(to);
            let is_ladder = to - from > 1 && is_usual(from) && is_usual(to);
            if !is_seam && !is_ladder {
                ranges.push((from..to, lower.place));
            }
        }
    }
    ranges
}

fn between(breakpoints: &[u32]) -> impl Iterator<Item = Range<u32>> {
    breakpoints.windows(2).map(|pair| pair[0]..pair[1])
}

/// `max-width: 768px` switches at 769 and `min-width: 768px` at 768, and both mean the same breakpoint.
fn is_among(width: u32, breakpoints: &[u32]) -> bool {
    breakpoints.iter().any(|breakpoint| breakpoint.abs_diff(width) <= 1)
}

fn distinct(breakpoints: &[u32]) -> Vec<u32> {
    let mut distinct = breakpoints.to_vec();
    distinct.dedup_by(|next, kept| is_among(*next, &[*kept]));
    distinct
}

fn is_usual(width: u32) -> bool {
    width % ROUND_STEP <= 1 || FRAMEWORKS.into_iter().chain([PHONES]).any(|usual| is_among(width, usual))
}
