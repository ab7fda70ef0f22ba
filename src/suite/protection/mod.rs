//! Keeps the check out of a builder's hands: what the lock covers, and what a builder may read or write.

mod access;
pub(super) mod locked_files;
mod tampering;
#[cfg(test)]
mod tests;

pub(crate) use access::AccessPolicy;
pub(crate) use tampering::SuiteChecksums;
