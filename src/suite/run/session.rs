//! What all the cases of one run share.

use std::fs;
use std::path::PathBuf;
use std::sync::{LazyLock, OnceLock};

use fidelis_browser::StoryTabs;
use fidelis_core::error::{Error, Result};
use fidelis_core::result::Problem;
use fidelis_engine::RenderContext;
use fidelis_system::process::interrupt;

use super::options::CheckOptions;
use super::servers::Servers;
use crate::result::run::{Run, Shard};
use crate::suite::config::CaseSpec;
use crate::suite::layout::{OUT, SETTINGS_FILE, glob};
use crate::suite::model::Suite;
use crate::suite::protection::locked_files;
use crate::suite::store::checksums::{self, Checksums};
use crate::suite::store::{Environment, StateDir};

/// Identifies this executable, since another build may measure differently.
static BUILD_ID: LazyLock<String> = LazyLock::new(|| {
    let metadata = std::env::current_exe().and_then(fs::metadata).ok();
    format!("{} {:?}", env!("CARGO_PKG_VERSION"), metadata.map(|file| (file.len(), file.modified().ok())))
});

/// One run over a suite, from its first case to its last.
pub(crate) struct Session<'a> {
    pub suite: &'a Suite,
    pub state: StateDir,
    pub environment: Environment,
    pub render_context: &'a RenderContext,
    pub options: &'a CheckOptions,
    /// The checksums of the files that the lock covers, as they were when the session began.
    pub files: Checksums,
    /// The selected cases of this shard.
    pub cases: Vec<&'a CaseSpec>,
    /// Identifies the executable, the machine and the settings, on which every cached result depends.
    pub cache_key: String,
    /// They run until the session ends.
    pub servers: Servers,
    pub story_tabs: StoryTabs,
    /// For each `[[case]]` table, a checksum of its `converter_files`.
    converter_checksums: Vec<OnceLock<Option<String>>>,
}

impl<'a> Session<'a> {
    /// A session on the suite as it is. Neither the lock nor the self-test is verified.
    pub(crate) fn new(suite: &'a Suite, render_context: &'a RenderContext, options: &'a CheckOptions) -> Result<Self> {
        let (files, environment) =
            rayon::join(|| locked_files::current(suite), || Environment::detect(suite.browser.as_deref()));
        let mut cases = suite.select(&options.cases)?;
        if let Some(Shard { index, count }) = options.shard {
            cases = cases.into_iter().skip(index - 1).step_by(count).collect();
        }
        let cache_key = format!("{} {} {:?}", *BUILD_ID, environment.digest(), files.get(SETTINGS_FILE));
        let converter_checksums = vec![OnceLock::new(); suite.settings.cases.len()];
        let (state, servers) = (StateDir::open(&suite.paths)?, Servers::default());
        Ok(Self {
            suite,
            state,
            environment,
            render_context,
            options,
            files,
            cases,
            cache_key,
            servers,
            story_tabs: StoryTabs::default(),
            converter_checksums,
        })
    }

    /// A warning, if the browser or the fonts are not those of the lock.
    pub(crate) fn environment_warning(&self, run: &Run) -> Option<Problem> {
        let uses_browser = run.cases.iter().any(|case| case.comparison.browser.is_some());
        self.environment.warning(&self.suite.lock.as_ref().ok()?.environment, uses_browser)
    }

    /// The folder in which the renders of references are kept.
    pub(crate) fn reference_cache(&self) -> PathBuf {
        self.state.folder.join("references")
    }

    /// The folder for a case's pictures. It is temporary if the suite is read-only.
    pub(super) fn out_folder(&self, spec: &CaseSpec) -> PathBuf {
        if self.state.is_persistent() { self.suite.out() } else { self.state.folder.join(OUT) }.join(&spec.name)
    }

    /// One checksum of a case's `converter_files`, unless they match nothing.
    pub(super) fn converter_checksum(&self, spec: &CaseSpec) -> Option<String> {
        let checksum = self.converter_checksums[spec.table_index].get_or_init(|| {
            let files = glob::files(&self.suite.table(spec).converter_files, &self.suite.root);
            let each = checksums::of_files(&self.suite.paths, &files.into_iter().collect());
            (!each.is_empty()).then(|| checksums::combined(&each))
        });
        checksum.clone()
    }
}

/// An error if the user has pressed Ctrl-C.
pub(crate) fn stop_if_interrupted() -> Result<()> {
    if interrupt::requested() { Err(Error::Usage("interrupted; run the check again to go on".into())) } else { Ok(()) }
}
