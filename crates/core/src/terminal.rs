//! A comparison as text that is brief enough for a small model.

use std::fmt;

use crate::result::{CLASS, Cause, Comparison, Finding, Forgiven, Problem, Property, Rule, Stage, Verdict, View};
use crate::text::{count, percent, plain};

/// Up to this many views get a row each. More are joined into runs with the same verdict.
const MAX_ROWS: usize = 8;
const MAX_PROBLEMS: usize = 4;
const MAX_CAUSES: usize = 5;
/// Each piece of content needs its own line, and all of it should be there before `fix` runs.
const MAX_CONTENT_CAUSES: usize = 10;
const MAX_GUESSES: usize = 2;

/// The whole text: problems, a row a view, causes, pictures, the next step, and last the verdict. With `all`, nothing
/// is joined or left out.
pub fn comparison(comparison: &Comparison, all: bool) -> Vec<String> {
    let most = |limit| if all { usize::MAX } else { limit };
    let mut lines = problems(&comparison.problems, most(MAX_PROBLEMS));
    lines.extend(rows(comparison, most(MAX_ROWS)));
    lines.extend(causes(&comparison.causes, most(MAX_CAUSES)));
    let worst = comparison.views.iter().filter(|view| view.diff.is_some()).max_by(|a, b| score(a).total_cmp(&score(b)));
    if let Some(diff) = worst.and_then(|view| view.diff.as_ref()) {
        let others = comparison.views.iter().filter(|view| view.diff.is_some()).count() - 1;
        let more = if others > 0 { format!(" and {others} more beside it") } else { String::new() };
        lines.push(format!("Diff: {}{more}", plain(diff.display())));
    }
    lines.extend(comparison.shortcuts.iter().map(|shortcut| {
        format!("Shortcut (reward {:.2}): {}", comparison.reward.unwrap_or_default(), plain(&shortcut.message))
    }));
    lines.extend(next_step(comparison));
    lines.push(verdict(comparison));
    lines
}

/// A line a problem, at most `most` and a count of the rest.
pub fn problems(problems: &[Problem], most: usize) -> Vec<String> {
    let line = |problem: &Problem| {
        let grade = if problem.spoils() { "Problem" } else { "Warning" };
        format!("{grade} ({}): {}", problem.side, plain(&problem.message))
    };
    let mut lines: Vec<String> = problems.iter().take(most).map(line).collect();
    if problems.len() > most {
        lines.push(format!("... and {} (--json has all)", count(problems.len() - most, "more problem")));
    }
    lines
}

/// How many of the first causes are content to correct, as far as those are shown.
fn content_causes(causes: &[Cause]) -> usize {
    let is_content = |cause: &&Cause| cause.finding.stage == Some(Stage::Content) && cause.finding.gain.is_none();
    causes.iter().take(MAX_CONTENT_CAUSES).take_while(is_content).count()
}

/// The first `most` causes, or more that are content, numbered, each with the rules to change and its picture.
pub fn causes(causes: &[Cause], most: usize) -> Vec<String> {
    let (mut lines, most) = (Vec::new(), most.max(content_causes(causes)));
    for (number, cause) in (1..).zip(causes.iter().take(most)) {
        let picture = cause.picture.as_ref().map(|path| format!(" [{}]", plain(path.display())));
        lines.push(format!("{number}. {}{}", plain(&cause.message), picture.unwrap_or_default()));
        lines.extend(
            cause
                .cut_out
                .iter()
                .map(|path| format!("   cut out of the reference, for you to copy: {}", plain(path.display()))),
        );
        lines.extend(edits(&cause.finding).iter().map(|edit| format!("   {}", plain(edit))));
    }
    if causes.len() > most {
        lines.push(format!("... and {} (--json has all)", count(causes.len() - most, "more cause")));
    }
    lines
}

