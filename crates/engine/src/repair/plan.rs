//! Runs the stages in rounds, and ends with the best state that a capture has shown.

use std::collections::HashSet;

use fidelis_core::error::Result;

use super::links::{Link, LinkKind};
use super::restyle::{self, Granted};
use super::source::{Change, Edits, Setting};
use super::structure::Ideas;
use super::targets::{Targets, changed_content};
use super::workbench::{CAPTURE, OpenView, Standing, Workbench, mean_distance, passes};
use super::{lengths, redraw, single, structure};

const MAX_ROUNDS: usize = 7;
/// The rounds start again if taking edits out leaves no more than this part of the distance.
const MAX_STARTS: usize = 2;
const MAX_LEFT_BY_PRUNING: f64 = 0.9;
/// In a page that is nearly right, or has no more wrong content in a view than an icon or two, a few gaps may be all that
/// keeps it from passing. Their links then count so many times.
const LITTLE_CONTENT: f32 = 50.0;
const LAST_MILE_URGENCY: f32 = 4.0;
/// How often lengths are solved for in a row. Margins that collapse and lines that break are not linear.
const MAX_SOLVES: usize = 3;
/// An error of more pixels than this may well be one of arrangement.
const LARGE_ERROR: f32 = 20.0;
/// Up to this many written lengths explain a page's errors if changing them leaves this part of the loss and of the distance.
const FEW_MISTAKES: usize = 4;
const EXPLAINED: f32 = 0.6;
/// With no more than this part of the loss left, no other lengths are looked for.
const SOLVED: f32 = 0.1;
/// The next advice is found once it leaves no more than this part of the distance.
const LEFT_BY_NEXT_ADVICE: f64 = 0.25;
/// An edit stays if taking it out loses this much: a changed declaration, and a new one.
const MIN_WORTH: (f32, f32) = (0.2, 1.0);

/// How far around an element its border and its shadow are judged, in pixels.
const PAINT_REACH: i32 = 6;

/// Edits, and how the views stand with them.
#[derive(Clone)]
pub(super) struct State {
    pub edits: Edits,
    pub standing: Standing,
}

pub(super) struct Plan {
    pub start: Standing,
    pub best: State,
    /// The edits of the last capture.
    captured: Edits,
    single_failed_at: Option<f64>,
    /// The distance at which the search ends although more could be found.
    enough: Option<f64>,
    /// The declarations that hold measured values, by block and name. Links cannot judge those.
    pub measured: HashSet<(usize, String)>,
}

impl Plan {
    pub(super) fn new(bench: &Workbench) -> Self {
        let start = bench.standing();
        Self {
            best: State { edits: Edits::new(), standing: start.clone() },
            start,
            captured: Edits::new(),
            single_failed_at: None,
            enough: None,
            measured: HashSet::new(),
        }
    }

    /// Has the search end with the edits that mend most of the page.
    pub(super) fn seek_next_advice(&mut self) {
        self.enough = Some(LEFT_BY_NEXT_ADVICE * mean_distance(&self.start));
    }

    pub(super) fn run(&mut self, bench: &mut Workbench) -> Result<()> {
        let (mut granted, mut tried) = (Granted::new(), HashSet::new());
        self.note(bench);
        for _ in 0..MAX_STARTS {
            self.run_rounds(bench, &mut granted, &mut tried)?;
            self.return_to_best(bench)?;
            if !single::prune(bench, |change| self.is_measured(change))? {
                break;
            }
            let distance = mean_distance(&self.best.standing);
            self.best = State { edits: bench.styles.edits.clone(), standing: bench.standing() };
            self.captured.clone_from(&self.best.edits);
            // An edit that did harm has misled all that came after it.
            if mean_distance(&self.best.standing) > MAX_LEFT_BY_PRUNING * distance {
                break;
            }
        }
        Ok(())
    }

    fn is_measured(&self, change: &Change) -> bool {
        self.measured.contains(&(change.block, change.name.clone()))
    }

    fn run_rounds(&mut self, bench: &mut Workbench, granted: &mut Granted, tried: &mut HashSet<Setting>) -> Result<()> {
        for _ in 0..MAX_ROUNDS {
            let (before, distance) = (bench.styles.edits.clone(), mean_distance(&self.best.standing));
            if self.is_over(bench) {
                break;
            }
            // All else about type is measured better between words of one face.
            self.restyle(bench, granted, |property| property == "font-family")?;
            self.restyle(bench, granted, |property| property != "font-family")?;
            if !self.is_over(bench) {
                self.lay_out(bench)?;
            }
            let has_stalled = bench.styles.edits == before || mean_distance(&self.best.standing) > 0.98 * distance;
            if has_stalled && !self.is_over(bench) {
                let changes = bench.changes();
                if !redraw::repaint(bench, tried)? {
                    if self.start_last_mile(bench)? {
                        continue;
                    }
                    break;
                }
                self.measured.extend(
                    bench.changes().into_iter().filter(|it| !changes.contains(it)).map(|it| (it.block, it.name)),
                );
                self.note(bench);
            }
        }
        Ok(())
    }

