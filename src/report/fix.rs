//! What `fix` achieved, in the lines that come before what is left.

use fidelis_core::result::Verdict;
use fidelis_core::terminal::distance;
use fidelis_core::text::count;

/// `distances` are those before and after edits to so many `files`.
pub(crate) fn summary(files: usize, distances: [Option<f64>; 2], is_written: bool, verdict: Verdict) -> Vec<String> {
    let mut lines = Vec::new();
    if let ([Some(before), Some(after)], 1..) = (distances, files) {
        let (files, figures) = (count(files, "file"), [before, after].map(distance).join(" to "));
        lines.push(match is_written {
            true => format!("Edited {files}: distance {figures}."),
            false => format!("The patch edits {files}: distance {figures}. Pass --write to apply it."),
        });
    }
    if verdict == Verdict::Fail {
        lines.push("No edit to the CSS was found for what is left. It may need other markup, text or pictures:".into());
    }
    lines
}
