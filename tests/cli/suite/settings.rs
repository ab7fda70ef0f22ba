//! `fidelis.toml`: mistakes, and cases with settings of their own.

use super::{column, drawing, drawing_suite, widths};
use crate::support::Scratch;

const CASE: &str = "[[case]]\nreference = 'a.svg'\ncandidate = 'b.svg'\n";

#[test]
fn a_mistake_gets_its_line_and_a_suggestion() {
    let scratch = Scratch::new();
    scratch.write("a.svg", drawing(0));
    for (text, line, words) in [
        ("treshold = 2\nCASE", 1, "did you mean `threshold`?"),
        ("CASEwidht = [390]", 4, "did you mean `widths`?"),
        ("CASE[css]\nnudgs = 1", 5, "did you mean `nudges`?"),
        ("CASE[css]\nthreshold = 1", 5, "belongs at the top"),
        ("reference = 'a.svg'", 1, "belongs below a line [[case]]"),
        ("[case]\nreference = 'a.svg'", 1, "write [[case]]"),
        ("\nthreshold = '2%'\nCASE", 2, "write a number without quotes"),
        ("threshold = 2,5\nCASE", 1, "a point in numbers"),
        ("CASEthreshold = 200", 4, "give 0 to 100"),
        ("threshold = nan\nCASE", 1, "nan is no number"),
        ("CASEshift = -1", 4, "a whole number from 0 up"),
        ("CASErule = 'visable'", 4, "did you mean `visible`?"),
        ("CASEwidths = '900..300'", 4, "write 390,1280 or 320..1600:28"),
        ("CASEignore = ['1,2,3']", 4, "x,y,width,height"),
        ("CASEtags = 'one'", 4, "a list in brackets"),
        ("CASEtimeout = 0", 4, "a number of seconds"),
        ("CASEname = '../up'", 4, "cannot name a case"),
        ("CASECASE", 4, "two cases are named \"a\""),
        ("\n[[case]]\ncandidate = 'b.svg'", 2, "lacks `reference`"),
        ("[[case]]\nreference = 'a.svg'", 1, "add `candidate` or `converter`"),
        ("[[case]]\nreference = '*.pdf'\ncandidate = '{name}'", 2, "matches nothing"),
        ("[[case]]\nreference = '*.svg'\ncandidate = 'b.svg'", 3, "put {name} in the path"),
        ("[[case]]\nreference = 'a.svg'\nconverter = ['cp {input} {output}']", 3, "not run by a shell"),
        ("CASE[[gate]]\nname = 'a'\ncommand = 'b'\npattern = 'c'", 7, "has no group"),
        ("CASE[[fixture]]\ncase = 'b'\ncandidate = 'c'\nexpect = 'pass'", 6, "use one of a"),
        ("CASE[holdout]\nshare = 20", 5, "write 0.2"),
        ("", 1, "there are no cases"),
    ] {
        scratch.write("fidelis.toml", text.replace("CASE", CASE));
        scratch.run("lock").exits(2).says(&format!("fidelis.toml:{line}: ")).says(words);
    }
}

#[test]
fn each_case_has_its_own_settings_and_is_chosen_by_name_glob_or_tag() {
    let own = "exclude = ['**/draft*']\n[[case]]\nreference = 'corpus/b1.svg'\ncandidate = 'made/b1.svg'\n\
               widths = [160, 640]\ntags = ['big']\n[loop]\nanything = 1";
    let suite = drawing_suite(&[("a1", 0), ("b1", 0), ("b2", 0), ("draft", 9)], "widths = [390]", own);
    let run = suite.run("check --json").exits(0).json();
    assert_eq!([0, 1, 2].map(|at| widths(&run["cases"][at])), [vec![320], vec![160, 640], vec![320]]);
    assert_eq!(column(&run["cases"], "format"), ["svg"; 3]);
    for (words, names) in [("big", &["b1"][..]), ("'b*'", &["b1", "b2"]), ("b2 a1", &["a1", "b2"])] {
        assert_eq!(column(&suite.run(&format!("check {words} --json")).exits(0).json()["cases"], "name"), names);
    }
}

#[test]
fn settings_are_read_however_they_were_saved() {
    let suite = drawing_suite(&[("plan", 0)], "# café", "");
    let text = format!("\u{feff}{}", suite.read("fidelis.toml").replace('\n', "\r\n"));
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        suite.write("fidelis.toml", bytes).run("check").exits(0);
    }
}
