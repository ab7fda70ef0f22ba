//! What a loop stores so that it can be resumed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::settings::Settings;
use crate::agent::runner::Conversation;
use crate::result::round::{Ledger, Spending};

/// The content of `ledger.json`. It is one file, so that a kill cannot leave the ledger and the resume data out of
/// step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct State {
    #[serde(flatten)]
    pub ledger: Ledger,
    pub resume: Resume,
}

/// What the loop needs, apart from its ledger, in order to resume.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Resume {
    pub settings: Settings,
    /// The digest of the suite as the loop found it.
    pub suite: String,
    pub conversation: Conversation,
    pub feedback: Feedback,
    /// How many times the loop has escalated to a stronger model.
    pub level: usize,
    /// The round from which idle rounds are counted: that of the last escalation or stall.
    pub fresh_from: u32,
    /// What the current round has cost so far.
    pub unfinished: Spending,
    /// The distance of each case when the loop began.
    pub baseline: BTreeMap<String, f64>,
}

/// What goes back to the builder after a round.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Feedback {
    pub check: String,
    pub pictures: Vec<PathBuf>,
}
