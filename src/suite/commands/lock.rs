//! `fidelis lock`: the owner accepts the suite as it is now.

use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_core::result::VERSION;
use fidelis_engine::RenderContext;
use fidelis_engine::options::Options;
use fidelis_source::{FROZEN_MANIFEST, Kind};
use fidelis_system::{files, parallel};
use serde::Serialize;

use super::task;
use crate::suite::config::CaseSpec;
use crate::suite::config::widths::FALLBACK_WIDTH;
use crate::suite::layout::LOCK_FILE;
use crate::suite::model::Suite;
use crate::suite::protection::locked_files;
use crate::suite::store::{Environment, Lock, StateDir, checksums};
use crate::suite::toml_file;

/// What `fidelis lock` did.
#[derive(Debug, Serialize)]
pub(crate) struct LockReport {
    pub version: u32,
    pub path: PathBuf,
    /// How many entries the lock has.
    pub files: usize,
    /// The changes that were accepted, a phrase each.
    pub changes: Vec<String>,
    /// References that are URLs, and so may change unnoticed.
    pub unlocked: Vec<String>,
}

/// Writes the lock. A suite that was written by hand also gets its held-back widths and its `LOOP.md` here.
pub(crate) fn lock(suite: &mut Suite, render_context: &RenderContext, jobs: Option<usize>) -> Result<LockReport> {
    lock_in(Environment::detect(suite.browser.as_deref()), suite, render_context, jobs)
}

fn lock_in(
    environment: Environment,
    suite: &mut Suite,
    render_context: &RenderContext,
    jobs: Option<usize>,
) -> Result<LockReport> {
    let path = suite.paths.shown(LOCK_FILE);
    toml_file::refuse_newer(&path, &files::read_text(&path).unwrap_or_default())?;
    let assets = parallel::map(&suite.cases, jobs, |spec| assets(suite, render_context, spec))?;
    let state = StateDir::open(&suite.paths)?;
    let _guard = state.exclusive(LOCK_FILE)?;
    if suite.cases.iter().any(|spec| spec.is_live && !spec.is_holdout && spec.held_width_count > 0) {
        suite.held_widths.ensure_seed(&suite.paths)?;
    }
    task::write_if_absent(suite)?;
    let before = Lock::read(&suite.paths).ok();
    let lock = Lock::new(
        environment,
        locked_files::current_with(suite, assets.concat()),
        before.as_ref().map(|lock| lock.revealed.clone()).unwrap_or_default(),
    );
    lock.write(&suite.paths)?;
    let remote = suite.visible_cases().filter(|spec| spec.reference.path().is_none());
    let report = LockReport {
        version: VERSION,
        path,
        files: lock.files.len(),
        changes: before.map(|before| checksums::changes(&before.files, &lock.files)).unwrap_or_default(),
        unlocked: remote.map(|spec| spec.reference.to_string()).collect(),
    };
    suite.lock = Ok(lock);
    Ok(report)
}

/// Locks the suite in `folder` as it is on disk now. The lock keeps its browser and fonts, so that branches from
/// different machines merge.
pub(super) fn relock(
    folder: &Path,
    browser: Option<&str>,
    render_context: &RenderContext,
    jobs: Option<usize>,
) -> Result<()> {
    let mut suite = Suite::open(folder)?;
    suite.browser = browser.map(Into::into);
    let environment =
        suite.lock.as_ref().map_or_else(|_| Environment::detect(browser), |lock| lock.environment.clone());
    lock_in(environment, &mut suite, render_context, jobs).map(drop)
}

/// The files that a case's reference and fixtures load, found by drawing them.
fn assets(suite: &Suite, render_context: &RenderContext, spec: &CaseSpec) -> Result<Vec<PathBuf>> {
    let mut options =
        Options { explain: false, finds_shortcuts: false, accept_problems: true, ..suite.compare_options(spec) };
    options.render.widths = spec.extreme_widths();
    let fixtures = suite.fixtures(spec).map(|fixture| suite.paths.source(&fixture.candidate));
    let mut assets = Vec::new();
    // A recording names its assets by their checksums.
    for source in fixtures.chain([spec.reference.clone()]).filter(|source| !source.is_recording()) {
        // A frozen page is a folder that holds all that it loads.
        let is_unfrozen = source.path().is_some_and(|path| !path.join(FROZEN_MANIFEST).exists());
        let kind = match source.kind() {
            // A file that cannot be drawn is still locked itself, and the check says what is wrong with it.
            Err(Error::Input { .. }) => continue,
            kind => kind?,
        };
        match kind {
            Kind::Page if is_unfrozen => {
                let widths =
                    if options.render.widths.is_empty() { &vec![FALLBACK_WIDTH] } else { &options.render.widths };
                let page_audits = render_context.audit(&source, &options.render, widths)?;
                let resources = page_audits.into_iter().flat_map(|page_audit| page_audit.resources);
                assets.extend(resources.filter_map(|resource| resource.file));
            }
            Kind::Svg => {
                let outcome = fidelis_engine::run(render_context, &source, &source, &options, &|_, _| ());
                assets.extend(outcome.ok().and_then(|outcome| outcome.inputs).unwrap_or_default());
            }
            _ => {}
        }
    }
    Ok(assets)
}
