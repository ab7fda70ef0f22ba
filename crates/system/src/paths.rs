//! Paths: where the cache and programs are, and arithmetic that is the same on every system.

use std::io;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use crate::platform;

/// The user's cache for fidelis: `$FIDELIS_CACHE`, or the system's usual place.
pub fn cache_folder() -> PathBuf {
    let usual = || dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("fidelis");
    std::env::var_os("FIDELIS_CACHE").filter(|folder| !folder.is_empty()).map_or_else(usual, Into::into)
}

/// A program on the PATH, or at this path from a folder in which the system installs programs.
pub fn find_program(name: impl AsRef<Path>) -> Option<PathBuf> {
    let installed = platform::program_folders().into_iter().map(|folder| folder.join(&name));
    [name.as_ref().into()].into_iter().chain(installed).find_map(|program| which::which(program).ok())
}

/// Use this in place of [`Path::canonicalize`], whose form on Windows other programs refuse.
pub trait RealPath {
    /// The absolute path without links.
    fn real(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    fn real(&self) -> io::Result<PathBuf> {
        dunce::canonicalize(self)
    }
}

/// A path with slashes, as stored files, patches and names have it on every system.
pub fn portable(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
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

/// The working folder, without links.
pub fn working_folder() -> PathBuf {
    Path::new(".").real().unwrap_or_default()
}

/// A real path as output shows it: from the working folder if it lies below that.
pub fn from_working_folder(file: &Path) -> String {
    portable(file.strip_prefix(working_folder()).unwrap_or(file))
}
