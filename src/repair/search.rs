//! The search: finds the best edit, keeps it if captures show that it helps, and looks again.

use std::collections::HashSet;
use std::sync::Arc;

use super::advice::{self, Advice};
use super::assessment::Assessment;
use super::budget::{Budget, PAGE_CAPTURE};
use super::explore::{Explorer, Lead};
use super::repaint::Painter;
use super::source::{Edit, FileChange, Styles};
use super::tab::{Editable, Tab};
use super::view::{OpenView, TrialView};
use crate::error::{Error, Result};
use crate::explain::{Effect, effect};
use crate::render::LivePage;
use crate::result::View;

/// The part by which an edit must lower the distance. Less is not worth a change to the CSS.
const LEAST_GAIN: f64 = 0.005;

/// How many leads of a round are tried at the other widths, and how many of those are captured.
const CONFIRMED_LEADS: usize = 5;
const MOST_FAILURES: usize = 3;

/// The part of the best lead's gain from which the next one is its rival.
const RIVAL_SHARE: f32 = 0.6;

/// The least preference of an edit that is kept provisionally: it must be one that a person would write.
const LEAST_PROVISIONAL_PREFERENCE: f32 = 0.88;

/// The part of the budget that one search through a view's blocks may use, and the most trials.
const ROUND_SHARE: f32 = 0.6;
const MOST_IN_ROUND: u32 = 1500;

/// What a search is to do.
pub(crate) struct Plan<'a> {
    /// The budget.
    pub trials: u32,
    pub editable: Editable<'a>,
    /// Whether the edits are to be written, so that a block which is in no editable file is left alone.
    pub is_for_writing: bool,
    /// Opens a new tab on the view with this index.
    pub open: &'a (dyn Fn(usize) -> Result<Box<dyn LivePage>> + Sync),
}

/// What a search found.
#[derive(Default)]
pub(crate) struct Repair {
    advice: Vec<Advice>,
    pub changes: Vec<FileChange>,
    pub trials_left: u32,
    /// Why the search ended early, if the browser failed. What it had found until then holds.
    pub failure: Option<Error>,
}

impl Repair {
    pub(crate) fn has_advice(&self) -> bool {
        !self.advice.is_empty()
    }

    /// Gives the findings of the comparison's views the edits that were verified, and takes every other edit from them.
    pub(crate) fn attach_to(&self, views: &mut [View]) {
        advice::attach(&self.advice, views);
    }
}

/// Edits that were kept together, and how each view stood after them.
#[derive(Clone)]
struct Step {
    edits: Vec<Edit>,
    after: Vec<Arc<Assessment>>,
}

struct Search<'a> {
    views: Vec<OpenView<'a>>,
    styles: Styles,
    is_editable: Vec<bool>,
    budget: Budget,
    start: Vec<Arc<Assessment>>,
    steps: Vec<Step>,
    /// An edit that mends the spacing but does not lower the distance, since another mistake made up for it. It stays
    /// only if the next edit brings both below where they started.
    provisional: Option<Edit>,
    rejected: HashSet<Edit>,
    /// The leads of earlier rounds that were not kept.
    spare: Vec<Edit>,
}

/// Searches in some views of a page. At least one of them fails.
pub(crate) fn search(views: Vec<TrialView>, plan: &Plan) -> Repair {
    let mut search = match Search::open(views, plan) {
        Ok(search) => search,
        Err(failure) => return Repair { failure: Some(failure), ..Repair::default() },
    };
    let mut failure = search.run(plan.is_for_writing).err();
    search.styles.edits = search.steps.iter().flat_map(|step| step.edits.clone()).collect();
    let changes = search.styles.changes();
    let advice = if plan.is_for_writing { Ok(Vec::new()) } else { search.advice() };
    let advice = advice.map_err(|cause| failure = failure.take().or(Some(cause))).unwrap_or_default();
    Repair { advice, changes, trials_left: search.budget.left, failure }
}

