//! Explains a failing view in the words of its document, and then the pages of a document together.

use fidelis_core::content::Content;
use fidelis_core::explain::document::{self, Sheet};
use fidelis_core::explain::{self, Evidence};
use fidelis_core::layout::Layout;
use fidelis_core::result::{Finding, View};
use fidelis_core::{distance, score};

use super::measure::{Measured, rounded};

/// How far one side's words are taken to be from the other's, in pixels, where only that side has any.
const SLACK: i32 = 2;

/// A shift explains a page if undoing it leaves at most this share of the score.
const LEFT_BY_A_SHIFT: f64 = 0.1;

/// Gives the view its findings and its score without text. `from_pixels` makes the findings that any view can have.
/// The sheet is for [`explain_together`].
pub(super) fn explain(
    measured: &mut Measured,
    contents: [Option<Content>; 2],
    page_layout: Option<&Layout>,
    from_pixels: impl FnOnce(&Measured) -> Vec<Finding>,
) -> Option<Sheet> {
    let (pictures, settings) = ([&measured.reference, &measured.candidate], measured.settings);
    let has_words = |side: usize| contents[side].as_ref().is_some_and(|content| !content.words.is_empty());
    let both = contents.clone().map(Option::unwrap_or_default);
    let mut sheet = Sheet::new(measured.view.page, &both, pictures, &measured.scored);
    let has_lines = !both.iter().any(|content| content.has_only_text_boxes);
    let is_same_text = has_lines && document::has_same_text(&sheet);
    let mut findings = Vec::new();
    if has_words(0) || has_words(1) {
        let erase = |side: usize| match has_words(side) {
            true => document::without_text(pictures[side], &both[side], 0),
            false => document::without_text(pictures[side], &both[1 - side], SLACK),
        };
        let (reference, candidate) = rayon::join(|| erase(0), || erase(1));
        let scored = score::score(&reference, &candidate, settings);
        measured.view.score_without_text = Some(rounded(scored.score));
        if is_same_text && let Some(shift) = document::whole_shift(&sheet).filter(|shift| explains_all(shift, measured))
        {
            measured.view.findings = vec![shift];
            return None;
        }
        if is_same_text && scored.score > 0.0 {
            let cost = distance::measure([&reference, &candidate], [None; 2], &scored, settings).cost();
            let evidence = Evidence {
                reference: &reference,
                candidate: &candidate,
                scored: &scored,
                settings,
                layouts: [None, page_layout],
            };
            let share = (cost / measured.distance.cost()).min(0.99);
            sheet.add_graphics(explain::findings(&evidence, &mut |_, _| None), share, [&reference, &candidate]);
        }
        findings.extend(is_same_text.then(|| document::findings(&[&sheet])).into_iter().flatten().flatten());
    }
    if findings.is_empty() {
        findings = from_pixels(measured);
        document::name_findings(&mut findings, contents.each_ref().map(Option::as_ref));
    }
    measured.view.findings = findings;
    // Where text has flowed far, a page shares little with its own partner, and much with the next one.
    (is_same_text || has_lines && has_words(0) && has_words(1)).then_some(sheet)
}

fn explains_all(shift: &Finding, Measured { reference, candidate, scored, settings, .. }: &Measured) -> bool {
    let (dx, dy) = (shift.dx.unwrap_or_default(), shift.dy.unwrap_or_default());
    let restored = candidate.crop(dx, dy, candidate.width(), candidate.height());
    score::score(reference, &restored, *settings).score <= LEFT_BY_A_SHIFT * scored.score
}

/// The sheet of a page that only one side has.
pub(super) fn one_sided(measured: &Measured, contents: [Option<Content>; 2]) -> Option<Sheet> {
    let contents = contents.map(Option::unwrap_or_default);
    let has_lines = contents.iter().any(|content| !content.words.is_empty() && !content.has_only_text_boxes);
    has_lines.then(|| {
        Sheet::new(measured.view.page, &contents, [&measured.reference, &measured.candidate], &measured.scored)
    })
}

/// Explains failing pages that follow each other again, together, where text has flowed from one to another.
pub(super) fn explain_together(views: &mut [View], sheets: &[Option<Sheet>]) {
    let mut order: Vec<usize> = (0..views.len()).collect();
    order.sort_by_key(|&at| views[at].width);
    let runs = order.chunk_by(|&a, &b| views[a].width == views[b].width && sheets[a].is_some() && sheets[b].is_some());
    for run in Vec::from_iter(runs.filter(|run| run.len() > 1)) {
        let own: Vec<&Sheet> = run.iter().filter_map(|&at| sheets[at].as_ref()).collect();
        let together = if document::flows_over_pages(&own) { document::findings(&own) } else { Vec::new() };
        for (&at, findings) in run.iter().zip(together) {
            if findings.iter().any(document::is_page_break) {
                views[at].findings = findings;
            }
        }
    }
}
