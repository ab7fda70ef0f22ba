//! Says what is in the area of a finding that came from the pixels: which words, picture, element or layer.

use super::pairing::quote;
use super::styles;
use crate::content::{Content, Graphic, Word};
use crate::explain::page::overlap;
use crate::result::{Finding, FindingKind, Rect};

/// A finding is about words that span this much of its area, and about a graphic that overlaps it this much.
const MOSTLY_TEXT: f64 = 0.4;
const SAME_GRAPHIC: f64 = 0.3;

/// Up to this thickness in pixels, a shape is a line.
const LINE: u32 = 3;

/// Rewords the findings, and gives each its group. `contents` has the reference's and the candidate's.
pub fn name_findings(findings: &mut [Finding], contents: [Option<&Content>; 2]) {
    for finding in findings {
        let areas = [finding.home, finding.rect];
        let words = [0, 1].map(|side| contents[side].map_or(Vec::new(), |content| words_in(content, areas[side])));
        let graphic = [0, 1].into_iter().find_map(|side| graphic_at(&contents[side]?.graphics, areas[side]));
        let is_whole_graphic =
            graphic.is_some_and(|graphic| areas.iter().any(|&area| overlap(graphic.rect, area) > 0.8));
        let own = usize::from(finding.kind == FindingKind::Extra);
        let has_text = !words[own].is_empty() || finding.kind != FindingKind::Missing && !words[1].is_empty();
        if has_text && !is_whole_graphic { name_text(finding, &words) } else { name_graphic(finding, graphic) }
    }
}

/// The words that make up an area, or that it lies in.
fn words_in(content: &Content, area: Rect) -> Vec<&Word> {
    let is_inside = |word: &&Word| 2 * word.rect.intersection(area).area() > word.rect.area().min(area.area());
    let words: Vec<&Word> = content.words.iter().filter(is_inside).collect();
    let span = words.iter().fold(Rect::default(), |span, word| span.union(word.rect)).intersection(area);
    if span.area() as f64 >= MOSTLY_TEXT * area.area() as f64 { words } else { Vec::new() }
}

/// The graphic that fits an area best, or else the smallest named one or picture around it.
fn graphic_at(graphics: &[Graphic], area: Rect) -> Option<&Graphic> {
    let fitting =
        graphics.iter().map(|graphic| (overlap(graphic.rect, area), graphic)).filter(|fit| fit.0 > SAME_GRAPHIC);
    let is_around = |graphic: &&Graphic| {
        (graphic.is_picture || !graphic.name.is_empty()) && graphic.rect.grown(2, 2).contains(area)
    };
    let best = fitting.rev().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, graphic)| graphic);
    best.or_else(|| graphics.iter().filter(is_around).min_by_key(|graphic| graphic.rect.area()))
}

fn name_text(finding: &mut Finding, words: &[Vec<&Word>; 2]) {
    let quotes = words.each_ref().map(|words| quote(words.iter().copied()));
    let subject = &quotes[usize::from(words[0].is_empty() || finding.kind == FindingKind::Extra)];
    finding.group = Some(format!("text is {}", predicate(finding.kind)));
    let is_about_letters = matches!(finding.kind, FindingKind::Font | FindingKind::Text | FindingKind::Changed);
    let first_words = words[0].first().zip(words[1].first()).filter(|_| is_about_letters);
    let [expected, actual] = words.each_ref().map(|words| crate::content::text_of(words.iter().copied()));
    let style =
        first_words.and_then(|(own, other)| styles::differences(&own.style, &other.style, 0.0).into_iter().next());
    if first_words.is_some() && !expected.to_lowercase().contains(&actual.to_lowercase()) && !actual.contains(&expected)
    {
        finding.message = format!("the text is {}, expected {}", quotes[1], quotes[0]);
        (finding.kind, finding.group) = (FindingKind::Text, Some("text is changed".into()));
        (finding.expected, finding.actual) = (Some(expected), Some(actual));
    } else if let Some((kind, group, [expected, actual])) = style {
        finding.message = format!("{subject} is in {actual}, expected {expected}");
        (finding.kind, finding.group, finding.expected, finding.actual) =
            (kind, Some(group), Some(expected), Some(actual));
    } else {
        reword(finding, &format!("the text {subject}"));
    }
}

fn name_graphic(finding: &mut Finding, graphic: Option<&Graphic>) {
    let noun = match graphic {
        Some(graphic) if graphic.is_picture => "picture",
        _ if finding.home.width.min(finding.home.height) <= LINE => "line",
        _ => "shape",
    };
    finding.group = Some(format!("{noun}s are {}", predicate(finding.kind)));
    match graphic.map(|graphic| &graphic.name) {
        Some(name) if !name.is_empty() => reword(finding, name),
        _ if graphic.is_some() || noun == "line" => reword(finding, &format!("the {noun}")),
        _ => {}
    }
}

/// Names a finding in pictures that have no text.
pub(super) fn name_without_text(finding: &mut Finding, graphics: &[Vec<Graphic>; 2]) {
    if matches!(finding.kind, FindingKind::Font | FindingKind::Text) {
        let Rect { x, y, width, height } = finding.rect;
        (finding.kind, finding.expected, finding.actual) = (FindingKind::Changed, None, None);
        finding.message = format!("the {width}x{height} area at {x},{y} differs");
    }
    if finding.message.starts_with("the whole view") {
        let Rect { x, y, width, height } = finding.home;
        finding.message = format!("something of {width}x{height} is missing at {x},{y}");
    }
    let mut sides = [graphic_at(&graphics[0], finding.home), graphic_at(&graphics[1], finding.rect)];
    if finding.kind == FindingKind::Extra {
        sides.reverse();
    }
    name_graphic(finding, sides[0].or(sides[1]));
}

fn predicate(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::Moved => "out of place",
        FindingKind::Resized => "of another size",
        FindingKind::Color => "in another colour",
        FindingKind::Missing => "missing",
        FindingKind::Extra => "added",
        FindingKind::Text => "changed",
        FindingKind::Font | FindingKind::Changed => "drawn otherwise",
    }
}

/// Puts a name where the message has only an area, or else after it.
fn reword(finding: &mut Finding, name: &str) {
    let Rect { width, height, .. } = finding.rect;
    let vague = [format!("the {width}x{height} area at"), format!("something of {width}x{height} is")];
    finding.message = match vague.iter().position(|words| finding.message.contains(words)) {
        _ if finding.onward && finding.kind == FindingKind::Moved => return,
        Some(0) => finding.message.replacen(&vague[0], &format!("{name} of {width}x{height} at"), 1),
        Some(_) => finding.message.replacen("something", name, 1),
        None => format!("{} ({name})", finding.message),
    };
}
