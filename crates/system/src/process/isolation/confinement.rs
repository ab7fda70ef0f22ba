//! What a job may not write or read, and how much of that the operating system enforces.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use tempfile::TempDir;

#[cfg(target_os = "linux")]
use super::landlock;
use super::mechanism::Mechanism;
use super::rules::{Access, Rules, access_to};
use super::{bubblewrap, seatbelt};
use crate::paths::RealPath;

/// Limits on a job's use of files. The deepest listed path decides; elsewhere the job has its user's rights. Links are
/// resolved, and a path that does not exist when the job starts is skipped.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Confinement {
    /// Paths that the job may read, but not change.
    pub read_only: Vec<PathBuf>,
    /// Paths that the job may neither read nor change.
    pub hidden: Vec<PathBuf>,
    /// Folders that the job must be able to write, even inside a read-only or hidden one.
    pub writable: Vec<PathBuf>,
    /// If set, the job can write only in `writable` and in the unprotected parts of these folders.
    pub write_limit: Option<Vec<PathBuf>>,
    /// By default the best mechanism that works on this machine.
    pub mechanism: Mechanism,
}

/// The parts of a [`Confinement`] that its mechanism cannot enforce.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gaps {
    /// Paths that the job can change although it should not.
    pub writable: Vec<PathBuf>,
    /// Paths that the job can read although it should not.
    pub readable: Vec<PathBuf>,
}

impl Confinement {
    /// What the mechanism cannot enforce. Gaps do not stop a job from running.
    pub fn gaps(&self) -> Gaps {
        let rules = self.rules();
        let enforced = self.enforceable(&rules);
        let beyond = |limit: Access| {
            let broken = rules.iter().filter(|(path, access)| **access <= limit && access_to(&enforced, path) > limit);
            broken.map(|(path, _)| path.clone()).collect()
        };
        Gaps { writable: beyond(Access::Read), readable: beyond(Access::None) }
    }

    /// A test of whether a resolved path is meant to be hidden, whatever the mechanism.
    pub fn hides(&self) -> impl Fn(&Path) -> bool {
        let rules = self.rules();
        move |path| access_to(&rules, path) == Access::None
    }

    /// Starts the command that `command` builds from the mechanism's wrapper arguments. `scratch` must outlive the job.
    pub(in crate::process) fn start(
        &self,
        command: impl Fn(&[OsString]) -> Command,
        _scratch: &mut Option<TempDir>,
    ) -> io::Result<Child> {
        let rules = self.with_write_limit(self.enforceable(&self.rules()));
        match self.mechanism {
            Mechanism::Bubblewrap => command(&bubblewrap::wrapper(&rules)).spawn(),
            Mechanism::SandboxExec => command(&seatbelt::wrapper(&rules)).spawn(),
            #[cfg(target_os = "linux")]
            Mechanism::Landlock => landlock::start(command(&[]), &rules, _scratch),
            _ => command(&[]).spawn(),
        }
    }

    /// Of two rules for one path, the stricter holds.
    fn rules(&self) -> Rules {
        [(&self.writable, Access::Write), (&self.read_only, Access::Read), (&self.hidden, Access::None)]
            .into_iter()
            .flat_map(|(paths, access)| paths.iter().filter_map(move |path| Some((path.real().ok()?, access))))
            .collect()
    }

    /// `rules`, with everything outside the write limit made read-only. This never grants more access.
    fn with_write_limit(&self, mut rules: Rules) -> Rules {
        let Some(folders) = &self.write_limit else { return rules };
        for folder in folders.iter().filter_map(|folder| folder.real().ok()) {
            let access = access_to(&rules, &folder);
            rules.insert(folder, access);
        }
        rules.entry("/".into()).or_insert(Access::Read);
        rules
    }

    fn enforceable(&self, rules: &Rules) -> Rules {
        let mut rules = rules.clone();
        match self.mechanism {
            Mechanism::Bubblewrap | Mechanism::SandboxExec => {}
            // A Landlock right on a folder covers all its contents, so nothing inside a writable folder can be
            // protected.
            Mechanism::Landlock => {
                let open: Vec<_> = rules.iter().filter(|rule| *rule.1 == Access::Write).map(|r| r.0.clone()).collect();
                rules.retain(|path, access| *access == Access::Write || !open.iter().any(|o| path.starts_with(o)));
            }
            Mechanism::None => rules.clear(),
        }
        rules
    }
}
