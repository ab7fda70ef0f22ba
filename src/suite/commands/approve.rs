//! `fidelis approve`: the owner makes what the last check saw the new reference.

use std::path::Path;

use fidelis_core::error::{Error, Result};
use fidelis_engine::RenderContext;

use super::exclusive;
use crate::suite::config::{CaseSpec, entry_cases, suggestion};
use crate::suite::model::Suite;
use crate::suite::protection::locked_files;
use crate::suite::recordings::{ID_HALF, Pending, Recorded, RecordingForm, Update, save_all};
use crate::suite::store::Environment;

/// Approves the cases that `selectors` pick by name, glob or tag, or all that are waiting. It loads no live page.
/// A selector that ends in `:ID` takes only the change with that id.
pub(crate) fn approve(
    folder: &Path,
    browser: Option<&str>,
    render_context: &RenderContext,
    arguments: &[String],
    jobs: Option<usize>,
) -> Result<Vec<Recorded>> {
    Suite::open(folder)?;
    let transaction = exclusive::begin(folder, browser, render_context)?;
    let mut suite = Suite::open(folder)?;
    suite.browser = browser.map(Into::into);
    let (suite, state) = (&suite, &transaction.state);
    let (selectors, ids): (Vec<String>, Vec<Option<&str>>) =
        arguments.iter().map(|argument| selector_and_id(argument)).unzip();
    let files = locked_files::current(suite);
    // Locking afterwards would accept whatever else has changed.
    locked_files::verify(suite, &files)?;
    let (mut pending, _guard) = Pending::lock(state, &files)?;
    let mut updates = Vec::new();
    for (name, case) in &pending.cases {
        let unlisted = |entry| entry_cases(&suite.settings, case.table_index, &suite.paths, entry);
        let unlisted = case.entry.clone().map(unlisted).transpose()?.into_iter().flatten();
        let spec = suite.case(name).cloned().into_iter().chain(unlisted).find(|spec| spec.name == *name);
        updates.extend(spec.map(|spec| Update {
            spec,
            seen: case.seen.clone(),
            folder: Pending::folder(state, name),
            change_id: None,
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
    for (selector, id) in selectors.iter().zip(ids).filter_map(|(selector, id)| Some((selector, id?))) {
        require_change(&mut updates, selector, id)?;
    }
    if updates.is_empty() {
        return Ok(Vec::new());
    }
    let environment = Environment::detect(browser).digest();
    if updates.iter().any(|update| pending.cases[&update.spec.name].environment != environment) {
        return Err(Error::Usage("the browser or the fonts have changed since the last check; check again".into()));
    }
    let recorded = save_all(suite, render_context, &transaction, &updates, jobs)?;
    transaction.commit()?;
    exclusive::finish(&transaction, browser, render_context, jobs)?;
    recorded
        .iter()
        .filter(|case| case.form != RecordingForm::Failed)
        .for_each(|case| pending.settle(state, &case.name));
    pending.save(state)?;
    Ok(recorded)
}

fn selector_and_id(argument: &str) -> (String, Option<&str>) {
    let is_id = |id: &str| id.len() == 2 * ID_HALF && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    match argument.rsplit_once(':') {
        Some((selector, id)) if is_id(id) => (selector.into(), Some(id)),
        _ => (argument.into(), None),
    }
}

/// Refuses unless the change that waits for a case is the one with this id. Only the documents are compared here,
/// since the screenshots matter only if they are what gets stored.
fn require_change(updates: &mut [Update], selector: &str, id: &str) -> Result<()> {
    let picks = CaseSpec::selected_by(selector);
    let mut picked: Vec<&mut Update> = updates.iter_mut().filter(|update| picks(&update.spec)).collect();
    let is_reviewed =
        |update: &&mut Update| update.seen.change_id().is_some_and(|seen| seen.get(..ID_HALF) == id.get(..ID_HALF));
    if picked.is_empty() || !picked.iter().all(is_reviewed) {
        return Err(Error::Usage(format!(
            "the last check did not see the change {id} of {selector}, so nothing was approved; check and review it again"
        )));
    }
    picked.iter_mut().for_each(|update| update.change_id = Some(id.into()));
    Ok(())
}
