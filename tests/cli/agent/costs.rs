//! The ledger's tokens and costs, and loops side by side.

use serde_json::json;

use super::{assert_holds, each, ends_as, ledger, steps, suite};

const USAGE: &str = r#"echo '{"cost": 9, "usage": {"input_tokens": 3000000, "cached_input_tokens": 2000000, "output_tokens": 500000}}'"#;

#[test]
fn each_round_is_priced_by_its_model_before_the_agents_own_figure() {
    let scratch = suite("[loop.prices]\nsmall = { input = 1, cached = 0.25, output = 2 }\n");
    let builder = format!("{USAGE}; {}", steps("80 80 0"));
    let flags = "--model small --escalate unpriced --escalate large --price large=2,4 --stall-rounds 1";
    let ledger = ends_as("converged", &scratch, &builder, flags);
    assert_eq!(each(&ledger["rounds"], "/cost"), json!([2.5, 9.0, 8.0]));
    assert_eq!(ledger["total"]["cost"], 19.5);
    assert_eq!(ledger["total"]["tokens"], json!({ "input": 9_000_000, "cached": 6_000_000, "output": 1_500_000 }));
}

#[test]
fn what_an_agent_does_not_report_is_not_made_up() {
    let ledger = ends_as("converged", &suite(""), "sh ../draw 0", "--price 1,1");
    assert_eq!((&ledger["total"]["tokens"], &ledger["total"]["cost"]), (&json!(null), &json!(null)));
}

#[test]
fn a_preset_of_the_users_own_is_run_and_read_as_its_data_says() {
    let scratch = suite(
        "[loop]\nworkspace = '../site'\nagent = 'mine'\nmodel = 'a b'\n\
         [loop.agents.mine]\ncommand = ['sh ../mine', '--model {model}', '--again {session}']\ncumulative = ['tokens']\n\
         events = [{ when = { '/is' = 'end' }, session = '/id', input = ['/read/*'] }]\n",
    );
    let report = r#"echo "{\"is\": \"end\", \"id\": \"t7\", \"read\": [${FIDELIS_ROUND}00, 5]}""#;
    scratch.write("mine", format!("printf '<%s>' \"$@\" >../words; {report}; {}", steps("9 0")));
    let ledger = ledger("converged", scratch.run("-C suite loop --json"));
    assert_eq!(scratch.read("words"), "<--model><a b><--again><t7>");
    assert_eq!(each(&ledger["rounds"], "/tokens/input"), json!([105, 100]));
}

#[test]
fn of_running_totals_the_last_counts_and_zeros_after_a_crash_do_not() {
    let scratch = suite("[loop]\nworkspace = '../site'\nagent = 'claude'\nagents.claude.command = ['sh ../claude']\n");
    let result = r#"result() {
        echo "{\"type\": \"result\", \"total_cost_usd\": $1, \"modelUsage\": {\"m\": {\"inputTokens\": $(($1 * 100))}}}"
    }"#;
    let rounds = "case $FIDELIS_ROUND in 1) result 1; result 3;; 2) result 0;; 3) result 5;; esac";
    scratch.write("claude", format!("{result}\n{rounds}\n{}", steps("40 20 0")));
    let ledger = ledger("converged", scratch.run("-C suite loop --json"));
    assert_eq!(each(&ledger["rounds"], "/cost"), json!([3.0, null, 2.0]));
    assert_eq!(each(&ledger["rounds"], "/tokens/input"), json!([300, null, 200]));
}

#[test]
fn loops_are_set_side_by_side_with_the_cost_of_a_score() {
    let scratch = suite("");
    for (model, cost, offsets) in [("small", 0.25, "40 20 0"), ("large", 2.0, "0")] {
        let builder = format!("echo '{{\"cost\": {cost}}}'; {}", steps(offsets));
        ends_as("converged", &scratch, &builder, &format!("--model {model}"));
        scratch.run("-C suite loop --restore 0").exits(0);
    }
    let listed = scratch.run("-C suite loop --list --reach 1").exits(0);
    let lines: Vec<_> = listed.stdout.lines().map(|line| json!(line)).collect();
    for (line, part) in [(0, "small"), (1, "round 3"), (1, "cost 0.75"), (2, "large"), (3, "cost 2.00")] {
        assert_holds(&lines[line], part);
    }
    let page = scratch.read("suite/.fidelis/loops/report.html");
    assert!(["small", "large"].iter().all(|part| page.contains(part)));
    assert_eq!(each(&scratch.run("-C suite loop --list --json").json()["loops"], "/id"), json!([1, 2]));
}
