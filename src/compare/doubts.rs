//! The problems that only show with both sides in hand.

use super::Options;
use super::measure::{self, Measured};
use crate::picture::Picture;
use crate::render::{Extent, Kind};
use crate::result::{Problem, ProblemKind, Rect, Severity, Side, View};

/// The most of a view, in percent, that the candidate's own elements may take out of the comparison.
const MOST_IGNORED_BY_CANDIDATE: f64 = 35.0;

/// The tallest screenshot that may be one screen, in CSS pixels.
const TALLEST_SCREEN: u32 = 1600;

/// Widths that are likelier a Retina screenshot than a viewport: phones at 2x and 3x, and from there up, desktops at 2x.
const PHONES: [(u32, u32); 9] =
    [(750, 2), (780, 2), (828, 2), (1125, 3), (1170, 3), (1179, 3), (1206, 3), (1284, 3), (1290, 3)];
const RETINA_DESKTOP: u32 = 2400;

/// A page or drawing that renders to nothing. A flat picture is a picture, and so is an empty page of a document.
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
    };
    if is_blank(0) && !is_page {
        Some(blank(Side::Reference, "check the path, or use --wait-for if its content comes late"))
    } else {
        (is_blank(1) && !pictures[0].is_flat())
            .then(|| blank(Side::Candidate, "check that it builds and that its scripts run"))
    }
}

/// Turns what spoils the reference into warnings.
pub(super) fn accept(problems: &mut [Problem]) {
    problems
        .iter_mut()
        .filter(|problem| problem.side == Side::Reference)
        .for_each(|problem| problem.severity = Severity::Warning);
}

/// Ignoring that leaves too little to compare. `own` are the reference's ignored elements.
pub(super) fn ignoring(measured: &Measured, own: &[Rect], options: &Options) -> Option<Problem> {
    let ignored = measured.view.ignored;
    let granted = || measure::covered(&[own, &options.render.ignore].concat(), measure::size(&measured.reference));
    if ignored > MOST_IGNORED_BY_CANDIDATE && ignored - granted() > MOST_IGNORED_BY_CANDIDATE {
        let message = format!(
            "its ignored elements hide over {MOST_IGNORED_BY_CANDIDATE}% of the reference; make them smaller, or ignore that area with --ignore"
        );
        return Some(Problem::spoiling(Side::Candidate, ProblemKind::Selector, message));
    }
    (ignored >= 100.0)
        .then(|| Problem::spoiling(Side::Both, ProblemKind::Size, "the whole view is ignored; ignore less"))
}

/// A hint, for a failing view whose sizes suggest that the sides are not meant to be compared as they are.
pub(super) fn sizes(view: &View, extents: [Option<Extent>; 2], scales: [f32; 2], options: &Options) -> Option<Problem> {
    let sizes @ [ours, theirs] = [view.reference_size?, view.candidate_size?];
    let is_picture = extents.map(|extent| matches!(extent, Some(Extent::Pixels { .. })));
    let has_page = extents.contains(&Some(Extent::Fluid));
    let is_unscaled = scales == [1.0; 2] && options.render.scale.is_none();
    let (narrow, wide) = (ours.width.min(theirs.width), ours.width.max(theirs.width));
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
        retina.filter(|_| is_unscaled && has_page && is_picture.contains(&true) && view.score > Some(30.0))
    {
        format!(
            "the screenshot is {wide}px wide; if it is a Retina screenshot, pass --scale {ratio} or put @{ratio}x in its name"
        )
    } else if view.page.is_some() || !has_page && is_picture.contains(&false) {
        let aspect = |side: usize| f64::from(sizes[side].width) / f64::from(sizes[side].height);
        let is_other = (f64::from(ours.width) / aspect(1) - f64::from(ours.height)).abs() > 1.5;
        is_other.then(|| {
            format!(
                "the aspect ratio differs: the candidate is {theirs} ({:.2}:1), the reference {ours} ({:.2}:1)",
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
    for problem in problems {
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
    kept.sort_by_key(|problem| (problem.severity, problem.side));
    kept
}
