//! Sums up many cases: how good the corpus is, which cases are worst, and why.

use std::collections::BTreeMap;

use fidelis_core::result::{Comparison, ProblemKind, Verdict, View};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::groups::{self, CauseGroup, Distances, Example, GroupChange};

/// The score that a case or view without one counts as. Leaving it out would reward a converter for crashing on its hardest files.
pub(super) const UNSCORED: f64 = 100.0;

/// The smallest change of score, in percentage points, that shows when it is printed with two decimals.
pub(crate) const MIN_VISIBLE_CHANGE: f64 = 0.005;

/// One case as the scoreboard needs it.
#[derive(Clone, Copy)]
pub(crate) struct ScoredCase<'a> {
    pub name: &'a str,
    /// The reference's format, such as `pdf`.
    pub format: &'a str,
    pub tags: &'a [String],
    pub comparison: &'a Comparison,
    /// The case's verdict, after its gates and its ceiling.
    pub verdict: Verdict,
    /// The mean score of the case's fixed views.
    pub mean: f64,
    /// Their mean distance.
    pub distance: f64,
    /// How far the case is above its ceiling.
    pub excess: Option<f64>,
    /// The widths that are not among its fixed views.
    pub probes: &'a [u32],
    /// Its groups when the baseline was recorded.
    pub baseline: Option<&'a Distances>,
}

/// The scores of many cases. A case without a score counts as 100 throughout.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Scoreboard {
    /// Every case together.
    pub all: Summary,
    /// By the reference's format, the highest mean first.
    pub formats: Vec<Group>,
    /// By tag, the highest mean first.
    pub tags: Vec<Group>,
    /// Every case: those that do not pass first, then by falling distance.
    pub worst: Vec<Rank>,
    /// The change against the ceilings, over the cases that have one.
    pub ceilings: Option<Change>,
    /// The kinds of finding, the costliest first.
    pub kinds: Vec<Cost>,
    /// The causes by what an author would fix once, the costliest first.
    #[serde(default)]
    pub groups: Vec<CauseGroup>,
    /// The groups that have shrunk or grown since `baseline`, over the cases that it recorded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub group_changes: Vec<GroupChange>,
}

/// The scores of some cases. Each case counts with the mean score of its fixed views, as in the run's own `mean`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Summary {
    /// How many cases there are.
    pub cases: usize,
    /// How many pass.
    pub passed: usize,
    /// How many have no score.
    pub unscored: usize,
    /// The mean score.
    pub mean: f64,
    /// The median score.
    pub median: f64,
    /// The lowest score that nine cases in ten do not exceed.
    pub p90: f64,
    /// The mean distance.
    #[serde(default)]
    pub distance: f64,
    /// The mean score once the words are erased, if any view has such a score. The others count with their own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub without_text: Option<f64>,
}

/// The cases of one format or tag.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Group {
    /// The format or tag.
    pub name: String,
    /// Its scores.
    #[serde(flatten)]
    pub summary: Summary,
}

/// One case in the ranking.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Rank {
    /// The case.
    pub name: String,
    /// Its worst view's score.
    pub score: Option<f64>,
    /// Its mean distance.
    #[serde(default)]
    pub distance: f64,
    /// Its verdict.
    pub verdict: Verdict,
    /// Its score minus its ceiling, or where that is saturated, the change in its distance.
    pub change: Option<f64>,
    /// Its largest cause of difference, or why it has no score.
    pub reason: String,
}

/// How scores compare with their ceilings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Change {
    /// How many cases are below their ceiling.
    pub better: usize,
    /// How many are above it.
    pub worse: usize,
    /// How many are at it.
    pub same: usize,
    /// The mean of score minus ceiling.
    pub mean_change: f64,
}

/// What one kind of finding costs across the corpus.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Cost {
    /// A kind of finding; or `converter` or `unmeasured`, for cases without a score.
    pub kind: String,
    /// Its fraction of all the difference, from 0 to 1.
    pub share: f64,
    /// How many cases show it.
    pub cases: usize,
}

