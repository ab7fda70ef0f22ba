//! Solves for all lengths together. Layout is nearly linear in them, so one nudge of each shows how every link moves.

use std::collections::{BTreeMap, HashSet};

use fidelis_core::error::Result;
use fidelis_core::layout::Tree;

use super::knobs::{self, Knob};
use super::links::{Link, LinkKind};
use super::owners;
use super::solver::{Move, System};
use super::source::{Edits, Setting, declarations};
use super::targets::Targets;
use super::workbench::{Effects, Scope, Workbench};

/// A link that moves by more than this many nudges has jumped, as at a line break.
const MAX_SLOPE: f32 = 12.0;
/// The part of the trials that are left which one set of nudges may use.
const SHARE: f32 = 0.6;

/// What it costs to change one of two equal sides across the page, which authors seldom mean.
const LOPSIDED: f32 = 3.0;
/// Knobs that one declaration or class changes together.
const TOGETHER: [&[&str]; 8] = [
    &["padding-top", "padding-right", "padding-bottom", "padding-left"],
    &["margin-top", "margin-right", "margin-bottom", "margin-left"],
    &["padding-top", "padding-bottom"],
    &["padding-left", "padding-right"],
    &["margin-top", "margin-bottom"],
    &["margin-left", "margin-right"],
    &["row-gap", "column-gap"],
    &["width", "height"],
];

/// A knob, with how each view's links change for each unit of it.
type Column = (Knob, Effects<f32>);

/// Makes one plan and applies what holds of it. With `adds`, declarations may be added. Says whether it changed anything.
pub(super) fn solve(bench: &mut Workbench, targets: &mut Targets, adds: bool) -> Result<bool> {
    let knobs = suspected(bench, targets, adds);
    let columns = nudged(bench, targets, knobs)?;
    let plan = plan(bench, targets, &columns, adds, |system| system.solve());
    let mut steps = Vec::new();
    for (settings, scope) in plan {
        steps.push(owners::limited(bench, &settings, scope.as_ref())?);
    }
    let base: Edits =
        steps.iter().flatten().map(|setting| (setting.block, bench.styles.declared(setting.block).to_vec())).collect();
    let (prices, loss) = (Vec::from_iter(steps.iter().map(|settings| owners::price(bench, settings))), targets.loss());
    if steps.is_empty() {
        return Ok(false);
    }
    bench.apply_settings(&steps.concat())?;
    targets.update(bench)?;
    // Where the page is not linear, some moves do nothing or do harm.
    for index in (0..steps.len()).rev() {
        let own = std::mem::take(&mut steps[index]);
        let mut without = bench.styles.with_on(base.clone(), &steps.concat());
        without.retain(|block, _| own.iter().any(|setting| setting.block == *block));
        if targets.is_dispensable(bench, &without, prices[index])? {
            bench.apply(without)?;
            targets.update(bench)?;
        } else {
            steps[index] = own;
        }
    }
    if targets.loss() >= loss {
        bench.apply(base)?;
        return targets.update(bench).map(|()| false);
    }
    Ok(true)
}

/// The lengths that would each do most by itself.
pub(super) fn singles(bench: &mut Workbench, targets: &Targets) -> Result<Vec<Vec<Setting>>> {
    const COUNT: usize = 40;
    let columns = nudged(bench, targets, suspected(bench, targets, true))?;
    let all = plan(bench, targets, &columns, true, |system| system.singles(COUNT));
    Ok(all.into_iter().filter(|(_, scope)| scope.is_none()).map(|(settings, _)| settings).collect())
}

fn is_solved(link: &Link, adds: bool) -> bool {
    link.kind == LinkKind::Length || link.kind == LinkKind::Nested && !adds
}

