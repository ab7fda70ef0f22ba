//! Turns the properties in which elements differ from the reference into edits to the rules that style them.

use std::collections::{HashMap, HashSet};

use fidelis_core::css::pixels;
use fidelis_core::css::properties::is_inherited;
use fidelis_core::explain::StyleDifference;
use fidelis_core::layout::Layout;

use super::knob::{Knob, written_knobs};
use crate::repair::source::{self, Edit, Styles};

/// How many distinct differences get edits, and how many rules each may be added to.
const MAX_DIFFERENCES: usize = 24;
const MAX_RULES: usize = 3;

/// An edit, and the property of an element that it is meant to change.
pub(in crate::repair) struct Proposal {
    pub edit: Edit,
    pub element: usize,
    pub name: &'static str,
    /// Which of the differences it is for. Proposals for one difference come together, the likeliest first.
    pub difference: usize,
}

impl Proposal {
    /// Whether it is a size that no declaration sets, and so more likely the outcome of another property.
    pub(in crate::repair) fn is_outcome(&self, styles: &Styles) -> bool {
        matches!(self.name, "width" | "height") && !styles.is_in_place(&self.edit)
    }
}

/// `styled` has each block's elements, and `weight` says how much a difference matters.
pub(in crate::repair) fn from_differences(
    styles: &Styles,
    layout: &Layout,
    styled: &[Vec<usize>],
    differences: &[StyleDifference],
    weight: impl Fn(&StyleDifference) -> f32,
) -> Vec<Proposal> {
    let mut blocks_of = vec![Vec::new(); layout.elements.len()];
    styled
        .iter()
        .enumerate()
        .for_each(|(block, elements)| elements.iter().for_each(|&element| blocks_of[element].push(block)));
    let mut by_element: HashMap<usize, Vec<&StyleDifference>> = HashMap::new();
    differences.iter().for_each(|difference| by_element.entry(difference.element).or_default().push(difference));
    let context = Context { styles, layout, styled, blocks_of, by_element };

    // Elements that have the same rules and the same difference need the same edit.
    let (mut groups, mut known) = (Vec::<(f32, &StyleDifference)>::new(), HashMap::new());
    for difference in differences {
        let key = (difference.name, &difference.expected, &context.blocks_of[difference.element]);
        let group = *known.entry(key).or_insert_with(|| (groups.push((0.0, difference)), groups.len() - 1).1);
        groups[group].0 += weight(difference);
    }
    groups.retain(|group| group.0 > 0.0);
    groups.sort_by(|a, b| a.1.is_outcome().cmp(&b.1.is_outcome()).then(b.0.total_cmp(&a.0)));
    let mut seen = HashSet::new();
    let proposals = groups.iter().enumerate().map(|(number, &(_, difference))| {
        let edits = context.edits(difference).into_iter().filter(|edit| seen.insert(edit.clone()));
        edits
            .map(|edit| Proposal { edit, element: difference.element, name: difference.name, difference: number })
            .collect::<Vec<_>>()
    });
    proposals.filter(|proposals| !proposals.is_empty()).take(MAX_DIFFERENCES).flatten().collect()
}

struct Context<'a> {
    styles: &'a Styles,
    layout: &'a Layout,
    styled: &'a [Vec<usize>],
    blocks_of: Vec<Vec<usize>>,
    by_element: HashMap<usize, Vec<&'a StyleDifference>>,
}