impl Scoreboard {
    pub(crate) fn of<'a>(entries: impl IntoIterator<Item = ScoredCase<'a>>) -> Self {
        let entries: Vec<ScoredCase> = entries.into_iter().collect();
        Self {
            all: Summary::of(&entries),
            formats: groups(&entries, |entry| vec![entry.format.into()]),
            tags: groups(&entries, |entry| entry.tags.to_vec()),
            worst: ranking(&entries),
            ceilings: Change::of(&entries),
            kinds: costs(&entries),
            groups: cause_groups(&entries),
            group_changes: groups::changes(&Vec::from_iter(entries.iter().filter_map(ScoredCase::since_baseline))),
        }
    }
}

impl ScoredCase<'_> {
    /// A score beside an error covers only some of the views, so it does not stand for the case.
    fn score(&self) -> Option<f64> {
        self.comparison.score.filter(|_| self.comparison.verdict != Verdict::Error)
    }

    fn ranking_score(&self) -> f64 {
        self.score().unwrap_or(UNSCORED)
    }

    fn change(&self) -> Option<f64> {
        let change = self.excess?;
        Some(if change.abs() < MIN_VISIBLE_CHANGE { 0.0 } else { change })
    }

    fn reason(&self) -> String {
        let Comparison { error, problems, causes, .. } = self.comparison;
        let problem = problems.iter().find(|problem| problem.spoils()).map(|problem| &problem.message);
        let reason = error.as_ref().or(problem).or(causes.first().map(|cause| &cause.message));
        reason.and_then(|reason| reason.lines().next()).unwrap_or_default().to_owned()
    }

    fn fixed_views(&self) -> Vec<(usize, &View)> {
        self.comparison.views.iter().enumerate().filter(|(_, view)| !self.probes.contains(&view.width)).collect()
    }

    fn has_failed_converter(&self) -> bool {
        self.comparison.problems.iter().any(|problem| problem.kind == ProblemKind::Converter)
    }

    fn examples(&self) -> BTreeMap<String, Example> {
        if self.score().is_some() {
            return groups::examples(self.name, &self.fixed_views());
        }
        let name = if self.has_failed_converter() { "the converter fails" } else { "nothing is measured" };
        [(name.into(), Example { case: self.name.into(), finding: None, message: self.reason(), distance: UNSCORED })]
            .into()
    }

    pub(crate) fn distances(&self) -> Distances {
        self.examples().into_iter().map(|(name, example)| (name, example.distance)).collect()
    }

    /// Trials join findings by the edit that removes them, and a baseline is recorded without, so the two do not compare.
    fn since_baseline(&self) -> Option<[Distances; 2]> {
        let was_tried = self.comparison.causes.iter().any(|cause| cause.finding.gain.is_some());
        Some([self.baseline.filter(|_| !was_tried)?.clone(), self.distances()])
    }

    fn without_text(&self) -> f64 {
        let scores: Vec<f64> =
            self.fixed_views().iter().filter_map(|(_, view)| view.score_without_text.or(view.score)).collect();
        self.score().map_or(UNSCORED, |_| scores.iter().sum::<f64>() / scores.len().max(1) as f64)
    }

    /// The case's score, shared out among the kinds of its findings by what they cost over all its views.
    fn costs(&self) -> BTreeMap<String, f64> {
        let Some(score) = self.score() else {
            let kind = if self.has_failed_converter() { "converter" } else { "unmeasured" };
            return BTreeMap::from([(kind.to_owned(), UNSCORED)]);
        };
        let views = &self.comparison.views;
        let total: f64 = views.iter().filter_map(|view| view.score).sum();
        let mut costs = BTreeMap::new();
        for view in views {
            let part = view.score.unwrap_or(0.0) / total.max(f64::MIN_POSITIVE);
            for finding in &view.findings {
                *costs.entry(finding.kind.to_string()).or_default() += score * part * finding.share;
            }
        }
        costs
    }
}