/// The knobs around the wrong links, from the worst.
fn suspected(bench: &Workbench, targets: &Targets, adds: bool) -> Vec<Knob> {
    let trees = Vec::from_iter(bench.views.iter().map(|view| Tree::new(view.layout())));
    let (mut seen, mut all) = (HashSet::new(), Vec::new());
    for suspect in targets.suspects(bench, |link| is_solved(link, adds)) {
        let of_axis =
            |axis: usize| knobs::of_element(bench, suspect.view, &trees[suspect.view], suspect.element, axis, adds);
        let axis = targets.views[suspect.view].links[suspect.link].axis;
        let is_new = |knob: &Knob| {
            seen.insert((knob.block, knob.property.clone(), knob.number.range.start, knob.number.unit.clone()))
        };
        all.extend(of_axis(axis).into_iter().filter(is_new));
    }
    all.sort_by_key(|knob| knob.is_new);
    all.truncate((SHARE * bench.trials_left as f32) as usize);
    all
}

/// What each knob moves. A limit that does nothing when it is raised is lowered, as is a knob that jumps.
fn nudged(bench: &mut Workbench, targets: &Targets, mut knobs: Vec<Knob>) -> Result<Vec<Column>> {
    let mut columns = Vec::new();
    for sign in [1.0, -1.0] {
        let trials = Vec::from_iter(knobs.iter().map(|knob| vec![knob.setting(&bench.styles, sign * knob.nudge())]));
        let effects = targets.attempt(bench, &trials)?;
        for (knob, effects) in std::mem::take(&mut knobs).into_iter().zip(effects) {
            let changes =
                Vec::from_iter(targets.views.iter().zip(&effects).map(|(view, lengths)| view.changes(lengths)));
            let moved = || {
                targets
                    .views
                    .iter()
                    .zip(&changes)
                    .flat_map(|(view, changes)| changes.iter().map(|&(link, by)| (&view.links[link], by)))
            };
            let has_jumped = moved()
                .any(|(link, by): (&Link, f32)| by.abs() > MAX_SLOPE * if is_solved(link, false) { 2.0 } else { 1.0 });
            let is_limit = knob.property.starts_with("max-") || knob.property.starts_with("min-");
            if sign > 0.0 && (has_jumped || is_limit && moved().next().is_none()) && knob.number.value >= knob.nudge() {
                knobs.push(knob);
            } else {
                let slopes = |changes: &Vec<(usize, f32)>| {
                    // What has jumped says nothing about small steps.
                    let is_smooth = changes.iter().all(|(_, by)| by.abs() <= 2.0 * MAX_SLOPE) || !has_jumped;
                    changes
                        .iter()
                        .filter(|(_, by)| is_smooth && by.abs() > 0.03)
                        .map(|&(link, by)| (link, by / (sign * knob.nudge())))
                        .collect()
                };
                let column = changes.iter().map(slopes).collect();
                columns.push((knob, column));
            }
        }
    }
    Ok(columns)
}

/// Each column alone, and those that are changed together.
fn groups(columns: &[Column]) -> Vec<Vec<usize>> {
    let mut groups = Vec::from_iter((0..columns.len()).map(|index| vec![index]));
    for (names, (first, (knob, _))) in
        TOGETHER.iter().flat_map(|names| columns.iter().enumerate().map(move |own| (names, own)))
    {
        let like = |name: &&str| {
            let is_like = |other: &Knob| {
                (other.block, &other.number.unit, other.number.value)
                    == (knob.block, &knob.number.unit, knob.number.value)
            };
            columns.iter().position(|(other, _)| other.property == *name && is_like(other))
        };
        if knob.property == names[0] {
            groups.extend(names.iter().map(like).collect::<Option<Vec<usize>>>().filter(|group| group[0] == first));
        }
    }
    groups
}

