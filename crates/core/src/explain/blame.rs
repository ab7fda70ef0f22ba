//! Where the reference is a page too, traces each finding to the properties that differ.

use std::collections::HashMap;

use super::element_matching::Matches;
use super::page::{self, Page};
use super::pending_finding::PendingFinding;
use super::style::StyleDifference;
use super::wording;
use crate::css::pixels;
use crate::css::properties::{Effect, effect, is_inherited};
use crate::layout::Element;
use crate::result::{Declaration, FindingKind, Rect};

/// How many suspects are looked up before giving up, and the most properties that one finding lists.
const MAX_SUSPECTS: usize = 12;
const MAX_PROPERTIES: usize = 4;

/// The overlap from which two boxes can be one thing.
const MIN_COVER: f64 = 0.3;

/// Gives the declaration that sets a property of one of the candidate's elements.
pub type Declarations<'a> = &'a mut dyn FnMut(&Element, &'static str) -> Option<Declaration>;

/// Asks for each declaration once.
pub(super) struct Lookup<'a> {
    ask: Declarations<'a>,
    known: HashMap<(usize, &'static str), Option<Declaration>>,
}

impl<'a> Lookup<'a> {
    pub(super) fn new(ask: Declarations<'a>) -> Self {
        Self { ask, known: HashMap::new() }
    }

    fn rule(&mut self, page: &Page, element: usize, name: &'static str) -> Option<Declaration> {
        self.known.entry((element, name)).or_insert_with(|| (self.ask)(&page.elements[element], name)).clone()
    }
}

pub(super) struct Pages<'a> {
    pub original: &'a Page<'a>,
    pub page: &'a Page<'a>,
    pub matches: Matches,
}

