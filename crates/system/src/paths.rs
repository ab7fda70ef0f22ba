//! Paths: where the cache is, and arithmetic that does not look at the disk.

use std::path::{Component, Path, PathBuf};

/// The user's cache for fidelis: `$FIDELIS_CACHE`, or the system's usual place.
pub fn cache_folder() -> PathBuf {
    let usual = || dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("fidelis");
    std::env::var_os("FIDELIS_CACHE").filter(|folder| !folder.is_empty()).map_or_else(usual, Into::into)
}

/// Removes `.` and resolves `..`, with no regard for links. Nothing lies above the root.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() || normal.has_root() => _ = normal.pop(),
            _ => normal.push(component),
        }
    }
    if normal.as_os_str().is_empty() { ".".into() } else { normal }
}

/// The absolute `path`, relative to the absolute `folder`.
pub fn relative(path: &Path, folder: &Path) -> PathBuf {
    normalize(&pathdiff::diff_paths(path, folder).unwrap_or(path.into()))
}

/// A real path as output shows it: from the working folder if it lies below that.
pub fn from_working_folder(file: &Path) -> String {
    let here = std::env::current_dir().and_then(|here| here.canonicalize()).unwrap_or_default();
    file.strip_prefix(here).unwrap_or(file).display().to_string()
}
