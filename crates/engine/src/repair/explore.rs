//! Looks for edits that move things towards their targets in one view, from layouts alone.

use std::collections::HashSet;

use fidelis_core::css::properties::{Effect, effect};
use fidelis_core::error::Result;

use super::agenda::{Agenda, Idea};
use super::budget::Budget;
use super::propose::{Knob, Proposal};
use super::source::{self, Edit, Origin, Styles};
use super::targets::Axis;
use super::tune::{self, Tried};
use super::view::OpenView;

/// Edits that gain less than this, in the targets' cost, are rounding.
const MIN_GAIN: f32 = 0.08;

/// An edit ends the search when it gains this part of the cost, or this much, and does next to no harm.
const DECISIVE_SHARE: f32 = 0.3;
const DECISIVE_GAIN: f32 = 3.0;
const MAX_HARM: f32 = 0.08;

/// A plain, decisive edit that gains this part of the cost ends the search at once. After any other it goes on until it has used
/// a part of its budget, in case the edit only stands in for a better one.
const COMPLETE_SHARE: f32 = 0.95;
const PATIENCE: f32 = 0.3;

/// The part of its gain in one view that an edit may lose in another. A value that suits one width alone loses more.
const MAX_LOSS: f32 = 0.25;

/// The priority of a sweep as a part of its secant search's: for a knob that often moves line breaks, and for any other.
const SWEEP: (f32, f32) = (0.5, 0.15);

/// How much an edit is preferred, as a factor on its gain, when it adds a declaration and when it adds a rule.
const ADDITION: f32 = 0.93;
const NEW_RULE: f32 = 0.85;

/// The same for a value that people seldom write: a fine fraction, or a negative length.
const ODD_VALUE: f32 = 0.88;

/// The same for a value that the reference has, and for a size that is more often the outcome of another property.
const KNOWN_VALUE: f32 = 1.1;
const OUTCOME: f32 = 0.9;

/// The same for a keyword, which has no number that could have been fitted to the errors.
const KEYWORD: f32 = 1.04;

/// The same is the number of a block's elements to this power, so that of two equal edits the narrower is chosen.
const BREADTH: f32 = -0.015;

/// An edit that lowered the targets' cost in this view.
#[derive(Clone)]
pub(super) struct Lead {
    pub edit: Edit,
    pub gain: f32,
    /// The factor on its gain when it is ranked.
    pub preference: f32,
    pub is_decisive: bool,
    /// Whether its value is one that the reference has.
    pub is_known: bool,
    /// Whether it is a keyword, or a usual number in a declaration that is there.
    is_plain: bool,
    /// Its gain in all views, once that is known.
    pub total: Option<f32>,
}

pub(super) struct Explorer<'s, 'v> {
    pub view: &'s mut OpenView<'v>,
    pub others: Vec<&'s mut OpenView<'v>>,
    pub styles: &'s Styles,
    pub budget: &'s mut Budget,
    /// Edits that a capture has shown not to help.
    pub rejected: &'s HashSet<Edit>,
    pub leads: Vec<Lead>,
}

impl Explorer<'_, '_> {
    /// Tries those of the reference's own values that may move something.
    pub(super) fn try_proposals(&mut self, proposals: &[Proposal]) -> Result<()> {
        for proposal in proposals.iter().filter(|proposal| effect(proposal.name) != Effect::Paint) {
            if self.view.targets.has_errors() && !self.budget.is_spent() {
                let (edit, is_outcome) = (&proposal.edit, proposal.is_outcome(self.styles));
                let tried = tune::try_edit(self.view, self.styles, edit.clone(), self.budget)?;
                if self.view.reference_layout.is_some() && self.styles.is_in_place(edit) {
                    self.note_if_cancelled(&tried);
                }
                self.note(tried, if is_outcome { OUTCOME } else { KNOWN_VALUE })?;
            }
        }
        Ok(())
    }

    /// Keeps a value of the reference as the last of the leads if it mends some spacing exactly and still gains nothing:
    /// another mistake has made up for this one, so all that follows now leaves its place.
    fn note_if_cancelled(&mut self, Tried { edit, errors, cost }: &Tried) {
        let (targets, spacing) = (&self.view.targets, self.view.targets.spacing_only(errors));
        let gain = targets.cost - targets.cost_of(&spacing);
        if gain >= MIN_GAIN && self.mends_exactly(&spacing, gain) && targets.cost - cost < MIN_GAIN {
            self.leads.push(Lead {
                edit: edit.clone(),
                gain: 0.0,
                preference: KNOWN_VALUE,
                is_decisive: true,
                is_known: true,
                is_plain: false,
                total: Some(0.0),
            });
        }
    }

    pub(super) fn try_again(&mut self, edits: &[Edit]) -> Result<()> {
        for edit in edits.iter().filter(|edit| !self.rejected.contains(edit) && !self.styles.edits.contains(edit)) {
            let tried = tune::try_edit(self.view, self.styles, edit.clone(), self.budget)?;
            self.note(tried, 1.0)?;
        }
        Ok(())
    }

