//! Findings for the pixels that differ where the scenes show no reason, so that no failing view is left without one.

use super::explainer::Explainer;
use super::wording;
use crate::result::{Finding, FindingKind, Rect, Stage};
use crate::text::shorten;

/// The most patches that are looked at, and the most that are told.
const MAX_PATCHES: usize = 200;
const MAX_TOLD: usize = 5;

/// What a wholly different pixel costs, beside a pixel of a word's width.
const PIXEL_COST: f64 = 0.05;

pub(super) fn tell(explainer: &mut Explainer) {
    let scored = explainer.evidence.scored;
    let is_unexplained = explainer.findings.is_empty();
    let has_spot = scored.patches.iter().any(|patch| patch.is_spot);
    let patches = scored.patches.iter().filter(|patch| patch.is_spot || is_unexplained && !has_spot).take(MAX_PATCHES);
    let mut open: Vec<(Rect, f64)> = patches.map(|patch| (patch.rect, patch.cost)).collect();
    open.retain(|(rect, _)| {
        let touches = |[home, own]: &[Rect; 2]| {
            home.grown(4, 4).overlaps(*rect) || scored.in_reference(*own).grown(4, 4).overlaps(*rect)
        };
        !explainer.covered.iter().any(touches)
    });
    for (home, cost) in open.into_iter().take(MAX_TOLD) {
        let finding = patch_finding(explainer, home);
        match explainer.findings.iter_mut().find(|known| {
            known.stage == finding.stage && known.selector.is_some() && known.selector == finding.selector
        }) {
            Some(known) => known.share += PIXEL_COST * cost,
            None => _ = explainer.add(finding, (PIXEL_COST * cost) as f32),
        }
    }
    if explainer.findings.is_empty() {
        let finding = last_resort(explainer);
        explainer.add(finding, 1.0);
    }
}

fn patch_finding(explainer: &Explainer, home: Rect) -> Finding {
    let (candidate, tree) = (&explainer.evidence.all.candidate, explainer.evidence.tree);
    let rect = home.moved(0, explainer.evidence.scored.offset_at(home.center().1));
    let Rect { x, y, width, height } = rect;
    let under = (0..candidate.items.len()).filter(|&index| candidate.items[index].rect.grown(3, 3).has(rect.center()));
    let item = under.min_by_key(|&index| candidate.items[index].rect.area()).map(|index| &candidate.items[index]);
    let element = item.and_then(|item| item.element).or_else(|| tree?.around(rect));
    let name = tree.zip(element).map(|(tree, index)| tree.name(index));
    let word = item.filter(|item| item.lettering().is_some() && height <= 2 * item.rect.height);
    let (kind, group, message) = match (name, word) {
        (name, Some(word)) if width <= 3 * word.rect.height => {
            let place = word.text().map_or(format!("at {x},{y}"), |text| format!("in \"{}\"", shorten(text)));
            (
                FindingKind::Text,
                "text is changed",
                format!("{} has other letters {place}", name.unwrap_or("the text".into())),
            )
        }
        (name, Some(_)) => (
            FindingKind::Font,
            "letters are drawn otherwise",
            format!("the letters of {} are drawn otherwise", name.unwrap_or(format!("the text at {x},{y}"))),
        ),
        (Some(name), None) => (
            FindingKind::Changed,
            "shapes are drawn otherwise",
            format!("{name} differs in the {width}x{height} area at {x},{y}"),
        ),
        (None, None) => {
            let name = item
                .and_then(|item| explainer.source_name(1, item))
                .map(|name| format!(" ({name})"))
                .unwrap_or_default();
            (
                FindingKind::Changed,
                "shapes are drawn otherwise",
                format!("the {width}x{height} area at {x},{y} differs{name}"),
            )
        }
    };
    Finding { group: Some(group.into()), message, ..explainer.about(Stage::Other, kind, element, [home, rect]) }
}

/// The score has found only things out of place, or another size.
fn last_resort(explainer: &Explainer) -> Finding {
    let (scored, views) = (explainer.evidence.scored, explainer.evidence.pictures.map(|picture| picture.rect()));
    let growth = (views[1].right() - views[0].right(), views[1].bottom() - views[0].bottom());
    match scored.moves.iter().max_by(|a, b| a.cost.total_cmp(&b.cost)) {
        Some(moved) => {
            let ((dx, dy), Rect { x, y, width, height }) =
                (moved.offset, moved.rect.moved(moved.offset.0, moved.offset.1));
            let message = format!("the {width}x{height} area at {x},{y} is {}", wording::offset(moved.offset));
            let finding =
                explainer.about(Stage::Spacing, FindingKind::Moved, None, [moved.rect, moved.rect.moved(dx, dy)]);
            Finding { dx: Some(dx), dy: Some(dy), group: Some("shapes are out of place".into()), message, ..finding }
        }
        None if growth != (0, 0) => {
            let [expected, actual] = views.map(|view| format!("{}x{}", view.width, view.height));
            let message = format!("the view is {}: {actual}, expected {expected}", wording::growth(growth));
            let finding = explainer.about(Stage::Spacing, FindingKind::Resized, None, views);
            Finding {
                dw: Some(growth.0),
                dh: Some(growth.1),
                group: Some("pages are of another size".into()),
                message,
                ..finding
            }
        }
        None => patch_finding(
            explainer,
            scored.spots().into_iter().chain(scored.patches.first().map(|patch| patch.rect)).next().unwrap_or(views[0]),
        ),
    }
}