impl Summary {
    fn of(entries: &[ScoredCase]) -> Self {
        let mut scores: Vec<f64> = entries.iter().map(|entry| entry.mean).collect();
        // Summed before sorting, so that rounding gives exactly the run's own mean.
        let sum: f64 = scores.iter().sum();
        scores.sort_by(f64::total_cmp);
        let cases = scores.len();
        if cases == 0 {
            return Self::default();
        }
        Self {
            cases,
            passed: entries.iter().filter(|entry| entry.verdict == Verdict::Pass).count(),
            unscored: entries.iter().filter(|entry| entry.score().is_none()).count(),
            mean: sum / cases as f64,
            distance: entries.iter().map(|entry| entry.distance).sum::<f64>() / cases as f64,
            without_text: (entries.iter().flat_map(|entry| &entry.comparison.views))
                .any(|view| view.score_without_text.is_some())
                .then(|| entries.iter().map(ScoredCase::without_text).sum::<f64>() / cases as f64),
            median: scores[(cases - 1) / 2].midpoint(scores[cases / 2]),
            p90: scores[(cases * 9).div_ceil(10) - 1],
        }
    }
}

impl Change {
    fn of(entries: &[ScoredCase]) -> Option<Self> {
        let changes: Vec<f64> = entries.iter().filter_map(ScoredCase::change).collect();
        let better = changes.iter().filter(|change| **change < 0.0).count();
        let worse = changes.iter().filter(|change| **change > 0.0).count();
        (!changes.is_empty()).then(|| Self {
            better,
            worse,
            same: changes.len() - better - worse,
            mean_change: changes.iter().sum::<f64>() / changes.len() as f64,
        })
    }
}

fn groups(entries: &[ScoredCase], names: impl Fn(&ScoredCase) -> Vec<String>) -> Vec<Group> {
    let mut members: BTreeMap<String, Vec<ScoredCase>> = BTreeMap::new();
    for entry in entries {
        let mut names = names(entry);
        names.sort();
        names.dedup();
        for name in names {
            members.entry(name).or_default().push(*entry);
        }
    }
    let mut groups: Vec<Group> =
        members.into_iter().map(|(name, members)| Group { name, summary: Summary::of(&members) }).collect();
    groups.sort_by(|a, b| b.summary.mean.total_cmp(&a.summary.mean));
    groups
}

fn ranking(entries: &[ScoredCase]) -> Vec<Rank> {
    let mut entries = entries.to_vec();
    let passes = |entry: &ScoredCase| entry.verdict == Verdict::Pass;
    entries.sort_by(|a, b| {
        passes(a)
            .cmp(&passes(b))
            .then(b.distance.total_cmp(&a.distance))
            .then(b.ranking_score().total_cmp(&a.ranking_score()))
            .then(a.name.cmp(b.name))
    });
    let rank = |entry: &ScoredCase| Rank {
        name: entry.name.to_owned(),
        score: entry.score(),
        distance: entry.distance,
        verdict: entry.verdict,
        change: entry.change(),
        reason: entry.reason(),
    };
    entries.iter().map(rank).collect()
}

fn cause_groups(entries: &[ScoredCase]) -> Vec<CauseGroup> {
    let mut smallest_first = entries.to_vec();
    smallest_first.sort_by_key(|entry| (entry.comparison.views.len(), entry.comparison.causes.len()));
    let mut examples = BTreeMap::<String, Vec<Example>>::new();
    for (name, example) in smallest_first.iter().flat_map(ScoredCase::examples) {
        examples.entry(name).or_default().push(example);
    }
    let group = |(name, examples): (String, Vec<Example>)| {
        let distance = examples.iter().map(|example| example.distance).sum::<f64>() / entries.len() as f64;
        let mut findings = entries.iter().flat_map(|entry| &entry.comparison.views).flat_map(|view| &view.findings);
        let forgivable = findings.any(|finding| finding.forgivable && groups::group_of(finding) == name);
        CauseGroup { name, distance, forgivable, examples }
    };
    let mut groups: Vec<CauseGroup> = examples.into_iter().map(group).collect();
    groups.sort_by(|a, b| a.forgivable.cmp(&b.forgivable).then(b.distance.total_cmp(&a.distance)));
    groups
}

fn costs(entries: &[ScoredCase]) -> Vec<Cost> {
    let mut sums: BTreeMap<String, (f64, usize)> = BTreeMap::new();
    for (kind, cost) in entries.iter().flat_map(ScoredCase::costs) {
        let (sum, cases) = sums.entry(kind).or_default();
        *sum += cost;
        *cases += 1;
    }
    let total = sums.values().map(|(sum, _)| sum).sum::<f64>().max(f64::MIN_POSITIVE);
    let mut costs: Vec<Cost> =
        sums.into_iter().map(|(kind, (sum, cases))| Cost { kind, share: sum / total, cases }).collect();
    costs.sort_by(|a, b| b.share.total_cmp(&a.share));
    costs
}

