//! A number in a declaration, which a search can turn.

use fidelis_core::css::properties::{Effect, effect};

use crate::repair::source::{self, Edit, Styles, format_number};

/// Properties whose numbers are no amounts, or have no effect on a page at rest, by the start of their names.
const NOT_TUNED: [&str; 9] =
    ["transition", "animation", "z-index", "order", "font-weight", "content", "grid-area", "grid-row", "-"];

/// Properties that may be negative, by a part of their names.
const SIGNED: [&str; 11] = [
    "margin",
    "spacing",
    "translate",
    "transform",
    "shadow",
    "position",
    "indent",
    "inset",
    "offset",
    "vertical-align",
    "--",
];

/// How many steps below zero such a number may go. A large negative margin hides a mistake and does not mend it.
const NEGATIVE_STEPS: f32 = 8.0;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::repair) struct Knob {
    pub block: usize,
    /// The properties that all get the value.
    pub names: Vec<String>,
    /// The value's text before and after the number.
    pub around: [String; 2],
    pub value: f32,
    pub unit: String,
}

impl Knob {
    /// For properties that a block lacks, and that have `value` now.
    pub(super) fn added(block: usize, names: &[&str], value: f32, unit: &str) -> Self {
        Self {
            block,
            names: names.iter().map(|&name| name.into()).collect(),
            around: Default::default(),
            value,
            unit: unit.into(),
        }
    }

    pub(in crate::repair) fn edit(&self, value: f32) -> Edit {
        let text = format!("{}{}{}", self.around[0], format_number(value, &self.unit), self.around[1]);
        Edit { block: self.block, values: self.names.iter().map(|name| (name.clone(), text.clone())).collect() }
    }

    pub(in crate::repair) fn allows(&self, value: f32) -> bool {
        let name = self.names[0].as_str();
        let is_signed =
            matches!(name, "top" | "right" | "bottom" | "left") || SIGNED.iter().any(|part| name.contains(part));
        let is_type = matches!(name, "font" | "font-size" | "line-height");
        let least = if is_signed { 4.0 * self.value.min(0.0) - NEGATIVE_STEPS * self.least_step() } else { 0.0 };
        value.is_finite() && if is_type { value > self.value / 4.0 && value < 4.0 * self.value } else { value >= least }
    }

    /// A change that is plain to see, in the knob's unit.
    pub(in crate::repair) fn step(&self) -> f32 {
        (self.value.abs() / 8.0).max(self.least_step())
    }

    fn least_step(&self) -> f32 {
        match self.unit.as_str() {
            _ if self.names[0].ends_with("-spacing") && self.unit == "px" => 0.5,
            _ if self.names[0].ends_with("-spacing") => 0.04,
            "px" | "pt" if self.names[0].starts_with("font") => 1.0,
            "px" | "pt" => 4.0,
            "%" | "vw" | "vh" | "ch" | "deg" => 2.0,
            _ => 0.125,
        }
    }

    /// The multiples in which people write this unit, coarsest first.
    pub(in crate::repair) fn grids(&self) -> &'static [f32] {
        match self.unit.as_str() {
            "px" | "pt" | "deg" | "ch" => &[100.0, 10.0, 8.0, 4.0, 5.0, 2.0, 1.0, 0.5, 0.1, 0.05],
            "%" | "vw" | "vh" => &[50.0, 25.0, 10.0, 5.0, 1.0, 100.0 / 12.0, 0.5, 0.1, 0.01],
            _ => &[1.0, 0.5, 0.25, 0.1, 0.125, 0.05, 0.0625, 0.01, 0.001],
        }
    }

    /// Whether it changes only how things are painted.
    pub(in crate::repair) fn is_paint(&self) -> bool {
        effect(&self.names[0]) == Effect::Paint
    }

    /// Whether it may change where lines break, so that errors do not follow it in proportion.
    pub(in crate::repair) fn rewraps(&self) -> bool {
        let name = &self.names[0];
        name.ends_with("width") && !name.starts_with("border") || name.starts_with("font") || name.starts_with("flex")
    }
}

/// A knob for each number in a block's declarations.
pub(in crate::repair) fn written_knobs(styles: &Styles, block: usize) -> Vec<Knob> {
    let all = styles.declarations(block, None);
    let is_last = |at: usize| all[at + 1..].iter().all(|later| later.name != all[at].name);
    let is_tuned = |name: &str| name.starts_with("--") || !NOT_TUNED.iter().any(|start| name.starts_with(start));
    let mut knobs = Vec::new();
    for current in (0..all.len()).filter(|&at| is_last(at) && is_tuned(all[at].name)).map(|at| &all[at]) {
        for source::Number { range, value, unit } in source::numbers(current.value) {
            let is_weight = unit.is_empty() && current.name == "font" && value >= 100.0;
            // A bare 0 is a length, and needs a unit to become any other.
            let is_length =
                unit.is_empty() && value == 0.0 && !current.name.starts_with("flex") && current.name != "opacity";
            if !is_weight && !matches!(unit.as_str(), "s" | "ms") {
                let around = [current.value[..range.start].into(), current.value[range.end..].into()];
                knobs.push(Knob {
                    block,
                    names: vec![current.name.into()],
                    around,
                    value,
                    unit: if is_length { "px".into() } else { unit },
                });
            }
        }
    }
    knobs
}
