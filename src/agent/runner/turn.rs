//! The input and the result of one turn of a builder or reviewer.

use std::path::{Path, PathBuf};
use std::time::Duration;

use fidelis_system::process::{Confinement, Finished};
use serde::{Deserialize, Serialize};

use super::events::Report;
use crate::result::round::{Spending, Tokens};

/// The most bytes of a failed agent's message that are shown: enough for one error, short enough for a round's line.
const MAX_FAILURE_BYTES: usize = 400;
/// How many of a failed agent's last lines are shown, if it reported no error.
const FAILURE_LINES: usize = 3;

/// What carries over from one turn of an agent to the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Conversation {
    pub session: Option<String>,
    /// The last running totals, for agents that count from the start of the conversation.
    pub(super) tokens: Tokens,
    pub(super) cost: f64,
}

/// All that an agent is given.
pub(crate) struct Turn<'a> {
    pub prompt: String,
    pub pictures: &'a [PathBuf],
    pub model: Option<&'a str>,
    pub arguments: &'a [String],
    pub workspace: &'a Path,
    /// Folders outside the workspace that the agent needs to read.
    pub folders: &'a [PathBuf],
    /// A writable folder that lasts as long as the conversation.
    pub notes: &'a Path,
    /// The folder for this turn's prompt and output.
    pub record: PathBuf,
    pub environment: Vec<(&'static str, String)>,
    pub confinement: &'a Confinement,
    pub time_limit: Duration,
}

/// The result of a [`Turn`].
pub(crate) struct TurnResult {
    pub finished: Finished,
    pub report: Report,
    /// The tokens and cost of this turn alone.
    pub spending: Spending,
}

impl TurnResult {
    /// If the agent failed: how its process ended, and its error message.
    pub(crate) fn failure(&self) -> Option<String> {
        let mut words = self.report.error.clone().unwrap_or_else(|| self.finished.last_lines(FAILURE_LINES));
        words.truncate(words.floor_char_boundary(MAX_FAILURE_BYTES));
        let colon = if words.is_empty() { "" } else { ": " };
        (!self.finished.succeeded()).then(|| format!("{}{colon}{words}", self.finished.ending))
    }
}

/// The absolute path of this program, which works even if an agent's shell resets PATH.
pub(crate) fn fidelis_path() -> PathBuf {
    std::env::current_exe().unwrap_or_else(|_| "fidelis".into())
}
