//! What builders and reviewers are told.

use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_system::paths::portable;
use fidelis_system::platform::quote;
use minijinja::{Environment, Value, context};

use super::plan::Plan;
use super::state::Feedback;
use crate::agent::runner::fidelis_path;
use crate::report;
use crate::result::round::Ledger;
use crate::suite::DISPUTE_FILE;

/// How many rounds a builder that keeps no conversation is reminded of.
const MAX_EARLIER_ROUNDS: usize = 10;

/// The builder's prompt for the next round. If it `remembers` its conversation, the task is not repeated.
pub(super) fn builder(plan: &Plan, ledger: &Ledger, feedback: &Feedback, remembers: bool) -> Result<String> {
    let text = |path: &Path| path.display().to_string();
    let texts = |paths: &[PathBuf]| paths.iter().map(|path| text(path)).collect::<Vec<_>>();
    let earlier = &ledger.rounds[ledger.rounds.len().saturating_sub(MAX_EARLIER_ROUNDS)..];
    let rejected = earlier.last().into_iter().flat_map(|round| &round.reviews).filter(|review| !review.accepted);
    let rejections = rejected.map(|review| format!("### {} did not accept\n\n{}", review.name, review.message));
    let values = context! {
        task => if remembers { "" } else { &plan.task },
        workspace => text(&plan.workspace.root),
        suite => text(&plan.address.suite),
        materials => texts(&plan.reach.materials),
        program => quote(portable(&fidelis_path())),
        dispute => text(&plan.workspace.root.join(DISPUTE_FILE)),
        earlier => earlier.iter().map(|round| format!("- Round {}: {}", round.round, report::ledger::standing(&round.standing))).collect::<Vec<_>>(),
        round => ledger.rounds.len() + 1,
        rounds => plan.settings.max_rounds(),
        check => feedback.check.as_str(),
        pictures => texts(&feedback.pictures),
        rejections => rejections.collect::<Vec<_>>(),
    };
    render(include_str!("prompts/builder.md"), values)
}

pub(super) fn reviewer(task: &str, focus: Option<&str>) -> Result<String> {
    render(include_str!("prompts/reviewer.md"), context! { task => task, focus => focus.unwrap_or_default() })
}

fn render(template: &str, values: Value) -> Result<String> {
    Environment::new().render_str(template, values).map_err(|cause| Error::render("a prompt", cause))
}
