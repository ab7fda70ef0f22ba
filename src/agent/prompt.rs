//! What builders and reviewers are told.

use std::path::{Path, PathBuf};

use minijinja::{Environment, Value, context};
use serde::{Deserialize, Serialize};

use super::plan::Plan;
use super::turn;
use crate::error::{Error, Result};
use crate::process::quote;
use crate::report;
use crate::result::round::Ledger;
use crate::result::run::Run;
use crate::suite::{DISPUTE_FILE, Suite};

/// A picture costs a model as much as a page of text, and it is asked to fix one cause at a time.
const MOST_PICTURES: usize = 3;
/// How many rounds a builder that keeps no conversation is reminded of.
const MOST_EARLIER: usize = 10;

/// What goes back to the builder after a round.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Feedback {
    pub check: String,
    pub pictures: Vec<PathBuf>,
}

/// LOOP.md, and then what the user adds to it.
pub(super) fn task(suite: &Suite, extra: Option<&str>) -> Result<String> {
    let extra = extra.map(|extra| format!("\n\n## Also\n\n{}", extra.trim())).unwrap_or_default();
    Ok(format!("{}{extra}", suite.task()?.trim()))
}

/// The pictures of a run's largest causes, from its worst cases; for a case that has none, its worst view's diff.
pub(super) fn pictures(run: &Run) -> Vec<&Path> {
    let mut failing: Vec<_> = run.cases.iter().map(|case| &case.comparison).filter(|case| !case.passed()).collect();
    let by_score = |a: Option<f64>, b: Option<f64>| b.unwrap_or_default().total_cmp(&a.unwrap_or_default());
    failing.sort_by(|a, b| by_score(a.score, b.score));
    failing.into_iter().flat_map(pictures_of).take(MOST_PICTURES).collect()
}

pub(super) fn pictures_of(comparison: &crate::Comparison) -> Vec<&Path> {
    let causes: Vec<_> =
        comparison.causes.iter().filter_map(|cause| cause.picture.as_deref()).take(MOST_PICTURES).collect();
    let diffs = comparison.views.iter().filter_map(|view| view.score.zip(view.diff.as_deref()));
    let worst = diffs.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, diff)| diff);
    if causes.is_empty() && !comparison.passed() { worst.into_iter().collect() } else { causes }
}

/// The prompt for the round after those in `ledger`. A builder that `remembers` its conversation is not told the task again.
pub(super) fn builder(plan: &Plan, ledger: &Ledger, feedback: &Feedback, remembers: bool) -> Result<String> {
    let text = |path: &Path| path.display().to_string();
    let texts = |paths: &[PathBuf]| paths.iter().map(|path| text(path)).collect::<Vec<_>>();
    let earlier = &ledger.rounds[ledger.rounds.len().saturating_sub(MOST_EARLIER)..];
    let rejected = earlier.last().into_iter().flat_map(|round| &round.reviews).filter(|review| !review.accepted);
    let rejections = rejected.map(|review| format!("### {} did not accept\n\n{}", review.name, review.message));
    let values = context! {
        task => if remembers { "" } else { &plan.task },
        workspace => text(&plan.workspace.root),
        suite => text(&plan.address.suite),
        materials => texts(&plan.reach.materials),
        program => quote(turn::program()),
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
