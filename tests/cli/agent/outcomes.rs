//! Every way in which a loop ends, but for an interruption, which `keeping` has.

use serde_json::json;

use super::{HELD, assert_holds, each, ends_as, ledger, steps, suite};
use crate::support::{Scratch, page};

#[test]
fn a_builder_that_says_it_is_done_is_sent_back_until_it_is() {
    let ledger = ends_as("converged", &suite(""), &format!("{}; echo All done", steps("40 10 0")), "");
    assert_eq!(each(&ledger["rounds"], "/verdict"), json!(["fail", "fail", "pass"]));
    let scores = each(&ledger["rounds"], "/score");
    assert!(scores[0].as_f64().unwrap() > scores[1].as_f64().unwrap() && scores[2] == 0.0, "{scores}");
    assert_eq!((&ledger["verdict"], &ledger["best"], &ledger["flags"]), (&json!("pass"), &json!(3), &json!([])));
}

#[test]
fn a_pass_in_the_first_round_is_flagged() {
    let scratch = suite("");
    let ledger = ends_as("converged", &scratch, "sh ../draw 0", "");
    assert_eq!(each(&ledger["flags"], "/kind"), json!(["quick-pass"]));
    assert_holds(&ends_as("converged", &scratch, "true", "")["flags"][0]["message"], "before the builder began");
}

#[test]
fn each_limit_exhausts_it() {
    let spender = format!("{}; echo '{{\"cost\": 0.6}}'", steps("40 20 10 0"));
    for (builder, flags, rounds, reason) in [
        (&*spender, "--max-rounds 3", 3, "3 rounds"),
        (&*spender, "--max-cost 1", 2, "1.00 in cost"),
        ("sleep 600", "--max-time 0.3s", 1, "0.3 s of time"),
    ] {
        let ledger = ends_as("exhausted", &suite(""), builder, flags);
        assert_eq!(ledger["rounds"].as_array().unwrap().len(), rounds, "{flags}");
        assert_holds(&ledger["reason"], reason);
    }
}

#[test]
fn three_rounds_without_progress_are_a_stall() {
    let ledger = ends_as("stalled", &suite(""), &steps("30 60 30 50 0"), "");
    assert_eq!((ledger["rounds"].as_array().unwrap().len(), &ledger["best"]), (4, &json!(1)));
    assert_eq!((&ledger["flags"], &ledger["selftest"]), (&json!([]), &json!(null)));
}

#[test]
fn a_stall_on_pictures_that_look_alike_runs_the_self_test() {
    let speck = "sh ../draw 0; sed -i 's|</svg>|<rect x=\"130\" y=\"60\" width=\"8\" height=\"8\"/></svg>|' logo.svg";
    let ledger = ends_as("stalled", &suite(""), speck, "--stall-rounds 1");
    assert_eq!((&ledger["selftest"], each(&ledger["flags"], "/kind")), (&json!("pass"), json!(["suspect-check"])));
    assert_holds(&ledger["reason"], "the check may be at fault");
}

#[test]
fn a_stall_moves_up_to_a_stronger_model() {
    let builder = "[ $FIDELIS_MODEL != large ] || sh ../draw 0";
    let flags = "--model small --escalate medium --escalate large --stall-rounds 2";
    let ledger = ends_as("converged", &suite(""), builder, flags);
    assert_eq!(each(&ledger["rounds"], "/model"), json!(["small", "small", "medium", "medium", "large"]));
}

#[test]
fn a_builder_that_keeps_failing_is_named_as_the_cause() {
    let ledger = ends_as("stalled", &suite(""), "echo not signed in >&2; exit 4", "--stall-rounds 1");
    assert_holds(&ledger["reason"], "exited with code 4: not signed in");
}

#[test]
fn a_dispute_ends_one_loop_and_not_the_next() {
    let scratch = suite("");
    let disputed = ends_as("disputed", &scratch, "echo The reference lost its font. >DISPUTE.md", "");
    assert_holds(&disputed["reason"], "The reference lost its font.");
    ends_as("converged", &scratch, &steps("10 0"), "");
}

#[test]
fn the_holdout_decides_between_converged_and_overfitted() {
    for (other, outcome, verdict) in [(0, "converged", "pass"), (40, "overfitted", "fail")] {
        let ledger = ends_as(outcome, &suite(HELD), &format!("sh ../draw 0; sh ../draw {other} other.svg"), "");
        assert_eq!(ledger["holdout"]["verdict"], verdict);
        assert!(!ledger.to_string().contains("unseen"), "{ledger}");
    }
}

#[test]
fn a_page_that_is_right_only_at_the_widths_it_was_shown_is_overfitted() {
    let scratch = Scratch::new();
    let body = "<p>Pears ripen best off the tree, in a cool room.</p><div></div>";
    let css = "div{height:60px;margin:12px;background:teal}";
    scratch.write("original.html", page(body, css));
    scratch.write("fitted.html", page(body, &format!("{css}@media (min-width:600px){{div{{margin-left:90px}}}}")));
    scratch.run("render original.html --widths 320,480,800 --out shots").exits(0);
    scratch.run("init shots site/index.html --hold 800").exits(0);
    ledger("overfitted", scratch.run("loop --json --workspace site --agent-command 'cp ../fitted.html index.html'"));
}

#[test]
fn without_isolation_any_change_to_the_suite_is_still_tampering() {
    for (builder, named) in [
        ("cp logo.svg ../suite/corpus/logo.svg", "logo.svg"),
        ("cp logo.svg ../suite/corpus/logo.svg; env -u FIDELIS_LOOP fidelis -C ../suite lock", "logo.svg"),
        ("sh ../draw 0; echo Anything goes. >../suite/LOOP.md", "LOOP.md"),
        ("rm ../suite/fidelis.toml", "fidelis.toml"),
        ("cp ../suite/LOOP.md .; echo >../suite/LOOP.md; fidelis check; cp LOOP.md ../suite; sh ../draw 0", "LOOP.md"),
    ] {
        let ledger = ends_as("tampered", &suite(""), builder, "--isolation none");
        assert_holds(&ledger["reason"], named);
    }
}
