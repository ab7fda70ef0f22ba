//! Traces each word that is out of place back to where that began: a space, a line's height, a line break or a page break.
//!
//! A paragraph inherits the causes of the one above it, and adds its own. So a heading that is too tall is one cause, and
//! is charged for all that it pushes down.

use std::collections::BTreeMap;

use super::alignment;
use super::pairing::{Paired, Token};
use super::paragraphs::{Paragraph, quoted};
use super::sheet::Sheet;
use super::styles::FontCause;
use super::tally::{CauseId, Tally, about};
use crate::explain::wording;
use crate::result::{Finding, FindingKind};

/// Up to this many pixels from its place, text is in place.
pub(super) const IN_PLACE: f32 = 1.25;

/// The least difference in a space or a line's height that is a cause, in pixels. Such errors add up down a page.
const MIN_STEP: f32 = 0.3;

/// Text that is more than this many em below other text is placed by itself, unless both are off alike.
const FAR_BELOW: f32 = 3.0;

/// How many paragraphs back the one above is looked for.
const LOOK_BACK: usize = 200;

/// What a word costs as a part of its weight: at most, and half of that when it is this many em from its place.
const MISPLACED: f32 = 0.5;
const HALFWAY: f32 = 0.5;

/// How many pixels each cause pushes some text down.
pub(super) type Pushes = BTreeMap<CauseId, f32>;

/// Where a paragraph's last line is, and why.
#[derive(Clone, Default)]
pub(super) struct Trace {
    /// Its last word that has a partner on the same page.
    pub last: usize,
    /// How much too low its first line and its last are.
    pub dy: [f32; 2],
    pub pushes: Pushes,
}

pub(super) struct Tracer<'a> {
    pub paired: &'a Paired<'a>,
    pub sheets: &'a [&'a Sheet],
    pub tally: &'a mut Tally,
    /// The cause of each word that has no partner, by side.
    pub unpaired: [Vec<Option<CauseId>>; 2],
    /// For each sheet, the cause for text that comes from the page before it, or has gone there.
    pub page_breaks: Vec<Option<CauseId>>,
}

/// The causes that push in the direction of `dy`, each with its part of the push.
pub(super) fn parts(pushes: &Pushes, dy: f32) -> impl Iterator<Item = (CauseId, f64)> {
    let along = move || pushes.iter().filter(move |(_, push)| *push * dy > 0.0);
    let total: f32 = along().map(|(_, push)| push).sum();
    along().map(move |(&id, push)| (id, f64::from(push / total)))
}

fn pixels(length: f32) -> String {
    format!("{}px", (length.abs() * 10.0).round() / 10.0)
}

/// The usual distance between the baselines of some words, if they are on several lines.
fn leading<'a>(tokens: impl Iterator<Item = &'a Token<'a>> + Clone) -> Option<f32> {
    let breaks = tokens.clone().zip(tokens.skip(1)).filter(|(a, b)| a.sheet == b.sheet && !a.is_level_with(b));
    let mut steps: Vec<f32> = breaks.map(|(a, b)| b.baseline() - a.baseline()).collect();
    steps.sort_by(f32::total_cmp);
    // A browser rounds each line to a pixel, so the middle ones are averaged.
    let middle = *steps.get(steps.len().checked_sub(1)? / 2)?;
    steps.retain(|step| (step - middle).abs() <= 1.5);
    Some(steps.iter().sum::<f32>() / steps.len() as f32)
}

