//! Works out from the pixels and the candidate's own layout which text has the wrong line height.

use super::Scene;
use super::draft::{Draft, Fix};
use super::guess::{length, shortened};
use super::page::{self, Page, pixels};
use crate::result::{FindingKind, Rect};

/// Traces shifts above and below a text to its line height, half of which lies on either side of each line. `drafts` are
/// in order from the top.
pub(super) fn pushes(scene: &Scene, page: &Page, drafts: &mut [Draft]) {
    let adjoins = |draft: &Draft, index: usize| {
        let text = page::lettering(&page.elements[index]);
        draft.gap.as_ref().is_some_and(|gap| gap.start <= text.bottom() + 2 && gap.end >= text.y - 2)
    };
    for at in 0..drafts.len() {
        let (draft, next) = (&drafts[at], drafts.get(at + 1));
        let between_lines =
            draft.fixes.first().filter(|fix| fix.name == "line-height").map(|fix| (fix.clone(), draft.push));
        let one_line = |index: usize, change: i32| {
            let is_bare = page.elements[index].lines.len() == 1 && !page::has_face(&page.elements[index]);
            let is_even = |up: usize, names: [&str; 2]| {
                let [top, bottom] = names.map(|name| length(page, up, name));
                let inside = page.elements[up].bounds.height - if up == index { 0.0 } else { 2.0 * top.unwrap_or(0.0) };
                top == bottom && top > Some(0.0) && inside <= page.elements[index].bounds.height + 2.0
            };
            let may_be_spaces = is_even(index, ["margin-top", "margin-bottom"])
                || page.lineage(index).any(|up| is_even(up, ["padding-top", "padding-bottom"]));
            Some((line_height(page, index, change).filter(|_| is_bare && !may_be_spaces)?, change))
        };
        let around_one_line = || {
            let (index, next) = draft.element.zip(next)?;
            let is_even = (draft.push - next.push).abs() <= 1 && adjoins(draft, index) && adjoins(next, index);
            one_line(index, draft.push + next.push).filter(|_| is_even)
        };
        // The upper half of a small change is a forgiven shift, which has no draft.
        let above_one_line = || {
            let gap = draft.gap.as_ref().filter(|_| matches!(draft.push.abs(), 2 | 3))?;
            let text = |index: usize| page::lettering(&page.elements[index]);
            let index = page
                .indices()
                .rfind(|&index| !text(index).is_empty() && text(index).y < gap.start && adjoins(draft, index))?;
            let offset = |rect: Rect| rect.y - scene.in_reference(rect).y;
            let own = offset(text(index).moved(0, text(index).height as i32 / 2));
            let below = offset(Rect::between(0, gap.end, 1, gap.end + 1));
            one_line(index, draft.push).filter(|_| own == below - draft.push + draft.push.signum())
        };
        if let Some((fix, change)) = between_lines.or_else(around_one_line) {
            let halves = drafts.iter_mut().filter(|draft| (2 * draft.push - change).abs() <= 2);
            halves.filter(|draft| adjoins(draft, fix.element)).for_each(|draft| draft.fixes = vec![fix.clone()]);
        } else if let Some((fix, _)) = above_one_line() {
            drafts[at].fixes = vec![fix];
        }
    }
}

/// Traces lines of one text that are out of place by different amounts to its line height. So it is where the text is
/// centred beside something taller: its neighbours give way, each by half of what it gained.
pub(super) fn spread(page: &Page, drafts: &mut [Draft]) {
    let line = |draft: &Draft| {
        let index =
            draft.element.filter(|_| draft.kind == FindingKind::Moved && draft.offset.0 == 0 && draft.push == 0)?;
        let middle = draft.rect.y as f32 + draft.rect.height as f32 / 2.0;
        let lines = &page.elements[index].lines;
        let line =
            lines.iter().position(|line| (line.bounds.y..line.bounds.y + line.bounds.height).contains(&middle))?;
        Some((index, line as i32, draft.offset.1))
    };
    let mut lines: Vec<(usize, i32, i32)> = drafts.iter().filter_map(line).collect();
    lines.sort_unstable();
    for text in lines.chunk_by(|a, b| a.0 == b.0) {
        let ((index, first, upper), (_, last, lower)) = (text[0], text[text.len() - 1]);
        let change = (lower - upper).checked_div(last - first).filter(|change| change.abs() > 1);
        let Some((change, fix)) = change.and_then(|change| Some((change, line_height(page, index, change)?))) else {
            continue;
        };
        let gain = (change * page.elements[index].lines.len() as i32).abs();
        let is_neighbour = |other: usize| page.elements[index].parent.is_some_and(|parent| page.holds(parent, other));
        let gave_way =
            |draft: &Draft| (2 * draft.offset.1.abs() - gain).abs() <= 2 && draft.element.is_some_and(is_neighbour);
        for draft in drafts.iter_mut().filter(|draft| draft.kind == FindingKind::Moved && draft.offset.0 == 0) {
            if draft.element == Some(index) || gave_way(draft) {
                draft.fixes = vec![fix.clone()];
            }
        }
    }
}

/// The fix that takes `change` off a line height, if the type still fits then.
fn line_height(page: &Page, index: usize, change: i32) -> Option<Fix> {
    let fix = shortened(page, index, "line-height", change as f32)?;
    (pixels(&fix.expected) >= length(page, index, "font-size")).then_some(fix)
}
