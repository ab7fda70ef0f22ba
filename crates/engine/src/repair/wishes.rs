//! The type, colour and paint that were measured in the reference, as values that the candidate's elements should have.

use std::collections::HashSet;

use fidelis_core::css::properties::{Effect, PROPERTIES};
use fidelis_core::css::{color, hex, px};
use fidelis_core::difference::{Evidence, Mismatch, paint, text_style};
use fidelis_core::layout::{Element, Layout, Tree};
use fidelis_core::scene::{ItemKind, Origin};
use fidelis_core::score::color::distance;

use super::source::{self, value};
use crate::compare::Measured;

/// In the order in which they are set, since each may change what the next is relative to.
pub(super) const TEXT_PROPERTIES: [&str; 9] = [
    "font-family",
    "font-size",
    "font-weight",
    "font-style",
    "text-transform",
    "letter-spacing",
    "line-height",
    "text-decoration-line",
    "color",
];
const SIDES: [&str; 4] = ["border-top", "border-right", "border-bottom", "border-left"];
/// What authors write for the families that stand in for the usual ones.
const STACKS: [(&str, &str); 3] = [
    ("Liberation Sans", "Arial, sans-serif"),
    ("Liberation Serif", "\"Times New Roman\", serif"),
    ("Liberation Mono", "\"Courier New\", monospace"),
];
/// The weight of an item that counts as much as one wrong gap.
const USUAL_WEIGHT: f32 = 20.0;

const SLIGHT: f32 = 0.1;

#[derive(Clone, Debug)]
pub(super) struct Wish {
    pub element: usize,
    /// The property to write, and the one whose computed value shows whether that worked.
    pub property: String,
    pub computed: String,
    /// There is none for a property that is right, and is to stay as it is.
    pub value: Option<String>,
    pub weight: f32,
}

impl Wish {
    fn new(element: usize, property: &str, value: Option<String>, weight: f32) -> Self {
        let computed = match property {
            "background" => "background-image",
            "border" | "border-width" => "border-top-width",
            "border-color" => "border-top-color",
            "border-style" => "border-top-style",
            _ if SIDES.contains(&property) => &format!("{property}-width"),
            _ => property,
        };
        Self {
            element,
            property: property.into(),
            computed: computed.into(),
            value,
            weight: (weight / USUAL_WEIGHT).sqrt().clamp(0.5, 4.0),
        }
    }
}

/// How far a computed value is from a wanted one, from 0 to 1.
pub(super) fn error(property: &str, actual: &str, wanted: &str) -> f32 {
    if let Some(((a, alpha), (b, other_alpha))) = color(actual).zip(color(wanted)) {
        let levels = if alpha == 0 && other_alpha == 0 { 0 } else { distance(a, b).max(alpha.abs_diff(other_alpha)) };
        return if levels <= 1 { 0.0 } else { (0.3 + f32::from(levels) / 30.0).min(1.0) };
    }
    match value::number(actual).zip(value::number(wanted)) {
        Some((a, b)) if property == "font-weight" && (a.value > 500.0) == (b.value > 500.0) => {
            0.3 * f32::from(a.value != b.value)
        }
        Some((a, b)) => f32::from((a.value - b.value).abs() > 0.06 + b.value / 300.0),
        None => f32::from(actual != wanted),
    }
}

pub(super) fn find(view: &Measured) -> Vec<Wish> {
    view.with_evidence(|evidence| {
        let Some(tree) = evidence.tree else { return Vec::new() };
        let reference = evidence.reference_layout;
        let mut wishes = [for_text(&evidence, tree, reference), for_paint(&evidence, tree, reference)].concat();
        // What shows through a translucent element is a blend, and not the value to write.
        let is_translucent = |element: usize| {
            tree.lineage(element)
                .any(|outer| tree.element(outer).style("opacity").parse().is_ok_and(|own: f32| own < 1.0))
        };
        wishes.retain(|it| reference.is_some() || !(it.computed.ends_with("color") && is_translucent(it.element)));
        let known: HashSet<(usize, String)> =
            wishes.iter().filter(|it| it.value.is_some()).map(|it| (it.element, it.computed.clone())).collect();
        wishes.extend(
            reference
                .into_iter()
                .flat_map(|reference| by_markup(&evidence, tree, reference))
                .filter(|it| !known.contains(&(it.element, it.computed.clone()))),
        );
        let wrong: HashSet<(usize, String)> =
            wishes.iter().filter(|it| it.value.is_some()).map(|it| (it.element, it.computed.clone())).collect();
        // Where one text of an element is right and another wrong, both have a say.
        wishes.retain(|it| {
            it.value.is_some()
                || TEXT_PROPERTIES.contains(&&*it.property)
                || !wrong.contains(&(it.element, it.computed.clone()))
        });
        wishes
    })
}

