//! The preconditions of every command that gives a verdict on candidates.

use fidelis_core::error::Result;
use fidelis_engine::RenderContext;

use crate::suite::model::Suite;
use crate::suite::protection::locked_files;
use crate::suite::run::{CheckOptions, Servers, Session};
use crate::suite::selftest;
use crate::suite::store::ignore_in_git;

/// A session on a suite that matches its lock and passes its self-test. Its servers run.
pub(super) fn session<'a>(
    suite: &'a Suite,
    render_context: &'a RenderContext,
    options: &'a CheckOptions,
) -> Result<Session<'a>> {
    let mut session = Session::new(suite, render_context, options)?;
    locked_files::verify(suite, &session.files)?;
    // Only now: a server's command is part of the settings, which the lock has just vouched for.
    session.servers = Servers::of(suite, render_context)?;
    selftest::require_pass(&session)?;
    if session.state.is_persistent() {
        ignore_in_git(&suite.out())?;
    }
    Ok(session)
}
