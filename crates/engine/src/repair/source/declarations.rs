//! Reads and sets one property in a list of declarations, through the shorthands that the author used.

use std::ops::Range;

use fidelis_core::css::tokens::{self, Kind};

use super::value::{colors, numbers, replaced, variable};

pub const SIDES: [&str; 4] = ["top", "right", "bottom", "left"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Declared {
    /// In lower case, unless it is a custom property.
    pub name: String,
    pub value: String,
    pub is_important: bool,
}

impl Declared {
    pub fn new(name: &str, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into(), is_important: false }
    }

    /// On one line, without a semicolon.
    pub fn text(&self) -> String {
        let value = Vec::from_iter(self.value.lines().map(str::trim)).join(" ");
        format!("{}: {value}{}", self.name, if self.is_important { " !important" } else { "" })
    }
}

/// The properties of a shorthand that lists a value for each side, in its order.
pub fn sides_of(shorthand: &str) -> Vec<String> {
    let each = |family: &str, sides: &[&str]| sides.iter().map(|side| format!("{family}-{side}")).collect();
    match shorthand.split_once('-').unwrap_or((shorthand, "")) {
        (family @ ("margin" | "padding"), "") => each(family, &SIDES),
        (family @ ("margin" | "padding"), "inline") => each(family, &["left", "right"]),
        (family @ ("margin" | "padding"), "block") => each(family, &["top", "bottom"]),
        ("inset", "") => SIDES.map(String::from).into(),
        ("gap", "") => vec!["row-gap".into(), "column-gap".into()],
        _ => Vec::new(),
    }
}

/// Whether a declaration of one name gives a property its value.
pub fn sets(name: &str, property: &str) -> bool {
    let is_longer = property.strip_prefix(name).is_some_and(|rest| rest.starts_with('-'));
    match name {
        _ if name == property => true,
        "font" => is_longer || property == "line-height",
        "border" => is_longer && !matches!(property, "border-radius" | "border-collapse" | "border-spacing"),
        "border-color" | "border-width" => {
            property.starts_with("border-") && property.ends_with(&name["border".len()..])
        }
        "flex" => matches!(property, "flex-grow" | "flex-shrink" | "flex-basis"),
        "background" | "list-style" | "text-decoration" | "overflow" => is_longer,
        _ => is_longer && name.starts_with("border-") || sides_of(name).iter().any(|side| side == property),
    }
}

/// The index of the declaration that decides a property.
pub fn governing(all: &[Declared], property: &str) -> Option<usize> {
    (0..all.len()).filter(|&index| sets(&all[index].name, property)).max_by_key(|&index| all[index].is_important)
}

/// The text that gives a property its value, if one part of a declaration does.
pub fn value_of<'a>(all: &'a [Declared], property: &str) -> Option<&'a str> {
    let declared = &all[governing(all, property)?];
    Some(&declared.value[part(declared, property)?])
}

/// Gives a property a value: in the declaration that has it, or else in a new one.
pub fn set(all: &mut Vec<Declared>, property: &str, value: &str) {
    let found = governing(all, property).and_then(|index| Some((index, part(&all[index], property)?)));
    let Some((index, range)) = found else { return all.push(Declared::new(property, value)) };
    let (declared, sides) = (&all[index], sides_of(&all[index].name));
    all[index].value = match sides.iter().position(|side| side == property) {
        Some(side) => {
            let nodes = tokens::parse(&declared.value);
            let mut values = Vec::from_iter((0..sides.len()).map(|side| nodes[listed(side, nodes.len())].text));
            values[side] = value;
            let is_enough = |count: &usize| (0..values.len()).all(|side| values[side] == values[listed(side, *count)]);
            values[..(1..sides.len()).find(is_enough).unwrap_or(sides.len())].join(" ")
        }
        None => replaced(&declared.value, range, value),
    };
}

