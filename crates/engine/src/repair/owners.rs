//! Which blocks may take an edit for an element, at what price, and at which widths.
//!
//! A price says how much an edit must gain to be worth a reviewer's time. Its unit is about one gap that is 3px off.

use std::collections::{BTreeMap, BTreeSet};

use fidelis_core::error::Result;
use fidelis_core::layout::{Element, Layout, Tree};
use serde_json::{Value, json};

use super::loading::{Access, Loaded};
use super::source::{self, Block, File, Origin, Setting, Utilities, Variant, declarations};
use super::workbench::{Scope, Workbench};

/// The prices of changing a value, of a new declaration and of a new rule.
const CHANGED: f32 = 0.35;
const ADDED: f32 = 1.0;
const NEW_RULE: f32 = 1.6;
/// What limiting an edit adds: to a query or variant that the page has, and to a new one.
const KNOWN_SCOPE: f32 = 1.2;
const NEW_SCOPE: f32 = 4.0;
/// The breakpoints that are offered to a page that has none between two of its views.
const USUAL_BREAKPOINTS: [u32; 3] = [768, 1024, 640];
/// The most blocks that are made up for elements, of each kind.
const MAX_MADE_UP: usize = 400;
/// Elements that name the part of a page around them.
const LANDMARKS: [&str; 11] =
    ["header", "nav", "main", "aside", "footer", "form", "article", "section", "thead", "tbody", "table"];

/// Adds the blocks that are in no sheet: style attributes, utility classes, and rules that elements lack.
pub(super) fn add_blocks(bench: &mut Workbench, loaded: &Loaded, access: &Access) -> Result<()> {
    let standing = bench.standing();
    let layouts = Vec::from_iter(standing.iter().filter_map(|view| view.sides[1].layout.as_ref()));
    let mut elements = BTreeMap::new();
    for layout in &layouts {
        elements.extend(layout.elements.iter().map(|element| (&element.selector, (element, *layout))));
    }
    let (mut blocks, elements) = (Vec::new(), Vec::from_iter(elements.into_values()));
    for (element, _) in &elements {
        let Some(place) =
            loaded.markup.attribute(&bench.styles.files, element, "style").filter(|it| !it.range.is_empty())
        else {
            continue;
        };
        let file = &bench.styles.files[place.file];
        let is_open = file.path.is_some() || !access.is_for_writing();
        let block = Block {
            origin: Origin::Attribute,
            file: place.file,
            selector: "style attribute".into(),
            is_open,
            ..Block::default()
        };
        blocks.push((block.with_body(&file.text, place.range), json!({ "owner": element.selector })));
    }
    if bench.styles.files.iter().any(File::has_utilities) {
        blocks.extend(utility_blocks(bench, &elements, loaded, access));
    } else if bench.styles.ending.is_some() {
        let selectors: BTreeSet<String> = elements
            .iter()
            .filter_map(|(element, layout)| role(element, layout))
            .chain(layouts.iter().flat_map(|layout| ends(layout)))
            .collect();
        let is_new = |selector: &String| {
            !bench.styles.blocks.iter().any(|it| it.selector == *selector && it.media.is_none() && it.is_open)
        };
        blocks.extend(
            selectors.into_iter().filter(is_new).take(MAX_MADE_UP).map(|selector| new_rule(bench, selector, None)),
        );
    }
    bench.add_blocks(blocks)?;
    add_scopes(bench, access)
}

fn new_rule(bench: &Workbench, selector: String, media: Option<String>) -> (Block, Value) {
    let place = json!({ "sheet": bench.last_sheet, "selector": selector, "media": media });
    (Block { origin: Origin::NewRule, selector, media, is_open: true, ..Block::default() }, place)
}

/// The selector that an author would write for an element and its like.
fn role(element: &Element, layout: &Layout) -> Option<String> {
    let named = |element: &Element| {
        let is_plain = |class: &&str| {
            class.starts_with(char::is_alphabetic) && class.chars().all(|it| it.is_alphanumeric() || "-_".contains(it))
        };
        let class =
            element.classes.split_whitespace().rfind(|class| is_plain(class) && !source::is_generated_class(class));
        let id =
            element.selector.strip_prefix(&element.tag).filter(|id| id.starts_with('#') && !id.contains([' ', ':']));
        class.map(|class| format!(".{class}")).or(id.map(String::from))
    };
    let mut ancestors = std::iter::successors(element.parent, |&index| layout.elements[index].parent)
        .map(|index| &layout.elements[index]);
    if element.tag.starts_with(':') {
        return Some(role(ancestors.next()?, layout)? + &element.tag);
    }
    if ancestors.clone().any(|outer| outer.tag == "svg") {
        return None;
    }
    let outer =
        ancestors.find_map(|outer| named(outer).or(LANDMARKS.contains(&outer.tag.as_str()).then(|| outer.tag.clone())));
    Some(
        named(element).unwrap_or_else(|| outer.map_or(element.tag.clone(), |outer| format!("{outer} {}", element.tag))),
    )
}

