//! Where a suite's files are: their names, the forms of a path, and finding files on disk.

pub(super) mod glob;
mod names;
mod paths;
mod walk;

pub(super) use names::{
    BASELINES, CORPUS, HOLDOUT, LOCK_FILE, MATERIALS, RECORDINGS, SCREENSHOTS, SETTINGS_FILE, STATE, TASK_FILE,
};
pub(crate) use names::{DISPUTE_FILE, OUT};
pub(super) use paths::SuitePaths;
pub(super) use walk::{copy_files, files_below, walk};
