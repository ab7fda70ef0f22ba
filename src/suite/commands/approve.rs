//! `fidelis approve`: the owner makes what the last check saw the new reference.

use super::lock::relock;
use crate::error::{Error, Result};
use crate::render::RenderContext;
use crate::suite::config::{CaseSpec, entry_cases, suggestion};
use crate::suite::model::Suite;
use crate::suite::protection::locked_files;
use crate::suite::recordings::{Pending, Recorded, RecordingForm, Update, save_all};
use crate::suite::store::StateDir;

/// Approves the cases that `selectors` pick by name, glob or tag, or all that are waiting. It loads no live page.
pub(crate) fn approve(
    suite: &Suite,
    render_context: &RenderContext,
    selectors: &[String],
    jobs: Option<usize>,
) -> Result<Vec<Recorded>> {
    let (files, state) = (locked_files::current(suite), StateDir::open(&suite.paths)?);
    // Locking afterwards would accept whatever else has changed.
    locked_files::verify(suite, &files)?;
    let (mut pending, _guard) = Pending::lock(&state, &files)?;
    let mut updates = Vec::new();
    for (name, case) in &pending.cases {
        let unlisted = |entry| entry_cases(&suite.settings, case.table_index, &suite.paths, entry);
        let unlisted = case.entry.clone().map(unlisted).transpose()?.into_iter().flatten();
        let spec = suite.case(name).cloned().into_iter().chain(unlisted).find(|spec| spec.name == *name);
        updates.extend(spec.map(|spec| Update {
            spec,
            seen: case.seen.clone(),
            folder: Pending::folder(&state, name),
        }));
    }
    let is_waiting = |selector: &&String| updates.iter().any(|update| CaseSpec::selected_by(selector)(&update.spec));
    if let Some(idle) =
        selectors.iter().find(|selector| !is_waiting(selector) && suite.select(&[selector.to_string()]).is_err())
    {
        let known =
            updates.iter().map(|update| &update.spec).chain(suite.visible_cases()).map(|spec| spec.name.as_str());
        return Err(Error::Usage(format!("no case is named or tagged {idle:?}; {}", suggestion(idle, known))));
    }
    if suite.recordings_folder().is_none() && suite.catalogs().next().is_none() {
        let advice = "make one with `fidelis record`, or accept a known difference with `fidelis baseline`";
        return Err(Error::Usage(format!(
            "no reference of this suite is a recording, so none can be replaced; {advice}"
        )));
    }
    updates.retain(|update| {
        selectors.is_empty() || selectors.iter().any(|selector| CaseSpec::selected_by(selector)(&update.spec))
    });
    if updates.is_empty() {
        return Ok(Vec::new());
    }
    let recorded = save_all(suite, render_context, &updates, jobs);
    // Some recordings may have been replaced before an error.
    relock(&suite.root, suite.browser.clone(), render_context, jobs)?;
    let recorded = recorded?;
    recorded
        .iter()
        .filter(|case| case.form != RecordingForm::Failed)
        .for_each(|case| pending.settle(&state, &case.name));
    pending.save(&state)?;
    Ok(recorded)
}
