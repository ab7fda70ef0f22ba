//! `LOOP.md`: the task, written so that a small model can follow it unaided.

use fidelis_core::error::Result;
use fidelis_system::files;
use minijinja::{Value, context};

use super::template;
use crate::suite::config::{CaseSpec, may_be_page};
use crate::suite::layout::{DISPUTE_FILE, MATERIALS, TASK_FILE};
use crate::suite::model::Suite;

const TEMPLATE: &str = include_str!("task.md");

/// How many cases the task names, so that it stays short. The check names the rest when they fail.
const MAX_LISTED_CASES: usize = 12;

/// The text of the suite's `LOOP.md` or, without that file, the default text.
pub(crate) fn task_text(suite: &Suite) -> Result<String> {
    let path = suite.paths.shown(TASK_FILE);
    if path.exists() { files::read_text(&path) } else { default_text(suite) }
}

/// Writes `LOOP.md`, unless there is one: the owner may have edited it.
pub(super) fn write_if_absent(suite: &Suite) -> Result<()> {
    let path = suite.paths.shown(TASK_FILE);
    if path.exists() { Ok(()) } else { files::write(&path, default_text(suite)?) }
}

/// The task for the suite as it is now. It mentions only visible cases.
pub(super) fn default_text(suite: &Suite) -> Result<String> {
    let paths = &suite.paths;
    let case = |spec: &CaseSpec| {
        let work = spec.candidate.as_ref().map(|candidate| format!("write `{}`", paths.stored_source(candidate)));
        let materials = suite.materials(spec).map(|path| format!("; work from `{}`", paths.stored(&path)));
        format!(
            "{}: {}{}.",
            spec.name,
            work.unwrap_or_else(|| format!("fix the converter, `{}`", suite.converter_name(spec).unwrap_or_default())),
            materials.unwrap_or_default()
        )
    };
    let values = context! {
            cases => Value::from_iter(suite.visible_cases().take(MAX_LISTED_CASES).map(case)),
            more => suite.visible_cases().count().saturating_sub(MAX_LISTED_CASES),
            converts => suite.visible_cases().any(|spec| spec.candidate.is_none()),
            pages => suite.visible_cases().any(|spec| spec.candidate.as_ref().is_some_and(may_be_page)),
            is_live => suite.visible_cases().any(|spec| spec.is_live),
    holds_back => suite.visible_cases().any(|spec| !suite.held_back_widths(spec).is_empty()),
    laid_out => paths.shown(MATERIALS).is_dir(),
            dispute => DISPUTE_FILE,
        };
    template::fill(TEMPLATE, values)
}