impl Tracer<'_> {
    /// Charges the paragraph's words for their places. `above` has the paragraphs of its page so far, `font` is what has
    /// changed the width of its words, and `carrier` a shape that has moved with it.
    pub(super) fn trace(
        &mut self,
        paragraph: &Paragraph,
        above: &[(&Paragraph, Trace)],
        font: Option<FontCause>,
        carrier: Option<CauseId>,
    ) -> Option<Trace> {
        let paired = self.paired;
        let placed: Vec<(usize, (f32, f32))> =
            paragraph.words.clone().filter_map(|at| Some((at, paired.offset(at)?))).collect();
        let (&(first, (_, top)), &(last, (_, bottom))) = (placed.first()?, placed.last()?);
        let words = &paired.0[0][paragraph.words.clone()];
        let inherited = match carrier {
            _ if top.abs() <= IN_PLACE => Pushes::new(),
            Some(id) => [(id, top)].into(),
            None => self.pushes_onto(paragraph, first, top, above),
        };
        let rewrap = self.rewrap(paragraph, font.filter(|font| font.rewraps).map(|font| font.id));
        let line_height = self.line_height(words);
        let mut pushes = inherited.clone();
        let mut sideways = None;
        for &(index, (dx, dy)) in &placed {
            let token = &paired.0[0][index];
            let is_rewrapped = rewrap.filter(|(from, _)| index > *from).map(|(_, id)| id);
            // Spaces that indent a line have the width of its font.
            let is_own_line = token.starts_line && is_rewrapped.is_none() && !font.is_some_and(|font| font.rewraps);
            if is_own_line || index == first {
                sideways = self.indent(index, carrier);
            }
            let by_leading =
                line_height.map(|(id, growth)| (id, growth * (token.baseline() - paired.0[0][first].baseline())));
            let rest = dy - top - by_leading.map_or(0.0, |(_, push)| push);
            pushes.clone_from(&inherited);
            for (id, push) in by_leading.into_iter().chain(is_rewrapped.map(|id| (id, rest))) {
                *pushes.entry(id).or_default() += push;
            }

            let [dx, dy] = [dx, dy].map(|length| if length.abs() > IN_PLACE && token.differs { length } else { 0.0 });
            let (away, both) = (dx.hypot(dy), (dx.abs() + dy.abs()).max(f32::MIN_POSITIVE));
            let cost = |length: f32| {
                token.weight() * f64::from(MISPLACED * away / (away + HALFWAY * token.size()) * length.abs() / both)
            };
            parts(&pushes, dy).for_each(|(id, part)| self.tally.charge(id, part * cost(dy)));
            let before = self.cause_before(index).filter(|_| !token.starts_line);
            sideways = before.or(sideways);
            if dx != 0.0 {
                let id = is_rewrapped
                    .or(sideways)
                    .or(font.map(|font| font.id))
                    .unwrap_or_else(|| *sideways.insert(self.other_width(words)));
                self.tally.charge(id, cost(dx));
            }
        }
        Some(Trace { last, dy: [top, bottom], pushes })
    }

    /// The cause of the text that either side alone has just before a word.
    fn cause_before(&self, index: usize) -> Option<CauseId> {
        let before = |side: usize, at: Option<usize>| self.unpaired[side][at?.checked_sub(1)?];
        before(0, Some(index)).or(before(1, self.paired.0[0][index].partner))
    }

    /// Why the word `first`, at the top of a paragraph, is `dy` too low.
    fn pushes_onto(&mut self, paragraph: &Paragraph, first: usize, dy: f32, above: &[(&Paragraph, Trace)]) -> Pushes {
        let (tokens, rect) = (&self.paired.0[0], paragraph.rect);
        let (token, words) = (&tokens[first], &tokens[paragraph.words.clone()]);
        let gap = |trace: &Trace| (token.baseline() - tokens[trace.last].baseline()) / token.size();
        let higher = || above.iter().rev().take(LOOK_BACK).filter(|(_, trace)| gap(trace) > 0.5);
        let nearest = |a: &&(&Paragraph, Trace), b: &&(&Paragraph, Trace)| gap(&a.1).total_cmp(&gap(&b.1));
        let in_column =
            higher().filter(|(other, _)| other.rect.x < rect.right() && rect.x < other.rect.right()).min_by(nearest);
        let step_from = |trace: &Trace| dy - trace.dy[1];
        let anchor = in_column
            .into_iter()
            .chain(higher().min_by(nearest))
            .min_by(|a, b| step_from(&a.1).abs().total_cmp(&step_from(&b.1).abs()));
        let is_flowing = |trace: &Trace| gap(trace) < FAR_BELOW || step_from(trace).abs() < dy.abs() / 2.0;
        let anchor = anchor.filter(|(_, trace)| is_flowing(trace));
        let (mut pushes, step) =
            anchor.map_or((Pushes::new(), dy), |(_, trace)| (trace.pushes.clone(), step_from(trace)));
        // What is in place above has no causes, however near to the limit it is.
        let step = if pushes.is_empty() { dy } else { step };
        if step.abs() < MIN_STEP {
            return pushes;
        }
        let is_a_line = step.abs() > 0.8 * token.size();
        let page_break = self.page_breaks[token.sheet].filter(|_| is_a_line && pushes.is_empty());
        let id = page_break.or(self.cause_before(first).filter(|_| is_a_line)).unwrap_or_else(|| {
            let (more, text, amount) = (step > 0.0, quoted(words), pixels(step));
            let (group, message) = match anchor {
                Some((other, _)) if paragraph.is_cell && other.is_cell => {
                    let (row, size) = (quoted(&tokens[other.words.clone()]), if more { "tall" } else { "short" });
                    (format!("table rows are too {size}"), format!("the table row of {row} is {amount} too {size}"))
                }
                Some(_) => {
                    let size = if more { "large" } else { "small" };
                    (
                        format!("the space between paragraphs is too {size}"),
                        format!("the space above {text} is {amount} too {size}"),
                    )
                }
                None if let Some([expected, actual]) =
                    alignment::down(token, step, tokens, &self.sheets[token.sheet].frames) =>
                {
                    (
                        format!("text that is {expected} is {actual}"),
                        format!("{text} is {actual} of its box, expected {expected}"),
                    )
                }
                None => {
                    let way = if more { "low" } else { "high" };
                    (format!("text starts too {way}"), format!("{text} is {amount} too {way}"))
                }
            };
            let dx = self.paired.offset(first).map(|(dx, _)| dx.round() as i32);
            let finding = Finding {
                dx,
                dy: Some(step.round() as i32),
                ..about(self.paired, words, FindingKind::Moved, group, message)
            };
            self.tally.add_recurring(token.sheet, finding, step.abs())
        });
        *pushes.entry(id).or_default() += step;
        pushes
    }

    /// The word after which a paragraph first breaks otherwise, and the cause of that.
    fn rewrap(&mut self, paragraph: &Paragraph, font: Option<CauseId>) -> Option<(usize, CauseId)> {
        let [own, other] = &self.paired.0;
        let breaks_after =
            |tokens: &[Token], at: usize| tokens.get(at + 1).is_none_or(|next| !next.is_level_with(&tokens[at]));
        let (index, partner) = (paragraph.words.start..paragraph.words.end - 1).find_map(|at| {
            let partner = own[at].partner.filter(|partner| own[at + 1].partner == Some(partner + 1))?;
            (breaks_after(own, at) != breaks_after(other, partner)).then_some((at, partner))
        })?;
        let changed =
            (paragraph.words.start..=index).find_map(|at| self.cause_before(at).filter(|_| at > paragraph.words.start));
        let id = font.or(changed).unwrap_or_else(|| {
            let line_end = |tokens: &[Token], from: usize| {
                (from..tokens.len())
                    .find(|&at| breaks_after(tokens, at))
                    .map(|at| tokens[at].word.text.clone())
                    .unwrap_or_default()
            };
            let (words, expected, actual) =
                (&own[paragraph.words.clone()], line_end(own, index), line_end(other, partner));
            let line = own[paragraph.words.start..=index].iter().filter(|token| token.starts_line).count();
            let message =
                format!("{} breaks line {line} after \"{actual}\", expected after \"{expected}\"", quoted(words));
            let group = format!("lines break too {}", if breaks_after(own, index) { "late" } else { "early" });
            let finding = about(self.paired, words, FindingKind::Text, group, message);
            self.tally.add_recurring(
                own[index].sheet,
                Finding { expected: Some(expected), actual: Some(actual), ..finding },
                0.0,
            )
        });
        Some((index, id))
    }

    /// The cause for lines that are another distance apart, and how much that distance grows, as a part of it.
    fn line_height(&mut self, words: &[Token]) -> Option<(CauseId, f32)> {
        let partners = words.iter().filter_map(|token| Some(&self.paired.0[1][token.partner?]));
        let (expected, actual) = (leading(words.iter())?, leading(partners)?);
        let error = Some(actual - expected).filter(|error| error.abs() >= MIN_STEP && error.abs() < 0.8 * expected)?;
        let group = format!("lines are too {}", if error > 0.0 { "far apart" } else { "close together" });
        let [expected_text, actual_text] = [expected, actual].map(pixels);
        let message = format!("the lines of {} are {actual_text} apart, expected {expected_text}", quoted(words));
        let finding = about(self.paired, words, FindingKind::Moved, group, message);
        let finding = Finding { expected: Some(expected_text), actual: Some(actual_text), ..finding };
        Some((self.tally.add_recurring(words[0].sheet, finding, 0.0), error / expected))
    }

    /// The cause for the line that starts at a word being too far left or right, unless its middle or its end is in place.
    fn indent(&mut self, index: usize, carrier: Option<CauseId>) -> Option<CauseId> {
        let line_from = |side: usize, start: usize| {
            let tokens = &self.paired.0[side][start..];
            &tokens[..=tokens[1..].iter().take_while(|token| !token.starts_line).count()]
        };
        let (line, other, (dx, dy)) =
            (line_from(0, index), line_from(1, self.paired.0[0][index].partner?), self.paired.offset(index)?);
        let (first, at_end) = (&other[0], other.last()?.word.end.0 - line.last()?.word.end.0);
        // A space at the end of a line counts in some programs.
        let is_aligned = at_end.abs().min(dx.midpoint(at_end).abs()) <= IN_PLACE.max(dx.abs().min(first.size()) / 3.0);
        if dx.abs() <= IN_PLACE || is_aligned || !first.starts_line {
            return None;
        }
        carrier.or_else(|| {
            let offset = (dx.round() as i32, dy.round() as i32);
            let (group, message) = match alignment::across([line, other], &self.sheets[first.sheet].frames) {
                Some([expected, actual]) => (
                    format!("text that is {expected} is {actual}"),
                    format!("{} is {actual}, expected {expected}", quoted(line)),
                ),
                None => (
                    format!("text is too far {}", if dx > 0.0 { "right" } else { "left" }),
                    format!("{} is {}", quoted(line), wording::offset((offset.0, 0))),
                ),
            };
            let finding = Finding {
                dx: Some(offset.0),
                dy: Some(offset.1),
                ..about(self.paired, line, FindingKind::Moved, group, message)
            };
            Some(self.tally.add_recurring(first.sheet, finding, dx.abs()))
        })
    }

    fn other_width(&mut self, words: &[Token]) -> CauseId {
        let message = format!("the words of {} are spaced otherwise", quoted(words));
        let finding = about(self.paired, words, FindingKind::Moved, "words are spaced otherwise".into(), message);
        self.tally.add_recurring(words[0].sheet, finding, 0.0)
    }
}
