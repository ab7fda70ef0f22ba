//! Which of a suite's files a builder may read or write.

use std::collections::BTreeSet;
use std::path::PathBuf;

use fidelis_source::{Kind, folder};
use fidelis_system::paths::normalize;

use crate::suite::config::CaseSpec;
use crate::suite::layout::{BASELINES, CORPUS, HOLDOUT, LOCK_FILE, MATERIALS, OUT, SETTINGS_FILE, STATE, TASK_FILE};
use crate::suite::model::Suite;
use crate::suite::store::signing;

/// The extensions of a page's stylesheets and scripts.
const CODE_EXTENSIONS: [&str; 3] = ["css", "js", "mjs"];

/// A suite's paths, grouped by what a builder may do with them. All are absolute.
#[derive(Clone, Debug, Default)]
pub(crate) struct AccessPolicy {
    /// What the builder may not write.
    pub protected: Vec<PathBuf>,
    /// What the builder may not read.
    pub secret: Vec<PathBuf>,
    /// What the builder is given to work from.
    pub materials: Vec<PathBuf>,
    /// What the builder is to write. These may not exist yet.
    pub candidates: Vec<PathBuf>,
    /// The URLs of references, and of their origins.
    pub urls: Vec<String>,
    /// The folder of diff pictures, which the builder should read.
    pub out: PathBuf,
}

impl AccessPolicy {
    pub(crate) fn of(suite: &Suite) -> Self {
        let Suite { root, paths, cases, .. } = suite;
        let candidates: Vec<PathBuf> =
            suite.visible_cases().filter_map(|spec| paths.absolute_source(spec.candidate.as_ref()?)).collect();
        // Restricting a folder that holds a candidate would keep the builder from its work.
        let restrictable = |wanted: Vec<PathBuf>| -> Vec<PathBuf> {
            let holds_candidate = |path: &PathBuf| candidates.iter().any(|candidate| candidate.starts_with(path));
            let sorted: BTreeSet<PathBuf> = wanted.iter().map(|path| paths.absolute(path)).collect();
            sorted.into_iter().filter(|path| path.exists() && !holds_candidate(path)).collect()
        };
        let own = [SETTINGS_FILE, LOCK_FILE, TASK_FILE, BASELINES, MATERIALS, CORPUS].map(|name| root.join(name));
        let references = cases.iter().flat_map(CaseSpec::reference_paths);
        let mut protected =
            restrictable(locked_paths(suite).chain(own).chain(references).chain(suite.recordings_folder()).collect());
        protected.dedup_by(|path, folder| path.starts_with(folder));
        let origins = cases.iter().filter_map(|spec| suite.origin(spec));
        let sources = cases.iter().map(|spec| spec.reference.clone()).chain(origins);
        Self {
            protected,
            secret: restrictable(secret_paths(suite)),
            materials: restrictable(suite.visible_cases().filter_map(|spec| suite.materials(spec)).collect()),
            urls: sources.filter(|source| source.path().is_none()).map(|source| source.to_string()).collect(),
            out: root.join(OUT),
            candidates,
        }
    }
}

fn secret_paths(suite: &Suite) -> Vec<PathBuf> {
    let mut secret = vec![suite.root.join(HOLDOUT), suite.root.join(STATE), signing::key_path()];
    secret.extend(suite.recordings_folder());
    for spec in &suite.cases {
        // A converter must read its input, and screenshots and documents are what a builder works from.
        let is_secret = !spec.is_visible || spec.candidate.is_some() && spec.has_markup_reference();
        if is_secret {
            secret.extend(reference_with_code(suite, spec));
        }
        if is_secret || !suite.held_back_widths(spec).is_empty() {
            secret.extend(origin_paths(suite, spec));
            secret.extend(suite.fixtures(spec).map(|fixture| suite.root.join(&fixture.candidate)));
        }
    }
    secret
}

/// A reference and, for a web page, the locked stylesheets and scripts in or below its folder.
fn reference_with_code(suite: &Suite, spec: &CaseSpec) -> Vec<PathBuf> {
    let mut found: Vec<PathBuf> = spec.reference_paths().map(|path| suite.paths.absolute(&path)).collect();
    if let Some(folder) = found.last().filter(|_| spec.is_live).and_then(|path| path.parent()).map(PathBuf::from) {
        let is_code = |path: &PathBuf| CODE_EXTENSIONS.iter().any(|code| path.extension() == Some(code.as_ref()));
        found.extend(locked_paths(suite).filter(|path| path.starts_with(&folder) && is_code(path)));
    }
    found
}

/// The files that `init` took a case's reference from.
fn origin_paths(suite: &Suite, spec: &CaseSpec) -> Vec<PathBuf> {
    let mut found: Vec<PathBuf> = suite.table(spec).origin_files.iter().map(|path| suite.root.join(path)).collect();
    if let Some(origin) = suite.origin(spec)
        && let Some(path) = suite.paths.absolute_source(&origin)
    {
        // Screenshots are listed one by one too, since their folder cannot be hidden if the candidate lies in it.
        if matches!(origin.kind(), Ok(Kind::Folder)) {
            found.extend(folder::members(&path).unwrap_or_default());
        }
        found.push(path);
    }
    found
}

fn locked_paths(suite: &Suite) -> impl Iterator<Item = PathBuf> {
    suite.lock.iter().flat_map(|lock| lock.files.keys()).map(|path| normalize(&suite.root.join(path)))
}
