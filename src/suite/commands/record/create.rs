//! The steps of `fidelis record`, in order.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use fidelis_core::error::{Error, Result};
use fidelis_engine::RenderContext;
use fidelis_engine::compare::Progress;
use fidelis_system::{files, parallel};

use super::tables::{HEADER, NewTable, RecordRequest};
use crate::suite::commands::{exclusive, task};
use crate::suite::config::{CaseSpec, SettingsFile};
use crate::suite::layout::{SETTINGS_FILE, SuitePaths, TASK_FILE};
use crate::suite::model::Suite;
use crate::suite::protection::locked_files;
use crate::suite::recordings::{CaseChanges, Pending, Recorded, RecordingForm, SavedDraft, Seen, Update, save_all};
use crate::suite::run::Servers;

/// Records the sources, adds their tables to the settings, and locks the suite. A source that has just such a table
/// already is recorded again. One of which nothing could be recorded gets no table.
pub(crate) fn record(
    request: &RecordRequest,
    render_context: &RenderContext,
    progress: Progress,
) -> Result<Vec<Recorded>> {
    request.validate()?;
    if request.sources.is_empty() {
        Suite::open(&request.folder)?;
    }
    let browser = request.options.render.browser.clone();
    let transaction = exclusive::begin(&request.folder, browser.as_deref(), render_context)?;
    let (before, paths) = (existing(request)?, transaction.paths.clone());
    let path = paths.shown(SETTINGS_FILE);
    let mut head = if before.is_some() { files::read_text_to_rewrite(&path)? } else { HEADER.into() };
    if let Some(server) = request.server_table(&paths)?.filter(|server| !head.contains(server)) {
        head = format!("{head}\n{server}");
    }
    let known = SettingsFile::new(path.clone(), head.clone())?.parse()?;
    let _servers = Servers::start(&known.servers, &paths.root, None, browser.clone(), render_context)?;

    let (mut tables, again) = name_tables(request, &paths, before.as_ref(), &head, render_context)?;
    let text = |tables: &[NewTable]| {
        tables.iter().fold(head.clone(), |text, table| text + "\n" + &table.text(request, &paths))
    };
    let suite_of = |tables: &[NewTable]| -> Result<Suite> {
        let mut suite = Suite::with_settings(SettingsFile::new(path.clone(), text(tables))?, paths.clone())?;
        suite.browser.clone_from(&browser);
        Ok(suite)
    };
    let mut suite = suite_of(&tables)?;
    let is_due = |index: usize| {
        request.sources.is_empty() || index >= known.cases.len() || again.contains(&known.cases[index].reference)
    };
    let mut updates =
        drafts(&suite, render_context, is_due, &transaction.scratch().join("drafts"), request.jobs, progress)?;
    for Update { spec, seen, .. } in updates.iter_mut().filter(|_| request.options.accept_problems) {
        let table = spec.table_index.checked_sub(known.cases.len()).and_then(|index| tables.get_mut(index));
        let (Seen::Page(draft), Some(table)) = (seen, table) else { continue };
        let ids = draft.unaccepted(&spec.options).filter(|problem| !problem.is_disqualifying());
        let ids: BTreeSet<String> =
            ids.filter_map(|problem| problem.id.clone()).chain(table.accepted_problems.drain(..)).collect();
        table.accepted_problems = Vec::from_iter(ids);
        spec.options.accepted_problems.extend(table.accepted_problems.clone());
    }
    let recorded = save_all(&suite, render_context, &transaction, &updates, request.jobs)?;

    let saved = updates.iter().zip(&recorded).filter(|(_, case)| case.form != RecordingForm::Failed);
    let saved: Vec<&CaseSpec> = saved.map(|(update, _)| &update.spec).collect();
    if saved.is_empty() {
        return Ok(recorded);
    }
    let mut index = known.cases.len()..;
    tables.retain(|_| index.next().is_some_and(|index| saved.iter().any(|spec| spec.table_index == index)));
    let has_default_task = before.is_some_and(|suite| task::task_text(&suite).ok() == task::default_text(&suite).ok());
    if !tables.is_empty() || request.server.is_some() {
        transaction.write(&path, text(&tables).as_bytes())?;
    }
    if has_default_task {
        suite = suite_of(&tables)?;
        transaction.write(&paths.shown(TASK_FILE), task::default_text(&suite)?.as_bytes())?;
    }
    transaction.commit()?;
    exclusive::finish(&transaction, browser.as_deref(), render_context, request.jobs)?;
    let state = &transaction.state;
    let (mut pending, _guard) = Pending::lock(state, &locked_files::current(&suite))?;
    saved.iter().for_each(|spec| pending.settle(state, &spec.name));
    pending.save(state)?;
    Ok(recorded)
}

