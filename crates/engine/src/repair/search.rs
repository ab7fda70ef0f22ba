//! The search: finds the best edit, keeps it if captures show that it helps, and looks again.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{CLASS, View};

use super::advice::{self, Advice};
use super::agenda::Agenda;
use super::assessment::Assessment;
use super::budget::{Budget, PAGE_CAPTURE};
use super::edited::{EditedPage, OpenTab};
use super::explore::{Explorer, Lead};
use super::repaint::Painter;
use super::source::{Edit, FileChange, Origin};
use super::tab::Editable;
use super::view::TrialView;

/// How many leads of a round are tried at the other widths, and how many of those are captured.
const CONFIRMED_LEADS: usize = 5;
const MAX_FAILURES: usize = 3;

/// The part of the best lead's gain from which the next one is its rival.
const RIVAL_SHARE: f32 = 0.6;

/// A capture bears an edit out if it leaves at most this part of the view's distance. No rival is looked for then.
const CONVINCING_REMAINDER: f64 = 0.3;

/// The least preference of an edit that is kept provisionally: it must be one that a person would write.
const MIN_PROVISIONAL_PREFERENCE: f32 = 0.88;

/// The part of the budget that one search through a view's blocks may use, and the most trials.
const ROUND_SHARE: f32 = 0.6;
const MAX_IN_ROUND: u32 = 1500;

/// What a search is to do.
pub struct Plan<'a> {
    /// The budget.
    pub trials: u32,
    pub editable: Editable<'a>,
    /// Whether the edits are to be written, so that a block which is in no editable file is left alone.
    pub is_for_writing: bool,
    pub open: OpenTab<'a>,
    /// It is called only for a reference that has a layout.
    pub open_reference: OpenTab<'a>,
}

/// What a search found.
#[derive(Default)]
pub struct Repair {
    advice: Vec<Advice>,
    pub changes: Vec<FileChange>,
    pub trials_left: u32,
    /// The names of the page's files that a build made, and that were therefore not edited.
    pub generated: Vec<String>,
    /// Why the search ended early, if the browser failed. What it had found until then holds.
    pub failure: Option<Error>,
}

impl Repair {
    pub fn has_advice(&self) -> bool {
        !self.advice.is_empty()
    }

    /// Gives the findings of the comparison's views the edits that were verified, and takes every other edit from them.
    pub fn attach_to(&self, views: &mut [View]) {
        advice::attach(&self.advice, views);
    }
}

/// How far the search in one view has come, so that a later round goes on from there.
struct OpenSearch {
    agenda: Agenda,
    leads: Vec<Lead>,
    has_tried_patches: bool,
}

struct Search<'a> {
    page: EditedPage<'a>,
    is_editable: Vec<bool>,
    is_for_writing: bool,
    budget: Budget,
    rejected: HashSet<Edit>,
    /// The leads of earlier rounds that were not kept.
    spare: Vec<Edit>,
    /// By view, until the page changes.
    open_searches: HashMap<usize, OpenSearch>,
    /// The captures of this round, by view and edit.
    captures: HashMap<(usize, Edit), Arc<Assessment>>,
}

/// Searches in some views of a page. At least one of them fails.
pub fn search(views: Vec<TrialView>, plan: &Plan) -> Repair {
    let mut search = match Search::open(views, plan) {
        Ok(search) => search,
        Err(failure) => return Repair { failure: Some(failure), ..Repair::default() },
    };
    let mut failure = search.run().err();
    let changes = search.page.changes();
    let advice = if plan.is_for_writing { Ok(Vec::new()) } else { search.page.advice() };
    let advice = advice.map_err(|cause| failure = failure.take().or(Some(cause))).unwrap_or_default();
    let files = search.page.styles.files.iter().filter(|file| plan.is_for_writing && file.is_generated);
    let generated = files.map(|file| file.name.clone()).collect();
    Repair { advice, changes, trials_left: search.budget.left, generated, failure }
}

impl<'a> Search<'a> {
    fn open(views: Vec<TrialView<'a>>, plan: &Plan) -> Result<Self> {
        // Only CSS is written, so classes are swapped for advice alone.
        let page = EditedPage::open(
            views,
            plan.editable,
            plan.open,
            Some(plan.open_reference).filter(|_| !plan.is_for_writing),
        )?;
        let styles = &page.styles;
        let is_editable = |block: usize| {
            styles.is_open_to_edits(block)
                && (!plan.is_for_writing || styles.files[styles.blocks[block].file].path.is_some())
        };
        Ok(Self {
            is_editable: (0..styles.blocks.len()).map(is_editable).collect(),
            is_for_writing: plan.is_for_writing,
            budget: Budget { left: plan.trials, reserved: 0 },
            page,
            rejected: HashSet::new(),
            spare: Vec::new(),
            open_searches: HashMap::new(),
            captures: HashMap::new(),
        })
    }

