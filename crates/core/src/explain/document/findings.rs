//! Runs the stages over some pages that follow each other.

use super::pairing::{Paired, Token};
use super::paragraphs::{Paragraph, paragraphs, quoted};
use super::sheet::{GraphicFinding, OTHER_BACKDROP, Sheet, VISIBLE};
use super::spacing::{self, IN_PLACE, Trace, Tracer};
use super::tally::{CauseId, Tally, about};
use super::{changed_text, styles};
use crate::explain::findings::MAX_FINDINGS;
use crate::explain::wording;
use crate::result::{Finding, FindingKind, Rect};

/// Two sides hold the same text if this share of the words of the longer has partners. Below it, a side is mostly outlines
/// or a scan, or its characters cannot be read.
const SAME_TEXT: f64 = 0.25;

/// A page has moved as a whole if this share of its words has.
const WHOLE_PAGE: f64 = 0.9;

/// What a word costs as a part of its weight: on another page, and when nothing but its pixels is known to differ.
const OTHER_PAGE: f64 = 0.6;
const UNEXPLAINED: f64 = 0.01;

/// The verb and the group for text that is on an earlier page, and on a later one.
const PAGE_BREAKS: [(&str, &str); 2] =
    [("pulled back", "text is pulled back to the page before"), ("pushed", "text is pushed to the next page")];

/// How far from some text a graphic can be and still belong to it, in pixels.
const BESIDE_TEXT: i32 = 24;

/// Whether the words of both sides can be compared one by one.
pub fn has_same_text(sheet: &Sheet) -> bool {
    let longer = sheet.words[0].len().max(sheet.words[1].len());
    let is_readable = |(own, _): &(&Token, &Token)| !own.key.contains(char::REPLACEMENT_CHARACTER);
    longer > 0 && Paired::new(&[sheet]).pairs().filter(is_readable).count() as f64 >= SAME_TEXT * longer as f64
}

/// The finding for a page whose words have nearly all moved by one offset. The caller must see that all else has too.
pub fn whole_shift(sheet: &Sheet) -> Option<Finding> {
    let paired = Paired::new(&[sheet]);
    let mut offsets: Vec<(f32, f32)> = (0..paired.0[0].len()).filter_map(|index| paired.offset(index)).collect();
    offsets.sort_by(|a, b| (a.0 + a.1).total_cmp(&(b.0 + b.1)));
    let (dx, dy) = *offsets.get(offsets.len() / 2).filter(|(dx, dy)| dx.abs().max(dy.abs()) > IN_PLACE)?;
    let alike = offsets.iter().filter(|offset| (offset.0 - dx).hypot(offset.1 - dy) <= IN_PLACE).count();
    let offset = (dx.round() as i32, dy.round() as i32);
    let message = format!("everything is {}", wording::offset(offset));
    let finding = about(
        &paired,
        &paired.0[0],
        FindingKind::Moved,
        format!("all of a page is {}", wording::offset(offset)),
        message,
    );
    (alike as f64 >= WHOLE_PAGE * paired.0[0].len() as f64).then_some(Finding {
        dx: Some(offset.0),
        dy: Some(offset.1),
        recurring: true,
        share: 1.0,
        ..finding
    })
}

/// Whether more words find their partners when the pages are read together than when each is read alone.
pub fn flows_over_pages(sheets: &[&Sheet]) -> bool {
    let count = |sheets: &[&Sheet]| Paired::new(sheets).pairs().count();
    count(sheets) > sheets.chunks(1).map(count).sum()
}

/// Whether a finding is that of text which is on another page.
pub fn is_page_break(finding: &Finding) -> bool {
    PAGE_BREAKS.iter().any(|(_, group)| finding.group.as_deref() == Some(group))
}

