//! Gives type, colour and paint their measured values, in the rule, variable or class that governs each.
//!
//! The browser says which elements an edit reaches, so that one edit mends many and spoils none.

use std::collections::{BTreeMap, HashSet};

use fidelis_core::css::properties::is_inherited;
use fidelis_core::css::{color, color_like, hex, pixels, shown_value};
use fidelis_core::error::Result;
use fidelis_core::layout::Tree;
use serde_json::json;

use super::owners;
use super::source::{Origin, Setting, Styles, declarations, value};
use super::wishes::{self, TEXT_PROPERTIES, Wish};
use super::workbench::{Effects, Scope, Workbench, passes};

const WATCHED: &str = "styles";
/// How much more it counts to spoil a value that is right, and one in a view that passed at the start.
const SPOILING: (f32, f32) = (1.5, 4.0);
/// A value was measured, so its edit is worth more than one that was solved for. Prices count for this much.
const PRICE_SHARE: f32 = 0.4;
/// What counts of an edit's effect on another property, such as a line height that grows with the size. That has its own turn.
const SIDE_EFFECT: f32 = 0.25;
/// An edit to a wide rule may call for others to narrow ones.
const PASSES: usize = 3;

/// A wish in a view, with its computed values: the one that it has, and the one that it should have.
struct Watched {
    wish: Wish,
    now: String,
    wanted: String,
}

impl Watched {
    fn loss(&self, value: &str) -> f32 {
        self.wish.weight * wishes::error(&self.wish.computed, value, &self.wanted)
    }
}

/// The wishes that have been granted, by element, property and value. One that comes up again was granted in vain.
pub(super) type Granted = HashSet<(String, String, String)>;

/// Grants the wishes for some properties. Says whether it changed anything.
pub(super) fn restyle(bench: &mut Workbench, granted: &mut Granted, is_wanted: impl Fn(&str) -> bool) -> Result<bool> {
    let mut all = Vec::from_iter(bench.views.iter().map(|view| wishes::find(&view.now)));
    let before = std::mem::take(granted);
    for (view, wishes) in bench.views.iter().zip(&mut all) {
        let key = |wish: &Wish| {
            Some((view.layout().elements[wish.element].selector.clone(), wish.property.clone(), wish.value.clone()?))
        };
        wishes.retain(|wish| is_wanted(&wish.property) && key(wish).is_none_or(|key| !before.contains(&key)));
        granted.extend(wishes.iter().filter_map(key));
        let spoiling = if passes(&view.kept.measured) { SPOILING.1 } else { SPOILING.0 };
        wishes.iter_mut().filter(|wish| wish.value.is_none()).for_each(|wish| wish.weight *= spoiling);
    }
    granted.extend(before);
    let mut properties =
        Vec::from_iter(all.iter().flatten().filter(|wish| wish.value.is_some()).map(|wish| wish.computed.clone()));
    properties
        .sort_by_key(|name| (TEXT_PROPERTIES.iter().position(|own| own == name).unwrap_or(usize::MAX), name.clone()));
    properties.dedup();
    let (edits, earlier) = (bench.styles.edits.clone(), bench.changes());
    let mut watched = watch(bench, all, &properties)?;
    for property in &properties {
        for _ in 0..PASSES {
            if !grant(bench, &mut watched, property)? {
                break;
            }
        }
    }
    for change in bench.changes().into_iter().filter(|it| !earlier.contains(it)) {
        // A later edit to a wider rule may have done its work too.
        let without = bench.without(&[&change]);
        let effects = bench.attempt::<String>(WATCHED, std::slice::from_ref(&without))?;
        if effects.first().is_some_and(|effects| effects.iter().all(Vec::is_empty)) {
            bench.apply(without)?;
        }
    }
    Ok(bench.styles.edits != edits)
}

fn watch(bench: &mut Workbench, mut all: Vec<Vec<Wish>>, properties: &[String]) -> Result<Vec<Vec<Watched>>> {
    all.iter_mut().for_each(|wishes| wishes.retain(|wish| properties.contains(&wish.computed)));
    let now: Vec<Vec<String>> = bench.call_all("watchStyles", |view| {
        json!([Vec::from_iter(all[view].iter().map(|wish| (wish.element, &wish.computed)))])
    })?;
    let declaration =
        |wish: &Wish| Some((format!("{}:{}", wish.property, wish.value.as_ref()?), wish.computed.clone()));
    let wanted: Vec<Vec<String>> =
        bench.call_all("compute", |view| json!([Vec::from_iter(all[view].iter().filter_map(declaration))]))?;
    let of_view = |((wishes, now), wanted): ((Vec<Wish>, Vec<String>), Vec<String>)| {
        let mut wanted = wanted.into_iter();
        let watched = |(wish, now): (Wish, String)| Watched {
            wanted: wish.value.as_ref().and_then(|_| wanted.next()).unwrap_or(now.clone()),
            wish,
            now,
        };
        wishes.into_iter().zip(now).map(watched).collect()
    };
    Ok(all.into_iter().zip(now).zip(wanted).map(of_view).collect())
}

