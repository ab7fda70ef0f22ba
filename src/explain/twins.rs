//! Pairs the candidate's elements with the reference's, and lists the properties in which they differ.

use std::collections::HashMap;

use similar::{Algorithm, DiffOp};

use super::draft::Fix;
use super::page::{self, Page, pixels};
use crate::render::layout::{Element, STYLES};
use crate::result::Rect;

/// The most elements left unpaired that are still tried against each other by their boxes.
const MOST_STRAYS: usize = 2_000;

pub(super) struct Twins {
    /// For each of the candidate's elements, the reference's.
    pub of: Vec<Option<usize>>,
    /// Whether both pages have about the same markup, so that any difference in style means something.
    pub is_same_markup: bool,
    /// The differences that are no mere consequence of another on the same element.
    pub faults: Vec<Fix>,
}

/// What a property changes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    Paint,
    Type,
    Across,
    Down,
    Both,
}

pub(super) fn effect(name: &str) -> Effect {
    match name {
        "visibility"
        | "opacity"
        | "border-radius"
        | "background-image"
        | "box-shadow"
        | "filter"
        | "fill"
        | "object-fit"
        | "text-decoration-line" => Effect::Paint,
        _ if name.ends_with("color") => Effect::Paint,
        "letter-spacing" | "word-spacing" | "text-transform" => Effect::Type,
        _ if name.starts_with("font") => Effect::Type,
        "row-gap" => Effect::Down,
        _ if ["top", "bottom", "height"].iter().any(|word| name.contains(word)) => Effect::Down,
        "column-gap" | "text-align" => Effect::Across,
        _ if ["left", "right", "width"].iter().any(|word| name.contains(word)) => Effect::Across,
        _ => Effect::Both,
    }
}

fn is_inherited(name: &str) -> bool {
    effect(name) == Effect::Type || matches!(name, "color" | "line-height" | "text-align" | "visibility" | "fill")
}

impl Twins {
    /// `lift` takes a candidate's box to where it would be in the reference.
    pub(super) fn new(original: &Page, page: &Page, lift: impl Fn(Rect) -> Rect) -> Self {
        let mut of = vec![None; page.elements.len()];
        let nearness = |ours: usize, theirs: usize| page::overlap(original.rect(ours), lift(page.rect(theirs)));
        let by_selector: HashMap<&str, usize> =
            original.indices().map(|index| (original.elements[index].selector.as_str(), index)).collect();
        for index in page.indices() {
            let twin = by_selector.get(page.elements[index].selector.as_str()).copied();
            of[index] = twin.filter(|&twin| nearness(twin, index) > 0.5 || original.quote(twin) == page.quote(index));
        }
        let is_same_markup = of.iter().flatten().count() * 5 >= page.elements.len().max(original.elements.len()) * 4;

        let mut is_free = vec![true; original.elements.len()];
        of.iter().flatten().for_each(|&twin| is_free[twin] = false);
        let texts = |page: &Page, is_free: &dyn Fn(usize) -> bool| -> (Vec<usize>, Vec<String>) {
            let texts = page
                .indices()
                .filter(|&index| is_free(index))
                .map(|index| (index, page::words(&page.elements[index]).concat().to_lowercase()));
            texts.filter(|(_, text)| !text.is_empty()).take(MOST_STRAYS).unzip()
        };
        let (ours, theirs) = (texts(original, &|index| is_free[index]), texts(page, &|index| of[index].is_none()));
        for step in similar::capture_diff_slices(Algorithm::Myers, &ours.1, &theirs.1) {
            if let DiffOp::Equal { old_index, new_index, len } = step {
                for (&twin, &index) in ours.0[old_index..][..len].iter().zip(&theirs.0[new_index..]) {
                    (of[index], is_free[twin]) = (Some(twin), false);
                }
            }
        }

        let role = |element: &Element| (page::lettering(element).is_empty(), page::has_face(element));
        let free: Vec<_> = original
            .indices()
            .filter(|&twin| is_free[twin])
            .take(MOST_STRAYS)
            .map(|twin| (twin, role(&original.elements[twin])))
            .collect();
        for index in page.indices().filter(|&index| of[index].is_none()).take(MOST_STRAYS).collect::<Vec<_>>() {
            let wanted = role(&page.elements[index]);
            let alike = free.iter().filter(|(twin, role)| is_free[*twin] && *role == wanted).map(|(twin, _)| *twin);
            of[index] = page::best(alike, |twin| nearness(twin, index) - 0.4);
            of[index].iter().for_each(|&twin| is_free[twin] = false);
        }

        let mut twins = Self { of, is_same_markup, faults: Vec::new() };
        twins.faults = page.indices().flat_map(|index| twins.faults_of(original, page, index)).collect();
        twins
    }

    fn faults_of(&self, original: &Page, page: &Page, index: usize) -> Vec<Fix> {
        let Some(twin) = self.of[index] else { return Vec::new() };
        let (ours, theirs) = (&original.elements[twin], &page.elements[index]);
        let differing = STYLES.iter().zip(ours.styles.iter().zip(&theirs.styles)).filter(|(_, (a, b))| a != b);
        let fault = |(&name, (expected, actual)): (&&'static str, (&String, &String))| {
            let comes_from_parent = || {
                let parent = theirs
                    .parent
                    .and_then(|parent| Some((&original.elements[self.of[parent]?], &page.elements[parent])));
                parent.is_some_and(|(a, b)| {
                    a.style(name) == expected && b.style(name) == actual
                        || is_in_proportion(name, [a, b], [ours, theirs])
                })
            };
            let is_own = matters(name, ours, theirs) && !(is_inherited(name) && comes_from_parent());
            is_own.then(|| Fix {
                element: index,
                name,
                expected: if name == "grid-template-columns" { tracks(expected) } else { page::shown(expected) },
                actual: page::shown(actual),
                rule: None,
                is_certain: true,
            })
        };
        differing.filter_map(fault).collect()
    }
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

/// Whether a length is off by the same factor on both pairs of twins, as one in `em` is.
fn is_in_proportion(name: &str, parents: [&Element; 2], children: [&Element; 2]) -> bool {
    ratio(name, parents).zip(ratio(name, children)).is_some_and(|(a, b)| (a - b).abs() < 0.002)
}

fn ratio(name: &str, [ours, theirs]: [&Element; 2]) -> Option<f32> {
    Some(pixels(theirs.style(name))? / pixels(ours.style(name))?).filter(|ratio| ratio.is_finite())
}

/// Whether a property whose values differ has an effect of its own.
fn matters(name: &str, ours: &Element, theirs: &Element) -> bool {
    let (expected, actual) = (ours.style(name), theirs.style(name));
    let follows_font = || {
        name != "font-size"
            && ratio(name, [ours, theirs])
                .zip(ratio("font-size", [ours, theirs]))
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
            let has_border =
                [ours, theirs].iter().all(|element| pixels(element.style(&format!("{side}-width"))) > Some(0.0));
            has_border && (expected != ours.style("color") || actual != theirs.style("color"))
        }
        // The two sides are served from different addresses.
        None if name == "background-image" => !(expected.contains("url(") && actual.contains("url(")),
        None if name == "font-family" => {
            let first =
                |families: &str| families.split(',').next().unwrap_or_default().trim_matches(['"', ' ']).to_lowercase();
            first(expected) != first(actual)
        }
        None => !matches!(name, "top" | "left" | "width" | "height") || expected != "auto",
    }
}
