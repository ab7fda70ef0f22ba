//! Command gates.

use super::{column, drawing, drawing_suite};

#[test]
fn a_command_is_judged_by_its_exit_code_its_number_and_its_time() {
    for (table, code, words) in [
        ("command = 'test -f corpus/plan.svg'", 0, "PASS"),
        ("command = 'echo 2 tests failed >&2; exit 3'", 1, "exited with code 3\n   2 tests failed"),
        ("command = ['echo', 'p90: 182.5 ms']\nmax = 200", 0, "PASS"),
        ("command = ['echo', 'p90: 212 ms']\nmax = 200", 1, "212 is above the limit of 200"),
        (
            "command = 'echo rate=0.97 of 500'\nmin = 0.99\npattern = 'rate=(\\S+)'",
            1,
            "0.97 is below the limit of 0.99",
        ),
        ("command = 'echo done'\nmax = 200", 1, "printed no number"),
        ("command = 'echo 1; exit 1'\nmax = 200", 1, "exited with code 1"),
        ("command = 'sleep 600'\ntimeout = 0.2", 1, "ran past its time limit"),
        ("command = ['no-such-program']", 2, "cannot run no-such-program"),
    ] {
        let suite = drawing_suite(&[("plan", 0)], &format!("[[gate]]\nname = 'load'\n{table}"), "");
        let ran = suite.run("check").exits(code).says(words);
        assert_eq!(ran.stdout.contains("failed gates: load"), code != 0);
    }
}

#[test]
fn a_cases_command_gets_its_candidate_and_is_never_remembered() {
    let gate = "[[case.gate]]\nname = 'small'\ncommand = 'echo $FIDELIS_CASE >> ran; wc -c < \"$FIDELIS_CANDIDATE\"'\nmax = 400";
    let suite = drawing_suite(&[("a", 0), ("b", 0)], "", gate);
    suite.write("made/b.svg", drawing(0) + &" ".repeat(400));
    for _ in 0..2 {
        let run = suite.run("check --json").exits(1).json();
        assert_eq!(column(&run["cases"], "verdict"), ["pass", "fail"]);
        assert_eq!(run["cases"][0]["gates"][1]["value"], drawing(0).len() as f64);
    }
    assert_eq!(suite.read("ran"), "a\nb\na\nb\n");
}
