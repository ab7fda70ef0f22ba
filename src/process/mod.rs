//! Runs external commands: time limits, clean-up and isolation.

mod capture;
mod group;
pub(crate) mod interrupt;
#[cfg(feature = "cli")]
mod isolation;
mod job;
#[cfg(feature = "cli")]
mod shell;
#[cfg(test)]
#[cfg(all(feature = "cli", target_os = "linux"))]
mod tests;

#[cfg(feature = "cli")]
pub(crate) use isolation::{Confinement, Mechanism};
#[cfg(feature = "cli")]
pub(crate) use job::Background;
pub(crate) use job::{Ending, Finished, Job};
#[cfg(feature = "cli")]
pub(crate) use shell::quote;
