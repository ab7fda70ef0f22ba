//! The steps of `fidelis init`, in order.

use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Problem, VERSION, Verdict};
use fidelis_core::secrets;
use fidelis_engine::RenderContext;
use fidelis_engine::compare::Progress;
use fidelis_system::files;
use fidelis_system::paths::normalize;
use serde::Serialize;

use super::import::{self, Importer};
use super::request::InitRequest;
use super::settings_text;
use crate::result::run::Run;
use crate::suite::commands::selftest::{SelftestOptions, selftest};
use crate::suite::commands::{exclusive, lock, task};
use crate::suite::config::{default_name, validate_name};
use crate::suite::layout::{CORPUS, MATERIALS, SETTINGS_FILE, SuitePaths, TASK_FILE};
use crate::suite::model::Suite;
use crate::suite::protection::locked_files;
use crate::suite::store::HeldWidths;

/// What `fidelis init` made.
#[derive(Debug, Serialize)]
pub(crate) struct InitReport {
    pub version: u32,
    /// The verdict of the self-test.
    pub verdict: Verdict,
    /// The new case's name.
    pub case: String,
    pub settings: PathBuf,
    pub task: PathBuf,
    /// The suite's own copy of the reference.
    pub reference: String,
    pub candidate: String,
    pub materials: Option<PathBuf>,
    /// The fixed widths. A drawing or a document may have none.
    pub widths: Vec<u32>,
    /// How many widths are held back.
    pub held_back: usize,
    /// Whether the check can add widths of its own.
    pub live: bool,
    /// What went wrong while the reference was frozen.
    pub problems: Vec<Problem>,
    pub selftest: Run,
}

/// Copies the reference into the suite, writes the settings, the task and the lock, and runs the self-test. If the
/// reference cannot be drawn, no files are left behind.
pub(crate) fn init(request: &InitRequest, render_context: &RenderContext, progress: Progress) -> Result<InitReport> {
    request.options.validate()?;
    request.reference.kind()?;
    if request.reference.is_recording() {
        let cause = "a recording cannot be frozen; name it as a `reference` in fidelis.toml, or use `fidelis record`";
        return Err(Error::input(&request.reference, cause));
    }
    if secrets::is_in_address(&request.candidate.to_string()) {
        return Err(Error::input(
            &request.candidate,
            "its address holds a secret, which would be stored in the suite; sign in with --storage-state",
        ));
    }
    let transaction = exclusive::begin(&request.folder, request.options.render.browser.as_deref(), render_context)?;
    let (before, paths) = (existing(request)?, transaction.paths.clone());
    let name = case_name(request, &paths, before.as_ref())?;
    let page = |path: &Path| {
        paths.stored(&if path.join("index.html").is_file() { path.join("index.html") } else { path.into() })
    };
    let [reference, candidate] =
        [&request.reference, &request.candidate].map(|side| side.path().map_or(side.to_string(), page));
    if reference == candidate {
        return Err(Error::Usage("the candidate is the reference itself; name the file that is to be built".into()));
    }
    let imported = Importer::new(request, &paths, render_context, &name)?.import(progress)?;
    if !imported.held.is_empty() {
        HeldWidths::read(&paths)?.hold_back(&name, &imported.held, &paths)?;
    }
    let (path, task_path) = (paths.shown(SETTINGS_FILE), paths.shown(TASK_FILE));
    let head = if before.is_some() { files::read_text_to_rewrite(&path)? } else { settings_text::header(request)? };
    let has_default_task =
        before.as_ref().is_some_and(|suite| task::task_text(suite).ok() == task::default_text(suite).ok());
    files::write(
        &path,
        format!("{head}\n{}", settings_text::case_table(request, &paths, &name, &imported, before.is_some())),
    )?;
    let mut suite = Suite::open(&request.folder)?;
    suite.browser.clone_from(&request.options.render.browser);
    if has_default_task {
        files::write(&task_path, task::default_text(&suite)?)?;
    }
    lock::lock(&mut suite, render_context, None)?;
    let selftest =
        selftest(&suite, render_context, &SelftestOptions { cases: vec![name.clone()], jobs: None }, &|_, _| ())?;
    let spec = suite.case(&name);
    Ok(InitReport {
        version: VERSION,
        verdict: selftest.verdict,
        settings: path,
        task: task_path,
        reference: imported.reference.to_string(),
        candidate: request.candidate.to_string(),
        materials: spec.and_then(|spec| suite.materials(spec)),
        widths: imported.widths,
        held_back: spec.map_or(0, |spec| suite.held_back_widths(spec).len()),
        live: spec.is_some_and(|spec| spec.is_live),
        problems: imported.problems,
        case: name,
        selftest,
    })
}

/// The suite to add to. It must match its lock, or adding a case would accept whatever else has changed.
fn existing(request: &InitRequest) -> Result<Option<Suite>> {
    let path = normalize(&request.folder.join(SETTINGS_FILE));
    match (path.exists(), request.add) {
        (false, _) => Ok(None),
        (true, false) => {
            let advice = "this is a suite already; pass --add for another case, or -C FOLDER for another suite";
            Err(Error::input(path.display(), advice))
        }
        (true, true) => {
            // Refused before any file is added, so that the lock still holds.
            files::read_text_to_rewrite(&path)?;
            let suite = Suite::open(&request.folder)?;
            locked_files::verify(&suite, &locked_files::current(&suite))?;
            Ok(Some(suite))
        }
    }
}

/// The new case's name: the one asked for, or the first free one after the reference's.
fn case_name(request: &InitRequest, paths: &SuitePaths, suite: Option<&Suite>) -> Result<String> {
    let is_reference = |folder: &Path| {
        request.reference.path().is_some_and(|path| paths.absolute(path).starts_with(paths.absolute(folder)))
    };
    let is_free = |name: &String| {
        let folders = [
            paths.shown(CORPUS).join(name),
            paths.shown(MATERIALS).join(name),
            HeldWidths::screenshots_folder(paths, name),
            import::recording_path(paths, name),
        ];
        folders.iter().all(|folder| !folder.exists() || is_reference(folder) && !import::is_copied(request, paths))
            && suite.is_none_or(|suite| !suite.has_name_like(name))
    };
    if let Some(name) = &request.name {
        validate_name(name).map_err(Error::Usage)?;
        let taken = || Error::Usage(format!("the suite has a case or a folder named {name:?}; give another --name"));
        return Some(name.clone()).filter(is_free).ok_or_else(taken);
    }
    let plain = default_name(&request.reference);
    let numbered = (2..).map(|number| format!("{plain}-{number}"));
    Ok([plain.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default())
}
