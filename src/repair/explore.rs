//! Looks for edits that move things towards their targets in one view, from layouts alone.

use std::collections::HashSet;

use super::budget::Budget;
use super::propose::{self, Knob, Proposal};
use super::source::{self, Edit, Origin, Styles};
use super::tune::{self, Tried};
use super::view::OpenView;
use crate::error::Result;
use crate::explain::{Effect, effect};

/// Edits that gain less than this, in the targets' cost, are rounding.
const LEAST_GAIN: f32 = 0.08;

/// An edit ends the search when it gains this part of the cost, or this much, and does next to no harm.
const DECISIVE_SHARE: f32 = 0.3;
const DECISIVE_GAIN: f32 = 3.0;
const MOST_HARM: f32 = 0.08;

/// A decisive edit that gains this part of the cost ends the search at once. After any other, one more block is searched
/// for each so many trials of the budget, in case the edit only stands in for a better one.
const COMPLETE_SHARE: f32 = 0.85;
const TRIALS_PER_PATIENCE: u32 = 250;

/// How much an edit is preferred, as a factor on its gain, when it adds a declaration and when it adds a rule.
const ADDITION: f32 = 0.93;
const NEW_RULE: f32 = 0.85;

/// The same for a value that people seldom write: a fraction of a pixel, or a negative length.
const ODD_VALUE: f32 = 0.88;

/// The same for a value that the reference has, and for a size that is more often the outcome of another property.
const KNOWN_VALUE: f32 = 1.1;
const OUTCOME: f32 = 0.9;

/// How many blocks, the likeliest first, have their own numbers tried, and how many are offered keywords, for each one
/// that is offered new lengths. Those cost the most trials.
const WRITTEN_PER_ADDED: usize = 4;
const KEYWORDS_PER_ADDED: usize = 2;

/// An edit that lowered the targets' cost in this view.
pub(super) struct Lead {
    pub edit: Edit,
    pub gain: f32,
    /// The factor on its gain when it is ranked.
    pub preference: f32,
    pub is_decisive: bool,
}

pub(super) struct Explorer<'s, 'v> {
    pub view: &'s mut OpenView<'v>,
    pub styles: &'s Styles,
    pub budget: &'s mut Budget,
    /// For each block, whether it may be edited.
    pub is_editable: &'s [bool],
    /// Edits that a capture has shown not to help.
    pub rejected: &'s HashSet<Edit>,
    pub leads: Vec<Lead>,
}

impl Explorer<'_, '_> {
    /// Tries those of the reference's own values that may move something.
    pub(super) fn try_proposals(&mut self, proposals: &[Proposal]) -> Result<()> {
        for Proposal { edit, name, .. } in proposals.iter().filter(|proposal| effect(proposal.name) != Effect::Paint) {
            if self.view.targets.has_errors() && !self.budget.is_spent() {
                let is_outcome = matches!(*name, "width" | "height") && !self.styles.is_in_place(edit);
                let tried = tune::try_edit(self.view, self.styles, edit.clone(), self.budget)?;
                self.note(tried, if is_outcome { OUTCOME } else { KNOWN_VALUE });
            }
        }
        Ok(())
    }

    pub(super) fn try_again(&mut self, edits: &[Edit]) -> Result<()> {
        for edit in edits.iter().filter(|edit| !self.rejected.contains(edit) && !self.styles.edits.contains(edit)) {
            let tried = tune::try_edit(self.view, self.styles, edit.clone(), self.budget)?;
            self.note(tried, 1.0);
        }
        Ok(())
    }

    /// Tries other numbers and new declarations in the likeliest blocks, until one is decisive or the budget is spent.
    pub(super) fn try_blocks(&mut self) -> Result<()> {
        if !self.view.targets.has_errors() {
            return Ok(());
        }
        let (now, blocks) = (self.view.now.clone(), self.ranked_blocks());
        let patience = ((self.budget.left - self.budget.reserved) / TRIALS_PER_PATIENCE) as usize;
        let mut written = blocks
            .iter()
            .map(|&(block, _)| propose::written_knobs(self.styles, block))
            .filter(|knobs| !knobs.is_empty());
        let mut without_keywords = blocks.iter();
        for (rank, &(block, suspect)) in blocks.iter().enumerate() {
            let batch: Vec<Knob> = written
                .by_ref()
                .take(if rank == 0 { 3 * WRITTEN_PER_ADDED } else { WRITTEN_PER_ADDED })
                .flatten()
                .collect();
            self.try_knobs(batch.iter().filter(|knob| !knob.is_paint()))?;
            if self.is_done(rank >= patience) {
                break;
            }
            let next = without_keywords.by_ref().take(KEYWORDS_PER_ADDED);
            let keywords: Vec<Edit> =
                next.flat_map(|&(block, _)| propose::keywords(&now.layout, block, &self.view.styled[block])).collect();
            for edit in keywords {
                if !self.budget.is_spent() {
                    let tried = tune::try_edit(self.view, self.styles, edit, self.budget)?;
                    self.note(tried, 1.02);
                }
            }
            self.try_knobs(propose::added_knobs(self.styles, &now.layout, block, suspect).iter())?;
            if self.is_done(rank + 1 >= patience) {
                break;
            }
        }
        Ok(())
    }

