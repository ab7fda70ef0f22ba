//! What the CSS gate knows about the reference.

use fidelis_browser::PageAudit;
use fidelis_core::layout::Line;

/// The reference, as the rules compare a candidate with it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reference<'a> {
    /// A live reference at the widths of the candidate's audits. Empty for screenshots.
    pub page_audits: &'a [PageAudit],
    /// For screenshots, the lines of text that were read at the width of each of those audits, outside any picture.
    pub read_text: &'a [Vec<Line>],
    /// What a candidate may not load: URLs, and absolute paths of files and folders.
    pub forbidden: &'a [String],
}
