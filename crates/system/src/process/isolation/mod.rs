//! Keeps a job from reading or writing chosen paths.

mod bubblewrap;
mod confinement;
#[cfg(target_os = "linux")]
mod landlock;
mod mechanism;
mod rules;
mod seatbelt;

pub use confinement::Confinement;
#[cfg(all(test, target_os = "linux"))]
pub(super) use confinement::Gaps;
pub use mechanism::Mechanism;