impl<'a> Search<'a> {
    fn open(views: Vec<TrialView<'a>>, plan: &Plan) -> Result<Self> {
        let mut tabs = in_parallel(views.iter().map(|view| view.index), |index| Tab::new((plan.open)(index)?))?;
        let (styles, places) =
            tabs.first_mut().map(|tab| tab.read_styles(plan.editable)).transpose()?.unwrap_or_default();
        let views = in_parallel(views.into_iter().zip(tabs), |(view, mut tab)| {
            tab.bind(&places)?;
            OpenView::new(view, tab)
        })?;
        Ok(Self {
            is_editable: styles
                .blocks
                .iter()
                .map(|block| !plan.is_for_writing || styles.files[block.file].path.is_some())
                .collect(),
            budget: Budget { left: plan.trials, reserved: 0 },
            start: views.iter().map(|view| view.now.clone()).collect(),
            views,
            styles,
            steps: Vec::new(),
            provisional: None,
            rejected: HashSet::new(),
            spare: Vec::new(),
        })
    }

    fn run(&mut self, is_for_writing: bool) -> Result<()> {
        while self.budget.left > 0 && !self.views.iter().all(|view| view.now.passes) {
            let rejected = self.rejected.len();
            if !self.round()? {
                // With some edits ruled out, the next round gets to others.
                let Some(edit) = self.provisional.take() else {
                    if self.rejected.len() > rejected { continue } else { break }
                };
                self.rejected.insert(edit);
                self.go_back_to(self.steps.len())?;
            }
        }
        if self.provisional.take().is_some() {
            self.go_back_to(self.steps.len())?;
        }
        self.reorder(is_for_writing)
    }

    /// Looks for one edit, by the cheap means in every failing view before the costly ones. Says whether it kept one.
    fn round(&mut self) -> Result<bool> {
        let mut failing: Vec<usize> = (0..self.views.len()).filter(|&at| !self.views[at].now.passes).collect();
        // Errors are easiest to read where the fewest lines have wrapped differently.
        failing.sort_by_key(|&at| {
            (self.views[at].targets.has_rewrapped(), std::cmp::Reverse(self.views[at].now.reference.width()))
        });
        let spare = std::mem::take(&mut self.spare);
        let mut undecided = Vec::new();
        for &at in &failing {
            let mut proposals = self.views[at].proposals(&self.styles);
            proposals
                .retain(|proposal| self.is_editable[proposal.edit.block] && !self.rejected.contains(&proposal.edit));
            let mut explorer = self.explorer(at, Vec::new());
            explorer.try_proposals(&proposals)?;
            explorer.try_again(&spare)?;
            let (leads, is_known) = (explorer.leads, self.views[at].reference_layout.is_some());
            let is_sure = leads.iter().any(|lead| lead.is_decisive || is_known && lead.is_known);
            if is_sure && self.keep_best(at, &leads)? {
                return Ok(true);
            }
            // Paint is tried in the first failing view, and in any that has no layout errors.
            let repainted = if undecided.is_empty() || !self.views[at].targets.has_errors() {
                self.painter(at).try_proposals(&proposals)?
            } else {
                None
            };
            if self.keep_if_any(at, repainted)? {
                return Ok(true);
            }
            undecided.push(leads);
        }
        for (&at, leads) in failing.iter().zip(undecided) {
            let most = if self.provisional.is_some() { MOST_IN_ROUND / 4 } else { MOST_IN_ROUND };
            let share = ((self.budget.left as f32 * ROUND_SHARE) as u32).min(most);
            self.budget.reserved = self.budget.left - share;
            let mut explorer = self.explorer(at, leads);
            explorer.try_blocks()?;
            let leads = explorer.leads;
            self.budget.reserved = 0;
            if self.keep_best(at, &leads)? {
                return Ok(true);
            }
            let repainted = self.painter(at).try_patches()?;
            if self.keep_if_any(at, repainted)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn painter<'s>(&'s mut self, at: usize) -> Painter<'s, 'a> {
        let Self { views, styles, budget, is_editable, rejected, .. } = self;
        Painter { view: &mut views[at], styles, budget, is_editable, rejected }
    }

    fn explorer<'s>(&'s mut self, at: usize, leads: Vec<Lead>) -> Explorer<'s, 'a> {
        let Self { views, styles, budget, is_editable, rejected, .. } = self;
        let (before, rest) = views.split_at_mut(at);
        let (view, after) = rest.split_at_mut(1);
        Explorer {
            view: &mut view[0],
            others: before.iter_mut().chain(after).collect(),
            styles,
            budget,
            is_editable,
            rejected,
            leads,
        }
    }

