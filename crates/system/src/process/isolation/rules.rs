//! Access rules by path, in the form that every mechanism starts from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// What a job may do with a path, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Access {
    None,
    Read,
    Write,
}

/// Access by resolved path. A folder sorts before its contents.
pub(super) type Rules = BTreeMap<PathBuf, Access>;

/// The access that the deepest rule at or above `path` gives.
pub(super) fn access_to(rules: &Rules, path: &Path) -> Access {
    path.ancestors().find_map(|path| rules.get(path)).copied().unwrap_or(Access::Write)
}
