//! The declarations that arrange things, and the elements on which each can have an effect.

use fidelis_core::difference::placement::{ACROSS, DOWN};
use fidelis_core::layout::Tree;

/// What an element must be.
#[derive(Clone, Copy)]
enum Needs {
    Nothing,
    /// A block that holds lines of text, or holds blocks that do.
    Text,
    /// A box that is not laid out as part of a line's text.
    Box,
    /// A box with several children, which is no container yet.
    Parent,
    /// A painted box around one picture, which is no container yet.
    Frame,
    Container,
    Flex,
    /// A child of a flex or grid container.
    Item,
    /// No child of one.
    InFlow,
    /// The same, in a page that is laid out with floats.
    Floats,
    Inline,
    Positioned,
    Bordered,
    Clips,
    Tag(&'static [&'static str]),
}

/// Declarations that move things either way, only across, and only down, the commonest first.
#[rustfmt::skip]
const KEYWORDS: [&[(&str, Needs)]; 3] = [
    &[
        ("flex-direction: column", Needs::Flex), ("flex-direction: row", Needs::Flex), ("flex-wrap: wrap", Needs::Flex),
        ("flex-direction: column-reverse", Needs::Flex), ("flex-direction: row-reverse", Needs::Flex), ("flex-wrap: nowrap", Needs::Flex),
        ("align-items: center", Needs::Container), ("align-items: flex-start", Needs::Container), ("align-items: flex-end", Needs::Container),
        ("justify-content: center", Needs::Container), ("justify-content: space-between", Needs::Container),
        ("justify-content: flex-end", Needs::Container), ("justify-content: flex-start", Needs::Container),
        ("display: flex; align-items: center; justify-content: center", Needs::Frame), ("display: flex", Needs::Parent), ("display: flex; justify-content: space-between", Needs::Parent),
        ("display: block", Needs::Inline), ("display: block", Needs::Container), ("display: inline-block", Needs::InFlow),
        ("display: inline", Needs::InFlow), ("flex: 1", Needs::Item), ("flex: none", Needs::Item), ("width: 100%", Needs::Box),
        ("order: 1", Needs::Item), ("order: -1", Needs::Item), ("align-self: center", Needs::Item),
        ("float: left", Needs::Floats), ("float: right", Needs::Floats), ("float: none", Needs::Floats),
        ("box-sizing: border-box", Needs::Box),  ("border-collapse: collapse", Needs::Tag(&["table"])),
    ],
    &[
        ("text-align: center", Needs::Text), ("text-align: left", Needs::Text), ("text-align: right", Needs::Text),
        ("margin-left: auto; margin-right: auto", Needs::Box), ("margin-left: auto", Needs::Box), ("margin-right: auto", Needs::Box),
        ("justify-content: space-around", Needs::Flex), ("max-width: 100%", Needs::Tag(&["img"])), ("left: 0", Needs::Positioned),
        ("right: 0", Needs::Positioned), ("list-style-position: inside", Needs::Tag(&["ul", "ol"])),
    ],
    &[
        ("vertical-align: middle", Needs::Inline), ("vertical-align: top", Needs::Inline), ("margin-top: auto", Needs::Item),
        ("top: 0", Needs::Positioned), ("bottom: 0", Needs::Positioned), ("height: auto", Needs::Tag(&["img"])), ("clear: both", Needs::Floats),
        ("margin-top: 0; margin-bottom: 0", Needs::Nothing),
    ],
];

/// Declarations for differences that were not measured, and that only a capture can judge.
#[rustfmt::skip]
const PAINT: &[(&str, Needs)] = &[
    ("visibility: visible", Needs::Nothing), ("opacity: 1", Needs::Nothing), ("border-style: dashed", Needs::Bordered),
    ("border-style: dotted", Needs::Bordered), ("list-style-type: none", Needs::Tag(&["ul", "ol", "li"])),
    ("list-style-type: disc", Needs::Tag(&["ul"])), ("object-fit: cover", Needs::Tag(&["img"])), ("width: 100%", Needs::Tag(&["img"])),
    ("text-decoration-line: none", Needs::Tag(&["a"])), ("text-decoration-line: underline", Needs::Tag(&["a"])),
];