fn for_text(evidence: &Evidence, tree: &Tree, reference: Option<&Layout>) -> Vec<Wish> {
    let mut wishes = Vec::new();
    for text in text_style::compare(evidence) {
        let (Some(element), [first, _]) = (text.element, evidence.all.items(text.pairs[0])) else { continue };
        let partner = reference.zip(first.element).map(|(layout, index)| &layout.elements[index]);
        let has_lines = tree.element(element).lines.len() > 1;
        for property in TEXT_PROPERTIES {
            let value = text.mismatches.iter().find(|it| it.name == property).map(|Mismatch { expected, .. }| {
                match (property, partner) {
                    ("text-decoration-line", _) => expected.clone(),
                    (_, Some(partner)) if partner.style(property) != tree.element(element).style(property) => {
                        partner.style(property).into()
                    }
                    ("font-family", _) => stack(tree.layout, expected),
                    _ => expected.clone(),
                }
            });
            let is_known = match property {
                "line-height" => has_lines,
                _ if property != "color" && !text.is_measured => false,
                "font-family" => {
                    first.lettering().is_none_or(|it| it.style.origin != Origin::Estimated) && !text.lacks_face
                }
                _ => true,
            };
            if value.is_some() || is_known {
                // A letter or two that were read tell little, unless others agree.
                let is_slight = partner.is_none()
                    && property != "color"
                    && text.pairs.len() == 1
                    && first.rect.width < 2 * first.rect.height;
                let wish = Wish::new(element, property, value, text.weight);
                wishes.push(Wish { weight: if is_slight { SLIGHT } else { wish.weight }, ..wish });
            }
        }
    }
    wishes
}

/// A value of `font-family` that is drawn in a family.
fn stack(layout: &Layout, family: &str) -> String {
    let usual = STACKS.iter().find(|(own, _)| *own == family).map(|(_, stack)| (*stack).into());
    let own = layout.drawn_fonts.iter().find(|(_, drawn)| *drawn == family).map(|(stack, _)| stack.clone());
    let generic = [("Mono", "monospace"), ("Serif", "serif")]
        .into_iter()
        .find(|(part, _)| family.contains(part))
        .map_or("sans-serif", |own| own.1);
    own.or(usual).unwrap_or_else(|| format!("{}, {generic}", fidelis_core::css::tokens::quoted(family)))
}

fn for_paint(evidence: &Evidence, tree: &Tree, reference: Option<&Layout>) -> Vec<Wish> {
    let (all, mut wishes) = (evidence.all, Vec::new());
    for found in paint::compare(evidence) {
        let Some(element) = found.element else { continue };
        let partner = reference
            .zip(found.items[0].and_then(|index| all.reference.items[index].element))
            .map(|(layout, index)| &layout.elements[index]);
        for mismatch in &found.mismatches {
            let values = settings(mismatch, tree.element(element), partner);
            wishes.extend(
                values.into_iter().map(|(property, value)| Wish::new(element, &property, Some(value), found.weight)),
            );
        }
    }
    for [_, item] in all.pairs().map(|pair| all.items(pair)) {
        let properties: &[&str] = match item.kind {
            ItemKind::Box(_) => {
                &["background-color", "background", "border-color", "border-width", "border-radius", "box-shadow"]
            }
            ItemKind::Line => &[
                "background-color",
                "border-top-color",
                "border-bottom-color",
                "border-top-width",
                "border-bottom-width",
            ],
            ItemKind::Icon => &["background-color"],
            _ => &[],
        };
        wishes.extend(
            item.element
                .into_iter()
                .flat_map(|element| properties.iter().map(move |name| Wish::new(element, name, None, item.weight))),
        );
    }
    wishes
}