    fn try_knobs<'k>(&mut self, knobs: impl Iterator<Item = &'k Knob>) -> Result<()> {
        let mut jumpy = Vec::new();
        for knob in knobs {
            if !self.budget.is_spent() {
                let (best, has_effect) = tune::secant(self.view, self.styles, knob, self.budget)?;
                best.into_iter().for_each(|tried| self.note(tried, 1.0));
                jumpy.extend((has_effect && knob.rewraps()).then_some(knob));
            }
        }
        for knob in jumpy {
            if self.is_done(true) || !self.view.targets.has_rewrapped() {
                break;
            }
            let resting = self.view.targets.cost;
            let cost = |value| Ok(Some(tune::try_edit(self.view, self.styles, knob.edit(value), self.budget)?.cost));
            if let Some((value, _)) = tune::sweep(knob, resting, cost)? {
                let tried = tune::try_edit(self.view, self.styles, knob.edit(value), self.budget)?;
                self.note(tried, 1.0);
            }
        }
        Ok(())
    }

    /// Whether to stop: the budget is spent, or a decisive lead leaves so little that no other could be much better.
    /// Once `is_impatient`, any decisive lead will do.
    fn is_done(&self, is_impatient: bool) -> bool {
        let is_enough = |lead: &Lead| is_impatient || lead.gain >= COMPLETE_SHARE * self.view.targets.cost;
        self.budget.is_spent() || self.leads.iter().any(|lead| lead.is_decisive && is_enough(lead))
    }

    /// Keeps an edit that gains anything as a lead.
    fn note(&mut self, Tried { edit, errors, cost }: Tried, preference: f32) {
        let (targets, gain) = (&self.view.targets, self.view.targets.cost - cost);
        if gain < LEAST_GAIN || self.rejected.contains(&edit) || self.leads.iter().any(|lead| lead.edit == edit) {
            return;
        }
        let block = edit.block;
        let kind = match self.styles.blocks[block].origin {
            Origin::NewRule => NEW_RULE,
            _ if self.styles.is_in_place(&edit) => 1.0,
            _ => ADDITION,
        };
        let is_odd = |number: &source::Number| number.value < 0.0 || number.unit == "px" && number.value.fract() != 0.0;
        let odd_numbers = |edit: Option<&Edit>| {
            source::numbers(&self.styles.css(block, edit)).iter().filter(|number| is_odd(number)).count()
        };
        let kind = if odd_numbers(Some(&edit)) > odd_numbers(None) { kind * ODD_VALUE } else { kind };
        let is_large = gain >= (DECISIVE_SHARE * targets.cost).min(DECISIVE_GAIN.max(0.1 * targets.cost));
        let is_decisive = is_large && targets.harm(&errors) <= MOST_HARM * gain && targets.is_exact(&errors);
        self.leads.push(Lead { edit, gain, preference: preference * kind, is_decisive });
    }

    /// The editable blocks that style a suspect element, the likeliest first, each with its likeliest element.
    fn ranked_blocks(&self) -> Vec<(usize, usize)> {
        let suspicion = self.view.targets.suspicion(&self.view.now.layout);
        let rank = |(block, elements): (usize, &Vec<usize>)| {
            let suspect = elements
                .iter()
                .copied()
                .max_by(|&a, &b| suspicion[a].total_cmp(&suspicion[b]))
                .filter(|_| self.is_editable[block])?;
            let sum: f32 = elements.iter().map(|&element| suspicion[element]).sum();
            let preference = if self.styles.blocks[block].origin == Origin::NewRule { 0.3 } else { 1.0 };
            Some((preference * sum / (elements.len() as f32).powf(0.6), block, suspect)).filter(|ranked| ranked.0 > 0.0)
        };
        let mut ranked: Vec<_> = self.view.styled.iter().enumerate().filter_map(rank).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.into_iter().map(|(_, block, suspect)| (block, suspect)).collect()
    }
}
