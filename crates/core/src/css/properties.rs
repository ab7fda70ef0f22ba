//! The CSS properties that fidelis reads of every element.

use std::collections::HashMap;
use std::sync::LazyLock;

use Effect::{Across, Both, Down, Paint, Type};

pub struct Property {
    pub name: &'static str,
    pub effect: Effect,
    pub is_inherited: bool,
}

/// What a property changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// Colours and decoration, and no box.
    Paint,
    /// The shapes of letters.
    Type,
    /// Boxes, across the page, down it, or either way.
    Across,
    Down,
    Both,
}

#[rustfmt::skip]
pub const PROPERTIES: &[Property] = &[
    own("display", Both), own("position", Both), inherited("visibility", Paint), own("opacity", Paint),
    own("top", Down), own("left", Across), own("transform", Both), own("translate", Both), own("box-sizing", Both),
    own("width", Across), own("height", Down), own("max-width", Across), own("min-height", Down),
    own("margin-top", Down), own("margin-right", Across), own("margin-bottom", Down), own("margin-left", Across),
    own("padding-top", Down), own("padding-right", Across), own("padding-bottom", Down), own("padding-left", Across),
    own("border-top-width", Down), own("border-right-width", Across), own("border-bottom-width", Down),
    own("border-left-width", Across), own("border-top-color", Paint), own("border-right-color", Paint),
    own("border-bottom-color", Paint), own("border-left-color", Paint), own("border-radius", Paint),
    own("row-gap", Down), own("column-gap", Across), own("flex-direction", Both), own("justify-content", Both),
    own("align-items", Both), own("grid-template-columns", Both), inherited("color", Paint),
    own("background-color", Paint), own("background-image", Paint), own("box-shadow", Paint), own("filter", Paint),
    inherited("fill", Paint), own("object-fit", Paint), inherited("font-family", Type), inherited("font-size", Type),
    inherited("font-weight", Type), inherited("font-style", Type), inherited("line-height", Down),
    inherited("letter-spacing", Type), inherited("word-spacing", Type), inherited("text-align", Across),
    inherited("text-transform", Type), own("text-decoration-line", Paint), inherited("text-indent", Across),
    inherited("text-shadow", Paint), inherited("white-space", Both), own("vertical-align", Down), own("float", Both),
    own("clear", Both), own("right", Across), own("bottom", Down), own("min-width", Across), own("max-height", Down),
    own("overflow-x", Both), own("overflow-y", Both), own("z-index", Paint), own("border-top-style", Paint),
    own("border-right-style", Paint), own("border-bottom-style", Paint), own("border-left-style", Paint),
    inherited("border-collapse", Both), inherited("border-spacing", Both), own("flex-wrap", Both),
    own("flex-grow", Both), own("flex-shrink", Both), own("flex-basis", Both), own("order", Both),
    own("align-self", Both), inherited("list-style-type", Paint), inherited("list-style-position", Across),
    own("background-size", Paint), own("background-position", Paint), own("background-repeat", Paint),
];

const fn own(name: &'static str, effect: Effect) -> Property {
    Property { name, effect, is_inherited: false }
}

const fn inherited(name: &'static str, effect: Effect) -> Property {
    Property { name, effect, is_inherited: true }
}

/// The names of all, in order.
pub fn names() -> impl Iterator<Item = &'static str> {
    PROPERTIES.iter().map(|property| property.name)
}

pub fn index(name: &str) -> Option<usize> {
    static INDICES: LazyLock<HashMap<&str, usize>> = LazyLock::new(|| names().zip(0..).collect());
    INDICES.get(name).copied()
}

/// A property, or for a shorthand such as `font` those that it sets.
fn find(name: &str) -> impl Iterator<Item = &'static Property> {
    let name = if name.ends_with("-radius") { "border-radius" } else { name };
    PROPERTIES.iter().filter(move |property| {
        property.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
    })
}

pub fn effect(name: &str) -> Effect {
    let effects: Vec<Effect> = find(name).map(|property| property.effect).collect();
    if effects.contains(&Across) && effects.contains(&Down) { Both } else { effects.first().copied().unwrap_or(Both) }
}

pub fn is_inherited(name: &str) -> bool {
    find(name).next().is_some_and(|property| property.is_inherited)
}
