//! Names what a page should have drawn and did not.

use serde::Deserialize;

use super::survey::Usage;
use super::traffic::Exchange;
use super::visit::Visit;
use crate::render::fonts;
use crate::render::layout::Layout;
use crate::result::{Problem, ProblemKind, Rect, Side};

/// The most problems of one kind and severity that a view names. The rest are counted.
const MAX_NAMED: usize = 8;

/// What the page found wrong with itself; see `page/troubles.js`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Troubles {
    failed_fonts: Vec<FailedFont>,
    lacking_fonts: Vec<String>,
    lacks_characters: bool,
    broken_pictures: Vec<String>,
    /// Sheets that are not for the screen.
    unused_sheets: Vec<String>,
}

/// A family that visible text asks for, and one of whose faces did not load.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FailedFont {
    family: String,
    /// Its sources, as far as the page may read them.
    urls: Vec<String>,
    /// Whether its rules name only installed fonts, and so no file.
    is_local: bool,
}

impl Troubles {
    /// Adds those of a frame.
    pub(super) fn add(&mut self, other: Self) {
        self.failed_fonts.extend(other.failed_fonts);
        self.lacking_fonts.extend(other.lacking_fonts);
        self.broken_pictures.extend(other.broken_pictures);
        self.unused_sheets.extend(other.unused_sheets);
        self.lacks_characters |= other.lacks_characters;
    }
}

impl Visit {
    fn side(&self) -> Side {
        self.page.setting.side
    }

    /// The problem with the document itself, after which nothing in it is worth naming.
    pub(super) fn document_problem(&self) -> Option<Problem> {
        let url = &self.tab.page.url;
        let message = format!("{} {}", self.page.site.name(url), self.tab.traffic.failure(url)?);
        Some(Problem::spoiling(self.side(), ProblemKind::Http, message))
    }

    /// All that is wrong with the page as last read, the worst first.
    pub(super) fn problems(&self) -> Vec<Problem> {
        if let Some(problem) = self.document_problem() {
            return vec![problem];
        }
        let (side, troubles) = (self.side(), &self.reading.troubles);
        let mut problems: Vec<Problem> = troubles.failed_fonts.iter().map(|font| self.font_problem(font)).collect();
        problems.extend(troubles.broken_pictures.iter().map(|url| self.picture_problem(url)));
        problems.extend(self.tab.traffic.exchanges.iter().filter_map(|exchange| self.request_problem(exchange)));
        problems.extend(troubles.lacking_fonts.iter().map(|family| fonts::lacking(side, family)));
        problems.extend(troubles.lacks_characters.then(|| fonts::lacking_characters(side)));
        problems.extend(self.warnings().into_iter().map(|(kind, message)| Problem::warning(side, kind, message)));
        problems.sort_by(|a, b| (a.severity, a.kind, &a.message).cmp(&(b.severity, b.kind, &b.message)));
        problems.dedup();
        problems.chunk_by(|a, b| (a.severity, a.kind) == (b.severity, b.kind)).flat_map(abridge).collect()
    }

    fn font_problem(&self, font: &FailedFont) -> Problem {
        if font.is_local {
            return fonts::lacking(self.side(), &font.family);
        }
        let traffic = &self.tab.traffic;
        let asked = traffic.exchanges.iter().filter(|exchange| exchange.usage() == Usage::Font);
        let asked: Vec<&Exchange> = asked
            .filter(|asked| font.urls.is_empty() || font.urls.iter().any(|url| url.starts_with(&asked.url)))
            .collect();
        let cause =
            match (asked.iter().find_map(|asked| Some((&asked.url, asked.failure.as_deref()?))), font.urls.first()) {
                (Some((url, failure)), _) => format!("{} {failure}", self.page.site.name(url)),
                (None, Some(first)) => {
                    let url = if let [only] = asked[..] { &only.url } else { first };
                    format!("{} is not a font that the browser can read", self.page.site.name(url))
                }
                (None, None) => "its file is not a font that the browser can read".into(),
            };
        Problem::spoiling(self.side(), ProblemKind::Font, format!("{} did not load: {cause}", font.family))
    }

    fn picture_problem(&self, url: &str) -> Problem {
        let traffic = &self.tab.traffic;
        let is_frame =
            traffic.exchanges.iter().any(|exchange| exchange.url == url && exchange.usage() == Usage::Document);
        let (kind, noun) = if is_frame { (ProblemKind::Http, "frame") } else { (ProblemKind::Image, "image") };
        let failure = traffic.failure(url).unwrap_or("is not a picture that the browser can read");
        Problem::spoiling(self.side(), kind, format!("the {noun} {} {failure}", self.page.site.name(url)))
    }

    /// Fonts and pictures are not judged by their requests, since only the page knows whether they would be seen.
    fn request_problem(&self, exchange: &Exchange) -> Option<Problem> {
        // Many servers answer any unknown path with their front page.
        let is_page = exchange.usage() == Usage::Stylesheet && exchange.mime == "text/html";
        let failure = exchange.failure.as_deref().or(is_page.then_some("is a web page and no stylesheet"))?;
        let message = |noun| format!("the {noun} {} {failure}", self.page.site.name(&exchange.url));
        match exchange.kind.as_str() {
            "Stylesheet" if self.reading.troubles.unused_sheets.contains(&exchange.url) => None,
            "Stylesheet" => Some(Problem::spoiling(self.side(), ProblemKind::Stylesheet, message("stylesheet"))),
            "Script" => Some(Problem::warning(self.side(), ProblemKind::Script, message("script"))),
            "XHR" | "Fetch" => Some(Problem::warning(self.side(), ProblemKind::Http, message("request for"))),
            "Media" => Some(Problem::warning(self.side(), ProblemKind::Http, message("video or sound"))),
            _ => None,
        }
    }

    fn warnings(&self) -> Vec<(ProblemKind, String)> {
        let (reading, options) = (&self.reading, &self.page.setting.options);
        let mut warnings = Vec::new();
        warnings
            .extend(self.tab.page.thrown.iter().map(|error| (ProblemKind::Script, format!("a script threw {error}"))));
        if reading.is_endless {
            let message = "the page grows whenever it is scrolled to its end, so only its start is compared";
            warnings.push((ProblemKind::Unsettled, message.into()));
        }
        for (selector, _) in options.ignore_selectors.iter().zip(&reading.ignored).filter(|(_, boxes)| boxes.is_empty())
        {
            warnings.push((ProblemKind::Selector, format!("--ignore-selector {selector} matches nothing")));
        }
        warnings
    }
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
pub(super) fn unsettled(side: Side, moving: Rect, layout: &Layout) -> Problem {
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
