//! Confinement by Landlock. It has only allow rules, so every sibling of a protected path is allowed by name.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{env, fs, io, thread};

use landlock::{
    ABI, Access as _, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    RulesetError, path_beneath_rules,
};
use tempfile::TempDir;

use super::rules::{Access, Rules, access_to};
use crate::paths::RealPath;

/// Linux 6.2. Before it, Landlock let a job truncate any file.
const VERSION: ABI = ABI::V3;

pub(super) fn works() -> bool {
    ruleset().is_ok()
}

/// Starts `command` under `rules`. If they forbid new files in the temporary folder, the job gets `scratch` as its
/// `TMPDIR`.
pub(super) fn start(mut command: Command, rules: &Rules, scratch: &mut Option<TempDir>) -> io::Result<Child> {
    if least_beneath(rules, &env::temp_dir().real()?) < Access::Write {
        command.env("TMPDIR", scratch.insert(tempfile::tempdir()?).path());
    }
    let mut allowed = Vec::new();
    allow(Path::new("/"), rules, &mut allowed);
    // Landlock binds the calling thread and its children for good, so the job is started from a thread of its own.
    let starter = thread::spawn(move || restrict(&allowed).map_err(io::Error::other).and_then(|()| command.spawn()));
    starter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn ruleset() -> Result<RulesetCreated, RulesetError> {
    let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    strict.handle_access(AccessFs::from_all(VERSION))?.create()
}

fn restrict(allowed: &[(PathBuf, Access)]) -> Result<(), RulesetError> {
    let with = |wanted: Access| allowed.iter().filter(move |(_, access)| *access == wanted).map(|(path, _)| path);
    ruleset()?
        .add_rules(path_beneath_rules(with(Access::Read), AccessFs::from_read(VERSION)))?
        .add_rules(path_beneath_rules(with(Access::Write), AccessFs::from_all(VERSION)))?
        .restrict_self()
        .map(drop)
}

/// Grants `path` the least access that anything beneath it has, then visits its entries to grant them more.
fn allow(path: &Path, rules: &Rules, allowed: &mut Vec<(PathBuf, Access)>) {
    allowed.push((path.into(), least_beneath(rules, path)));
    if rules.keys().any(|ruled| ruled != path && ruled.starts_with(path)) {
        let entries = fs::read_dir(path).into_iter().flatten().flatten();
        // A rule on a link would be a rule on its target.
        for entry in entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink())) {
            allow(&entry.path(), rules, allowed);
        }
    }
}

fn least_beneath(rules: &Rules, path: &Path) -> Access {
    let beneath = rules.iter().filter(|(ruled, _)| ruled.starts_with(path));
    beneath.map(|(_, access)| *access).fold(access_to(rules, path), Access::min)
}