/// A line for each declaration to write. The last of a verified edit says what it achieved, and a guess says that it is one.
pub fn edits(finding: &Finding) -> Vec<String> {
    let line = |property: &Property| {
        let place = property.rule.as_ref().map(|rule| {
            let media = rule.media.as_ref().map(|media| format!("@media {media} ")).unwrap_or_default();
            (format!("{}:{} {media}{}", rule.file, rule.line, rule.selector), &rule.text)
        });
        let Property { selector, name, actual, expected, .. } = property;
        match (&property.replacement, place) {
            _ if name == CLASS => class_edit(property),
            (Some(new), Some((place, old))) if new.is_empty() => format!("{place}: remove `{old}`"),
            (Some(new), Some((place, old))) if old.is_empty() => format!("{place}: add `{new}`"),
            (Some(new), Some((place, old))) => format!("{place}: change `{old}` to `{new}`"),
            (Some(new), None) => format!("add the rule `{selector} {{ {new} }}`"),
            (None, place) => {
                let place = place.map(|(place, old)| format!("; {place} {{ {old} }}")).unwrap_or_default();
                format!("guess, not tried: {selector} {name}: {actual} should be {expected}{place}")
            }
        }
    };
    let mut lines: Vec<String> = finding.properties.iter().map(line).collect();
    lines.dedup();
    match finding.gain.as_ref().zip(lines.last_mut()) {
        Some((gain, last)) => {
            let others = if gain.together > 0 { format!(" with {} more", gain.together) } else { String::new() };
            *last += &format!(" (tried{others}: distance {} to {})", distance(gain.before), distance(gain.after));
        }
        None => lines.truncate(MAX_GUESSES),
    }
    lines
}

fn class_edit(Property { selector, actual, expected, rule, .. }: &Property) -> String {
    let place = rule.as_ref().map_or(selector.clone(), |rule| format!("{}:{}", rule.file, rule.line));
    match (actual.is_empty(), expected.is_empty()) {
        (true, _) => format!("{place}: add the class {expected}"),
        (_, true) => format!("{place}: remove the class {actual}"),
        _ => format!("{place}: class {actual} should be {expected}"),
    }
}

/// A distance to the precision that a reader needs. Only a true 0 is `0`.
pub fn distance(distance: f64) -> String {
    match distance {
        0.0 => "0".into(),
        ..1.0 => format!("{:.2}", distance.max(0.01)),
        _ => format!("{distance:.1}"),
    }
}

/// The last line: the verdict, and why.
pub fn verdict(comparison: &Comparison) -> String {
    let views = &comparison.views;
    let with = |verdict| views.iter().filter(|view| view.verdict == verdict).count();
    let (all, worst) = (count(views.len(), "view"), percent(comparison.score.unwrap_or_default()));
    let limit = match comparison.rule {
        Rule::Exact => "rule exact".to_owned(),
        _ => format!("threshold {}%", comparison.threshold),
    };
    match comparison.verdict {
        Verdict::Pass if views.iter().all(|view| view.identical) => format!("PASS: {all} identical"),
        Verdict::Pass if let Some(forgiven) = forgiven(views) => {
            format!("PASS: {all}, score {worst} with {forgiven} forgiven")
        }
        Verdict::Pass if comparison.score == Some(0.0) => format!("PASS: {all}, score 0%, all differences forgiven"),
        Verdict::Pass => format!("PASS: {all}, score {worst} forgiven within the {limit}"),
        Verdict::Fail => {
            let by_spot = comparison.rule == Rule::Visible && comparison.score <= Some(comparison.threshold);
            let reason = if by_spot { ", but a spot is plainly wrong" } else { "" };
            let far = comparison.distance.map(|far| format!(", distance {}", distance(far))).unwrap_or_default();
            format!("FAIL: {} of {all}, score {worst} ({limit}{reason}){far}", with(Verdict::Fail))
        }
        Verdict::Error => {
            let lost = format!("{} of {all} could not be measured", with(Verdict::Error));
            format!("ERROR: {}", plain(comparison.error.as_ref().unwrap_or(&lost)))
        }
    }
}

/// What `forgive` took out of the view in which that was most.
fn forgiven(views: &[View]) -> Option<String> {
    let most =
        |of: fn(Forgiven) -> u32| views.iter().filter_map(|view| view.forgiven).map(of).max().filter(|most| *most > 0);
    let fonts = most(|it| it.words).map(|words| format!("the font of {}", count(words as usize, "word")));
    let pictures = most(|it| it.pictures).map(|pictures| count(pictures as usize, "picture"));
    Some(Vec::from_iter(fonts.into_iter().chain(pictures)).join(" and ")).filter(|all| !all.is_empty())
}

fn score(view: &View) -> f64 {
    view.score.unwrap_or_default()
}