    /// Ranks the best leads from one view by what they gain in all views, and keeps the first that captures bear out.
    fn keep_best(&mut self, at: usize, leads: &[Lead]) -> Result<bool> {
        let mut ranked = self.explorer(at, leads.to_vec()).best_leads(CONFIRMED_LEADS)?;
        let decisive = ranked.iter().filter(|(_, lead)| lead.is_decisive);
        self.spare = decisive.take(2 * CONFIRMED_LEADS).map(|(_, lead)| lead.edit.clone()).collect();
        ranked.truncate(MOST_FAILURES);
        // Boxes cannot choose between near rivals of which none is exact. A capture of each can.
        if ranked.len() > 1 && !ranked[0].1.is_decisive && ranked[1].0 > RIVAL_SHARE * ranked[0].0 {
            for (merit, lead) in &mut ranked {
                self.budget.spend(PAGE_CAPTURE);
                let after = self.views[at].assess_with(&self.styles, &lead.edit)?.distance;
                *merit = (self.views[at].now.distance - after) as f32 * lead.preference;
            }
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
        for (_, lead) in ranked {
            if self.keep(
                at,
                &lead.edit,
                lead.is_decisive && lead.preference > LEAST_PROVISIONAL_PREFERENCE && self.provisional.is_none(),
            )? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn keep_if_any(&mut self, at: usize, edit: Option<Edit>) -> Result<bool> {
        edit.map_or(Ok(false), |edit| self.keep(at, &edit, false))
    }

    /// Captures an edit, first in the view that it came from, and keeps it if the page is closer. With `may_be_provisional` it is
    /// kept provisionally otherwise.
    fn keep(&mut self, at: usize, edit: &Edit, may_be_provisional: bool) -> Result<bool> {
        self.budget.spend(PAGE_CAPTURE);
        let own = self.views[at].assess_with(&self.styles, edit)?;
        if !may_be_provisional && own.distance >= self.views[at].now.distance {
            self.rejected.insert(edit.clone());
            return Ok(false);
        }
        let (styles, views) = (&self.styles, self.views.iter_mut().enumerate());
        let after = in_parallel(
            views,
            |(index, view)| if index == at { Ok(own.clone()) } else { view.assess_with(styles, edit) },
        )?;
        let is_closer = is_closer(&after, self.standing(self.steps.len()));
        if !is_closer && !may_be_provisional {
            self.rejected.insert(edit.clone());
            return Ok(false);
        }
        self.styles.edits.push(edit.clone());
        self.show(&[edit.block], &after)?;
        if is_closer {
            self.steps.push(Step { edits: self.provisional.take().into_iter().chain([edit.clone()]).collect(), after });
        } else {
            self.provisional = Some(edit.clone());
        }
        Ok(true)
    }

    /// How the views stood after so many steps.
    fn standing(&self, steps: usize) -> &[Arc<Assessment>] {
        steps.checked_sub(1).map_or(&self.start, |last| &self.steps[last].after)
    }

    /// Brings the tabs up to date with some blocks, with which the views stand as `after` says.
    fn show(&mut self, blocks: &[usize], after: &[Arc<Assessment>]) -> Result<()> {
        let styles = &self.styles;
        let show = |(view, after): (&mut OpenView, &Arc<Assessment>)| {
            blocks.iter().try_for_each(|&block| view.tab.apply(block, &styles.css(block, None)))?;
            view.adopt(after.clone())
        };
        in_parallel(self.views.iter_mut().zip(after), show).map(drop)
    }

    /// Takes back all but the first so many steps.
    fn go_back_to(&mut self, steps: usize) -> Result<()> {
        let kept: usize = self.steps[..steps].iter().map(|step| step.edits.len()).sum();
        let blocks: Vec<usize> = self.styles.edits.drain(kept..).map(|edit| edit.block).collect();
        self.steps.truncate(steps);
        let standing = self.standing(steps).to_vec();
        self.show(&blocks, &standing)
    }

    /// Makes the steps again, the largest gain first. An early step that later ones have made needless gains nothing
    /// then, and is dropped. The first order stays if the new one ends farther off.
    fn reorder(&mut self, is_for_writing: bool) -> Result<()> {
        let gain = |step: usize| mean(self.standing(step)) - mean(self.standing(step + 1));
        let mut order: Vec<usize> = (0..self.steps.len()).collect();
        order.sort_by(|&a, &b| gain(b).total_cmp(&gain(a)));
        let properties = |step: &Step| {
            step.edits
                .iter()
                .flat_map(|edit| edit.values.iter().map(|value| (edit.block, value.0.clone())))
                .collect::<Vec<_>>()
        };
        let all: Vec<_> = self.steps.iter().flat_map(properties).collect();
        let is_repeated = all.iter().collect::<HashSet<_>>().len() < all.len();
        if (order.is_sorted() || is_for_writing) && !is_repeated {
            return Ok(());
        }
        let (first, last_values) = (self.steps.clone(), self.styles.edits.clone());
        self.go_back_to(0)?;
        for step in order {
            // A declaration that was changed twice gets its last value at once.
            let finished = |edit: &Edit| {
                let last = |name: &String| {
                    last_values
                        .iter()
                        .filter(|other| other.block == edit.block)
                        .flat_map(|other| &other.values)
                        .rfind(|value| value.0 == *name)
                        .cloned()
                };
                Edit { block: edit.block, values: edit.values.iter().filter_map(|value| last(&value.0)).collect() }
            };
            let edits: Vec<Edit> = first[step].edits.iter().map(finished).collect();
            self.replay(edits)?;
        }
        if first.last().is_some_and(|last| is_closer(&last.after, self.standing(self.steps.len()))) {
            self.steps = first;
        }
        Ok(())
    }

    fn replay(&mut self, edits: Vec<Edit>) -> Result<()> {
        self.styles.edits.extend(edits.iter().cloned());
        let styles = &self.styles;
        let after = in_parallel(self.views.iter_mut(), |view| {
            edits.iter().try_for_each(|edit| view.tab.apply(edit.block, &styles.css(edit.block, None)))?;
            view.assess()
        })?;
        if is_closer(&after, self.standing(self.steps.len())) {
            self.steps.push(Step { edits, after });
            return Ok(());
        }
        self.go_back_to(self.steps.len())
    }

    fn advice(&mut self) -> Result<Vec<Advice>> {
        self.rewind()?;
        let (mut all, mut before) = (Vec::new(), &self.start);
        // Steps that each move a rule's elements a part of the way, such as across and then down, are one cause.
        let moved_block = |step: &Step| {
            let is_move = |edit: &&Edit| !matches!(effect(&edit.values[0].0), Effect::Paint | Effect::Type);
            step.edits.first().filter(is_move).map(|edit| edit.block)
        };
        for steps in self.steps.chunk_by(|a, b| moved_block(a).is_some() && moved_block(a) == moved_block(b)) {
            let edits: Vec<Edit> = steps.iter().flat_map(|step| step.edits.clone()).collect();
            let after = &steps[steps.len() - 1].after;
            all.push(advice::describe(&mut self.views, &mut self.styles, &edits, [before, after])?);
            before = after;
        }
        Ok(all)
    }

    /// Makes the styles and each view's elements those of the start. The tabs stay as they are: no trial follows.
    fn rewind(&mut self) -> Result<()> {
        self.styles.edits.clear();
        for (view, start) in self.views.iter_mut().zip(&self.start).filter(|_| !self.steps.is_empty()) {
            (view.styled, view.now) = (view.tab.index(&start.layout)?, start.clone());
        }
        Ok(())
    }
}

fn mean(views: &[Arc<Assessment>]) -> f64 {
    views.iter().map(|view| view.distance).sum::<f64>() / views.len().max(1) as f64
}

/// Whether the views are closer to the reference on average, by enough, and none that passed now fails.
fn is_closer(after: &[Arc<Assessment>], before: &[Arc<Assessment>]) -> bool {
    let passing = |views: &[Arc<Assessment>]| views.iter().filter(|view| view.passes).count();
    let least = if passing(after) > passing(before) { 0.0 } else { LEAST_GAIN };
    mean(after) < (1.0 - least) * mean(before)
        && after.iter().zip(before).all(|(after, before)| after.passes || !before.passes)
}

/// `work` on each input, each on a thread of its own, since it mostly waits for the browser.
fn in_parallel<T: Send, R: Send>(
    inputs: impl Iterator<Item = T>,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = inputs.map(|input| scope.spawn(|| work(input))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
