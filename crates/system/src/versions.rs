//! Every stored format carries a version.

use std::fmt::Display;

use fidelis_core::error::{Error, Result};

/// Refuses a file that a later release wrote, whose other keys may mean something else.
pub fn refuse_newer(name: impl Display, found: Option<u64>, known: u32) -> Result<()> {
    match found {
        Some(version) if version > known.into() => Err(Error::input(
            name,
            format!("format version {version} is newer than this fidelis reads ({known}); update fidelis"),
        )),
        _ => Ok(()),
    }
}
