//! Both pictures, their differences and any layouts in; findings out. Pure.
//!
//! Drafts are made from the pixels (`shifts`, `things`), so they work on screenshots. The candidate's layout names
//! their elements and suggests a fix (`guess`, `leading`, `paint`, `spacing`); the reference's, where there is one,
//! replaces the suggestion with the property that really differs (`blame`). Drafts with one cause are then joined.

mod blame;
pub(crate) mod causes;
mod draft;
mod guess;
mod ink;
mod leading;
mod lettering;
mod page;
mod paint;
mod shifts;
mod spacing;
mod things;
mod twins;
mod wording;

use std::collections::HashMap;

use crate::picture::Picture;
use crate::render::layout::{Element, Layout};
use crate::result::{Declaration, Finding, FindingKind, Property, Rect};
use crate::score::{Scored, Settings};
use draft::{Draft, merge};
use page::Page;

/// The most findings in one view, and the most drafts that are traced to a rule.
const MOST_FINDINGS: usize = 20;
const MOST_TRACED: usize = 40;

/// What there is to go on.
pub(crate) struct Evidence<'a> {
    pub reference: &'a Picture,
    pub candidate: &'a Picture,
    pub scored: &'a Scored,
    pub settings: Settings,
    /// The reference's layout and the candidate's.
    pub layouts: [Option<&'a Layout>; 2],
}

/// Gives the declaration that sets a property of one of the candidate's elements.
pub(crate) type Declarations<'a> = &'a mut dyn FnMut(&Element, &'static str) -> Option<Declaration>;

struct Scene<'a> {
    reference: &'a Picture,
    candidate: &'a Picture,
    scored: &'a Scored,
    settings: Settings,
    page: Option<Page<'a>>,
}

/// Asks for each declaration once.
struct Lookup<'a> {
    ask: Declarations<'a>,
    known: HashMap<(usize, &'static str), Option<Declaration>>,
}

/// The causes of a view's differences, largest first.
pub(crate) fn findings(evidence: &Evidence, declarations: Declarations) -> Vec<Finding> {
    let &Evidence { reference, candidate, scored, settings, layouts } = evidence;
    let [original, page] = layouts.map(|layout| layout.map(Page::new));
    let scene = Scene { reference, candidate, scored, settings, page };
    let steps = shifts::steps(&scene);
    let mut drafts = shifts::drafts(&scene, &steps, things::moves(&scene, |y| shifts::pushed(&steps, y)));
    drafts.extend(things::drafts(&scene));
    drafts.sort_by(|a, b| b.cost.total_cmp(&a.cost));

    if let Some(page) = &scene.page {
        let mut lookup = Lookup { ask: declarations, known: HashMap::new() };
        let pages = original.as_ref().map(|original| blame::Pages {
            original,
            page,
            twins: twins::Twins::new(original, page, |rect| scene.in_reference(rect)),
        });
        for draft in drafts.iter_mut().take(MOST_TRACED) {
            pages.iter().for_each(|pages| pages.blame(draft, &mut lookup));
            draft.fixes.iter_mut().for_each(|fix| fix.rule = lookup.rule(page, fix.element, fix.name));
            draft.fixes.retain_mut(|fix| fix.is_certain || guess::vet(page, fix));
        }
        spacing::agree(&mut drafts);
        merge(&mut drafts, |a, b| {
            a.fixes.first().is_some_and(|fix| b.fixes.iter().any(|other| fix.is_same_edit(other)))
        });
    }
    merge(&mut drafts, |a, b| scene.follows(a, b) || scene.follows(b, a));
    merge(&mut drafts, are_alike);

    let first_push =
        drafts.iter().position(|draft| draft.push != 0).filter(|_| reference.height() != candidate.height());
    let all = scored.cost().max(f64::MIN_POSITIVE);
    let finish = |(index, draft): (usize, &Draft)| scene.finding(draft, draft.cost / all, first_push == Some(index));
    drafts.iter().take(MOST_FINDINGS).enumerate().map(finish).collect()
}