    /// Makes edits cheaper, once, if the page is nearly right and still fails. Says whether it did.
    fn start_last_mile(&mut self, bench: &mut Workbench) -> Result<bool> {
        let best = &self.best.standing;
        let is_near =
            mean_distance(best) <= single::NEARLY_RIGHT || changed_content(best) <= LITTLE_CONTENT * best.len() as f32;
        if bench.urgency > 1.0 || !is_near || best.iter().all(|view| passes(view)) {
            return Ok(false);
        }
        (bench.urgency, self.single_failed_at) = (LAST_MILE_URGENCY, None);
        self.return_to_best(bench).map(|()| true)
    }

    fn return_to_best(&mut self, bench: &mut Workbench) -> Result<()> {
        bench.restore(&self.best.edits)?;
        self.captured.clone_from(&self.best.edits);
        bench.adopt(&self.best.standing)
    }

    fn restyle(
        &mut self,
        bench: &mut Workbench,
        granted: &mut Granted,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let changes = bench.changes();
        if !restyle::restyle(bench, granted, is_wanted)? {
            return Ok(());
        }
        let (made, before) =
            (Vec::from_iter(bench.changes().into_iter().filter(|it| !changes.contains(it))), bench.standing());
        let wrong_before = Vec::from_iter(made.iter().map(|change| wrong_paint(bench, change.block)));
        self.measured.extend(made.iter().map(|it| (it.block, it.name.clone())));
        self.capture(bench)?;
        if mean_distance(&bench.standing()) <= mean_distance(&before) {
            return Ok(());
        }
        // Right type may move things away for a while. Paint moves nothing, so what has not mended its own place was misread.
        let is_misread = |change: &Change| {
            let is_paint = ["border", "background", "box-shadow"].iter().any(|name| change.name.starts_with(name));
            let own = made.iter().position(|it| it == change).filter(|_| is_paint);
            own.is_some_and(|at| wrong_paint(bench, change.block) >= wrong_before[at])
        };
        let edits = bench.styles.edits_of(bench.changes().iter().filter(|change| !is_misread(change)));
        let repainted = State { edits: bench.styles.edits.clone(), standing: bench.standing() };
        bench.restore(&edits)?;
        self.capture(bench)?;
        if mean_distance(&repainted.standing) < mean_distance(&bench.standing()) {
            bench.restore(&repainted.edits)?;
            bench.adopt(&repainted.standing)?;
            self.note(bench);
        }
        Ok(())
    }

    fn is_over(&self, bench: &Workbench) -> bool {
        bench.trials_left < CAPTURE
            || self.enough.is_some_and(|enough| mean_distance(&self.best.standing) <= enough)
            || bench.views.iter().all(|view| view.now.scored.score == 0.0 && passes(&view.now))
    }

    /// Most pages that were once right have a wrong number or two. Keeps changes to written lengths if they bring the page
    /// much closer, and says whether they do. With `doubts_content`, what seems to be missing or extra must mostly turn out
    /// to have been only out of place.
    fn mend_in_place(&mut self, bench: &mut Workbench, doubts_content: bool) -> Result<bool> {
        let targets = &mut if doubts_content { Targets::watch_all(bench)? } else { Targets::watch(bench)? };
        let (edits, changes, loss) = (bench.styles.edits.clone(), bench.changes(), targets.loss());
        if loss == 0.0 || targets.has_many_mistakes() {
            return Ok(false);
        }
        solve(bench, targets, false)?;
        if targets.loss() > SOLVED * loss {
            // Where things wrap or lines break otherwise, small nudges show nothing.
            let solved = (bench.styles.edits.clone(), targets.loss());
            bench.restore(&edits)?;
            targets.update(bench)?;
            if structure::rearrange(bench, targets, Ideas::Sizes, |link| link.kind != LinkKind::Length)? {
                solve(bench, targets, false)?;
            }
            if targets.loss() > solved.1 {
                bench.restore(&solved.0)?;
                targets.update(bench)?;
            }
        }
        self.tidy(bench, targets)?;
        let made = bench.changes().into_iter().filter(|it| !changes.contains(it)).count();
        if (1..=FEW_MISTAKES).contains(&made) && targets.loss() < EXPLAINED * loss {
            let after = bench.capture()?;
            let is_true = !doubts_content || changed_content(&after) <= changed_content(&bench.standing()) / 2.0;
            if is_true && mean_distance(&after) < f64::from(EXPLAINED) * mean_distance(&bench.standing()) {
                bench.adopt(&after)?;
                self.note(bench);
                return Ok(true);
            }
        }
        bench.restore(&edits).map(|()| false)
    }