impl Pages<'_> {
    /// Adds to what the pixels show what the two layouts say, where they say anything.
    pub(super) fn blame(&self, pending: &mut PendingFinding, lookup: &mut Lookup) {
        if let Some((index, partner)) = self.pair_of(pending) {
            pending.slack = self.page.rect(index).height.abs_diff(self.original.rect(partner).height) + 2;
        }
        if self.words_differ(pending) {
            return;
        }
        let mut suspects: Vec<(f64, &StyleDifference)> = self
            .matches
            .differences
            .iter()
            .filter_map(|fault| Some((self.unlikelihood(pending, fault)?, fault)))
            .collect();
        suspects.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut confirmed = suspects.iter().take(MAX_SUSPECTS).filter_map(|(_, fault)| self.confirm(fault, lookup));
        let Some(first) = confirmed.next() else { return self.name_the_missing(pending) };
        let (element, kind) = (first.element, effect(first.name));
        let is_along = |fix: &StyleDifference| {
            fix.element == element && (effect(fix.name) == Effect::Paint) == (kind == Effect::Paint)
        };
        pending.differences = [first].into_iter().chain(confirmed.filter(is_along)).take(MAX_PROPERTIES).collect();
        if !pending.is_effect() {
            self.describe(pending);
        }
    }

    /// A finding's element, and its partner in the reference.
    fn pair_of(&self, pending: &PendingFinding) -> Option<(usize, usize)> {
        pending.element.and_then(|index| Some((index, self.matches.of[index]?)))
    }

    /// Describes the finding as a change of words, if it is one.
    fn words_differ(&self, pending: &mut PendingFinding) -> bool {
        let Some((index, partner)) = self.pair_of(pending) else { return false };
        let (reference, candidate) = (&self.original.elements[partner], &self.page.elements[index]);
        let (expected, actual) = (page::words(reference), page::words(candidate));
        let is_cased = reference.style("text-transform") != candidate.style("text-transform");
        let is_on_text = page::text_bounds(candidate).grown(48, 8).overlaps(pending.rect);
        if pending.is_effect() || expected.concat() == actual.concat() || is_cased || !is_on_text || expected.is_empty()
        {
            return false;
        }
        let (expected, actual) = wording::changed_words(&expected, &actual);
        (pending.kind, pending.remark) =
            (FindingKind::Text, Some(format!("says \"{actual}\", expected \"{expected}\"")));
        pending.values = Some((expected, actual));
        pending.differences.clear();
        true
    }

    /// How unlikely it is that `fault` causes `pending`, on a scale where 1 is one step from the element to its parent.
    /// There is none when it cannot. This only orders the descriptions: no edit is offered as verified on its word.
    fn unlikelihood(&self, pending: &PendingFinding, fault: &StyleDifference) -> Option<f64> {
        let (page, effect) = (self.page, effect(fault.name));
        // The browser reports the far sides of a positioned box as the mirror of its near ones.
        let partner = self.matches.of[fault.element].filter(|_| !matches!(fault.name, "right" | "bottom"))?;
        if !self.matches.is_same_markup && !self.fits(pending, fault, partner) {
            return None;
        }
        let own = page.rect(fault.element).union(page.whole[fault.element]);
        let reach = own.union(self.original.rect(partner).moved(0, pending.rect.y - pending.home.y));
        // A size is more often the outcome of another property than the cause.
        let doubt = if fault.is_outcome() { 2.5 } else { 0.0 } + (1.0 + reach.area() as f64).ln() / 100.0;

        if let Some(gap) = &pending.gap {
            let margin = |name| pixels(page.elements[fault.element].style(name)).unwrap_or(0.0).max(0.0) as i32 + 12;
            let is_there =
                own.y - margin("margin-top") <= gap.end && own.bottom() + margin("margin-bottom") >= gap.start;
            let way = match effect {
                Effect::Paint => return None,
                Effect::Down => 0.0,
                Effect::Type | Effect::Both => 0.5,
                Effect::Across => 1.5,
            };
            return is_there.then_some(way + doubt);
        }

        let subject =
            pending.element.filter(|&subject| !page.elements[subject].is_root() || pending.kind == FindingKind::Color);
        let is_there = reach.grown(8, 8).overlaps(pending.rect);
        let kinship = match subject {
            Some(subject) if subject == fault.element => 0.0,
            Some(subject) if page.holds(fault.element, subject) => 1.0,
            _ if is_there => 1.2,
            _ if effect != Effect::Paint && Rect { x: 0, width: u32::MAX / 4, ..reach }.overlaps(pending.rect) => 2.0,
            _ => return None,
        };
        let way = match (effect, pending.kind) {
            (Effect::Paint, FindingKind::Moved) => return None,
            (Effect::Paint, FindingKind::Color)
                if fault.actual == pending.values.as_ref().map_or("", |values| &values.1) =>
            {
                -1.0
            }
            (Effect::Paint, FindingKind::Color) => 0.0,
            (Effect::Paint, _) if !is_there || kinship > 0.0 && fault.name.ends_with("color") => 3.0,
            (Effect::Paint, _) => 0.3,
            (_, FindingKind::Color) => 3.0,
            (Effect::Down, FindingKind::Moved) if pending.offset.1 == 0 => return None,
            (Effect::Across, FindingKind::Moved) if pending.offset.0 == 0 => 2.0,
            (Effect::Type, _) => 0.0,
            (Effect::Down, _) => 0.5,
            _ => 0.2,
        };
        Some(kinship + way + doubt)
    }

    /// Whether `fault` is of the finding's own element, and agrees with what the pixels show. In other markup, wrappers
    /// and spacing differ all the time, so nothing else is telling.
    fn fits(&self, pending: &PendingFinding, fault: &StyleDifference, partner: usize) -> bool {
        let (was, is) = (self.original.rect(partner), self.page.rect(fault.element));
        let is_lost_or_added = matches!(pending.kind, FindingKind::Missing | FindingKind::Extra);
        pending.element == Some(fault.element)
            && match effect(fault.name) {
                Effect::Type => true,
                Effect::Paint if matches!(fault.name, "visibility" | "opacity") => true,
                Effect::Paint if is_lost_or_added && page::overlap(is, pending.rect) < MIN_COVER => false,
                Effect::Paint if is_inherited(fault.name) || fault.name.starts_with("text-") => true,
                // Elements that were paired by their text may be a card and a paragraph.
                Effect::Paint => page::overlap(is, Rect { x: is.x, y: is.y, ..was }) >= MIN_COVER,
                _ => pixels(&fault.actual).zip(pixels(&fault.expected)).is_some_and(|(actual, expected)| {
                    let measures = [pending.offset.0, pending.offset.1, pending.growth.0, pending.growth.1];
                    measures.iter().any(|&by| by != 0 && (by.abs() as f32 - (actual - expected).abs()).abs() <= 1.0)
                }),
            }
    }

    /// The fault with its rule, unless the rule shows that the value is only worked out from others.
    fn confirm(&self, fault: &StyleDifference, lookup: &mut Lookup) -> Option<StyleDifference> {
        let rule = lookup.rule(self.page, fault.element, fault.name);
        Some(StyleDifference { rule, ..fault.clone() }).filter(|fix| !fix.is_worked_out())
    }

    /// Sets a finding's kind and words from its first fix.
    fn describe(&self, pending: &mut PendingFinding) {
        let fix = pending.differences[0].clone();
        let Some(partner) = self.matches.of[fix.element] else { return };
        let (was, is) = (self.original.rect(partner), self.page.rect(fix.element));
        let values = Some((fix.expected.clone(), fix.actual.clone()));
        let has =
            Some(format!("has {} {}, expected {}", fix.name, page::shorten(&fix.actual), page::shorten(&fix.expected)));
        let growth = (is.width as i32 - was.width as i32, is.height as i32 - was.height as i32);
        match effect(fix.name) {
            Effect::Paint if fix.name.ends_with("color") || fix.name == "fill" => {
                (pending.kind, pending.values, pending.remark) = (FindingKind::Color, values, None)
            }
            Effect::Paint
                if matches!(pending.kind, FindingKind::Missing | FindingKind::Extra | FindingKind::Color)
                    && fix.name != "border-radius"
                    && (fix.name, pending.kind) != ("box-shadow", FindingKind::Color) => {}
            Effect::Type => {
                let width = |page: &Page, index: usize| {
                    page.elements[index].lines.iter().map(|line| line.bounds.width).sum::<f32>()
                };
                let measure = wording::text_width(width(self.page, fix.element) / width(self.original, partner));
                let remark = has.map(|has| measure.map_or(has.clone(), |measure| format!("is {measure}: it {has}")));
                (pending.kind, pending.values, pending.remark, pending.growth) =
                    (FindingKind::Font, values, remark, (0, 0));
            }
            effect if effect != Effect::Paint && self.breaks_differ(pending) => return,
            effect if effect != Effect::Paint && growth != (0, 0) => {
                (pending.kind, pending.growth, pending.remark, pending.rect, pending.home) =
                    (FindingKind::Resized, growth, None, is, was);
                pending.values = Some((format!("{}x{}", was.width, was.height), format!("{}x{}", is.width, is.height)));
            }
            _ => {
                (pending.kind, pending.values, pending.remark, pending.growth) =
                    (FindingKind::Changed, values, has, (0, 0))
            }
        }
        pending.element = Some(fix.element);
    }

    /// Describes the finding as a line that breaks after another word, if it is one.
    fn breaks_differ(&self, pending: &mut PendingFinding) -> bool {
        let Some((index, partner)) = self.pair_of(pending) else { return false };
        let (reference, candidate) = (&self.original.elements[partner], &self.page.elements[index]);
        let mut lines = reference.lines.iter().zip(&candidate.lines);
        let Some(line) = lines.position(|(a, b)| a.text.trim() != b.text.trim()) else { return false };
        let words = reference.lines[line].text.split_whitespace().count();
        (pending.kind, pending.values, pending.remark) =
            (FindingKind::Text, None, Some(wording::other_break(Some(candidate), line, words)));
        true
    }

    /// Says what the reference has where the candidate has nothing.
    fn name_the_missing(&self, pending: &mut PendingFinding) {
        if pending.kind != FindingKind::Missing {
            if !pending.is_effect() {
                self.breaks_differ(pending);
            }
            return;
        }
        if let Some(lost) = self.original.filling(pending.home) {
            let (tag, quote) = (&self.original.elements[lost].tag, self.original.quote(lost));
            let name = if quote.is_empty() { format!("<{tag}>") } else { format!("<{tag}> \"{quote}\"") };
            pending.values = Some((name, "nothing".into()));
        }
    }
}