impl Context<'_> {
    /// Changes to the declarations that may set the property, and then additions to the rules that fit best.
    fn edits(&self, difference: &StyleDifference) -> Vec<Edit> {
        let lineage = std::iter::successors(Some(difference.element), |&index| self.layout.elements[index].parent);
        let mut changes = Vec::new();
        for (depth, block) in lineage
            .enumerate()
            .flat_map(|(depth, up)| self.blocks_of[up].iter().rev().map(move |&block| (depth, block)))
        {
            let reaches = |name: &str| {
                name.starts_with("--") || sets(name, difference.name) && (depth == 0 || is_inherited(difference.name))
            };
            let fit = if depth == 0 { self.fit(block, difference) } else { 1.0 };
            changes.extend(self.changes(block, difference, reaches).into_iter().map(|edit| (fit, edit)));
        }
        if !self.follows_another(difference) {
            let mut blocks: Vec<(f32, usize)> = self.blocks_of[difference.element]
                .iter()
                .rev()
                .map(|&block| (self.fit(block, difference), block))
                .collect();
            blocks.sort_by(|a, b| b.0.total_cmp(&a.0).then(self.styled[b.1].len().cmp(&self.styled[a.1].len())));
            for (fit, block) in blocks.into_iter().take(MAX_RULES) {
                changes.extend(self.additions(block, difference).into_iter().map(|edit| (0.9 * fit, edit)));
            }
        }
        changes.sort_by(|a, b| b.0.total_cmp(&a.0));
        changes.into_iter().map(|(_, edit)| edit).collect()
    }

    /// Whether a width only follows the parent's, or a height that of what the element holds.
    fn follows_another(&self, difference: &StyleDifference) -> bool {
        let differs = |element: usize, name: &str| self.differences_of(element).any(|other| other.name == name);
        let (index, element) = (difference.element, &self.layout.elements[difference.element]);
        match difference.name {
            "width" => {
                element.parent.is_some_and(|parent| differs(parent, "width"))
                    && element.style("display") == "block"
                    && element.style("float") == "none"
                    && !self.layout.elements[element.parent.unwrap_or_default()].style("display").contains("flex")
            }
            "height" => {
                differs(index, "width") && !element.is_picture()
                    || (index + 1..)
                        .zip(self.layout.subtree(index).skip(1))
                        .any(|(inner, _)| self.by_element.contains_key(&inner))
            }
            _ => false,
        }
    }

    /// The part of a block's elements that have the difference.
    fn fit(&self, block: usize, difference: &StyleDifference) -> f32 {
        let has_it = |element: &&usize| self.differences_of(**element).any(|other| other.name == difference.name);
        self.styled[block].iter().filter(has_it).count() as f32 / self.styled[block].len().max(1) as f32
    }

    fn differences_of(&self, element: usize) -> impl Iterator<Item = &StyleDifference> {
        self.by_element.get(&element).into_iter().flatten().copied()
    }

    /// Edits that put the expected value into a block's own declarations, in their own unit and notation.
    fn changes(&self, block: usize, difference: &StyleDifference, reaches: impl Fn(&str) -> bool) -> Vec<Edit> {
        let StyleDifference { name, expected, actual, .. } = difference;
        let mut edits = Vec::new();
        if let Some((expected, actual)) = pixels(expected).zip(pixels(actual)) {
            let scaled = |knob: Knob| match knob.unit.as_str() {
                "px" => ((knob.value - actual).abs() < 0.02
                    || name.ends_with("-width") && knob.value.floor() == actual)
                    .then(|| knob.edit(expected)),
                _ if knob.names[0].starts_with("--") && (knob.value * 16.0 - actual).abs() > 0.02 => None,
                _ => (actual != 0.0 && knob.value != 0.0).then(|| knob.edit(rounded(knob.value * expected / actual))),
            };
            edits.extend(
                written_knobs(self.styles, block).into_iter().filter(|knob| reaches(&knob.names[0])).filter_map(scaled),
            );
        }
        let wrong_color =
            source::colors(actual).into_iter().find(|(range, _)| range.len() == actual.len()).map(|(_, color)| color);
        for current in self.styles.declarations(block, None).iter().filter(|current| reaches(current.name)) {
            let same_colors =
                source::colors(current.value).into_iter().filter(|(_, color)| Some(*color) == wrong_color);
            edits.extend(
                same_colors.map(|(range, _)| {
                    Edit::new(block, current.name, source::with_color(current.value, range, expected))
                }),
            );
            if current.name == *name && edits.is_empty() && !difference.is_outcome() && !current.value.contains("var(")
            {
                edits.push(Edit::new(block, name, expected));
            }
        }
        edits
    }

    /// Edits that add the expected value to a block: with the element's other differences of its family, and alone.
    fn additions(&self, block: usize, difference: &StyleDifference) -> Vec<Edit> {
        let element = &self.layout.elements[difference.element];
        let relatives: Vec<_> = self
            .differences_of(difference.element)
            .filter(|other| family(other.name) == family(difference.name))
            .collect();
        let mut values: Vec<(String, String)> =
            relatives.iter().map(|other| (other.name.into(), other.expected.clone())).collect();
        let expected = |name: &str| {
            relatives.iter().find(|other| other.name == name).map_or(element.style(name), |other| &other.expected)
        };
        let mut edits = Vec::new();
        let is_recolored =
            |other: &&StyleDifference| other.name.ends_with("-color") && other.expected == difference.expected;
        match family(difference.name) {
            "border" if relatives.iter().all(is_recolored) => {
                values = vec![("border-color".into(), difference.expected.clone())];
            }
            box_side @ ("margin" | "padding") if values.len() > 1 => {
                let sides =
                    ["top", "right", "bottom", "left"].map(|side| expected(&format!("{box_side}-{side}")).to_owned());
                let is_centered =
                    box_side == "margin" && sides[1] == sides[3] && sides[1] != element.style("margin-left");
                let auto = [sides[0].clone(), "auto".into(), sides[2].clone(), "auto".into()];
                edits.extend(is_centered.then(|| Edit::new(block, box_side, shorthand(auto))));
                values = vec![(box_side.into(), shorthand(sides))];
            }
            "border" if values.len() > 1 => {
                let border = |side: &str| match ["width", "style", "color"]
                    .map(|part| expected(&format!("border-{side}-{part}")))
                {
                    ["0px", ..] => "0".to_owned(),
                    [width, style, color] => format!("{width} {style} {}", fidelis_core::css::shown_value(color)),
                };
                let differs = |side: &&str| relatives.iter().any(|other| other.name.contains(side));
                values = ["top", "right", "bottom", "left"]
                    .into_iter()
                    .filter(differs)
                    .map(|side| (format!("border-{side}"), border(side)))
                    .collect();
                if values.len() == 4 && values.iter().all(|value| value.1 == values[0].1) {
                    values = vec![("border".into(), border("top"))];
                }
            }
            _ => {}
        }
        let room = element.parent.map_or(0.0, |parent| self.layout.elements[parent].content_width());
        if let Some(width) = pixels(&difference.expected).filter(|_| difference.name == "width" && room > 0.0) {
            edits.push(Edit::new(block, "width", source::format_number(rounded(100.0 * width / room), "%")));
        }
        let size = pixels(expected("font-size"));
        if let Some((height, size)) =
            pixels(&difference.expected).zip(size).filter(|_| difference.name == "line-height")
        {
            edits.push(Edit::new(block, "line-height", source::format_number(rounded(height / size), "")));
        }
        edits.extend([Edit { block, values }, Edit::new(block, difference.name, &difference.expected)]);
        edits
    }
}