#[cfg(test)]
mod tests {
    use fidelis_core::result::{Finding, FindingKind, Problem, Side, View};

    use super::*;

    fn scored(reference: &str, score: f64, kind: FindingKind) -> Comparison {
        let findings = vec![Finding { kind, share: 1.0, ..Finding::default() }];
        Comparison {
            verdict: Verdict::of(score <= 2.0),
            score: Some(score),
            reference: reference.into(),
            views: vec![View { score: Some(score), findings, ..View::default() }],
            error: None,
            ..Comparison::unmeasured("")
        }
    }

    fn crashed(reference: &str) -> Comparison {
        Comparison {
            verdict: Verdict::Fail,
            reference: reference.into(),
            problems: vec![Problem::spoiling(Side::Candidate, ProblemKind::Converter, "it crashed\nat line 1")],
            error: None,
            ..Comparison::unmeasured("")
        }
    }

    fn entry(comparison: &Comparison) -> ScoredCase<'_> {
        let format = comparison.reference.rsplit('.').next().unwrap();
        let (verdict, mean) = (comparison.verdict, comparison.score.unwrap_or(UNSCORED));
        ScoredCase {
            name: &comparison.reference,
            format,
            tags: &[],
            comparison,
            verdict,
            mean,
            distance: mean,
            excess: None,
            probes: &[],
            baseline: None,
        }
    }

    #[test]
    fn mean_median_and_p90() {
        for (scores, expected) in [
            (&[][..], (0.0, 0.0, 0.0)),
            (&[4.0], (4.0, 4.0, 4.0)),
            (&[9.0, 1.0, 2.0], (4.0, 2.0, 9.0)),
            (&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 55.0], (10.0, 5.5, 9.0)),
        ] {
            let cases: Vec<_> = scores.iter().map(|score| scored("a.pdf", *score, FindingKind::Moved)).collect();
            let all = Scoreboard::of(cases.iter().map(entry)).all;
            assert_eq!((all.mean, all.median, all.p90), expected, "{scores:?}");
        }
    }

    #[test]
    fn a_case_without_a_score_counts_as_the_worst() {
        let cases =
            [scored("a.pdf", 1.0, FindingKind::Moved), crashed("b.pptx"), scored("c.pdf", 49.0, FindingKind::Font)];
        let board = Scoreboard::of(cases.iter().map(entry));
        assert_eq!(
            board.all,
            Summary {
                cases: 3,
                passed: 1,
                unscored: 1,
                mean: 50.0,
                median: 49.0,
                p90: 100.0,
                distance: 50.0,
                without_text: None
            }
        );
        let worst: Vec<_> = board.worst.iter().map(|rank| (&*rank.name, rank.score, &*rank.reason)).collect();
        assert_eq!(worst, [("b.pptx", None, "it crashed"), ("c.pdf", Some(49.0), ""), ("a.pdf", Some(1.0), "")]);
        let formats: Vec<_> = board.formats.iter().map(|group| (&*group.name, group.summary.mean)).collect();
        assert_eq!(formats, [("pptx", 100.0), ("pdf", 25.0)]);
        let kinds: Vec<_> = board.kinds.iter().map(|cost| (&*cost.kind, (cost.share * 150.0).round())).collect();
        assert_eq!(kinds, [("converter", 100.0), ("font", 49.0), ("moved", 1.0)]);
    }

    #[test]
    fn change_is_taken_over_the_cases_that_have_a_ceiling() {
        let case = scored("a.pdf", 5.0, FindingKind::Moved);
        let ceilings = [Some(8.0), Some(5.001), Some(4.0), Some(7.0), None];
        let board = Scoreboard::of(
            ceilings.map(|ceiling| ScoredCase { excess: ceiling.map(|ceiling| 5.0 - ceiling), ..entry(&case) }),
        );
        assert_eq!(board.ceilings, Some(Change { better: 2, worse: 1, same: 1, mean_change: -1.0 }));
    }
}
