//! Prompt lines that point to the pictures, for agents that have no flag to attach them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use fidelis_core::error::{Error, Result};
use tempfile::TempDir;

/// The lines for one turn, and the copies of the pictures that they name.
#[derive(Default)]
pub(super) struct Mentions {
    pub lines: Vec<String>,
    copies: Option<TempDir>,
}

impl Mentions {
    /// Fills in `template` once for each picture. `{picture}` is its path, and `{copy}` the path of a temporary copy:
    /// Gemini CLI refuses to read the original if the workspace's `.gitignore` lists `.fidelis/`.
    pub(super) fn new(template: Option<&str>, pictures: &[PathBuf]) -> Result<Self> {
        let mut mentions = Self::default();
        let Some(template) = template.filter(|_| !pictures.is_empty()) else { return Ok(mentions) };
        if template.contains("{copy}") {
            let folder = tempfile::Builder::new().prefix("fidelis-pictures-").tempdir();
            mentions.copies = Some(folder.map_err(Error::write(&env::temp_dir()))?);
        }
        for picture in pictures {
            let mut line = template.replace("{picture}", &picture.to_string_lossy());
            if let Some(folder) = mentions.folder() {
                let copy = folder.join(picture.file_name().unwrap_or_default());
                fs::copy(picture, &copy).map_err(Error::read(picture))?;
                line = line.replace("{copy}", &copy.to_string_lossy());
            }
            mentions.lines.push(line);
        }
        Ok(mentions)
    }

    /// The folder with the copies, which the agent must be allowed to read. It is removed when `self` is dropped.
    pub(super) fn folder(&self) -> Option<&Path> {
        self.copies.as_ref().map(TempDir::path)
    }
}
