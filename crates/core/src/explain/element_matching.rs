//! Pairs the candidate's elements with the reference's, and lists the properties in which they differ.

use std::collections::HashMap;

use similar::{Algorithm, DiffOp};

use super::page::{self, Page};
use super::style::StyleDifference;
use crate::css::properties::{self, Effect, effect, is_inherited};
use crate::css::{pixels, shown_value};
use crate::layout::Element;
use crate::score::Scored;

/// The most elements left unpaired that are still tried against each other by their boxes.
const MAX_UNPAIRED: usize = 2_000;

pub(super) struct Matches {
    /// For each of the candidate's elements, the reference's.
    pub of: Vec<Option<usize>>,
    /// Whether both pages have about the same markup, so that any difference in style means something.
    pub is_same_markup: bool,
    /// The differences that are no mere consequence of another on the same element.
    pub differences: Vec<StyleDifference>,
}

impl Matches {
    /// Pairs elements by their selectors, then by their text, and last by their boxes.
    pub(super) fn new(original: &Page, page: &Page, scored: &Scored) -> Self {
        let mut of = vec![None; page.elements.len()];
        let nearness = |reference: usize, candidate: usize| {
            page::overlap(original.rect(reference), scored.in_reference(page.rect(candidate)))
        };
        let by_selector: HashMap<&str, usize> =
            original.indices().map(|index| (original.elements[index].selector.as_str(), index)).collect();
        for index in page.indices() {
            let partner = by_selector.get(page.elements[index].selector.as_str()).copied();
            of[index] = partner
                .filter(|&partner| nearness(partner, index) > 0.5 || original.quote(partner) == page.quote(index));
        }
        let is_same_markup = of.iter().flatten().count() * 5 >= page.elements.len().max(original.elements.len()) * 4;

        let mut is_free = vec![true; original.elements.len()];
        of.iter().flatten().for_each(|&partner| is_free[partner] = false);
        let texts = |page: &Page, is_free: &dyn Fn(usize) -> bool| -> (Vec<usize>, Vec<String>) {
            let texts = page
                .indices()
                .filter(|&index| is_free(index))
                .map(|index| (index, page::words(&page.elements[index]).concat().to_lowercase()));
            texts.filter(|(_, text)| !text.is_empty()).take(MAX_UNPAIRED).unzip()
        };
        let (reference, candidate) =
            (texts(original, &|index| is_free[index]), texts(page, &|index| of[index].is_none()));
        for step in similar::capture_diff_slices(Algorithm::Myers, &reference.1, &candidate.1) {
            if let DiffOp::Equal { old_index, new_index, len } = step {
                for (&partner, &index) in reference.0[old_index..][..len].iter().zip(&candidate.0[new_index..]) {
                    (of[index], is_free[partner]) = (Some(partner), false);
                }
            }
        }

        let role = |element: &Element| (page::text_bounds(element).is_empty(), element.paints_box());
        let free: Vec<_> = original
            .indices()
            .filter(|&partner| is_free[partner])
            .take(MAX_UNPAIRED)
            .map(|partner| (partner, role(&original.elements[partner])))
            .collect();
        for index in page.indices().filter(|&index| of[index].is_none()).take(MAX_UNPAIRED).collect::<Vec<_>>() {
            let wanted = role(&page.elements[index]);
            let alike =
                free.iter().filter(|(partner, role)| is_free[*partner] && *role == wanted).map(|(partner, _)| *partner);
            of[index] = page::best(alike, |partner| nearness(partner, index) - 0.4);
            of[index].iter().for_each(|&partner| is_free[partner] = false);
        }

        let mut matches = Self { of, is_same_markup, differences: Vec::new() };
        matches.differences = page.indices().flat_map(|index| matches.differences_of(original, page, index)).collect();
        matches
    }

