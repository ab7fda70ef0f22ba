//! Finds the string in a project's source that gives an element its classes.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::ops::Range;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

const EXTENSIONS: [&str; 16] = [
    "jsx", "tsx", "js", "ts", "vue", "svelte", "astro", "html", "mdx", "erb", "php", "twig", "liquid", "njk", "hbs",
    "heex",
];

/// Folders that hold no source of the page. Hidden ones are skipped too.
const SKIPPED: [&str; 10] = [
    "node_modules",
    "vendor",
    "dist",
    "build",
    "out",
    "target",
    "storybook-static",
    "corpus",
    "holdout",
    "fidelis-out",
];

/// How much of a project is searched: entries of its folders, and bytes of a file.
const MAX_ENTRIES: usize = 10_000;
const MAX_BYTES: u64 = 256 << 10;

/// How many folders above a file its project may start.
const MAX_LEVELS: usize = 5;

/// The folder with `package.json` that a file or folder lies in.
pub fn project_of(path: &Path) -> Option<PathBuf> {
    path.ancestors().take(MAX_LEVELS).find(|folder| folder.join("package.json").is_file()).map(Into::into)
}

/// The source files of a project, which are read when first needed.
#[derive(Default)]
pub(super) struct Components {
    project: Option<PathBuf>,
    files: OnceCell<Vec<(PathBuf, String)>>,
}

impl Components {
    pub(super) fn new(project: Option<PathBuf>) -> Self {
        Self { project, files: OnceCell::new() }
    }

    /// The file, its text, and the string in it that fits an element's classes better than any other does.
    pub(super) fn find(&self, classes: &str, needed: &[String]) -> Option<(&Path, &str, Range<usize>)> {
        let classes = Vec::from_iter(classes.split_whitespace());
        let (first, mut fitting) = (needed.first().map(String::as_str).or(classes.first().copied())?, Vec::new());
        for (path, text) in self.files.get_or_init(|| self.project.iter().flat_map(|project| read(project)).collect()) {
            let mut strings: Vec<Range<usize>> =
                text.match_indices(first).filter_map(|(at, _)| string_around(text, at)).collect();
            strings.dedup();
            fitting.extend(strings.into_iter().filter_map(|range| {
                Some((fit(&text[range.clone()], &classes, needed)?, (path.as_path(), text.as_str(), range)))
            }));
        }
        fitting.sort_by_key(|(fit, _)| *fit);
        let (best, found) = fitting.pop()?;
        fitting.last().is_none_or(|(second, _)| *second < best).then_some(found)
    }
}

fn read(project: &Path) -> impl Iterator<Item = (PathBuf, String)> + use<> {
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || SKIPPED.contains(&&*name))
    };
    let is_source = |entry: &walkdir::DirEntry| {
        let is_small = entry.metadata().is_ok_and(|about| about.is_file() && about.len() <= MAX_BYTES);
        is_small && entry.path().extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own == *known))
    };
    let entries = WalkDir::new(project).sort_by_file_name().into_iter().filter_entry(is_searched).take(MAX_ENTRIES);
    let texts = entries
        .flatten()
        .filter(is_source)
        .filter_map(|entry| Some((entry.path().into(), std::fs::read_to_string(entry.path()).ok()?)));
    texts.filter(|(_, text): &(PathBuf, String)| !super::is_generated("", None, text))
}

/// The bytes between the quotation marks around a byte, up to any expression.
fn string_around(text: &str, at: usize) -> Option<Range<usize>> {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    let range = text[..at].rfind(QUOTES)? + 1..at + text[at..].find(['"', '\'', '`', '$'])?;
    Some(range).filter(|range| !text[range.clone()].contains(['<', '{', '}', ';']))
}

/// How well a string fits: how many of the classes it has, and then how few further words. It must have those that are
/// needed, and at least half of all.
fn fit(string: &str, classes: &[&str], needed: &[String]) -> Option<(usize, Reverse<usize>)> {
    let words = Vec::from_iter(string.split_whitespace());
    let shared = classes.iter().filter(|class| words.contains(class)).count();
    let is_it =
        needed.iter().all(|class| words.contains(&class.as_str())) && 2 * shared >= classes.len().max(words.len());
    is_it.then_some((shared, Reverse(words.len())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_are_found_in_the_one_string_that_fits_best() {
        let project = tempfile::tempdir().unwrap();
        let source =
            "<a className='mb-4 flex' /> <b className={`mb-4 grid p-2 ${more}`} /> <i class='p-1' /> <u class='p-1' />";
        std::fs::write(project.path().join("App.jsx"), source).unwrap();
        let components = Components::new(Some(project.path().into()));
        let find = |classes| components.find(classes, &[]).map(|(_, text, range)| &text[range]);
        assert_eq!(
            ["mb-4 flex", "mb-4 grid p-2 on", "p-1", "m-9"].map(find),
            [Some("mb-4 flex"), Some("mb-4 grid p-2 "), None, None]
        );
    }
}
