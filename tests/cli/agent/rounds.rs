//! What a builder is given in a round.

use serde_json::json;

use super::{assert_holds, each, ends_as, ledger, steps, suite};

#[test]
fn the_prompt_has_the_task_the_findings_and_their_pictures() {
    let scratch = suite("");
    let keep = "cat >../prompt-$FIDELIS_ROUND; cp $(echo \"$FIDELIS_PICTURES\" | head -1) ../picture-$FIDELIS_ROUND";
    ends_as("converged", &scratch, &format!("{keep}; {}", steps("12 0")), "--task 'Keep {{ it }} $HOME small.'");
    for part in ["Draw the logo.", "Keep {{ it }} $HOME small.", "Round 2 of at most 10", "12px", "FAIL", "cause-1.png"]
    {
        assert_holds(&scratch.read("prompt-2").into(), part);
    }
    let pictures =
        ["picture-1", "picture-2"].map(|name| image::load_from_memory(&std::fs::read(scratch.path(name)).unwrap()));
    assert_ne!(pictures[0].as_ref().unwrap(), pictures[1].as_ref().unwrap());
}

#[test]
fn a_builder_that_names_its_conversation_gets_it_back_and_only_the_news() {
    let scratch = suite("");
    let builder = "cat >../prompt; echo \"[$FIDELIS_SESSION]\" >>../sessions; echo '{\"session\": \"s1\"}'";
    ends_as("converged", &scratch, &format!("{builder}; {}", steps("12 0")), "");
    assert_eq!(scratch.read("sessions"), "[]\n[s1]\n");
    assert!(scratch.read("prompt").starts_with("## Round 2"), "{}", scratch.read("prompt"));
}

#[test]
fn gemini_gets_readable_copies_of_the_pictures_outside_the_ignored_folder() {
    let scratch = suite("[loop]\nagent = 'gemini'\nagents.gemini.command = ['sh ../gemini', '{folder}']\n");
    let read_picture = r#"sed -n 's/.*with read_file: //p' | head -1 >path; cp "$(cat path)" seen.png"#;
    scratch.write("gemini", format!("printf '%s\\n' \"$@\" >folders; {read_picture}; sh ../draw 0"));
    scratch.write("my temp (1)/.keep", "");
    let mut command = scratch.command(&["-C", "suite", "loop", "--json", "--workspace", "site"]);
    ledger("converged", crate::support::Ran::of(command.env("TMPDIR", scratch.path("my temp (1)"))));
    assert!(image::open(scratch.path("site/seen.png")).is_ok());
    let path = std::path::PathBuf::from(scratch.read("site/path").trim_end());
    assert!(path.starts_with(scratch.path("my temp (1)")) && !path.exists(), "{path:?}");
    assert!(scratch.read("site/folders").lines().any(|folder| Some(folder.as_ref()) == path.parent()));
}

#[test]
fn a_conversation_that_cannot_be_resumed_is_begun_anew() {
    let builder =
        "[ -z \"$FIDELIS_SESSION\" ] || exit 1; echo '{\"session\": \"s1\"}'; grep -q 'Draw the logo' || exit 3";
    let ledger = ends_as("converged", &suite(""), &format!("{builder}; {}", steps("12 12 0")), "");
    assert_eq!(each(&ledger["rounds"], "/failure"), json!([null, "exited with code 1", null]));
}

#[test]
fn the_builder_runs_the_check_as_often_as_it_likes_from_any_folder() {
    let scratch = suite("");
    let builder = "fidelis check >../first; echo $? >../codes; sh ../draw 0; cd /; \
        fidelis check logo --json >$FIDELIS_WORKSPACE/second; echo $? >>$FIDELIS_WORKSPACE/../codes; \
        fidelis -C $FIDELIS_SUITE check lgo 2>$FIDELIS_WORKSPACE/third; echo $? >>$FIDELIS_WORKSPACE/../codes";
    let ledger = ends_as("converged", &scratch, builder, "");
    assert_eq!(scratch.read("codes"), "1\n0\n2\n");
    assert_holds(&scratch.read("first").into(), "FAIL");
    assert_holds(&scratch.read("site/second").into(), "\"verdict\": \"pass\"");
    assert_holds(&scratch.read("site/third").into(), "logo");
    assert_eq!(ledger["rounds"][0]["checks"], 4);
    assert!(!scratch.path("site/.fidelis-loop").exists());
}

#[test]
fn a_page_is_checked_for_a_builder_that_has_no_browser_and_no_network() {
    let scratch = crate::support::Scratch::new();
    let page = |css| crate::support::page("<p>Quinces keep until spring.</p>", css);
    scratch.write("original.html", page("")).write("site/index.html", page("p{margin-left:30px}"));
    scratch.run("init original.html site/index.html --widths 320").exits(0);
    let sandbox = "bwrap --unshare-all --ro-bind / / --bind $PWD $PWD --dev /dev env FIDELIS_BROWSER=/bin/false";
    let builder =
        format!("{sandbox} fidelis check >seen; ls -R $FIDELIS_MATERIALS >materials; sed -i s/30px/0/ index.html");
    let mut command = scratch.command(&["loop", "--json", "--workspace", "site", "--agent-command", &builder]);
    ledger("converged", crate::support::Ran::of(&mut command));
    assert_holds(&scratch.read("site/seen").into(), "30px");
    assert_holds(&scratch.read("site/materials").into(), "320.png");
}

#[test]
fn a_check_that_no_loop_serves_any_more_says_so() {
    let scratch = suite("");
    let mut command = scratch.command(&["check"]);
    for (name, path) in [("FIDELIS_LOOP", "gone"), ("FIDELIS_SUITE", "suite"), ("FIDELIS_WORKSPACE", "site")] {
        command.env(name, scratch.path(path));
    }
    crate::support::Ran::of(&mut command).exits(2).says("unset FIDELIS_LOOP");
}

#[test]
fn a_turn_that_hangs_is_ended_and_its_work_is_checked() {
    let ledger = ends_as("exhausted", &suite(""), "sleep 600", "--round-time 0.2 --max-rounds 2");
    assert_holds(&ledger["rounds"][1]["failure"], "time limit");
    assert_eq!(ledger["rounds"][1]["verdict"], "fail");
}

#[test]
fn the_workspace_and_the_candidate_need_not_exist() {
    let scratch = suite("");
    std::fs::remove_dir_all(scratch.path("site")).unwrap();
    assert_eq!(ends_as("converged", &scratch, "sh ../draw 0", "")["start"]["score"], json!(null));
}

#[test]
fn what_an_agent_says_reaches_the_terminal_as_text() {
    let ran = suite("").run(r#"-C suite loop --workspace site --agent-command 'printf "a\033[2Jb" >DISPUTE.md'"#);
    ran.exits(1).says("FAIL: disputed").says("a\\u{1b}[2Jb").omits("\x1b");
}

#[test]
fn with_fix_the_search_does_the_numbers_after_the_builder() {
    let scratch = super::page_suite();
    let ran = scratch.run("loop --workspace site --agent-command true --fix --max-rounds 1 --json");
    super::ledger("converged", ran.says("`fidelis fix` edited the CSS"));
    assert_eq!(scratch.read("site/index.html"), scratch.read("original.html"));
}
