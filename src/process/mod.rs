//! Runs other people's commands: time limits, clean-up and isolation.

#[cfg(feature = "cli")]
mod bubblewrap;
mod capture;
#[cfg(feature = "cli")]
mod confinement;
mod group;
pub(crate) mod interrupt;
mod job;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod landlock;
#[cfg(feature = "cli")]
mod seatbelt;

#[cfg(feature = "cli")]
pub(crate) use confinement::{Confinement, Mechanism};
pub(crate) use job::{Ending, Finished, Job};

/// `word` as one word of a shell line, whatever it holds. NUL, which no argument can hold, is left out.
#[cfg(feature = "cli")]
pub(crate) fn quote(word: impl AsRef<std::ffi::OsStr>) -> String {
    let word = word.as_ref().to_string_lossy().replace('\0', "");
    shlex::try_quote(&word).map(Into::into).unwrap_or_default()
}
