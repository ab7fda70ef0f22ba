//! Runs the reviewers in parallel, each with a new conversation and its own copy of the workspace.

use std::fs;
use std::time::Duration;

use fidelis_core::error::{Error, Result};

use super::plan::Plan;
use super::prompt;
use crate::agent::runner::{Conversation, Turn};
use crate::agent::workspace::Snapshot;
use crate::result::round::{Review, Spending};

/// The most bytes of a review that go back to the builder: its end, where the conclusions are.
const MAX_MESSAGE_BYTES: usize = 6_000;

/// Every reviewer's answer on the workspace as `snapshot` has it, and what they cost together.
pub(super) fn all(
    plan: &Plan,
    round: u32,
    snapshot: &Snapshot,
    time_limit: Duration,
) -> Result<(Vec<Review>, Spending)> {
    let answers = fidelis_system::parallel::map(
        &Vec::from_iter(0..plan.reviewers.len()),
        Some(plan.reviewers.len()),
        |&index| one(plan, index, round, snapshot, time_limit),
    )?;
    let (mut reviews, spent): (Vec<Review>, Vec<Spending>) = answers.into_iter().unzip();
    // Without isolation a reviewer can change the real workspace. Which one did is unknown, so no review counts.
    let present = plan.workspace.capture()?;
    if let Some(path) = present.first_change(snapshot) {
        let saved = plan.store.save_extra_snapshot(&present)?;
        plan.workspace.restore(&present, snapshot)?;
        let message = format!("{} changed during the review; that was undone, and is kept as {saved}.", path.display());
        reviews.iter_mut().for_each(|review| (review.accepted, review.message) = (false, message.clone()));
    }
    Ok((reviews, spent.into_iter().sum()))
}

fn one(plan: &Plan, index: usize, round: u32, snapshot: &Snapshot, time_limit: Duration) -> Result<(Review, Spending)> {
    let (agent, settings) = (&plan.reviewers[index], &plan.settings.reviewers[index]);
    let temporary = std::env::temp_dir();
    let scratch = tempfile::Builder::new().prefix("fidelis-review-").tempdir().map_err(Error::write(&temporary))?;
    let [root, notes, record] = ["workspace", "notes", "record"].map(|name| scratch.path().join(name));
    for folder in [&root, &notes] {
        fs::create_dir(folder).map_err(Error::write(folder))?;
    }
    let copy = plan.workspace.copy(snapshot, &root)?;
    let mut confinement = plan.confinement.clone();
    confinement.read_only.push(plan.workspace.root.clone());
    confinement.hidden.extend([plan.store.shared(), plan.store.notes()]);
    confinement.writable = vec![scratch.path().into()];
    let turn = Turn {
        prompt: prompt::reviewer(&plan.task, settings.focus.as_deref())?,
        pictures: &[],
        model: settings.model.as_deref(),
        arguments: &[],
        workspace: &root,
        folders: &[],
        notes: &notes,
        record,
        environment: vec![("FIDELIS_ROUND", round.to_string())],
        confinement: &confinement,
        time_limit,
    };
    let result = agent.run(&turn, &mut Conversation::default(), |_| ())?;
    let (verdict, reasons) = verdict(result.report.answer.as_ref().unwrap_or(&result.finished.stdout));
    let (accepted, message) = match (copy.fingerprint()?.first_change(snapshot), result.failure(), verdict) {
        (Some(path), ..) => {
            (false, format!("It changed {}, so its verdict does not count.\n{reasons}", path.display()))
        }
        (_, _, Some(false)) => (false, reasons),
        (_, Some(failure), _) => (false, format!("It {failure}")),
        (_, _, None) => (false, format!("It gave no clear verdict.\n{reasons}")),
        (None, None, Some(true)) => (true, reasons),
    };
    let name = settings.name.clone().unwrap_or_else(|| format!("reviewer {}", index + 1));
    Ok((Review { name, accepted, message: message.trim().into() }, result.spending))
}

/// Splits `answer` into its verdict and its reasons. There is no verdict unless all verdict lines agree.
fn verdict(answer: &str) -> (Option<bool>, String) {
    let of_line = |line: &str| {
        let line = line.to_lowercase();
        let words: Vec<_> =
            line.split(|c: char| c.is_whitespace() || "*_`#:.!".contains(c)).filter(|w| !w.is_empty()).collect();
        match words.strip_prefix(&["verdict"]).unwrap_or(&words) {
            ["accept" | "accepted"] => Some(true),
            ["reject" | "rejected", ..] => Some(false),
            _ => None,
        }
    };
    let verdicts: Vec<bool> = answer.lines().filter_map(of_line).collect();
    let is_bare = |line: &str| of_line(line).is_some() && line.split_whitespace().count() <= 2;
    let reasons = answer.lines().filter(|line| !is_bare(line)).collect::<Vec<_>>().join("\n");
    let start = reasons.ceil_char_boundary(reasons.len().saturating_sub(MAX_MESSAGE_BYTES));
    (
        verdicts.first().copied().filter(|first| verdicts.iter().all(|other| other == first)),
        reasons[start..].trim().into(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_verdict_that_is_plain_and_alone_accepts() {
        for (answer, expected) in [
            ("Fine.\nVERDICT: ACCEPT\n", Some(true)),
            ("**Verdict:** accepted.\r\n", Some(true)),
            ("Use a list.\nVERDICT: REJECT", Some(false)),
            ("REJECT: use a list", Some(false)),
            ("", None),
            ("Looks good to me!", None),
            ("I cannot accept this.", None),
            ("VERDICT: ACCEPT?", None),
            ("VERDICT: ACCEPT if the list is fixed", None),
            ("VERDICT: REJECT\nVERDICT: ACCEPT", None),
            (&prompt::reviewer("The task.", None).unwrap(), None),
        ] {
            assert_eq!(verdict(answer).0, expected, "{answer}");
        }
        assert_eq!(verdict("Use a list.\nVERDICT: REJECT").1, "Use a list.");
    }
}
