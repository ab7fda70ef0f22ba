//! Tries whole arrangements: directions, columns, wrapping and alignment, and widths at which lines break rightly.

use std::collections::{HashMap, HashSet};

use fidelis_core::css::properties::{self, Effect, PROPERTIES};
use fidelis_core::css::px;
use fidelis_core::difference::arrangement;
use fidelis_core::difference::placement::ACROSS;
use fidelis_core::error::Result;
use fidelis_core::layout::Tree;

use super::links::{Link, LinkKind};
use super::source::{self, Origin, Setting, declarations};
use super::targets::{Outcome, Suspect, Targets};
use super::workbench::{Scope, Workbench};
use super::{keywords, knobs, owners};

/// What a keyword costs beyond its declaration, since it changes more than was measured.
const KEYWORD_PRICE: f32 = 1.5;
/// What it is worth that a thing comes into the right row.
const ARRANGED: f32 = 3.0;
/// A keyword may lose this part of what it gains.
const MAX_HARM: f32 = 0.4;
/// The part of the trials that are left which one search may use.
const SHARE: f32 = 0.5;
/// Properties whose computed value is what the layout made of them.
const USED_VALUES: [&str; 7] = ["width", "height", "top", "right", "bottom", "left", "grid-template-columns"];
/// A wider margin at the side is mostly `auto`.
const MAX_SIDE_MARGIN: f32 = 64.0;

/// The width of the longest label of a button or a badge, in pixels.
const MAX_LABEL: f32 = 240.0;

/// What is tried.
#[derive(Clone, Copy)]
pub(super) enum Ideas {
    /// The values that the reference is known to have, and labels that it shows on one line.
    Known,
    /// The number of columns that it shows.
    Columns,
    /// Much larger or smaller values for the widths that are written.
    Sizes,
    Guesses,
}

#[derive(Clone)]
struct Proposal {
    settings: Vec<Setting>,
    /// Beyond that of its declarations.
    price: f32,
}

/// Tries what could mend the wanted links, and keeps each that does. Says whether it kept any.
pub(super) fn rearrange(
    bench: &mut Workbench,
    targets: &mut Targets,
    ideas: Ideas,
    is_wanted: impl Fn(&Link) -> bool,
) -> Result<bool> {
    let suspects = targets.suspects(bench, is_wanted);
    let mut proposals = match ideas {
        Ideas::Known => [known_values(bench, &suspects, false), unwrapped(bench, targets, &suspects)].concat(),
        Ideas::Columns => columns(bench, true),
        Ideas::Sizes => [line_widths(bench, targets, &suspects, false), scaled_widths(bench, &suspects)].concat(),
        Ideas::Guesses => {
            [line_widths(bench, targets, &suspects, true), guessed(bench, targets, &suspects), columns(bench, false)]
                .concat()
        }
    };
    let mut seen = HashSet::new();
    proposals.retain(|proposal| seen.insert(proposal.settings.clone()));
    proposals.truncate((SHARE * bench.trials_left as f32) as usize);
    let effects = targets.attempt(bench, proposals.iter().map(|proposal| &proposal.settings))?;
    let mut ranked: Vec<(f32, Proposal, Option<Scope>)> = Vec::new();
    for (proposal, effects) in proposals.iter().zip(&effects) {
        let price = proposal.price + owners::price(bench, &proposal.settings);
        let merits = owners::scopes(bench, &proposal.settings)
            .map(|scope| (proposal.merit(targets.outcome(effects, scope), price, scope), scope));
        let best =
            merits.reduce(|best, next| if next.0 > best.0 { next } else { best }).filter(|(merit, _)| *merit > 0.0);
        ranked.extend(best.map(|(merit, scope)| (merit, Proposal { price, ..proposal.clone() }, scope.cloned())));
    }
    // What one edit gains is lost to its rivals, so the best is tried again before it is kept.
    let mut has_kept = false;
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut queue = Vec::from_iter(ranked.into_iter().rev());
    while let Some((_, proposal, scope)) = queue.pop() {
        let plain = targets.attempt(bench, [&proposal.settings])?;
        let now = plain.first().map_or(0.0, |effects| {
            proposal.merit(targets.outcome(effects, scope.as_ref()), proposal.price, scope.as_ref())
        });
        if now > 0.0 && has_kept && queue.last().is_some_and(|next| now < 0.9 * next.0) {
            queue.insert(queue.partition_point(|other| other.0 < now), (now, proposal, scope));
        } else if now > 0.0 {
            let settings = owners::limited(bench, &proposal.settings, scope.as_ref())?;
            bench.apply_settings(&settings)?;
            targets.update(bench)?;
            has_kept = true;
        }
    }
    Ok(has_kept)
}

