//! Where the reference is a page too, traces each draft to the properties that differ.

use super::draft::{Draft, Fix};
use super::page::{self, Page, pixels};
use super::twins::{Effect, Twins, effect};
use super::{Lookup, wording};
use crate::result::{FindingKind, Rect};

/// How many suspects are looked up before giving up, and the most properties that one finding lists.
const MOST_SUSPECTS: usize = 12;
const MOST_FIXES: usize = 4;

pub(super) struct Pages<'a> {
    pub original: &'a Page<'a>,
    pub page: &'a Page<'a>,
    pub twins: Twins,
}

impl Pages<'_> {
    /// Replaces what was guessed from pixels with what the two layouts say, where they say anything.
    pub(super) fn blame(&self, draft: &mut Draft, lookup: &mut Lookup) {
        if let Some((index, twin)) = draft.element.and_then(|index| Some((index, self.twins.of[index]?))) {
            draft.slack = self.page.rect(index).height.abs_diff(self.original.rect(twin).height) + 2;
        }
        if self.words_differ(draft) {
            return;
        }
        let mut suspects: Vec<(f64, &Fix)> =
            self.twins.faults.iter().filter_map(|fault| Some((self.distance(draft, fault)?, fault))).collect();
        suspects.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut confirmed = suspects.iter().take(MOST_SUSPECTS).filter_map(|(_, fault)| self.confirm(fault, lookup));
        let Some(first) = confirmed.next() else { return self.name_the_missing(draft) };
        let (element, kind) = (first.element, effect(first.name));
        let is_along =
            |fix: &Fix| fix.element == element && (effect(fix.name) == Effect::Paint) == (kind == Effect::Paint);
        draft.fixes = [first].into_iter().chain(confirmed.filter(is_along)).take(MOST_FIXES).collect();
        if !draft.is_effect() {
            self.describe(draft);
        }
    }

    /// Describes the draft as a change of words, if it is one.
    fn words_differ(&self, draft: &mut Draft) -> bool {
        let Some((index, twin)) = draft.element.and_then(|index| Some((index, self.twins.of[index]?))) else {
            return false;
        };
        let (ours, theirs) = (&self.original.elements[twin], &self.page.elements[index]);
        let (expected, actual) = (page::words(ours), page::words(theirs));
        let is_cased = ours.style("text-transform") != theirs.style("text-transform");
        let is_on_text = page::lettering(theirs).grown(48, 8).overlaps(draft.rect);
        if draft.is_effect() || expected.concat() == actual.concat() || is_cased || !is_on_text || expected.is_empty() {
            return false;
        }
        let (expected, actual) = wording::changed_words(&expected, &actual);
        (draft.kind, draft.remark) = (FindingKind::Text, Some(format!("says \"{actual}\", expected \"{expected}\"")));
        draft.values = Some((expected, actual));
        draft.fixes.clear();
        true
    }

    /// How far-fetched it is that `fault` causes `draft`; nothing when it cannot.
    fn distance(&self, draft: &Draft, fault: &Fix) -> Option<f64> {
        let (page, effect) = (self.page, effect(fault.name));
        let twin = self.twins.of[fault.element]?;
        let own = page.rect(fault.element).union(page.whole[fault.element]);
        let reach = own.union(self.original.rect(twin).moved(0, draft.rect.y - draft.home.y));
        let change = pixels(&fault.actual)
            .zip(pixels(&fault.expected))
            .map_or(0.0, |(actual, expected)| (actual - expected).abs());
        let measures = [draft.offset.0, draft.offset.1, draft.growth.0, draft.growth.1];
        let fits = measures.iter().any(|measure| {
            *measure != 0 && [0.5, 1.0, 2.0].iter().any(|times| (measure.abs() as f32 - change * times).abs() <= 1.0)
        });
        let is_space = !matches!(effect, Effect::Paint | Effect::Type)
            && fault.name != "line-height"
            && fault.name != "text-align";
        if is_space && !fits && !self.twins.is_same_markup {
            return None;
        }
        // A size is more often the outcome of another property than the cause.
        let doubt = f64::from(!fits) * 0.6
            + if fault.is_outcome() { 2.5 } else { 0.0 }
            + (1.0 + reach.area() as f64).ln() / 100.0;

        if let Some(gap) = &draft.gap {
            let margin = |name| pixels(page.elements[fault.element].style(name)).unwrap_or(0.0).max(0.0) as i32 + 12;
            let near = |from: i32, to: i32| from <= gap.end && to >= gap.start;
            let is_there = match fault.name {
                "margin-top" | "padding-top" | "border-top-width" => {
                    near(own.y - margin("margin-top"), own.y + margin("padding-top"))
                }
                "margin-bottom" | "padding-bottom" | "border-bottom-width" => {
                    near(own.bottom() - margin("padding-bottom"), own.bottom() + margin("margin-bottom"))
                }
                _ => near(own.y - 12, own.bottom() + 12),
            };
            let way = match effect {
                Effect::Paint => return None,
                Effect::Down => 0.0,
                Effect::Type | Effect::Both => 0.5,
                Effect::Across => 1.5,
            };
            return is_there.then_some(way + doubt);
        }

        let subject = draft
            .element
            .filter(|&subject| !page::is_root(&page.elements[subject]) || draft.kind == FindingKind::Color);
        let is_there = reach.grown(8, 8).overlaps(draft.rect);
        // The space beneath one thing holds the next in place.
        let beneath = pixels(&fault.actual).filter(|_| fault.name == "margin-bottom" && fits && draft.offset.1 != 0);
        let is_above =
            beneath.is_some_and(|space| own.grown(0, space as i32 + 12).overlaps(draft.rect) && own.y < draft.rect.y);
        let kinship = match subject {
            Some(subject) if subject == fault.element => 0.0,
            Some(subject) if page.holds(fault.element, subject) => 1.0,
            _ if is_there || is_above => 1.2,
            _ if effect != Effect::Paint && Rect { x: 0, width: u32::MAX / 4, ..reach }.overlaps(draft.rect) => 2.0,
            _ => return None,
        };
        // In other markup a wrapper's style differs all the time, and explains nothing that is lost or added inside it.
        let is_thing = matches!(draft.kind, FindingKind::Missing | FindingKind::Extra)
            && draft.rect.width.min(draft.rect.height) > 8;
        let hides = matches!(fault.name, "visibility" | "opacity" | "background-image" | "display");
        if is_thing && !hides && !self.twins.is_same_markup && page::overlap(own, draft.rect) < 0.3 {
            return None;
        }
        let way = match (effect, draft.kind) {
            (Effect::Paint, FindingKind::Moved) => return None,
            (Effect::Paint, FindingKind::Color)
                if fault.actual == draft.values.as_ref().map_or("", |values| &values.1) =>
            {
                -1.0
            }
            (Effect::Paint, FindingKind::Color) => 0.0,
            (Effect::Paint, _) if !is_there || kinship > 0.0 && fault.name.ends_with("color") => 3.0,
            (Effect::Paint, _) => 0.3,
            (_, FindingKind::Color) => 3.0,
            (Effect::Down, FindingKind::Moved) if draft.offset.1 == 0 => return None,
            (Effect::Across, FindingKind::Moved) if draft.offset.0 == 0 => 2.0,
            (Effect::Type, _) => 0.0,
            (Effect::Down, _) => 0.5,
            _ => 0.2,
        };
        Some(kinship + way + doubt)
    }

    /// The fault with its rule, unless the rule shows that the value is only worked out from others.
    fn confirm(&self, fault: &Fix, lookup: &mut Lookup) -> Option<Fix> {
        let rule = lookup.rule(self.page, fault.element, fault.name);
        Some(Fix { rule, ..fault.clone() }).filter(|fix| !fix.is_worked_out())
    }

    /// Sets a draft's kind and words from its first fix.
    fn describe(&self, draft: &mut Draft) {
        let fix = draft.fixes[0].clone();
        let Some(twin) = self.twins.of[fix.element] else { return };
        let (was, is) = (self.original.rect(twin), self.page.rect(fix.element));
        let values = Some((fix.expected.clone(), fix.actual.clone()));
        let has =
            Some(format!("has {} {}, expected {}", fix.name, page::shorten(&fix.actual), page::shorten(&fix.expected)));
        let growth = (is.width as i32 - was.width as i32, is.height as i32 - was.height as i32);
        match effect(fix.name) {
            Effect::Paint if fix.name.ends_with("color") || fix.name == "fill" => {
                (draft.kind, draft.values, draft.remark) = (FindingKind::Color, values, None)
            }
            Effect::Paint
                if matches!(draft.kind, FindingKind::Missing | FindingKind::Extra | FindingKind::Color)
                    && fix.name != "border-radius"
                    && (fix.name, draft.kind) != ("box-shadow", FindingKind::Color) => {}
            Effect::Paint => {
                (draft.kind, draft.values, draft.remark, draft.growth) = (FindingKind::Changed, values, has, (0, 0))
            }
            Effect::Type => {
                let width = |page: &Page, index: usize| {
                    page.elements[index].lines.iter().map(|line| line.bounds.width).sum::<f32>()
                };
                let measure = wording::text_width(width(self.page, fix.element) / width(self.original, twin));
                let remark = has.map(|has| measure.map_or(has.clone(), |measure| format!("is {measure}: it {has}")));
                (draft.kind, draft.values, draft.remark, draft.growth) = (FindingKind::Font, values, remark, (0, 0));
            }
            _ if self.breaks_differ(draft) => return,
            _ if growth != (0, 0) => {
                (draft.kind, draft.growth, draft.remark, draft.rect, draft.home) =
                    (FindingKind::Resized, growth, None, is, was);
                draft.values = Some((format!("{}x{}", was.width, was.height), format!("{}x{}", is.width, is.height)));
            }
            _ => (draft.kind, draft.values, draft.remark, draft.growth) = (FindingKind::Changed, values, has, (0, 0)),
        }
        draft.element = Some(fix.element);
    }

    /// Describes the draft as a line that breaks after another word, if it is one.
    fn breaks_differ(&self, draft: &mut Draft) -> bool {
        let Some((index, twin)) = draft.element.and_then(|index| Some((index, self.twins.of[index]?))) else {
            return false;
        };
        let (ours, theirs) = (&self.original.elements[twin], &self.page.elements[index]);
        let mut lines = ours.lines.iter().zip(&theirs.lines);
        let Some(line) = lines.position(|(a, b)| a.text.trim() != b.text.trim()) else { return false };
        let words = ours.lines[line].text.split_whitespace().count();
        (draft.kind, draft.values, draft.remark) =
            (FindingKind::Text, None, Some(wording::other_break(Some(theirs), line, words)));
        true
    }

    /// Says what the reference has where the candidate has nothing.
    fn name_the_missing(&self, draft: &mut Draft) {
        if draft.kind != FindingKind::Missing {
            if !draft.is_effect() {
                self.breaks_differ(draft);
            }
            return;
        }
        if let Some(lost) = self.original.filling(draft.home) {
            let (tag, quote) = (&self.original.elements[lost].tag, self.original.quote(lost));
            let name = if quote.is_empty() { format!("<{tag}>") } else { format!("<{tag}> \"{quote}\"") };
            draft.values = Some((name, "nothing".into()));
        }
    }
}
