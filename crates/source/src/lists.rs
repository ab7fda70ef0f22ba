//! Lists of widths and of pages, as people write them.

use std::ops::RangeInclusive;

/// The number of widths in a range that names none.
const DEFAULT_COUNT: u32 = 28;

/// `count` widths spread evenly from `first` to `last`, or every one if there are fewer.
pub fn spread(first: u32, last: u32, count: u32) -> Vec<u32> {
    let span = u64::from(last.saturating_sub(first));
    let steps = u64::from(count.saturating_sub(1)).min(span);
    (0..=steps).map(|step| first + ((span * step + steps / 2) / steps.max(1)) as u32).collect()
}

/// Reads `390,1280`, `320..1600:28` or a mix of both into rising widths.
pub fn parse_widths(text: &str) -> Result<Vec<u32>, String> {
    let item = |item: &str| {
        let number =
            |text: &str| text.trim().trim_end_matches("px").parse::<u16>().ok().filter(|&n| n > 0).map(u32::from);
        let Some((first, rest)) = item.split_once("..") else { return Some(vec![number(item)?]) };
        let (last, count) = match rest.split_once(':') {
            Some((last, count)) => (number(last)?, number(count)?),
            None => (number(rest)?, DEFAULT_COUNT),
        };
        number(first)
            .filter(|&first| first == last || first < last && count > 1)
            .map(|first| spread(first, last, count))
    };
    let mut widths =
        items(text, item).ok_or(format!("{text:?} is no list of widths; write 390,1280 or 320..1600:28"))?.concat();
    widths.sort_unstable();
    widths.dedup();
    Ok(widths)
}

/// Reads `1,3-5,9-` into ranges of page numbers.
pub fn parse_pages(text: &str) -> Result<Vec<RangeInclusive<u32>>, String> {
    let item = |item: &str| {
        let (first, last) = item.split_once("..").or(item.split_once('-')).unwrap_or((item, item));
        let last = if last.trim().is_empty() { u32::MAX } else { last.trim().parse().ok()? };
        first.trim().parse().ok().filter(|first| (1..=last).contains(first)).map(|first| first..=last)
    };
    items(text, item).ok_or(format!("{text:?} is no list of pages; write 2 or 1,3-5,9-"))
}

/// Each comma-separated item as `read` takes it; nothing if it refuses one, or if there are none.
fn items<T>(text: &str, read: impl Fn(&str) -> Option<T>) -> Option<Vec<T>> {
    let items: Vec<T> = text.split(',').filter(|item| !item.trim().is_empty()).map(read).collect::<Option<_>>()?;
    (!items.is_empty()).then_some(items)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn widths_are_read_as_written() {
        assert_eq!(parse_widths("1280, 390px,390,"), Ok(vec![390, 1280]));
        assert_eq!(parse_widths("100..200:3,50"), Ok(vec![50, 100, 150, 200]));
        assert_eq!(parse_widths("7..9:50"), Ok(vec![7, 8, 9]));
        let spread = parse_widths("320..1600:28").unwrap();
        assert_eq!((spread.len(), spread[0], spread[27]), (28, 320, 1600));
        for wrong in ["", "0", "-3", "wide", "900..300:4", "300..900:1", "300..900:0", "99999999999", "3.5"] {
            assert!(parse_widths(wrong).is_err(), "{wrong}");
        }
    }

    #[test]
    fn pages_are_read_as_written() {
        assert_eq!(parse_pages("2, 4-5,7..8,9-"), Ok(vec![2..=2, 4..=5, 7..=8, 9..=u32::MAX]));
        for wrong in ["", "0", "5-2", "-", "one"] {
            assert!(parse_pages(wrong).is_err(), "{wrong}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_gives_rising_lists_or_an_error(text in "[0-9]{0,4}([.,: -]{1,2}[0-9]{0,4}){0,4}") {
            prop_assert!(parse_widths(&text).iter().all(|widths| widths[0] > 0 && widths.is_sorted_by(|a, b| a < b)));
            prop_assert!(parse_pages(&text).iter().flatten().all(|range| !range.is_empty() && !range.contains(&0)));
        }
    }
}
