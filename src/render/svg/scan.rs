//! Reads an SVG's markup for what resvg would draw wrongly, and for its size.

use roxmltree::{Document, Node};

const SVG_NAMESPACE: &str = "http://www.w3.org/2000/svg";

/// Elements that resvg leaves out, though they change the picture.
const BROWSER_ELEMENTS: &[&str] = &["foreignObject", "script", "animate", "animateMotion", "animateTransform", "set"];

/// The CSS functions that resvg knows. Any other, such as `var()` or `oklch()`, it paints black or ignores.
#[rustfmt::skip]
const KNOWN_FUNCTIONS: &[&str] = &[
    "url", "rgb", "rgba", "hsl", "hsla", "matrix", "translate", "scale", "rotate", "skewx", "skewy", "blur", "brightness",
    "contrast", "drop-shadow", "grayscale", "hue-rotate", "invert", "opacity", "saturate", "sepia",
];

/// Properties that a browser draws and resvg does not, by the start of their names.
#[rustfmt::skip]
const BROWSER_PROPERTIES: &[&str] = &[
    "animation", "background-image", "border", "box-shadow", "font-feature-settings", "offset", "outline", "text-shadow",
    "text-transform", "transform-box", "vector-effect", "white-space", "zoom",
];

/// Geometry that is an attribute to resvg, and never a property.
const GEOMETRY: &[&str] = &["cx", "cy", "d", "r", "rx", "ry", "x", "y", "rotate", "scale", "translate"];

/// Attributes whose values are CSS.
#[rustfmt::skip]
const STYLED_ATTRIBUTES: &[&str] = &[
    "fill", "stroke", "color", "stop-color", "flood-color", "lighting-color", "opacity", "stroke-width", "font-size", "filter",
    "clip-path", "transform", "x", "y", "width", "height", "r",
];

/// Whether only a browser draws this document rightly.
pub(crate) fn needs_browser(document: &Document) -> bool {
    document.descendants().any(|node| match node.pi() {
        Some(instruction) => instruction.target == "xml-stylesheet",
        None => node.is_element() && element_needs_browser(node),
    })
}

fn element_needs_browser(node: Node) -> bool {
    let name = node.tag_name().name();
    let sheet = || node.children().filter_map(|child| child.text()).collect::<String>();
    let attribute_needs_browser = |attribute: roxmltree::Attribute| match (attribute.name(), attribute.value()) {
        ("style", declarations) => declarations_need_browser(declarations, node.parent_element().is_some()),
        ("href", link) if name == "use" => !link.trim_start().starts_with('#'),
        ("href", link) => {
            name != "a"
                && ["http:", "https:", "//", "data:image/avif", "data:image/bmp"]
                    .iter()
                    .any(|start| link.starts_with(start))
        }
        ("vector-effect", effect) => effect != "none",
        ("onload", _) => true,
        (name, value) => STYLED_ATTRIBUTES.contains(&name) && value_needs_browser(&value.to_lowercase()),
    };
    // Illustrator puts a `foreignObject` that no renderer takes into every file.
    (BROWSER_ELEMENTS.contains(&name)
        && !node.attribute("requiredExtensions").is_some_and(|needs| needs.contains("adobe")))
        || (name == "link" && node.attribute("rel") == Some("stylesheet"))
        || (name == "style" && sheet_needs_browser(&sheet()))
        || node.attributes().any(attribute_needs_browser)
}

/// resvg knows no at-rule, no nesting, and of selectors little beyond names, classes and descent.
pub(crate) fn sheet_needs_browser(css: &str) -> bool {
    let code: String = css
        .split("/*")
        .enumerate()
        .map(|(at, part)| if at == 0 { part } else { part.split_once("*/").map_or("", |(_, code)| code) })
        .collect();
    code.split('}').any(|rule| {
        let (selector, declarations) = rule.split_once('{').unwrap_or((rule, ""));
        let selector = [":first-child", ":hover", ":focus", ":active"]
            .iter()
            .fold(selector.to_owned(), |rest, known| rest.replace(known, ""));
        let is_geometry = declarations.contains("width") || declarations.contains("height");
        selector.contains(['@', ':', '~', '^', '$', '\\'])
            || selector.contains("*=")
            || declarations.contains('{')
            || declarations_need_browser(declarations, is_geometry && selector.trim() != "svg")
    })
}

/// `is_sized` says that `width` and `height` would be a shape's, and not the whole drawing's.
fn declarations_need_browser(css: &str, is_sized: bool) -> bool {
    css.to_lowercase().split(';').filter_map(|declaration| declaration.split_once(':')).any(|(name, value)| {
        let (name, value) = (name.trim(), value.trim());
        let has_units = ["px", "deg", "turn", "rad", "%", "em"].iter().any(|unit| value.contains(unit));
        let is_unknown = BROWSER_PROPERTIES.iter().any(|start| name.starts_with(start))
            || GEOMETRY.contains(&name)
            || is_sized && matches!(name, "width" | "height");
        // Editors write these defaults into every text.
        let is_default = matches!(value, "none" | "normal");
        !is_default && is_unknown
            || name == "transform" && has_units
            || name == "background"
            || value_needs_browser(value)
    })
}

fn value_needs_browser(value: &str) -> bool {
    let calls = value.match_indices('(').map(|(at, _)| {
        value[..at].trim_end().rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '-').next().unwrap_or_default()
    });
    let has_new_unit = ["rem", "vw", "vh", "vmin", "vmax", "ch"]
        .iter()
        .any(|unit| value.strip_suffix(unit).is_some_and(|number| number.parse::<f32>().is_ok()));
    // A colour's alpha after a slash is newer than resvg's parser.
    let has_new_colour = (value.starts_with("rgb") || value.starts_with("hsl"))
        && (value.contains('/') || value.contains("deg") || value.contains("from"));
    has_new_unit || has_new_colour || { calls }.any(|name| !name.is_empty() && !KNOWN_FUNCTIONS.contains(&name))
}

/// The text with what a browser needs in order to draw it at any size: its namespace, and a view box.
pub(crate) fn scalable(text: &str, document: &Document, (width, height): (f32, f32)) -> String {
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
