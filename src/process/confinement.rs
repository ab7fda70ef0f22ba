//! What a job may not write or read, and how far the operating system can hold it to that.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::OnceLock;

use clap::ValueEnum;
use tempfile::TempDir;

#[cfg(target_os = "linux")]
use super::landlock;
use super::{bubblewrap, seatbelt};

/// Limits on a job's use of files. The deepest path that applies decides; where none does, the job is as free as its
/// user. Links are resolved, and a path that does not exist when the job starts is passed over.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Confinement {
    /// What it may read, but not change.
    pub read_only: Vec<PathBuf>,
    /// What it may neither read nor change.
    pub hidden: Vec<PathBuf>,
    /// The folders in which it must be able to work, even inside one of the others.
    pub writable: Vec<PathBuf>,
    /// What enforces it; by default the best that works here.
    pub mechanism: Mechanism,
}

/// A way to enforce a [`Confinement`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Mechanism {
    /// Mounts and a process namespace of the job's own, on Linux.
    Bubblewrap,
    /// The Linux kernel's allow-list. It cannot protect what lies inside a writable folder.
    Landlock,
    /// The sandbox of macOS.
    SandboxExec,
    /// Nothing is enforced.
    None,
}

/// How much of a [`Confinement`] holds on this machine.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Enforcement {
    /// Paths that the job can change although it should not.
    pub writable: Vec<PathBuf>,
    /// Paths that the job can read although it should not.
    pub readable: Vec<PathBuf>,
}

/// What a job may do with a path, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Access {
    None,
    Read,
    Write,
}

/// Resolved paths, each before those beneath it.
pub(super) type Rules = BTreeMap<PathBuf, Access>;

impl Confinement {
    /// What the mechanism cannot enforce. A job runs all the same.
    pub(crate) fn enforcement(&self) -> Enforcement {
        let rules = self.rules();
        let enforced = self.enforceable(&rules);
        let beyond = |limit: Access| {
            let broken = rules.iter().filter(|(path, access)| **access <= limit && access_to(&enforced, path) > limit);
            broken.map(|(path, _)| path.clone()).collect()
        };
        Enforcement { writable: beyond(Access::Read), readable: beyond(Access::None) }
    }

    /// A test of whether a resolved path is meant to be hidden, whatever the mechanism.
    pub(crate) fn hides(&self) -> impl Fn(&Path) -> bool {
        let rules = self.rules();
        move |path| access_to(&rules, path) == Access::None
    }

    /// Starts what `command` builds behind the words that it is given. `scratch` must outlive the job.
    pub(super) fn start(
        &self,
        command: impl Fn(&[OsString]) -> Command,
        _scratch: &mut Option<TempDir>,
    ) -> io::Result<Child> {
        let rules = self.enforceable(&self.rules());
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
            .flat_map(|(paths, access)| paths.iter().filter_map(move |path| Some((path.canonicalize().ok()?, access))))
            .collect()
    }

    fn enforceable(&self, rules: &Rules) -> Rules {
        let mut rules = rules.clone();
        match self.mechanism {
            Mechanism::Bubblewrap | Mechanism::SandboxExec => {}
            // Landlock's rights reach all the way down, and a job must be able to make files where it works.
            Mechanism::Landlock => {
                let open: Vec<_> = rules.iter().filter(|rule| *rule.1 == Access::Write).map(|r| r.0.clone()).collect();
                rules.retain(|path, access| *access == Access::Write || !open.iter().any(|o| path.starts_with(o)));
            }
            Mechanism::None => rules.clear(),
        }
        rules
    }
}

/// What the deepest rule over `path` allows.
pub(super) fn access_to(rules: &Rules, path: &Path) -> Access {
    path.ancestors().find_map(|path| rules.get(path)).copied().unwrap_or(Access::Write)
}

