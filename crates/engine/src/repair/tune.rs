//! Searches for the best value of a knob.

use fidelis_core::error::Result;

use super::budget::Budget;
use super::propose::Knob;
use super::source::{Edit, Styles};
use super::targets::Targets;
use super::view::OpenView;

/// The most trials of a secant search, after the first.
const MAX_SECANTS: usize = 3;

/// The part of its first step that a secant search takes the other way, if that step broke a line.
const BACK_STEP: f32 = 0.25;

/// The most values at which the errors are extrapolated.
const MAX_ESTIMATES: usize = 24;

/// An error that changes by less than this in a trial does not depend on the knob, in pixels.
const MIN_RESPONSE: f32 = 0.05;

/// An error that is extrapolated to less than this agrees with an estimate, in pixels.
const AGREEMENT: f32 = 1.5;

/// How much more a rounder value may cost than the best, as a part of the gain.
const ROUNDNESS: f32 = 0.015;

/// The multiples of a knob's value that a sweep starts with, and how often it then halves the step around the best.
const SWEEP: [f32; 8] = [0.5, 0.7, 0.85, 1.15, 1.3, 1.5, 2.0, 0.0];
const HALVINGS: usize = 3;

/// The values that a sweep starts with for a knob at 0, in its steps.
const SWEEP_FROM_ZERO: [f32; 4] = [1.0, 2.0, 4.0, 8.0];

/// An edit, and the targets' errors with it.
pub(super) struct Tried {
    pub edit: Edit,
    pub errors: Vec<f32>,
    pub cost: f32,
}

pub(super) fn try_edit(view: &mut OpenView, styles: &Styles, edit: Edit, budget: &mut Budget) -> Result<Tried> {
    budget.spend(1);
    let errors = view.errors_with(styles, &edit)?;
    Ok(Tried { edit, cost: view.targets.cost_of(&errors), errors })
}

/// A secant search: from two trials, extrapolates every error in a straight line, and tries the value at which they cost
/// least. Most knobs are given up after the first trial. Gives the best value, and whether the knob moves anything at all.
pub(super) fn secant(
    view: &mut OpenView,
    styles: &Styles,
    knob: &Knob,
    budget: &mut Budget,
) -> Result<(Option<(f32, Tried)>, bool)> {
    // A limit that is raised past what its element needs does nothing.
    let mut step = if knob.names[0].starts_with("max-") || knob.unit == "%" && knob.value >= 90.0 {
        -knob.step()
    } else {
        knob.step()
    };
    let mut first = try_edit(view, styles, knob.edit(knob.value + step), budget)?;
    let has_effect = first.errors != view.targets.errors;
    // No straight line leads through a new line break. A smaller step the other way may make none.
    let back = -step * BACK_STEP;
    if Targets::shows_rewrap(&first.errors) && !view.targets.has_rewrapped() && knob.allows(knob.value + back) {
        (step, first) = (back, try_edit(view, styles, knob.edit(knob.value + back), budget)?);
    }
    let (mut base, mut last) = ((knob.value, view.targets.errors.clone()), (knob.value + step, first.errors));
    let (mut best, mut tried): (Option<Tried>, _) = (None, vec![knob.value]);
    for _ in 0..MAX_SECANTS {
        let least = best.as_ref().map_or(view.targets.cost, |best| best.cost);
        let Some((value, promised)) = extrapolate(&view.targets, knob, &base, &last) else { break };
        if promised > least - 0.02 * view.targets.cost.min(5.0) || tried.contains(&value) {
            break;
        }
        tried.push(value);
        let next = try_edit(view, styles, knob.edit(value), budget)?;
        let point = (value, next.errors.clone());
        if next.cost < least {
            (last, best) = (std::mem::replace(&mut base, point), Some(next));
        } else {
            last = point;
        }
    }
    Ok((best.map(|best| (base.0, best)), has_effect))
}

