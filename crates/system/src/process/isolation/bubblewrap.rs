//! Confinement by bubblewrap: the job gets its own view of the files, and its processes cannot outlive it.

use std::ffi::OsString;
use std::path::Path;

use super::rules::{Access, Rules, access_to};

/// The job sees the machine's files and network, but no other process and no raw disk.
const BASE: &str = "bwrap --bind / / --dev /dev --unshare-pid --proc /proc --die-with-parent --new-session";
/// The capabilities that root keeps: normal file access, and the right to start an agent's own sandbox. Without
/// `CAP_SYS_ADMIN` it cannot unmount what hides a path.
const ROOT_CAPABILITIES: [&str; 4] = ["CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_SETFCAP"];

/// The arguments to put before a command.
pub(super) fn wrapper(rules: &Rules) -> Vec<OsString> {
    let mut words: Vec<OsString> = BASE.split(' ').chain(["--cap-drop", "ALL"]).map(Into::into).collect();
    if crate::platform::is_superuser() {
        words.extend(ROOT_CAPABILITIES.iter().flat_map(|capability| ["--cap-add".into(), capability.into()]));
    }
    let mut add = |option: &str, paths: &[&Path]| {
        words.push(option.into());
        words.extend(paths.iter().map(Into::into));
    };
    for (path, access) in &pinned(rules) {
        match access {
            Access::Write => add("--bind", &[path, path]),
            Access::Read => add("--ro-bind", &[path, path]),
            // The parent folder is hidden already, and a mount point would reveal this name in it.
            Access::None if has_hidden_parent(rules, path) => {}
            Access::None if path.is_dir() => add("--tmpfs", &[path]),
            Access::None => add("--ro-bind", &[Path::new("/dev/null"), path]),
        }
    }
    // Hidden folders become read-only last, after the mount points inside them have been made.
    for (path, _) in rules.iter().filter(|(path, access)| **access == Access::None && path.is_dir()) {
        if !has_hidden_parent(rules, path) {
            add("--remount-ro", &[path]);
        }
    }
    words.push("--".into());
    words
}

fn has_hidden_parent(rules: &Rules, path: &Path) -> bool {
    path.parent().is_some_and(|folder| access_to(rules, folder) == Access::None)
}

/// The rules, and a mount for every writable folder above a protected path: a mount point cannot be renamed, so the
/// job cannot move that path aside and put another in its place.
fn pinned(rules: &Rules) -> Rules {
    let protected = rules.iter().filter(|(_, access)| **access < Access::Write);
    let above = protected.flat_map(|(path, _)| path.ancestors().skip(1));
    let movable = above.filter(|folder| folder.parent().is_some() && access_to(rules, folder) == Access::Write);
    movable.map(|folder| (folder.to_owned(), Access::Write)).chain(rules.clone()).collect()
}
