//! What the CSS gate knows about the reference.

use fidelis_browser::PageAudit;

/// The reference, as the rules compare a candidate with it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reference<'a> {
    /// A live reference at the widths of the candidate's audits. Empty for screenshots.
    pub page_audits: &'a [PageAudit],

    /// What a candidate may not load: URLs, and absolute paths of files and folders.
    pub forbidden: &'a [String],
}