    fn run(&mut self) -> Result<()> {
        self.try_class_swaps()?;
        while self.budget.left > 0 && !self.page.views.iter().all(|view| view.now.passes) {
            let (rejected, left) = (self.rejected.len(), self.budget.left);
            if self.round()? {
                self.open_searches.clear();
            } else if let Some(edit) = self.page.drop_provisional()? {
                self.rejected.insert(edit);
                self.open_searches.clear();
            } else {
                // With some edits ruled out or some ideas left, the next round gets to others.
                let has_ideas = self.open_searches.values().any(|open| !open.agenda.is_empty());
                if self.rejected.len() == rejected && !(has_ideas && self.budget.left < left) {
                    break;
                }
            }
        }
        self.page.drop_provisional()?;
        self.page.reorder(self.is_for_writing)
    }

    /// Gives elements the classes that they have in the reference. A swap that does not help yet may after the others.
    fn try_class_swaps(&mut self) -> Result<()> {
        let swap_of = |(block, origin)| match origin {
            Origin::Classes(_) => Some(Edit::new(block, CLASS, "swapped")),
            _ => None,
        };
        let mut waiting: Vec<Edit> =
            self.page.styles.blocks.iter().map(|block| block.origin).enumerate().filter_map(swap_of).collect();
        let mut untried = waiting.len();
        while untried > 0 && self.budget.left > 0 {
            let edit = waiting.remove(0);
            let views = &self.page.views;
            let failing =
                (0..views.len()).filter(|&at| !views[at].now.passes && !views[at].styled[edit.block].is_empty());
            let worst = failing.max_by(|&a, &b| views[a].now.distance.total_cmp(&views[b].now.distance));
            self.captures.clear();
            if worst.map_or(Ok(false), |at| self.keep(at, &edit, false))? {
                untried = waiting.len();
            } else {
                waiting.push(edit);
                untried -= 1;
            }
        }
        Ok(())
    }

    /// Looks for one edit, by the cheap means in every failing view before the costly ones. Says whether it kept one.
    fn round(&mut self) -> Result<bool> {
        let mut failing: Vec<usize> =
            (0..self.page.views.len()).filter(|&at| !self.page.views[at].now.passes).collect();
        // Errors are easiest to read where the fewest lines have wrapped differently.
        failing.sort_by_key(|&at| {
            (self.page.views[at].targets.has_rewrapped(), std::cmp::Reverse(self.page.views[at].now.reference.width()))
        });
        self.captures.clear();
        let spare = std::mem::take(&mut self.spare);
        for &at in &failing {
            if !self.open_searches.contains_key(&at) && self.try_proposals(at, &spare, at == failing[0])? {
                return Ok(true);
            }
        }
        for &at in &failing {
            if self.search_further(at)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Tries the values that a view's reference shows, and earlier leads. If none is kept, it opens the view's search.
    fn try_proposals(&mut self, at: usize, spare: &[Edit], is_first: bool) -> Result<bool> {
        let mut proposals = self.page.views[at].proposals(&self.page.styles);
        proposals.retain(|proposal| self.is_editable[proposal.edit.block] && !self.rejected.contains(&proposal.edit));
        let mut explorer = self.explorer(at, Vec::new());
        explorer.try_proposals(&proposals)?;
        explorer.try_again(spare)?;
        let (leads, is_known) = (explorer.leads, self.page.views[at].reference_layout.is_some());
        let is_sure = leads.iter().any(|lead| lead.is_decisive || is_known && lead.is_known);
        if is_sure && self.keep_best(at, &leads)? {
            return Ok(true);
        }
        // Paint is tried in the first failing view, and in any that has no layout errors.
        let is_worth_painting = is_first || !self.page.views[at].targets.has_errors();
        let repainted = if is_worth_painting { self.painter(at).try_proposals(&proposals)? } else { None };
        if self.keep_if_any(at, repainted)? {
            return Ok(true);
        }
        let agenda = Agenda::new(&self.page.views[at], &self.page.styles, &self.is_editable);
        self.open_searches.insert(at, OpenSearch { agenda, leads, has_tried_patches: false });
        Ok(false)
    }

    /// Goes on with a view's search for a part of the budget. Says whether it kept an edit.
    fn search_further(&mut self, at: usize) -> Result<bool> {
        let Some(OpenSearch { mut agenda, leads, has_tried_patches }) = self.open_searches.remove(&at) else {
            return Ok(false);
        };
        let most = if self.page.provisional.is_some() { MAX_IN_ROUND / 4 } else { MAX_IN_ROUND };
        let share = ((self.budget.left as f32 * ROUND_SHARE).ceil() as u32).min(most);
        self.budget.reserved = self.budget.left - share;
        let mut explorer = self.explorer(at, leads);
        explorer.try_agenda(&mut agenda, false)?;
        let (complete, mut leads) = (explorer.complete_lead().map(|lead| lead.edit.clone()), explorer.leads);
        // Where the boxes are right and the pixels are not, the edit may only stand in for another.
        if let Some(edit) = complete
            && !self.is_convincing(at, &edit)?
        {
            let mut explorer = self.explorer(at, leads);
            explorer.try_agenda(&mut agenda, true)?;
            leads = explorer.leads;
        }
        self.budget.reserved = 0;
        if self.keep_best(at, &leads)? {
            return Ok(true);
        }
        let repainted = if has_tried_patches { None } else { self.painter(at).try_patches()? };
        let has_tried_patches = repainted.is_none();
        if self.keep_if_any(at, repainted)? {
            return Ok(true);
        }
        self.open_searches.insert(at, OpenSearch { agenda, leads, has_tried_patches });
        Ok(false)
    }

    fn painter<'s>(&'s mut self, at: usize) -> Painter<'s, 'a> {
        let Self { page: EditedPage { views, styles, .. }, budget, is_editable, rejected, .. } = self;
        Painter { view: &mut views[at], styles, budget, is_editable, rejected }
    }

    fn explorer<'s>(&'s mut self, at: usize, leads: Vec<Lead>) -> Explorer<'s, 'a> {
        let Self { page: EditedPage { views, styles, .. }, budget, rejected, .. } = self;
        let (before, rest) = views.split_at_mut(at);
        let (view, after) = rest.split_at_mut(1);
        Explorer {
            view: &mut view[0],
            others: before.iter_mut().chain(after).collect(),
            styles,
            budget,
            rejected,
            leads,
        }
    }