    /// Tries the ideas on an agenda until one is decisive or the budget is spent. With `wants_rivals`, a lead that leaves
    /// nothing to gain ends the search no sooner than any other.
    pub(super) fn try_agenda(&mut self, agenda: &mut Agenda, wants_rivals: bool) -> Result<()> {
        self.leads.retain(|lead| !self.rejected.contains(&lead.edit));
        let impatient_from = self.budget.left - (PATIENCE * (self.budget.left - self.budget.reserved) as f32) as u32;
        while !self.is_done(self.budget.left <= impatient_from, wants_rivals)
            && let Some((priority, idea)) = agenda.pop()
        {
            let may_rewrap = idea.axis() != Axis::Down && self.view.targets.has_rewrapped();
            match idea {
                Idea::Keyword(edit) => {
                    let tried = tune::try_edit(self.view, self.styles, edit, self.budget)?;
                    self.note(tried, KEYWORD)?;
                }
                Idea::Tune(knob) => {
                    let (best, has_effect) = tune::secant(self.view, self.styles, &knob, self.budget)?;
                    best.into_iter().try_for_each(|(value, tried)| self.note_value(&knob, value, tried))?;
                    if has_effect && may_rewrap {
                        agenda.push(priority * if knob.rewraps() { SWEEP.0 } else { SWEEP.1 }, Idea::Sweep(knob));
                    }
                }
                Idea::Sweep(knob) => {
                    let resting = self.view.targets.cost;
                    let cost =
                        |value| Ok(Some(tune::try_edit(self.view, self.styles, knob.edit(value), self.budget)?.cost));
                    if let Some((value, _)) = tune::sweep(&knob, resting, cost)? {
                        let tried = tune::try_edit(self.view, self.styles, knob.edit(value), self.budget)?;
                        self.note_value(&knob, value, tried)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The best leads by their gain in all views, with that gain times their preference. None harms another view much.
    pub(super) fn best_leads(mut self, count: usize) -> Result<Vec<(f32, Lead)>> {
        let mut leads = std::mem::take(&mut self.leads);
        leads.retain(|lead| !self.rejected.contains(&lead.edit));
        leads.sort_by(|a, b| (b.gain * b.preference).total_cmp(&(a.gain * a.preference)));
        let mut ranked = Vec::new();
        for lead in leads.into_iter().take(4 * count) {
            if ranked.len() < count || lead.is_decisive {
                let total = if lead.total.is_some() { lead.total } else { self.total_gain(&lead.edit, lead.gain)? };
                ranked.extend(total.map(|total| (total * lead.preference, lead)));
            }
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(ranked)
    }

    /// What an edit that gains `gain` here gains in all views, unless it harms one of them much.
    fn total_gain(&mut self, edit: &Edit, gain: f32) -> Result<Option<f32>> {
        self.budget.spend(1);
        let mut total = gain;
        for view in &mut self.others {
            let errors = view.errors_with(self.styles, edit)?;
            let own = view.targets.cost - view.targets.cost_of(&errors);
            if own < -MAX_LOSS * gain {
                return Ok(None);
            }
            total += own;
        }
        Ok(Some(total))
    }

    /// A decisive lead that leaves so little that, as far as boxes tell, no other could be much better.
    pub(super) fn complete_lead(&self) -> Option<&Lead> {
        let least = COMPLETE_SHARE * self.view.targets.cost;
        self.leads.iter().find(|lead| lead.is_decisive && lead.is_plain && lead.gain >= least)
    }

    /// Whether to stop. Once `is_impatient`, any decisive lead will do.
    fn is_done(&self, is_impatient: bool, wants_rivals: bool) -> bool {
        self.budget.is_spent()
            || is_impatient && self.leads.iter().any(|lead| lead.is_decisive)
            || !wants_rivals && self.complete_lead().is_some()
    }

    /// Notes a knob's best value, and beside an odd one the nearest that people write.
    fn note_value(&mut self, knob: &Knob, value: f32, tried: Tried) -> Result<()> {
        let usual = source::nearest_usual(value, &knob.unit);
        let is_worth_it = self.view.targets.cost - tried.cost >= MIN_GAIN && knob.edit(usual) != tried.edit;
        if is_worth_it && knob.allows(usual) && knob.edit(usual) != knob.edit(knob.value) {
            let rounded = tune::try_edit(self.view, self.styles, knob.edit(usual), self.budget)?;
            self.note(rounded, 1.0)?;
        }
        self.note(tried, 1.0)
    }

    /// Whether an edit that gains `gain` leaves next to nothing of the errors that it lowers, and does next to no harm.
    fn mends_exactly(&self, errors: &[f32], gain: f32) -> bool {
        self.view.targets.harm(errors) <= MAX_HARM * gain && self.view.targets.is_exact(errors)
    }

    /// Keeps an edit that gains anything as a lead.
    fn note(&mut self, Tried { edit, errors, cost }: Tried, preference: f32) -> Result<()> {
        let (targets, gain) = (&self.view.targets, self.view.targets.cost - cost);
        if gain < MIN_GAIN || self.rejected.contains(&edit) || self.leads.iter().any(|lead| lead.edit == edit) {
            return Ok(());
        }
        let block = edit.block;
        let kind = match self.styles.blocks[block].origin {
            Origin::NewRule => NEW_RULE,
            _ if self.styles.is_in_place(&edit) => 1.0,
            _ => ADDITION,
        };
        let odd_numbers = |edit: Option<&Edit>| {
            source::numbers(&self.styles.css(block, edit)).iter().filter(|number| number.is_odd()).count()
        };
        let kind = if odd_numbers(Some(&edit)) > odd_numbers(None) { kind * ODD_VALUE } else { kind };
        let is_large = gain >= (DECISIVE_SHARE * targets.cost).min(DECISIVE_GAIN.max(0.1 * targets.cost));
        let is_decisive = is_large && self.mends_exactly(&errors, gain);
        let (is_known, is_plain) = (preference * kind > 1.0, preference * kind > ADDITION);
        let preference = preference * kind * (self.view.styled[block].len().max(1) as f32).powf(BREADTH);
        // A decisive lead ends the search, so it must hold at the other widths too.
        let total = if is_decisive { self.total_gain(&edit, gain)? } else { None };
        if !is_decisive || total.is_some() {
            self.leads.push(Lead { edit, gain, preference, is_decisive, is_known, is_plain, total });
        }
        Ok(())
    }
}
