//! Declarations that pages commonly have, for when one is missing and the reference does not say which.

use fidelis_core::css::pixels;
use fidelis_core::layout::{Element, Layout};

use super::knob::Knob;
use crate::repair::source::{Edit, Styles};

/// What an element must be for a declaration to have any effect.
#[derive(Clone, Copy)]
enum Needs {
    Nothing,
    Text,
    /// A box that is not laid out as part of a line's text.
    Box,
    Container,
    /// A child of a flex or grid container.
    Item,
    Inline,
    Positioned,
    Tag(&'static [&'static str]),
}

const LISTS: Needs = Needs::Tag(&["ul", "ol", "li"]);

/// Declarations that move things, the commonest first.
#[rustfmt::skip]
const KEYWORDS: &[(&str, Needs)] = &[
    ("margin: 0", Needs::Nothing), ("padding: 0", Needs::Nothing),
    ("text-align: center", Needs::Text), ("text-align: left", Needs::Text), ("text-align: right", Needs::Text),
    ("font-weight: 700", Needs::Text), ("font-weight: 400", Needs::Text),
    ("display: block", Needs::Nothing), ("display: inline-block", Needs::Nothing), ("display: flex", Needs::Nothing),
    ("display: inline", Needs::Box), ("display: none", Needs::Nothing),
    ("float: left", Needs::Nothing), ("float: right", Needs::Nothing), ("clear: both", Needs::Box),
    ("margin-left: auto; margin-right: auto", Needs::Box), ("margin: 0 auto", Needs::Box), ("margin-left: auto", Needs::Box),
    ("width: 100%", Needs::Nothing), ("box-sizing: border-box", Needs::Box),
    ("text-transform: uppercase", Needs::Text), ("text-transform: none", Needs::Text),
    ("font-style: italic", Needs::Text), ("font-style: normal", Needs::Text),
    ("position: relative", Needs::Nothing), ("position: absolute", Needs::Nothing),
    ("top: 0", Needs::Positioned), ("left: 0", Needs::Positioned), ("right: 0", Needs::Positioned), ("bottom: 0", Needs::Positioned),
    ("align-items: center", Needs::Container), ("justify-content: center", Needs::Container),
    ("justify-content: space-between", Needs::Container), ("justify-content: flex-end", Needs::Container),
    ("flex-direction: column", Needs::Container), ("flex-direction: row", Needs::Container), ("flex-wrap: wrap", Needs::Container),
    ("align-items: flex-start", Needs::Container), ("flex: 1", Needs::Item), ("flex-shrink: 0", Needs::Item),
    ("vertical-align: middle", Needs::Inline), ("vertical-align: top", Needs::Inline),
    ("max-width: 100%", Needs::Box), ("height: auto", Needs::Tag(&["img"])), ("height: 100%", Needs::Box),
    ("overflow: hidden", Needs::Box), ("white-space: nowrap", Needs::Text), ("border: 0", Needs::Nothing),
    ("border-collapse: collapse", Needs::Tag(&["table"])), ("list-style-position: inside", LISTS),
    ("font: inherit", Needs::Tag(&["button", "input", "select", "textarea"])),
    ("text-align: justify", Needs::Text), ("text-transform: capitalize", Needs::Text), ("display: grid", Needs::Box),
    ("display: table", Needs::Box), ("position: fixed", Needs::Box), ("float: none", Needs::Box),
    ("margin-right: auto", Needs::Box), ("margin-top: auto", Needs::Item), ("align-self: center", Needs::Item),
    ("justify-content: space-around", Needs::Container), ("align-items: flex-end", Needs::Container),
    ("order: 1", Needs::Item), ("order: -1", Needs::Item), ("vertical-align: bottom", Needs::Inline),
];

