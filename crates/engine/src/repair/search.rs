//! One search for edits in the kept views of a comparison, for advice or for a patch.

use std::path::Path;

use fidelis_core::css::nudges;
use fidelis_core::error::Result;
use fidelis_core::result::{Problem, ProblemKind, Side, Verdict};
use serde_json::json;

use super::loading::{self, Access};
use super::patch::FileChange;
use super::plan::Plan;
use super::source::{self, Origin};
use super::workbench::{Workbench, open_tab};
use super::{advice, breakpoints, owners, redraw};
use crate::compare::{Compared, Kept, Pair};

/// What a search for a patch found.
#[derive(Default)]
pub(super) struct Found {
    pub changes: Vec<FileChange>,
    /// Whether the page shows them only after its next build.
    pub needs_build: bool,
    pub trials_left: u32,
    /// The width and the distance of each view in which they were tried.
    pub predicted: Vec<(u32, f64)>,
}

#[derive(Clone, Copy)]
enum Goal<'a> {
    /// The edits that mend most. Other widths wait, so there will be another check in any case.
    NextAdvice,
    Advice,
    /// Edits to the files in this folder.
    Patch(&'a Path),
}

/// Gives the findings the edits that were seen to help.
pub(crate) fn advise(pair: &Pair, compared: &mut Compared, trials: u32) {
    let Compared { views, problems, kept, waiting, .. } = compared;
    if is_worth_searching(kept, views) {
        let goal = if waiting.is_empty() { Goal::Advice } else { Goal::NextAdvice };
        let advised = with_plan(pair, kept, trials, goal, |bench, plan, _| advice::attach(bench, plan, views));
        problems.extend(advised.err().map(ended_early));
    }
}

/// Finds edits to the files in a folder.
pub(super) fn search(pair: &Pair, compared: &mut Compared, trials: u32, folder: &Path) -> Found {
    let Compared { views, problems, kept, .. } = compared;
    if !is_worth_searching(kept, views) {
        return Found::default();
    }
    let found = with_plan(pair, kept, trials, Goal::Patch(folder), |bench, _, compiles_classes| {
        let styles = &bench.styles;
        problems.extend(styles.files.iter().filter(|file| file.is_generated && !file.has_utilities()).map(|file| {
            let message = format!(
                "{} is generated, so `fix` leaves it alone; `compare` names the edits to make in its source",
                file.name
            );
            Problem::warning(Side::Candidate, ProblemKind::Stylesheet, message)
        }));
        let is_built = |&block: &usize| {
            let own = &styles.blocks[block];
            let has_new_class = !compiles_classes && styles.files.iter().any(source::File::has_utilities);
            matches!(own.origin, Origin::Swap(_) | Origin::Utilities(_))
                && (has_new_class || own.class_places.iter().any(|place| place.file != 0))
        };
        Ok(Found {
            changes: source::file_changes(styles),
            needs_build: styles.edits.keys().any(is_built),
            trials_left: bench.trials_left,
            predicted: bench.views.iter().filter_map(|it| Some((it.now.view.width, it.now.view.distance?))).collect(),
        })
    });
    found.map_err(|cause| problems.push(ended_early(cause))).unwrap_or_default()
}

/// The files in a folder with a breakpoint moved, if the views call for that.
pub(super) fn move_breakpoint(pair: &Pair, compared: &Compared, folder: &Path) -> Vec<FileChange> {
    let Compared { views, kept, .. } = compared;
    if views.len() < 2 || !is_worth_searching(kept, views) {
        return Vec::new();
    }
    let tab = open_tab(pair.opened()[1], &kept[0], 1);
    let loaded = tab.and_then(|mut tab| loading::load(&mut tab, &access(kept, Some(folder))));
    // The search meets the same failure, and reports it.
    loaded.map(|loaded| breakpoints::moved(&loaded.breakpoints, &loaded.styles.files, views)).unwrap_or_default()
}

fn access(kept: &[Kept], folder: Option<&Path>) -> Access {
    let shared = kept.iter().flat_map(|kept| kept.reference.inputs.files.clone()).collect();
    Access { folder: folder.map(Into::into), shared }
}

fn is_worth_searching(kept: &[Kept], views: &[fidelis_core::result::View]) -> bool {
    !kept.is_empty() && views.iter().all(|view| view.verdict != Verdict::Error)
}

fn ended_early(cause: fidelis_core::error::Error) -> Problem {
    Problem::warning(
        Side::Candidate,
        ProblemKind::Crash,
        format!("trying edits ended early, so some advice may be missing: {cause}"),
    )
}

/// Runs a plan, and hands over the bench with its best edits.
fn with_plan<'a, T>(
    pair: &Pair,
    kept: &'a [Kept<'a>],
    trials: u32,
    goal: Goal,
    finish: impl FnOnce(&mut Workbench, &Plan, bool) -> Result<T>,
) -> Result<T> {
    let folder = if let Goal::Patch(folder) = goal { Some(folder) } else { None };
    let (access, [reference, candidate]) = (access(kept, folder), pair.opened());
    let mut bench = Workbench::open(kept, candidate, trials)?;
    let mut loaded = loading::load(&mut bench.views[0].tab, &access)?;
    (bench.styles, bench.last_sheet) = (std::mem::take(&mut loaded.styles), loaded.last_sheet);
    let elements = kept.iter().flat_map(|kept| &kept.measured.sides[0].layout).flat_map(|layout| &layout.elements);
    bench.styles.reference_amounts = nudges::computed_amounts(elements.flat_map(|element| &element.styles));
    bench.add_blocks(std::mem::take(&mut loaded.rules))?;
    let mut plan = Plan::new(&bench);
    if matches!(goal, Goal::NextAdvice) {
        plan.seek_next_advice();
    }
    let classes = redraw::add_swaps(&mut bench, &loaded, &access, reference)?;
    bench.call_all::<()>("prune", |_| json!([classes]))?;
    redraw::swap_classes(&mut bench)?;
    owners::add_blocks(&mut bench, &loaded, &access)?;
    plan.run(&mut bench)?;
    finish(&mut bench, &plan, loaded.compiles_classes)
}
