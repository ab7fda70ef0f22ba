//! Finds the line of a project's source that gives an element its classes.

use std::path::{Path, PathBuf};

use fidelis_system::files;
use fidelis_system::paths::from_working_folder;
use walkdir::WalkDir;

use super::source::ClassSwap;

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
pub(super) fn project_of(path: &Path) -> Option<PathBuf> {
    path.ancestors().take(MAX_LEVELS).find(|folder| folder.join("package.json").is_file()).map(Into::into)
}

/// The file and the line in or below `place` that fits a swap better than any other does.
pub(super) fn find(place: &Path, swap: &ClassSwap) -> Option<(String, u32)> {
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || SKIPPED.contains(&&*name))
    };
    let entries =
        WalkDir::new(place).sort_by_file_name().into_iter().filter_entry(is_searched).take(MAX_ENTRIES).flatten();
    let is_source = |path: &PathBuf| path.extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own == *known));
    let mut fitting = Vec::new();
    for path in entries.map(walkdir::DirEntry::into_path).filter(is_source) {
        let text = files::text(&files::head(&path, MAX_BYTES).unwrap_or_default());
        fitting.extend(
            (1..).zip(text.lines()).filter_map(|(number, line)| Some((fit(line, swap)?, path.clone(), number))),
        );
    }
    fitting.sort();
    let (best, path, line) = fitting.pop()?;
    fitting.last().is_none_or(|(second, ..)| *second < best).then(|| (from_working_folder(&path), line))
}

/// How well the best string of a line fits: how many of the element's other classes it has, and then how few further
/// words. It must have the wrong classes, and at least half of the others.
fn fit(line: &str, swap: &ClassSwap) -> Option<(usize, std::cmp::Reverse<usize>)> {
    let first = swap.had.first().or(swap.kept.first())?;
    let of_string = |string: &str| {
        let words: Vec<&str> = string.split_whitespace().collect();
        let has = |class: &&String| words.contains(&class.as_str());
        let kept = swap.kept.iter().filter(has).count();
        let is_it = swap.had.iter().all(|class| has(&class)) && !swap.wanted.iter().any(|class| has(&class));
        (is_it && 2 * kept >= swap.kept.len()).then_some((kept, std::cmp::Reverse(words.len())))
    };
    line.contains(first).then(|| line.split(['"', '\'', '`', '=', '>']).filter_map(of_string).max())?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_named_only_if_no_other_fits_as_well() {
        let scratch = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| files::write(&scratch.path().join(name), text).unwrap();
        let [had, wanted, kept] =
            [&["mb-8"][..], &["mb-4"], &["flex", "gap-2"]].map(|all| all.iter().map(ToString::to_string).collect());
        let swap = ClassSwap { selectors: Vec::new(), had, wanted, kept };
        write(
            "src/Card.jsx",
            "<p className=\"mb-8\" />\n<p className=\"md:mb-8 flex gap-2\" />\n<p className='flex mb-8 gap-2'>",
        );
        write("dist/page.js", "'flex mb-8 gap-2'");
        assert!(find(scratch.path(), &swap).is_some_and(|(file, line)| file.ends_with("src/Card.jsx") && line == 3));
        write("src/Copy.vue", "<p class=\"flex gap-2 mb-8\">");
        assert_eq!(find(scratch.path(), &swap), None);
    }
}
