//! The commands by which a reviewer accepts cases, quoted for a shell.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fidelis_core::result::Verdict;
use fidelis_source::RECORDING_SUFFIX;
use fidelis_system::platform::quote;
use serde::Serialize;

use crate::result::run::{Case, Run, RunKind};

/// By the name of each case that has changed: the start of its command, and the argument that picks it alone.
#[derive(Serialize)]
pub(super) struct Review(BTreeMap<String, [String; 2]>);

impl Review {
    pub(super) fn of(run: &Run, suite: Option<&Path>) -> Option<Self> {
        let folder = suite.map(|folder| format!("-C {} ", quote(folder))).unwrap_or_default();
        let tags: BTreeSet<&String> = run.cases.iter().flat_map(|case| &case.tags).collect();
        let has_changed = |case: &&Case| {
            let differs = case.comparison.views.iter().any(|view| view.verdict == Verdict::Fail);
            case.verdict() == Verdict::Fail && (differs || case.status.is_some())
        };
        let entry = |case: &Case| {
            let is_recorded = case.status.is_some() || case.comparison.reference.ends_with(RECORDING_SUFFIX);
            let selector = selector(&case.name, tags.contains(&case.name));
            let argument = case.change_id.iter().fold(selector, |selector, id| format!("{selector}:{id}"));
            let command = if is_recorded { "approve" } else { "baseline --force" };
            (case.name.clone(), [format!("fidelis {folder}{command}"), quote(&argument)])
        };
        let cases: BTreeMap<_, _> = run.cases.iter().filter(has_changed).map(entry).collect();
        (run.kind == RunKind::Check && run.versus.is_none() && !cases.is_empty()).then_some(Self(cases))
    }
}

/// An argument is also read as a glob, a tag or a flag. A name that would be one of those is written as a glob of itself.
fn selector(name: &str, is_tag: bool) -> String {
    let glob = globset::escape(name);
    match glob.chars().next() {
        Some(first) if glob == name && (is_tag || first == '-') => format!("{{{first}}}{}", &glob[first.len_utf8()..]),
        Some('-') => format!("{{-}}{}", &glob[1..]),
        _ => glob,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_argument_picks_its_own_case_and_no_other() {
        for (name, is_tag, other) in
            [("home", true, "homes"), ("-x", false, "x"), ("a*", false, "ab"), ("it's $(ok)", false, "it")]
        {
            let words = shlex::split(&quote(selector(name, is_tag))).unwrap();
            let glob = globset::Glob::new(&words[0]).unwrap().compile_matcher();
            assert!(words.len() == 1 && glob.is_match(name) && !glob.is_match(other), "{words:?}");
            assert!(!words[0].starts_with('-') && (!is_tag || words[0] != name), "{words:?}");
        }
    }
}
