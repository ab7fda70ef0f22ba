//! Adds up what each cause costs on each page, and makes findings of the causes.

use std::collections::HashMap;

use super::pairing::{Paired, Token};
use super::paragraphs::rect_of;
use crate::result::{Finding, FindingKind};

/// A cause on a page.
pub(super) type CauseId = usize;

struct TalliedCause {
    sheet: usize,
    finding: Finding,
    /// How plainly its example shows it.
    prominence: f32,
    /// In how many more places it shows.
    others: usize,
    /// In weights of words.
    cost: f64,
}

#[derive(Default)]
pub(super) struct Tally {
    entries: Vec<TalliedCause>,
    recurring: HashMap<(usize, String), CauseId>,
}

/// A finding about some words of the reference, at the place of their partners.
pub(super) fn about(paired: &Paired, words: &[Token], kind: FindingKind, group: String, message: String) -> Finding {
    let partners =
        || words.iter().filter_map(|own| Some(&paired.0[1][own.partner?]).filter(|it| it.sheet == own.sheet));
    let (home, rect) = (rect_of(words), rect_of(partners()));
    let style = partners().next().map(|partner| &partner.word.style).filter(|style| style.is_in_web_page());
    Finding {
        kind,
        home,
        rect: if rect.is_empty() { home } else { rect },
        selector: style.map(|style| style.owner.clone()),
        group: Some(group),
        message,
        ..Finding::default()
    }
}

impl Tally {
    /// Adds a finding that is a cause of its own.
    pub(super) fn add(&mut self, sheet: usize, finding: Finding) -> CauseId {
        self.entries.push(TalliedCause { sheet, finding, prominence: 0.0, others: 0, cost: 0.0 });
        self.entries.len() - 1
    }

    /// Adds a finding that has one cause with all others of its group. The first stands for them, unless a later one is
    /// far more prominent.
    pub(super) fn add_recurring(&mut self, sheet: usize, finding: Finding, prominence: f32) -> CauseId {
        let (key, finding) =
            ((sheet, finding.group.clone().unwrap_or_default()), Finding { recurring: true, ..finding });
        let Some(&id) = self.recurring.get(&key) else {
            self.recurring.insert(key, self.entries.len());
            self.entries.push(TalliedCause { sheet, finding, prominence, others: 0, cost: 0.0 });
            return self.entries.len() - 1;
        };
        let entry = &mut self.entries[id];
        entry.others += usize::from(entry.finding.message != finding.message || entry.finding.home != finding.home);
        if prominence > 1.5 * entry.prominence {
            (entry.finding, entry.prominence) = (finding, prominence);
        }
        id
    }

    pub(super) fn charge(&mut self, id: CauseId, cost: f64) {
        self.entries[id].cost += cost;
    }

    /// Adds to a cause's share of its view, beside what its words cost.
    pub(super) fn add_share(&mut self, id: CauseId, share: f64) {
        self.entries[id].finding.share += share;
    }

    /// The findings of each sheet, largest first. `text_shares` is the part of each view's difference that words make.
    pub(super) fn finish(self, text_shares: &[f64]) -> Vec<Vec<Finding>> {
        let mut totals = vec![0.0; text_shares.len()];
        self.entries.iter().for_each(|entry| totals[entry.sheet] += entry.cost);
        let mut sheets = vec![Vec::new(); text_shares.len()];
        for TalliedCause { sheet, mut finding, others, cost, .. } in self.entries {
            finding.share += text_shares[sheet] * cost / f64::max(totals[sheet], f64::MIN_POSITIVE);
            if others > 0 {
                finding.message += &format!(" (and {others} more like it)");
            }
            sheets[sheet].extend((finding.share > 0.0).then_some(finding));
        }
        for findings in &mut sheets {
            let total: f64 = findings.iter().map(|finding| finding.share).sum();
            findings
                .iter_mut()
                .for_each(|finding| finding.share = ((finding.share / total * 1e4).round() / 1e4).max(1e-4));
            findings.sort_by(|a, b| b.share.total_cmp(&a.share));
        }
        sheets
    }
}