/// The settings and the scope of each move that is chosen.
fn plan(
    bench: &Workbench,
    targets: &Targets,
    columns: &[Column],
    adds: bool,
    choose: fn(System) -> Vec<(usize, f32)>,
) -> Vec<(Vec<Setting>, Option<Scope>)> {
    let starts = Vec::from_iter(
        targets.views.iter().scan(0, |start, view| Some(std::mem::replace(start, *start + view.links.len()))),
    );
    let settings = |group: &[usize], amount: f32| {
        Vec::from_iter(group.iter().map(|&index| columns[index].0.setting(&bench.styles, amount)))
    };
    let (mut moves, mut meanings) = (Vec::new(), Vec::new());
    for group in groups(columns) {
        let (knob, nudged) = (&columns[group[0]].0, settings(&group, columns[group[0]].0.nudge()));
        // To part the sides of a shorthand makes it longer.
        let growth: usize = bench
            .styles
            .with(&nudged)
            .iter()
            .map(|(&block, after)| {
                let words = |all: &[declarations::Declared]| {
                    all.iter().map(|it| it.value.split_whitespace().count()).sum::<usize>()
                };
                words(after).saturating_sub(words(bench.styles.declared(block)))
            })
            .sum();
        let price = owners::price(bench, &nudged)
            + if knob.is_new { 0.0 } else { 0.1 * growth as f32 }
            + if knob.number.value == 0.0 && !knob.is_new { 0.2 } else { 0.0 };
        let has_mirror =
            |names: &&[&str]| names.len() == 2 && names[0].ends_with("left") && names.contains(&&*knob.property);
        let mirror = TOGETHER
            .iter()
            .copied()
            .find(has_mirror)
            .and_then(|names| names.iter().find(|name| **name != knob.property));
        let written = |name: &str| declarations::value_of(bench.styles.declared(knob.block), name);
        let is_lopsided = group.len() == 1
            && mirror.is_some_and(|mirror| {
                written(mirror) == written(&knob.property)
                    && (knob.number.value != 0.0 || knob.property == "padding-right")
            });
        let price = price + if is_lopsided { LOPSIDED } else { 0.0 };
        let moves_wrong = |&index: &usize| {
            targets
                .views
                .iter()
                .zip(&columns[index].1)
                .any(|(view, own)| own.iter().any(|(link, _)| view.links[*link].is_wrong()))
        };
        for scope in owners::scopes(bench, &nudged).filter(|_| group.iter().any(moves_wrong)) {
            let (mut links, mut places) = (Vec::new(), Vec::new());
            for (view, own) in
                targets.views.iter().enumerate().filter(|(view, _)| scope.is_none_or(|scope| scope.holds[*view]))
            {
                let mut slopes = BTreeMap::<usize, f32>::new();
                group
                    .iter()
                    .flat_map(|&index| &columns[index].1[view])
                    .for_each(|&(link, slope)| *slopes.entry(link).or_default() += slope);
                slopes.retain(|&link, _| is_solved(&own.links[link], adds) || !own.links[link].is_wrong());
                let sums = own.summed(slopes.clone()).into_iter().enumerate().filter(|(_, slope)| slope.abs() > 1e-3);
                places.extend(sums.map(|(link, slope)| (starts[view] + link, slope)));
                links.extend(slopes.into_iter().map(|(link, slope)| (starts[view] + link, slope)));
            }
            let price = price + scope.map_or(0.0, |scope| scope.price);
            let amounts = Box::new(move |wanted| {
                knob.amounts(wanted, !adds).into_iter().map(|(amount, odd)| (amount, price + odd)).collect()
            });
            // Two numbers of one value, or two units for one property, cannot be set apart.
            let same = |index: usize| {
                columns.iter().position(|(other, _)| {
                    (other.block, &other.property) == (columns[index].0.block, &columns[index].0.property)
                })
            };
            moves.push(Move { knobs: group.iter().filter_map(|&index| same(index)).collect(), links, places, amounts });
            meanings.push((group.clone(), scope));
        }
    }
    let links = Vec::from_iter(targets.views.iter().flat_map(|view| &view.links).map(Link::equation));
    let made = choose(System::new(links, targets.views.iter().flat_map(|view| view.places()).collect(), &moves));
    made.into_iter().map(|(index, amount)| (settings(&meanings[index].0, amount), meanings[index].1.cloned())).collect()
}
