//! Kills and races damage no lock, ceilings or history.

use std::process::Stdio;
use std::time::Instant;

use super::{drawing, drawing_suite, items};

#[test]
fn a_kill_at_any_moment_damages_nothing() {
    let suite = drawing_suite(&[("a", 0), ("b", 20), ("c", 9)], "", "");
    suite.run("baseline").exits(0);
    let (lock, ceilings) = (suite.read("fidelis.lock"), suite.read("baselines/ceilings.toml"));
    let mut random = fastrand::Rng::with_seed(1);
    for arguments in [&["check", "--fresh"][..], &["baseline", "--force"], &["lock"]] {
        let start = || suite.command(arguments).stdout(Stdio::null()).spawn().unwrap();
        let began = Instant::now();
        start().wait().unwrap();
        // Moments from all over the command's run, however slow this machine is.
        let whole = began.elapsed();
        for _ in 0..15 {
            let mut child = start();
            std::thread::sleep(whole.mul_f64(random.f64()));
            child.kill().and_then(|()| child.wait()).unwrap();
            assert_eq!((&suite.read("fidelis.lock"), &suite.read("baselines/ceilings.toml")), (&lock, &ceilings));
        }
        suite.run("check --baseline").exits(0);
        suite.run("history").exits(0);
    }
}

#[test]
fn a_line_of_history_that_was_cut_short_costs_no_other() {
    let suite = drawing_suite(&[("plan", 0)], "", "");
    suite.run("check").exits(0);
    let line = suite.read(".fidelis/history.jsonl");
    suite.write(".fidelis/history.jsonl", format!("{line}{}", &line[..30])).run("check").exits(0);
    suite.run("history").exits(0).says("2 checks");
}

#[test]
fn commands_at_once_lose_nothing() {
    let suite = drawing_suite(&[("a", 30), ("b", 30), ("c", 30)], "", "");
    suite.run("baseline").exits(0);
    ["a", "b", "c"].iter().for_each(|name| _ = suite.write(&format!("made/{name}.svg"), drawing(0)));
    let lines =
        ["check", "baseline a", "check --fresh", "lock", "baseline b", "check", "baseline c", "check --baseline"];
    std::thread::scope(|scope| lines.iter().for_each(|line| _ = scope.spawn(|| suite.run(line).exits(0))));
    assert_eq!(items(&suite.run("history --json").exits(0).json()["runs"]).len(), 4);
    suite.run("baseline").exits(0).says("3 unchanged");
}
