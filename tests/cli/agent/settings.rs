//! A loop that is called wrongly says what to change before anything is spent.

use super::suite;

#[test]
fn wrong_calls_are_refused_with_what_to_do() {
    let scratch = suite("[loop.agents.absent]\ncommand = ['no-such-agent']\n[loop.agents.mute]\ncommand = ['true']\n");
    for (flags, message) in [
        ("--agent-command true", "--workspace"),
        ("--workspace site", "--agent or --agent-command"),
        ("--workspace site --agent codx", "codex"),
        ("--workspace site --agent absent", "no-such-agent is not on PATH"),
        ("--workspace site --agent mute --agent-command true", "cannot be used with"),
        ("--workspace site --agent mute --max-cost 5", "--price"),
        ("--workspace site --agent mute --max-rounds 0", "1 or more"),
        ("--workspace site --agent mute --max-time soon", "45m"),
        ("--workspace site --agent mute --price nan,1", "not a valid amount"),
        ("--workspace site --agent mute --reviewer codx", "codex"),
        ("--workspace suite/corpus --agent mute", "part of the check"),
        ("--workspace draw --agent mute", "draw"),
        ("--resume", "no loop yet"),
        ("--workspace site --agent-command ./no-such-script", "no-such-script"),
    ] {
        let ran = scratch.run(&format!("-C suite loop --json {flags}")).exits(2).says(message);
        assert_eq!(ran.json()["verdict"], "error", "{flags}");
    }
}

#[test]
fn a_mistake_in_the_loop_table_gets_its_line_and_a_suggestion() {
    let ran = suite("[loop]\nmax_round = 3\n").run("-C suite loop --workspace site --agent-command true");
    ran.exits(2).says("fidelis.toml:6").says("max_rounds");
}

#[test]
fn a_suite_that_has_changed_starts_no_builder() {
    let scratch = suite("");
    scratch.write("suite/corpus/logo.svg", super::drawing("80"));
    scratch.run("-C suite loop --workspace site --agent-command 'touch ran'").exits(2).says("logo.svg");
    assert!(!scratch.path("site/ran").exists());
}

#[test]
fn the_exports_provider_follows_its_harness() {
    let scratch = suite("");
    for (flags, provider) in
        [("", "openai"), ("--harness claude", "anthropic"), ("--harness claude --provider bedrock", "bedrock")]
    {
        scratch.run(&format!("-C suite export zeroshot --out out {flags}")).exits(0);
        assert_eq!(scratch.read("out/runtime.json").parse::<serde_json::Value>().unwrap()["provider"], provider);
    }
    scratch.run("-C suite export zeroshot --harness other").exits(2).says("add --provider");
}

#[test]
fn the_export_has_the_task_the_bound_and_an_agent_for_every_node() {
    let scratch = suite("[loop]\nmodel = 'small'\nmax_rounds = 6\n");
    let paths = scratch.run("-C suite export zeroshot --task Quickly. --json").exits(0).json();
    let read = |name: &str| scratch.read(paths[name].as_str().unwrap()).parse::<serde_json::Value>().unwrap();
    let rounds = &read("graph")["root"]["children"][0];
    assert_eq!(rounds["maxIterations"], 6);
    let verifiers = &rounds["body"]["children"][1]["branches"];
    super::assert_holds(&verifiers[0]["instructions"], "suite check`");
    for node in [&rounds["body"]["children"][0], &verifiers[0], &verifiers[1]] {
        assert_eq!(read("runtime")["nodes"][node["name"].as_str().unwrap()]["model"], "small");
    }
    ["Draw the logo.", "Quickly."].iter().for_each(|part| super::assert_holds(&read("input")["task"], part));
}
