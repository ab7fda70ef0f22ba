//! Reviewers.

use serde_json::json;

use super::{assert_holds, each, ends_as, steps, suite};

const ACCEPT: &str = "echo VERDICT: ACCEPT";

fn reviewers(commands: &[&str]) -> String {
    shlex::try_join(commands.iter().flat_map(|command| ["--reviewer-command", command])).unwrap()
}

#[test]
fn all_must_accept_once_the_check_passes_and_a_rejection_goes_back() {
    let builder = format!("grep -q 'Add a licence' && touch LICENCE; {}", steps("20 0 0"));
    let strict = format!("if [ -f LICENCE ]; then {ACCEPT}; else echo Add a licence.; echo VERDICT: REJECT; fi");
    let ledger = ends_as("converged", &suite(""), &builder, &reviewers(&[ACCEPT, &strict]));
    assert_eq!(each(&ledger["rounds"], "/reviews/0/accepted"), json!([null, true, true]));
    assert_eq!(each(&ledger["rounds"], "/reviews/1/accepted"), json!([null, false, true]));
}

#[test]
fn they_run_side_by_side() {
    let scratch = suite("");
    let [a, b] = ["a", "b"].map(|name| scratch.path(name).display().to_string());
    let meet = |own, other| format!("touch {own}; until [ -f {other} ]; do sleep 0.05; done; {ACCEPT}");
    let flags = format!("--max-rounds 1 --round-time 120 {}", reviewers(&[&meet(&a, &b), &meet(&b, &a)]));
    ends_as("converged", &scratch, "sh ../draw 0", &flags);
}

#[test]
fn each_starts_fresh_with_only_the_task_and_the_workspace() {
    let scratch = suite("[[loop.reviewers]]\nname = 'style'\nfocus = 'Mind the colours.'\ncommand = 'sh review'\n");
    let says = "echo '{\"session\": \"r1\", \"cost\": 0.5}'; cat; ls; echo \"session [$FIDELIS_SESSION]\"";
    scratch.write("site/review", format!("{says}; echo VERDICT: REJECT"));
    let ledger = ends_as("exhausted", &scratch, "echo my own thoughts; sh ../draw 0", "--max-rounds 2 --task Quickly.");
    let review = &ledger["rounds"][1]["reviews"][0];
    for part in ["Draw the logo.", "Quickly.", "Mind the colours.", "logo.svg", "session []"] {
        assert_holds(&review["message"], part);
    }
    assert!(!review.to_string().contains("Round") && !review.to_string().contains("thoughts"));
    assert_eq!((&review["name"], &ledger["total"]["cost"]), (&json!("style"), &json!(1.0)));
}

#[test]
fn one_that_edits_or_is_unclear_or_fails_has_not_accepted() {
    let scratch = suite("");
    let cases = [
        (&*format!("echo >>logo.svg; {ACCEPT}"), "changed logo.svg"),
        (&*format!("touch new; {ACCEPT}"), "changed new"),
        ("echo Looks good to me", "no clear verdict"),
        ("cat", "no clear verdict"),
        (&*format!("{ACCEPT}; exit 3"), "exited with code 3"),
    ];
    let commands: Vec<_> = cases.iter().map(|case| case.0).chain([ACCEPT]).collect();
    let ledger = ends_as("exhausted", &scratch, "sh ../draw 0", &format!("--max-rounds 1 {}", reviewers(&commands)));
    let reviews = &ledger["rounds"][0]["reviews"];
    assert_eq!(each(reviews, "/accepted"), json!([false, false, false, false, false, true]));
    cases.iter().enumerate().for_each(|(index, case)| assert_holds(&reviews[index]["message"], case.1));
    assert_eq!(scratch.read("site/logo.svg"), super::drawing("0") + "\n");
}

#[test]
fn without_isolation_an_edit_to_the_real_workspace_is_undone() {
    let scratch = suite("");
    let meddler = format!("echo >{}; {ACCEPT}", scratch.path("site/logo.svg").display());
    let flags = format!("--isolation none --max-rounds 1 {}", reviewers(&[&meddler]));
    assert_eq!(ends_as("exhausted", &scratch, "sh ../draw 0", &flags)["rounds"][0]["reviews"][0]["accepted"], false);
    assert_eq!(scratch.read("site/logo.svg"), super::drawing("0") + "\n");
}
