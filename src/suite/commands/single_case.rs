//! What a tool needs to look at one case outside a check.

use fidelis_core::error::{Error, Result};
use fidelis_engine::RenderContext;
use fidelis_engine::options::Options;
use fidelis_source::Source;

use crate::suite::model::Suite;
use crate::suite::protection::locked_files;
use crate::suite::run::Servers;
use crate::suite::run::cache::CachedCase;
use crate::suite::store::StateDir;

/// Starts the servers of a suite that matches its lock.
pub(crate) fn start_servers(suite: &Suite, render_context: &RenderContext) -> Result<Servers> {
    if !suite.settings.servers.is_empty() {
        locked_files::verify(suite, &locked_files::current(suite))?;
    }
    Servers::of(suite, render_context)
}

/// The reference, candidate and options of the case with this name, or of the only case. A converter's candidate is
/// what it wrote in the last check.
pub(crate) fn case_sources(suite: &Suite, name: Option<&str>) -> Result<(Source, Source, Options)> {
    let selectors: Vec<String> = name.into_iter().map(Into::into).collect();
    let [spec] = suite.select(&selectors)?[..] else {
        let example = suite.visible_cases().next().map_or("", |spec| &spec.name);
        return Err(Error::Usage(format!("the suite has several cases; name one, such as {example}")));
    };
    let last_output = || {
        let cached = CachedCase::load(&StateDir::open(&suite.paths).ok()?, &spec.name)?;
        Some(cached.case.comparison.candidate).filter(|path| !path.is_empty()).map(Source::from)
    };
    let missing = || Error::Usage(format!("{} has not been converted yet; run the check first", spec.name));
    let candidate = spec.candidate.clone().or_else(last_output).ok_or_else(missing)?;
    Ok((spec.reference.clone(), candidate, suite.compare_options(spec)))
}
