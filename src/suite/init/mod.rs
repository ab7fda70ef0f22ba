//! Makes a working suite from one reference and its candidate.

mod keep;
mod settings;

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

pub(super) use keep::SCREENSHOTS;

use super::holdout::Held;
use super::paths::Places;
use super::{CORPUS, MATERIALS, SETTINGS_FILE, SelftestOptions, Suite, TASK_FILE, cases, lock, selftest, task};
use crate::compare::{Options, Progress};
use crate::error::{Error, Result};
use crate::files;
use crate::render::{Source, Studio};
use crate::result::run::Run;
use crate::result::{Problem, VERSION, Verdict};
use keep::Keeper;

/// What a suite is made from.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    /// The suite's folder, which need not exist.
    pub folder: PathBuf,
    /// Paths start from the working folder.
    pub reference: Source,
    pub candidate: Source,
    pub name: Option<String>,
    pub options: Options,
    /// The widths to hold back, in place of those that would be drawn.
    pub hold: Vec<u32>,
    /// Whether to add a case to a suite that is there.
    pub add: bool,
}

/// What `fidelis init` made.
#[derive(Debug, Serialize)]
pub(crate) struct Made {
    pub version: u32,
    /// That of the self-test.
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

/// Keeps the reference, writes settings, task and lock, and runs the self-test. Nothing is left of a reference that
/// cannot be drawn.
pub(crate) fn init(request: &Request, studio: &Studio, progress: Progress) -> Result<Made> {
    request.options.validate()?;
    request.reference.kind()?;
    let before = existing(request)?;
    fs::create_dir_all(&request.folder).map_err(Error::write(&request.folder))?;
    let places = Places::new(&request.folder)?;
    let name = name(request, &places, before.as_ref())?;
    let page = |path: &Path| {
        places.stored(&if path.join("index.html").is_file() { path.join("index.html") } else { path.into() })
    };
    let [reference, candidate] =
        [&request.reference, &request.candidate].map(|side| side.path().map_or(side.to_string(), page));
    if reference == candidate {
        return Err(Error::Usage("the candidate is the reference itself; name the file that is to be built".into()));
    }
    let kept = Keeper::new(request, &places, studio, &name)?.keep(progress)?;
    if !kept.held.is_empty() {
        Held::read(&places)?.name(&name, &kept.held, &places)?;
    }
    let (path, task_path) = (places.of(SETTINGS_FILE), places.of(TASK_FILE));
    let head = if before.is_some() { files::read_text_to_rewrite(&path)? } else { settings::head(request)? };
    let is_our_task = before.as_ref().is_some_and(|suite| suite.task().ok() == task::text(suite).ok());
    files::write(&path, format!("{head}\n{}", settings::case(request, &places, &name, &kept, before.is_some())))?;
    let mut suite = Suite::open(&request.folder)?;
    suite.browser.clone_from(&request.options.render.browser);
    if is_our_task {
        files::write(&task_path, task::text(&suite)?)?;
    }
    lock::accept(&mut suite, studio, None)?;
    let selftest = selftest(&suite, studio, &SelftestOptions { cases: vec![name.clone()], jobs: None }, &|_, _| ())?;
    let pair = suite.choose(std::slice::from_ref(&name))?.into_iter().find(|pair| pair.name == name);
    Ok(Made {
        version: VERSION,
        verdict: selftest.verdict,
        settings: path,
        task: task_path,
        reference: kept.reference.to_string(),
        candidate: request.candidate.to_string(),
        materials: pair.and_then(|pair| suite.materials(pair)),
        widths: kept.widths,
        held_back: pair.map_or(0, |pair| suite.held_widths(pair).len()),
        live: pair.is_some_and(|pair| pair.is_live),
        problems: kept.problems,
        case: name,
        selftest,
    })
}

/// The suite to add to. Its lock must hold, or adding a case would accept whatever else has changed.
fn existing(request: &Request) -> Result<Option<Suite>> {
    let path = super::paths::tidy(&request.folder.join(SETTINGS_FILE));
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
            lock::verify(&suite, &lock::inventory(&suite))?;
            Ok(Some(suite))
        }
    }
}

/// The new case's name: the one asked for, or the first free one after the reference's.
fn name(request: &Request, places: &Places, suite: Option<&Suite>) -> Result<String> {
    let is_reference = |folder: &Path| {
        request.reference.path().is_some_and(|path| places.absolute(path).starts_with(places.absolute(folder)))
    };
    let is_free = |name: &String| {
        let folders = [places.of(CORPUS).join(name), places.of(MATERIALS).join(name), Held::screenshots(places, name)];
        folders.iter().all(|folder| !folder.exists() || is_reference(folder) && !keep::is_copied(request, places))
            && suite.is_none_or(|suite| suite.pairs.iter().all(|pair| pair.name != *name))
    };
    if let Some(name) = &request.name {
        cases::check_name(name).map_err(Error::Usage)?;
        let taken = || Error::Usage(format!("the suite has a case or a folder named {name:?}; give another --name"));
        return Some(name.clone()).filter(is_free).ok_or_else(taken);
    }
    let plain = cases::name_of(&request.reference);
    let numbered = (2..).map(|number| format!("{plain}-{number}"));
    Ok([plain.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default())
}
