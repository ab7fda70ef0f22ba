//! Two converters set against each other, as text.

use fidelis_core::result::Verdict;
use fidelis_core::terminal::distance;
use fidelis_core::text::{count, plain};

use crate::report::scoreboard::group_changes;
use crate::result::groups::{Contest, Versus};
use crate::result::run::{Run, mean};

/// How many wins, and how many losses, get a line.
const MAX_FILES: usize = 6;

pub(super) fn lines(run: &Run, Versus { names, files, groups }: &Versus, all: bool) -> Vec<String> {
    let most = if all { usize::MAX } else { MAX_FILES };
    let wins: Vec<&Contest> = files.iter().filter(|file| file.gain() > 0.0).collect();
    let losses: Vec<&Contest> = files.iter().rev().filter(|file| file.gain() < 0.0).collect();
    let [first, second] = names.each_ref().map(plain);
    let mut lines = vec![format!("Distance from {first} to {second}:")];
    for (word, files) in [("win ", &wins), ("loss", &losses)] {
        let line = |file: &&Contest| {
            let [before, after] = file.distances.map(distance);
            format!("{word}  {before:>5} to {after:<5}  {}", plain(&file.reference))
        };
        lines.extend(files.iter().take(most).map(line));
        lines.extend(
            (files.len() > most).then(|| format!("... and {} (--all has all)", count(files.len() - most, "more file"))),
        );
    }
    lines.extend(group_changes(groups, most).iter().map(plain));
    let [before, after] =
        [0, 1].map(|side| distance(mean(files.iter().map(|file| file.distances[side])).unwrap_or_default()));
    let (wins, losses, ties) = (wins.len(), losses.len(), files.len() - wins.len() - losses.len());
    lines.push(match run.verdict {
        Verdict::Error => "ERROR: some references could not be measured; `fidelis check` says why".into(),
        verdict => format!(
            "{}: {second} wins {wins}, loses {losses} and ties {ties} against {first}; mean distance {before} to {after}",
            verdict.to_string().to_uppercase()
        ),
    });
    lines
}
