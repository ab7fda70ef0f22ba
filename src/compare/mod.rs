//! Plans for a pair, then renders, scores and explains it view by view.

pub(crate) mod lists;
mod options;

use std::path::{Path, PathBuf};

pub use options::Options;

use crate::error::{Error, Result};
use crate::picture::Picture;
use crate::render::layout::Layout;
use crate::render::{Source, Studio};
use crate::result::{Comparison, Problem, Rect, View};

/// Told how many views are done, and of how many.
pub(crate) type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// A comparison, with what it depends on.
pub(crate) struct Outcome {
    pub comparison: Comparison,
    /// Every local file that either side read or missed. Absent when a side drew on anything else.
    pub inputs: Option<Vec<PathBuf>>,
}

/// The files that [`render_to`] wrote, and what went wrong in them.
pub(crate) struct Rendered {
    pub files: Vec<PathBuf>,
    pub problems: Vec<Problem>,
}

fn pending<T>() -> Result<T> {
    Err(Error::Unavailable("comparing is not built yet".into()))
}

/// Compares two sources.
pub fn compare(_reference: impl Into<Source>, _candidate: impl Into<Source>, _options: &Options) -> Result<Comparison> {
    pending()
}

/// Compares two pictures that are in memory, as one view.
pub fn compare_pictures(_reference: &Picture, _candidate: &Picture, _options: &Options) -> Result<Comparison> {
    pending()
}

/// [`compare`] in a studio that may already be warm. A spoiled reference gives a comparison whose verdict is `Error`.
pub(crate) fn run(
    _studio: &Studio,
    _reference: &Source,
    _candidate: &Source,
    _options: &Options,
    _progress: Progress,
) -> Result<Outcome> {
    pending()
}

/// One comparison from runs of the same pair at different widths, with its verdict, score and causes worked out anew.
pub(crate) fn join(first: Comparison, _more: Comparison) -> Comparison {
    first
}

/// Draws every view of a source into `out`, as `390.png` or `page-1.png`.
pub(crate) fn render_to(
    _studio: &Studio,
    _source: &Source,
    _options: &Options,
    _out: &Path,
    _progress: Progress,
) -> Result<Rendered> {
    pending()
}

/// A source's first view under the options, in CSS pixels, with its layout if it has one.
pub(crate) fn draw(_studio: &Studio, _source: &Source, _options: &Options) -> Result<(Picture, Option<Layout>)> {
    pending()
}

/// The pair's first view under the options, and a picture of one area of it: reference, candidate and diff side by side.
pub(crate) fn inspect(
    _studio: &Studio,
    _reference: &Source,
    _candidate: &Source,
    _options: &Options,
    _area: Rect,
) -> Result<(View, Picture)> {
    pending()
}
