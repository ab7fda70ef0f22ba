//! Explains a failing view in the words of its document, and then the pages of a document together.

use std::sync::Arc;

use fidelis_core::correspondence;
use fidelis_core::difference::Evidence;
use fidelis_core::explain;
use fidelis_core::explain::document::{self, Sheet};
use fidelis_core::layout::Tree;
use fidelis_core::picture::Picture;
use fidelis_core::result::{Finding, View};
use fidelis_core::scene::{Content, Scene, without_text};
use fidelis_core::score::Scored;
use fidelis_core::{distance, score};
use fidelis_source::fonts::{self, Fonts};

use super::measure::{Measured, rounded};
use crate::options::Options;

/// How far one side's words are taken to be from the other's, in pixels, where only that side has any.
const SLACK: i32 = 2;

/// A shift explains a page if undoing it leaves at most this share of the score.
const LEFT_BY_A_SHIFT: f64 = 0.1;

/// Gives the view its score without text, and its findings if both sides have words of their own and mostly the same.
/// The sheet is for [`explain_together`].
pub(super) fn explain(measured: &mut Measured) -> Option<Sheet> {
    let (pictures, settings) = ([&measured.reference, &measured.candidate], measured.settings);
    let contents = measured.sides.each_ref().map(|side| side.content.as_deref().cloned().unwrap_or_default());
    let has_words = |side: usize| !contents[side].words.is_empty();
    if !has_words(0) && !has_words(1) {
        return None;
    }
    let judged = measured.forgiven_pictures.as_ref().map_or(pictures, |forgiven| forgiven.each_ref());
    let erase = |side: usize| match has_words(side) {
        true => without_text(judged[side], &contents[side], 0),
        false => without_text(judged[side], &contents[1 - side], SLACK),
    };
    let (reference, candidate) = rayon::join(|| erase(0), || erase(1));
    let (erased, scored) = ([&reference, &candidate], score::score(&reference, &candidate, settings));
    measured.view.score_without_text = Some(rounded(scored.score));
    let is_exact = (0..2).all(|side| has_words(side) && measured.sides[side].reader.is_none());
    if !is_exact {
        return None;
    }
    let mut sheet = Sheet::new(measured.view.page, &contents, pictures, &measured.scored);
    // Where text has flowed far, a page shares little with its own partner, and much with the next one.
    if !document::has_same_text(&sheet) {
        return Some(sheet);
    }
    if let Some(shift) = document::whole_shift(&sheet).filter(|shift| explains_all(shift, measured)) {
        measured.view.findings = vec![shift];
        return None;
    }
    if scored.score > 0.0 {
        let (graphics, layout) =
            (contents.each_ref().map(|content| &content.graphics[..]), measured.sides[1].layout.as_ref());
        let view_cost = distance::cost(measured.view.distance.unwrap_or(100.0), &measured.correspondence.reference);
        let scene = Arc::new(Scene::new(&reference, None, None));
        let pair = |candidate: &Picture, scored: &Scored| {
            let all =
                correspondence::pair([scene.clone(), Scene::new(candidate, None, layout).into()], scored, settings);
            let cost = distance::cost(distance::measure([&reference, candidate], &all, scored), &scene);
            (all, (cost / view_cost).min(0.99))
        };
        let (mut all, mut share) = pair(&candidate, &scored);
        let (mut rest, mut scored) = (candidate.clone(), scored);
        let of_shapes = document::shapes::compare(&reference, &mut rest, graphics, &scored);
        if !of_shapes.is_empty() {
            scored = score::score(&reference, &rest, settings);
            let (with_shapes, left);
            (with_shapes, (all, left)) = (share, pair(&rest, &scored));
            share = left.min(with_shapes / 2.0);
            sheet.add_graphics(of_shapes, with_shapes - share, erased);
        }
        if scored.score > 0.0 {
            let (tree, pictures) = (layout.map(Tree::new), [&reference, &rest]);
            let evidence = Evidence {
                pictures,
                all: &all,
                scored: &scored,
                settings,
                tree: tree.as_ref(),
                reference_layout: None,
            };
            sheet.add_graphics(explain::findings(evidence, Some(graphics), &mut |_, _| None), share, erased);
        }
    }
    measured.view.findings = document::findings(&[&sheet]).concat();
    Some(sheet)
}

fn explains_all(shift: &Finding, Measured { reference, candidate, scored, settings, .. }: &Measured) -> bool {
    let (dx, dy) = (shift.dx.unwrap_or_default(), shift.dy.unwrap_or_default());
    let restored = candidate.crop(dx, dy, candidate.width(), candidate.height());
    score::score(reference, &restored, *settings).score <= LEFT_BY_A_SHIFT * scored.score
}

/// Marks the findings about fonts that no candidate could draw here, and gives them the way out.
pub(super) fn mark_unavailable_fonts(views: &mut [View], options: &Options) {
    for findings in views.iter_mut().map(|view| &mut view.findings) {
        for finding in findings.iter_mut() {
            let (Some(expected), Some(actual)) = (&finding.expected, &finding.actual) else { continue };
            if finding.group != Some(explain::other_font(expected, actual)) || finding.properties.len() > 1 {
                continue;
            }
            if options.forgive.fonts {
                finding.forgivable = true;
                continue;
            }
            let cause = match Fonts::load(&options.render.fonts) {
                _ if fonts::have_same_metrics(expected, actual) => "both have the same metrics",
                Ok(installed) if installed.family(expected).is_none() => "that is not installed",
                _ => continue,
            };
            finding.message += &format!("; {cause}, so give it with --fonts DIR, or pass --forgive fonts");
            finding.forgivable = true;
        }
        findings.sort_by_key(|finding| finding.forgivable);
        // A font that is forgiven already is told only where nothing else explains the failure.
        if options.forgive.fonts {
            let kept = findings.iter().filter(|finding| !finding.forgivable).count().max(1);
            findings.truncate(kept);
            findings.iter_mut().for_each(|finding| finding.forgivable = false);
        }
    }
}

/// The sheet of a page that only one side has.
pub(super) fn one_sided(measured: &Measured, contents: [Option<Content>; 2]) -> Option<Sheet> {
    let contents = contents.map(Option::unwrap_or_default);
    let has_lines = contents.iter().any(|content| !content.words.is_empty());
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
