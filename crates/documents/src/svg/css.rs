//! Finds CSS that a browser draws and resvg does not.

use fidelis_core::css::tokens::{Kind, Node, any_within, parse};
use fidelis_core::css::{Statement, statements};

/// The CSS functions that resvg knows. Any other, such as `var()` or `oklch()`, it paints black or ignores.
#[rustfmt::skip]
const KNOWN_FUNCTIONS: &[&str] = &[
    "url", "rgb", "rgba", "hsl", "hsla", "matrix", "translate", "scale", "rotate", "skewx", "skewy", "blur", "brightness",
    "contrast", "drop-shadow", "grayscale", "hue-rotate", "invert", "opacity", "saturate", "sepia",
];

/// The properties that resvg draws as a browser does. Any other needs a browser, unless it changes nothing.
#[rustfmt::skip]
const DRAWN_PROPERTIES: &[&str] = &[
    "alignment-baseline", "baseline-shift", "clip-path", "clip-rule", "color", "color-interpolation-filters", "display",
    "dominant-baseline", "fill", "fill-opacity", "fill-rule", "filter", "flood-color", "flood-opacity", "font",
    "font-family", "font-kerning", "font-size", "font-stretch", "font-style", "font-variant", "font-weight",
    "image-rendering", "isolation", "letter-spacing", "lighting-color", "marker", "marker-end", "marker-mid",
    "marker-start", "mask", "mask-type", "mix-blend-mode", "opacity", "overflow", "paint-order", "shape-rendering",
    "stop-color", "stop-opacity", "stroke", "stroke-dasharray", "stroke-dashoffset", "stroke-linecap", "stroke-linejoin",
    "stroke-miterlimit", "stroke-opacity", "stroke-width", "text-anchor", "text-decoration", "text-rendering",
    "transform-origin", "visibility", "word-spacing", "writing-mode", "background-color",
];

/// Properties that editors write and that draw nothing in a browser either, by the start of their names.
#[rustfmt::skip]
const IDLE_PROPERTIES: &[&str] = &[
    "-inkscape-", "block-progression", "color-rendering", "color-scheme", "cursor", "enable-background", "inline-size",
    "line-height", "max-width", "pointer-events", "shape-", "solid-", "text-align", "text-decoration-color", "transition",
    "user-select", "-webkit-user-select",
];

/// Values with which a property does what it would do anyway. Editors write these into every text element.
const DEFAULT_VALUES: &[&str] = &["none", "normal", "auto", "ltr", "solid", "mixed", "srgb"];

/// The pseudo-classes that resvg gets right: it knows the first, and the others never match in a still picture.
const KNOWN_PSEUDO_CLASSES: &[&str] = &["first-child", "hover", "focus", "active"];

/// Units that are newer than resvg's parser.
const BROWSER_UNITS: &[&str] = &["rem", "vw", "vh", "vmin", "vmax", "ch"];

/// Whether a stylesheet needs a browser. resvg supports no at-rules, no nesting, and only simple selectors.
pub fn sheet_needs_browser(css: &str) -> bool {
    statements(&parse(css)).any(|statement| match statement {
        Statement::Rule { selector, block } => {
            let is_root = matches!(selector, [only] if is_one_of(only, &["svg"]));
            selector_needs_browser(selector) || block_needs_browser(block.children(), !is_root)
        }
        _ => true,
    })
}

/// Whether a `style` attribute needs a browser. `is_shape` is false on the root element, whose size resvg handles.
pub(super) fn style_needs_browser(css: &str, is_shape: bool) -> bool {
    block_needs_browser(&parse(css), is_shape)
}

/// Whether an attribute that resvg ignores has a value that changes anything.
pub(super) fn is_effective(value: &str) -> bool {
    !DEFAULT_VALUES.contains(&value.trim().to_ascii_lowercase().as_str())
}

/// Whether the value of a presentation attribute, such as `fill`, needs a browser.
pub(super) fn value_needs_browser(css: &str) -> bool {
    any_within(&parse(css), &is_unsupported_value)
}

fn is_one_of(node: &Node, words: &[&str]) -> bool {
    node.word().is_some_and(|word| words.contains(&word))
}

fn selector_needs_browser(selector: &[Node]) -> bool {
    let is_unsupported = |node: &Node| node.text.contains('\\') || matches!(node.text, "~" | "~=" | "^=" | "*=" | "$=");
    let is_unknown_pseudo = |pair: &[Node]| pair[0].is_mark(':') && !is_one_of(&pair[1], KNOWN_PSEUDO_CLASSES);
    any_within(selector, &is_unsupported) || selector.windows(2).any(is_unknown_pseudo)
}

fn block_needs_browser(block: &[Node], is_shape: bool) -> bool {
    statements(block).any(|statement| match statement {
        Statement::Declaration(own) => {
            property_needs_browser(own.name, own.value, is_shape) || any_within(own.value, &is_unsupported_value)
        }
        _ => true,
    })
}

fn has_unit(node: &Node) -> bool {
    matches!(&node.kind, Kind::Number(_, unit) if !unit.is_empty())
}

fn property_needs_browser(name: &str, value: &[Node], is_shape: bool) -> bool {
    let is_zero = |node: &Node| matches!(node.kind, Kind::Number(0.0, _));
    let is_default =
        matches!(value, [only] if is_one_of(only, DEFAULT_VALUES) || is_zero(only) && name.starts_with("text-"));
    match name {
        "background" => true,
        "transform" => any_within(value, &has_unit),
        _ if is_default => false,
        "width" | "height" => is_shape,
        _ => !DRAWN_PROPERTIES.contains(&name) && !IDLE_PROPERTIES.iter().any(|start| name.starts_with(start)),
    }
}

fn is_unsupported_value(node: &Node) -> bool {
    // Alpha after a slash, hues with a unit and relative colours are newer than resvg's parser.
    let is_modern =
        |part: &Node| part.is_mark('/') || has_unit(part) && !part.text.ends_with('%') || is_one_of(part, &["from"]);
    match &node.kind {
        Kind::Call(name, parts) if matches!(name.as_str(), "rgb" | "rgba" | "hsl" | "hsla") => {
            parts.iter().any(is_modern)
        }
        Kind::Call(name, _) => !matches!(name.as_str(), "" | "[") && !KNOWN_FUNCTIONS.contains(&name.as_str()),
        Kind::Number(_, unit) => BROWSER_UNITS.contains(&unit.as_str()),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sheet_is_read_by_its_tokens() {
        for (css, needs_browser) in [
            ("text { font-family: 'Pear (Bold); x: 1 }' }", false),
            ("[href='a:b'] { fill: url(#a) } svg { width: 100% }", false),
            ("a { fill: /* var(--x) */ RGB(1, 2, 3); transform: rotate(4) }", false),
            ("a { font-family: '/*' } b { fill: var(--x) }", true),
            ("a { fill: rgb(1 2 3 / 50%) }", true),
            ("a { font: 2rem serif }", true),
            ("a { stroke-width: calc(1px + 2px) }", true),
            ("[id^=a] { fill: red }", true),
            ("a::before { fill: red }", true),
            (r".w-1\/2 { fill: red }", true),
            ("@import 'a.css';", true),
            ("rect { height: 4px }", true),
        ] {
            assert_eq!(sheet_needs_browser(css), needs_browser, "{css}");
        }
    }
}