/// All that could be tried for the wrong links, each with its price beyond that of its declarations.
pub(super) fn singles(bench: &Workbench, targets: &Targets) -> Vec<(Vec<Setting>, f32)> {
    let suspects = targets.suspects(bench, |_| true);
    let all = [
        known_values(bench, &suspects, true),
        columns(bench, true),
        unwrapped(bench, targets, &suspects),
        line_widths(bench, targets, &suspects, false),
        scaled_widths(bench, &suspects),
        guessed(bench, targets, &suspects),
    ];
    all.into_iter().flatten().map(|proposal| (proposal.settings, proposal.price)).collect()
}

impl Proposal {
    fn merit(&self, outcome: Outcome, price: f32, scope: Option<&Scope>) -> f32 {
        let reorders = matches!(&*self.settings[0].property, "flex-direction" | "order" | "grid-template-columns");
        let is_true = match outcome.arranged {
            0.0 => outcome.mends && !reorders && outcome.lost <= MAX_HARM * outcome.gained,
            _ => outcome.lost <= outcome.gained,
        };
        if is_true {
            ARRANGED * outcome.arranged + outcome.gained - outcome.lost - price - scope.map_or(0.0, |scope| scope.price)
        } else {
            0.0
        }
    }
}

/// The ways to give an element some declarations: in each block that has the first of them, and in its own.
fn in_blocks(bench: &Workbench, view: usize, element: usize, all: &[(&str, &str)], price: f32) -> Vec<Proposal> {
    let has_it = |&block: &usize| {
        declarations::value_of(bench.styles.declared(block), all[0].0).is_some()
            && !bench.styles.blocks[block].selector.starts_with('*')
    };
    let blocks = owners::open_blocks(bench, view, element)
        .filter(has_it)
        .chain(owners::own_blocks(bench, view, element).into_iter().take(3));
    blocks
        .map(|block| Proposal {
            settings: all.iter().map(|(name, value)| Setting::new(block, name, *value)).collect(),
            price,
        })
        .collect()
}

/// The reference's own values, where both pages have about the same markup. A length that is written is better solved for in
/// its own unit, so it is dearer, and listed only `with_written`.
fn known_values(bench: &Workbench, suspects: &[Suspect], with_written: bool) -> Vec<Proposal> {
    let partners = |view: &super::workbench::OpenView| {
        let pairs =
            view.now.sides[0].layout.as_ref().map(|reference| source::shared_elements(reference, view.layout()));
        pairs.into_iter().flatten().map(|(partner, own)| (own, partner)).collect::<HashMap<usize, usize>>()
    };
    let (partners, mut proposals) = (Vec::from_iter(bench.views.iter().map(partners)), Vec::new());
    for &Suspect { view, element, .. } in suspects {
        let Some((reference, &partner)) =
            bench.views[view].now.sides[0].layout.as_ref().zip(partners[view].get(&element))
        else {
            continue;
        };
        let (expected, actual) = (&reference.elements[partner], &bench.views[view].layout().elements[element]);
        let differs = |name: &&str| {
            expected.style(name) != actual.style(name)
                && !USED_VALUES.contains(name)
                && (*name, expected.style(name)) != ("display", "none")
                && !(matches!(*name, "margin-left" | "margin-right") && expected.length(name) > MAX_SIDE_MARGIN)
        };
        let moving = PROPERTIES
            .iter()
            .filter(|own| !matches!(own.effect, Effect::Paint | Effect::Type) && !own.name.starts_with("border"));
        let all = Vec::from_iter(moving.map(|own| own.name).filter(differs).map(|name| (name, expected.style(name))));
        let margins = [expected, actual].map(|it| ["margin-left", "margin-right"].map(|name| it.length(name)));
        if margins[0][0] > 0.0
            && (margins[0][0] - margins[0][1]).abs() < 1.0
            && (margins[1][0] - margins[1][1]).abs() >= 1.0
        {
            let centring = [("margin-left", "auto"), ("margin-right", "auto")];
            let ways = [&centring[..1], &centring[1..], &centring[..]].into_iter();
            proposals.extend(ways.flat_map(|all| in_blocks(bench, view, element, all, 0.0)));
        }
        let is_keyword = |&(_, value): &(&str, &str)| !value.ends_with("px");
        let of_family = |family: &str| Vec::from_iter(all.iter().copied().filter(|(name, _)| name.starts_with(family)));
        let families = ["margin", "padding"].map(of_family).into_iter().filter(|family| family.len() > 1);
        for own in all.iter().map(|own| vec![*own]).chain(families) {
            let depth = if properties::is_inherited(own[0].0) { usize::MAX } else { 1 };
            let mut lineage =
                std::iter::successors(Some(element), |&inner| bench.views[view].layout().elements[inner].parent)
                    .take(depth);
            let is_written = |block: usize| {
                declarations::value_of(bench.styles.declared(block), own[0].0)
                    .is_some_and(|text| !matches!(text, "0" | "0px"))
            };
            if is_keyword(&own[0]) || !lineage.any(|outer| owners::open_blocks(bench, view, outer).any(is_written)) {
                proposals.extend(in_blocks(bench, view, element, &own, 0.0));
                // A keyword that many elements lack belongs in a rule that they share, however many selectors it has.
                let shared = owners::open_blocks(bench, view, element)
                    .filter(|&block| is_keyword(&own[0]) && bench.styles.blocks[block].selector.starts_with('.'));
                proposals.extend(
                    shared
                        .map(|block| Proposal { settings: vec![Setting::new(block, own[0].0, own[0].1)], price: 0.0 }),
                );
            } else if with_written {
                proposals.extend(in_blocks(bench, view, element, &own, KEYWORD_PRICE / 5.0));
            }
        }
    }
    proposals
}

