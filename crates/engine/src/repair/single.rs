//! Judges single edits by captures, which a page with few mistakes can afford. Links only draw up the shortlist, since they
//! mislead where lines break otherwise or things were paired wrongly.

use std::collections::{BTreeMap, HashSet};

use fidelis_core::error::Result;

use super::redraw::is_closer;
use super::source::{Change, Setting};
use super::targets::{Outcome, Targets, changed_content};
use super::workbench::{CAPTURE, Standing, Workbench, mean_distance, passes};
use super::{lengths, owners, structure};

/// How many edits are captured: of those that gain most on balance, and of those that gain most whatever they lose.
const SHORTLIST: [usize; 2] = [5, 3];
/// The part of the distance that is left after an edit which mends one of a few mistakes.
const MAX_LEFT: f64 = 0.75;
/// A dearer edit must leave this part of what a cheaper one does.
const MIN_LEAD: f64 = 0.95;
/// The most trials of one search, which also leaves half of those that there are.
const MAX_TRIALS: u32 = 800;
/// With more changes than this, none is captured by itself: in any page, and in one that is nearly right.
const MAX_PRUNED: (usize, usize) = (14, 60);
/// Up to this many are captured even when no trials are left: an early edit may only have made up for a later one's mistake.
const ALWAYS_PRUNED: usize = 5;
/// The distance up to which a few gaps may be all that keeps a page from passing.
pub(super) const NEARLY_RIGHT: f64 = 5.0;
/// In a page that passes without it, a change that was not measured must take off this much distance to stay.
const MIN_POLISH: f64 = 0.3;
/// The part of the distance that a change must take off to stay.
const MIN_WORTH: f64 = 0.002;

/// Makes the one edit that brings the page closest, if that is much closer. Says whether there was one.
/// `failed_at` is the distance at which there last was none. It looks again only at half of that.
pub(super) fn mend_one(bench: &mut Workbench, failed_at: &mut Option<f64>) -> Result<bool> {
    let (targets, distance) = (Targets::watch_all(bench)?, mean_distance(&bench.standing()));
    if targets.has_many_mistakes() || failed_at.is_some_and(|failed_at| distance > failed_at / 2.0) {
        return Ok(false);
    }
    let reserve = bench.trials_left - MAX_TRIALS.min(bench.trials_left / 2);
    bench.trials_left -= reserve;
    let shortlist = shortlist(bench, &targets)?;
    bench.trials_left += reserve;
    // An edit must not stand in for content that differs, unless that content turns out to have been only out of place.
    let (wary, changed) = (Targets::watch(bench)?, changed_content(&bench.standing()));
    let outcomes = Vec::from_iter(wary.attempt(bench, &shortlist)?.iter().map(|effects| wary.outcome(effects, None)));

    let (edits, before) = (bench.styles.edits.clone(), bench.standing());
    let mut best: Option<(Vec<Setting>, Standing)> = None;
    for (settings, outcome) in shortlist.into_iter().zip(outcomes).take((bench.trials_left / CAPTURE) as usize) {
        bench.apply_settings(&settings)?;
        let after = bench.capture()?;
        bench.restore(&edits)?;
        let bound = best.as_ref().map_or(MAX_LEFT * mean_distance(&before), |(_, best)| MIN_LEAD * mean_distance(best));
        let is_true = outcome.gained > outcome.lost || changed_content(&after) <= changed / 2.0;
        if is_true && mean_distance(&after) < bound && is_closer(&after, &before) {
            best = Some((settings, after));
        }
    }
    *failed_at = best.is_none().then_some(distance);
    let Some((settings, after)) = best else { return Ok(false) };
    bench.apply_settings(&settings)?;
    bench.adopt(&after).map(|()| true)
}

