//! The widths that apply when the settings give none.

/// The fixed widths of a web page: from a small phone to a wide desktop.
pub(crate) const DEFAULT_PAGE_WIDTHS: &str = "320..1600:28";

/// The widths of a recording: a phone, a tablet and a laptop.
pub(crate) const RECORDED_WIDTHS: [u32; 3] = [390, 768, 1280];

/// The width, in CSS pixels, at which a page is loaded when its case has no widths: a common laptop.
pub(crate) const FALLBACK_WIDTH: u32 = 1280;

/// The narrowest and the widest of `widths`, without a duplicate.
pub(crate) fn extremes(widths: &[u32]) -> Vec<u32> {
    let mut ends: Vec<u32> = widths.iter().min().into_iter().chain(widths.iter().max()).copied().collect();
    ends.dedup();
    ends
}
