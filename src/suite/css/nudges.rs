//! Values too small to see, which only a pixel check could have asked for.

use std::collections::HashSet;

use super::Breach;
use super::sheet::{Declaration, Styles};
use super::tokens::{self, Kind, Node};
use crate::render::browser::Survey;

/// The finest spacing of letters in Material Design's type scale, in pixels.
const FINEST_SPACING: f64 = 0.1;

/// The same for spacing in `em`, which on a headline is a multiple of 16px. `0.005em` is in real use.
const FINEST_RELATIVE_SPACING: f64 = 0.08;

/// A size this close to a whole pixel was tuned: type scales give 23.04px, but not 15.97px.
const NEAR_WHOLE: f64 = 0.035;

/// Hover effects scale by 1% and more.
const FINEST_SCALE: f64 = 0.009;

/// Fails every nudge that the reference does not have too, if there are more than `allowed`.
pub(super) fn beyond<'a>(allowed: u32, styles: &Styles<'a>, original: &Styles, drawn: &[Survey]) -> Vec<Breach<'a>> {
    let found: Vec<_> = styles.declarations.iter().filter_map(|own| Some((own, nudge(own)?))).collect();
    if found.len() <= allowed as usize {
        return Vec::new();
    }
    let excused = amounts(original, drawn);
    let mut seen = HashSet::new();
    let breaches: Vec<_> = found
        .into_iter()
        .filter(|(_, node)| !excused.contains(&amount(node)))
        // Utility classes give the same value to a property and to a variable.
        .filter(|(own, node)| seen.insert((&own.selector, own.query, amount(node))))
        .map(|(own, node)| Breach {
            place: own.place,
            message: format!(
                "{} in {} is a nudge too small to see; use a round value and fix the font, size or spacing behind it",
                node.text, own.property
            ),
        })
        .collect();
    if breaches.len() > allowed as usize { breaches } else { Vec::new() }
}

/// The first number in the declaration that is a nudge.
fn nudge<'n, 'a>(declaration: &'n Declaration<'a>) -> Option<&'n Node<'a>> {
    find(&declaration.property, &declaration.value)
}

/// `name` is the property, or the transform function, that `nodes` are given to.
fn find<'n, 'a>(name: &str, nodes: &'n [Node<'a>]) -> Option<&'n Node<'a>> {
    nodes.iter().find_map(|node| match &node.kind {
        Kind::Number(value, unit) => is_nudge(name, *value, unit, node.pixels()?.abs()).then_some(node),
        Kind::Call(function, inner) => find(if name == "transform" { function } else { name }, inner),
        _ => None,
    })
}

fn is_nudge(name: &str, value: f64, unit: &str, pixels: f64) -> bool {
    let is_within = |amount: f64, limit: f64| amount > 0.0 && amount < limit;
    let is_near_whole = unit == "px" && pixels > 1.0 && is_within((pixels - pixels.round()).abs(), NEAR_WHOLE);
    match name.split('-').next().unwrap_or(name) {
        "scale" | "scalex" | "scaley" | "zoom" => unit.is_empty() && is_within((value - 1.0).abs(), FINEST_SCALE),
        _ if unit.is_empty() => false,
        "letter" | "word" => is_within(pixels, if unit == "px" { FINEST_SPACING } else { FINEST_RELATIVE_SPACING }),
        "font" | "line" | "padding" | "gap" => is_near_whole,
        "margin" | "top" | "right" | "bottom" | "left" | "inset" | "translate" | "translatex" | "translatey"
        | "translate3d" => {
            // Half a pixel centres a hairline.
            is_near_whole || unit == "px" && is_within(pixels, 1.0) && pixels != 0.5
        }
        // A variable, which could stand for any of these.
        "" => unit == "px" && is_within(pixels, FINEST_SPACING),
        _ => false,
    }
}

/// A number in thousandths, as a key.
fn amount(node: &Node) -> i64 {
    (node.pixels().unwrap_or_default() * 1000.0).round() as i64
}

/// The reference's own nudges, and its computed lengths, which findings tell the builder to use.
fn amounts(original: &Styles, drawn: &[Survey]) -> HashSet<i64> {
    let elements = drawn.iter().flat_map(|survey| &survey.layout.elements);
    let computed: HashSet<_> = elements.flat_map(|element| &element.styles).collect();
    let lengths = computed.into_iter().filter(|value| value.ends_with("px")).flat_map(|value| tokens::parse(value));
    lengths.map(|node| amount(&node)).chain(original.declarations.iter().filter_map(nudge).map(amount)).collect()
}
