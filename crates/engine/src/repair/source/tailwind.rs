//! Tailwind's utility classes, read as declarations and written from them. The scales are those of its default theme.

use fidelis_core::css::{color, pixels, px, shown_value};

use super::value::format_number;

/// The pixels in one step of the spacing scale.
const STEP: f32 = 4.0;
/// Stands for the margin between a container's children.
pub const SPACE_Y: &str = "space-y";

/// Classes that take a length, each with the properties that it sets. Those that set more come first, as in a built sheet.
#[rustfmt::skip]
pub const LENGTHS: &[(&str, &[&str])] = &[
    ("p", &["padding-top", "padding-right", "padding-bottom", "padding-left"]),
    ("px", &["padding-left", "padding-right"]), ("py", &["padding-top", "padding-bottom"]),
    ("pt", &["padding-top"]), ("pr", &["padding-right"]), ("pb", &["padding-bottom"]), ("pl", &["padding-left"]),
    ("m", &["margin-top", "margin-right", "margin-bottom", "margin-left"]),
    ("mx", &["margin-left", "margin-right"]), ("my", &["margin-top", "margin-bottom"]),
    ("mt", &["margin-top"]), ("mr", &["margin-right"]), ("mb", &["margin-bottom"]), ("ml", &["margin-left"]),
    ("gap", &["row-gap", "column-gap"]), ("gap-x", &["column-gap"]), ("gap-y", &["row-gap"]),
    ("size", &["width", "height"]), ("w", &["width"]), ("h", &["height"]), ("min-w", &["min-width"]), ("min-h", &["min-height"]),
    ("max-w", &["max-width"]), ("top", &["top"]), ("right", &["right"]), ("bottom", &["bottom"]), ("left", &["left"]),
    ("leading", &["line-height"]), ("space-y", &[SPACE_Y]),
];

/// Each font size's name, pixels and line height.
#[rustfmt::skip]
const FONT_SIZES: [(&str, f32, f32); 12] = [
    ("xs", 12.0, 16.0), ("sm", 14.0, 20.0), ("base", 16.0, 24.0), ("lg", 18.0, 28.0), ("xl", 20.0, 28.0), ("2xl", 24.0, 32.0),
    ("3xl", 30.0, 36.0), ("4xl", 36.0, 40.0), ("5xl", 48.0, 48.0), ("6xl", 60.0, 60.0), ("7xl", 72.0, 72.0), ("8xl", 96.0, 96.0),
];

/// The rest of each class after a prefix, with its value.
type Values = &'static [(&'static str, &'static str)];

/// For each property, the prefix of its classes, and their values.
#[rustfmt::skip]
const NAMED: &[(&str, &str, Values)] = &[
    ("max-width", "max-w-", &[("xs", "320px"), ("sm", "384px"), ("md", "448px"), ("lg", "512px"), ("xl", "576px"), ("2xl", "672px"),
        ("3xl", "768px"), ("4xl", "896px"), ("5xl", "1024px"), ("6xl", "1152px"), ("7xl", "1280px")]),
    ("line-height", "leading-", &[("none", "1"), ("tight", "1.25"), ("snug", "1.375"), ("normal", "1.5"), ("relaxed", "1.625"), ("loose", "2")]),
    ("letter-spacing", "tracking-", &[("tighter", "-0.05em"), ("tight", "-0.025em"), ("normal", "0px"), ("wide", "0.025em"),
        ("wider", "0.05em"), ("widest", "0.1em")]),
    ("font-weight", "font-", &[("thin", "100"), ("extralight", "200"), ("light", "300"), ("normal", "400"), ("medium", "500"),
        ("semibold", "600"), ("bold", "700"), ("extrabold", "800"), ("black", "900")]),
    ("font-family", "font-", &[("sans", "var(--font-sans)"), ("serif", "var(--font-serif)"), ("mono", "var(--font-mono)")]),
    ("border-radius", "rounded", &[("-none", "0px"), ("", "4px"), ("-md", "6px"), ("-lg", "8px"), ("-xl", "12px"), ("-2xl", "16px"),
        ("-3xl", "24px"), ("-full", "9999px"), ("-sm", "var(--radius-sm)")]),
    ("border-width", "border", &[("", "1px"), ("-0", "0px"), ("-2", "2px"), ("-4", "4px")]),
    ("border-top-width", "border-t", &[("", "1px"), ("-0", "0px"), ("-2", "2px"), ("-4", "4px")]),
    ("border-bottom-width", "border-b", &[("", "1px"), ("-0", "0px"), ("-2", "2px"), ("-4", "4px")]),
    ("box-shadow", "shadow", &[("-none", "none"), ("", "var(--shadow)"), ("-xs", "var(--shadow-xs)"), ("-sm", "var(--shadow-sm)"),
        ("-md", "var(--shadow-md)"), ("-lg", "var(--shadow-lg)"), ("-xl", "var(--shadow-xl)")]),
    ("display", "", &[("block", "block"), ("inline", "inline"), ("inline-block", "inline-block"), ("flex", "flex"),
        ("inline-flex", "inline-flex"), ("grid", "grid"), ("hidden", "none")]),
    ("flex-direction", "flex-", &[("row", "row"), ("col", "column"), ("row-reverse", "row-reverse"), ("col-reverse", "column-reverse")]),
    ("flex-wrap", "flex-", &[("wrap", "wrap"), ("nowrap", "nowrap")]),
    ("flex", "flex-", &[("1", "1"), ("none", "none")]),
    ("flex-shrink", "shrink-", &[("0", "0")]),
    ("order", "order-", &[("first", "-1"), ("last", "1")]),
    ("align-items", "items-", &[("start", "flex-start"), ("end", "flex-end"), ("center", "center"), ("baseline", "baseline"), ("stretch", "stretch")]),
    ("align-self", "self-", &[("start", "flex-start"), ("end", "flex-end"), ("center", "center")]),
    ("justify-content", "justify-", &[("start", "flex-start"), ("end", "flex-end"), ("center", "center"), ("between", "space-between"),
        ("around", "space-around")]),
    ("text-align", "text-", &[("left", "left"), ("center", "center"), ("right", "right"), ("justify", "justify")]),
    ("text-transform", "", &[("uppercase", "uppercase"), ("normal-case", "none")]),
    ("font-style", "", &[("italic", "italic"), ("not-italic", "normal")]),
    ("text-decoration-line", "", &[("underline", "underline"), ("no-underline", "none")]),
    ("white-space", "whitespace-", &[("nowrap", "nowrap"), ("normal", "normal")]),
];