/// The findings of each sheet, largest first.
pub fn findings(sheets: &[&Sheet]) -> Vec<Vec<Finding>> {
    let (paired, mut tally) = (Paired::new(sheets), Tally::default());
    let unpaired = changed_text::charge(&paired, sheets, &mut tally);
    let breaks = charge_page_breaks(&paired, sheets, &mut tally);
    let page_breaks = breaks.iter().map(|it| it.as_ref().filter(|it| it.is_at_top).map(|it| it.id)).collect();
    let (tokens, mut all) = (&paired.0[0], paragraphs(&paired.0[0]));
    all.sort_by_key(|paragraph| (tokens[paragraph.words.start].sheet, paragraph.rect.y));
    let mut tracer = Tracer { paired: &paired, sheets, tally: &mut tally, unpaired, page_breaks };
    for (index, sheet) in sheets.iter().enumerate() {
        let on = |sheet: usize| all.partition_point(|paragraph| tokens[paragraph.words.start].sheet < sheet);
        let graphics: Vec<CauseId> = (sheet.graphic_findings.iter())
            .map(|graphic| tracer.tally.add(index, Finding { share: 0.0, stage: None, ..graphic.finding.clone() }))
            .collect();
        charge_backdrops(sheet, &graphics, tracer.tally);
        let mut traced: Vec<(&Paragraph, Trace)> = Vec::new();
        for paragraph in &all[on(index)..on(index + 1)] {
            let font = styles::charge(&paired, paragraph, tracer.tally);
            let carrier =
                sheet.graphic_findings.iter().position(|graphic| carries(&graphic.finding, paragraph, &paired));
            let trace = tracer.trace(paragraph, &traced, font, carrier.map(|at| graphics[at]));
            traced.extend(trace.map(|trace| (paragraph, trace)));
            charge_unexplained(&paired, paragraph, sheet, tracer.tally);
        }
        for (graphic, &own) in sheet.graphic_findings.iter().zip(&graphics) {
            let pushed =
                traced.iter().filter(|(paragraph, trace)| follows(graphic, paragraph, trace)).map(|(_, trace)| trace);
            let farthest = pushed.max_by(|a, b| a.dy[1].abs().total_cmp(&b.dy[1].abs()));
            let causes: Vec<_> =
                farthest.into_iter().flat_map(|trace| spacing::parts(&trace.pushes, trace.dy[1])).collect();
            let area = graphic.finding.home.union(graphic.finding.rect).grown(BESIDE_TEXT, BESIDE_TEXT);
            let parts = match breaks[index].as_ref().filter(|it| it.areas.iter().any(|astray| astray.overlaps(area))) {
                Some(page_break) => vec![(page_break.id, 1.0)],
                None if causes.is_empty() => vec![(own, 1.0)],
                None => causes,
            };
            parts.into_iter().for_each(|(id, part)| tracer.tally.add_share(id, part * graphic.finding.share));
        }
    }
    let text_share =
        |sheet: &&Sheet| 1.0 - sheet.graphic_findings.iter().map(|graphic| graphic.finding.share).sum::<f64>().min(1.0);
    let mut findings = tally.finish(&Vec::from_iter(sheets.iter().map(text_share)));
    findings.iter_mut().for_each(|findings| findings.truncate(MAX_FINDINGS));
    findings
}

/// Charges each word that has another colour behind it to the smallest graphic around it. `causes` are the graphics'.
fn charge_backdrops(sheet: &Sheet, causes: &[CauseId], tally: &mut Tally) {
    for seen in sheet.words[0].iter().filter(|seen| seen.backdrop_change > OTHER_BACKDROP) {
        let homes = sheet.graphic_findings.iter().map(|graphic| graphic.finding.home).zip(causes);
        if let Some((_, &id)) =
            homes.filter(|(home, _)| home.contains(seen.word.rect)).min_by_key(|(home, _)| home.area())
        {
            let weight = f64::from(seen.word.rect.width) * f64::from(seen.word.style.size);
            tally.charge(id, weight * f64::from(seen.backdrop_change) / 255.0);
        }
    }
}

/// Whether a shape has moved together with the text on it.
fn carries(finding: &Finding, paragraph: &Paragraph, paired: &Paired) -> bool {
    let is_alike = |(dx, dy): (f32, f32)| {
        (dx - finding.dx.unwrap_or_default() as f32).hypot(dy - finding.dy.unwrap_or_default() as f32) <= IN_PLACE
    };
    let is_single = finding.kind == FindingKind::Moved && !finding.onward && !paragraph.is_cell;
    is_single
        && finding.home.grown(2, 2).contains(paragraph.rect)
        && paired.offset(paragraph.words.start).is_some_and(is_alike)
}

