//! Finds nudges: values too small to see, which only serve to lower a pixel score.

use std::collections::HashSet;

use super::tokens::{self, Kind, Node};

/// The smallest letter spacing in Material Design's type scale.
const MIN_SPACING_PX: f64 = 0.1;

/// The smallest letter spacing in a relative unit, converted at 16px to the `em`. Real headlines use `0.005em`.
const MIN_RELATIVE_SPACING_PX: f64 = 0.08;

/// A size this close to a whole pixel was tuned: type scales give 23.04px, but not 15.97px.
const NEAR_WHOLE_PX: f64 = 0.035;

/// The smallest real change of scale, as a fraction. Hover effects scale by 1% and more.
const MIN_SCALE_CHANGE: f64 = 0.009;

/// The first nudge in `nodes`, which are the value of the property or transform function `name`.
pub fn find<'n, 'a>(name: &str, nodes: &'n [Node<'a>]) -> Option<&'n Node<'a>> {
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
pub fn amount(node: &Node) -> i64 {
    (node.pixels().unwrap_or_default() * 1000.0).round() as i64
}

/// The [`amount`] of each length in some computed values.
pub fn computed_amounts<'a>(values: impl IntoIterator<Item = &'a (impl AsRef<str> + 'a)>) -> HashSet<i64> {
    let lengths: HashSet<&str> = values.into_iter().map(AsRef::as_ref).filter(|value| value.ends_with("px")).collect();
    lengths.into_iter().flat_map(tokens::parse).map(|node| amount(&node)).collect()
}
