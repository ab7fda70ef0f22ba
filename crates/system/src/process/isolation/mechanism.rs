//! The operating system's features that can confine a job, and which of them work on this machine.

use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

#[cfg(target_os = "linux")]
use super::landlock;
use super::rules::Rules;
use super::{bubblewrap, seatbelt};

/// A way to enforce a confinement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mechanism {
    /// Mounts and a process namespace of the job's own, on Linux.
    Bubblewrap,
    /// The Linux kernel's allow-list. It cannot protect what lies inside a writable folder.
    Landlock,
    /// The sandbox of macOS.
    SandboxExec,
    /// Nothing is enforced.
    None,
}

impl Mechanism {
    /// Whether it works on this machine, found by trying it.
    pub fn works(self) -> bool {
        let starts = |wrapper: Vec<OsString>| {
            let mut trial = Command::new(&wrapper[0]);
            trial.args(&wrapper[1..]).args(crate::platform::shell(":")).stdin(Stdio::null());
            trial.output().is_ok_and(|output| output.status.success())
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

    /// Whether a job under this mechanism can start a sandbox of its own. Landlock forbids the mounts that
    /// bubblewrap needs, and the profiles of macOS do not nest.
    pub fn allows_nested_sandbox(self) -> bool {
        matches!(self, Self::Bubblewrap | Self::None)
    }

    /// Its name on the command line and in the ledger.
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }
}

impl Default for Mechanism {
    /// The first that works.
    fn default() -> Self {
        static BEST: OnceLock<Mechanism> = OnceLock::new();
        *BEST.get_or_init(|| {
            [Self::Bubblewrap, Self::Landlock, Self::SandboxExec]
                .into_iter()
                .find(|one| one.works())
                .unwrap_or(Self::None)
        })
    }
}
