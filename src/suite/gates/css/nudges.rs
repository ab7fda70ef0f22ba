//! Finds nudges: values too small to see, which only serve to lower a pixel score.

use std::collections::HashSet;

use fidelis_browser::PageAudit;
use fidelis_core::css::tokens::{self, Kind, Node};

use super::location::LocatedMessage;
use super::styles::{Declaration, Styles};

/// The smallest letter spacing in Material Design's type scale.
const MIN_SPACING_PX: f64 = 0.1;

/// The smallest letter spacing in a relative unit, converted at 16px to the `em`. Real headlines use `0.005em`.
const MIN_RELATIVE_SPACING_PX: f64 = 0.08;

/// A size this close to a whole pixel was tuned: type scales give 23.04px, but not 15.97px.
const NEAR_WHOLE_PX: f64 = 0.035;

/// The smallest real change of scale, as a fraction. Hover effects scale by 1% and more.
const MIN_SCALE_CHANGE: f64 = 0.009;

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

/// The first nudge in `nodes`, which are the value of the property or transform function `name`.
fn find<'n, 'a>(name: &str, nodes: &'n [Node<'a>]) -> Option<&'n Node<'a>> {
    nodes.iter().find_map(|node| match &node.kind {
        Kind::Number(value, unit) => is_nudge(name, *value, unit, node.pixels()?.abs()).then_some(node),
        Kind::Call(function, inner) => find(if name == "transform" { function } else { name }, inner),
        _ => None,
    })
}

fn is_nudge(name: &str, value: f64, unit: &str, pixels: f64) -> bool {
    let is_within = |amount: f64, limit: f64| amount > 0.0 && amount < limit;
    let is_near_whole = unit == "px" && pixels > 1.0 && is_within((pixels - pixels.round()).abs(), NEAR_WHOLE_PX);
    match name.split('-').next().unwrap_or(name) {
        "scale" | "scalex" | "scaley" | "zoom" => unit.is_empty() && is_within((value - 1.0).abs(), MIN_SCALE_CHANGE),
        _ if unit.is_empty() => false,
        "letter" | "word" => is_within(pixels, if unit == "px" { MIN_SPACING_PX } else { MIN_RELATIVE_SPACING_PX }),
        "font" | "line" | "padding" | "gap" => is_near_whole,
        "margin" | "top" | "right" | "bottom" | "left" | "inset" | "translate" | "translatex" | "translatey"
        | "translate3d" => {
            // Half a pixel centres a hairline.
            is_near_whole || unit == "px" && is_within(pixels, 1.0) && pixels != 0.5
        }
        // A variable, which could stand for any of these.
        "" => unit == "px" && is_within(pixels, MIN_SPACING_PX),
        _ => false,
    }
}

/// A length in thousandths of a pixel, so that it can be hashed.
fn amount(node: &Node) -> i64 {
    (node.pixels().unwrap_or_default() * 1000.0).round() as i64
}

/// The reference's own nudges, and its computed lengths, which findings tell the builder to use.
fn reference_amounts(reference: &Styles, page_audits: &[PageAudit]) -> HashSet<i64> {
    let elements = page_audits.iter().flat_map(|page_audit| &page_audit.layout.elements);
    let computed: HashSet<_> = elements.flat_map(|element| &element.styles).collect();
    let lengths = computed.into_iter().filter(|value| value.ends_with("px")).flat_map(|value| tokens::parse(value));
    lengths.map(|node| amount(&node)).chain(reference.declarations.iter().filter_map(nudge).map(amount)).collect()
}
