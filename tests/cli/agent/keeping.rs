//! Nothing is lost: snapshots, restoring, interruption and resuming.

use std::fs::{self, File};
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::{assert_holds, drawing, each, ends_as, ledger, loop_command, steps, suite, wait_until};
use crate::support::{Ran, Scratch};

/// In round 2 it waits for `go`, with a child that holds a lock for as long as it lives.
const WAITER: &str = r#"echo '{"session": "s1", "cost": 1}'; echo "$FIDELIS_ROUND[$FIDELIS_SESSION]" >>../turns
if [ $FIDELIS_ROUND = 2 ] && [ ! -f ../go ]; then echo draft >half; flock ../alive sh -c 'touch ../waiting; sleep 600' & wait; fi
set -- 30 10 0; shift $((FIDELIS_ROUND - 1)); sh ../draw $1"#;

fn start_and_wait(scratch: &Scratch, flags: &str) -> Child {
    let child = loop_command(scratch, WAITER, flags).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| scratch.path("waiting").exists());
    child
}

/// Ends the loop by `signal`, and waits until the builder's processes are gone too.
fn stop(scratch: &Scratch, child: Child, signal: Signal) -> Ran {
    let alive = File::open(scratch.path("alive")).unwrap();
    assert!(alive.try_lock().is_err());
    kill_process(Pid::from_child(&child), signal).unwrap();
    let ran = child.wait_with_output().unwrap().into();
    wait_until(|| alive.try_lock().is_ok());
    scratch.write("go", "");
    ran
}

#[test]
fn any_round_comes_back_and_git_notices_nothing() {
    let scratch = suite("");
    let git = |line: &str| Ran::of(scratch.program("sh").args(["-c", &format!("cd site && {line}")])).exits(0).stdout;
    git("git init -q && git add . && git -c user.name=t -c user.email=t@example.org commit -qm t");
    git("echo staged >staged && git add staged");
    let state = || git("find .git -type f -exec cksum {} + | sort");
    let before = state();
    let builder = format!("touch made-$FIDELIS_ROUND; {}", steps("40 10 60"));
    assert_eq!(ends_as("exhausted", &scratch, &builder, "--max-rounds 3")["best"], 2);

    scratch.write("site/mine", "by hand");
    scratch.run("-C suite loop --restore").exits(0).says("--restore saved-1");
    assert_eq!(scratch.read("site/logo.svg").trim(), drawing("10"));
    assert_eq!(["made-2", "made-3", "mine"].map(|name| scratch.path("site").join(name).exists()), [true, false, false]);
    scratch.run("-C suite loop --restore 0").exits(0);
    assert_eq!(scratch.read("site/logo.svg"), drawing("80"));
    scratch.run("-C suite loop --id 1 --restore saved-1").exits(0);
    assert_eq!(scratch.read("site/mine"), "by hand");
    scratch.run("-C suite loop --restore 9").exits(2).says("0 to 3");
    assert_eq!(state(), before);
}

#[test]
fn a_killed_loop_takes_its_builder_along_and_the_same_command_resumes_it() {
    for flags in ["", "--isolation none"] {
        let scratch = suite("");
        stop(&scratch, start_and_wait(&scratch, flags), Signal::KILL);
        let ledger = ends_as("converged", &scratch, WAITER, flags);
        assert_eq!((&ledger["id"], each(&ledger["rounds"], "/round")), (&json!(1), json!([1, 2, 3])));
        assert_eq!(scratch.read("turns"), "1[]\n2[s1]\n2[s1]\n3[s1]\n");
    }
}

#[test]
fn an_interrupted_loop_says_so_and_keeps_what_the_round_had_cost() {
    for signal in [Signal::INT, Signal::TERM] {
        let scratch = suite("");
        let stopped = ledger("interrupted", stop(&scratch, start_and_wait(&scratch, ""), signal));
        assert_eq!((&stopped["total"]["cost"], scratch.read("site/half")), (&json!(2.0), "draft\n".into()));
        let resumed = ledger("converged", scratch.run("-C suite loop --resume --json"));
        assert_eq!(each(&resumed["rounds"], "/cost"), json!([1.0, 2.0, 1.0]));
    }
}

#[test]
fn one_loop_runs_in_a_suite_at_a_time_and_none_resumes_on_another_suite() {
    let scratch = suite("");
    let child = start_and_wait(&scratch, "");
    for line in ["loop --workspace site --agent-command true", "loop --restore"] {
        scratch.run(&format!("-C suite {line}")).exits(2).says("a loop is running");
    }
    stop(&scratch, child, Signal::KILL);
    scratch.write("suite/corpus/logo.svg", drawing("30")).run("-C suite lock").exits(0);
    scratch.run("-C suite loop --resume").exits(2).says("--fresh");
    assert_eq!(ends_as("converged", &scratch, WAITER, "--fresh")["id"], 2);
}

#[test]
fn a_loop_that_ran_out_or_stalled_goes_on_under_new_settings() {
    let scratch = suite("");
    ends_as("exhausted", &scratch, &steps("40 40 40 0"), "--max-rounds 1 --stall-rounds 2");
    ledger("stalled", scratch.run("-C suite loop --resume --max-rounds 9 --json"));
    let done = ledger("converged", scratch.run("-C suite loop --resume --model large --json"));
    assert_eq!(each(&done["rounds"], "/model"), json!([null, null, null, "large"]));
    scratch.run("-C suite loop --resume").exits(2).says("ended as converged");
}

#[test]
fn a_loop_of_format_1_opens_and_a_newer_or_damaged_one_is_refused() {
    let scratch = suite("");
    let file = "suite/.fidelis/loops/1/ledger.json";
    scratch.copy("tests/formats/agent/loop-1", "suite/.fidelis/loops/1");
    scratch.edit(file, "/project/site", &scratch.path("site").display().to_string());
    scratch.run("-C suite loop --list").exits(0).says("exhausted").says("cost 0.50");
    scratch.run("-C suite loop --restore").exits(0);
    assert_eq!(fs::read_link(scratch.path("site/styles/link")).unwrap().to_str(), Some("a b.css"));
    assert_eq!(scratch.read("site/styles/link"), "p {}\n");

    scratch
        .edit(file, "\"version\": 1", "\"version\": 2")
        .run("-C suite loop --resume")
        .exits(2)
        .says("newer than this fidelis reads");
    assert_holds(&scratch.write(file, "{").run("-C suite loop --list --json").exits(2).json()["error"], "ledger.json");
    assert_eq!(ends_as("converged", &scratch, "sh ../draw 0", "")["id"], 2);
}