    fn differences_of(&self, original: &Page, page: &Page, index: usize) -> Vec<StyleDifference> {
        let Some(partner) = self.of[index] else {
            // In the same markup, the reference lacks an element only because it hides it.
            let element = &page.elements[index];
            let is_hidden = self.is_same_markup && element.parent.is_some_and(|parent| self.of[parent].is_some());
            let (expected, actual) = ("none".into(), element.style("display").into());
            return Vec::from_iter(is_hidden.then_some(StyleDifference {
                element: index,
                name: "display",
                expected,
                actual,
                rule: None,
            }));
        };
        let (reference, candidate) = (&original.elements[partner], &page.elements[index]);
        let differing =
            properties::names().zip(reference.styles.iter().zip(&candidate.styles)).filter(|(_, (a, b))| a != b);
        let fault = |(name, (expected, actual)): (&'static str, (&String, &String))| {
            let comes_from_parent = || {
                let parent = candidate
                    .parent
                    .and_then(|parent| Some((&original.elements[self.of[parent]?], &page.elements[parent])));
                parent.is_some_and(|(a, b)| {
                    a.style(name) == expected && b.style(name) == actual
                        || is_in_proportion(name, [a, b], [reference, candidate])
                })
            };
            // A font on the root that the body overrides changes no letter.
            let shows_in_text = || {
                let differs = |inner: usize| {
                    let partner = self.of[inner].map(|partner| &original.elements[partner]);
                    page.elements[inner].style(name) == actual
                        && partner.is_some_and(|partner| changes_text(name, partner, &page.elements[inner]))
                };
                let has_text =
                    |inner: &usize| !page.elements[*inner].lines.is_empty() || page.elements[*inner].is_field();
                page.subtree(index).filter(has_text).any(differs)
            };
            let is_for_text = effect(name) == Effect::Type && name != "font-size";
            let is_own = matters(name, reference, candidate)
                && !(is_inherited(name) && comes_from_parent())
                && (!is_for_text || shows_in_text());
            is_own.then(|| StyleDifference {
                element: index,
                name,
                expected: if name == "grid-template-columns" { tracks(expected) } else { shown_value(expected) },
                actual: shown_value(actual),
                rule: None,
            })
        };
        differing.filter_map(fault).collect()
    }
}

/// Whether a property gives an element's text another look. Two font stacks that are drawn in one font do not.
fn changes_text(name: &str, reference: &Element, candidate: &Element) -> bool {
    let width = |element: &Element| {
        element.lines.iter().map(|line| line.bounds.width).sum::<f32>()
            / pixels(element.style("font-size")).unwrap_or(1.0)
    };
    let is_other_face =
        page::words(reference) == page::words(candidate) && (width(reference) - width(candidate)).abs() > 0.01;
    reference.style(name) != candidate.style(name) && (name != "font-family" || candidate.is_field() || is_other_face)
}

/// Computed columns as one would write them: equal ones share the width, whatever it is.
fn tracks(computed: &str) -> String {
    let widths: Option<Vec<f32>> = computed.split(' ').map(pixels).collect();
    match widths.filter(|widths| widths.iter().all(|width| (width - widths[0]).abs() < 0.1)) {
        Some(widths) if widths.len() == 1 => "1fr".into(),
        Some(widths) => format!("repeat({}, 1fr)", widths.len()),
        None => computed.into(),
    }
}

/// Whether a length is off by the same factor on both pairs of matches, as one in `em` is.
fn is_in_proportion(name: &str, parents: [&Element; 2], children: [&Element; 2]) -> bool {
    ratio(name, parents).zip(ratio(name, children)).is_some_and(|(a, b)| (a - b).abs() < 0.002)
}

fn ratio(name: &str, [reference, candidate]: [&Element; 2]) -> Option<f32> {
    Some(pixels(candidate.style(name))? / pixels(reference.style(name))?).filter(|ratio| ratio.is_finite())
}

/// Whether a property whose values differ has an effect of its own.
fn matters(name: &str, reference: &Element, candidate: &Element) -> bool {
    let (expected, actual) = (reference.style(name), candidate.style(name));
    let follows_font = || {
        name != "font-size"
            && ratio(name, [reference, candidate])
                .zip(ratio("font-size", [reference, candidate]))
                .is_some_and(|(a, b)| (a - b).abs() < 0.002)
    };
    // The widths of columns follow from the grid's own.
    if name == "grid-template-columns" {
        return expected.split(' ').count() != actual.split(' ').count();
    }
    if let Some((a, b)) = pixels(expected).zip(pixels(actual)) {
        return (a - b).abs() >= if effect(name) == Effect::Type || name == "line-height" { 0.02 } else { 0.5 }
            && !follows_font();
    }
    match name.strip_suffix("-color").filter(|side| side.starts_with("border")) {
        Some(side) => {
            let [wanted, has] =
                [reference, candidate].map(|element| pixels(element.style(&format!("{side}-width"))) > Some(0.0));
            wanted && (!has || expected != reference.style("color") || actual != candidate.style("color"))
        }
        // The reference's pictures are at an address that the candidate cannot use.
        None if name == "background-image" => !expected.contains("url("),
        None if name.starts_with("background-") && name != "background-color" => {
            candidate.style("background-image") != "none"
        }
        None if name.ends_with("-style") && name.starts_with("border") => {
            [reference, candidate].iter().any(|element| element.style(&name.replace("style", "width")) != "0px")
        }
        None => !matches!(name, "top" | "right" | "bottom" | "left" | "width" | "height") || expected != "auto",
    }
}
