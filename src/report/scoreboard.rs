//! The scoreboard as terminal text and as Markdown.

use fidelis_core::result::Verdict;
use fidelis_core::terminal;
use fidelis_core::text::{count, percent, plain};

use crate::result::groups::{CauseGroup, GroupChange};
use crate::result::scoreboard::{Rank, Scoreboard, Summary};

/// Limits that keep the scoreboard on one screen. JSON has everything.
const MAX_CASES: usize = 10;
const MAX_GROUPS: usize = 6;
const MAX_KINDS: usize = 5;
const MAX_CAUSES: usize = 5;
const MAX_REASON_CHARS: usize = 110;

/// A row of headings, then rows of cells. The `text_columns` are aligned left, and the others right.
struct Table {
    rows: Vec<Vec<String>>,
    text_columns: &'static [usize],
}

/// The scoreboard in aligned columns.
pub(crate) fn terminal(board: &Scoreboard) -> String {
    let mut lines = summaries(board).aligned();
    lines.extend(ranking(board).aligned());
    lines.extend(causes(board).iter().flat_map(Table::aligned));
    lines.extend(remarks(board).iter().map(plain));
    lines.join("\n")
}

/// The scoreboard as Markdown tables.
pub(crate) fn markdown(board: &Scoreboard) -> String {
    let mut blocks = vec![summaries(board).markdown(), ranking(board).markdown()];
    blocks.extend(causes(board).map(|table| table.markdown()));
    blocks.extend(remarks(board).iter().map(|remark| escaped(remark)));
    blocks.join("\n\n")
}

fn summaries(board: &Scoreboard) -> Table {
    let row = |name: String, summary: &Summary| {
        let Summary { cases, passed, mean, median, p90, distance, .. } = *summary;
        vec![
            name,
            format!("{passed}/{cases}"),
            percent(mean),
            percent(median),
            percent(p90),
            terminal::distance(distance),
            summary.without_text.map(percent).unwrap_or_default(),
        ]
    };
    let without_text = if board.all.without_text.is_some() { "without text" } else { "" };
    let mut rows =
        vec![["Scoreboard", "pass", "mean", "median", "P90", "distance", without_text].map(String::from).to_vec()];
    rows.push(row("all".into(), &board.all));
    for (sort, groups) in [("format", &board.formats), ("tag", &board.tags)] {
        // A group of every case would only repeat the first row.
        let shown = groups.iter().filter(|group| group.summary.cases < board.all.cases).take(MAX_GROUPS);
        rows.extend(shown.map(|group| row(format!("{sort} {}", group.name), &group.summary)));
    }
    Table { rows, text_columns: &[0] }
}

fn ranking(board: &Scoreboard) -> Table {
    let row = |rank: &Rank| {
        let score = rank.score.map_or("none".into(), percent);
        let reason = if rank.verdict == Verdict::Pass { String::new() } else { shortened(&rank.reason) };
        vec![
            rank.name.clone(),
            rank.verdict.to_string(),
            score,
            terminal::distance(rank.distance),
            rank.change.map(signed).unwrap_or_default(),
            reason,
        ]
    };
    let change = if board.ceilings.is_some() { "change" } else { "" };
    let mut rows = vec![["Worst first", "", "score", "distance", change, ""].map(String::from).to_vec()];
    rows.extend(board.worst.iter().take(MAX_CASES).map(row));
    Table { rows, text_columns: &[0, 1, 5] }
}

/// Whether the findings are in the words of documents, whose groups say more than the kinds of finding do.
fn has_documents(board: &Scoreboard) -> bool {
    board.all.without_text.is_some()
}

/// The groups that work on the candidate can remove, the costliest first.
pub(super) fn fixable_groups(board: &Scoreboard) -> impl Iterator<Item = &CauseGroup> {
    board.groups.iter().filter(|group| !group.forgivable)
}

fn causes(board: &Scoreboard) -> Option<Table> {
    let row = |CauseGroup { name, distance, examples, .. }: &CauseGroup| {
        let example =
            examples.first().map(|example| format!("{}: {}", example.case, example.message)).unwrap_or_default();
        vec![name.clone(), terminal::distance(*distance), examples.len().to_string(), shortened(&example)]
    };
    let mut rows = vec![["Fix first", "distance", "files", "smallest example"].map(String::from).to_vec()];
    rows.extend(fixable_groups(board).take(MAX_CAUSES).map(row));
    (has_documents(board) && rows.len() > 1).then_some(Table { rows, text_columns: &[0, 3] })
}

/// A line for each of the `most` groups that have changed the most.
pub(super) fn group_changes(changes: &[GroupChange], most: usize) -> Vec<String> {
    let line = |GroupChange { name, before, after }: &GroupChange| {
        let verb = if after < before { "Shrank" } else { "Grew" };
        format!("{verb}: {name}, from {} to {}", terminal::distance(*before), terminal::distance(*after))
    };
    changes.iter().take(most).map(line).collect()
}

