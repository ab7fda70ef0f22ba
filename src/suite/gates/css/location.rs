//! Where in a page's source a rule is broken.

use fidelis_browser::PageAudit;

/// A line of a page, a stylesheet or a script.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Location<'a> {
    pub file: &'a str,
    pub line: u32,
}

/// What a rule reports. With the rule's name it becomes a violation.
pub(super) struct LocatedMessage<'a> {
    pub location: Location<'a>,
    pub message: String,
}

impl<'a> Location<'a> {
    /// The first occurrence of any of `needles` in the page, its CSS or its scripts, or else the top of the page.
    pub(super) fn of_text(page_audit: &'a PageAudit, needles: &[&str]) -> Self {
        let page = (&page_audit.markup, Self { file: &page_audit.file, line: 1 });
        let sheets = page_audit.stylesheets.iter();
        let sheets = sheets.map(|sheet| (&sheet.text, Self { file: &sheet.file, line: sheet.first_line }));
        let scripts = page_audit.scripts.iter().map(|script| (&script.text, Self { file: &script.file, line: 1 }));
        let texts: Vec<_> = [page].into_iter().chain(sheets).chain(scripts).collect();
        let find = |needle: &&str| texts.iter().find_map(|(text, top)| Some(top.after(&text[..text.find(needle)?])));
        needles.iter().filter(|needle| !needle.is_empty()).find_map(find).unwrap_or(page.1)
    }

    /// The location at the end of `text`, which starts here.
    pub(super) fn after(self, text: &str) -> Self {
        Self { line: self.line + text.matches('\n').count() as u32, ..self }
    }
}

/// The text by which a page most likely names a URL: the last part of its path or, of a `data:` URL, its media type.
pub(super) fn file_name(url: &str) -> &str {
    if url.starts_with("data:") {
        return url.split([';', ',']).next().unwrap_or(url);
    }
    let path = url.split(['?', '#']).next().unwrap_or(url);
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}