/// Whether a graphic differs only because it goes along with a paragraph, as a table's lines and an underline do.
fn follows(graphic: &GraphicFinding, paragraph: &Paragraph, trace: &Trace) -> bool {
    let Finding { kind, home, rect, dx, dy, .. } = graphic.finding;
    let is_beside =
        |area: Rect, dy: f32| area.grown(BESIDE_TEXT, BESIDE_TEXT).overlaps(paragraph.rect.moved(0, dy as i32));
    let is_moved_alike = dx.unwrap_or_default().abs() <= 1
        && dy.is_some_and(|dy| trace.dy.iter().any(|own| (own - dy as f32).abs() <= 2.0));
    let is_part_of_text = (paragraph.is_cell || home.height <= paragraph.rect.height + 4) && graphic.is_on_both_sides;
    let is_displaced = trace.dy[1].abs() > IN_PLACE && (is_beside(home, 0.0) || is_beside(rect, trace.dy[1]));
    is_displaced && (kind == FindingKind::Moved && is_moved_alike || is_part_of_text)
}

/// The text on a page that belongs on another, or has gone to another.
#[derive(Clone)]
struct PageBreak {
    id: CauseId,
    /// Whether some of it is at the top, and so displaces the rest.
    is_at_top: bool,
    /// Around it, in the reference and in the candidate.
    areas: [Rect; 2],
}

/// Charges the words that are on another page to one cause.
fn charge_page_breaks(paired: &Paired, sheets: &[&Sheet], tally: &mut Tally) -> Vec<Option<PageBreak>> {
    let mut breaks = vec![None; sheets.len()];
    let is_astray = |index: &usize| paired.pair(*index).is_some_and(|(own, other)| own.sheet != other.sheet);
    let mut astray =
        (0..paired.0[0].len()).filter(is_astray).filter_map(|index| Some((index, paired.pair(index)?))).peekable();
    let Some(&(first, (own, other))) = astray.peek() else { return breaks };
    let (verb, group) = PAGE_BREAKS[usize::from(other.sheet > own.sheet)];
    let page = |token: &Token| sheets[token.sheet].page.unwrap_or(1);
    let words = &paired.0[0][first..first + (first..paired.0[0].len()).take_while(is_astray).count()];
    let message = format!("{} is {verb} from page {} to page {}", quoted(words), page(own), page(other));
    for (_, (own, other)) in astray {
        for (side, token) in [own, other].into_iter().enumerate() {
            let rect = token.word.rect;
            let page_break = breaks[token.sheet].get_or_insert_with(|| {
                let (group, message) = (Some(group.into()), message.clone());
                let finding =
                    Finding { kind: FindingKind::Moved, rect, home: rect, group, message, ..Finding::default() };
                PageBreak {
                    id: tally.add_recurring(token.sheet, finding, 0.0),
                    is_at_top: false,
                    areas: Default::default(),
                }
            });
            page_break.is_at_top |= token.sheet == own.sheet.max(other.sheet);
            page_break.areas[side] = page_break.areas[side].union(rect);
            tally.charge(page_break.id, OTHER_PAGE * own.weight());
        }
    }
    breaks
}

/// Words that are in their place, on the same backdrop and in the same style as far as is known, and still look different.
fn charge_unexplained(paired: &Paired, paragraph: &Paragraph, sheet: &Sheet, tally: &mut Tally) {
    if sheet.words[0].iter().any(|seen| seen.backdrop_change >= VISIBLE && paragraph.rect.contains(seen.word.rect)) {
        return;
    }
    let is_unexplained = |index: &usize| {
        let is_alike = |(own, other): (&Token, &Token)| {
            own.differs
                && styles::differences(&own.word.style, &other.word.style, other.width() / own.width() - 1.0).is_empty()
        };
        paired.offset(*index).is_some_and(|(dx, dy)| dx.abs().max(dy.abs()) <= IN_PLACE)
            && paired.pair(*index).is_some_and(is_alike)
    };
    let (tokens, mut found) = (&paired.0[0], paragraph.words.clone().filter(is_unexplained).peekable());
    let Some(&first) = found.peek() else { return };
    let words = &tokens[first..=found.clone().last().unwrap_or(first)];
    let message = format!("the letters of {} are drawn otherwise", quoted(words));
    let id = tally.add_recurring(
        words[0].sheet,
        about(paired, words, FindingKind::Changed, "letters are drawn otherwise".into(), message),
        0.0,
    );
    found.for_each(|index| tally.charge(id, UNEXPLAINED * tokens[index].weight()));
}
