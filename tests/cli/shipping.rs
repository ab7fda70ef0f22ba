//! What comes with the program: completions, man pages, schemas, the release archive and the GitHub Action.

use serde_json::{Value, json};

use crate::support::{PROGRAM, Ran, Scratch, project};

/// A suite of one drawing that has a fault, with its ceiling.
fn suite() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("corpus/diagram", "files").run("-C suite init files/reference.svg files/candidate.svg").exits(0);
    scratch.run("-C suite baseline").exits(0);
    scratch
}

/// What `document` breaks of a schema.
fn breaches(scratch: &Scratch, format: &str, document: &Value) -> Vec<String> {
    let schema = scratch.run(&format!("schema {format}")).exits(0).json();
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("urn:schema", schema).unwrap();
    let index = compiler.compile("urn:schema", &mut schemas).unwrap();
    schemas.validate(document, index).err().iter().map(|breach| format!("{breach:#}")).collect()
}

#[test]
fn results_follow_their_schemas() {
    let scratch = suite();
    for (format, line) in [
        ("compare", "compare files/reference.svg files/candidate.svg"),
        ("compare", "compare absent.png absent.png"),
        ("check", "-C suite check"),
        ("check", "-C suite selftest"),
        ("check", "-C nowhere check"),
        ("loop", "-C suite loop --workspace files --agent-command true --max-rounds 1"),
    ] {
        let mut document = scratch.run(&format!("{line} --json")).json();
        assert_eq!(breaches(&scratch, format, &document), [""; 0], "{line}");
        document["version"] = "one".into();
        assert_eq!(breaches(&scratch, format, &document).len(), 1);
    }
}

#[test]
fn settings_follow_their_schema() {
    let scratch = suite();
    let manual = ["suites", "agent-loop", "holdout", "importers"]
        .map(|page| std::fs::read_to_string(project(&format!("docs/{page}.md"))).unwrap());
    let shown =
        manual.iter().flat_map(|page| page.split("```toml\n").skip(1)).map(|block| block.split("```").next().unwrap());
    for text in shown.chain([scratch.read("suite/fidelis.toml").as_str(), include_str!("../../fidelis.toml")]) {
        assert_eq!(breaches(&scratch, "settings", &toml::from_str(text).unwrap()), [""; 0], "{text}");
    }
    for wrong in [json!({"threshold": "low"}), json!({"case": [{}]}), json!({"loop": {"max_rounds": "many"}})] {
        assert_eq!(breaches(&scratch, "settings", &wrong).len(), 1, "{wrong}");
    }
}

#[test]
fn bash_completes_commands_and_flags() {
    let script = "source <(fidelis completions bash); COMP_WORDS=(fidelis check --ba); COMP_CWORD=2; \
                  _fidelis fidelis --ba check; echo \"${COMPREPLY[@]}\"";
    assert_eq!(Ran::of(Scratch::new().program("bash").args(["-c", script])).exits(0).stdout, "--baseline\n");
}

#[test]
fn every_command_shows_an_example_in_its_help() {
    let scratch = Scratch::new();
    for page in scratch.run("man --out man").exits(0).stdout.lines() {
        let command = page.trim_start_matches("man/fidelis").trim_end_matches(".1").replace('-', " ");
        scratch.run(&format!("{command} --help")).exits(0).says("Example");
    }
}

#[test]
fn the_release_archive_holds_the_program_and_its_man_pages() {
    let scratch = Scratch::new();
    Ran::of(scratch.program(project("scripts/archive").to_str().unwrap()).args([PROGRAM, "dist"])).exits(0);
    let unpack =
        "cd dist && shasum -c *.sha256 && tar -xzf *.tar.gz && cd */ && ./fidelis --version && cat man/fidelis-check.1";
    Ran::of(scratch.program("sh").args(["-c", unpack])).exits(0).says(env!("CARGO_PKG_VERSION")).says("\\-\\-baseline");
}

/// Runs one of the Action's scripts as a runner would.
fn step(scratch: &Scratch, script: &str, inputs: &[(&str, &str)]) -> Ran {
    let mut command = scratch.program(project("action").join(script).to_str().unwrap());
    for (variable, name) in [("GITHUB_OUTPUT", "output"), ("GITHUB_STEP_SUMMARY", "summary"), ("GITHUB_PATH", "path")] {
        command.env(variable, scratch.write(name, "").path(name));
    }
    Ran::of(command.env("RUNNER_TEMP", scratch.path("")).envs(inputs.iter().copied()))
}

#[test]
fn the_action_passes_fails_and_explains_an_error() {
    let scratch = suite();
    step(&scratch, "check", &[("INPUT_SUITE", "suite"), ("INPUT_ARGUMENTS", "--jobs 1 *")]).exits(0);
    let output = scratch.read("output");
    let folder = output.strip_prefix("verdict=pass\nreport=").unwrap().trim_end();
    assert!(scratch.read(&format!("{folder}/report.html")).contains("<html"));
    assert!(scratch.read("summary").to_lowercase().contains("pass"));

    scratch.copy("corpus/badge/candidate.svg", "files/candidate.svg");
    step(&scratch, "check", &[("INPUT_SUITE", "suite")]).exits(1).says("::stop-commands::");
    assert!(scratch.read("output").starts_with("verdict=fail\n"));

    step(&scratch, "check", &[("INPUT_SUITE", "no suite")]).exits(2);
    assert!(scratch.read("output").starts_with("verdict=error\n") && scratch.read("summary").contains("fidelis.toml"));
}

#[test]
fn the_action_saves_its_build_before_a_check_can_fail_the_job() {
    let action = include_str!("../../action.yml");
    let places =
        ["cache/restore@", "action/install", "cache/save@", "action/check"].map(|step| action.find(step).unwrap());
    assert!(places.is_sorted());
}

#[test]
fn the_action_uses_a_cached_build() {
    let scratch = Scratch::new();
    step(&scratch, "identify", &[]).exits(0);
    assert_eq!(scratch.read("output").trim_end().strip_prefix("digest=").map(str::len), Some(16));
    std::fs::create_dir_all(scratch.path("fidelis/bin")).unwrap();
    std::os::unix::fs::symlink(PROGRAM, scratch.path("fidelis/bin/fidelis")).unwrap();
    step(&scratch, "install", &[]).exits(0).omits("Compiling");
    assert!(scratch.read("path").ends_with("fidelis/bin\n"));
}
