//! Joins the findings of many views by cause, so that one mistake at many widths is one line.

use std::collections::{BTreeSet, HashMap};

use crate::digest::digest;

use crate::result::{Cause, Finding, Rect, Stage, Verdict, View};

/// The most causes in a comparison.
const MAX_CAUSES: usize = 100;

/// The most ranges of views that a line spells out.
const MAX_RANGES: usize = 4;

/// The longest side of an icon, in pixels.
const MAX_ICON: u32 = 64;

/// What stays the same about a view's finding from width to width and from run to run.
pub fn id(view: &View, index: usize) -> String {
    let edited = |finding: &Finding| {
        let property = finding.properties.first().filter(|property| property.verified)?;
        Some(format!("{} {}", property.rule.as_ref().map_or(&property.selector, |rule| &rule.selector), property.name))
    };
    let key = |finding: &Finding| match (&finding.selector, &finding.expected) {
        _ if let Some(edited) = edited(finding) => edited,
        _ if finding.recurring => finding.group.clone().unwrap_or_default(),
        (Some(selector), _) => format!("{} {selector} {:?}", finding.kind, view.page),
        (None, Some(expected)) if expected.starts_with('#') => format!("{} {expected}", finding.kind),
        // Two things that are missing are told apart by their words, or by their size unless that may follow the width.
        (None, expected) if finding.stage == Some(Stage::Content) => {
            let Rect { width, height, .. } = finding.home;
            let size = || if width.max(height) <= MAX_ICON { format!("{width}x{height}") } else { String::new() };
            format!("{} {} {:?}", finding.kind, expected.clone().unwrap_or_else(size), view.page)
        }
        _ => format!("{} {} {:?}", finding.kind, finding.onward, view.page),
    };
    let own = key(&view.findings[index]);
    // Findings that nothing else tells apart are counted from the top.
    let place = |finding: &Finding| (finding.rect.y, finding.rect.x);
    let above =
        view.findings.iter().filter(|other| key(other) == own && place(other) < place(&view.findings[index])).count();
    digest(format!("{own} {above}"))[..8].to_owned()
}

/// What a finding adds to its view's score.
pub fn cost(view: &View, index: usize) -> f64 {
    view.findings[index].share * view.score.unwrap_or_default()
}

/// The causes in the failing views, in the order in which to work on them.
pub fn causes(views: &[View]) -> Vec<Cause> {
    let failing = views.iter().enumerate().filter(|(_, view)| view.verdict == Verdict::Fail);
    let mut all: Vec<(usize, usize)> =
        failing.flat_map(|(at, view)| (0..view.findings.len()).map(move |index| (at, index))).collect();
    let cost = |&(at, index): &(usize, usize)| cost(&views[at], index);
    let is_verified = |&(at, index): &(usize, usize)| views[at].findings[index].gain.is_some();
    all.sort_by(|a, b| is_verified(b).cmp(&is_verified(a)).then(cost(b).total_cmp(&cost(a))));
    let total: f64 = all.iter().map(cost).sum();

    let (mut groups, mut known) = (Vec::new(), HashMap::<String, usize>::new());
    for (at, index) in all {
        let property = views[at].findings[index].properties.first();
        let edit = property.map(|property| match &property.rule {
            _ if property.verified => format!("{:?} {:?}", property.rule, (&property.selector, &property.replacement)),
            Some(rule) => format!("{} {} {}", rule.file, rule.line, rule.text),
            None => format!("{} {}", property.selector, property.name),
        });
        let keys: Vec<String> = edit.into_iter().chain([id(&views[at], index)]).collect();
        // Two verified edits are two causes, however alike their findings are.
        let decisive = &keys[..if is_verified(&(at, index)) { 1 } else { keys.len() }];
        let group = decisive.iter().find_map(|key| known.get(key).copied()).unwrap_or_else(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[group].push((at, index));
        keys.into_iter().for_each(|key| _ = known.entry(key).or_insert(group));
    }
    let cause = |group: &Vec<(usize, usize)>| {
        let (at, index) = group[0];
        let finding = views[at].findings[index].clone();
        let shown: BTreeSet<usize> = group.iter().map(|member| member.0).collect();
        // A recurring finding's example differs from page to page, so its values do not vary but are of other things.
        let variation = if finding.recurring { String::new() } else { variation(views, group) };
        let message = format!("{}{}{variation}", range(views, &shown), finding.message);
        let share = (group.iter().map(cost).sum::<f64>() / total.max(f64::MIN_POSITIVE) * 1e4).round() / 1e4;
        let views_first = [at].into_iter().chain(shown.into_iter().filter(|&other| other != at)).collect();
        Cause {
            id: id(&views[at], index),
            finding,
            views: views_first,
            findings: group.clone(),
            share,
            message,
            picture: None,
            cut_out: None,
        }
    };
    let mut causes: Vec<Cause> = groups.iter().map(cause).collect();
    causes.sort_by_key(|cause| cause.finding.rank(cause.share));
    causes.truncate(MAX_CAUSES);
    causes
}

/// `at 768 to 1180: `, or nothing when there is only one view.
fn range(views: &[View], shown: &BTreeSet<usize>) -> String {
    let shown: Vec<usize> = shown.iter().copied().collect();
    let is_paged = views[shown[0]].page.is_some();
    let number = |at: usize| views[at].page.unwrap_or(views[at].width);
    let run = |run: &[usize]| match (number(run[0]), number(run[run.len() - 1])) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first} to {last}"),
    };
    let mut runs: Vec<String> = shown.chunk_by(|a, b| a + 1 == *b).map(run).collect();
    runs.dedup();
    if runs.len() > MAX_RANGES {
        runs.splice(MAX_RANGES - 1..runs.len() - 1, ["...".to_owned()]);
    }
    match (views.len(), is_paged) {
        (1, _) => String::new(),
        (_, true) if number(shown[0]) == number(shown[shown.len() - 1]) => format!("on page {}: ", runs.join(", ")),
        (_, true) => format!("on pages {}: ", runs.join(", ")),
        _ => format!("at {}: ", runs.join(", ")),
    }
}

/// How a cause's measure changes from its narrowest view to its widest, if it does.
fn variation(views: &[View], group: &[(usize, usize)]) -> String {
    type Measure = fn(&Finding) -> Option<String>;
    fn length(pixels: Option<i32>) -> Option<String> {
        pixels.map(|pixels| format!("{pixels:+}px"))
    }
    let measures: [(&str, Measure); 5] = [
        ("the right value", |finding| {
            finding.properties.first().map(|property| format!("{} {}", property.name, property.expected))
        }),
        ("dx", |finding| length(finding.dx)),
        ("dy", |finding| length(finding.dy)),
        ("the width's error", |finding| length(finding.dw)),
        ("the height's error", |finding| length(finding.dh)),
    ];
    let mut members = group.to_vec();
    members.sort_unstable();
    members.dedup_by_key(|member| member.0);
    for (name, measure) in measures {
        let mut values: Vec<(String, String)> = members
            .iter()
            .filter_map(|&(at, index)| Some((measure(&views[at].findings[index])?, views[at].label())))
            .collect();
        values.dedup_by(|a, b| a.0 == b.0);
        if values.len() > 1 {
            values.drain(2.min(values.len() - 1)..values.len() - 1);
            let steps: Vec<String> = values.iter().map(|(value, view)| format!("{value} at {view}")).collect();
            return format!("; {name} varies: {}", steps.join(", "));
        }
    }
    String::new()
}
