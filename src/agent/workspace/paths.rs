//! Paths and files that an agent controls.

use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use fidelis_system::files;
use fidelis_system::paths::RealPath;

/// The folder in the workspace that holds requests for the served check.
pub(crate) const REQUESTS: &str = ".fidelis-loop";

/// An absolute path without links, as far as it exists, and without `..`.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut so_far, part| {
        match part {
            Component::ParentDir => drop(so_far.pop()),
            _ => so_far.push(part),
        }
        so_far.real().unwrap_or(so_far)
    })
}

/// Up to `max_bytes` of a regular file that an agent wrote. Links are refused because they could lead to a hidden file,
/// and pipes because they might never end.
pub(crate) fn read_untrusted(path: &Path, max_bytes: u64) -> Option<String> {
    let file = fidelis_system::platform::open_unless_link(path).ok()?;
    file.metadata().ok().filter(fs::Metadata::is_file)?;
    let mut bytes = Vec::new();
    file.take(max_bytes).read_to_end(&mut bytes).ok()?;
    Some(files::text(&bytes))
}
