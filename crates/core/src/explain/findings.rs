//! Runs the stages of an explanation, and joins the pending findings that have one cause.

use super::blame::{Declarations, Lookup, Pages};
use super::element_matching::Matches;
use super::page::Page;
use super::pending_finding::{PendingFinding, merge};
use super::scene::Scene;
use super::style::StyleDifference;
use super::{classify, shifts, wording};
use crate::layout::Layout;
use crate::picture::Picture;
use crate::result::{Finding, FindingKind, Property, Rect};
use crate::score::{Scored, Settings};

/// The most findings in one view, and the most that are traced to a rule. The costliest are kept.
pub(super) const MAX_FINDINGS: usize = 20;
const MAX_TRACED: usize = 40;

/// Two findings of one kind on one element are joined within this distance, in pixels: about a line of text.
const NEAR: i32 = 24;

/// What there is to go on.
pub struct Evidence<'a> {
    pub reference: &'a Picture,
    pub candidate: &'a Picture,
    pub scored: &'a Scored,
    pub settings: Settings,
    /// The reference's layout and the candidate's.
    pub layouts: [Option<&'a Layout>; 2],
}

/// The causes of a view's differences, largest first.
pub fn findings(evidence: &Evidence, declarations: Declarations) -> Vec<Finding> {
    let &Evidence { reference, candidate, scored, settings, layouts } = evidence;
    let [original, page] = layouts.map(|layout| layout.map(Page::new));
    let scene = Scene { reference, candidate, scored, settings, page };
    let steps = shifts::steps(&scene);
    let mut all_pending = shifts::find(&scene, &steps, classify::moves(&scene, |y| shifts::pushed(&steps, y)));
    all_pending.extend(classify::find(&scene));
    all_pending.sort_by(|a, b| b.cost.total_cmp(&a.cost));

    if let Some((original, page)) = original.as_ref().zip(scene.page.as_ref()) {
        let (pages, mut lookup) =
            (Pages { original, page, matches: Matches::new(original, page, scored) }, Lookup::new(declarations));
        all_pending.iter_mut().take(MAX_TRACED).for_each(|pending| pages.blame(pending, &mut lookup));
        merge(&mut all_pending, |a, b| {
            a.differences.first().is_some_and(|fix| b.differences.iter().any(|other| fix.is_same_edit(other)))
        });
    }
    merge(&mut all_pending, |a, b| causes(&scene, a, b) || causes(&scene, b, a));
    merge(&mut all_pending, are_alike);

    let first_push =
        all_pending.iter().position(|pending| pending.push != 0).filter(|_| reference.height() != candidate.height());
    let all = scored.cost().max(f64::MIN_POSITIVE);
    let finding = |(index, pending): (usize, &PendingFinding)| {
        finish(&scene, pending, pending.cost / all, first_push == Some(index))
    };
    all_pending.iter().take(MAX_FINDINGS).enumerate().map(finding).collect()
}

/// The properties in which the candidate's elements differ from their partners in the reference.
pub fn style_differences(reference: &Layout, candidate: &Layout, scored: &Scored) -> Vec<StyleDifference> {
    Matches::new(&Page::new(reference), &Page::new(candidate), scored).differences
}

/// For each of the candidate's elements, its partner in the reference, if both pages have about the same markup.
pub fn partners(reference: &Layout, candidate: &Layout, scored: &Scored) -> Option<Vec<Option<usize>>> {
    let matches = Matches::new(&Page::new(reference), &Page::new(candidate), scored);
    matches.is_same_markup.then_some(matches.of)
}

/// The start of the text in an element and its descendants.
pub fn quote(layout: &Layout, element: usize) -> String {
    Page::new(layout).quote(element)
}

