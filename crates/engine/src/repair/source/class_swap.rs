//! Elements that have other classes than their partners in the reference.

use std::collections::BTreeMap;

use fidelis_core::layout::{Element, Layout};
use serde::Serialize;
use similar::{Algorithm, DiffOp};

use super::generated::is_generated_class;

/// The most elements of pages whose markup is aligned, and the part of them that must have a partner.
const MAX_ELEMENTS: usize = 5000;
const MIN_PAIRED: f32 = 0.8;

/// The most classes that an element may have lost or gained. Past that, it is another element.
const MAX_CHANGED: usize = 6;

/// The most swaps that are tried. Each takes a capture.
const MAX_SWAPS: usize = 8;

/// Some classes to take from elements, and others to give them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClassSwap {
    pub selectors: Vec<String>,
    pub had: Vec<String>,
    pub wanted: Vec<String>,
    /// The other classes of the first element.
    pub kept: Vec<String>,
}

/// The swaps that would give the candidate the reference's classes, if both have about the same markup.
pub fn class_swaps(reference: &Layout, candidate: &Layout) -> Vec<ClassSwap> {
    let mut swaps = BTreeMap::<_, (usize, ClassSwap)>::new();
    for (partner, index) in shared_elements(reference, candidate) {
        let element = &candidate.elements[index];
        let [right, own] = [&reference.elements[partner], element].map(|element| {
            element
                .classes
                .split_whitespace()
                .filter(|class| !is_generated_class(class))
                .map(String::from)
                .collect::<Vec<_>>()
        });
        let (kept, had): (Vec<_>, Vec<_>) = own.iter().cloned().partition(|class| right.contains(class));
        let wanted: Vec<String> = right.into_iter().filter(|class| !own.contains(class)).collect();
        if (1..=MAX_CHANGED).contains(&had.len().max(wanted.len())) {
            let new = || {
                (
                    index,
                    ClassSwap { selectors: Vec::new(), had: had.clone(), wanted: wanted.clone(), kept: kept.clone() },
                )
            };
            // Elements with the same classes usually come from one line of a component.
            let (_, swap) = swaps.entry((had.clone(), wanted.clone(), kept.clone())).or_insert_with(new);
            swap.selectors.push(element.selector.clone());
        }
    }
    let mut swaps = Vec::from_iter(swaps.into_values());
    swaps.sort_by_key(|(index, _)| *index);
    swaps.into_iter().take(MAX_SWAPS).map(|(_, swap)| swap).collect()
}

/// Enough of an element's own text to tell it from its siblings, wherever its lines break.
fn start_of_text(element: &Element) -> String {
    let letters = element.lines.iter().flat_map(|line| line.text.chars()).filter(|letter| letter.is_alphanumeric());
    letters.flat_map(char::to_lowercase).take(8).collect()
}

/// The indices of the elements that stand in the same place in both trees, the reference's first.
pub fn shared_elements(reference: &Layout, candidate: &Layout) -> Vec<(usize, usize)> {
    let counts = [reference, candidate].map(|layout| layout.elements.len());
    let is_enough = |count: usize| count as f32 >= MIN_PAIRED * counts[0].max(counts[1]) as f32;
    if counts[0].max(counts[1]) > MAX_ELEMENTS || !is_enough(counts[0].min(counts[1])) {
        return Vec::new();
    }
    let [right, own] = [reference, candidate].map(|layout| {
        let mut outline: Vec<(usize, &str, String)> = Vec::new();
        for element in &layout.elements {
            outline.push((
                element.parent.map_or(0, |parent| outline[parent].0 + 1),
                &element.tag,
                start_of_text(element),
            ));
        }
        outline
    });
    let equal =
        similar::capture_diff_slices(Algorithm::Myers, &right, &own).into_iter().filter_map(|step| match step {
            DiffOp::Equal { old_index, new_index, len } => Some((old_index..).zip(new_index..).take(len)),
            _ => None,
        });
    Some(equal.flatten().collect::<Vec<_>>()).filter(|pairs| is_enough(pairs.len())).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use fidelis_core::layout::Element;

    use super::*;

    fn layout(children: &[(&str, &str)]) -> Layout {
        let child = |(number, (tag, classes)): (usize, &(&str, &str))| Element {
            parent: Some(0),
            tag: (*tag).into(),
            selector: number.to_string(),
            classes: (*classes).into(),
            ..Element::default()
        };
        Layout {
            elements: [Element::default()].into_iter().chain(children.iter().enumerate().map(child)).collect(),
            ..Layout::default()
        }
    }

    #[test]
    fn elements_with_the_same_change_are_one_swap_and_generated_names_are_none() {
        let reference = layout(&[("p", "mb-4 flex"), ("p", "mb-4 flex"), ("p", "mb-8"), ("i", "_a_1x2y_1")]);
        let candidate = layout(&[("p", "flex mb-8"), ("p", "flex mb-8"), ("p", "mb-8"), ("i", "_a_9z8w_1")]);
        let [selectors, had, wanted, kept] =
            [&["0", "1"][..], &["mb-8"], &["mb-4"], &["flex"]].map(|all| all.iter().map(ToString::to_string).collect());
        assert_eq!(class_swaps(&reference, &candidate), [ClassSwap { selectors, had, wanted, kept }]);
        assert_eq!(class_swaps(&reference, &layout(&[("a", "x"), ("b", "y"), ("p", "z"), ("u", "")])), []);
    }
}
