//! The problems that show only when both sides are seen together, and the accepting and merging of all problems.

use std::collections::BTreeSet;

use fidelis_core::picture::Picture;
use fidelis_core::result::{Problem, ProblemKind, Rect, Severity, Side, View};
use fidelis_source::{Extent, Kind};

use super::measure::{self, Measured};
use crate::options::Options;

/// The most of a view, in percent, that the candidate's own elements may take out of the comparison.
const MAX_IGNORED_BY_CANDIDATE: f64 = 35.0;

/// The tallest screenshot that may be one screen, in CSS pixels.
const TALLEST_SCREEN: u32 = 1600;

/// Widths that are likelier a Retina screenshot than a viewport: phones at 2x and 3x, and from there up, desktops at 2x.
const PHONES: [(u32, u32); 9] =
    [(750, 2), (780, 2), (828, 2), (1125, 3), (1170, 3), (1179, 3), (1206, 3), (1284, 3), (1290, 3)];
const RETINA_DESKTOP: u32 = 2400;

/// The score, in percent, above which a wrong pixel ratio is suspected. A page at half its size scores far higher.
const RETINA_SCORE: f64 = 30.0;

/// By how many CSS pixels two heights may differ at one width before the aspect ratios count as different. Each side
/// rounds its own size.
const ASPECT_TOLERANCE: f64 = 1.5;

/// The problem of a web page or drawing that renders to nothing. A flat image or an empty document page is valid.
pub(super) fn blanks(
    pictures: [&Picture; 2],
    extents: [Option<Extent>; 2],
    kinds: [Kind; 2],
    is_page: bool,
) -> Option<Problem> {
    let is_blank = |side: usize| {
        let is_drawn =
            extents[side] == Some(Extent::Fluid) || kinds[side] == Kind::Svg && pictures[side].pixel(0, 0) == [255; 3];
        is_drawn && pictures[side].is_flat()
    };
    let blank = |side, advice| {
        Problem::spoiling(side, ProblemKind::Blank, format!("the render is blank: nothing was drawn; {advice}"))
            .about("page")
    };
    if is_blank(0) && !is_page {
        Some(blank(Side::Reference, "check the path, or use --wait-for if its content comes late"))
    } else {
        (is_blank(1) && !pictures[0].is_flat())
            .then(|| blank(Side::Candidate, "check that it builds and that its scripts run"))
    }
}

/// Turns the problems that the options accept into warnings.
pub(super) fn accept(problems: &mut [Problem], options: &Options) {
    for problem in problems {
        let is_listed = problem.is_among(&options.accepted_problems);
        let is_accepted = match problem.side {
            Side::Reference => (options.accept_problems || is_listed) && problem.kind != ProblemKind::Step,
            // A candidate may lack the same file as the reference. It may not move or hide for that reason.
            _ => (is_listed || options.accept_problems && problem.hides_content()) && !problem.is_disqualifying(),
        };
        if is_accepted {
            problem.severity = Severity::Warning;
        }
    }
}

/// Says how to go on in spite of the problems that spoil the reference, with the setting that accepts only those.
pub(super) fn how_to_accept(problems: &[Problem]) -> String {
    let spoiling = problems.iter().filter(|problem| problem.side == Side::Reference && problem.spoils());
    let acceptable = spoiling.filter(|problem| problem.is_acceptable());
    let ids: BTreeSet<&str> = acceptable.filter_map(|problem| problem.id.as_deref()).collect();
    let quoted: Vec<String> = ids.into_iter().map(|id| serde_json::Value::from(id).to_string()).collect();
    match quoted.is_empty() {
        true => "fix that, and run it again".into(),
        false => format!(
            "fix that, or pass --accept-problems; in a suite, add accepted_problems = [{}] to the case in fidelis.toml and run `fidelis lock`",
            quoted.join(", ")
        ),
    }
}

/// The problem of ignored areas that leave too little to compare. `own` are the reference's ignored elements.
pub(super) fn ignoring(measured: &Measured, own: &[Rect], options: &Options) -> Option<Problem> {
    let ignored = measured.view.ignored;
    let granted = || measure::covered(&[own, &options.render.ignore].concat(), measure::size(&measured.reference));
    if ignored > MAX_IGNORED_BY_CANDIDATE && ignored - granted() > MAX_IGNORED_BY_CANDIDATE {
        let message = format!(
            "its ignored elements hide over {MAX_IGNORED_BY_CANDIDATE}% of the reference; make them smaller, or ignore that area with --ignore"
        );
        return Some(Problem::spoiling(Side::Candidate, ProblemKind::Selector, message));
    }
    (ignored >= 100.0)
        .then(|| Problem::spoiling(Side::Both, ProblemKind::Size, "the whole view is ignored; ignore less"))
}

