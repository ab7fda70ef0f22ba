//! Many cases: converters, resuming, shards and `merge`.

use std::fs;
use std::time::Duration;

use serde_json::Value;

use super::{column, drawing, drawing_suite};
use crate::support::{Ran, Scratch};

const CONVERTER: &str = "converter = ['sh', 'convert.sh', '{input}', '{output}.svg']";

/// A converter that notes each file's name in `ran`, runs `first`, and then gives the file of that name in `made/`.
fn convert(suite: &Scratch, first: &str) {
    suite.write(
        "convert.sh",
        format!("name=$(basename \"$1\" .svg)\necho $name >> ran\n{first}\ncp made/$name.svg \"$2\""),
    );
}

/// The files that were converted since this was last asked.
fn converted(suite: &Scratch) -> String {
    let names = fs::read_to_string(suite.path("ran")).unwrap_or_default().replace('\n', "");
    suite.write("ran", "");
    names
}

#[test]
fn a_converter_that_fails_is_a_failed_case_and_its_old_output_is_not_scored() {
    let suite = drawing_suite(&[("a", 0), ("b", 0), ("c", 0)], "", CONVERTER);
    convert(&suite, "");
    suite.run("check").exits(0);
    convert(&suite, "[ $name = a ] && exit 0\n[ $name = b ] && echo no such layer >&2 && exit 7");
    let run = suite.run("check --json").exits(1).says("no such layer").json();
    assert_eq!(column(&run["cases"], "verdict"), ["fail", "fail", "pass"]);
    assert_eq!(run["scoreboard"]["all"]["unscored"], 2);
    convert(&suite, "");
    suite.write("made/c.svg", drawing(9));
    assert_eq!(column(&suite.run("check --json").exits(1).json()["cases"], "verdict"), ["pass", "pass", "fail"]);
}

#[test]
fn cases_run_side_by_side() {
    let suite = drawing_suite(&[("a", 0), ("b", 0)], "converter_timeout = 60", CONVERTER);
    convert(&suite, "touch $name.began\nuntil [ -f a.began ] && [ -f b.began ]; do sleep 0.05; done");
    suite.run("check --jobs 2").exits(0);
}

#[test]
fn a_converter_whose_files_are_named_runs_only_for_what_changed() {
    let suite = drawing_suite(&[("a", 0), ("b", 0)], "", &format!("{CONVERTER}\nconverter_files = ['*.sh']"));
    let check = || _ = suite.run("check --jobs 1").exits(0);
    convert(&suite, "");
    check();
    check();
    assert_eq!(converted(&suite), "ab");
    suite.write("corpus/b.svg", drawing(1)).run("lock").exits(0);
    check();
    assert_eq!(converted(&suite), "b");
    convert(&suite, "# another version");
    check();
    assert_eq!(converted(&suite), "ab");
}

#[test]
fn an_interrupted_run_resumes() {
    let suite = drawing_suite(&[("a", 0), ("b", 9), ("c", 0), ("d", 0)], "", CONVERTER);
    convert(&suite, "[ $name = c ] && [ ! -f stuck ] && touch stuck && sleep 600");
    let mut child = suite.command(&["check", "--jobs", "1"]).spawn().unwrap();
    while !suite.path("stuck").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(20));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(converted(&suite), "abc");
    let run = suite.run("check --jobs 1 --resume --json").exits(1).json();
    assert_eq!(column(&run["cases"], "verdict"), ["pass", "fail", "pass", "pass"]);
    assert_eq!(converted(&suite), "cd");
    suite.run("check --jobs 1 --resume").exits(1);
    assert_eq!(converted(&suite), "abcd");
}

#[test]
fn many_cases_print_few_lines_and_one_damaged_reference_hides_none() {
    let names: Vec<String> = (0..60).map(|number| format!("file-{number:02}")).collect();
    let cases: Vec<(&str, u32)> = names.iter().zip(0..).map(|(name, shift)| (name.as_str(), shift)).collect();
    let suite = drawing_suite(&cases, "", "");
    let ran = suite.run("check").exits(1).says("Case file-59:").says("FAIL: 2 of 60 cases pass");
    assert!(ran.stdout.lines().count() <= 30, "{}", ran.stdout);
    suite.write("corpus/file-00.svg", "").run("lock").exits(0);
    suite.run("check").exits(2).says("file-00.svg").says("1 of 60 cases pass");
}

/// A run without what depends on the check before it.
fn timeless(mut run: Value) -> Value {
    run["cases"].as_array_mut().unwrap().iter_mut().for_each(|case| _ = case.as_object_mut().unwrap().remove("change"));
    run
}

#[test]
fn shards_under_gnu_parallel_merge_into_the_same_run() {
    let gate = "[[gate]]\nname = 'once'\ncommand = 'echo x >> gated'";
    let suite = drawing_suite(&[("a", 0), ("b", 9), ("c", 0), ("d", 30), ("e", 4)], gate, "tags = ['plan']");
    let shards = "parallel --will-cite -j3 fidelis check --shard {}/3 --json ::: 1 2 3 | fidelis merge - --json";
    let merged = Ran::of(suite.program("sh").args(["-c", shards]).env("HOME", suite.path("home"))).exits(1).json();
    assert_eq!(suite.read("gated"), "x\n");
    assert_eq!(timeless(merged), timeless(suite.run("check --fresh --json").exits(1).json()));
    suite.run("history").says("merged").says("2 checks");
}

#[test]
fn merge_refuses_what_is_not_one_whole_run() {
    let suite = drawing_suite(&[("a", 0), ("b", 0)], "", "");
    for (file, arguments) in
        [("1", "--shard 1/3"), ("2", "--shard 2/3"), ("3", "--shard 3/3"), ("a", "a --shard 3/3"), ("all", "")]
    {
        suite.write(file, suite.run(&format!("check {arguments} --json")).exits(0).stdout);
    }
    suite.write("empty", "").write("cut", &suite.read("2")[..200]).write("error", suite.run("check z --json").stdout);
    suite.run("merge 3 1 2").exits(0).says("2 of 2 cases pass");
    for (files, words) in [
        ("1 3", "shard 2/3 is missing"),
        ("1 2", "shard 3/3 is missing"),
        ("1 2 2 3", "shard 2/3 is given twice"),
        ("1 2 a", "different runs"),
        ("all", "not the run of a shard"),
        ("1 empty 3", "empty: it is empty"),
        ("1 cut 3", "cut: "),
        ("1 error 3", "could not be measured"),
    ] {
        suite.run(&format!("merge {files}")).exits(2).says(words);
    }
}
