//! The numbers and colours in a declaration's value.

use std::ops::Range;

use cssparser::color::{parse_hash_color, parse_named_color};
use cssparser::{Parser, Token};
use fidelis_core::picture::Rgb;

use super::parse::{enter, skip};

/// Functions whose numbers are no lengths.
const OPAQUE_FUNCTIONS: [&str; 10] = ["rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch", "var"];

#[derive(Clone, Debug, PartialEq)]
pub(in crate::repair) struct Number {
    /// With its unit, in bytes of the value.
    pub range: Range<usize>,
    pub value: f32,
    /// In lower case. It is `%` for a percentage, and empty for a bare number.
    pub unit: String,
}

impl Number {
    /// Whether it is negative, or finer than people commonly write.
    pub(in crate::repair) fn is_odd(&self) -> bool {
        self.value < 0.0 || (self.value - nearest_usual(self.value, &self.unit)).abs() > 1e-3
    }
}

pub(in crate::repair) fn numbers(value: &str) -> Vec<Number> {
    let mut found = Vec::new();
    walk(&mut Parser::new(value), &mut |token, range| {
        let (value, unit) = match token {
            Token::Number { value, .. } => (*value, String::new()),
            Token::Percentage { unit_value, .. } => (unit_value * 100.0, "%".into()),
            Token::Dimension { value, unit, .. } => (*value, unit.to_ascii_lowercase()),
            _ => return,
        };
        found.push(Number { range, value, unit });
    });
    found
}

/// The opaque colours that are written as a name, in hexadecimal, or with `rgb()`.
pub(in crate::repair) fn colors(value: &str) -> Vec<(Range<usize>, Rgb)> {
    let mut found = Vec::new();
    walk(&mut Parser::new(value), &mut |token, range| {
        let color = match token {
            Token::Hash(digits) | Token::IDHash(digits) => {
                parse_hash_color(digits.as_bytes()).ok().filter(|color| color.3 == 1.0).map(|(r, g, b, _)| [r, g, b])
            }
            Token::Ident(name) => parse_named_color(name).ok().map(Rgb::from),
            Token::Function(name) if name.eq_ignore_ascii_case("rgb") => {
                let channels: Vec<u8> =
                    numbers(&value[range.start + 4..range.end]).iter().map(|n| n.value as u8).collect();
                channels.try_into().ok()
            }
            _ => None,
        };
        found.extend(color.map(|color| (range, color)));
    });
    found
}

/// `value` with the colour in `range` replaced by one in hexadecimal, written as the old one was: with `rgb()`, or in
/// three digits if it has such a form.
pub(in crate::repair) fn with_color(value: &str, range: Range<usize>, color: &str) -> String {
    let written = match colors(color)[..] {
        [(_, [red, green, blue])] if value[range.clone()].starts_with("rgb(") => format!("rgb({red}, {green}, {blue})"),
        [(_, rgb)]
            if range.len() == 4
                && value[range.clone()].starts_with('#')
                && rgb.iter().all(|channel| channel % 0x11 == 0) =>
        {
            format!("#{:x}{:x}{:x}", rgb[0] / 0x11, rgb[1] / 0x11, rgb[2] / 0x11)
        }
        _ => color.to_owned(),
    };
    format!("{}{written}{}", &value[..range.start], &value[range.end..])
}

/// The nearest number that people commonly write in this unit.
pub(in crate::repair) fn nearest_usual(value: f32, unit: &str) -> f32 {
    let grids: &[f32] = match unit {
        "px" | "pt" | "deg" | "ch" => &[1.0],
        "%" | "vw" | "vh" => &[1.0, 2.5, 100.0 / 12.0],
        _ => &[0.05, 0.0625],
    };
    let rounded = grids.iter().map(|grid| (value / grid).round() * grid);
    rounded.min_by(|a, b| (a - value).abs().total_cmp(&(b - value).abs())).unwrap_or(value)
}

/// To four decimals at most.
pub(in crate::repair) fn format_number(value: f32, unit: &str) -> String {
    format!("{}{unit}", (f64::from(value) * 1e4).round() / 1e4 + 0.0)
}

fn walk(parser: &mut Parser, visit: &mut dyn FnMut(&Token, Range<usize>)) {
    loop {
        parser.skip_whitespace();
        let start = parser.position().byte_index();
        let Ok(token) = parser.next().cloned() else { return };
        match &token {
            Token::Function(name) if OPAQUE_FUNCTIONS.contains(&name.to_ascii_lowercase().as_str()) => _ = skip(parser),
            Token::Function(_) | Token::ParenthesisBlock => enter(parser, |inner| walk(inner, visit)),
            _ => {}
        }
        visit(&token, start..parser.position().byte_index());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_found_outside_colours_and_variables() {
        let value = "0 -1.5EM calc(50% - 2px) rgb(1, 2, 3) var(--a, 4px) url(5.png)";
        let found: Vec<_> =
            numbers(value).into_iter().map(|number| (&value[number.range], number.value, number.unit)).collect();
        let wanted = [("0", 0.0, ""), ("-1.5EM", -1.5, "em"), ("50%", 50.0, "%"), ("2px", 2.0, "px")];
        assert_eq!(found, wanted.map(|(text, value, unit)| (text, value, unit.to_owned())));
    }

    #[test]
    fn negative_and_fitted_numbers_are_odd() {
        let odd = |value| numbers(value).iter().map(Number::is_odd).collect::<Vec<_>>();
        assert_eq!(odd("12px 1.35 0.875rem 33.3333% 62.5%"), [false; 5]);
        assert_eq!(odd("-4px 6.5px 0.91fr 41.3%"), [true; 4]);
    }

    #[test]
    fn a_colour_is_replaced_in_its_own_notation() {
        for (value, wanted) in [
            ("1px solid #0a0", "1px solid #102030"),
            ("1px solid navy", "1px solid #102030"),
            ("linear-gradient(rgb(1 2 3), #0008)", "linear-gradient(rgb(16, 32, 48), #0008)"),
        ] {
            let [(range, _)] = &colors(value)[..] else { panic!("{value}") };
            assert_eq!(with_color(value, range.clone(), "#102030"), wanted);
        }
        assert_eq!(with_color("#0a0", 0..4, "#226644"), "#264");
    }
}
