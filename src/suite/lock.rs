//! The lock: hashes of all that decides a verdict, which only the owner renews.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cases::Pair;
use super::environment::Environment;
use super::state::State;
use super::{HOLDOUT, LOCK_FILE, SETTINGS_FILE, Suite, glob, paths, stored, task, workers};
use crate::compare::{self, Options};
use crate::error::{Error, Result};
use crate::files;
use crate::render::{FROZEN_MANIFEST, Kind, Source, Studio, exports};

const COMMENT: &str = "Written by `fidelis lock`. `fidelis check` refuses to run when a file here has changed.";

/// The one entry for all that is held back, which shows neither names nor numbers.
const HOLDOUT_KEY: &str = "holdout/";

/// How many changes a refusal names.
const MOST_CHANGES: usize = 8;

/// A hash for each file, by its path from the suite's folder.
pub(super) type Inventory = BTreeMap<String, String>;

/// What `fidelis.lock` holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Lock {
    version: u32,
    #[serde(default)]
    pub environment: Environment,
    pub files: Inventory,
    #[serde(default, skip_serializing_if = "Revealed::is_empty")]
    pub revealed: Revealed,
}

/// What was held back, has been shown, and so has joined the check. It is kept here so that one write spends it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Revealed {
    pub cases: BTreeSet<String>,
    pub widths: BTreeMap<String, BTreeSet<u32>>,
}

/// What `fidelis lock` did.
#[derive(Debug, Serialize)]
pub(crate) struct Locked {
    pub version: u32,
    pub path: PathBuf,
    /// How many entries the lock has.
    pub files: usize,
    /// What it accepted, a line each.
    pub changes: Vec<String>,
    /// References that lie elsewhere, and so may change unnoticed.
    pub unlocked: Vec<String>,
}

impl Lock {
    pub(super) fn read(path: &Path) -> Result<Self> {
        const ADVICE: &str = "restore it, or as the suite's owner run `fidelis lock`";
        stored::read(path, ADVICE)?.ok_or_else(|| Error::input(path.display(), format!("no such file; {ADVICE}")))
    }

    pub(super) fn write(&self, suite: &Suite) -> Result<()> {
        stored::write(&suite.places.of(LOCK_FILE), COMMENT, self)
    }
}

impl Revealed {
    fn is_empty(&self) -> bool {
        self.cases.is_empty() && self.widths.is_empty()
    }
}

/// Refuses a suite whose files are not `now` as its lock says.
pub(super) fn verify(suite: &Suite, now: &Inventory) -> Result<()> {
    let lock = suite.lock.as_ref().map_err(|cause| Error::Usage(cause.clone()))?;
    let mut changes = changes(&lock.files, now);
    if changes.is_empty() {
        return Ok(());
    }
    if changes.len() > MOST_CHANGES {
        let more = format!("and {} more", changes.len() - MOST_CHANGES);
        changes.splice(MOST_CHANGES.., [more]);
    }
    let advice = "Undo that. If you own the suite and meant it, run `fidelis lock`.";
    Err(Error::input(
        suite.places.of(LOCK_FILE).display(),
        format!("since it was locked, {}. {advice}", changes.join(", ")),
    ))
}

/// Accepts the suite as it is now. A suite written by hand gets its held-back widths and its `LOOP.md` here.
pub(crate) fn accept(suite: &mut Suite, studio: &Studio, jobs: Option<usize>) -> Result<Locked> {
    let path = suite.places.of(LOCK_FILE);
    stored::refuse_newer(&path, &files::read_text(&path).unwrap_or_default())?;
    let assets = workers::map(&suite.pairs, workers::count(jobs), |_| false, |pair| assets(suite, studio, pair))?;
    let state = State::open(suite)?;
    let _turn = state.turn(LOCK_FILE)?;
    if suite.pairs.iter().any(|pair| pair.is_live && !pair.is_held && pair.held_widths > 0) {
        suite.held.sow(&suite.places)?;
    }
    task::write_if_absent(suite)?;
    let before = Lock::read(&path).ok();
    let lock = Lock {
        version: stored::VERSION,
        environment: Environment::of(suite),
        files: inventory_with(suite, assets.concat()),
        revealed: before.as_ref().map(|lock| lock.revealed.clone()).unwrap_or_default(),
    };
    lock.write(suite)?;
    let remote = suite.visible().filter(|pair| pair.reference.path().is_none());
    let locked = Locked {
        version: crate::result::VERSION,
        path,
        files: lock.files.len(),
        changes: before.map(|before| changes(&before.files, &lock.files)).unwrap_or_default(),
        unlocked: remote.map(|pair| pair.reference.to_string()).collect(),
    };
    suite.lock = Ok(lock);
    Ok(locked)
}

/// A line for each file that differs.
pub(super) fn changes(before: &Inventory, now: &Inventory) -> Vec<String> {
    let paths: BTreeSet<&String> = before.keys().chain(now.keys()).collect();
    let change = |path: &String| match (before.get(path), now.get(path)) {
        (None, _) => Some(format!("{path} is new")),
        (_, None) => Some(format!("{path} is gone")),
        (before, now) => (before != now).then(|| format!("{path} changed")),
    };
    paths.into_iter().filter_map(change).collect()
}

/// All that the lock covers, as it is now.
pub(super) fn inventory(suite: &Suite) -> Inventory {
    let locked = suite.lock.iter().flat_map(|lock| lock.files.keys());
    inventory_with(suite, locked.filter(|path| *path != HOLDOUT_KEY).map(|path| suite.root.join(path)))
}