/// The selectors for the last of several like children, which often has a margin of its own.
fn ends(layout: &Layout) -> Vec<String> {
    let tree = Tree::new(layout);
    let end = |parent: usize| {
        let [.., before, last] = Vec::from_iter(tree.children(parent))[..] else { return None };
        let [before, last] = [before, last].map(|index| role(tree.element(index), layout));
        Some(last.filter(|last| Some(last) == before.as_ref() && !last.contains("::"))? + ":last-child")
    };
    (0..layout.elements.len()).filter_map(end).collect()
}

/// A block for each variant among the classes of each group of like elements.
fn utility_blocks(
    bench: &mut Workbench,
    elements: &[(&Element, &Layout)],
    loaded: &Loaded,
    access: &Access,
) -> Vec<(Block, Value)> {
    let mut groups = BTreeMap::<(&str, &str, &str), Vec<&Element>>::new();
    for (element, layout) in
        elements.iter().filter(|(element, _)| !element.tag.starts_with(':') && element.tag != "html")
    {
        let parent = element.parent.map_or("", |parent| &layout.elements[parent].classes);
        groups.entry((&element.tag, &element.classes, parent)).or_default().push(element);
    }
    let mut blocks = Vec::new();
    for ((_, classes, parent_classes), members) in groups.into_iter().take(MAX_MADE_UP) {
        let files = &mut bench.styles.files;
        let is_editable =
            |path: &std::path::Path| loaded.project.as_ref().is_some_and(|project| access.allows_within(project, path));
        let class_places = loaded.markup.classes(files, &members, &[], is_editable);
        let is_open = !access.is_for_writing()
            || !class_places.is_empty() && class_places.iter().all(|place| files[place.file].path.is_some());
        let selector = format!(
            ":is(:where({}), .fidelis)",
            Vec::from_iter(members.iter().map(|it| it.selector.as_str())).join(", ")
        );
        let own =
            Utilities { variant: Variant::default(), classes: classes.into(), parent_classes: parent_classes.into() };
        let block = Block { selector, class_places, is_open, ..Block::default() };
        blocks.extend(Utilities::variants(classes).into_iter().map(|variant| {
            let selector = format!("{}{}", block.selector, if variant.is_for_children { " > *" } else { "" });
            utility_block(Block { selector, ..block.clone() }, Utilities { variant, ..own.clone() })
        }));
    }
    blocks
}

fn utility_block(block: Block, own: Utilities) -> (Block, Value) {
    let (media, written) = (own.variant.query(), own.declared());
    let place = json!({ "rank": own.variant.rank(), "selector": block.selector, "media": media });
    (Block { origin: Origin::Utilities(own), media, written, ..block }, place)
}

/// Finds the ways in which the views can be told apart. Advice has no form for a new rule under a query.
fn add_scopes(bench: &mut Workbench, access: &Access) -> Result<()> {
    let scope = |query: String, variant, price| Scope { query, variant, holds: Vec::new(), price };
    let mut offered = Vec::new();
    if bench.styles.files.iter().any(File::has_utilities) {
        offered.extend(
            Variant::by_width().filter_map(|variant| Some(scope(variant.query()?, Some(variant), KNOWN_SCOPE))),
        );
    } else if let Some((_, ending)) = bench.styles.ending.as_ref().filter(|_| access.is_for_writing()) {
        let known =
            ending.queries.iter().rev().map(|(query, _)| query).filter(|query| query.matches("width").count() == 1);
        offered.extend(known.clone().map(|query| scope(query.clone(), None, KNOWN_SCOPE)));
        offered.extend(known.filter_map(|query| Some(scope(complement(query)?, None, 1.5 * KNOWN_SCOPE))));
        let usual = USUAL_BREAKPOINTS
            .into_iter()
            .flat_map(|width| [format!("(max-width: {}px)", width - 1), format!("(min-width: {width}px)")]);
        offered.extend(usual.map(|query| scope(query, None, NEW_SCOPE)));
    }
    let queries = json!([Vec::from_iter(offered.iter().map(|scope| &scope.query))]);
    let holds: Vec<Vec<bool>> = bench.call_all("holds", |_| queries.clone())?;
    for (index, scope) in offered.into_iter().enumerate() {
        let holds = Vec::from_iter(holds.iter().map(|view| view[index]));
        if holds.contains(&true) && holds.contains(&false) && bench.scopes.iter().all(|known| known.holds != holds) {
            bench.scopes.push(Scope { holds, ..scope });
        }
    }
    Ok(())
}

