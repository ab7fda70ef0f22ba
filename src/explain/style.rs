//! CSS properties: what each one changes, and how its values are written in a finding.

use crate::picture::Rgb;
use crate::render::layout::color;
use crate::result::Declaration;

/// A property of one of the candidate's elements, and the value that the reference has.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StyleDifference {
    pub element: usize,
    pub name: &'static str,
    pub expected: String,
    pub actual: String,
    /// The declaration that sets it, once that has been looked up.
    pub rule: Option<Declaration>,
}

/// What a property changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Effect {
    /// Colours and decoration, and no box.
    Paint,
    /// The shapes of letters.
    Type,
    /// Boxes, across the page, down it, or either way.
    Across,
    Down,
    Both,
}

impl StyleDifference {
    /// Whether the browser works the value out from others, so that fixing it would hold at one width alone.
    pub(super) fn is_worked_out(&self) -> bool {
        let is_relative = |text: &str| ["auto", "%", "-content"].iter().any(|word| text.contains(word));
        match &self.rule {
            Some(rule) => {
                is_relative(&rule.text) && (self.is_outcome() || matches!(self.name, "margin-left" | "margin-right"))
            }
            None => self.is_outcome(),
        }
    }

    /// Whether the browser works this property out unless a rule fixes it.
    pub(crate) fn is_outcome(&self) -> bool {
        matches!(self.name, "width" | "height")
    }

    /// Whether one edit fixes both.
    pub(super) fn is_same_edit(&self, other: &Self) -> bool {
        let is_one_declaration = self.rule.is_some() && self.rule == other.rule;
        is_one_declaration && (self.element == other.element || self.actual == other.actual)
            || self.element == other.element && self.name == other.name
    }
}

pub(crate) fn effect(name: &str) -> Effect {
    const PAINT: [&str; 10] = [
        "visibility",
        "opacity",
        "background",
        "filter",
        "fill",
        "object-",
        "text-decoration",
        "outline",
        "z-index",
        "list-style",
    ];
    let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
    match name {
        "list-style-position" => Effect::Across,
        _ if PAINT.iter().any(|start| name.starts_with(start)) || has_any(&["color", "radius", "shadow"]) => {
            Effect::Paint
        }
        "letter-spacing" | "word-spacing" | "text-transform" => Effect::Type,
        _ if name.starts_with("font") => Effect::Type,
        _ if name.ends_with("-style") => Effect::Paint,
        _ if has_any(&["top", "bottom", "height", "row-gap", "vertical-align"]) => Effect::Down,
        _ if has_any(&["left", "right", "width", "column-gap", "text-align", "text-indent"]) => Effect::Across,
        _ => Effect::Both,
    }
}

pub(crate) fn is_inherited(name: &str) -> bool {
    const INHERITED: [&str; 11] = [
        "color",
        "line-height",
        "text-align",
        "text-indent",
        "text-shadow",
        "visibility",
        "fill",
        "white-space",
        "list-style",
        "border-collapse",
        "border-spacing",
    ];
    effect(name) == Effect::Type || INHERITED.iter().any(|start| name.starts_with(start))
}

/// A length as CSS, to a hundredth of a pixel.
pub(super) fn px(length: f32) -> String {
    format!("{}px", (length * 100.0).round() / 100.0 + 0.0)
}

pub(crate) fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// A computed value as findings give it: colours in hexadecimal.
pub(crate) fn shown_value(value: &str) -> String {
    match color(value) {
        Some((_, 0)) => "transparent".into(),
        Some((rgb, 255)) => hex(rgb),
        Some((rgb, alpha)) => format!("{}{alpha:02x}", hex(rgb)),
        None => value.into(),
    }
}
