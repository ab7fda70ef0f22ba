//! Reads and writes a suite's versioned TOML files.

use std::path::Path;

use fidelis_core::error::{Error, Result};
use fidelis_system::{files, versions};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// The format version of the settings, the lock, the holdout's widths and the ceilings.
pub(super) const VERSION: u32 = 1;

/// The line of `text`, from 1, that holds the byte at `offset`.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

pub(super) fn refuse_newer(path: &Path, text: &str) -> Result<()> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    versions::refuse_newer(path.display(), toml::from_str(text).ok().map(|Versioned { version }| version), VERSION)
}

/// The file's content, or `None` if there is no file. `advice` ends the error message for a damaged file.
pub(super) fn read<T: DeserializeOwned>(path: &Path, advice: &str) -> Result<Option<T>> {
    if !path.try_exists().map_err(Error::read(path))? {
        return Ok(None);
    }
    let text = files::read_text(path)?;
    refuse_newer(path, &text)?;
    toml::from_str(&text).map(Some).map_err(|error| {
        let line = line_at(&text, error.span().unwrap_or_default().start);
        Error::input(format!("{}:{line}", path.display()), format!("{}; {advice}", error.message().trim()))
    })
}

/// Writes `value` as TOML, with `comment` on the first line.
pub(super) fn write(path: &Path, comment: &str, value: &impl serde::Serialize) -> Result<()> {
    files::write(path, text(path, comment, value)?)
}

/// The text of such a file. A blank line follows each entry of the tables `files` and `cases`, since git reports
/// changes to neighbouring lines as a conflict.
pub(super) fn text(path: &Path, comment: &str, value: &impl serde::Serialize) -> Result<String> {
    let (mut text, mut is_spaced) = (format!("# {comment}\n"), false);
    for line in toml::to_string(value).map_err(|error| Error::input(path.display(), error))?.lines() {
        is_spaced = if line.starts_with('[') { matches!(line, "[files]" | "[cases]") } else { is_spaced };
        if !(is_spaced && line.is_empty()) {
            text.extend([line, if is_spaced { "\n\n" } else { "\n" }]);
        }
    }
    Ok(text)
}

/// `text` as a TOML string.
pub(super) fn quoted(text: impl Into<String>) -> String {
    toml::Value::String(text.into()).to_string()
}
