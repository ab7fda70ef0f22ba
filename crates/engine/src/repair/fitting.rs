//! Values that only a capture can confirm: radii and shadows a step away from an element's own, which pixels give only
//! roughly, and the sizes that empty boxes have in a reference with the same markup.

use fidelis_core::css::{color, px};
use fidelis_core::layout::{Layout, Tree};
use fidelis_core::result::Rect;

use super::source::{self, value};

/// How far outside its box a shadow is looked for, in pixels.
const SHADOW_REACH: i32 = 32;

/// What a shadow's opacity, its drop and its blur are each multiplied by.
const FACTORS: [f32; 2] = [1.3, 0.75];

/// An element, a property and a value for each step that may mend a spot.
pub(super) fn near(tree: &Tree, spot: Rect) -> Vec<(usize, &'static str, String)> {
    let (elements, mut steps) = (&tree.layout.elements, Vec::new());
    let radius = |index: usize| elements[index].length("border-radius");
    let is_at_corner = |&index: &usize| {
        let (rect, reach) = (tree.rect(index), radius(index) as i32);
        let is_beside_sides = [rect.grown(2, -reach), rect.grown(-reach, 2)].iter().any(|band| band.contains(spot));
        reach > 0 && rect.grown(3, 3).contains(spot) && !is_beside_sides
    };
    if let Some(index) = (0..elements.len()).rfind(is_at_corner) {
        steps.extend([1.0, -1.0].map(|step| (index, "border-radius", px(radius(index) + step))));
    }
    let is_shaded = |&index: &usize| {
        let rect = tree.rect(index);
        elements[index].style("box-shadow") != "none"
            && rect.grown(SHADOW_REACH, SHADOW_REACH).overlaps(spot)
            && !rect.contains(spot)
    };
    if let Some(index) = (0..elements.len()).rfind(is_shaded) {
        steps
            .extend(shadows(elements[index].style("box-shadow")).into_iter().map(|value| (index, "box-shadow", value)));
    }
    steps
}

/// The same for each empty box at a spot whose partner in the reference has another size.
pub(super) fn known_sizes(reference: &Layout, tree: &Tree, spot: Rect) -> Vec<(usize, &'static str, String)> {
    let mut sizes = Vec::new();
    for (partner, index) in source::shared_elements(reference, tree.layout) {
        let (expected, actual) = (&reference.elements[partner], tree.element(index));
        if actual.lines.is_empty() && tree.children(index).next().is_none() && expected.bounds.rect().overlaps(spot) {
            let differing = ["width", "height"]
                .into_iter()
                .filter(|name| (expected.length(name) - actual.length(name)).abs() > 1.0);
            sizes.extend(differing.map(|name| (index, name, px(expected.length(name).round()))));
        }
    }
    sizes
}

/// The steps from a computed shadow of one layer.
fn shadows(computed: &str) -> Vec<String> {
    let (numbers, colors) = (value::numbers(computed), value::colors(computed));
    let ([across, drop, blur, spread], [own]) = (&numbers[..], &colors[..]) else { return Vec::new() };
    let Some(([red, green, blue], alpha)) = color(&computed[own.clone()]).filter(|_| !computed.contains("inset"))
    else {
        return Vec::new();
    };
    let written = |[opacity, lower, softer]: [f32; 3]| {
        let lengths = [across.value, (drop.value * lower).round(), (blur.value * softer).round(), spread.value];
        let lengths = lengths.map(|length| if length == 0.0 { "0".into() } else { px(length) });
        let opacity = (f32::from(alpha) / 2.55 * opacity).round().min(100.0) / 100.0;
        format!("{} rgba({red}, {green}, {blue}, {opacity})", lengths[..3 + usize::from(spread.value != 0.0)].join(" "))
    };
    FACTORS.into_iter().flat_map(|by| [[by, 1.0, 1.0], [1.0, by, 1.0], [1.0, 1.0, by]]).map(written).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_step_changes_one_number_of_a_shadow_and_layers_are_left_alone() {
        let steps = shadows("rgba(0, 0, 0, 0.2) 0px 10px 20px 0px");
        assert_eq!(
            steps[..3],
            ["0 10px 20px rgba(0, 0, 0, 0.26)", "0 13px 20px rgba(0, 0, 0, 0.2)", "0 10px 26px rgba(0, 0, 0, 0.2)"]
        );
        assert_eq!(shadows("rgb(0, 0, 0) 0px 1px 2px 0px, rgb(0, 0, 0) 0px 4px 8px 0px"), [""; 0]);
    }
}
