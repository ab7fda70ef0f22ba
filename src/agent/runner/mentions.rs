//! Prompt lines that attach pictures, for agents that have no flag for that.

use std::path::{Path, PathBuf};
use std::{env, fs};

use tempfile::TempDir;

use crate::error::{Error, Result};

/// The lines for one turn, and the copies of the pictures that they name.
#[derive(Default)]
pub(super) struct Mentions {
    pub lines: Vec<String>,
    copies: Option<TempDir>,
}

impl Mentions {
    /// Fills in `template` once for each picture. `{picture}` is its path. `{copy}` is the escaped path of a temporary
    /// copy: Gemini CLI skips git-ignored files, which all of `.fidelis/` is, and ends a path at an unescaped space.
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
                line = line.replace("{copy}", &escaped(&copy));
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

/// `path` with a backslash before each character that could end it in a sentence.
fn escaped(path: &Path) -> String {
    let is_plain = |c: char| !c.is_ascii() || c.is_ascii_alphanumeric() || "/._-".contains(c);
    path.to_string_lossy().chars().flat_map(|c| (!is_plain(c)).then_some('\\').into_iter().chain([c])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spaces_and_punctuation_are_escaped() {
        assert_eq!(escaped(Path::new("/my site (2), été/cause-1.png")), r"/my\ site\ \(2\)\,\ été/cause-1.png");
    }
}
