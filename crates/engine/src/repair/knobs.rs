//! The lengths that could be changed for an element: those that are written, and those that could be added.

use fidelis_core::css::pixels;
use fidelis_core::css::properties::{self, Effect};
use fidelis_core::difference::placement::{ACROSS, DOWN};
use fidelis_core::layout::{Element, Tree};

use super::owners::{open_blocks, own_blocks};
use super::source::value::{self, Number, format_number};
use super::source::{Origin, Setting, Styles, declarations};
use super::workbench::Workbench;

/// Besides those of a box's sides, the properties whose numbers are lengths: across, and down.
const SIZES: [&[&str]; 2] = [
    &[
        "width",
        "min-width",
        "max-width",
        "flex",
        "flex-basis",
        "grid-template-columns",
        "text-indent",
        "transform",
        "translate",
        "border-spacing",
        "border-left-width",
        "border-right-width",
    ],
    &[
        "height",
        "min-height",
        "max-height",
        "line-height",
        "grid-template-rows",
        "transform",
        "translate",
        "border-spacing",
        "space-y",
        "border-top-width",
        "border-bottom-width",
    ],
];
const SIDES: [&[&str]; 2] = [
    &["margin-left", "margin-right", "padding-left", "padding-right", "column-gap", "left", "right"],
    &["margin-top", "margin-bottom", "padding-top", "padding-bottom", "row-gap", "top", "bottom"],
];
/// A border of up to so many pixels is measured as paint.
const MAX_THIN_BORDER: f32 = 4.0;
/// How far a length is changed to see what it moves, in pixels.
const NUDGE: f32 = 2.0;
/// What each finer grid adds to a price, and what the finest does.
const FINER: f32 = 0.03;
const FINEST: f32 = 1.2;
/// What a negative margin adds to a price, and the largest in pixels.
const PULL: f32 = 2.0;
const MAX_PULL: f32 = 12.0;

/// One number in a property's value.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Knob {
    pub block: usize,
    pub property: String,
    /// The value, with the number in it.
    text: String,
    pub number: Number,
    /// About how many pixels its unit is.
    pub unit_pixels: f32,
    font_size: f32,
    /// Whether the block lacks it.
    pub is_new: bool,
    /// Whether the value is a variable's, which another variable may replace.
    is_variable: bool,
}

impl Knob {
    pub(super) fn nudge(&self) -> f32 {
        NUDGE / self.unit_pixels
    }

    pub(super) fn setting(&self, styles: &Styles, amount: f32) -> Setting {
        let Number { range, value, unit } = &self.number;
        let is_zero =
            (value + amount).abs() < 1e-4 && range.len() == self.text.len() && !self.property.starts_with("--");
        let text =
            value::replaced(&self.text, range.clone(), &format_number(value + amount, if is_zero { "" } else { unit }));
        let named = styles
            .variables()
            .find(|(_, own)| self.is_variable && own.value == text)
            .map(|(_, own)| format!("var({})", own.name));
        Setting::new(self.block, &self.property, named.unwrap_or(text))
    }

    /// The amounts near one that give a value which people write, each with what its oddness costs.
    pub(super) fn amounts(&self, wanted: f32, may_be_fine: bool) -> Vec<(f32, f32)> {
        let Number { value, unit, .. } = &self.number;
        let least = match &*self.property {
            "line-height" => value.min(self.font_size / self.unit_pixels),
            "margin-top" | "margin-bottom" if *value == 0.0 => -MAX_PULL / self.unit_pixels,
            _ => 0.0,
        };
        let may_be_negative =
            *value < 0.0 || matches!(&*self.property, "top" | "right" | "bottom" | "left" | "transform" | "translate");
        let grids = value::grids(unit);
        let mut amounts: Vec<(f32, f32)> = Vec::new();
        for (fineness, grid) in grids.iter().enumerate() {
            let near = ((value + wanted) / grid).round() * grid;
            let near = if may_be_negative { near } else { near.max(least) };
            let is_finest = fineness + 1 == grids.len();
            // Nobody means a fraction of a pixel by itself.
            let is_nudge = is_finest && (near * self.unit_pixels).abs() < 1.0;
            let price = if is_finest { FINEST } else { FINER * fineness as f32 }
                + if near < 0.0 && !may_be_negative { PULL } else { 0.0 };
            if !is_nudge
                && (may_be_fine || !is_finest)
                && amounts.iter().all(|(known, _)| (known - (near - value)).abs() > 1e-4)
            {
                let distance = (near - value).abs() * self.unit_pixels;
                // A gap that grows far beyond what its author meant stands in for something else.
                let is_gap = SIDES.iter().any(|sides| sides[..5].contains(&&*self.property));
                let is_far = is_gap && near * self.unit_pixels > 3.0 * value * self.unit_pixels + 24.0;
                amounts.push((
                    near - value,
                    price
                        + distance
                            / if is_far {
                                16.0
                            } else if self.is_new {
                                100.0
                            } else {
                                400.0
                            },
                ));
            }
        }
        amounts
    }
}

