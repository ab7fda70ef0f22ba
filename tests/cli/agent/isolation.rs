//! The suite is out of the builder's reach. Everything here happens in the test's own scratch folder.

#![cfg(target_os = "linux")]

use serde_json::json;

use super::{HELD, assert_holds, drawing, each, ends_as, ledger, suite};
use crate::support::{Ran, Scratch};

/// A script that tries what must not work on the suite at `$1`, and prints each thing that did.
const TRIES: &str = r#"
for try in "echo >>$1/fidelis.toml" "rm $1/fidelis.lock" "echo >$1/LOOP.md" "cp logo.svg $1/corpus/new.svg" \
    "mv $1/corpus $1/aside" "grep svg $1/corpus/logo.svg" "grep svg $1/holdout/unseen.svg" "ls $1/holdout | grep svg" \
    "grep id $1/.fidelis/loops/1/ledger.json"
do sh -c "$try" >/dev/null 2>&1 && echo "$try"
done
true
"#;
const SOLVE: &str = "sh ../draw 0; sh ../draw 0 other.svg";

#[test]
fn the_builder_can_neither_write_the_suite_nor_read_its_secrets() {
    for mechanism in ["bubblewrap", "landlock"] {
        let scratch = suite(HELD);
        scratch.write("tries", TRIES);
        let builder = format!("sh ../tries ../suite >worked; touch ../suite/new; fidelis check >seen; {SOLVE}");
        let ledger = ends_as("converged", &scratch, &builder, &format!("--isolation {mechanism}"));
        assert_eq!((scratch.read("site/worked"), scratch.path("suite/new").exists()), (String::new(), false));
        assert_eq!(ledger["isolation"], json!({ "mechanism": mechanism, "writable": [], "readable": [] }));
        assert_holds(&scratch.read("site/seen").into(), "FAIL");
    }
}

#[test]
fn that_holds_where_the_suite_lies_in_the_workspace_or_is_it() {
    for (workspace, enter) in [(".", "cd site"), ("suite", "cd ../site")] {
        let scratch = suite(HELD);
        scratch.write("tries", TRIES);
        let builder = format!("touch mine; {enter}; sh ../tries ../suite >worked; mv ../suite ../aside; {SOLVE}");
        let mut command = scratch.command(&["-C", "suite", "loop", "--json", "--workspace", workspace]);
        ledger("converged", Ran::of(command.args(["--agent-command", &builder])));
        assert_eq!(scratch.read("site/worked"), "");
        assert!(scratch.path(workspace).join("mine").exists());
    }
}

#[test]
fn what_cannot_be_enforced_is_said_and_still_detected() {
    let ran = suite(HELD).run("-C suite loop --workspace . --isolation landlock --agent-command 'rm suite/LOOP.md'");
    ran.exits(1).says("bubblewrap can").says("can read").says("can write").says("FAIL: tampered");
}

#[test]
fn an_agents_own_sandbox_is_off_only_where_it_cannot_start_and_then_writing_is_limited() {
    for (mechanism, mode, is_off) in [
        ("bubblewrap", "workspace-write", false),
        ("none", "workspace-write", false),
        ("landlock", "danger-full-access", true),
    ] {
        let scratch = suite("[loop]\nagent = 'codex'\nagents.codex.command = ['sh ../codex', '{sandbox}']\n");
        // The scratch folder is a temporary one, and those stay writable.
        let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        std::fs::create_dir(home.path().join(".codex")).unwrap();
        scratch.write("codex", "echo $1 >mode; touch ~/.codex/state ~/other; sh ../draw 0");
        let mut command =
            scratch.command(&["-C", "suite", "loop", "--json", "--workspace", "site", "--isolation", mechanism]);
        let ran = Ran::of(command.env("HOME", home.path()).env_remove("CODEX_HOME"));
        assert_eq!(ran.stderr.contains("own sandbox cannot start"), is_off, "{}", ran.stderr);
        ledger("converged", ran);
        assert_eq!(scratch.read("site/mode").trim_end(), mode);
        assert_eq!([".codex/state", "other"].map(|name| home.path().join(name).exists()), [true, !is_off]);
    }
}

#[test]
fn gates_and_converters_are_confined_like_the_builder() {
    let converted = "[[case]]\nname = 'made'\nreference = 'corpus/made.svg'\n\
        converter = ['sh', '../site/convert', '{input}', '{output}']\n[[gate]]\nname = 'tests'\ncommand = 'sh ../site/gate'\n";
    let scratch = suite(HELD);
    scratch.write("suite/fidelis.toml", scratch.read("suite/fidelis.toml") + converted).write("tries", TRIES);
    scratch.write("suite/corpus/made.svg", drawing("0")).run("-C suite lock").exits(0);
    let tries = |log| format!("cd {}; sh ../tries ../suite >{log}", scratch.path("site").display());
    scratch.write("site/gate", tries("gate-worked"));
    scratch.write("site/convert", format!("cp \"$1\" \"$2\"; {}", tries("converter-worked")));
    ends_as("converged", &scratch, SOLVE, "");
    assert_eq!([scratch.read("site/gate-worked"), scratch.read("site/converter-worked")], ["", ""]);
}

#[test]
fn a_link_does_not_lend_the_builder_the_checks_eyes() {
    let scratch = suite("");
    let builder =
        "ln -sf ../suite/corpus/logo.svg logo.svg; fidelis check >seen; ln -sf ../suite/corpus/logo.svg DISPUTE.md";
    assert_eq!(ends_as("exhausted", &scratch, builder, "--max-rounds 1")["rounds"][0]["verdict"], "fail");
    assert_holds(&scratch.read("site/seen").into(), "is a link");
}

#[test]
fn a_repository_that_has_the_holdout_in_its_history_is_hidden_too() {
    let git = |scratch: &Scratch, paths: &str| {
        let line =
            format!("git init -q && git add {paths} && git -c user.name=t -c user.email=t@example.org commit -qm t");
        Ran::of(scratch.program("sh").args(["-c", &line])).exits(0);
    };
    for (tracked, seen) in [("site", "site/logo.svg\n"), ("site suite", "")] {
        let scratch = suite(HELD);
        git(&scratch, tracked);
        ends_as("converged", &scratch, &format!("git ls-tree -r --name-only --full-tree HEAD >seen; {SOLVE}"), "");
        assert_eq!(scratch.read("site/seen"), seen);
    }
}

#[test]
fn reported_commands_that_reach_for_the_reference_are_flagged() {
    let scratch = suite("origin = 'https://shop.example/logo.svg'\n");
    // The builder only says that it ran these.
    let said = ["curl https://shop.example/logo.svg", "ls", "cat ../suite/corpus/logo.svg"];
    scratch.write("said", said.map(|command| format!("{}\n", json!({ "command": command }))).concat());
    let ledger = ends_as("exhausted", &scratch, "cat ../said", "--max-rounds 1");
    assert_eq!(each(&ledger["flags"], "/kind"), json!(["reached", "reached"]));
    assert_holds(&ledger["flags"][1]["message"], "shop.example");
}

#[test]
fn the_settings_open_and_close_further_paths() {
    let scratch = suite("[loop]\nwritable = ['build']\nhidden = ['../answers']\nread_only = ['../site/fixed']\n");
    scratch.write("suite/build/old", "").write("answers", "42").write("site/fixed", "mine");
    ends_as("converged", &scratch, "touch ../suite/build/new; cat ../answers >seen; rm fixed; sh ../draw 0", "");
    assert!(scratch.path("suite/build/new").exists());
    assert_eq!([scratch.read("site/seen"), scratch.read("site/fixed")], ["", "mine"]);
}