/// The reference's number of columns: for the grids that there are, or else for new ones.
fn columns(bench: &Workbench, takes_grids: bool) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    for (view, own) in bench.views.iter().enumerate() {
        for found in own.now.with_evidence(|evidence| arrangement::compare(&evidence)) {
            let (count, element) = (found.columns(0), &own.layout().elements[found.element]);
            let tracks = format!("repeat({count}, minmax(0, 1fr))");
            let grid = [("grid-template-columns", tracks.as_str()), ("display", "grid")];
            let is_grid = element.style("display") == "grid";
            if is_grid == takes_grids {
                proposals.extend(in_blocks(
                    bench,
                    view,
                    found.element,
                    &grid[..2 - usize::from(is_grid)],
                    if is_grid { 0.0 } else { 3.0 * KEYWORD_PRICE },
                ));
            }
            // A grid that fits its columns to the room keeps doing so.
            let fitting = (element.content_width() + element.length("column-gap")) / (count as f32 + 0.5)
                - element.length("column-gap");
            for block in owners::open_blocks(bench, view, found.element) {
                let Some(text) = declarations::value_of(bench.styles.declared(block), grid[0].0)
                    .filter(|text| text.contains("auto-fi"))
                else {
                    continue;
                };
                let Some(least) = source::value::numbers(text).into_iter().find(|number| number.unit == "px") else {
                    continue;
                };
                let value = source::value::replaced(text, least.range, &px((fitting / 20.0).round() * 20.0));
                proposals.push(Proposal { settings: vec![Setting::new(block, grid[0].0, value)], price: 0.0 });
            }
        }
    }
    proposals
}

/// Keeps a label on one line, if the box that it is drawn in has room for that.
fn unwrapped(bench: &Workbench, targets: &Targets, suspects: &[Suspect]) -> Vec<Proposal> {
    let is_label = |&&Suspect { view, element, link }: &&Suspect| {
        let (link, own) = (&targets.views[view].links[link], &bench.views[view].layout().elements[element]);
        let is_cramped =
            |needed: f32| needed < MAX_LABEL.min(own.bounds.width) && own.lines.len() == 2 && own.paints_box();
        matches!(link.kind, LinkKind::Rewrapped(needed) if is_cramped(needed))
            && link.points[0].element == Some(element)
    };
    let proposals = |it: &Suspect| in_blocks(bench, it.view, it.element, &[("white-space", "nowrap")], 0.0);
    suspects.iter().filter(is_label).flat_map(proposals).collect()
}

