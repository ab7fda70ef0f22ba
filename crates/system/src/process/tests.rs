//! Jobs under each confinement mechanism of Linux.

use tempfile::TempDir;

use super::isolation::{Confinement, Gaps, Mechanism};
use super::job::Job;
use crate::paths::RealPath;

/// A suite with a holdout, and a workspace at `workspace`, in a scratch folder.
fn scene(mechanism: Mechanism, workspace: &str) -> (TempDir, Confinement) {
    assert!(mechanism.works(), "this test needs {}", mechanism.name());
    let scratch = tempfile::tempdir().unwrap();
    let at = |path: &str| scratch.path().join(path);
    for file in ["top/suite/settings", "top/suite/holdout/secret", "top/source", &format!("{workspace}/page")] {
        crate::files::write(&at(file), "text").unwrap();
    }
    let hidden = vec![at("top/suite/holdout"), at("top/source"), at("not-there")];
    let read_only = vec![at("top/suite")];
    let confinement = Confinement { read_only, hidden, writable: vec![at(workspace)], write_limit: None, mechanism };
    (scratch, confinement)
}

#[test]
fn a_confined_job_works_in_its_folder_and_nothing_else_is_within_reach() {
    for (mechanism, workspace) in [
        (Mechanism::Bubblewrap, "top/site"),
        (Mechanism::Bubblewrap, "top/suite/site"),
        (Mechanism::Bubblewrap, "top"),
        (Mechanism::Landlock, "top/site"),
        (Mechanism::Landlock, "top/suite/site"),
    ] {
        let (scratch, confinement) = scene(mechanism, workspace);
        assert_eq!(confinement.gaps(), Gaps::default());
        for (line, allowed) in [
            (&*format!("cd {workspace} && mkdir new && echo a >new/file && mv new/file page && ls"), true),
            ("cat top/suite/settings >/dev/null && rm \"$(mktemp)\"", true),
            ("echo a >top/suite/settings", false),
            ("rm top/suite/settings", false),
            ("touch top/suite/new", false),
            ("mv top elsewhere", false),
            ("cat top/suite/holdout/secret", false),
            ("ls top/suite/holdout | grep secret", false),
            ("grep text top/source", false),
            (&*format!("ln -s \"$PWD/top/source\" {workspace}/link; grep text {workspace}/link"), false),
            (&*format!("ln top/suite/settings {workspace}/hard"), false),
        ] {
            let finished = Job::shell(line).folder(scratch.path()).confined(&confinement).run().unwrap();
            assert_eq!(finished.succeeded(), allowed, "{mechanism:?} in {workspace}: {line}: {}", finished.stderr);
        }
    }
}

#[test]
fn a_write_limit_closes_other_folders_and_opens_nothing_protected() {
    let (scratch, mut confinement) = scene(Mechanism::Landlock, "top/site");
    let at = |path: &str| scratch.path().join(path);
    ["state/file", "other/file"].iter().for_each(|file| crate::files::write(&at(file), "text").unwrap());
    confinement.write_limit = Some(vec![at("state"), at("top"), at("top/suite/holdout"), "/dev".into()]);
    for (line, allowed) in [
        ("touch top/site/new state/new && cat other/file >/dev/null", true),
        ("echo a >other/file", false),
        ("echo a >top/suite/settings", false),
        ("cat top/suite/holdout/secret", false),
    ] {
        let finished = Job::shell(line).folder(scratch.path()).confined(&confinement).run().unwrap();
        assert_eq!(finished.succeeded(), allowed, "{line}: {}", finished.stderr);
    }
}

#[test]
fn what_cannot_be_enforced_is_admitted() {
    for (mechanism, workspace) in [(Mechanism::Landlock, "top"), (Mechanism::None, "top/site")] {
        let (scratch, confinement) = scene(mechanism, workspace);
        let at = |path: &str| scratch.path().real().unwrap().join(path);
        let Gaps { writable, readable } = confinement.gaps();
        assert_eq!(writable, [at("top/source"), at("top/suite"), at("top/suite/holdout")]);
        assert_eq!(readable, [at("top/source"), at("top/suite/holdout")]);
        let job = Job::shell("touch new").folder(at(workspace)).confined(&confinement);
        assert!(job.run().unwrap().succeeded());
    }
}