/// The suite to extend. It must match its lock, or locking it again would accept whatever else has changed.
fn existing(request: &RecordRequest) -> Result<Option<Suite>> {
    if !request.folder.join(SETTINGS_FILE).exists() && !request.sources.is_empty() {
        return Ok(None);
    }
    let suite = Suite::open(&request.folder)?;
    locked_files::verify(&suite, &locked_files::current(&suite))?;
    Ok(Some(suite))
}

/// The tables to add, each with a free name, and the references of those that the settings have already.
fn name_tables(
    request: &RecordRequest,
    paths: &SuitePaths,
    before: Option<&Suite>,
    settings: &str,
    render_context: &RenderContext,
) -> Result<(Vec<NewTable>, Vec<String>)> {
    let (mut tables, mut again) = (Vec::<NewTable>::new(), Vec::new());
    for source in &request.sources {
        let mut table = NewTable::of(source, request, render_context);
        let plain = table.name.clone();
        for number in 2.. {
            let known = before
                .iter()
                .flat_map(|suite| &suite.settings.cases)
                .find(|known| known.reference == table.reference());
            table.accepted_problems =
                known.map(|known| known.options.given.resolve()).transpose()?.unwrap_or_default().accepted_problems;
            table.accepted_problems.retain(|id| !request.options.accepted_problems.contains(id));
            if known.is_some() && has_table(settings, &table.text(request, paths)) {
                again.push(table.reference());
                break;
            }
            let is_taken = known.is_some()
                || paths.shown(table.reference()).exists()
                || before.is_some_and(|suite| suite.has_name_like(&table.name))
                || tables.iter().any(|other| other.name.eq_ignore_ascii_case(&table.name));
            if !is_taken {
                tables.push(table);
                break;
            }
            if request.name.is_some() {
                return Err(Error::Usage(format!(
                    "the suite has a case or a recording named {plain:?}; give another --name"
                )));
            }
            table.name = format!("{plain}-{number}");
        }
    }
    Ok((tables, again))
}

/// Whether the settings have a table with these lines and no others.
fn has_table(settings: &str, table: &str) -> bool {
    let ends_there = |rest: &str| rest.trim_start().chars().next().is_none_or(|next| "[#".contains(next));
    settings.split(table).skip(1).any(ends_there)
}

/// Drafts the recorded cases of the tables that are due, with the new stories and pages among them.
fn drafts(
    suite: &Suite,
    render_context: &RenderContext,
    is_due: impl Fn(usize) -> bool,
    staging: &std::path::Path,
    jobs: Option<usize>,
    progress: Progress,
) -> Result<Vec<Update>> {
    let listed: Vec<&CaseSpec> =
        suite.cases.iter().filter(|spec| spec.is_recorded() && is_due(spec.table_index)).collect();
    let changes = CaseChanges::find(suite, render_context, &listed, &is_due, |_| true)?;
    let specs: Vec<&CaseSpec> = listed.into_iter().filter(|spec| !changes.has(spec)).chain(&changes.new).collect();
    if specs.is_empty() && changes.removed.is_empty() {
        return Err(Error::Usage("there is nothing to record; name a page, as in `fidelis record site/`".into()));
    }
    let done = AtomicUsize::new(0);
    let mut updates = parallel::map(&specs, jobs, |&spec| {
        let folder = staging.join(files::digest(&spec.name));
        let seen = match SavedDraft::make(suite, render_context, spec, &folder) {
            Ok(draft) => Seen::Page(draft),
            Err(error @ (Error::Usage(_) | Error::Unavailable(_))) => return Err(error),
            Err(error) => Seen::Unrecordable(error.to_string()),
        };
        progress(1 + done.fetch_add(1, Relaxed), specs.len());
        Ok(Update { spec: spec.clone(), seen, folder, change_id: None })
    })?;
    updates.extend(changes.removed.iter().map(|spec| Update {
        spec: spec.clone(),
        seen: Seen::Removed,
        folder: staging.into(),
        change_id: None,
    }));
    updates.sort_by(|a, b| a.spec.name.cmp(&b.spec.name));
    Ok(updates)
}