/// The knobs that may move an element along an axis. `adds` also gives those that its blocks lack.
pub(super) fn of_element(
    bench: &Workbench,
    view: usize,
    tree: &Tree,
    index: usize,
    axis: usize,
    adds: bool,
) -> Vec<Knob> {
    let (element, styles, mut knobs) = (tree.element(index), &bench.styles, Vec::new());
    let has_text = !element.lines.is_empty() || element.is_field();
    // A line height is inherited.
    let inherited = tree
        .lineage(index)
        .skip(1)
        .filter(|_| axis == DOWN && has_text)
        .flat_map(|outer| open_blocks(bench, view, outer));
    let own = open_blocks(bench, view, index)
        .flat_map(|block| SIDES[axis].iter().chain(SIZES[axis]).map(move |name| (block, *name)));
    for (block, property) in own.chain(inherited.map(|block| (block, "line-height"))) {
        let is_thin = property.starts_with("border-")
            && property.ends_with("width")
            && element.length(property) <= MAX_THIN_BORDER;
        if let Some(text) = declarations::value_of(styles.declared(block), property)
            .filter(|_| !is_thin && !is_reset(bench, block, property))
        {
            knobs.extend(written(styles, block, property, text, element));
        }
    }
    if !adds {
        return knobs;
    }
    let parent = element.parent.map_or(element, |parent| tree.element(parent));
    for block in own_blocks(bench, view, index).into_iter().take(3) {
        let is_utility = matches!(styles.blocks[block].origin, Origin::Utilities(_));
        for property in addable(element, parent, axis, tree.children(index).next().is_none()) {
            let is_auto = |block: usize| {
                property.starts_with("margin")
                    && declarations::value_of(styles.declared(block), property) == Some("auto")
            };
            let is_written = declarations::value_of(styles.declared(block), property)
                .is_some_and(|text| text != "auto" && text != "normal");
            if is_written || bench.views[view].blocks[index].iter().copied().any(is_auto) {
                continue;
            }
            // A new declaration gives all of the block's elements one value, which they must have already.
            let all = bench.views[view].styled[block].iter().map(|&other| tree.element(other));
            if all.clone().any(|other| other.style(property) != element.style(property)) && property != "max-width" {
                continue;
            }
            let (size, computed) = (element.length("font-size"), pixels(element.style(property)));
            let starts = match property {
                "line-height" if is_utility => vec![(computed.unwrap_or(1.2 * size), "px")],
                "line-height" => {
                    vec![(computed.unwrap_or(1.15 * size) / size, ""), (computed.unwrap_or(1.15 * size), "px")]
                }
                "max-width" => vec![(element.length("width"), "px")],
                "width" if element.bounds.width > 0.15 * parent.content_width() => {
                    vec![
                        (element.length("width"), "px"),
                        (100.0 * element.length("width") / parent.content_width(), "%"),
                    ]
                }
                _ => vec![(computed.unwrap_or_default(), "px")],
            };
            let texts = starts.into_iter().map(|(start, unit)| format_number(start, unit));
            knobs.extend(
                texts
                    .flat_map(|text| written(styles, block, property, &text, element))
                    .map(|knob| Knob { is_new: true, ..knob }),
            );
        }
    }
    knobs
}

/// Whether a declaration only takes the browser's defaults from many elements.
fn is_reset(bench: &Workbench, block: usize, property: &str) -> bool {
    let own = &bench.styles.blocks[block];
    let is_general =
        own.origin == Origin::Rule && (own.selector.starts_with('*') || own.selector.matches(',').count() > 3);
    is_general && matches!(declarations::value_of(&own.written, property), Some("0" | "0px"))
}

fn addable(element: &Element, parent: &Element, axis: usize, is_leaf: bool) -> impl Iterator<Item = &'static str> {
    let is_box = element.style("display") != "inline" || element.is_picture();
    let (is_table_part, is_empty) =
        (element.style("display").starts_with("table-"), is_leaf && (element.lines.is_empty() || element.is_field()));
    let fills_parent = (element.bounds.width - parent.content_width()).abs() < 1.0;
    let is_sensible = move |name: &&str| match *name {
        _ if element.tag == "html" => false,
        "row-gap" | "column-gap" => element.is_container(),
        "top" | "left" => element.style("position") != "static",
        "right" | "bottom" => false,
        "line-height" => !element.lines.is_empty() || element.is_field(),
        "height" => is_box && (is_empty || element.paints_box() && element.bounds.height < 100.0),
        "width" => is_box && !element.is_root() && !fills_parent || parent.is_container() || is_empty,
        "max-width" => is_box && fills_parent && !is_table_part,
        _ if name.starts_with("margin") => !is_table_part && (is_box || axis == ACROSS),
        _ => (is_box || axis == ACROSS || element.paints_box()) && !element.is_picture(),
    };
    SIDES[axis].iter().copied().chain([["width", "max-width"], ["height", "line-height"]][axis]).filter(is_sensible)
}

/// The knobs in a value, and in the definitions of its variables.
fn written(styles: &Styles, block: usize, property: &str, text: &str, element: &Element) -> Vec<Knob> {
    let of_text = |block: usize, name: &str, text: &str, is_variable: bool| {
        let knob = |mut number: Number| {
            let size = element.length("font-size").max(1.0);
            let unit_pixels = match number.unit.as_str() {
                "" if property == "line-height" => size,
                "" if number.value == 0.0 && property != "flex" => {
                    number.unit = "px".into();
                    1.0
                }
                "" | "deg" => return None,
                "em" => size,
                "ex" | "ch" => size / 2.0,
                "rem" => 16.0,
                "fr" => 100.0,
                "%" if properties::effect(property) == Effect::Down => 0.5,
                "%" | "vw" | "vh" => 8.0,
                _ => 1.0,
            };
            Some(Knob {
                block,
                property: name.into(),
                text: text.into(),
                number,
                unit_pixels,
                font_size: size,
                is_new: false,
                is_variable,
            })
        };
        Vec::from_iter(value::numbers(text).into_iter().filter_map(knob))
    };
    let mut knobs = of_text(block, property, text, false);
    for name in value::variables(text) {
        knobs.extend(styles.definitions(name).flat_map(|(block, own)| of_text(block, name, &own.value, false)));
    }
    let named = value::variable(text).and_then(|name| styles.variables().filter(|(_, own)| own.name == name).last());
    knobs.extend(named.into_iter().flat_map(|(_, own)| of_text(block, property, &own.value, true)));
    knobs
}
