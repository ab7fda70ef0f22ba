//! Finds too many breakpoints, and ranges of widths too narrow to be part of a design.

use std::collections::BTreeMap;
use std::ops::Range;

use super::location::{LocatedMessage, Location};
use super::styles::{Query, Styles};

/// The breakpoints that come with Bootstrap, Tailwind, Bulma, Foundation and Material UI, used or not.
const FRAMEWORK_BREAKPOINTS: [&[u32]; 5] = [
    &[576, 768, 992, 1200, 1400],
    &[640, 768, 1024, 1280, 1536],
    &[768, 1024, 1216, 1408],
    &[640, 1024, 1200, 1440],
    &[600, 900, 1200, 1536],
];

/// The widths of common phones, which designers also use as breakpoints.
const PHONE_WIDTHS: &[u32] = &[375, 390, 414, 425];

/// How many breakpoints a reference is assumed to have when it is only screenshots: one each for phone, tablet and laptop.
const ASSUMED_BREAKPOINTS: usize = 3;

/// The narrowest allowed range applies in full from this width up. Small screens lie closer together, so below this
/// width it shrinks in proportion.
const FULL_LIMIT_WIDTH_PX: u32 = 1000;

/// Below this width the narrowest allowed range shrinks no further, or a range for one phone would pass.
const MIN_LIMIT_WIDTH_PX: u32 = 600;

/// Designers put breakpoints at multiples of this: 360, 400, 480, 600, 720, 960.
const ROUND_STEP_PX: u32 = 40;

/// How many breakpoints a message lists, so that it stays one line.
const MAX_LISTED_BREAKPOINTS: usize = 8;

/// Reports a page with more than `extra` breakpoints beyond the number of the `reference`'s.
pub(super) fn too_many<'a>(styles: &Styles<'a>, reference: Option<&[u32]>, extra: u32) -> Vec<LocatedMessage<'a>> {
    let all = distinct(&styles.breakpoints());
    let beside = |framework: &[u32]| all.iter().copied().filter(|width| !is_among(*width, framework)).collect();
    let own: Vec<u32> = FRAMEWORK_BREAKPOINTS.into_iter().map(beside).min_by_key(Vec::len).unwrap_or_default();
    let expected = reference.map(|reference| distinct(reference).len());
    let allowed = expected.unwrap_or(ASSUMED_BREAKPOINTS).saturating_add(extra as usize);
    if own.len() <= allowed {
        return Vec::new();
    }
    let extra_widths: Vec<u32> = own.into_iter().filter(|width| !is_among(*width, reference.unwrap_or(&[]))).collect();
    let mut listed: Vec<_> = extra_widths.iter().take(MAX_LISTED_BREAKPOINTS).map(u32::to_string).collect();
    listed.extend((extra_widths.len() > MAX_LISTED_BREAKPOINTS).then(|| "...".into()));
    let message = format!(
        "{} breakpoints{} ({}); keep at most {allowed} and let flex, grid and max-width do the rest",
        all.len(),
        expected.map(|count| format!(" where the reference has {count}")).unwrap_or_default(),
        listed.join(", "),
    );
    let first =
        styles.queries.iter().find(|query| query.widths.breakpoints().any(|width| extra_widths.contains(&width)));
    first.map(|query| LocatedMessage { location: query.location, message }).into_iter().collect()
}

/// Reports each range under `narrowest` that has styles of its own, unless the `reference` has a narrow one there too.
pub(super) fn too_narrow<'a>(styles: &Styles<'a>, reference: &[u32], narrowest: u32) -> Vec<LocatedMessage<'a>> {
    let is_narrow = |range: &Range<u32>| {
        let scale = range.start.clamp(MIN_LIMIT_WIDTH_PX, FULL_LIMIT_WIDTH_PX);
        range.end - range.start < narrowest.saturating_mul(scale) / FULL_LIMIT_WIDTH_PX
    };
    let excused: Vec<_> = between(reference).filter(is_narrow).collect();
    let is_excused = |range: &Range<u32>| {
        // A range of one pixel in the reference excuses only that same range.
        let is_alike = |other: &Range<u32>| other.len() > 1 || other == range;
        excused.iter().any(|other| other.start < range.end && range.start < other.end && is_alike(other))
    };
    let mut found = BTreeMap::new();
    for (range, location) in within_queries(styles).chain(between_queries(styles)) {
        if is_narrow(&range) && !is_excused(&range) {
            found.entry((range.start, range.end - 1)).or_insert(location);
        }
    }
    let report = |((from, to), location)| {
        let span = if from == to { format!("at {from}px") } else { format!("from {from} to {to}px") };
        LocatedMessage {
            location,
            message: format!("styles that hold only {span}; remove them and fix the rule for all widths"),
        }
    };
    found.into_iter().map(report).collect()
}

/// The ranges that one query bounds on both sides.
fn within_queries<'a>(styles: &Styles<'a>) -> impl Iterator<Item = (Range<u32>, Location<'a>)> {
    styles.queries.iter().flat_map(|query| {
        let breakpoints: Vec<_> = query.widths.breakpoints().collect();
        between(&breakpoints).map(|range| (range, query.location)).collect::<Vec<_>>()
    })
}

/// The ranges between two queries that set the same property of the same selector.
fn between_queries<'a>(styles: &Styles<'a>) -> Vec<(Range<u32>, Location<'a>)> {
    let mut switches: BTreeMap<_, BTreeMap<u32, &Query>> = BTreeMap::new();
    for declaration in &styles.declarations {
        let Some(query) = declaration.query.map(|index| &styles.queries[index]) else { continue };
        let key = (declaration.location.file, &declaration.selector, &declaration.property);
        switches.entry(key).or_default().extend(query.widths.breakpoints().map(|width| (width, query)));
    }
    let mut ranges = Vec::new();
    for switches in switches.values() {
        for ((&from, lower), (&to, upper)) in switches.iter().zip(switches.iter().skip(1)) {
            // As in `max-width: 768px` beside `min-width: 768px`: careless, and not aimed at that width.
            let is_off_by_one = to - from == 1 && lower.widths.starts_at(from) != upper.widths.starts_at(to);
            let are_usual_steps = to - from > 1 && is_usual(from) && is_usual(to);
            if !is_off_by_one && !are_usual_steps {
                ranges.push((from..to, lower.location));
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
    width % ROUND_STEP_PX <= 1
        || FRAMEWORK_BREAKPOINTS.into_iter().chain([PHONE_WIDTHS]).any(|usual| is_among(width, usual))
}
