//! The manual is true: its commands run, and its links lead somewhere.
//!
//! Every `sh` block of a page runs in one shell, in a folder with a copy of what the pages use. A command that is
//! followed by `|| true` may fail, but must measure.

use std::fs;

use crate::support::{Ran, Scratch, project, table};

fn pages() -> Vec<String> {
    let docs =
        fs::read_dir(project("docs")).unwrap().map(|page| format!("docs/{}", page.unwrap().file_name().display()));
    docs.filter(|page| page.ends_with(".md")).chain(["README.md".into()]).collect()
}

fn commands(page: &str) -> String {
    let text = fs::read_to_string(project(page)).unwrap();
    text.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap()).collect()
}

fn runs(page: &str) {
    let scratch = Scratch::new();
    scratch.copy("examples", "examples").copy("corpus", "corpus");
    let script = commands(page).replace("|| true", "|| [ $? = 1 ]");
    assert!(script.contains("fidelis "), "{page} shows no command");
    Ran::of(scratch.program("bash").args(["-euxc", &script])).exits(0);
}

table! { runs;
    readme: "README.md";
    agent_loop: "docs/agent-loop.md";
    apps: "docs/apps.md";
    ci: "docs/ci.md";
    css_gate: "docs/css-gate.md";
    distance: "docs/distance.md";
    findings: "docs/findings.md";
    holdout: "docs/holdout.md";
    importers: "docs/importers.md";
    migration: "docs/migration.md";
    reading: "docs/reading.md";
    reference: "docs/reference.md";
    rendering: "docs/rendering.md";
    repair: "docs/repair.md";
    report: "docs/report.md";
    suites: "docs/suites.md";
}

#[test]
fn every_page_with_commands_is_run() {
    for page in pages().iter().filter(|page| !commands(page).is_empty()) {
        assert!(include_str!("manual.rs").contains(&format!(": {page:?};")), "{page} is not in the table");
    }
}

#[test]
fn every_link_leads_to_a_file_and_the_readme_lists_every_page() {
    let readme = fs::read_to_string(project("README.md")).unwrap();
    for page in pages() {
        assert!(page == "README.md" || readme.contains(&format!("({page})")), "the README lacks {page}");
        for link in fs::read_to_string(project(&page)).unwrap().split("](").skip(1) {
            let target = link.split([')', '#']).next().unwrap();
            assert!(
                target.contains("://") || project(&page).parent().unwrap().join(target).exists(),
                "{page}: {target}"
            );
        }
    }
}

#[test]
fn the_reference_names_every_command_and_every_flag_of_compare() {
    let (scratch, reference) = (Scratch::new(), fs::read_to_string(project("docs/reference.md")).unwrap());
    let help = scratch.run("--help").exits(0).stdout;
    let commands = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands = commands
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !matches!(*name, "" | "help"));
    let flags = scratch.run("compare --help").exits(0).stdout;
    for name in commands.chain(flags.split([' ', '\n']).filter(|word| word.starts_with("--"))) {
        assert!(
            reference.contains(&format!("`{}", name.trim_end_matches([']', ',']))),
            "docs/reference.md lacks {name}"
        );
    }
}