/// The shorthand that a property belongs to.
fn family(name: &str) -> &str {
    match name {
        "line-height" => "font",
        "row-gap" | "column-gap" => "gap",
        "border-radius" | "border-collapse" | "border-spacing" => name,
        _ => ["margin", "padding", "border", "font", "background", "flex", "list-style", "overflow"]
            .into_iter()
            .find(|family| name.starts_with(family))
            .unwrap_or(name),
    }
}

/// Whether a declaration's property may set a longhand: as itself, as its shorthand, or as another of that family.
fn sets(written: &str, longhand: &str) -> bool {
    let is_other_side =
        ["top", "right", "bottom", "left"].iter().any(|side| written.contains(side) && !longhand.contains(side));
    written == longhand
        || written.ends_with("radius") && longhand == "border-radius"
        || written.ends_with(longhand) && matches!(longhand, "width" | "height") && written.starts_with('m')
        || family(written) == family(longhand)
            && !is_other_side
            && (written == family(written) || !written.starts_with("font") && written != "line-height")
}

/// Top, right, bottom and left as one value, without those that follow from the others.
fn shorthand(sides: [String; 4]) -> String {
    let count = [sides[3] != sides[1], sides[2] != sides[0], sides[1] != sides[0]].iter().position(|&differs| differs);
    sides[..4 - count.unwrap_or(3)].join(" ")
}

/// Without the error that a computed value's rounding brings in.
fn rounded(value: f32) -> f32 {
    let near =
        |scale: f32| Some((value * scale).round() / scale).filter(|near| (near - value).abs() <= 4e-4 * value.abs());
    near(10.0).or(near(100.0)).or(near(1000.0)).unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_declaration_sets_its_own_longhands() {
        for (written, longhand, wanted) in [
            ("margin", "margin-top", true),
            ("margin-block", "margin-top", true),
            ("margin-left", "margin-top", false),
            ("font", "line-height", true),
            ("font-size", "line-height", false),
            ("border-bottom", "border-bottom-color", true),
            ("max-width", "width", true),
            ("border-width", "width", false),
        ] {
            assert_eq!(sets(written, longhand), wanted, "{written} {longhand}");
        }
    }

    #[test]
    fn four_sides_are_written_as_briefly_as_they_can_be() {
        for (sides, wanted) in [("1 1 1 1", "1"), ("1 2 1 2", "1 2"), ("1 2 3 2", "1 2 3"), ("1 2 1 4", "1 2 1 4")] {
            let sides: Vec<String> = sides.split(' ').map(String::from).collect();
            assert_eq!(shorthand(sides.try_into().unwrap()), wanted);
        }
    }
}