/// Lengths that give a text which breaks otherwise the room that its lines need.
fn line_widths(bench: &Workbench, targets: &Targets, suspects: &[Suspect], adds: bool) -> Vec<Proposal> {
    let (trees, mut proposals) = (Vec::from_iter(bench.views.iter().map(|view| Tree::new(view.layout()))), Vec::new());
    for &Suspect { view, element, link } in suspects {
        let (link, tree) = (&targets.views[view].links[link], &trees[view]);
        let (LinkKind::Rewrapped(needed), Some(text), ACROSS) = (link.kind, link.points[0].element, link.axis) else {
            continue;
        };
        let (lack, own) = (needed + 2.0 - tree.element(tree.block(text)).content_width(), tree.element(element));
        let knobs =
            knobs::of_element(bench, view, tree, element, ACROSS, adds && lack < 0.0 && element == tree.block(text));
        for knob in knobs.iter().filter(|knob| knob.property.ends_with("width") || knob.property == "padding-right") {
            let scale = match (knob.property.as_str(), knob.number.unit.as_str()) {
                ("padding-right", _) => -1.0 / knob.unit_pixels,
                (_, "%") => knob.number.value / own.bounds.width.max(1.0),
                _ => 1.0 / knob.unit_pixels,
            };
            let round = |step: f32| ((own.bounds.width + lack) / step).ceil() * step - own.bounds.width;
            let nearest = |by: f32| {
                knob.amounts(by * scale, false)
                    .into_iter()
                    .min_by_key(|(amount, _)| ((amount - by * scale).abs() * 1e3) as u32)
            };
            let amounts = [round(20.0), round(10.0), lack + 2.0, lack + 12.0]
                .into_iter()
                .filter_map(nearest)
                .chain(knob.amounts(lack * scale, false).into_iter().take(2));
            proposals.extend(amounts.map(|(amount, oddness)| Proposal {
                settings: vec![knob.setting(&bench.styles, amount)],
                price: oddness,
            }));
        }
    }
    proposals
}

fn scaled_widths(bench: &Workbench, suspects: &[Suspect]) -> Vec<Proposal> {
    const FACTORS: [f32; 8] = [1.2, 1.0 / 1.2, 4.0 / 3.0, 0.75, 1.5, 1.0 / 1.5, 2.0, 0.5];
    let (trees, mut proposals) = (Vec::from_iter(bench.views.iter().map(|view| Tree::new(view.layout()))), Vec::new());
    for &Suspect { view, element, .. } in suspects {
        let knobs = knobs::of_element(bench, view, &trees[view], element, ACROSS, false);
        for knob in knobs.iter().filter(|knob| {
            knob.number.value > 0.0 && !knob.property.starts_with("margin") && !knob.property.starts_with("padding")
        }) {
            let near = |wanted: f32| {
                knob.amounts(wanted, false)
                    .into_iter()
                    .find(|(amount, _)| (amount - wanted).abs() <= 0.02 * knob.number.value)
            };
            let amounts = FACTORS.into_iter().filter_map(|factor| near((factor - 1.0) * knob.number.value));
            proposals.extend(
                amounts.map(|(amount, price)| Proposal { settings: vec![knob.setting(&bench.styles, amount)], price }),
            );
        }
    }
    proposals
}

/// Keywords, and taking out a declaration that arranges.
fn guessed(bench: &Workbench, targets: &Targets, suspects: &[Suspect]) -> Vec<Proposal> {
    let (trees, mut proposals) = (Vec::from_iter(bench.views.iter().map(|view| Tree::new(view.layout()))), Vec::new());
    for &Suspect { view, element, link } in suspects {
        let arranges = |name: &str| {
            properties::index(name).is_some() && properties::effect(name) == Effect::Both
                || matches!(name, "width" | "height" | "min-width" | "min-height")
        };
        for block in owners::open_blocks(bench, view, element)
            .filter(|&block| matches!(bench.styles.blocks[block].origin, Origin::Rule | Origin::Attribute))
        {
            let is_override = |name: &str| {
                bench.styles.blocks[block].media.is_some()
                    && properties::effect(name) != Effect::Paint
                    && properties::effect(name) != Effect::Type
            };
            let own = bench.styles.declared(block).iter().filter(|it| {
                (arranges(&it.name) || is_override(&it.name))
                    && !matches!(&*it.value, "none" | "nowrap")
                    && !it.name.starts_with(['b', 'l'])
            });
            proposals.extend(own.map(|it| Proposal {
                settings: vec![Setting { block, property: it.name.clone(), value: None }],
                price: KEYWORD_PRICE,
            }));
        }
        for (rank, all) in
            keywords::moving(&trees[view], element, targets.views[view].links[link].axis).iter().enumerate()
        {
            let price = KEYWORD_PRICE + 0.002 * rank as f32;
            proposals.extend(in_blocks(bench, view, element, all, price));
        }
    }
    proposals
}
