//! Gathers the findings of all stages, and puts them in order.

use super::explainer::Explainer;
use super::{content, placement, residue, styles};
use crate::difference::Evidence;
use crate::layout::{Element, Tree};
use crate::result::{Declaration, Finding, FindingKind, Rect, Stage};
use crate::scene::Graphic;

/// The most findings in one view.
pub(super) const MAX_FINDINGS: usize = 20;

/// The most findings of one stage that come before those of the next, so that one stage never hides all others.
const MAX_OF_A_STAGE: usize = 10;

/// Gives the declaration that sets a property of one of the candidate's elements.
pub type Declarations<'a> = &'a mut dyn FnMut(&Element, &str) -> Option<Declaration>;

/// The causes of a view's differences. With each side's own shapes, as in a document, they have groups.
pub fn findings(evidence: Evidence, graphics: Option<[&[Graphic]; 2]>, declarations: Declarations) -> Vec<Finding> {
    let mut explainer = Explainer { evidence, graphics, findings: Vec::new(), covered: Vec::new() };
    let (restyled, repainted) = (styles::tell_text_styles(&mut explainer), styles::tell_paint(&mut explainer));
    let changed = content::tell(&mut explainer, &restyled, &repainted);
    placement::tell(&mut explainer, &restyled, &changed);
    residue::tell(&mut explainer);
    let total: f64 = explainer.findings.iter().map(|finding| finding.share).sum::<f64>().max(f64::MIN_POSITIVE);
    let mut findings = explainer.findings;
    findings
        .iter_mut()
        .for_each(|finding| finding.share = ((finding.share / total * 1e4).round() / 1e4).clamp(1e-4, 1.0));
    findings.sort_by(|a, b| b.share.total_cmp(&a.share));
    let mut counts = [0; 8];
    findings.sort_by_cached_key(|finding| {
        let count = &mut counts[finding.stage.map_or(0, |stage| stage as usize)];
        *count += 1;
        *count > MAX_OF_A_STAGE
    });
    findings.truncate(MAX_FINDINGS);
    findings.sort_by_key(|finding| finding.rank(finding.share));
    for finding in &mut findings {
        finding.group = finding.group.take().filter(|_| explainer.graphics.is_some());
        for property in &mut finding.properties {
            let element = explainer
                .evidence
                .tree
                .and_then(|tree| tree.layout.elements.iter().find(|it| it.selector == property.selector));
            // Nobody edits a package, to which the source maps of utility classes lead.
            property.rule = element
                .and_then(|element| declarations(element, &property.name))
                .filter(|rule| !rule.file.contains("node_modules/"));
        }
        // A size that is not written follows from something else.
        finding.properties.retain(|property| property.rule.is_some() || !matches!(&*property.name, "width" | "height"));
    }
    findings
}

/// The finding for a candidate that scrolls sideways to `scroll_width`, with the element that sticks out.
pub fn overflow(tree: Option<&Tree>, width: u32, scroll_width: u32, share: f64) -> Finding {
    let reach = |element: &Element| {
        element.lines.iter().map(|line| line.bounds.rect()).chain([element.bounds.rect()]).collect::<Rect>().right()
    };
    let culprit = tree.and_then(|tree| {
        Some((tree, tree.layout.elements.iter().position(|it| (reach(it) - scroll_width as i32).abs() <= 1)?))
    });
    let rect =
        culprit.map_or(Rect::between(width as i32 - 1, 0, scroll_width as i32, 1), |(tree, index)| tree.rect(index));
    let because = culprit.map(|(tree, index)| format!(": {} sticks out", tree.name(index))).unwrap_or_default();
    Finding {
        kind: FindingKind::Resized,
        stage: Some(Stage::Arrangement),
        rect,
        home: rect,
        selector: culprit.map(|(tree, index)| tree.element(index).selector.clone()),
        dw: Some(scroll_width as i32 - width as i32),
        share,
        message: format!("the page scrolls sideways to {scroll_width}px, and the reference does not{because}"),
        ..Finding::default()
    }
}