/// Makes the edits that gain for one property, the best first. Says whether there was any.
fn grant(bench: &mut Workbench, watched: &mut [Vec<Watched>], property: &str) -> Result<bool> {
    let proposals = proposals(bench, watched, property);
    let effects = bench.attempt_settings::<String>(WATCHED, &proposals)?;
    let mut queue = Vec::from_iter(
        proposals
            .into_iter()
            .zip(effects)
            .map(|(settings, effects)| (merit(bench, watched, property, &settings, &effects).0, settings)),
    );
    queue.retain(|(merit, _)| *merit > 0.0);
    queue.reverse();
    queue.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut has_changed = false;
    while let Some((_, settings)) = queue.pop() {
        let Some(effects) = bench.attempt_settings::<String>(WATCHED, [&settings])?.pop() else { break };
        let (now, scope) = merit(bench, watched, property, &settings, &effects);
        if now > 0.0 && queue.last().is_some_and(|next| now < next.0) {
            queue.insert(queue.partition_point(|other| other.0 < now), (now, settings));
        } else if now > 0.0 {
            let settings = owners::limited(bench, &settings, scope.as_ref())?;
            bench.apply_settings(&settings)?;
            for (watched, values) in
                watched.iter_mut().zip(bench.call_all::<Vec<String>>("read", |_| json!([WATCHED]))?)
            {
                watched.iter_mut().zip(values).for_each(|(own, value)| own.now = value);
            }
            has_changed = true;
        }
    }
    Ok(has_changed)
}

/// What some settings gain beyond their price, in the scope in which that is most.
fn merit(
    bench: &Workbench,
    watched: &[Vec<Watched>],
    property: &str,
    settings: &[Setting],
    effects: &Effects<String>,
) -> (f32, Option<Scope>) {
    let gain_in = |(watched, changes): (&Vec<Watched>, &Vec<(usize, String)>)| {
        let gain = |(index, value): &(usize, String)| {
            let own = &watched[*index];
            (own.loss(&own.now) - own.loss(value)) * if own.wish.computed == property { 1.0 } else { SIDE_EFFECT }
        };
        changes.iter().map(gain).sum::<f32>()
    };
    let (gains, price) = (Vec::from_iter(watched.iter().zip(effects).map(gain_in)), owners::price(bench, settings));
    let in_scope = |scope: Option<&Scope>| {
        let gain: f32 =
            (0..gains.len()).filter(|&view| scope.is_none_or(|scope| scope.holds[view])).map(|view| gains[view]).sum();
        // Sizes often depend on the width, and little else does.
        let rarity = if matches!(&*settings[0].property, "font-size" | "line-height") { 1.0 } else { 4.0 };
        (gain - PRICE_SHARE * price - scope.map_or(0.0, |scope| rarity * scope.price), scope.cloned())
    };
    owners::scopes(bench, settings)
        .map(in_scope)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .unwrap_or_default()
}

/// The edits that could grant the open wishes for a property.
fn proposals(bench: &Workbench, watched: &[Vec<Watched>], computed: &str) -> Vec<Vec<Setting>> {
    let (mut all, styles) = (Vec::new(), &bench.styles);
    for (view, watched) in watched.iter().enumerate() {
        let tree = Tree::new(bench.views[view].layout());
        let mut alike = BTreeMap::<(&str, &str), Vec<&Watched>>::new();
        for own in watched.iter().filter(|own| own.wish.computed == computed && own.loss(&own.now) > 0.0) {
            alike.entry((&own.wish.property, own.wish.value.as_ref().unwrap_or(&own.wanted))).or_default().push(own);
        }
        for ((property, wanted), group) in alike {
            let depth = if is_inherited(property) || property == "text-decoration-line" { usize::MAX } else { 1 };
            for own in &group {
                for block in
                    tree.lineage(own.wish.element).take(depth).flat_map(|outer| owners::open_blocks(bench, view, outer))
                {
                    all.extend(
                        declarations::value_of(styles.declared(block), property)
                            .into_iter()
                            .flat_map(|old| rewritten(styles, block, own, old, wanted)),
                    );
                }
            }
            let common =
                tree.common_ancestor(group.iter().map(|own| own.wish.element)).filter(|_| depth > 1 && group.len() > 1);
            let parents = group.iter().filter_map(|own| tree.element(own.wish.element).parent).filter(|_| depth > 1);
            for element in group.iter().map(|own| own.wish.element).chain(parents).chain(common) {
                let lacking = owners::own_blocks(bench, view, element)
                    .into_iter()
                    .filter(|&block| declarations::value_of(styles.declared(block), property).is_none());
                all.extend(lacking.map(|block| added(styles, block, property, wanted)));
            }
        }
    }
    let mut seen = HashSet::new();
    all.retain(|setting| seen.insert(setting.clone()));
    all.into_iter().map(|setting| as_written(styles, setting)).collect()
}

