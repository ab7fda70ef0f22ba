//! Reports as the binary writes them, used in a browser by `visitor.js`.

use std::fs;

use crate::support::{Scratch, page, project};

/// Has the visitor run `scenario` in the report, which is moved away from its pictures first. It ends by showing
/// `Done`, or else throws, and fidelis itself tells which.
fn visit(scratch: &Scratch, report: &str, scenario: &str) {
    let visitor = fs::read_to_string(project("tests/cli/pages/visitor.js")).unwrap();
    let visited = format!("{}<script type=module>{visitor}\nvisit({scenario})</script>", scratch.read(report));
    scratch.write("visit/report.html", visited).write("visit/done.html", "<!doctype html><h1 id=end>Done</h1>");
    scratch.run("compare visit/done.html visit/report.html --widths 1280 --wait-for '#end' --out visit/out").exits(0);
}

#[test]
fn a_comparison_can_be_explored_with_mouse_keys_and_links() {
    let scratch = Scratch::new();
    let body = "<p id=far>Thin the fruit in June.</p><div></div>";
    let css = "#far { margin-top: 1500px } div { margin: 20px; width: 200px; height: 90px; background: #2060c0 }";
    let faults = "@media (width >= 500px) { div { background: #e07020 } #far { padding-left: 40px } }";
    scratch.write("a.html", page(body, css)).write("b.html", page(body, &format!("{css} {faults}")));
    scratch.run("compare a.html b.html --widths 390,700,900 --report").exits(1);
    visit(&scratch, "fidelis-out/report.html", "comparison");
}

#[test]
fn the_text_of_a_page_stays_text() {
    let scratch = Scratch::new();
    let text = "<p>&lt;/script>&lt;!--&lt;img id=evil>&#27;[2J</p>";
    scratch.write("a.html", page(text, "")).write("<img id=evil>.html", page(text, "p { color: red }"));
    scratch.run("compare a.html '<img id=evil>.html' --widths 390 --report report.html").exits(1);
    visit(&scratch, "report.html", "hostileText");
}

#[test]
fn a_run_shows_its_scoreboard_and_leads_to_each_case() {
    let scratch = Scratch::new();
    scratch.copy("corpus/chart", "chart").copy("corpus/diagram", "diagram");
    let case = |name| {
        let sides = format!("reference = '{name}/reference.svg'\ncandidate = '{name}/candidate.svg'");
        format!("[[case]]\nname = '{name}'\n{sides}\ntags = ['{name}s']\n")
    };
    let gate = "[[gate]]\nname = 'unit'\ncommand = 'echo 3 tests failed; false'";
    scratch.write("fidelis.toml", case("chart") + &case("diagram") + gate);
    scratch.run("lock").exits(0);
    scratch.run("check --report report.html").exits(1);
    visit(&scratch, "report.html", "suite");
}

#[test]
fn loops_stand_side_by_side() {
    let scratch = Scratch::new();
    scratch.copy("corpus/chart/reference.svg", "suite/chart.svg").copy("corpus/chart/candidate.svg", "work/chart.svg");
    scratch.edit("work/chart.svg", "#3b82c4", "#cc0000");
    scratch.write("suite/fidelis.toml", "[[case]]\nreference = 'chart.svg'\ncandidate = '../work/chart.svg'");
    scratch.run("-C suite lock").exits(0);
    let start = format!("-C suite loop --workspace '{}' --max-rounds 1", scratch.path("work").display());
    scratch.run(&format!("{start} --agent-command true")).exits(1);
    let mend = "sed s/cc0000/3b82c4/g chart.svg > next && mv next chart.svg";
    scratch.run(&format!("{start} --agent-command '{mend}'")).exits(0);
    visit(&scratch, "suite/.fidelis/loops/report.html", "loops");
}
