//! Finds the files that a glob names, and names each by what the wildcards stood for.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use super::paths;

/// A file or folder that a glob matched.
pub(super) struct Match {
    /// From the folder in which the glob was read.
    pub path: String,
    /// The path from the first part with a wildcard to the last, without an extension that the glob spells out.
    pub name: String,
}

fn is_wild(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

/// Whether `text` is a glob, and not a URL or the name of a file that merely looks like one.
pub(super) fn is_glob(text: &str, folder: &Path) -> bool {
    is_wild(text) && crate::Source::from(text).path().is_some() && !folder.join(text).exists()
}

/// Letter case is ignored, so that `*.pdf` does not silently pass over `SCAN.PDF`.
pub(super) fn matcher(pattern: &str) -> Result<GlobMatcher, String> {
    let glob = GlobBuilder::new(pattern).literal_separator(true).case_insensitive(true).build();
    glob.map(|glob| glob.compile_matcher()).map_err(|fault| format!("{pattern:?} is no glob: {}", fault.kind()))
}

/// Every match below `folder`, sorted. Folders match too, unless the glob has `**`.
pub(super) fn find(pattern: &str, folder: &Path) -> Result<Vec<Match>, String> {
    let parts: Vec<&str> = pattern.trim_end_matches('/').split('/').collect();
    let (fixed, rest) = parts.split_at(parts.iter().position(|part| is_wild(part)).unwrap_or(parts.len() - 1));
    let (start, tail) = (PathBuf::from(fixed.join("/")), rest.join("/"));
    let (matcher, is_deep) = (matcher(&tail)?, tail.contains("**"));
    let base = folder.join(&start);
    let found = paths::walk(&base, if is_deep { usize::MAX } else { rest.len() }).skip(1);
    let matches = found.filter(|path| !(is_deep && path.is_dir())).filter_map(|path| {
        let below = path.strip_prefix(&base).ok().filter(|below| matcher.is_match(below))?;
        Some(Match { path: start.join(below).to_string_lossy().into(), name: name(&below.to_string_lossy(), rest) })
    });
    Ok(matches.collect())
}

fn name(path: &str, pattern: &[&str]) -> String {
    let literal_parts = pattern.iter().rev().take_while(|part| !is_wild(part)).count();
    let parts: Vec<&str> = path.split('/').collect();
    let name = parts[..parts.len().saturating_sub(literal_parts).max(1)].join("/");
    let spells_extension = pattern.last().and_then(|last| last.rsplit_once('.')).is_some_and(|(_, end)| !is_wild(end));
    match name.rsplit_once('.') {
        Some((stem, _)) if spells_extension && literal_parts == 0 => stem.into(),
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
            crate::files::write(&scratch.path().join(file), "").unwrap();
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