    fn lay_out(&mut self, bench: &mut Workbench) -> Result<()> {
        let mut targets = Targets::watch(bench)?;
        // What the reference is known to have comes before any number that gives the same picture.
        if self.rearrange(bench, &mut targets, Ideas::Known, |_| true)? && self.is_over(bench) {
            return Ok(());
        }
        let doubts_content = changed_content(&bench.standing()) > 0.0;
        if self.mend_in_place(bench, false)?
            || doubts_content && self.mend_in_place(bench, true)?
            || bench.views.iter().all(|view| passes(&view.now))
        {
            return Ok(());
        }
        if single::mend_one(bench, &mut self.single_failed_at)? {
            self.note(bench);
            return Ok(());
        }
        let is_large = |link: &Link| {
            link.kind == LinkKind::Rearranged || link.kind == LinkKind::Length && link.error.abs() > LARGE_ERROR
        };
        let mut is_rearranged = false;
        for ideas in [Ideas::Columns, Ideas::Guesses] {
            if self.is_over(bench) || is_rearranged && self.mend_in_place(bench, false)? {
                return Ok(());
            }
            targets = Targets::watch(bench)?;
            is_rearranged = self.rearrange(bench, &mut targets, ideas, is_large)?;
        }
        solve(bench, &mut targets, true)?;
        if self.rearrange(bench, &mut targets, Ideas::Guesses, |_| true)? {
            solve(bench, &mut targets, true)?;
        }
        self.tidy(bench, &mut targets)?;
        self.capture(bench)
    }

    /// Keeps arrangements only if a capture shows the page closer with them, since links see a part of what they change.
    fn rearrange(
        &mut self,
        bench: &mut Workbench,
        targets: &mut Targets,
        ideas: Ideas,
        is_wanted: impl Fn(&Link) -> bool,
    ) -> Result<bool> {
        let edits = bench.styles.edits.clone();
        if !structure::rearrange(bench, targets, ideas, is_wanted)? {
            return Ok(false);
        }
        let (tried, after) = (bench.styles.edits.clone(), bench.capture()?);
        bench.restore(&edits)?;
        self.capture(bench)?;
        let is_closer = mean_distance(&after) < mean_distance(&bench.standing());
        if is_closer {
            bench.restore(&tried)?;
            bench.adopt(&after)?;
            self.note(bench);
        }
        *targets = Targets::watch(bench)?;
        Ok(is_closer)
    }

    /// Takes out each edit that the links do not need, from the last.
    fn tidy(&self, bench: &mut Workbench, targets: &mut Targets) -> Result<()> {
        let is_layout = |it: &Change| !self.is_measured(it) && bench.styles.blocks[it.block].is_open;
        let changes = Vec::from_iter(bench.changes().into_iter().filter(is_layout));
        for group in single::removable(bench, &changes) {
            let (without, worth) = (
                bench.without(&group),
                group.iter().map(|it| if it.written.is_some() { MIN_WORTH.0 } else { MIN_WORTH.1 }).sum(),
            );
            if without.iter().any(|(&block, after)| bench.styles.declared(block) != after)
                && targets.is_dispensable(bench, &without, worth)?
            {
                bench.apply(without)?;
                targets.update(bench)?;
            }
        }
        Ok(())
    }

    fn capture(&mut self, bench: &mut Workbench) -> Result<()> {
        if bench.styles.edits != self.captured {
            let standing = bench.capture()?;
            bench.adopt(&standing)?;
            self.note(bench);
        }
        Ok(())
    }

    /// Notes how the views stand with the edits as they are.
    fn note(&mut self, bench: &Workbench) {
        let standing = bench.standing();
        self.captured.clone_from(&bench.styles.edits);
        if redraw::is_closer(&standing, &self.best.standing) {
            self.best = State { edits: self.captured.clone(), standing };
        }
    }
}

/// The weight of the pixels that differ in and around a block's elements, as of the last capture.
fn wrong_paint(bench: &Workbench, block: usize) -> u64 {
    let in_view = |view: &OpenView| {
        let (scored, rects) =
            (&view.now.scored, view.styled[block].iter().map(|&it| view.layout().elements[it].bounds.rect()));
        rects.map(|rect| scored.mask.sum(scored.in_reference(rect).grown(PAINT_REACH, PAINT_REACH))).sum::<u64>()
    };
    bench.views.iter().map(in_view).sum()
}

fn solve(bench: &mut Workbench, targets: &mut Targets, adds: bool) -> Result<()> {
    for _ in 0..MAX_SOLVES {
        let loss = targets.loss();
        if !lengths::solve(bench, targets, adds)? || targets.loss() > 0.95 * loss {
            break;
        }
    }
    Ok(())
}