/// Declarations that may bring an element into view.
#[rustfmt::skip]
const REVEALING: &[(&str, Needs)] = &[
    ("bottom: 0", Needs::Positioned), ("top: 0", Needs::Positioned), ("left: 0", Needs::Positioned), ("right: 0", Needs::Positioned),
    ("visibility: visible", Needs::Nothing), ("opacity: 1", Needs::Nothing), ("display: inline", Needs::Tag(&["li"])),
    ("float: left", Needs::Tag(&["li"])), ("height: auto", Needs::Clips),
];

pub(super) type Declarations = Vec<(&'static str, &'static str)>;

/// Those that could move an element along an axis.
pub(super) fn moving(tree: &Tree, index: usize, axis: usize) -> Vec<Declarations> {
    const _: () = assert!(ACROSS == 0 && DOWN == 1);
    applicable(KEYWORDS[0].iter().chain(KEYWORDS[1 + axis]), tree, index)
}

pub(super) fn painting(tree: &Tree, index: usize) -> Vec<Declarations> {
    applicable(PAINT.iter(), tree, index)
}

pub(super) fn revealing(tree: &Tree, index: usize) -> Vec<Declarations> {
    applicable(REVEALING.iter(), tree, index)
}

fn applicable<'a>(
    all: impl Iterator<Item = &'a (&'static str, Needs)>,
    tree: &Tree,
    index: usize,
) -> Vec<Declarations> {
    let element = tree.element(index);
    let has = |&(name, value): &(&str, &str)| match (value, element.style(name)) {
        ("left", "start") | ("0", "0px") | ("flex-start", "normal") if name != "align-items" => true,
        (_, own) => own == value,
    };
    let met = all.filter(|(_, needs)| element.tag != "html" && needs.is_met(tree, index));
    let parsed =
        met.map(|(text, _)| Vec::from_iter(text.split("; ").filter_map(|declaration| declaration.split_once(": "))));
    parsed.filter(|declarations| !declarations.iter().all(has)).collect()
}

impl Needs {
    fn is_met(self, tree: &Tree, index: usize) -> bool {
        let element = tree.element(index);

        let (display, is_item) =
            (element.style("display"), element.parent.is_some_and(|parent| tree.element(parent).is_container()));
        let is_plain = !display.starts_with("table") && !element.is_root();
        match self {
            Self::Nothing => true,
            Self::Text => display != "inline" && tree.subtree(index).any(|inner| !tree.element(inner).lines.is_empty()),
            Self::Box => (display != "inline" || element.is_picture()) && !display.starts_with("table-"),
            Self::Parent => is_plain && !element.is_container() && tree.children(index).nth(1).is_some(),
            Self::Frame => {
                let is_around_picture =
                    matches!(Vec::from_iter(tree.children(index))[..], [only] if tree.element(only).is_picture());
                is_around_picture && element.paints_box() && element.lines.is_empty() && !element.is_container()
            }
            Self::Container => element.is_container(),
            Self::Flex => display.ends_with("flex"),
            Self::Item => is_item,
            Self::InFlow => !is_item && is_plain && !element.is_container(),
            Self::Floats => {
                !is_item
                    && is_plain
                    && tree.layout.elements.iter().any(|other| matches!(other.style("float"), "left" | "right"))
            }
            Self::Inline => display.starts_with("inline") || display == "table-cell",
            Self::Positioned => matches!(element.style("position"), "absolute" | "fixed"),
            Self::Bordered => ["top", "right", "bottom", "left"]
                .iter()
                .all(|side| element.length(&format!("border-{side}-width")) > 0.0),
            Self::Clips => matches!(element.style("overflow-x"), "hidden" | "clip"),
            Self::Tag(tags) => tags.contains(&element.tag.as_str()),
        }
    }
}
