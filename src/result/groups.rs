//! The causes of a corpus, grouped by what an author would fix once, and two corpora set against each other.

use std::collections::{BTreeMap, BTreeSet};

use fidelis_core::result::{Finding, FindingKind, Verdict, View};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A difference in distance below this is none: it does not show in two decimals.
pub(crate) const SAME_DISTANCE: f64 = 0.01;

/// A case's distance, shared out among the groups of its findings.
pub(crate) type Distances = BTreeMap<String, f64>;

/// Findings with one kind of cause, over all cases.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct CauseGroup {
    /// Such as `the font Calibri is replaced by Carlito`.
    pub name: String,
    /// How much of the mean distance of all cases it accounts for.
    pub distance: f64,
    /// Whether it is about a font that cannot be had here. Such groups come last.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub forgivable: bool,
    /// The cases that show it, the smallest first.
    pub examples: Vec<Example>,
}

/// A group's costliest finding in one case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Example {
    pub case: String,
    /// The indices of the view and of its finding. A case without a score has none.
    pub finding: Option<(usize, usize)>,
    /// The finding in one line, with its page.
    pub message: String,
    /// How much of this case's distance the group accounts for.
    pub distance: f64,
}

/// How much of the mean distance a group accounted for before, and does now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct GroupChange {
    pub name: String,
    pub before: f64,
    pub after: f64,
}

/// A finding of a web page or a picture has no group, and counts under its kind.
pub(crate) fn group_of(finding: &Finding) -> &str {
    finding.group.as_deref().unwrap_or(match finding.kind {
        FindingKind::Moved => "things are out of place",
        FindingKind::Resized => "things are of another size",
        FindingKind::Color => "things are in another colour",
        FindingKind::Text => "text is changed",
        FindingKind::Font => "text is drawn otherwise",
        FindingKind::Missing => "things are missing",
        FindingKind::Extra => "things are added",
        _ => "things are drawn otherwise",
    })
}

/// Each group of a case's failing views, with its example. `views` are the case's fixed views with their indices.
pub(crate) fn examples(case: &str, views: &[(usize, &View)]) -> BTreeMap<String, Example> {
    let mut found = BTreeMap::<String, (Example, f64)>::new();
    for &(at, view) in views.iter().filter(|(_, view)| view.verdict != Verdict::Pass) {
        for (index, finding) in view.findings.iter().enumerate() {
            let cost = finding.share * view.distance.unwrap_or_default() / views.len() as f64;
            let (example, costliest) = found.entry(group_of(finding).into()).or_default();
            example.distance += cost;
            if cost > *costliest || example.finding.is_none() {
                let place =
                    view.page.filter(|_| views.len() > 1).map(|page| format!("page {page}: ")).unwrap_or_default();
                (example.finding, example.message, *costliest) = (Some((at, index)), place + &finding.message, cost);
                example.case = case.into();
            }
        }
    }
    found.into_iter().map(|(name, (example, _))| (name, example)).collect()
}

/// The groups whose part of the mean distance differs between two measurements of each case, the largest change first.
pub(crate) fn changes(cases: &[[Distances; 2]]) -> Vec<GroupChange> {
    let names: BTreeSet<&String> = cases.iter().flatten().flat_map(BTreeMap::keys).collect();
    let change = |name: &String| {
        let mean = |side: usize| {
            cases.iter().filter_map(|case| case[side].get(name)).fold(0.0, |sum, part| sum + part) / cases.len() as f64
        };
        GroupChange { name: name.clone(), before: mean(0), after: mean(1) }
    };
    let size = |change: &GroupChange| (change.after - change.before).abs();
    let mut changes: Vec<GroupChange> =
        names.into_iter().map(change).filter(|change| size(change) >= SAME_DISTANCE).collect();
    changes.sort_by(|a, b| size(b).total_cmp(&size(a)));
    changes
}

/// Two converters, or two versions of one, on the same files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Versus {
    /// The first and the second, as they were given.
    pub names: [String; 2],
    /// The files that both have, from the one where the second gains most to the one where it loses most.
    pub files: Vec<Contest>,
    /// The groups that differ. `before` is the first's, and `after` the second's.
    pub groups: Vec<GroupChange>,
}

/// One file under both converters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Contest {
    pub reference: String,
    /// The names of its two cases.
    pub cases: [String; 2],
    pub distances: [f64; 2],
}

impl Contest {
    /// How much closer the second is, or 0 if that does not show.
    pub(crate) fn gain(&self) -> f64 {
        Some(self.distances[0] - self.distances[1]).filter(|gain| gain.abs() >= SAME_DISTANCE).unwrap_or_default()
    }
}
