//! Turns a page's failed requests, fonts and pictures into problems.

use fidelis_core::layout::Layout;
use fidelis_core::result::{Problem, ProblemKind, Rect, Side};
use fidelis_source::fonts;

use crate::net::recording::{NOT_RECORDED, RECORD_AGAIN};
use crate::net::{TrackedRequest, Usage, is_same_page, route_in_fragment, without_query};
use crate::session::{FailedFont, Visit};

/// The failure of the document itself. The problems of an error page are not worth listing beside it.
pub fn document_problem(visit: &Visit) -> Option<Problem> {
    let url = &visit.tab.page.url;
    let message = format!("{} {}", visit.page.site.name(url), visit.tab.traffic.failure(url)?);
    Some(Problem::spoiling(visit.page.setting.side, ProblemKind::Http, message).about(&visit.page.site.id(url)))
}

/// All that is wrong with the page as last read, the worst first.
pub fn page_problems(visit: &Visit) -> Vec<Problem> {
    if let Some(problem) = document_problem(visit) {
        return vec![problem];
    }
    let (side, issues) = (visit.page.setting.side, &visit.status.issues);
    let mut problems: Vec<Problem> = issues.failed_fonts.iter().map(|font| font_problem(visit, font)).collect();
    problems.extend(issues.broken_pictures.iter().map(|url| picture_problem(visit, url)));
    problems.extend(visit.tab.traffic.requests.iter().filter_map(|request| request_problem(visit, request)));
    // What a page lacked when it was recorded was accepted then.
    let is_unrecorded = |request: &TrackedRequest| request.failure.as_deref() == Some(NOT_RECORDED);
    if visit.page.site.recording().is_some() && !visit.tab.traffic.requests.iter().any(is_unrecorded) {
        problems.clear();
    }
    problems.extend(issues.lacking_fonts.iter().map(|family| fonts::lacking(side, family)));
    problems.extend(issues.missing_glyphs.iter().map(|character| fonts::missing_glyph(side, Some(*character))));
    problems.extend(warnings(visit).into_iter().map(|(kind, message)| Problem::warning(side, kind, message)));
    problems.sort_by(|a, b| (a.severity, a.kind, &a.message).cmp(&(b.severity, b.kind, &b.message)));
    problems.dedup();
    let failed_step = visit.failed_step.as_ref().map(|failure| Problem::spoiling(side, ProblemKind::Step, failure));
    let failed_story = visit.status.story_failure.as_ref().map(|failure| {
        Problem::spoiling(side, ProblemKind::Step, format!("{failure}; fix it, or leave it out with `exclude`"))
    });
    problems.splice(0..0, redirect_problem(visit).into_iter().chain(failed_story).chain(failed_step));
    problems
}

/// Two addresses that both lead to a login form would otherwise compare as identical.
fn redirect_problem(visit: &Visit) -> Option<Problem> {
    let (site, side, shown) = (&visit.page.site, visit.page.setting.side, &visit.status.url);
    // Steps may lead away from the page, or sign in and lead back to it.
    let has_landed = !visit.page.steps.is_empty() && is_same_page(site.url.as_str(), &visit.landing_url);
    if has_landed || is_same_page(site.url.as_str(), shown) {
        return None;
    }
    let target = site.id(without_query(shown)) + route_in_fragment(shown);
    let message = format!("{} redirects to {target}", visit.page.name);
    // A frozen page shows what was recorded. A local file whose router only renames its address is still that file.
    let is_intended = site.is_frozen() || site.is_local() && is_same_page(site.url.as_str(), &visit.tab.page.url);
    Some(match is_intended {
        true => Problem::warning(side, ProblemKind::Redirect, message),
        false => {
            let advice = "give that address if it is the page that you mean, or sign in with --storage-state, --cookie or --header";
            Problem::spoiling(side, ProblemKind::Redirect, format!("{message}; {advice}")).about(&target)
        }
    })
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
        .about(&font.family)
}