/// A hint, for a failing view whose sizes suggest that the sides are not meant to be compared as they are.
pub(super) fn sizes(view: &View, extents: [Option<Extent>; 2], scales: [f32; 2], options: &Options) -> Option<Problem> {
    let sizes @ [reference, candidate] = [view.reference_size?, view.candidate_size?];
    let is_picture = extents.map(|extent| matches!(extent, Some(Extent::Pixels { .. })));
    let has_page = extents.contains(&Some(Extent::Fluid));
    let is_unscaled = scales == [1.0; 2] && options.render.scale.is_none();
    let (narrow, wide) = (reference.width.min(candidate.width), reference.width.max(candidate.width));
    let is_scaled_copy = |ratio: &u32| (narrow * ratio).abs_diff(wide) <= *ratio && narrow > 1;
    let retina =
        PHONES.iter().find(|phone| phone.0 == wide).map(|phone| phone.1).or((wide >= RETINA_DESKTOP).then_some(2));
    let is_screen = |side: usize| {
        is_picture[side] && sizes[side].height <= TALLEST_SCREEN && sizes[1 - side].height > sizes[side].height * 5 / 4
    };
    let message = if let Some(ratio) = [2, 3].into_iter().find(is_scaled_copy).filter(|_| is_unscaled) {
        format!(
            "one picture is {ratio} times as wide as the other; if it is a Retina screenshot, pass --scale {ratio} or put @{ratio}x in its name"
        )
    } else if let Some(ratio) =
        retina.filter(|_| is_unscaled && has_page && is_picture.contains(&true) && view.score > Some(RETINA_SCORE))
    {
        format!(
            "the screenshot is {wide}px wide; if it is a Retina screenshot, pass --scale {ratio} or put @{ratio}x in its name"
        )
    } else if view.page.is_some() || !has_page && is_picture.contains(&false) {
        let aspect = |side: usize| f64::from(sizes[side].width) / f64::from(sizes[side].height);
        let is_other = (f64::from(reference.width) / aspect(1) - f64::from(reference.height)).abs() > ASPECT_TOLERANCE;
        is_other.then(|| {
            format!(
                "the aspect ratio differs: the candidate is {candidate} ({:.2}:1), the reference {reference} ({:.2}:1)",
                aspect(1),
                aspect(0)
            )
        })?
    } else if narrow == wide && !options.first_screen && (is_screen(0) || has_page && is_screen(1)) {
        "the screenshot is much shorter than the other side; if it shows only the first screen, pass --first-screen"
            .to_owned()
    } else {
        return None;
    };
    Some(Problem::warning(Side::Both, ProblemKind::Size, message))
}

/// Each problem once, the gravest first. A warning that both sides have becomes one.
pub(super) fn tidied(problems: Vec<Problem>) -> Vec<Problem> {
    let mut kept: Vec<Problem> = Vec::new();
    for problem in problems.into_iter().flat_map(one_per_family) {
        let is_same = |other: &&mut Problem| {
            (other.kind, other.severity, &other.message) == (problem.kind, problem.severity, &problem.message)
                && (other.side == problem.side || !problem.spoils())
        };
        match kept.iter_mut().find(is_same) {
            Some(other) if other.side != problem.side => other.side = Side::Both,
            Some(_) => {}
            None => kept.push(problem),
        }
    }
    merge_font_warnings(&mut kept);
    kept.sort_by_key(|problem| (problem.severity, problem.side));
    kept
}

/// Undoes [`merge_font_warnings`], for problems that are tidied a second time.
fn one_per_family(problem: Problem) -> Vec<Problem> {
    match problem.families_not_installed() {
        Some(families) => families.iter().map(|family| Problem::fonts_not_installed(problem.side, &[family])).collect(),
        None => vec![problem],
    }
}

/// Names all the families that a side lacks in one warning. A real page often asks for several.
fn merge_font_warnings(problems: &mut Vec<Problem>) {
    let lacking: Vec<Problem> = problems.extract_if(.., |problem| problem.families_not_installed().is_some()).collect();
    for side in [Side::Reference, Side::Candidate, Side::Both] {
        let of_side = lacking.iter().filter(|problem| problem.side == side);
        let mut families: Vec<&str> = of_side.filter_map(Problem::families_not_installed).flatten().collect();
        families.sort_unstable();
        problems.extend((!families.is_empty()).then(|| Problem::fonts_not_installed(side, &families)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_listed_problems_are_accepted_and_a_candidate_must_still_settle() {
        let accepted_problems = vec!["image:/a.png".into(), "unsettled:#clock".into()];
        let options = Options { accepted_problems, ..Options::default() };
        for (side, kind, subject, spoils) in [
            (Side::Reference, ProblemKind::Image, "/a.png", false),
            (Side::Candidate, ProblemKind::Image, "/a.png", false),
            (Side::Reference, ProblemKind::Image, "/b.png", true),
            (Side::Reference, ProblemKind::Stylesheet, "/a.png", true),
            (Side::Reference, ProblemKind::Unsettled, "#clock", false),
            (Side::Candidate, ProblemKind::Unsettled, "#clock", true),
        ] {
            let mut problems = [Problem::spoiling(side, kind, "any words").about(subject)];
            accept(&mut problems, &options);
            assert_eq!(problems[0].spoils(), spoils, "{problems:?}");
        }
    }

    #[test]
    fn lacking_families_make_one_warning_a_side_however_often_they_are_tidied() {
        let lacks = Problem::fonts_not_installed;
        let first = tidied(vec![lacks(Side::Reference, &["Pear Sans"]), lacks(Side::Reference, &["Fig"])]);
        assert_eq!(first, [lacks(Side::Reference, &["Fig", "Pear Sans"])]);
        let again = tidied([first.clone(), first, vec![lacks(Side::Candidate, &["Fig"])]].concat());
        assert_eq!(again, [lacks(Side::Reference, &["Pear Sans"]), lacks(Side::Both, &["Fig"])]);
    }
}
