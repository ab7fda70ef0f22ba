//! Writes the tables of `fidelis.toml`.

use std::path::Path;

use fidelis_engine::options::{Description, GivenOptions, OPTIONS};
use fidelis_source::{Source, lists};
use toml::Value;

use crate::suite::layout::SuitePaths;

/// Up to this many widths are written as a list, which is easier to read than a range.
const MAX_LISTED_WIDTHS: usize = 6;

/// A key, with its value unless it is left out.
pub(super) type Line = (&'static str, Option<Value>);

pub(super) fn table(heading: &str, lines: impl IntoIterator<Item = Line>) -> String {
    let lines = lines.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?)));
    format!("[[{heading}]]\n{}", lines.collect::<String>())
}

pub(super) fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Option<Value> {
    Some(Vec::from_iter(items.into_iter().map(Into::into))).filter(|items| !items.is_empty()).map(Value::Array)
}

/// A path that was given as absolute stays so if it lies outside the suite's repository, which may be moved away.
pub(super) fn path(path: &Path, paths: &SuitePaths) -> Value {
    let repository = paths.root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&paths.root);
    let is_outside = path.is_absolute() && !path.starts_with(repository);
    Value::from(if is_outside { path.to_string_lossy().into() } else { paths.stored(path) })
}

pub(super) fn source(source: &Source, paths: &SuitePaths) -> Value {
    source.path().map_or(source.to_string().into(), |file| path(file, paths))
}

/// The options that were given, as a case's settings. Secrets are never written, and the widths are the caller's to
/// write. `accepted_problems` stands for the problems that were accepted wholesale.
pub(super) fn option_lines(
    given: &GivenOptions,
    accepted_problems: Vec<String>,
    candidate: &Source,
    paths: &SuitePaths,
) -> Vec<Line> {
    let serves_candidate =
        |root: &str| candidate.path().is_some_and(|it| paths.absolute(it).starts_with(paths.absolute(root.as_ref())));
    let has_root = given.0.get("root").and_then(|root| root.as_str()).is_some_and(serves_candidate);
    let stored = given.clone().with_paths(|file| path(file, paths).as_str().unwrap_or_default().into());
    let line = |option: &'static Description| {
        let value = match option.key.as_str() {
            "accepted_problems" => list(accepted_problems.clone()),
            "widths" | "accept_problems" => None,
            "root" if !has_root => None,
            key => stored.0.get(key).and_then(|value| Value::try_from(value).ok()),
        };
        (option.key.as_str(), value)
    };
    OPTIONS.iter().filter(|option| option.is_setting() && !option.is_secret()).map(line).collect()
}

pub(super) fn widths(widths: &[u32]) -> Value {
    match *widths {
        [first, .., last]
            if widths.len() > MAX_LISTED_WIDTHS && widths == lists::spread(first, last, widths.len() as u32) =>
        {
            format!("{first}..{last}:{}", widths.len()).into()
        }
        _ => widths.to_vec().into(),
    }
}
