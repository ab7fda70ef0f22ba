//! The CSS gate: whether a page is built as a page, or only fitted to the check.

mod loading;
mod media;
mod nudges;
mod pictures;
mod ranges;
mod rules;
mod sheet;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::HashSet;
use std::slice;

pub(crate) use rules::Rules;

use crate::render::browser::Survey;
pub(crate) use crate::result::run::Violation;
use sheet::Styles;

/// What is known of the reference.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reference<'a> {
    /// A live reference at the widths of the candidate's surveys. Screenshots have none.
    pub surveys: &'a [Survey],
    /// What a candidate may not load: URLs, and absolute paths of files and folders.
    pub places: &'a [String],
}

/// Every breach of `rules` by a candidate that was surveyed at one or more widths, the gravest rules first.
pub(crate) fn judge(rules: &Rules, candidate: &[Survey], reference: &Reference) -> Vec<Violation> {
    if !rules.enabled {
        return Vec::new();
    }
    let mut violations = Vec::new();
    let mut charge = |rule: &str, breaches: Vec<Breach>| {
        violations.extend(breaches.into_iter().map(|breach| breach.of(rule)));
    };
    if rules.loading_reference {
        charge("loading_reference", loading::of_reference(candidate, reference.places));
    }
    if let Some(percent) = rules.framing() {
        charge("framing", pictures::framing(candidate, reference, percent));
    }
    if let Some(letters) = rules.pasted_pictures() {
        charge("pasted_pictures", pictures::pasted(candidate, reference, letters));
    }
    let (styles, original) = (Styles::of(candidate), Styles::of(reference.surveys));
    let breakpoints = (!reference.surveys.is_empty()).then(|| original.breakpoints());
    if let Some(extra) = rules.extra_breakpoints() {
        charge("extra_breakpoints", ranges::too_many(&styles, breakpoints.as_deref(), extra));
    }
    if let Some(narrowest) = rules.narrowest_range() {
        charge("narrowest_range", ranges::too_narrow(&styles, &breakpoints.unwrap_or_default(), narrowest));
    }
    if let Some(allowed) = rules.nudges() {
        charge("nudges", nudges::beyond(allowed, &styles, &original, reference.surveys));
    }
    let mut seen = HashSet::new();
    violations.retain(|violation| seen.insert(violation.to_string()));
    violations
}

/// The widths at which a page's CSS or scripts switch, rising. Each is the first width of a new range.
pub(crate) fn breakpoints(survey: &Survey) -> Vec<u32> {
    Styles::of(slice::from_ref(survey)).breakpoints()
}

/// Where something was written.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Place<'a> {
    file: &'a str,
    line: u32,
}

/// A violation that does not know its rule yet.
struct Breach<'a> {
    place: Place<'a>,
    message: String,
}

impl<'a> Place<'a> {
    /// The first mention of any of `clues` in the page, its CSS or its scripts, else the top of the page.
    fn mentioning(survey: &'a Survey, clues: &[&str]) -> Self {
        let page = (&survey.markup, Self { file: &survey.file, line: 1 });
        let sheets = survey.stylesheets.iter();
        let sheets = sheets.map(|sheet| (&sheet.text, Self { file: &sheet.file, line: sheet.first_line }));
        let scripts = survey.scripts.iter().map(|script| (&script.text, Self { file: &script.file, line: 1 }));
        let texts: Vec<_> = [page].into_iter().chain(sheets).chain(scripts).collect();
        let find = |clue: &&str| texts.iter().find_map(|(text, top)| Some(top.after(&text[..text.find(clue)?])));
        clues.iter().filter(|clue| !clue.is_empty()).find_map(find).unwrap_or(page.1)
    }

    /// The place at the end of `text`, which starts here.
    fn after(self, text: &str) -> Self {
        Self { line: self.line + text.matches('\n').count() as u32, ..self }
    }
}

impl Breach<'_> {
    fn of(self, rule: &str) -> Violation {
        let Place { file, line } = self.place;
        Violation { rule: rule.into(), file: file.into(), line: Some(line), message: self.message }
    }
}

/// The last part of a URL's path, by which a page most likely names it; of a `data:` URL, its start.
fn file_name(url: &str) -> &str {
    if url.starts_with("data:") {
        return url.split([';', ',']).next().unwrap_or(url);
    }
    let path = url.split(['?', '#']).next().unwrap_or(url);
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}
