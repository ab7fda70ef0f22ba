//! A suite's history as a table whose bars draw the curve.

use fidelis_core::terminal;
use fidelis_core::text::{count, percent, plain};

use crate::result::run::{Record, RunKind};

/// The length of the longest bar, in characters: what is left of a line of 100.
const MAX_BAR_CHARS: f64 = 24.0;

/// The last `max_rows` records, a row each.
pub(crate) fn history(records: &[Record], max_rows: usize) -> Vec<String> {
    if records.is_empty() {
        return vec!["Nothing is recorded yet; run `fidelis check`.".into()];
    }
    let first = records.len().saturating_sub(max_rows);
    let highest = records[first..].iter().filter_map(|record| record.distance).fold(f64::MIN_POSITIVE, f64::max);
    let figure = |score: Option<f64>| score.map_or("-".into(), percent);
    let row = |(index, record): (usize, &Record)| {
        let Record { time, verdict, tally, .. } = record;
        let kind = format!("{:?}", record.kind).to_lowercase();
        let bar = "#"
            .repeat((record.distance.unwrap_or_default() / highest * MAX_BAR_CHARS).ceil().clamp(0.0, MAX_BAR_CHARS)
                as usize);
        let (passed, worst, mean) =
            (format!("{}/{}", tally.passed, tally.total), figure(record.score), figure(record.mean));
        let far = record.distance.map_or("-".into(), terminal::distance);
        let (time, note) = (plain(time.replace('T', " ").trim_end_matches('Z')), plain(&record.note));
        format!(
            "{:>4}  {time}  {kind:<7}  {verdict:<7} {passed:>7} {worst:>7} {mean:>7} {far:>8}  {bar} {note}",
            index + 1
        )
    };
    let mut lines = vec![" Run  time (UTC)           command  verdict  passed   worst    mean distance".to_owned()];
    lines.extend(records.iter().enumerate().skip(first).map(row).map(|line| line.trim_end().into()));
    let looks = records.iter().filter(|record| record.kind == RunKind::Holdout).count();
    let more = if first > 0 { "; --all shows the earlier ones" } else { "" };
    lines.push(format!(
        "{}, and {} at the holdout{more}.",
        count(records.len() - looks, "check"),
        count(looks, "look")
    ));
    lines
}
