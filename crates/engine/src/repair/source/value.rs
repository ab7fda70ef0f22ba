//! The numbers, colours and variables in a declaration's value.

use std::ops::Range;

use fidelis_core::css::color;
use fidelis_core::css::tokens::{self, Kind, Node};

/// Functions whose numbers are lengths.
const LENGTH_FUNCTIONS: [&str; 10] =
    ["", "calc", "min", "max", "clamp", "minmax", "repeat", "translate", "translatex", "translatey"];

#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    /// With its unit, in bytes of the value.
    pub range: Range<usize>,
    pub value: f32,
    /// In lower case. It is `%` for a percentage, and empty for a bare number.
    pub unit: String,
}

pub fn numbers(value: &str) -> Vec<Number> {
    fn within(node: &Node) -> Vec<Number> {
        match &node.kind {
            Kind::Number(value, unit) => vec![Number { range: node.range(), value: *value as f32, unit: unit.clone() }],
            Kind::Call(name, inner) if LENGTH_FUNCTIONS.contains(&name.as_str()) => {
                inner.iter().flat_map(within).collect()
            }
            _ => Vec::new(),
        }
    }
    tokens::parse(value).iter().flat_map(within).collect()
}

/// The number that is the whole value.
pub fn number(value: &str) -> Option<Number> {
    numbers(value).pop().filter(|number| number.range.len() == value.len())
}

/// The places of the colours, those in gradients too.
pub fn colors(value: &str) -> Vec<Range<usize>> {
    fn within(node: &Node) -> Vec<Range<usize>> {
        if color(node.text).is_some() { vec![node.range()] } else { node.children().iter().flat_map(within).collect() }
    }
    tokens::parse(value).iter().flat_map(within).collect()
}

/// The name of the variable that is the whole value.
pub fn variable(value: &str) -> Option<&str> {
    variables(value).next().filter(|_| value.starts_with("var(") && tokens::parse(value).len() == 1)
}

/// The names of all variables that a text reads.
pub fn variables(css: &str) -> impl Iterator<Item = &str> {
    css.split("var(").skip(1).filter_map(|rest| rest.split([',', ')']).next().map(str::trim))
}

/// The steps in which people write a unit, the roundest first. The last is finer than most ever write.
pub fn grids(unit: &str) -> &'static [f32] {
    match unit {
        "px" | "pt" => &[4.0, 5.0, 2.0, 1.0, 0.1],
        "%" | "vw" | "vh" | "ch" => &[5.0, 100.0 / 12.0, 1.0, 0.5, 0.1],
        "rem" => &[0.25, 0.125, 0.0625, 0.01],
        _ => &[0.25, 0.1, 0.125, 0.0625, 0.05, 0.01],
    }
}

/// The roundest number in a unit that lies within a fraction of a value.
pub fn rounded(value: f32, unit: &str, fraction: f32) -> f32 {
    let mut on_grids = grids(unit).iter().map(|grid| (value / grid).round() * grid);
    on_grids.find(|near| (near - value).abs() <= fraction * value.abs()).unwrap_or((value * 1e3).round() / 1e3)
}

/// To four decimals at most.
pub fn format_number(value: f32, unit: &str) -> String {
    format!("{}{unit}", (f64::from(value) * 1e4).round() / 1e4 + 0.0)
}

pub fn replaced(value: &str, range: Range<usize>, part: &str) -> String {
    format!("{}{part}{}", &value[..range.start], &value[range.end..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_told_from_the_numbers_in_colours() {
        let value = "calc(1rem + 2%) 3px rgb(4, 5, 6) var(--a, 7px) linear-gradient(8deg, red, #123)";
        assert_eq!(Vec::from_iter(numbers(value).iter().map(|number| number.value)), [1.0, 2.0, 3.0]);
        assert_eq!(
            Vec::from_iter(colors(value).into_iter().map(|range| &value[range])),
            ["rgb(4, 5, 6)", "red", "#123"]
        );
        assert_eq!((variable("var(--a, 7px)"), variable("var(--a) 1px")), (Some("--a"), None));
    }

    #[test]
    fn a_number_is_rounded_as_an_author_would() {
        let written = [(0.8749, "rem"), (15.98, "px"), (13.5, "px")]
            .map(|(it, unit)| format_number(rounded(it, unit, 0.004), unit));
        assert_eq!(written, ["0.875rem", "16px", "13.5px"]);
    }
}
