//! Reports the nudges in a page that its reference does not have.

use std::collections::HashSet;

use fidelis_browser::PageAudit;
use fidelis_core::css::nudges::{amount, computed_amounts, find};
use fidelis_core::css::tokens::Node;

use super::location::LocatedMessage;
use super::styles::{Declaration, Styles};

/// Reports every nudge that the reference does not also have, if there are more than `allowed`.
pub(super) fn too_many<'a>(
    allowed: u32,
    styles: &Styles<'a>,
    reference: &Styles,
    page_audits: &[PageAudit],
) -> Vec<LocatedMessage<'a>> {
    let nudges: Vec<_> = styles.declarations.iter().filter_map(|own| Some((own, nudge(own)?))).collect();
    if nudges.len() <= allowed as usize {
        return Vec::new();
    }
    let excused = reference_amounts(reference, page_audits);
    let mut seen = HashSet::new();
    let found: Vec<_> = nudges
        .into_iter()
        .filter(|(_, node)| !excused.contains(&amount(node)))
        // Utility classes give the same value to a property and to a variable.
        .filter(|(own, node)| seen.insert((&own.selector, own.query, amount(node))))
        .map(|(own, node)| LocatedMessage {
            location: own.location,
            message: format!(
                "{} in {} is a nudge too small to see; use a round value and fix the font, size or spacing behind it",
                node.text, own.property
            ),
        })
        .collect();
    if found.len() > allowed as usize { found } else { Vec::new() }
}

/// The first number in the declaration that is a nudge.
fn nudge<'n, 'a>(declaration: &'n Declaration<'a>) -> Option<&'n Node<'a>> {
    find(&declaration.property, &declaration.value)
}

/// The reference's own nudges, and its computed lengths, which findings tell the builder to use.
fn reference_amounts(reference: &Styles, page_audits: &[PageAudit]) -> HashSet<i64> {
    let elements = page_audits.iter().flat_map(|page_audit| &page_audit.layout.elements);
    let mut amounts = computed_amounts(elements.flat_map(|element| &element.styles));
    amounts.extend(reference.declarations.iter().filter_map(nudge).map(amount));
    amounts
}
