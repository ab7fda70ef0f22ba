//! What the lock, the loop's checksums and the access policy cover, on suites that are never drawn.

use super::{AccessPolicy, SuiteChecksums, locked_files};
use crate::suite::testing::SuiteFolder;

const SETTINGS: &str = "
    fonts = ['fonts']
    protect = ['tests/**']
    [[case]]
    name = 'home'
    reference = 'corpus/home.svg'
    candidate = 'tests/home.svg'
    [[case]]
    reference = 'holdout/own/old.svg'
    candidate = 'holdout/own/made/new.svg'
    [[case]]
    reference = 'holdout/shared/first.svg'
    candidate = 'holdout/shared/second.svg'
    [[fixture]]
    candidate = 'fixtures/bad.svg'
    expect = 'fail'";

const FILES: [&str; 8] = [
    "corpus/home.svg",
    "fixtures/bad.svg",
    "fonts/brand.ttf",
    "holdout/own/old.svg",
    "holdout/shared/first.svg",
    "tests/home.svg",
    "tests/run.sh",
    "baselines/ceilings.toml",
];

fn matches_lock(folder: &SuiteFolder) -> bool {
    let suite = folder.open();
    locked_files::verify(&suite, &locked_files::current(&suite)).is_ok()
}

#[test]
fn the_lock_covers_what_decides_a_verdict_and_no_candidate() {
    for (file, is_locked) in [
        ("corpus/home.svg", true),
        ("fixtures/bad.svg", true),
        ("fonts/brand.ttf", true),
        ("fonts/added.ttf", true),
        ("tests/run.sh", true),
        ("holdout/own/old.svg", true),
        ("holdout/notes.txt", true),
        ("holdout/shared/style.css", true),
        ("tests/home.svg", false),
        ("holdout/own/made/new.svg", false),
        ("holdout/own/made/style.css", false),
        ("holdout/shared/second.svg", false),
        ("notes.txt", false),
    ] {
        let folder = SuiteFolder::locked(SETTINGS, &FILES);
        folder.write(file, "changed");
        assert_eq!(matches_lock(&folder), !is_locked, "{file}");
    }
}

#[test]
fn a_candidate_folder_does_not_unlock_the_reference_within_it() {
    let folder = SuiteFolder::locked("[[case]]\nreference = 'site/old.svg'\ncandidate = 'site'", &["site/old.svg"]);
    folder.write("site/old.svg", "changed");
    assert!(!matches_lock(&folder));
}

#[test]
fn only_the_line_ends_of_text_may_change() {
    for (before, after, is_same) in [("a\nb", "a\r\nb", true), ("ab", "a\rb", false), ("\0\n", "\0\r\n", false)] {
        let folder = SuiteFolder::locked(SETTINGS, &FILES);
        folder.write("tests/run.sh", before);
        folder.lock();
        folder.write("tests/run.sh", after);
        assert_eq!(matches_lock(&folder), is_same, "{after:?}");
    }
}

#[test]
fn a_loop_notices_a_change_even_if_it_was_locked_again() {
    for file in ["corpus/home.svg", "LOOP.md", "baselines/ceilings.toml"] {
        let folder = SuiteFolder::locked(SETTINGS, &FILES);
        let checksums = SuiteChecksums::take(&folder.open()).unwrap();
        assert_eq!(checksums.changes(), [""; 0]);
        folder.write(file, "changed");
        folder.lock();
        assert!(checksums.changes().iter().any(|change| change.starts_with(file)), "{file}");
    }
}

#[test]
fn a_builder_may_write_its_candidate_and_may_not_read_the_answer() {
    let folder = SuiteFolder::locked(SETTINGS, &FILES);
    let policy = AccessPolicy::of(&folder.open());
    for (file, may_read, may_write) in [
        ("tests/home.svg", true, true),
        ("tests/run.sh", true, false),
        ("fidelis.toml", true, false),
        ("baselines/ceilings.toml", true, false),
        ("corpus/home.svg", false, false),
        ("fixtures/bad.svg", false, false),
        ("holdout/own/old.svg", false, false),
    ] {
        let allowed = [&policy.secret, &policy.protected]
            .map(|restricted| !restricted.iter().any(|path| folder.path(file).starts_with(path)));
        assert_eq!(allowed, [may_read, may_write], "{file}");
    }
}