impl Mechanism {
    /// Whether it works on this machine, found by trying it.
    pub(crate) fn works(self) -> bool {
        let starts = |wrapper: Vec<OsString>| {
            let trial = super::Job::new(&wrapper[0]).args(&wrapper[1..]).args(["/bin/sh", "-c", ":"]);
            trial.run().is_ok_and(|finished| finished.succeeded())
        };
        match self {
            Self::Bubblewrap => cfg!(target_os = "linux") && starts(bubblewrap::wrapper(&Rules::new())),
            #[cfg(target_os = "linux")]
            Self::Landlock => landlock::works(),
            #[cfg(not(target_os = "linux"))]
            Self::Landlock => false,
            Self::SandboxExec => cfg!(target_os = "macos") && starts(seatbelt::wrapper(&Rules::new())),
            Self::None => true,
        }
    }

    /// Its name on the command line and in the ledger.
    pub(crate) fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}

impl Default for Mechanism {
    /// The first that works.
    fn default() -> Self {
        static BEST: OnceLock<Mechanism> = OnceLock::new();
        *BEST.get_or_init(|| Self::value_variants().iter().copied().find(|one| one.works()).unwrap_or(Self::None))
    }
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use super::super::Job;
    use super::*;

    /// A suite with a holdout, and a workspace at `workspace`, in a scratch folder.
    fn scene(mechanism: Mechanism, workspace: &str) -> (TempDir, Confinement) {
        assert!(mechanism.works(), "this test needs {}", mechanism.name());
        let scratch = tempfile::tempdir().unwrap();
        let at = |path: &str| scratch.path().join(path);
        for file in ["top/suite/settings", "top/suite/holdout/secret", "top/source", &format!("{workspace}/page")] {
            crate::files::write(&at(file), "text").unwrap();
        }
        let hidden = vec![at("top/suite/holdout"), at("top/source"), at("not-there")];
        let read_only = vec![at("top/suite")];
        let confinement = Confinement { read_only, hidden, writable: vec![at(workspace)], mechanism };
        (scratch, confinement)
    }

    #[test]
    fn a_confined_job_works_in_its_folder_and_nothing_else_is_within_reach() {
        for (mechanism, workspace) in [
            (Mechanism::Bubblewrap, "top/site"),
            (Mechanism::Bubblewrap, "top/suite/site"),
            (Mechanism::Bubblewrap, "top"),
            (Mechanism::Landlock, "top/site"),
            (Mechanism::Landlock, "top/suite/site"),
        ] {
            let (scratch, confinement) = scene(mechanism, workspace);
            assert_eq!(confinement.enforcement(), Enforcement::default());
            for (line, allowed) in [
                (&*format!("cd {workspace} && mkdir new && echo a >new/file && mv new/file page && ls"), true),
                ("cat top/suite/settings >/dev/null && rm \"$(mktemp)\"", true),
                ("echo a >top/suite/settings", false),
                ("rm top/suite/settings", false),
                ("touch top/suite/new", false),
                ("mv top elsewhere", false),
                ("cat top/suite/holdout/secret", false),
                ("ls top/suite/holdout | grep secret", false),
                ("grep text top/source", false),
                (&*format!("ln -s \"$PWD/top/source\" {workspace}/link; grep text {workspace}/link"), false),
                (&*format!("ln top/suite/settings {workspace}/hard"), false),
            ] {
                let finished = Job::shell(line).folder(scratch.path()).confined(&confinement).run().unwrap();
                assert_eq!(finished.succeeded(), allowed, "{mechanism:?} in {workspace}: {line}: {}", finished.stderr);
            }
        }
    }

    #[test]
    fn what_cannot_be_enforced_is_admitted() {
        for (mechanism, workspace) in [(Mechanism::Landlock, "top"), (Mechanism::None, "top/site")] {
            let (scratch, confinement) = scene(mechanism, workspace);
            let at = |path: &str| scratch.path().canonicalize().unwrap().join(path);
            let Enforcement { writable, readable } = confinement.enforcement();
            assert_eq!(writable, [at("top/source"), at("top/suite"), at("top/suite/holdout")]);
            assert_eq!(readable, [at("top/source"), at("top/suite/holdout")]);
            let job = Job::shell("touch new").folder(at(workspace)).confined(&confinement);
            assert!(job.run().unwrap().succeeded());
        }
    }
}
