//! Scans an SVG's markup for what resvg would draw wrongly, and prepares the markup for a browser.

use roxmltree::{Document, Node};

use super::css::{is_effective, sheet_needs_browser, style_needs_browser, value_needs_browser};

const SVG_NAMESPACE: &str = "http://www.w3.org/2000/svg";

/// Elements that resvg leaves out, though they change the picture.
const BROWSER_ELEMENTS: &[&str] = &["foreignObject", "script", "animate", "animateMotion", "animateTransform", "set"];

/// Attributes that a browser draws and resvg does not.
const BROWSER_ATTRIBUTES: &[&str] =
    &["clip", "color-interpolation", "direction", "font-size-adjust", "pathLength", "unicode-bidi", "vector-effect"];

/// Attributes whose values are CSS.
#[rustfmt::skip]
const STYLED_ATTRIBUTES: &[&str] = &[
    "fill", "stroke", "color", "stop-color", "flood-color", "lighting-color", "opacity", "stroke-width", "font-size", "filter",
    "clip-path", "transform", "x", "y", "width", "height", "r",
];

/// Whether resvg would draw this document wrongly.
pub fn needs_browser(document: &Document) -> bool {
    document.descendants().any(|node| match node.pi() {
        Some(instruction) => instruction.target == "xml-stylesheet",
        None => node.is_element() && element_needs_browser(node),
    })
}

fn element_needs_browser(node: Node) -> bool {
    let name = node.tag_name().name();
    let sheet = || node.children().filter_map(|child| child.text()).collect::<String>();
    let attribute_needs_browser = |attribute: roxmltree::Attribute| match (attribute.name(), attribute.value()) {
        ("style", declarations) => style_needs_browser(declarations, node.parent_element().is_some()),
        ("href", link) if name == "use" => !link.trim_start().starts_with('#'),
        ("href", link) => {
            name != "a"
                && ["http:", "https:", "//", "data:image/avif", "data:image/bmp"]
                    .iter()
                    .any(|start| link.starts_with(start))
        }
        (name, value) if BROWSER_ATTRIBUTES.contains(&name) => is_effective(value),
        ("onload", _) => true,
        (name, value) => STYLED_ATTRIBUTES.contains(&name) && value_needs_browser(value),
    };
    // Illustrator puts a `foreignObject` into every file, which no renderer draws.
    (BROWSER_ELEMENTS.contains(&name)
        && !node.attribute("requiredExtensions").is_some_and(|needs| needs.contains("adobe")))
        || (name == "link" && node.attribute("rel") == Some("stylesheet"))
        || (name == "style" && sheet_needs_browser(&sheet()))
        || node.attributes().any(attribute_needs_browser)
}

/// The text with what a browser needs in order to draw it at any size: its namespace, and a view box.
pub fn scalable(text: &str, document: &Document, (width, height): (f32, f32)) -> String {
    let root = document.root_element();
    let start = root.range().start;
    let name_end =
        text[start..].find(|c: char| c.is_whitespace() || c == '>' || c == '/').map_or(start, |end| start + end);
    let mut added = String::new();
    if root.tag_name().namespace().is_none() {
        added += &format!(" xmlns=\"{SVG_NAMESPACE}\"");
    }
    if !root.has_attribute("viewBox") {
        added += &format!(" viewBox=\"0 0 {width} {height}\"");
    }
    format!("{}{added}{}", &text[..name_end], &text[name_end..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_resvg_gets_wrong_goes_to_the_browser() {
        for (content, wanted) in [
            (
                "<rect fill='rgb(1, 2, 3)' transform='rotate (4) skewX(2)' style='stroke:url(#a);stroke-width:2px'/>",
                false,
            ),
            ("<style>/* @media: */ .a > b, #c:hover { fill: red; stroke-width: 2 }</style>", false),
            ("<text style='text-transform:none;white-space:normal'>var(--x) @media</text>", false),
            ("<a href='https://a.test/'><use href='#a'/><image href='a.png'/></a>", false),
            ("<foreignObject/>", true),
            ("<rect><set attributeName='x' to='1'/></rect>", true),
            ("<rect fill='var(--c)'/>", true),
            ("<rect fill='OKLCH(50% 0.1 20)'/>", true),
            ("<rect style='transform: rotate(4deg)'/>", true),
            ("<rect style='width: 4px'/>", true),
            ("<path vector-effect='non-scaling-stroke'/>", true),
            ("<text font-size='2rem'/>", true),
            ("<use href='icons.svg#a'/>", true),
            ("<style>@font-face { font-family: A }</style>", true),
            ("<style><![CDATA[ rect:nth-child(2) { fill: red } ]]></style>", true),
            ("<style>g { rect { fill: red } }</style>", true),
        ] {
            let text = format!("<svg xmlns='{SVG_NAMESPACE}'>{content}</svg>");
            assert_eq!(needs_browser(&Document::parse(&text).unwrap()), wanted, "{content}");
        }
    }
}