/// Declarations that mostly change how things are painted.
#[rustfmt::skip]
const PAINT_KEYWORDS: &[(&str, Needs)] = &[
    ("visibility: visible", Needs::Nothing), ("opacity: 1", Needs::Nothing),
    ("text-decoration: none", Needs::Text), ("text-decoration: underline", Needs::Text), ("list-style: none", LISTS),
    ("font-weight: 700", Needs::Text), ("font-weight: 400", Needs::Text), ("font-style: italic", Needs::Text),
    ("font-style: normal", Needs::Text), ("text-transform: uppercase", Needs::Text),
    ("border-style: solid", Needs::Box), ("border-style: dashed", Needs::Box), ("border-style: dotted", Needs::Box),
    ("box-shadow: none", Needs::Box), ("background: none", Needs::Nothing), ("overflow: hidden", Needs::Box),
    ("object-fit: cover", Needs::Tag(&["img"])), ("display: none", Needs::Nothing),
];

/// Lengths that get a knob. Properties in one entry get the same value.
#[rustfmt::skip]
const LENGTHS: &[(&[&str], Needs)] = &[
    (&["margin-bottom"], Needs::Box), (&["margin-top"], Needs::Box), (&["font-size"], Needs::Text), (&["line-height"], Needs::Text),
    (&["padding-top", "padding-bottom"], Needs::Nothing), (&["padding-left", "padding-right"], Needs::Nothing),
    (&["padding-top"], Needs::Box), (&["padding-bottom"], Needs::Box), (&["padding-left"], Needs::Nothing),
    (&["padding-right"], Needs::Nothing), (&["margin-left"], Needs::Nothing), (&["margin-right"], Needs::Nothing),
    (&["margin-top", "margin-bottom"], Needs::Box), (&["margin-left", "margin-right"], Needs::Nothing),
    (&["padding"], Needs::Nothing), (&["max-width"], Needs::Box), (&["width"], Needs::Box), (&["height"], Needs::Box),
    (&["column-gap"], Needs::Container), (&["row-gap"], Needs::Container), (&["letter-spacing"], Needs::Text),
    (&["top"], Needs::Positioned), (&["left"], Needs::Positioned), (&["right"], Needs::Positioned),
    (&["min-height"], Needs::Box), (&["text-indent"], Needs::Text),
];

const GENERIC_FAMILIES: [&str; 3] = ["sans-serif", "serif", "monospace"];

/// How many of the font stacks that a page has elsewhere are offered.
const MAX_FAMILIES: usize = 3;

/// The keywords that could move the `elements` of a block.
pub(in crate::repair) fn keywords(layout: &Layout, block: usize, elements: &[usize]) -> Vec<Edit> {
    let mut families: Vec<&str> = Vec::new();
    for family in layout.elements.iter().map(|element| element.style("font-family")) {
        if !families.contains(&family) && families.len() < MAX_FAMILIES && family != "\"Times New Roman\"" {
            families.push(family);
        }
    }
    let families = families
        .into_iter()
        .chain(GENERIC_FAMILIES)
        .map(|family| (Edit::new(block, "font-family", family), Needs::Text));
    let all = KEYWORDS.iter().map(|&(text, needs)| (Edit::parse(block, text), needs)).chain(families);
    all.filter(|(edit, needs)| could_change(layout, elements, edit, *needs)).map(|(edit, _)| edit).collect()
}

/// The keywords that could repaint an element, for any block.
pub(in crate::repair) fn paint_keywords(layout: &Layout, element: usize) -> Vec<Edit> {
    let has_border = pixels(layout.elements[element].style("border-bottom-width")) > Some(0.0);
    let all = PAINT_KEYWORDS.iter().filter(|(text, _)| has_border || !text.starts_with("border-style"));
    let all = all.map(|&(text, needs)| (Edit::parse(0, text), needs));
    all.filter(|(edit, needs)| could_change(layout, &[element], edit, *needs)).map(|(edit, _)| edit).collect()
}