/// The finding for a candidate that scrolls sideways to `scroll_width`, with the element that sticks out.
pub fn overflow(layout: Option<&Layout>, width: u32, scroll_width: u32, share: f64) -> Finding {
    let page = layout.map(Page::new);
    let reach = |page: &Page, index: usize| page.rect(index).union(page.own[index]).right();
    let culprit = page.as_ref().and_then(|page| {
        Some((page, page.indices().find(|&index| (reach(page, index) - scroll_width as i32).abs() <= 1)?))
    });
    let rect =
        culprit.map_or(Rect::between(width as i32 - 1, 0, scroll_width as i32, 1), |(page, index)| page.rect(index));
    let because = culprit.map(|(page, index)| format!(": {} sticks out", page.name(index))).unwrap_or_default();
    Finding {
        kind: FindingKind::Resized,
        rect,
        home: rect,
        selector: culprit.map(|(page, index)| page.elements[index].selector.clone()),
        dw: Some(scroll_width as i32 - width as i32),
        share,
        message: format!("the page scrolls sideways to {scroll_width}px, and the reference does not{because}"),
        ..Finding::default()
    }
}

/// Whether two findings that name no property say the same thing.
fn are_alike(a: &PendingFinding, b: &PendingFinding) -> bool {
    let is_near = a.rect.grown(NEAR, NEAR).overlaps(b.rect);
    a.kind == b.kind
        && match a.kind {
            _ if !a.differences.is_empty() && !b.differences.is_empty() => {
                a.element == b.element && a.gap.is_some() && b.gap.is_some() && a.growth.1 != 0
            }
            FindingKind::Color => a.values == b.values,
            FindingKind::Moved => a.offset == b.offset && a.push == 0 && b.push == 0,
            FindingKind::Font => a.element.is_none() && b.element.is_none() || a.remark == b.remark,
            _ => a.push == 0 && b.push == 0 && (is_near && a.element == b.element),
        }
}

/// Whether `effect` is only the rows that move because the text or box of `cause` takes more or less room.
fn causes(scene: &Scene, cause: &PendingFinding, effect: &PendingFinding) -> bool {
    use FindingKind::{Extra, Font, Missing, Text};
    let own = scene
        .page
        .as_ref()
        .zip(cause.element)
        .map(|(page, index)| page.rect(index))
        .filter(|own| own.height < 4 * cause.rect.height + 100);
    let rows = own.unwrap_or_default().union(cause.rect);
    let is_traced = !effect.differences.is_empty();
    let is_there = match &effect.gap {
        Some(gap) => gap.start <= rows.bottom() + 2 && gap.end >= rows.y && effect.push.unsigned_abs() <= cause.slack,
        None if effect.kind == FindingKind::Moved => {
            cause.kind == Font && cause.element.is_some() && cause.element == effect.element && effect.offset.1 == 0
        }
        None => matches!(effect.kind, Missing | Extra) && effect.push != 0 && rows.grown(0, 12).overlaps(effect.rect),
    };
    matches!(cause.kind, Font | Text) && is_there && !is_traced || effect.is_stretched_by(cause)
}

fn finish(scene: &Scene, pending: &PendingFinding, share: f64, tells_height: bool) -> Finding {
    let selector = |index: usize| scene.page.as_ref().map(|page| page.elements[index].selector.clone());
    let is_moved = pending.kind == FindingKind::Moved;
    let is_resized = pending.kind == FindingKind::Resized;
    let property = |fix: &StyleDifference| Property {
        name: fix.name.into(),
        selector: selector(fix.element).unwrap_or_default(),
        expected: fix.expected.clone(),
        actual: fix.actual.clone(),
        // Nobody edits a package, to which the source maps of utility classes lead.
        rule: fix.rule.clone().filter(|rule| !rule.file.contains("node_modules/")),
        ..Property::default()
    };
    Finding {
        kind: pending.kind,
        rect: pending.rect,
        home: pending.home,
        selector: pending.element.and_then(selector),
        text: scene
            .page
            .as_ref()
            .zip(pending.element)
            .map(|(page, index)| page.quote(index))
            .filter(|text| !text.is_empty()),
        dx: is_moved.then_some(pending.offset.0),
        dy: if is_moved { Some(pending.offset.1) } else { Some(pending.push).filter(|&push| push != 0) },
        dw: is_resized.then_some(pending.growth.0),
        dh: is_resized.then_some(pending.growth.1),
        onward: pending.push != 0,
        expected: pending.values.as_ref().map(|values| values.0.clone()),
        actual: pending.values.as_ref().map(|values| values.1.clone()),
        properties: pending.differences.iter().map(property).collect(),
        share: ((share * 1e4).round() / 1e4).clamp(1e-4, 1.0),
        message: wording::message(scene, pending, tells_height),
        ..Finding::default()
    }
}