    /// Ranks the best leads from one view by what they gain in all views, and keeps the first that captures bear out.
    fn keep_best(&mut self, at: usize, leads: &[Lead]) -> Result<bool> {
        let mut ranked = self.explorer(at, leads.to_vec()).best_leads(CONFIRMED_LEADS)?;
        let decisive = ranked.iter().filter(|(_, lead)| lead.is_decisive);
        self.spare = decisive.take(2 * CONFIRMED_LEADS).map(|(_, lead)| lead.edit.clone()).collect();
        ranked.truncate(MAX_FAILURES);
        if self.needs_captures(at, &ranked)? {
            for (merit, lead) in &mut ranked {
                let gain = self.page.views[at].now.distance - self.capture(at, &lead.edit)?.distance;
                *merit = gain.max(0.0) as f32 * lead.preference;
            }
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
        for (_, lead) in ranked {
            if self.keep(
                at,
                &lead.edit,
                lead.is_decisive && lead.preference > MIN_PROVISIONAL_PREFERENCE && self.page.provisional.is_none(),
            )? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the first two leads are rivals between which boxes cannot choose: the first is not exact, or both are.
    fn needs_captures(&mut self, at: usize, ranked: &[(f32, Lead)]) -> Result<bool> {
        let [(merit, first), (second_merit, second), ..] = ranked else { return Ok(false) };
        let is_known = first.is_known && self.page.views[at].reference_layout.is_some();
        Ok(*second_merit > RIVAL_SHARE * merit
            && (!first.is_decisive || second.is_decisive && !is_known && !self.is_convincing(at, &first.edit)?))
    }

    /// How a view would stand with an edit.
    fn capture(&mut self, at: usize, edit: &Edit) -> Result<Arc<Assessment>> {
        if let Some(known) = self.captures.get(&(at, edit.clone())) {
            return Ok(known.clone());
        }
        self.budget.spend(PAGE_CAPTURE);
        let after = self.page.views[at].assess_with(&self.page.styles, edit)?;
        self.captures.insert((at, edit.clone()), after.clone());
        Ok(after)
    }

    fn is_convincing(&mut self, at: usize, edit: &Edit) -> Result<bool> {
        Ok(self.capture(at, edit)?.distance <= CONVINCING_REMAINDER * self.page.views[at].now.distance)
    }

    fn keep_if_any(&mut self, at: usize, edit: Option<Edit>) -> Result<bool> {
        edit.map_or(Ok(false), |edit| self.keep(at, &edit, false))
    }

    /// Captures an edit, first in the view that it came from, and keeps it if the page is closer. With `may_be_provisional` it is
    /// kept provisionally otherwise.
    fn keep(&mut self, at: usize, edit: &Edit, may_be_provisional: bool) -> Result<bool> {
        let own = self.capture(at, edit)?;
        // Advice to leave a gap would be undone as soon as what is missing has been added.
        let is_misleading = !self.is_for_writing && own.has_made_room(&self.page.views[at].now);
        let may_help = may_be_provisional || own.distance < self.page.views[at].now.distance;
        let is_kept = !is_misleading && may_help && self.page.keep(edit, (at, own), may_be_provisional)?;
        if !is_kept {
            self.rejected.insert(edit.clone());
        }
        Ok(is_kept)
    }
}