/// A row a view, or past `most` a row for each run of views with one verdict.
pub fn rows(comparison: &Comparison, most: usize) -> Vec<String> {
    let views = &comparison.views;
    let runs: Vec<&[View]> = views.chunk_by(|a, b| views.len() > most && a.verdict == b.verdict).collect();
    let label = |run: &[View]| match run {
        [first, .., last] => format!("{} to {}", first.label(), last.page.unwrap_or(last.width)),
        _ => run[0].label(),
    };
    let column = runs.iter().map(|run| label(run).len()).max().unwrap_or_default();
    let row = |run: &&[View]| {
        let worst = run.iter().max_by(|a, b| score(a).total_cmp(&score(b))).unwrap_or(&run[0]);
        let mut notes = vec![note(run, worst, comparison)];
        notes.splice(0..0, worst.distance.filter(|&far| far > 0.0).map(|far| format!("distance {}", distance(far))));
        notes.extend(worst.score_without_text.map(|score| format!("{} without text", percent(score))));
        if run.len() > 1 {
            let place = if score(worst) > 0.0 { format!(", worst at {}", worst.label()) } else { String::new() };
            notes.push(format!("{}{place}", count(run.len(), "view")));
        }
        if worst.ignored > 0.0 {
            notes.push(format!("{} of the area ignored", percent(worst.ignored)));
        }
        notes.retain(|note| !note.is_empty());
        let figure = worst.score.map_or("-".into(), percent);
        format!("{:>column$}  {:<5} {figure:>7}  {}", label(run), worst.verdict, notes.join("; ")).trim_end().to_owned()
    };
    let mut lines: Vec<String> = runs.iter().take(most).map(row).collect();
    if runs.len() > most {
        lines.push(format!(
            "... and {} (--json has all)",
            count(runs[most..].iter().map(|run| run.len()).sum(), "more view")
        ));
    }
    lines
}

fn note(run: &[View], worst: &View, comparison: &Comparison) -> String {
    match (worst.verdict, worst.reference_size, worst.candidate_size) {
        (Verdict::Error, ..) => "not measured".into(),
        (Verdict::Pass, ..) if run.iter().all(|view| view.identical) => "identical".into(),
        (Verdict::Pass, ..) => "differences forgiven".into(),
        (_, Some(expected), Some(actual)) if expected != actual => format!("{actual}, expected {expected}"),
        _ if comparison.rule == Rule::Visible && score(worst) <= comparison.threshold => {
            "a spot is plainly wrong".into()
        }
        _ => String::new(),
    }
}

/// How to work on the causes: content first, which only the reader can mend, and then all edits that were tried.
pub fn what_to_do(comparison: &Comparison, fix_command: &str) -> String {
    let causes = &comparison.causes;
    let content = content_causes(causes);
    let tried = causes.iter().filter(|cause| cause.finding.gain.is_some()).count();
    let of_content = if content == 1 { "cause 1".into() } else { format!("causes 1 to {content}") };
    let of_edits = match tried {
        _ if content + tried > MAX_CAUSES && !comparison.candidate.contains("://") => {
            format!("run {fix_command} (in a loop, make the edits that were tried)")
        }
        1 => "make the edit that was tried".into(),
        _ => "make the edits that were tried, in order".into(),
    };
    match (content, tried) {
        _ if causes.iter().all(|cause| cause.finding.forgivable) => {
            "install the font, or forgive fonts (in a suite, its owner must)".into()
        }
        (0, 0) | (0, 1) => "fix cause 1 in the candidate".into(),
        (0, _) => of_edits,
        (_, 0) => format!("correct the text or the pictures of {of_content}"),
        _ => format!("correct the text or the pictures of {of_content}, and {of_edits}"),
    }
}

fn next_step(comparison: &Comparison) -> Option<String> {
    let step = match comparison.verdict {
        Verdict::Fail if comparison.problems.iter().any(|problem| problem.spoils()) => {
            "fix the first problem above".into()
        }
        Verdict::Fail if !comparison.causes.is_empty() => {
            what_to_do(comparison, "`fidelis fix --write` with the same two sources and flags")
        }
        _ => return None,
    };
    Some(format!("Next: {step}, then run this again."))
}

/// The text that `fidelis compare` prints.
impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&comparison(self, false).join("\n"))
    }
}
