//! Runs external commands: time limits, clean-up and isolation.

mod capture;

pub mod interrupt;
mod isolation;
mod job;

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests;

pub use isolation::{Confinement, Mechanism};
pub use job::Background;
pub use job::{Ending, Finished, Job};
