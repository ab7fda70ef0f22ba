//! Finds the files that a glob names, and names each by the part of its path that the wildcards matched.

use std::path::{Path, PathBuf, is_separator};

use fidelis_source::Source;
use fidelis_system::paths::portable;
use globset::{GlobBuilder, GlobMatcher};

use super::walk::{files_below, walk};

/// A file or folder that a glob matched.
pub(crate) struct Match {
    /// Relative to the folder that was searched.
    pub path: String,
    /// The components from the first with a wildcard to the last, without an extension that the glob gives literally:
    /// `in/*.pdf` names `in/a.pdf` as `a`.
    pub name: String,
}

fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

/// Whether `text` is a glob, and not a URL or the name of a file that merely looks like one.
pub(crate) fn is_glob(text: &str, folder: &Path) -> bool {
    has_wildcard(text) && Source::from(text).path().is_some() && !folder.join(text).exists()
}

/// Letter case is ignored, so that `*.pdf` does not silently skip `SCAN.PDF`.
pub(crate) fn matcher(pattern: &str) -> Result<GlobMatcher, String> {
    let glob = GlobBuilder::new(pattern).literal_separator(true).case_insensitive(true).build();
    glob.map(|glob| glob.compile_matcher())
        .map_err(|error| format!("{pattern:?} is not a valid glob: {}", error.kind()))
}

/// Every match below `folder`, sorted. Folders match too, unless the glob has `**`.
pub(crate) fn find(pattern: &str, folder: &Path) -> Result<Vec<Match>, String> {
    let parts: Vec<&str> = pattern.trim_end_matches(is_separator).split(is_separator).collect();
    let (fixed, rest) = parts.split_at(parts.iter().position(|part| has_wildcard(part)).unwrap_or(parts.len() - 1));
    let (start, tail) = (PathBuf::from(fixed.join("/")), rest.join("/"));
    let (matcher, is_recursive) = (matcher(&tail)?, tail.contains("**"));
    let base = folder.join(&start);
    let found = walk(&base, if is_recursive { usize::MAX } else { rest.len() }).skip(1);
    let matches = found.filter(|path| !(is_recursive && path.is_dir())).filter_map(|path| {
        let below = path.strip_prefix(&base).ok().filter(|below| matcher.is_match(below))?;
        Some(Match { path: portable(&start.join(below)), name: name(&portable(below), rest) })
    });
    Ok(matches.collect())
}

/// Every file that any of `patterns` matches, and the files below the folders that they match. An invalid pattern
/// matches nothing.
pub(crate) fn files(patterns: &[String], folder: &Path) -> Vec<PathBuf> {
    let matches = patterns.iter().flat_map(|pattern| find(pattern, folder).unwrap_or_default());
    matches.flat_map(|found| files_below(&folder.join(found.path))).collect()
}

fn name(path: &str, pattern: &[&str]) -> String {
    let literal_parts = pattern.iter().rev().take_while(|part| !has_wildcard(part)).count();
    let parts: Vec<&str> = path.split('/').collect();
    let name = parts[..parts.len().saturating_sub(literal_parts).max(1)].join("/");
    let has_literal_extension =
        pattern.last().and_then(|last| last.rsplit_once('.')).is_some_and(|(_, end)| !has_wildcard(end));
    match name.rsplit_once('.') {
        Some((stem, _)) if has_literal_extension && literal_parts == 0 => stem.into(),
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_match_is_named_by_what_the_wildcards_stood_for() {
        let scratch = tempfile::tempdir().unwrap();
        for file in ["in/a.v2.pdf", "in/B.PDF", "in/.c.pdf", "in/d/e.pdf", "in/d/old/index.html", "in/f.pptx"] {
            fidelis_system::files::write(&scratch.path().join(file), "").unwrap();
        }
        for (pattern, names) in [
            ("in/*.pdf", &["B", "a.v2"][..]),
            ("./in/**/*.pdf", &["B", "a.v2", "d/e"]),
            ("in/*.{pdf,pptx}", &["B.PDF", "a.v2.pdf", "f.pptx"]),
            ("in/*/old/index.html", &["d"]),
            ("in/*/old/", &["d"]),
            ("out/*", &[]),
        ] {
            let found = find(pattern, scratch.path()).unwrap();
            assert_eq!(found.iter().map(|found| &found.name).collect::<Vec<_>>(), names, "{pattern}");
            assert!(found.iter().all(|found| scratch.path().join(&found.path).exists()));
        }
    }
}
