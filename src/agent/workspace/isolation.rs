//! Decides which paths an agent's processes may read and write.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use fidelis_core::error::{Error, Result};
use fidelis_system::process::{Confinement, Job, Mechanism};

use super::paths::resolved;
use crate::result::round::Isolation;
use crate::suite::AccessPolicy;

/// The time limit for each Git query: generous, as a search of a large history is slow.
const GIT_TIME: Duration = Duration::from_secs(60);

/// The user's isolation settings. Paths start at the suite's folder.
pub(crate) struct Overrides<'a> {
    pub mechanism: Option<Mechanism>,
    pub writable: &'a [PathBuf],
    pub read_only: &'a [PathBuf],
    pub hidden: &'a [PathBuf],
}

/// The confinement for an agent that works in `workspace`, before the loop's own folders are added.
pub(crate) fn confinement(
    root: &Path,
    reach: &AccessPolicy,
    workspace: &Path,
    overrides: &Overrides,
) -> Result<Confinement> {
    if let Some(mechanism) = overrides.mechanism.filter(|mechanism| !mechanism.works()) {
        let advice = "leave out the isolation setting, and fidelis picks one that works";
        return Err(Error::Unavailable(format!("{} does not work on this machine; {advice}", mechanism.name())));
    }
    if reach.protected.iter().chain(&reach.secret).any(|path| resolved(path) == workspace) {
        let advice = "give the folder that holds the candidate as the workspace";
        return Err(Error::Usage(format!("{} is part of the check; {advice}", workspace.display())));
    }
    let with = |paths: &[PathBuf], more: &[PathBuf]| -> Vec<PathBuf> {
        paths.iter().chain(more).map(|path| resolved(&root.join(path))).collect()
    };
    let mut confinement = Confinement {
        read_only: with(
            &[&reach.protected[..], &reach.materials, std::slice::from_ref(&reach.out)].concat(),
            overrides.read_only,
        ),
        hidden: with(&reach.secret, overrides.hidden),
        writable: with(&[workspace.into()], overrides.writable),
        write_limit: None,
        mechanism: overrides.mechanism.unwrap_or_default(),
    };
    if can_protect_whole(root, reach, workspace) && !confinement.writable.iter().any(|path| path == root) {
        confinement.read_only.push(root.into());
    }
    let granted = |path: &PathBuf| confinement.writable.contains(path) || confinement.read_only.contains(path);
    let git_folders: Vec<_> =
        revealing_git_folders(&confinement).into_iter().filter(|history| !granted(history)).collect();
    confinement.hidden.extend(git_folders);
    Ok(confinement)
}

/// Whether the suite's whole folder, gate scripts included, can be read-only. It cannot if the agent needs to write in
/// it: when it holds the candidate, the user's home or the temporary folder.
fn can_protect_whole(root: &Path, reach: &AccessPolicy, workspace: &Path) -> bool {
    let holds = |path: &Path| resolved(path).starts_with(root);
    let holds_work = root.starts_with(workspace) && reach.candidates.iter().any(|candidate| holds(candidate));
    !holds_work && !std::env::home_dir().into_iter().chain([std::env::temp_dir()]).any(|folder| holds(&folder))
}

/// The Git folders that have a copy of something hidden, which `git show` would print.
fn revealing_git_folders(confinement: &Confinement) -> BTreeSet<PathBuf> {
    let hidden = &confinement.hidden;
    let repository =
        |path: &'_ PathBuf| Some(path.ancestors().skip(1).find(|top| top.join(".git").exists())?.to_owned());
    let history = |top: PathBuf| {
        // A repository's settings can name programs, and an agent may have written them.
        let git = Job::new("git").arg("--literal-pathspecs").folder(&top).time_limit(GIT_TIME).confined(confinement);
        let paths: Vec<_> = hidden.iter().filter_map(|path| path.strip_prefix(&top).ok()).collect();
        let lists = |words: &[&str]| git.clone().args(words).args(&paths).run().is_ok_and(|git| !git.stdout.is_empty());
        (lists(&["ls-files", "--"]) || lists(&["rev-list", "--all", "--max-count=1", "--"])).then_some(())?;
        Some(resolved(&top.join(git.args(["rev-parse", "--git-common-dir"]).run().ok()?.stdout.trim_end())))
    };
    hidden.iter().filter_map(repository).collect::<BTreeSet<_>>().into_iter().filter_map(history).collect()
}

/// The ledger's record of `confinement`, with each gap named by its outermost path.
pub(crate) fn describe(confinement: &Confinement) -> Isolation {
    let outermost = |mut paths: Vec<PathBuf>| {
        paths.dedup_by(|inner, outer| inner.starts_with(outer));
        paths
    };
    let gaps = confinement.gaps();
    Isolation {
        mechanism: confinement.mechanism.name(),
        writable: outermost(gaps.writable),
        readable: outermost(gaps.readable),
    }
}