fn remarks(board: &Scoreboard) -> Vec<String> {
    let mut remarks = Vec::new();
    if board.worst.len() > MAX_CASES {
        remarks.push(format!("... and {} (--json has all)", count(board.worst.len() - MAX_CASES, "more case")));
    }
    if board.all.unscored > 0 {
        remarks.push(format!("{} without a score; a missing score counts as 100%", count(board.all.unscored, "case")));
    }
    let fonts = Vec::from_iter(board.groups.iter().filter(|group| group.forgivable));
    if !fonts.is_empty() {
        let names = Vec::from_iter(fonts.iter().take(MAX_KINDS).map(|group| group.name.as_str())).join(", ");
        let distance = terminal::distance(fonts.iter().map(|group| group.distance).sum());
        remarks.push(format!(
            "Not for the candidate to fix (distance {distance}): {names}. The suite's owner can add the font under `fonts`, \
             or set forgive = \"fonts\""
        ));
    }
    if let Some(change) = &board.ceilings {
        let (better, worse, same, mean) = (change.better, change.worse, change.same, signed(change.mean_change));
        remarks
            .push(format!("Against the ceilings: {better} better, {worse} worse, {same} the same; mean change {mean}"));
    }
    remarks.extend(group_changes(&board.group_changes, MAX_CAUSES));
    let kinds: Vec<String> = (board.kinds.iter().take(MAX_KINDS))
        .map(|cost| format!("{} {} in {}", cost.kind, share(cost.share), count(cost.cases, "case")))
        .collect();
    if !kinds.is_empty() && !has_documents(board) {
        remarks.push(format!("Costliest: {}", kinds.join(", ")));
    }
    remarks
}

fn signed(change: f64) -> String {
    if change == 0.0 { "0".into() } else { format!("{change:+.2}") }
}

fn share(share: f64) -> String {
    if share < 0.01 { "<1%".into() } else { format!("{:.0}%", share * 100.0) }
}

fn shortened(text: &str) -> String {
    text.char_indices().nth(MAX_REASON_CHARS).map_or(text.into(), |(end, _)| format!("{}...", &text[..end]))
}

impl Table {
    fn aligned(&self) -> Vec<String> {
        let width = |column: usize| self.rows.iter().map(|row| plain(&row[column]).chars().count()).max().unwrap_or(0);
        let cell = |(column, text): (usize, &String)| match (width(column), plain(text)) {
            (0, _) => String::new(),
            (width, text) if self.text_columns.contains(&column) => format!("{text:<width$}  "),
            (width, text) => format!("{text:>width$}  "),
        };
        let line = |row: &Vec<String>| row.iter().enumerate().map(cell).collect::<String>().trim_end().to_owned();
        self.rows.iter().map(line).collect()
    }

    fn markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
        let mut lines: Vec<String> =
            self.rows.iter().map(|row| line(row.iter().map(|cell| escaped(cell)).collect())).collect();
        let rule = |column| if self.text_columns.contains(&column) { "---" } else { "--:" }.to_owned();
        lines.insert(1, line((0..self.rows[0].len()).map(rule).collect()));
        lines.join("\n")
    }
}

/// Text that Markdown shows as it is.
pub(super) fn escaped(text: &str) -> String {
    let escape = |c| "\\`*_[]<>|&~@#$".contains(c).then_some('\\').into_iter().chain([c]);
    plain(text).chars().flat_map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::result::scoreboard::{Change, Cost, Group};

    fn board() -> Scoreboard {
        let summary = |cases, mean| Summary {
            cases,
            passed: 1,
            unscored: 1,
            mean,
            median: mean,
            p90: 100.0,
            distance: mean,
            without_text: None,
        };
        let rank = |name: &str, score: Option<f64>, verdict, change, reason: &str| Rank {
            name: name.into(),
            score,
            distance: score.unwrap_or(100.0),
            verdict,
            change,
            reason: reason.into(),
        };
        Scoreboard {
            all: summary(2, 50.25),
            formats: vec![Group { name: "pdf".into(), summary: summary(2, 50.25) }],
            tags: vec![Group { name: "charts".into(), summary: summary(1, 0.5) }],
            worst: vec![
                rank("a|<b>", None, Verdict::Fail, Some(97.0), "it \x1b crashed"),
                rank("memo", Some(0.5), Verdict::Pass, None, "unseen"),
            ],
            ceilings: Some(Change { better: 0, worse: 1, same: 0, mean_change: 97.0 }),
            kinds: vec![Cost { kind: "converter".into(), share: 0.99, cases: 1 }],
            ..Scoreboard::default()
        }
    }

    #[test]
    fn columns_line_up() {
        let expected = [
            "Scoreboard  pass    mean  median      P90  distance",
            "all          1/2  50.25%  50.25%  100.00%      50.2",
            "tag charts   1/1   0.50%   0.50%  100.00%      0.50",
            "Worst first        score  distance  change",
            "a|<b>        fail   none     100.0  +97.00  it \\u{1b} crashed",
            "memo         pass  0.50%      0.50",
            "1 case without a score; a missing score counts as 100%",
            "Against the ceilings: 0 better, 1 worse, 0 the same; mean change +97.00",
            "Costliest: converter 99% in 1 case",
        ];
        assert_eq!(terminal(&board()), expected.join("\n"));
    }

    #[test]
    fn a_name_stays_text_in_markdown() {
        assert!(
            markdown(&board())
                .contains("| --- | --- | --: | --: | --: | --- |\n| a\\|\\<b\\> | fail | none | 100.0 | +97.00 |")
        );
    }
}
