//! `fix` in a suite, and what the check says about an attempt.

use super::{CSS, orchard, page_suite};
use crate::support::{Scratch, page};

#[test]
fn what_fix_writes_passes_every_gate_and_the_holdout() {
    let suite = page_suite("--widths 400,900");
    suite.edit("rebuild.html", "height:60px", "height:84px").edit("rebuild.html", "#264", "#642");
    let wrong = suite.read("rebuild.html");
    suite.run("fix").exits(0).says("+.bar{width:50%;height:60px;margin:12px;background:#264}");
    assert_eq!(suite.read("rebuild.html"), wrong);
    suite.run("fix original --write").exits(0);
    assert_eq!(suite.read("rebuild.html"), orchard(""));
    suite.run("check").exits(0);
    suite.run("holdout").exits(0);
}

#[test]
fn an_edit_that_breaks_a_passing_case_is_not_made() {
    let suite = Scratch::new();
    let linked = page("<link rel=stylesheet href=style.css><div class=bar></div>", "");
    suite.write("site/tall.html", &linked).write("site/plain.html", &linked).write("site/style.css", CSS);
    for (name, css) in [("tall", ".bar{height:90px}"), ("plain", "")] {
        suite.write(&format!("corpus/{name}.html"), page("<div class=bar></div>", &format!("{CSS}{css}")));
    }
    let case = "[[case]]\nreference = 'corpus/*.html'\ncandidate = 'site/{name}.html'\n";
    suite.write("fidelis.toml", format!("widths = '400'\nheight = 300\n{case}")).run("lock").exits(0);
    suite.run("fix tall --write").exits(1).omits("Edited");
    assert_eq!(suite.read("site/style.css"), CSS);
}

#[test]
fn an_attempt_that_is_farther_off_is_to_be_undone() {
    let suite = page_suite("--widths 400");
    let check = |height: u32| suite.write("rebuild.html", orchard(&format!(".bar{{height:{height}px}}"))).run("check");
    check(80).exits(1).omits("undo");
    check(140).exits(1).says("Next: undo your last change").omits("fixed:");
    check(70).exits(1).omits("undo").omits("fixed:");
}