const COLORS: [(&str, &str); 3] = [("text-", "color"), ("bg-", "background-color"), ("border-", "border-color")];
/// The levels by which a colour may differ from the theme's, and still be written by that name.
const SAME_COLOR: u8 = 2;

/// The properties that a class without its variants sets, and their value. A colour's is only its name.
pub fn read(class: &str) -> Option<(Vec<&'static str>, String)> {
    let arbitrary = |rest: &str| Some(rest.strip_prefix('[')?.strip_suffix(']')?.replace('_', " "));
    for &(property, prefix, values) in NAMED {
        let Some(rest) = class.strip_prefix(prefix) else { continue };
        let free =
            arbitrary(rest.trim_start_matches('-')).filter(|_| matches!(prefix, "rounded" | "shadow" | "tracking-"));
        if let Some(value) = values.iter().find(|(name, _)| *name == rest).map(|(_, value)| (*value).into()).or(free) {
            return Some((vec![property], value));
        }
    }
    if let Some(rest) = class.strip_prefix("text-") {
        let named = FONT_SIZES.iter().find(|size| size.0 == rest).map(|size| px(size.1));
        if let Some(size) =
            named.or(arbitrary(rest).filter(|value| value.starts_with(|first: char| first.is_ascii_digit())))
        {
            return Some((vec!["font-size"], size));
        }
    }
    if let Some(rest) = class.strip_prefix("grid-cols-") {
        return Some((
            vec!["grid-template-columns"],
            arbitrary(rest).unwrap_or(format!("repeat({rest}, minmax(0, 1fr))")),
        ));
    }
    let (sign, unsigned) = class.strip_prefix('-').map_or((1.0, class), |rest| (-1.0, rest));
    let length = |&(prefix, properties): &(&str, &[&'static str])| {
        let value = match unsigned.strip_prefix(prefix)?.strip_prefix('-')? {
            "px" => px(sign),
            "full" => "100%".into(),
            "auto" => "auto".into(),
            rest if let Some((part, whole)) = rest.split_once('/') => {
                format_number(100.0 * part.parse::<f32>().ok()? / whole.parse::<f32>().ok()?, "%")
            }
            rest => arbitrary(rest).or(rest.parse::<f32>().ok().map(|steps| px(sign * steps * STEP)))?,
        };
        Some((properties.to_vec(), value))
    };
    let colored = |&(prefix, property): &(&str, &'static str)| {
        let name = class.strip_prefix(prefix)?.split('/').next()?;
        let is_shade = name
            .split_once('-')
            .is_some_and(|(hue, shade)| hue.len() > 2 && shade.parse::<u16>().is_ok_and(|shade| shade >= 50));
        (is_shade || color(&arbitrary(name).unwrap_or(name.into())).is_some())
            .then(|| (vec![property], format!("var(--color-{name})")))
    };
    LENGTHS.iter().find_map(length).or_else(|| COLORS.iter().find_map(colored))
}

/// The line height that comes with the class for a font size. An arbitrary size brings none.
pub fn line_height(size: &str) -> Option<String> {
    FONT_SIZES.iter().find(|own| pixels(size) == Some(own.1)).map(|own| (own.2 / own.1).to_string())
}

/// A class with one of the prefixes in [`LENGTHS`].
pub fn write_length(prefix: &str, value: &str) -> String {
    let on_scale = pixels(value).filter(|length| length % 2.0 == 0.0 && (length.abs() < 16.0 || length % STEP == 0.0));
    match (value, on_scale) {
        (_, Some(length)) => format!("{}{prefix}-{}", if length < 0.0 { "-" } else { "" }, length.abs() / STEP),
        ("1px", _) => format!("{prefix}-px"),
        ("100%", _) => format!("{prefix}-full"),
        ("0" | "auto", _) => format!("{prefix}-{value}"),
        _ => format!("{prefix}-{}", bracketed(value)),
    }
}

/// The class of the scale that gives a property a value, if there is one.
pub fn named(property: &str, value: &str) -> Option<String> {
    let (_, prefix, values) = NAMED.iter().find(|named| named.0 == property)?;
    values.iter().find(|(_, own)| *own == value).map(|(name, _)| format!("{prefix}{name}"))
}

/// The class for a property that takes no length. `theme` has the names and values of colours.
pub fn write(property: &str, value: &str, theme: &[(String, String)]) -> String {
    let columns = value.strip_prefix("repeat(").and_then(|rest| rest.strip_suffix(", minmax(0, 1fr))"));
    match property {
        _ if let Some(class) = named(property, value) => class,
        _ if let Some((prefix, _)) = COLORS.iter().find(|own| own.1 == property) => {
            let is_same = |other: &str| {
                color(other)
                    .zip(color(value))
                    .is_some_and(|(a, b)| a.1 == b.1 && (0..3).all(|at| a.0[at].abs_diff(b.0[at]) <= SAME_COLOR))
            };
            let known = theme.iter().map(|(name, value)| (name.as_str(), value.as_str()));
            let mut known = ["white", "black", "transparent"].map(|name| (name, name)).into_iter().chain(known);
            format!(
                "{prefix}{}",
                known
                    .find(|(_, other)| is_same(other))
                    .map_or_else(|| bracketed(&shown_value(value)), |(name, _)| name.into())
            )
        }
        "font-size" => format!(
            "text-{}",
            FONT_SIZES
                .iter()
                .find(|size| pixels(value) == Some(size.1))
                .map_or_else(|| bracketed(value), |size| size.0.into())
        ),
        "grid-template-columns" => format!("grid-cols-{}", columns.map_or_else(|| bracketed(value), String::from)),
        "border-radius" => format!("rounded-{}", bracketed(value)),
        "box-shadow" => format!("shadow-{}", bracketed(value)),
        "letter-spacing" => format!("tracking-{}", bracketed(value)),
        "font-family" => format!("font-{}", bracketed(value)),
        _ => bracketed(&format!("{property}:{value}")),
    }
}

/// An arbitrary value. It has no space, and no quotation mark that would end an attribute.
fn bracketed(value: &str) -> String {
    format!("[{}]", value.replace(", ", ",").replace(' ', "_").replace(['"', '\''], ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_is_written_as_it_was_read() {
        for class in [
            "-mt-1.5",
            "p-[13px]",
            "w-full",
            "mx-auto",
            "text-2xl",
            "text-[15px]",
            "rounded",
            "font-bold",
            "grid-cols-3",
            "items-end",
        ] {
            let (properties, value) = read(class).unwrap();
            let written = match LENGTHS.iter().find(|(_, own)| *own == properties) {
                Some((prefix, _)) => write_length(prefix, &value),
                None => write(properties[0], &value, &[]),
            };
            assert_eq!(written, class);
        }
        assert_eq!(
            ["text-gray-500", "bg-[#123456]", "border-b-2"].map(|class| read(class).unwrap().0[0]),
            ["color", "background-color", "border-bottom-width"]
        );
        assert_eq!(
            ["#6a7282", "#123456"].map(|value| write("color", value, &[("gray-500".into(), "#6b7280".into())])),
            ["text-gray-500", "text-[#123456]"]
        );
    }
}
