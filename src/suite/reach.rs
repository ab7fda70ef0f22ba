//! What of a suite a builder may not write or read, and a seal by which a change to it is found.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::cases::Pair;
use super::lock::{self, Inventory};
use super::{BASELINES, HOLDOUT, LOCK_FILE, MATERIALS, OUT, STATE, Suite, TASK_FILE, paths, state};
use crate::error::Result;
use crate::render::{Kind, Source, folder};

/// A suite's paths by what a builder may do with them. All are absolute.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reach {
    /// What it may not write.
    pub protected: Vec<PathBuf>,
    /// What it may not read either.
    pub secret: Vec<PathBuf>,
    /// What it is given to work from.
    pub materials: Vec<PathBuf>,
    /// What it is to write. These may not exist yet.
    pub candidates: Vec<PathBuf>,
    /// The addresses that references have or came from.
    pub urls: Vec<String>,
    /// The folder of diff pictures, which it should read.
    pub out: PathBuf,
}

/// Hashes of all that decides a verdict, held in memory.
#[derive(Clone, Debug)]
pub(crate) struct Seal {
    root: PathBuf,
    files: Inventory,
}

impl Suite {
    /// The paths that a builder is kept from, and those that it is given.
    pub(crate) fn reach(&self) -> Reach {
        let absolute = |source: &Source| source.path().map(|path| self.places.absolute(path));
        let candidates: Vec<PathBuf> = self.visible().filter_map(|pair| absolute(pair.candidate.as_ref()?)).collect();
        let existing = |paths: Vec<PathBuf>| -> Vec<PathBuf> {
            let holds_work = |path: &PathBuf| candidates.iter().any(|candidate| candidate.starts_with(path));
            let paths: BTreeSet<PathBuf> = paths.iter().map(|path| self.places.absolute(path)).collect();
            paths.into_iter().filter(|path| path.exists() && !holds_work(path)).collect()
        };
        // A converter reads its input, and screenshots and documents are what a builder works from.
        let is_secret = |pair: &&Pair| !pair.is_visible || pair.candidate.is_some() && has_source(&pair.reference);
        let references = || self.pairs.iter().filter(is_secret).flat_map(|pair| self.source_paths(pair));
        let origins = || self.pairs.iter().filter_map(|pair| self.origin(pair));
        let mut secret: Vec<PathBuf> = [HOLDOUT, STATE].iter().map(|name| self.root.join(name)).collect();
        secret.extend(references().chain([state::key_path()]));
        for pair in self.pairs.iter().filter(|pair| is_secret(pair) || !self.held_widths(pair).is_empty()) {
            let origin = self.origin(pair);
            // A folder of screenshots cannot be hidden whole when the candidate lies in it.
            let screenshots =
                origin.as_ref().filter(|origin| matches!(origin.kind(), Ok(Kind::Folder))).and_then(absolute);
            secret.extend(screenshots.and_then(|origin| folder::members(&origin).ok()).unwrap_or_default());
            secret.extend(origin.as_ref().and_then(absolute));
            secret.extend(self.settings.cases[pair.table].origin_files.iter().map(|path| self.root.join(path)));
            secret.extend(self.fixtures(pair).map(|fixture| self.root.join(&fixture.candidate)));
        }
        let locked = self.lock.iter().flat_map(|lock| lock.files.keys()).map(|path| self.root.join(path));
        let own = [LOCK_FILE, TASK_FILE, BASELINES, MATERIALS, super::SETTINGS_FILE].map(|name| self.root.join(name));
        let folders =
            existing(self.pairs.iter().flat_map(lock::own_paths).chain([self.root.join(super::CORPUS)]).collect());
        let mut protected = existing(locked.chain(own).chain(folders).collect());
        protected.dedup_by(|path, folder| path.starts_with(folder));
        let sources = self.pairs.iter().map(|pair| pair.reference.clone()).chain(origins());
        Reach {
            protected,
            secret: existing(secret),
            materials: existing(self.visible().filter_map(|pair| self.materials(pair)).collect()),
            urls: sources.filter(|source| source.path().is_none()).map(|source| source.to_string()).collect(),
            out: self.root.join(OUT),
            candidates,
        }
    }

    /// Seals all that the lock covers, and the lock, the task and the ceilings.
    pub(crate) fn seal(&self) -> Result<Seal> {
        lock::verify(self, &lock::inventory(self))?;
        Ok(Seal { root: self.root.clone(), files: self.sealed() })
    }

    fn sealed(&self) -> Inventory {
        let more = [LOCK_FILE, TASK_FILE, BASELINES].iter().flat_map(|name| paths::files(&self.root.join(name)));
        lock::inventory(self).into_iter().chain(lock::digests(self, &more.collect())).collect()
    }

    /// Where `init` took a case's reference from.
    pub(super) fn origin(&self, pair: &Pair) -> Option<Source> {
        self.settings.cases[pair.table].origin.as_ref().map(|origin| self.places.source(origin))
    }

    /// What a builder works from in a case: what `init` laid out, or a reference that has no source to copy.
    pub(super) fn materials(&self, pair: &Pair) -> Option<PathBuf> {
        let laid_out = Some(self.places.of(MATERIALS).join(&pair.name)).filter(|folder| folder.is_dir());
        laid_out.or(pair.reference.path().filter(|_| !has_source(&pair.reference)).map(Into::into))
    }

    /// A reference with the stylesheets and scripts that lie beside or below it.
    fn source_paths(&self, pair: &Pair) -> Vec<PathBuf> {
        let mut found: Vec<PathBuf> = lock::own_paths(pair).map(|path| self.places.absolute(&path)).collect();
        if let Some(folder) = found.last().filter(|_| pair.is_live).and_then(|path| path.parent()).map(PathBuf::from) {
            let locked =
                self.lock.iter().flat_map(|lock| lock.files.keys()).map(|path| paths::tidy(&self.root.join(path)));
            let is_code = |path: &PathBuf| {
                path.extension().is_some_and(|end| ["css", "js", "mjs"].iter().any(|code| end == *code))
            };
            found.extend(locked.filter(|path| path.starts_with(&folder) && is_code(path)));
        }
        found
    }
}

/// Whether the reference is markup, a copy of which would pass.
fn has_source(reference: &Source) -> bool {
    matches!(reference.kind(), Ok(Kind::Page | Kind::Svg))
}

impl Seal {
    /// One hash of it all.
    pub(crate) fn digest(&self) -> String {
        lock::digest_of(&self.files)
    }

    /// A line for each thing that is no longer as it was sealed.
    pub(crate) fn changes(&self) -> Vec<String> {
        match Suite::open(&self.root) {
            Ok(suite) => lock::changes(&self.files, &suite.sealed()),
            Err(error) => vec![format!("the suite no longer opens: {error}")],
        }
    }
}