#[test]
fn a_broken_lock_names_a_few_files_and_none_that_is_held_back() {
    let folder = SuiteFolder::locked(SETTINGS, &FILES);
    folder.write("holdout/own/old.svg", "changed");
    (10..30).for_each(|number| folder.write(&format!("tests/{number}.sh"), ""));
    let error = SuiteChecksums::take(&folder.open()).unwrap_err().to_string();
    assert!(
        error.contains("holdout/ changed, tests/10.sh is new") && error.contains("16.sh is new, and 13 more"),
        "{error}"
    );
}

#[test]
fn the_lock_covers_the_settings_and_what_a_reference_loads() {
    for (file, content) in [("fidelis.toml", &*format!("threshold = 50\n{SETTINGS}")), ("logo.png", "changed")] {
        let folder = SuiteFolder::locked(SETTINGS, &FILES);
        folder.write("logo.png", "logo");
        folder.lock_with(&["logo.png"]);
        assert!(matches_lock(&folder));
        folder.write(file, content);
        assert!(!matches_lock(&folder), "{file}");
    }
}

#[test]
fn a_loop_notices_settings_that_no_longer_open() {
    let folder = SuiteFolder::locked(SETTINGS, &FILES);
    let checksums = SuiteChecksums::take(&folder.open()).unwrap();
    folder.write("fidelis.toml", "[[case");
    assert!(checksums.changes()[0].starts_with("the suite no longer opens"));
}

#[test]
fn a_folder_that_holds_a_candidate_stays_writable() {
    let settings = "[[case]]\nreference = 'corpus/old.svg'\ncandidate = 'corpus/new.svg'";
    let folder = SuiteFolder::locked(settings, &["corpus/old.svg"]);
    let protected = AccessPolicy::of(&folder.open()).protected;
    assert!(protected.contains(&folder.path("corpus/old.svg")) && !protected.contains(&folder.path("corpus")));
}

#[test]
fn the_lock_does_not_name_a_held_back_file_that_a_reference_loads() {
    let folder = SuiteFolder::locked(SETTINGS, &FILES);
    let files = locked_files::current_with(&folder.open(), [folder.path("holdout/own/old.svg")]);
    assert!(files.contains_key("holdout/") && files.keys().all(|name| !name.contains("old.svg")), "{files:?}");
}

#[test]
fn a_screenshot_is_secret_once_it_is_split_off_and_a_fixture_once_widths_are_held_back() {
    let settings =
        "[holdout]\nshare = 0.5\n[[case]]\nreference = 'shots/*.png'\nconverter = ['cp', '{input}', '{output}.png']";
    let folder =
        SuiteFolder::locked(settings, &["shots/a.png", "shots/b.png", "shots/c.png", "shots/d.png", "shots/e.png"]);
    let suite = folder.open();
    let secret = AccessPolicy::of(&suite).secret;
    assert!(suite.cases.iter().any(|spec| spec.is_holdout) && suite.visible_cases().count() > 0);
    for spec in &suite.cases {
        assert_eq!(secret.contains(&suite.paths.absolute_source(&spec.reference).unwrap()), spec.is_holdout);
    }

    let settings = "[[case]]\nname = 'home'\nreference = 'old.png'\ncandidate = 'new.html'\n\
        [[fixture]]\ncandidate = 'good.html'\nexpect = 'pass'";
    let folder = SuiteFolder::locked(settings, &["old.png", "good.html"]);
    let is_secret = || AccessPolicy::of(&folder.open()).secret.contains(&folder.path("good.html"));
    assert!(!is_secret());
    folder.write("holdout/widths.toml", "version = 1\n[named]\nhome = [611]");
    assert!(is_secret());
}