/// The edits that do most for the links, from the cheapest. Of those that do the same, only the cheapest is listed.
fn shortlist(bench: &mut Workbench, targets: &Targets) -> Result<Vec<Vec<Setting>>> {
    let mut all = Vec::from_iter(lengths::singles(bench, targets)?.into_iter().map(|settings| (settings, 0.0)));
    all.extend(structure::singles(bench, targets));
    let mut seen = HashSet::new();
    all.retain(|(settings, _)| seen.insert(settings.clone()));
    let effects = targets.attempt(bench, all.iter().map(|(settings, _)| settings))?;
    let mut tried = Vec::from_iter(all.into_iter().zip(effects).map(|((settings, price), effects)| {
        (price + owners::price(bench, &settings), targets.outcome(&effects, None), settings)
    }));
    tried.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut seen = HashSet::new();
    tried.retain(|(_, it, _)| {
        it.gained > 0.0 && seen.insert([it.gained, it.lost, it.placed].map(|value| (10.0 * value) as i32))
    });
    let merits: [fn(&Outcome) -> f32; 2] = [|it| it.gained - it.lost + it.placed, |it| it.gained + it.placed.max(0.0)];
    let mut chosen = Vec::new();
    for (merit, count) in merits.into_iter().zip(SHORTLIST) {
        let worth = |&index: &usize| merit(&tried[index].1) - tried[index].0;
        let mut rest = Vec::from_iter((0..tried.len()).filter(|index| !chosen.contains(index) && worth(index) > 0.0));
        rest.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        chosen.extend(rest.into_iter().take(count));
    }
    chosen.sort_unstable();
    Ok(chosen.into_iter().map(|index| std::mem::take(&mut tried[index].2)).collect())
}

/// The changes that are taken out together to see whether they are needed, from the last: those for one selector, which may
/// only undo each other, and then each by itself.
pub(super) fn removable<'a>(bench: &Workbench, changes: &'a [Change]) -> Vec<Vec<&'a Change>> {
    let mut by_selector = BTreeMap::<&str, Vec<&Change>>::new();
    for change in changes.iter().rev() {
        by_selector.entry(&bench.styles.blocks[change.block].selector).or_default().push(change);
    }
    by_selector
        .into_values()
        .filter(|all| all.len() > 1)
        .chain(changes.iter().rev().map(|change| vec![change]))
        .collect()
}

/// Takes out each of a few changes with which the page is no closer. Says whether there was any.
pub(super) fn prune(bench: &mut Workbench, is_measured: impl Fn(&Change) -> bool) -> Result<bool> {
    let changes = bench.changes();
    let is_nearly_right = mean_distance(&bench.standing()) < NEARLY_RIGHT;
    if changes.len() > if is_nearly_right { MAX_PRUNED.1 } else { MAX_PRUNED.0 } {
        return Ok(false);
    }
    for group in removable(bench, &changes) {
        let (edits, left) = (bench.styles.edits.clone(), bench.changes());
        let is_affordable = bench.trials_left >= CAPTURE || changes.len() <= ALWAYS_PRUNED;
        let is_measured = group.iter().all(|change| is_measured(change));
        // A value that was measured is true if the page has become exact with it.
        let is_proved = is_measured && mean_distance(&bench.standing()) == 0.0;
        if group.iter().all(|change| left.contains(change)) && group.len() < left.len() && is_affordable && !is_proved {
            bench.apply(bench.without(&group))?;
            let without = bench.capture()?;
            if is_needed(&bench.standing(), &without, is_measured) {
                bench.restore(&edits)
            } else {
                bench.adopt(&without)
            }?;
        }
    }
    Ok(bench.changes().len() < changes.len())
}

fn is_needed(with: &Standing, without: &Standing, is_measured: bool) -> bool {
    let is_lost = with.iter().zip(without).any(|(with, without)| passes(with) && !passes(without));
    let distance = mean_distance(without);
    let worth = match (is_measured, without.iter().all(|view| passes(view))) {
        // A measured value that is left wrong would be told as a cause, however little it costs.
        (true, false) => -MIN_WORTH * distance,
        (false, true) => MIN_POLISH,
        _ => MIN_WORTH * distance,
    };
    is_lost || distance - mean_distance(with) > worth
}
