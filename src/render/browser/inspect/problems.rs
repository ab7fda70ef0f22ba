//! Names what a page should have drawn and did not.

use crate::render::browser::net::{TrackedRequest, Usage};
use crate::render::browser::session::{FailedFont, Visit};
use crate::render::fonts;
use crate::render::layout::Layout;
use crate::result::{Problem, ProblemKind, Rect, Side};

/// The most problems of one kind and severity that a view names. The rest are counted.
const MAX_NAMED: usize = 8;

/// The problem with the document itself, after which nothing in it is worth naming.
pub(crate) fn document_problem(visit: &Visit) -> Option<Problem> {
    let url = &visit.tab.page.url;
    let message = format!("{} {}", visit.page.site.name(url), visit.tab.traffic.failure(url)?);
    Some(Problem::spoiling(visit.page.setting.side, ProblemKind::Http, message))
}

/// All that is wrong with the page as last read, the worst first.
pub(crate) fn page_problems(visit: &Visit) -> Vec<Problem> {
    if let Some(problem) = document_problem(visit) {
        return vec![problem];
    }
    let (side, issues) = (visit.page.setting.side, &visit.status.issues);
    let mut problems: Vec<Problem> = issues.failed_fonts.iter().map(|font| font_problem(visit, font)).collect();
    problems.extend(issues.broken_pictures.iter().map(|url| picture_problem(visit, url)));
    problems.extend(visit.tab.traffic.requests.iter().filter_map(|request| request_problem(visit, request)));
    problems.extend(issues.lacking_fonts.iter().map(|family| fonts::lacking(side, family)));
    problems.extend(issues.lacks_characters.then(|| fonts::lacking_characters(side)));
    problems.extend(warnings(visit).into_iter().map(|(kind, message)| Problem::warning(side, kind, message)));
    problems.sort_by(|a, b| (a.severity, a.kind, &a.message).cmp(&(b.severity, b.kind, &b.message)));
    problems.dedup();
    problems.chunk_by(|a, b| (a.severity, a.kind) == (b.severity, b.kind)).flat_map(abridge).collect()
}

fn font_problem(visit: &Visit, font: &FailedFont) -> Problem {
    if font.is_local {
        return fonts::lacking(visit.page.setting.side, &font.family);
    }
    let traffic = &visit.tab.traffic;
    let asked = traffic.requests.iter().filter(|request| request.usage() == Usage::Font);
    let asked: Vec<&TrackedRequest> =
        asked.filter(|asked| font.urls.is_empty() || font.urls.iter().any(|url| url.starts_with(&asked.url))).collect();
    let cause = match (asked.iter().find_map(|asked| Some((&asked.url, asked.failure.as_deref()?))), font.urls.first())
    {
        (Some((url, failure)), _) => format!("{} {failure}", visit.page.site.name(url)),
        (None, Some(first)) => {
            let url = if let [only] = asked[..] { &only.url } else { first };
            format!("{} is not a font that the browser can read", visit.page.site.name(url))
        }
        (None, None) => "its file is not a font that the browser can read".into(),
    };
    Problem::spoiling(visit.page.setting.side, ProblemKind::Font, format!("{} did not load: {cause}", font.family))
}

fn picture_problem(visit: &Visit, url: &str) -> Problem {
    let traffic = &visit.tab.traffic;
    let is_frame = traffic.requests.iter().any(|request| request.url == url && request.usage() == Usage::Document);
    let (kind, noun) = if is_frame { (ProblemKind::Http, "frame") } else { (ProblemKind::Image, "image") };
    let failure = traffic.failure(url).unwrap_or("is not a picture that the browser can read");
    Problem::spoiling(visit.page.setting.side, kind, format!("the {noun} {} {failure}", visit.page.site.name(url)))
}

/// Fonts and pictures are not judged by their requests, since only the page knows whether they would be seen.
fn request_problem(visit: &Visit, request: &TrackedRequest) -> Option<Problem> {
    // Many servers answer any unknown path with their front page.
    let is_page = request.usage() == Usage::Stylesheet && request.mime == "text/html";
    let failure = request.failure.as_deref().or(is_page.then_some("is a web page and no stylesheet"))?;
    let message = |noun| format!("the {noun} {} {failure}", visit.page.site.name(&request.url));
    match request.kind.as_str() {
        "Stylesheet" if visit.status.issues.unused_sheets.contains(&request.url) => None,
        "Stylesheet" => {
            Some(Problem::spoiling(visit.page.setting.side, ProblemKind::Stylesheet, message("stylesheet")))
        }
        "Script" => Some(Problem::warning(visit.page.setting.side, ProblemKind::Script, message("script"))),
        "XHR" | "Fetch" => Some(Problem::warning(visit.page.setting.side, ProblemKind::Http, message("request for"))),
        "Media" => Some(Problem::warning(visit.page.setting.side, ProblemKind::Http, message("video or sound"))),
        _ => None,
    }
}

fn warnings(visit: &Visit) -> Vec<(ProblemKind, String)> {
    let (status, options) = (&visit.status, &visit.page.setting.options);
    let mut warnings = Vec::new();
    warnings.extend(visit.tab.page.thrown.iter().map(|error| (ProblemKind::Script, format!("a script threw {error}"))));
    if status.is_endless {
        let message = "the page grows whenever it is scrolled to its end, so only its start is compared";
        warnings.push((ProblemKind::Unsettled, message.into()));
    }
    for (selector, _) in options.ignore_selectors.iter().zip(&status.ignored).filter(|(_, boxes)| boxes.is_empty()) {
        warnings.push((ProblemKind::Selector, format!("--ignore-selector {selector} matches nothing")));
    }
    warnings
}

fn abridge(alike: &[Problem]) -> Vec<Problem> {
    let mut named = alike[..alike.len().min(MAX_NAMED)].to_vec();
    if let Some(last) = named.last_mut().filter(|_| alike.len() > MAX_NAMED) {
        last.message += &format!(" (and {} more like it)", alike.len() - MAX_NAMED);
    }
    named
}

/// Says where a page keeps changing. The area is the smallest element around what was seen to move, since a counter
/// changes more than its last digit in time.
pub(crate) fn unsettled(side: Side, moving: Rect, layout: &Layout) -> Problem {
    let around = layout.elements.iter().filter(|element| element.bounds.rect().grown(1, 1).contains(moving));
    let holder = around.rev().min_by_key(|element| element.bounds.rect().area());
    let message = match holder.filter(|element| !matches!(element.tag.as_str(), "html" | "body")) {
        Some(element) => {
            let (selector, area) =
                (element.selector.split("::").next().unwrap_or_default(), element.bounds.rect().union(moving));
            format!(
                "the page never settles: {selector} keeps changing; leave it out with --ignore-selector '{selector}' or --ignore {area}"
            )
        }
        None => format!(
            "the page never settles: an area keeps changing; leave it out with --ignore {moving} or --ignore-selector"
        ),
    };
    Problem::spoiling(side, ProblemKind::Unsettled, message)
}