/// The properties and values that give an element some paint. A reference that is a page has them exactly.
fn settings(
    Mismatch { name, expected, .. }: &Mismatch,
    element: &Element,
    partner: Option<&Element>,
) -> Vec<(String, String)> {
    let exact = |name: &str| {
        partner
            .map(|partner| partner.style(name))
            .filter(|own| !own.contains("url(") && *own != element.style(name))
            .map(String::from)
    };
    let one = |name: &str, value: String| vec![(name.to_owned(), value)];
    match *name {
        "background" if element.has_background_picture() => Vec::new(),
        "background" => one(name, exact("background-image").filter(|own| own != "none").unwrap_or(expected.clone())),
        "box-shadow" | "border-radius" => {
            let is_round = expected
                .trim_end_matches("px")
                .parse()
                .is_ok_and(|radius: f32| 2.0 * radius + 3.0 >= element.bounds.width.min(element.bounds.height));
            one(
                name,
                exact(name).unwrap_or_else(|| {
                    if is_round && *name == "border-radius" { px(9999.0) } else { expected.clone() }
                }),
            )
        }
        _ if name.starts_with("border") => {
            let side = if *name == "border" { SIDES[0] } else { name };
            let (width, own_color) = (element.style(&format!("{side}-width")), element.style(&format!("{side}-color")));
            match expected.split_once(" solid ") {
                Some((wanted, color)) if width == "0px" && element.style("box-shadow").contains(") 0px 0px 0px ") => {
                    one("box-shadow", exact("box-shadow").unwrap_or(format!("0 0 0 {wanted} {color}")))
                }
                Some((wanted, _)) if width == "0px" && !wanted.is_empty() => one(name, expected.clone()),
                Some((wanted, wanted_color)) => {
                    let wanted_color = exact(&format!("{side}-color")).unwrap_or(wanted_color.into());
                    let style = partner.map_or("solid", |partner| partner.style(&format!("{side}-style")));
                    let own_style = element.style(&format!("{side}-style"));
                    let own = [
                        ("width", wanted.to_owned(), width),
                        ("style", style.into(), own_style),
                        ("color", wanted_color, own_color),
                    ]
                    .into_iter();
                    own.filter(|(part, wanted, own)| error(part, own, wanted) > 0.0)
                        .map(|(part, wanted, _)| (format!("{name}-{part}"), wanted))
                        .collect()
                }
                None if width == "0px" => Vec::new(),
                None => one(&format!("{name}-color"), "transparent".into()),
            }
        }
        _ if element.is_picture() && *name == "color" && element.tag != "svg" => Vec::new(),

        _ => one(
            name,
            exact(name)
                .filter(|own| {
                    color(own).is_some_and(|(rgb, alpha)| alpha > 0 && (alpha < 255 || hex(rgb) == *expected))
                })
                .unwrap_or(expected.clone()),
        ),
    }
}

/// What else paints an element otherwise than the same element of a reference with the same markup, where pixels differ.
fn by_markup(evidence: &Evidence, tree: &Tree, reference: &Layout) -> Vec<Wish> {
    let mut wishes = Vec::new();
    for (partner, index) in source::shared_elements(reference, tree.layout) {
        let (expected, actual) = (&reference.elements[partner], tree.element(index));
        let is_wrong = || evidence.scored.mask.sum(expected.bounds.rect().grown(24, 8)) > 0;
        let is_painted = |own: &&fidelis_core::css::properties::Property| {
            own.effect == Effect::Paint || own.name.starts_with("border") && own.name.ends_with("width")
        };
        for name in PROPERTIES
            .iter()
            .filter(is_painted)
            .map(|own| own.name)
            .filter(|name| !matches!(*name, "color" | "fill" | "z-index"))
        {
            let (wanted, side) =
                (expected.style(name), name.rsplit_once('-').map(|(side, _)| side).filter(|side| SIDES.contains(side)));
            let is_idle = side
                .is_some_and(|side| [expected, actual].iter().all(|it| it.length(&format!("{side}-width")) == 0.0))
                || name == "list-style-type" && actual.style("display") != "list-item";
            let hides = matches!((name, wanted), ("visibility", "hidden") | ("opacity", "0"))
                || wanted.contains("url(")
                || actual.style(name).contains("url(");
            match side {
                _ if is_idle || hides => {}
                _ if wanted == actual.style(name) => wishes.push(Wish::new(index, name, None, USUAL_WEIGHT)),
                Some(side) if actual.length(&format!("{side}-width")) == 0.0 => {
                    let whole =
                        ["width", "style", "color"].map(|part| expected.style(&format!("{side}-{part}"))).join(" ");
                    wishes.extend(name.ends_with("width").then(|| Wish::new(index, side, Some(whole), USUAL_WEIGHT)));
                }
                // Rows that only one side has are not in the mask.
                Some(_) if (expected.length(name) - actual.length(name)).abs() > 1.0 => {
                    wishes.push(Wish::new(index, name, Some(wanted.into()), USUAL_WEIGHT))
                }
                _ => wishes.extend(is_wrong().then(|| Wish::new(index, name, Some(wanted.into()), USUAL_WEIGHT))),
            }
        }
    }
    wishes
}