/// Knobs for the lengths that a block lacks. Each starts at the value that its `suspect` element has.
pub(in crate::repair) fn added_knobs(styles: &Styles, layout: &Layout, block: usize, suspect: usize) -> Vec<Knob> {
    let (element, written) = (&layout.elements[suspect], styles.declarations(block, None));
    let size = pixels(element.style("font-size")).unwrap_or(16.0);
    let knobs = |&(names, _): &(&[&str], Needs)| {
        let computed = pixels(element.style(if names[0] == "padding" { "padding-top" } else { names[0] }));
        let width = pixels(element.style("width")).unwrap_or(element.bounds.width);
        let room = element.parent.map_or(0.0, |parent| layout.elements[parent].content_width());
        match names[0] {
            // The browser's own line height is about this part of the font size.
            "line-height" => {
                vec![(computed.map_or(1.15, |height| height / size), ""), (computed.unwrap_or(1.15 * size), "px")]
            }
            "max-width" => vec![(width, "px")],
            "min-height" => vec![(element.bounds.height, "px")],
            "width" if room > 0.0 => vec![(100.0 * width / room, "%"), (width, "px")],
            _ => vec![(computed.unwrap_or(0.0), "px")],
        }
        .into_iter()
        .map(move |(value, unit)| Knob::added(block, names, value, unit))
        .collect::<Vec<_>>()
    };
    let is_lacking = |(names, _): &&(&[&str], Needs)| written.iter().all(|current| current.name != names[0]);
    LENGTHS.iter().filter(is_lacking).filter(|(_, needs)| needs.is_met(layout, suspect)).flat_map(knobs).collect()
}

/// Knobs for the painted lengths that an element lacks, for any block.
pub(in crate::repair) fn paint_knobs(element: &Element) -> Vec<Knob> {
    let lacks_corners = element.style("border-radius") == "0px" && element.paints_box();
    Vec::from_iter(lacks_corners.then(|| Knob::added(0, &["border-radius"], 0.0, "px")))
}

/// Whether some element is of the kind that an edit needs, and does not have its value already.
fn could_change(layout: &Layout, elements: &[usize], edit: &Edit, needs: Needs) -> bool {
    let (name, value) = (edit.values[0].0.as_str(), edit.values[0].1.as_str());
    let has_value = |element: &Element| {
        let is_zero = |suffix: &str| {
            ["top", "right", "bottom", "left"]
                .iter()
                .all(|side| element.style(&format!("{name}-{side}{suffix}")) == "0px")
        };
        match (name, value) {
            ("margin" | "padding", "0") => is_zero(""),
            ("border", "0") => is_zero("-width"),
            ("text-align", "left") => matches!(element.style(name), "left" | "start"),
            ("text-decoration", _) => element.style("text-decoration-line") == value,
            ("list-style", _) => element.style("list-style-type") == value,
            ("border-style", _) => element.style("border-bottom-style") == value,
            ("background", _) => !element.paints_box(),
            _ => element.style(name) == value,
        }
    };
    elements.iter().any(|&index| needs.is_met(layout, index) && !has_value(&layout.elements[index]))
}

impl Needs {
    fn is_met(self, layout: &Layout, index: usize) -> bool {
        let element = &layout.elements[index];
        let is_container =
            |element: &Element| ["flex", "grid"].iter().any(|kind| element.style("display").ends_with(kind));
        match self {
            Self::Nothing => true,
            Self::Text => layout.subtree(index).any(|element| !element.lines.is_empty() || element.is_field()),
            Self::Box => element.style("display") != "inline" || element.is_picture(),
            Self::Container => is_container(element),
            Self::Item => element.parent.is_some_and(|parent| is_container(&layout.elements[parent])),
            Self::Inline => element.style("display").starts_with("inline") || element.style("display") == "table-cell",
            Self::Positioned => element.style("position") != "static",
            Self::Tag(tags) => tags.contains(&element.tag.as_str()),
        }
    }
}