/// The files that the settings name, and `assets`.
fn inventory_with(suite: &Suite, assets: impl IntoIterator<Item = PathBuf>) -> Inventory {
    let (settings, root) = (&suite.settings, &suite.root);
    let own = |is_held: bool| suite.pairs.iter().filter(move |pair| pair.is_held == is_held).flat_map(own_paths);
    let fixtures = settings.fixtures.iter().map(|fixture| root.join(&fixture.candidate));
    let fonts: BTreeSet<&PathBuf> = suite.pairs.iter().flat_map(|pair| &pair.options.render.fonts).collect();
    let named = own(false).chain(fixtures).chain(fonts.into_iter().cloned()).chain(matches(suite, &settings.protect));
    let attempts = attempts(suite);
    let expand = |paths: &mut dyn Iterator<Item = PathBuf>| -> BTreeSet<PathBuf> {
        let files = paths.flat_map(|path| paths::files(&suite.places.absolute(&path)));
        files.filter(|file| !file.ancestors().any(|path| attempts.contains(path))).collect()
    };
    let held = expand(&mut own(true).chain([root.join(HOLDOUT)]));
    let mut open = expand(&mut named.chain([root.join(SETTINGS_FILE)]));
    open.extend(assets.into_iter().map(|path| suite.places.absolute(&path)).filter(|path| !attempts.contains(path)));
    open.retain(|file| !held.contains(file) && *file != root.join(LOCK_FILE));
    let mut inventory = digests(suite, &open);
    if !held.is_empty() {
        inventory.insert(HOLDOUT_KEY.into(), digest_of(&digests(suite, &held)));
    }
    inventory
}

/// A case's reference, with the export that stands in for it.
pub(super) fn own_paths(pair: &Pair) -> impl Iterator<Item = PathBuf> {
    pair.reference.path().into_iter().flat_map(|path| exports::beside(path).into_iter().chain([path.into()]))
}

/// The files and folders that `globs` match.
pub(super) fn matches(suite: &Suite, globs: &[String]) -> Vec<PathBuf> {
    let found = globs.iter().flat_map(|pattern| glob::find(pattern, &suite.root).unwrap_or_default());
    found.map(|found| suite.root.join(found.path)).collect()
}

/// What a builder may change wherever it lies: each candidate, and in the holdout a folder that it has to itself.
fn attempts(suite: &Suite) -> BTreeSet<PathBuf> {
    let absolute = |source: &Source| source.path().map(|path| suite.places.absolute(path));
    let mut fixed: BTreeSet<PathBuf> = suite.pairs.iter().filter_map(|pair| absolute(&pair.reference)).collect();
    fixed.insert(suite.root.join(SETTINGS_FILE));
    let holds_fixed: BTreeSet<&Path> = fixed.iter().flat_map(|path| path.ancestors()).collect();
    let candidates = suite.pairs.iter().filter_map(|pair| absolute(pair.candidate.as_ref()?));
    let holdout = suite.root.join(HOLDOUT);
    let widened = candidates.map(|path| match path.parent() {
        Some(folder) if folder.starts_with(&holdout) && folder != holdout && !holds_fixed.contains(folder) => {
            folder.into()
        }
        _ => path,
    });
    widened.filter(|path: &PathBuf| !holds_fixed.contains(&**path)).collect()
}

/// The hash of each of `files` that can be read.
pub(super) fn digests(suite: &Suite, files: &BTreeSet<PathBuf>) -> Inventory {
    files.par_iter().filter_map(|file| Some((suite.places.stored(file), digest(file)?))).collect()
}

/// One hash for many files.
pub(super) fn digest_of(inventory: &Inventory) -> String {
    files::digest(inventory.iter().map(|(path, digest)| format!("{digest} {path}\n")).collect::<String>())
}

/// A hash that a checkout with other line ends leaves alone. Like git, it takes a file without a zero byte for text.
fn digest(path: &Path) -> Option<String> {
    let bytes = files::read(path).ok()?;
    if path.ends_with(SETTINGS_FILE) {
        return Some(files::text_digest(&bytes));
    }
    if bytes.contains(&0) || !bytes.contains(&b'\r') {
        return Some(files::digest(bytes));
    }
    let kept = bytes.iter().enumerate().filter(|&(at, &byte)| byte != b'\r' || bytes.get(at + 1) != Some(&b'\n'));
    Some(files::digest(kept.map(|(_, &byte)| byte).collect::<Vec<_>>()))
}

/// The files that a case's reference and fixtures draw on, found by drawing them.
fn assets(suite: &Suite, studio: &Studio, pair: &Pair) -> Result<Vec<PathBuf>> {
    let mut options = Options { explain: false, accept_problems: true, ..suite.options(pair) };
    options.render.widths = pair.extremes();
    let fixtures = suite.fixtures(pair).map(|fixture| suite.places.source(&fixture.candidate));
    let mut assets = Vec::new();
    for source in fixtures.chain([pair.reference.clone()]) {
        let is_loose = source.path().is_some_and(|path| !path.join(FROZEN_MANIFEST).exists());
        let kind = match source.kind() {
            // A file that cannot be drawn is still locked itself, and the check says what is wrong with it.
            Err(Error::Input { .. }) => continue,
            kind => kind?,
        };
        match kind {
            Kind::Page if is_loose => {
                let widths = Some(pair.extremes())
                    .filter(|widths| !widths.is_empty())
                    .unwrap_or(vec![super::check::SURVEY_WIDTH]);
                let surveys = studio.survey(&source, &options.render, &widths)?;
                assets.extend(
                    surveys.into_iter().flat_map(|survey| survey.resources).filter_map(|resource| resource.file),
                );
            }
            Kind::Svg => {
                let outcome = compare::run(studio, &source, &source, &options, &|_, _| ());
                assets.extend(outcome.ok().and_then(|outcome| outcome.inputs).unwrap_or_default());
            }
            _ => {}
        }
    }
    Ok(assets)
}