/// The roundest of the best values on the line through two trials, and the cost that it promises.
fn extrapolate(targets: &Targets, knob: &Knob, base: &(f32, Vec<f32>), other: &(f32, Vec<f32>)) -> Option<(f32, f32)> {
    let span = other.0 - base.0;
    let responses = base.1.iter().zip(&other.1).enumerate().filter(|(_, (a, b))| (*b - *a).abs() > MIN_RESPONSE);
    let lines: Vec<(usize, f32, f32)> =
        responses.map(|(index, (&error, &then))| (index, error, (then - error) / span)).collect();
    let cost = |change: f32| {
        lines.iter().map(|&(index, error, slope)| targets.cost_at(index, error + slope * change)).sum::<f32>()
    };
    let mut roots: Vec<f32> =
        lines.iter().filter(|line| line.1.abs() > 0.5).map(|(_, error, slope)| -error / slope).collect();
    roots.retain(|change| knob.allows(base.0 + change) || knob.allows(base.0 + change * 0.9));
    roots.sort_by(f32::total_cmp);
    roots.dedup_by(|a, b| (*a - *b).abs() < span.abs() / 100.0);
    let estimates =
        roots.iter().step_by(roots.len().div_ceil(MAX_ESTIMATES).max(1)).map(|&change| (cost(change), change));
    let (least, rough) = estimates.min_by(|a, b| a.0.total_cmp(&b.0))?;
    // Least squares over the errors that agree, which is finer than any one of them.
    let agreeing = lines.iter().filter(|(_, error, slope)| (error + slope * rough).abs() < AGREEMENT);
    let (sum, weight) =
        agreeing.fold((0.0, 0.0), |(sum, weight), (_, error, slope)| (sum - error * slope, weight + slope * slope));
    let exact = base.0 + if weight > 0.0 { sum / weight } else { rough };
    let least = least.min(cost(exact - base.0));
    let allowed = least + ROUNDNESS * (cost(0.0) - least).max(0.0) + 0.02;
    let rounded = knob.grids().iter().map(|grid| (exact / grid).round() * grid).filter(|&value| knob.allows(value));
    let costs: Vec<(f32, f32)> = rounded.map(|value| (value, cost(value - base.0))).collect();
    let (value, promised) = *costs.iter().find(|rounded| rounded.1 <= allowed).or(costs.last())?;
    Some((value, targets.cost_of(&base.1) - cost(0.0) + promised))
}

/// Tries values over a wide range and closes in on the best, for costs that jump. Gives a value that costs less than
/// `resting`, with its cost. `cost` gives nothing once the budget is spent.
pub(super) fn sweep(
    knob: &Knob,
    resting: f32,
    mut cost: impl FnMut(f32) -> Result<Option<f32>>,
) -> Result<Option<(f32, f32)>> {
    let round = |value: f32, within: f32| {
        knob.grids()
            .iter()
            .map(|grid| (value / grid).round() * grid)
            .find(|round| (round - value).abs() <= within)
            .unwrap_or(value)
    };
    let starts = match knob.value {
        0.0 => SWEEP_FROM_ZERO.map(|steps| steps * knob.step()).to_vec(),
        own => SWEEP
            .iter()
            .filter(|&&factor| factor > 0.0 || knob.is_paint())
            .map(|factor| round(own * factor, own.abs() * 0.04))
            .collect(),
    };
    let (mut tried, mut next) = (vec![(knob.value, resting)], starts);
    for _ in 0..=HALVINGS {
        for value in next.into_iter().filter(|&value| knob.allows(value)) {
            if tried.iter().all(|known| known.0 != value) {
                tried.extend(cost(value)?.map(|cost| (value, cost)));
            }
        }
        tried.sort_by(|a, b| a.0.total_cmp(&b.0));
        let best = (0..tried.len()).min_by(|&a, &b| tried[a].1.total_cmp(&tried[b].1)).unwrap_or_default();
        let beside = [best.checked_sub(1), Some(best + 1)].into_iter().filter_map(|at| tried.get(at?));
        let is_promising = tried[best].1 < resting;
        next = beside
            .filter(|_| is_promising)
            .map(|other| round(other.0.midpoint(tried[best].0), (other.0 - tried[best].0).abs() / 3.0))
            .collect();
    }
    let roundness =
        |value: f32| knob.grids().iter().position(|grid| ((value / grid).round() * grid - value).abs() < 1e-4);
    let best = tried.into_iter().min_by(|a, b| a.1.total_cmp(&b.1).then(roundness(a.0).cmp(&roundness(b.0))));
    Ok(best.filter(|best| best.1 < resting))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_finds_a_round_value_on_either_side() {
        for (start, wanted) in [(36.0, 16.0), (4.0, 8.0), (0.0, 6.0), (6.0, 0.0), (260.0, 300.0)] {
            let knob = Knob {
                block: 0,
                names: vec!["border-radius".into()],
                around: Default::default(),
                value: start,
                unit: "px".into(),
            };
            let found = sweep(&knob, (start - wanted).abs(), |value| Ok(Some((value - wanted).abs()))).unwrap();
            assert_eq!(found, Some((wanted, 0.0)), "from {start}");
        }
    }
}