/// Utility classes set the parts of a border apart.
fn as_written(styles: &Styles, setting: Setting) -> Vec<Setting> {
    let (Setting { block, property, value }, is_utility) =
        (&setting, matches!(styles.blocks[setting.block].origin, Origin::Utilities(_)));
    match value.as_deref().and_then(|value| value.split_once(" solid ")).filter(|_| is_utility) {
        Some((width, color)) => {
            vec![Setting::new(*block, &format!("{property}-width"), width), Setting::new(*block, "border-color", color)]
        }
        None => vec![setting],
    }
}

/// The variable that has a colour.
fn named_color(styles: &Styles, wanted: &str) -> Option<String> {
    let own = styles.variables().filter(|(block, _)| styles.blocks[*block].is_open);
    own.filter(|_| color(wanted).is_some())
        .find(|(_, own)| wishes::error("color", &own.value, wanted) == 0.0)
        .map(|(_, own)| format!("var({})", own.name))
}

fn added(styles: &Styles, block: usize, property: &str, wanted: &str) -> Setting {
    let is_utility = matches!(styles.blocks[block].origin, Origin::Utilities(_));
    let property = if property == "text-decoration-line" && !is_utility { "text-decoration" } else { property };
    Setting::new(block, property, named_color(styles, wanted).unwrap_or_else(|| shown_value(wanted)))
}

/// The ways to change a value that is written: where it stands, and where its variable is defined.
fn rewritten(styles: &Styles, block: usize, own: &Watched, old: &str, wanted: &str) -> Vec<Setting> {
    let (property, name) = (
        &own.wish.property,
        value::variable(old).filter(|_| !matches!(styles.blocks[block].origin, Origin::Utilities(_))),
    );
    let revalued = |old: &str| match (
        value::number(old),
        pixels(&own.now).filter(|now| *now != 0.0).zip(pixels(wanted)),
        color(wanted),
    ) {
        (Some(number), Some((now, wanted)), _)
            if number.unit != "px" && number.value != 0.0 && property != "border-radius" =>
        {
            value::format_number(value::rounded(number.value * wanted / now, &number.unit, 0.003), &number.unit)
        }
        (.., Some((rgb, 255))) => color_like(old, rgb),
        _ if property == "background" || property == "box-shadow" => {
            value::colors(wanted).into_iter().rev().fold(wanted.into(), |text: String, range| {
                color(&text[range.clone()]).filter(|(_, alpha)| *alpha == 255).map_or(text.clone(), |(rgb, _)| {
                    value::replaced(
                        &text,
                        range,
                        &value::colors(old).first().map_or(hex(rgb), |own| color_like(&old[own.clone()], rgb)),
                    )
                })
            })
        }
        _ => shown_value(wanted),
    };
    let definitions = name.into_iter().flat_map(|name| styles.definitions(name));
    let mut settings = Vec::from_iter(
        definitions
            .filter(|(_, own)| value::variable(&own.value).is_none())
            .map(|(block, own)| Setting::new(block, &own.name, revalued(&own.value))),
    );
    let defined =
        name.and_then(|name| styles.variables().find(|(_, own)| own.name == name)).map(|(_, own)| revalued(&own.value));
    let named = defined
        .as_ref()
        .and_then(|value| styles.variables().find(|(_, own)| own.value == *value))
        .map(|(_, own)| format!("var({})", own.name));
    let own = Setting::new(
        block,
        property,
        named.clone().or_else(|| named_color(styles, wanted)).or(defined).unwrap_or_else(|| revalued(old)),
    );
    // Of two edits that gain the same, the first is made.
    settings.insert(if named.is_some() { 0 } else { settings.len() }, own);
    settings
}
