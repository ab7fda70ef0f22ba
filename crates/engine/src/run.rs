//! Compares two sources, and tries edits where that fails.

use fidelis_core::error::Result;
use fidelis_source::Source;

use crate::compare::{Outcome, Progress, run_with};
use crate::options::Options;
use crate::{RenderContext, repair};

/// Renders two sources, scores every view, and says what to fix.
pub fn run(
    render_context: &RenderContext,
    reference: &Source,
    candidate: &Source,
    options: &Options,
    progress: Progress,
) -> Result<Outcome> {
    run_with(render_context, [reference, candidate], options, progress, |pair, compared| {
        repair::advise(pair, compared, options.trials)
    })
}