fn picture_problem(visit: &Visit, url: &str) -> Problem {
    let traffic = &visit.tab.traffic;
    let is_frame = traffic.requests.iter().any(|request| request.url == url && request.usage() == Usage::Document);
    let (kind, noun) = if is_frame { (ProblemKind::Http, "frame") } else { (ProblemKind::Image, "image") };
    let failure = traffic.failure(url).unwrap_or("is not a picture that the browser can read, or is cut off");
    Problem::spoiling(visit.page.setting.side, kind, format!("the {noun} {} {failure}", visit.page.site.name(url)))
        .about(&visit.page.site.id(url))
}

/// The problem of a failed request. Fonts and pictures are left to the page's script, which knows if they are visible.
fn request_problem(visit: &Visit, request: &TrackedRequest) -> Option<Problem> {
    // Many servers answer any unknown path with their front page.
    let is_page = request.usage() == Usage::Stylesheet && request.mime == "text/html";
    let failure = request.failure.as_deref().or(is_page.then_some("is a web page, not a stylesheet"))?;
    let message = |noun| format!("the {noun} {} {failure}", visit.page.site.name(&request.url));
    match request.kind.as_str() {
        "Stylesheet" if visit.status.issues.unused_sheets.contains(&request.url) => None,
        "Stylesheet" => Some(
            Problem::spoiling(visit.page.setting.side, ProblemKind::Stylesheet, message("stylesheet"))
                .about(&visit.page.site.id(&request.url)),
        ),
        "Script" => Some(Problem::warning(visit.page.setting.side, ProblemKind::Script, message("script"))),
        "XHR" | "Fetch" => Some(Problem::warning(visit.page.setting.side, ProblemKind::Http, message("request for"))),
        "Media" => Some(Problem::warning(visit.page.setting.side, ProblemKind::Http, message("video or sound"))),
        _ => None,
    }
}

fn warnings(visit: &Visit) -> Vec<(ProblemKind, String)> {
    let status = &visit.status;
    let mut warnings = Vec::new();
    warnings.extend(visit.tab.page.thrown.iter().map(|error| (ProblemKind::Script, format!("a script threw {error}"))));
    if status.is_endless {
        let message = "the page grows whenever it is scrolled to its end, so only its start is compared";
        warnings.push((ProblemKind::Unsettled, message.into()));
    }
    if status.lacks_viewport_tag {
        let message = "the page has no viewport tag, so a phone shows it zoomed out; \
            add <meta name=\"viewport\" content=\"width=device-width\">";
        warnings.push((ProblemKind::Size, message.into()));
    }
    if let Some(recording) = visit.page.site.recording().filter(|recording| !recording.has_width(visit.viewport.width))
    {
        let message =
            format!("{}, so other widths are drawn from the nearest; {RECORD_AGAIN}", recording.describe_widths());
        warnings.push((ProblemKind::Size, message));
    }
    for selector in &status.unmatched_ignores {
        warnings.push((ProblemKind::Selector, format!("--ignore-selector {selector} matches nothing")));
    }
    let font_limitation = fonts::browser_limitation(&visit.page.setting.options.fonts, std::env::consts::OS);
    warnings.extend(font_limitation.map(|message| (ProblemKind::Font, message.into())));
    let worker = visit.tab.page.has_busy_worker.then_some("a worker");
    for work in status.unfinished_work.iter().map(String::as_str).chain(worker) {
        let seconds = visit.page.work_timeout().as_secs_f32().max(1.0);
        let message = format!(
            "{work} was still busy after {seconds:.0} s, and the page was captured without waiting longer; raise --timeout"
        );
        warnings.push((ProblemKind::Timeout, message));
    }
    warnings
}

/// The problem of a page that keeps changing. It names the smallest element around the changed pixels, because a
/// counter whose last digit was seen to change will change the other digits too.
pub fn unsettled(side: Side, moving: Rect, layout: &Layout) -> Problem {
    let around = layout.elements.iter().filter(|element| element.bounds.rect().grown(1, 1).contains(moving));
    let holder = around.rev().min_by_key(|element| element.bounds.rect().area());
    let holder = holder.filter(|element| !matches!(element.tag.as_str(), "html" | "body"));
    let message = match holder {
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
    Problem::spoiling(side, ProblemKind::Unsettled, message).about(holder.map_or("page", |element| &element.selector))
}
