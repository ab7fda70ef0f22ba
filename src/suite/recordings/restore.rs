//! Gets back the assets that a git merge took from a recording.
//!
//! One branch may remove an asset that it no longer uses while another starts to use it. Git merges that without a
//! conflict, and the asset is still in its history.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use fidelis_browser::{Recording, is_asset};
use fidelis_system::files;

/// What became of a recording's missing assets.
#[derive(PartialEq)]
pub(super) enum Assets {
    Whole,
    Restored,
    Lost,
}

/// The name and path of each. A recording that cannot be read has none, so that its own error is reported.
pub(crate) fn missing_assets(path: &Path) -> Vec<(String, PathBuf)> {
    let assets = Recording::without_assets(path).and_then(|mut recording| recording.asset_files(path));
    assets.unwrap_or_default().into_iter().filter(|(_, file)| !file.exists()).collect()
}

pub(super) fn restore_assets(path: &Path) -> Assets {
    let missing = missing_assets(path);
    let restore = |(name, file): &(String, PathBuf)| {
        from_history(file).filter(|bytes| is_asset(name, bytes)).is_some_and(|bytes| files::write(file, bytes).is_ok())
    };
    match missing.iter().filter(|asset| !restore(asset)).count() {
        0 if missing.is_empty() => Assets::Whole,
        0 => Assets::Restored,
        _ => Assets::Lost,
    }
}

/// The content of a file in the last commit that added it.
fn from_history(file: &Path) -> Option<Vec<u8>> {
    let (folder, name) = (file.parent()?, file.file_name()?.to_str()?);
    let git = |arguments: &[&str]| {
        let output = Command::new("git").current_dir(folder).args(arguments).stdin(Stdio::null()).output().ok()?;
        output.status.success().then_some(output.stdout)
    };
    let commit = git(&["log", "-1", "--full-history", "--no-renames", "--diff-filter=A", "--format=%H", "--", name])?;
    git(&["cat-file", "blob", &format!("{}:./{name}", str::from_utf8(&commit).ok()?.trim())])
}