/// Joins the four sides of a margin or a padding into a shorthand, if none of them is among those that were `written`.
pub fn fold(all: &mut Vec<Declared>, written: &[Declared]) {
    for family in ["margin", "padding"] {
        let sides = sides_of(family);
        let is_side = |declared: &Declared| sides.contains(&declared.name);
        if !written.iter().any(|it| is_side(it) || it.name == family)
            && all.iter().filter(|it| is_side(it)).count() == sides.len()
        {
            let parts = Vec::from_iter(all.extract_if(.., |it| is_side(it)));
            all.push(Declared::new(family, "0"));
            parts.iter().for_each(|part| set(all, &part.name, &part.value));
        }
    }
}

/// Which of `count` values a side takes.
fn listed(side: usize, count: usize) -> usize {
    match side {
        _ if side < count => side,
        3 if count > 1 => 1,
        _ => 0,
    }
}

/// The bytes of a declaration's value that are a property's.
fn part(Declared { name, value, .. }: &Declared, property: &str) -> Option<Range<usize>> {
    let (nodes, sides) = (tokens::parse(value), sides_of(name));
    let slash = nodes.iter().position(|node| node.is_mark('/'));
    match (name.as_str(), property.rsplit('-').next()?) {
        _ if name == property => Some(0..value.len()),
        _ if let Some(side) = sides.iter().position(|side| side == property) => {
            // A variable that stands alone may hold several values.
            let is_listed = (1..=sides.len()).contains(&nodes.len())
                && nodes.iter().all(|node| node.word().is_none_or(|word| word == "auto"));
            is_listed.then(|| nodes[listed(side, nodes.len())].range())
        }
        ("font", "size") => nodes
            .iter()
            .find(|node| matches!(&node.kind, Kind::Number(_, unit) if !unit.is_empty()))
            .map(|node| node.range()),
        ("font", "family") => {
            let size = slash
                .map(|slash| slash + 1)
                .or(nodes.iter().position(|node| matches!(&node.kind, Kind::Number(_, unit) if !unit.is_empty())))?;
            Some(nodes.get(size + 1)?.start..value.len())
        }
        ("font", "height") => nodes.get(slash? + 1).map(|node| node.range()),
        ("font", "weight") => nodes
            .first()
            .filter(|node| node.text == "bold" || node.text.parse::<u16>().is_ok())
            .map(|node| node.range()),
        ("background", "color") | ("text-decoration", "line") | ("list-style", "type")
            if nodes.len() == 1 && !value.contains("url(") =>
        {
            Some(0..value.len())
        }
        (_, "color") if !value.contains("gradient") => {
            let named = nodes
                .last()
                .filter(|node| if nodes.len() > 1 { variable(node.text).is_some() } else { name == "border-color" });
            match &colors(value)[..] {
                [only] => Some(only.clone()),
                _ => named.map(|node| node.range()),
            }
        }
        (_, "width") => match &numbers(value)[..] {
            [only] if only.value > 0.0 => Some(only.range.clone()),
            _ => None,
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_property_is_set_where_the_author_wrote_it() {
        for (name, value, property, new, wanted) in [
            ("margin", "24px 0", "margin-top", "16px", "margin: 16px 0 24px"),
            ("margin", "8px 0 4px", "margin-bottom", "8px", "margin: 8px 0"),
            ("padding", "4px", "padding-left", "var(--s)", "padding: 4px 4px 4px var(--s)"),
            ("gap", "4px", "column-gap", "8px", "gap: 4px 8px"),
            ("font", "700 17px/31px serif", "line-height", "26px", "font: 700 17px/26px serif"),
            ("font", "17px serif", "font-weight", "700", "font: 17px serif; font-weight: 700"),
            ("border", "1px solid var(--line)", "border-color", "red", "border: 1px solid red"),
            ("background", "#fff url(a.png)", "background-color", "red", "background: red url(a.png)"),
            ("border", "1px solid", "border-radius", "4px", "border: 1px solid; border-radius: 4px"),
        ] {
            let mut all = vec![Declared::new(name, value)];
            set(&mut all, property, new);
            assert_eq!(Vec::from_iter(all.iter().map(Declared::text)).join("; "), wanted);
            assert_eq!(value_of(&all, property), Some(new));
        }
    }
}
