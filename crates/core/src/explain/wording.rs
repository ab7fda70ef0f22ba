//! Findings in words: values, not adjectives.

use super::page::{self, shorten};
use super::pending_finding::PendingFinding;
use super::scene::Scene;
use crate::css::hex;
use crate::layout::Element;
use crate::result::{FindingKind, Rect};

/// A finding in one line. `tells_height` adds the page's height to a shift, which is wanted once.
pub(super) fn message(scene: &Scene, pending: &PendingFinding, tells_height: bool) -> String {
    let rect = pending.rect;
    let place = format!("the {}x{} area at {},{}", rect.width, rect.height, rect.x, rect.y);
    let name = scene.page.as_ref().zip(pending.element).map(|(page, index)| page.name(index));
    let subject = name.as_ref().unwrap_or(&place);
    let (expected, actual) = pending.values.clone().unwrap_or_default();
    let mut text = match (pending.kind, &pending.remark) {
        (FindingKind::Resized, Some(remark)) => remark.clone(),
        (_, Some(remark)) => format!("{subject} {remark}"),
        (FindingKind::Moved, _) if pending.push != 0 => {
            format!("everything from {} down is {}", name.unwrap_or(format!("y={}", rect.y)), offset(pending.offset))
        }
        (FindingKind::Moved, _) => format!("{subject} is {}", offset(pending.offset)),
        (FindingKind::Resized, _) if expected.is_empty() => format!("{subject} is {}", growth(pending.growth)),
        (FindingKind::Resized, _) => format!("{subject} is {}: {actual}, expected {expected}", growth(pending.growth)),
        (FindingKind::Color, _) => format!("{subject} is {actual}, expected {expected}"),
        (FindingKind::Missing, _) => missing(scene, pending, &expected),
        (FindingKind::Extra, _) if name.is_some() => {
            format!("{subject} shows something in {place} that the reference lacks")
        }
        (FindingKind::Extra, _) => format!("{place} shows something that the reference lacks"),
        _ if name.is_some() => format!("{subject} differs in {place}"),
        _ => format!("{place} differs"),
    };
    if pending.others > 0 {
        text += &format!(" (and {} more like it)", pending.others);
    }
    if pending.push != 0 && pending.kind != FindingKind::Moved {
        text += &format!("; all below it is {}", offset((0, pending.push)));
    }
    if tells_height {
        text += &format!("; page is {}px, expected {}", scene.candidate.height(), scene.reference.height());
    }
    text
}

fn missing(scene: &Scene, pending: &PendingFinding, expected: &str) -> String {
    let Rect { x, y, width, height } = pending.rect;
    let thing = if expected.is_empty() { "something" } else { expected };
    match scene.page.as_ref().zip(pending.element) {
        // An element that still shows its text has only lost its border or its background.
        Some((page, index))
            if page::overlap(page.rect(index), pending.rect) > 0.5
                && page.subtree(index).any(|inner| !page.own[inner].is_empty()) =>
        {
            format!("{} lacks a border or background of {width}x{height} at {x},{y}", page.name(index))
        }
        Some((page, index)) if page::overlap(page.rect(index), pending.rect) > 0.5 => {
            format!("{} is missing: nothing shows in its {width}x{height} at {x},{y}", page.name(index))
        }
        Some((page, index)) if !page.elements[index].is_root() => {
            format!("{thing} of {width}x{height} is missing at {x},{y}, in {}", page.name(index))
        }
        _ if scene.candidate.is_flat() => {
            let color = match scene.candidate.pixel(0, 0) {
                [0, 0, 0] => "black".into(),
                [255, 255, 255] => "white".into(),
                color => hex(color),
            };
            format!("the whole view is {color}; all content is missing")
        }
        _ => format!("{thing} of {width}x{height} is missing at {x},{y}"),
    }
}

pub(super) fn offset((dx, dy): (i32, i32)) -> String {
    amounts([(dx, "too far left", "too far right"), (dy, "too high", "too low")])
}

fn growth((dw, dh): (i32, i32)) -> String {
    amounts([(dw, "too narrow", "too wide"), (dh, "too short", "too tall")])
}

fn amounts(amounts: [(i32, &str, &str); 2]) -> String {
    let said = amounts
        .iter()
        .filter(|amount| amount.0 != 0)
        .map(|&(by, less, more)| format!("{}px {}", by.abs(), if by < 0 { less } else { more }));
    Some(said.collect::<Vec<_>>().join(" and "))
        .filter(|said| !said.is_empty())
        .unwrap_or("out of step with what is around it".into())
}

/// `5% too narrow`, for a candidate's width over the reference's, unless that rounds to nothing.
pub(super) fn text_width(ratio: f32) -> Option<String> {
    let percent = ((ratio - 1.0) * 100.0).round();
    (percent.is_finite() && percent != 0.0)
        .then(|| format!("{}% too {}", percent.abs(), if percent < 0.0 { "narrow" } else { "wide" }))
}

/// Points at the word of an element that lies about where `area` starts.
pub(super) fn other_words(element: Option<&Element>, area: Rect) -> String {
    let line = element.and_then(|element| element.lines.iter().find(|line| line.bounds.rect().overlaps(area)));
    let word = line.and_then(|line| {
        let along = (area.x as f32 + area.width.min(8) as f32 / 2.0 - line.bounds.x) / line.bounds.width;
        let mut left = along.clamp(0.0, 1.0) * line.text.chars().count() as f32;
        line.text.split(' ').find(|word| {
            left -= word.chars().count() as f32 + 1.0;
            left < 0.0 && !word.is_empty()
        })
    });
    word.map_or("has other text".into(), |word| format!("has other text at or near \"{}\"", shorten(word)))
}

/// Says where a line breaks, and where it would if it held `words` words.
pub(super) fn other_break(element: Option<&Element>, line: usize, words: usize) -> String {
    let lines = element.and_then(|element| element.lines.get(line..)).unwrap_or_default();
    let actual = lines.first().and_then(|line| line.text.split_whitespace().next_back());
    let expected = lines.iter().flat_map(|line| line.text.split_whitespace()).nth(words.saturating_sub(1));
    match actual.zip(expected) {
        Some((actual, expected)) => {
            format!("breaks line {} after \"{}\", expected after \"{}\"", line + 1, shorten(actual), shorten(expected))
        }
        None => format!("breaks line {} after another word", line + 1),
    }
}

/// Both texts from two words before they first differ.
pub(super) fn changed_words(expected: &[&str], actual: &[&str]) -> (String, String) {
    let start = expected.iter().zip(actual).take_while(|(a, b)| a == b).count().saturating_sub(2);
    let from = |words: &[&str]| format!("{}{}", if start > 0 { "..." } else { "" }, shorten(&words[start..].join(" ")));
    (from(expected), from(actual))
}
