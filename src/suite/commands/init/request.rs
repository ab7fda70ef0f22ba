//! The arguments of `fidelis init`.

use std::path::PathBuf;

use fidelis_engine::options::Options;
use fidelis_source::Source;

/// What a suite is made from.
#[derive(Clone, Debug)]
pub(crate) struct InitRequest {
    /// The suite's folder, which need not exist.
    pub folder: PathBuf,
    /// Paths are relative to the working folder.
    pub reference: Source,
    pub candidate: Source,
    pub name: Option<String>,
    pub options: Options,
    /// The same as they were given, for the settings.
    pub given: fidelis_engine::options::GivenOptions,
    /// The widths to hold back, in place of those that would be picked at random.
    pub hold: Vec<u32>,
    /// Whether to add a case to an existing suite.
    pub add: bool,
}
