//! What `fix` achieved, in the lines that come before what is left.

use fidelis_core::result::{Cause, Stage};
use fidelis_core::terminal::distance;
use fidelis_core::text::count;

/// `distances` are those before and after edits to so many `files`.
pub(crate) fn summary(files: usize, distances: [Option<f64>; 2], is_written: bool, left: &[&Cause]) -> Vec<String> {
    let mut lines = Vec::new();
    if let ([Some(before), Some(after)], 1..) = (distances, files) {
        let (files, figures) = (count(files, "file"), [before, after].map(distance).join(" to "));
        lines.push(match is_written {
            true => format!("Edited {files}: distance {figures}."),
            false => format!("The patch edits {files}: distance {figures}. Pass --write to apply it."),
        });
    }
    let has = |stage| left.iter().any(|cause| cause.finding.stage == Some(stage));
    let needs = [
        has(Stage::Content).then_some("text and pictures to add, remove or correct, which no CSS does"),
        has(Stage::Arrangement).then_some("items to reorder or to wrap in an element of their own"),
    ];
    match Vec::from_iter(needs.into_iter().flatten()) {
        _ if left.is_empty() => {}
        needs if needs.is_empty() => lines.push("No edit was found for what is left, so it is yours to make:".into()),
        needs => lines.push(format!("Left for you: {}. Then run `fix` again.", needs.join("; "))),
    }
    lines
}