/// The finding for a candidate that scrolls sideways to `scroll_width`, with the element that sticks out.
pub(crate) fn overflow(layout: Option<&Layout>, width: u32, scroll_width: u32, share: f64) -> Finding {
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

/// Whether two drafts that name no property say the same thing.
fn are_alike(a: &Draft, b: &Draft) -> bool {
    let is_near = a.rect.grown(24, 24).overlaps(b.rect);
    a.kind == b.kind
        && match a.kind {
            _ if !a.fixes.is_empty() && !b.fixes.is_empty() => {
                a.element == b.element && a.gap.is_some() && b.gap.is_some() && a.growth.1 != 0
            }
            FindingKind::Color => a.values == b.values,
            FindingKind::Moved => a.offset == b.offset && a.push == 0 && b.push == 0,
            FindingKind::Font => a.element.is_none() && b.element.is_none() || a.remark == b.remark,
            _ => a.push == 0 && b.push == 0 && (is_near && a.element == b.element),
        }
}

impl Scene<'_> {
    /// Where a reference's rectangle lies in the candidate.
    fn in_candidate(&self, rect: Rect) -> Rect {
        rect.moved(0, self.scored.offset_at(rect.y + rect.height as i32 / 2))
    }

    fn in_reference(&self, rect: Rect) -> Rect {
        let stretches = &self.scored.stretches;
        let above =
            stretches[..stretches.partition_point(|stretch| stretch.rows.start + stretch.offset <= rect.y)].last();
        rect.moved(0, above.map_or(0, |stretch| -stretch.offset))
    }

    /// Whether `effect` is what becomes of the rows at `cause`, text or a box that takes other room than it should.
    fn follows(&self, cause: &Draft, effect: &Draft) -> bool {
        use FindingKind::{Extra, Font, Missing, Text};
        let own = self
            .page
            .as_ref()
            .zip(cause.element)
            .map(|(page, index)| page.rect(index))
            .filter(|own| own.height < 4 * cause.rect.height + 100);
        let rows = own.unwrap_or_default().union(cause.rect);
        let is_traced = effect.fixes.iter().any(|fix| fix.is_certain);
        let is_there = match &effect.gap {
            Some(gap) => {
                gap.start <= rows.bottom() + 2 && gap.end >= rows.y && effect.push.unsigned_abs() <= cause.slack
            }
            None if effect.kind == FindingKind::Moved => {
                cause.kind == Font && cause.element.is_some() && cause.element == effect.element && effect.offset.1 == 0
            }
            None => {
                matches!(effect.kind, Missing | Extra) && effect.push != 0 && rows.grown(0, 12).overlaps(effect.rect)
            }
        };
        matches!(cause.kind, Font | Text) && is_there && !is_traced || effect.is_stretched_by(cause)
    }

    fn finding(&self, draft: &Draft, share: f64, tells_height: bool) -> Finding {
        let selector = |index: usize| self.page.as_ref().map(|page| page.elements[index].selector.clone());
        let is_moved = draft.kind == FindingKind::Moved;
        let is_resized = draft.kind == FindingKind::Resized;
        let property = |fix: &draft::Fix| Property {
            name: fix.name.into(),
            selector: selector(fix.element).unwrap_or_default(),
            expected: fix.expected.clone(),
            actual: fix.actual.clone(),
            rule: fix.rule.clone(),
        };
        Finding {
            kind: draft.kind,
            rect: draft.rect,
            home: draft.home,
            selector: draft.element.and_then(selector),
            text: self
                .page
                .as_ref()
                .zip(draft.element)
                .map(|(page, index)| page.quote(index))
                .filter(|text| !text.is_empty()),
            dx: is_moved.then_some(draft.offset.0),
            dy: if is_moved { Some(draft.offset.1) } else { Some(draft.push).filter(|&push| push != 0) },
            dw: is_resized.then_some(draft.growth.0),
            dh: is_resized.then_some(draft.growth.1),
            onward: draft.push != 0,
            expected: draft.values.as_ref().map(|values| values.0.clone()),
            actual: draft.values.as_ref().map(|values| values.1.clone()),
            properties: draft.fixes.iter().map(property).collect(),
            share: ((share * 1e4).round() / 1e4).clamp(1e-4, 1.0),
            message: wording::message(self, draft, tells_height),
        }
    }
}

impl Lookup<'_> {
    fn rule(&mut self, page: &Page, element: usize, name: &'static str) -> Option<Declaration> {
        self.known.entry((element, name)).or_insert_with(|| (self.ask)(&page.elements[element], name)).clone()
    }
}