/// The query for all other widths.
fn complement(query: &str) -> Option<String> {
    let (feature, width) = query.strip_prefix('(')?.strip_suffix("px)")?.split_once(':')?;
    let width: u32 = width.trim().parse().ok()?;
    Some(if feature == "max-width" {
        format!("(min-width: {}px)", width + 1)
    } else {
        format!("(max-width: {}px)", width.checked_sub(1)?)
    })
}

/// The blocks that style an element and may be edited.
pub(super) fn open_blocks<'a>(
    bench: &'a Workbench,
    view: usize,
    element: usize,
) -> impl Iterator<Item = usize> + Clone + 'a {
    bench.views[view].blocks[element].iter().copied().filter(|&block| bench.styles.blocks[block].is_open)
}

/// The blocks that an author would give a new declaration for an element: the narrowest that there is, and a narrower new one.
pub(super) fn own_blocks(bench: &Workbench, view: usize, element: usize) -> Vec<usize> {
    let (blocks, reach) = (&bench.styles.blocks, |block: usize| bench.views[view].styled[block].len());
    let is_general = |&block: &usize| {
        let Block { selector, origin, .. } = &blocks[block];
        !matches!(origin, Origin::Utilities(_))
            && (selector.split([',', ' ']).next() == Some("*") || selector.matches(',').count() > 3)
    };
    let all = open_blocks(bench, view, element).filter(|block| !is_general(block));
    let is_made_up =
        |&block: &usize| blocks[block].origin == Origin::NewRule && bench.styles.declared(block).is_empty();
    let narrowest = |is_wanted: &dyn Fn(&usize) -> bool| {
        all.clone().filter(|block| is_wanted(block)).min_by_key(|&block| (reach(block), std::cmp::Reverse(block)))
    };
    let plain = narrowest(&|block| !is_made_up(block) && blocks[*block].media.is_none());
    let is_narrower = |block: &usize| plain.is_none_or(|plain| reach(*block) < reach(plain));
    let wider = narrowest(&|block| {
        !is_made_up(block) && blocks[*block].media.is_none() && plain.is_some_and(|plain| reach(*block) > reach(plain))
    });
    let under_query =
        narrowest(&|block| blocks[*block].media.is_some() && plain.is_none_or(|plain| reach(*block) <= reach(plain)));
    [plain, narrowest(&is_made_up).filter(is_narrower), under_query, wider].into_iter().flatten().collect()
}

/// The price of making some settings together.
pub(super) fn price(bench: &Workbench, settings: &[Setting]) -> f32 {
    let of_one = |Setting { block, property, value }: &Setting| {
        let declared = bench.styles.declared(*block);
        match bench.styles.blocks[*block].origin {
            _ if value.is_none() || declarations::value_of(declared, property).is_some() => CHANGED,
            Origin::NewRule if declared.is_empty() => NEW_RULE,
            _ => ADDED,
        }
    };
    settings.iter().map(of_one).fold(0.0, f32::max) + 0.1 * CHANGED * (settings.len() - 1) as f32
}

/// No scope, and then each to which some settings can be limited.
pub(super) fn scopes<'a>(
    bench: &'a Workbench,
    settings: &[Setting],
) -> impl Iterator<Item = Option<&'a Scope>> + use<'a> {
    let is_scopable = |scope: &&Scope| {
        settings.iter().all(|Setting { block, value, .. }| {
            let Block { origin, media, selector, .. } = &bench.styles.blocks[*block];
            let is_rule = matches!(origin, Origin::Rule | Origin::NewRule) && !selector.contains('&');
            value.is_some()
                && media.is_none()
                && if scope.variant.is_some() { matches!(origin, Origin::Utilities(_)) } else { is_rule }
        })
    };
    std::iter::once(None).chain(Vec::from_iter(bench.scopes.iter().filter(is_scopable).map(Some)))
}

/// The same settings, in blocks that hold only within a scope.
pub(super) fn limited(bench: &mut Workbench, settings: &[Setting], scope: Option<&Scope>) -> Result<Vec<Setting>> {
    let Some(scope) = scope else { return Ok(settings.into()) };
    let mut limited = Vec::new();
    for setting in settings {
        let plain = bench.styles.blocks[setting.block].clone();
        let is_it = |block: &Block| {
            block.selector == plain.selector && block.media.as_ref() == Some(&scope.query) && block.is_open
        };
        let block = bench.styles.blocks.iter().rposition(is_it).unwrap_or(bench.styles.blocks.len());
        if block == bench.styles.blocks.len() {
            let made = match (plain.origin.clone(), scope.variant) {
                (Origin::Utilities(own), Some(variant)) => utility_block(
                    plain,
                    Utilities { variant: Variant { is_for_children: own.variant.is_for_children, ..variant }, ..own },
                ),
                _ => new_rule(bench, plain.selector, Some(scope.query.clone())),
            };
            bench.add_blocks(vec![made])?;
        }
        limited.push(Setting { block, ..setting.clone() });
    }
    Ok(limited)
}
