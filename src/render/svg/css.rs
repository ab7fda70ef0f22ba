//! Finds CSS that a browser draws and resvg does not.

use cssparser::{ParseError, Parser, Token};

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

/// A token, with its contents if it opens a block or a function.
struct Node<'a> {
    token: Token<'a>,
    children: Vec<Node<'a>>,
    is_escaped: bool,
}

/// Whether a stylesheet needs a browser. resvg supports no at-rules, no nesting, and only simple selectors.
pub(in crate::render) fn sheet_needs_browser(css: &str) -> bool {
    parse(&mut Parser::new(css)).split_inclusive(|node| node.token == Token::CurlyBracketBlock).any(|rule| match rule {
        [selector @ .., Node { token: Token::CurlyBracketBlock, children, .. }] => {
            let is_root = matches!(selector, [only] if only.is_one_of(&["svg"]));
            selector_needs_browser(selector) || block_needs_browser(children, !is_root)
        }
        unfinished => selector_needs_browser(unfinished),
    })
}

/// Whether a `style` attribute needs a browser. `is_shape` is false on the root element, whose size resvg handles.
pub(super) fn style_needs_browser(css: &str, is_shape: bool) -> bool {
    block_needs_browser(&parse(&mut Parser::new(css)), is_shape)
}

/// Whether an attribute that resvg ignores has a value that changes anything.
pub(super) fn is_effective(value: &str) -> bool {
    !is_in(DEFAULT_VALUES, value.trim())
}

/// Whether the value of a presentation attribute, such as `fill`, needs a browser.
pub(super) fn value_needs_browser(css: &str) -> bool {
    any_within(&parse(&mut Parser::new(css)), &is_unsupported_value)
}

/// The tokens without comments and white space. `cssparser` limits how deep this recurses.
fn parse<'a>(parser: &mut Parser<'a>) -> Vec<Node<'a>> {
    let mut nodes = Vec::new();
    loop {
        parser.skip_whitespace();
        let start = parser.position();
        let Ok(token) = parser.next().cloned() else { return nodes };
        let is_escaped = parser.slice_from(start).contains('\\');
        let children = match token {
            Token::Function(_) | Token::ParenthesisBlock | Token::SquareBracketBlock | Token::CurlyBracketBlock => {
                parser.parse_nested_block(|inner| Ok::<_, ParseError<()>>(parse(inner))).unwrap_or_default()
            }
            _ => Vec::new(),
        };
        nodes.push(Node { token, children, is_escaped });
    }
}

impl Node<'_> {
    fn is_one_of(&self, words: &[&str]) -> bool {
        matches!(&self.token, Token::Ident(word) if is_in(words, word))
    }
}

fn is_in(words: &[&str], word: &str) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn any_within(nodes: &[Node], test: &impl Fn(&Node) -> bool) -> bool {
    nodes.iter().any(|node| test(node) || any_within(&node.children, test))
}

fn selector_needs_browser(selector: &[Node]) -> bool {
    use Token::{AtKeyword, Colon, Delim, IncludeMatch, PrefixMatch, SubstringMatch, SuffixMatch};
    let is_unsupported = |node: &Node| {
        node.is_escaped
            || matches!(
                node.token,
                AtKeyword(_) | Delim('~') | IncludeMatch | PrefixMatch | SubstringMatch | SuffixMatch
            )
    };
    let is_unknown_pseudo = |pair: &[Node]| pair[0].token == Colon && !pair[1].is_one_of(KNOWN_PSEUDO_CLASSES);
    any_within(selector, &is_unsupported) || selector.windows(2).any(is_unknown_pseudo)
}

fn block_needs_browser(block: &[Node], is_shape: bool) -> bool {
    let declaration_needs_browser = |declaration: &[Node]| match declaration {
        [Node { token: Token::Ident(name), .. }, Node { token: Token::Colon, .. }, value @ ..] => {
            property_needs_browser(&name.to_ascii_lowercase(), value, is_shape)
                || any_within(value, &is_unsupported_value)
        }
        _ => false,
    };
    block.iter().any(|node| node.token == Token::CurlyBracketBlock)
        || block.split(|node| node.token == Token::Semicolon).any(declaration_needs_browser)
}

fn property_needs_browser(name: &str, value: &[Node], is_shape: bool) -> bool {
    let has_unit = |node: &Node| matches!(node.token, Token::Dimension { .. } | Token::Percentage { .. });
    let is_zero =
        |node: &Node| matches!(node.token, Token::Number { value: 0.0, .. } | Token::Dimension { value: 0.0, .. });
    let is_default =
        matches!(value, [only] if only.is_one_of(DEFAULT_VALUES) || is_zero(only) && name.starts_with("text-"));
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
        |part: &Node| matches!(part.token, Token::Delim('/') | Token::Dimension { .. }) || part.is_one_of(&["from"]);
    match &node.token {
        Token::Function(name) if is_in(&["rgb", "rgba", "hsl", "hsla"], name) => node.children.iter().any(is_modern),
        Token::Function(name) => !is_in(KNOWN_FUNCTIONS, name),
        Token::Dimension { unit, .. } => is_in(BROWSER_UNITS, unit),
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
