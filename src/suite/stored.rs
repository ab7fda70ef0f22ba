//! Reads the TOML files that a suite stores, whatever editor or checkout they went through.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::files;

/// The version of the settings, the lock, the holdout's widths and the ceilings.
pub(super) const VERSION: u32 = 1;

/// The line of `text`, from 1, that holds the byte at `offset`.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// Refuses a file that a later release wrote, before its other keys are looked at.
pub(super) fn refuse_newer(path: &Path, text: &str) -> Result<()> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    match toml::from_str(text) {
        Ok(Versioned { version }) if version > VERSION => {
            let cause =
                format!("format version {version} is newer than this fidelis reads ({VERSION}); update fidelis");
            Err(Error::input(path.display(), cause))
        }
        _ => Ok(()),
    }
}

/// The file's content, or none when there is no file. `repair` says what to do about a damaged one.
pub(super) fn read<T: DeserializeOwned>(path: &Path, repair: &str) -> Result<Option<T>> {
    if !path.try_exists().map_err(Error::read(path))? {
        return Ok(None);
    }
    let text = files::read_text(path)?;
    refuse_newer(path, &text)?;
    toml::from_str(&text).map(Some).map_err(|fault| {
        let line = line_at(&text, fault.span().unwrap_or_default().start);
        Error::input(format!("{}:{line}", path.display()), format!("{}; {repair}", fault.message().trim()))
    })
}

/// `value` as TOML below a comment.
pub(super) fn write(path: &Path, comment: &str, value: &impl serde::Serialize) -> Result<()> {
    let text = toml::to_string(value).map_err(|fault| Error::input(path.display(), fault))?;
    files::write(path, format!("# {comment}\n{text}"))
}

/// `text` as a TOML string.
pub(super) fn quoted(text: impl Into<String>) -> String {
    toml::Value::String(text.into()).to_string()
}
