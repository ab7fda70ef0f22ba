//! The problems that were listed can be accepted, while a new one still spoils the view.

use super::{compare, pair};

/// More dead pictures than a terminal lists.
fn dead_pictures() -> String {
    (1..=12).map(|number| format!("<img src=gone-{number}.png width=9 height=9>")).collect()
}

#[test]
fn every_problem_has_an_id_by_which_it_alone_is_accepted() {
    let page = format!("NOTE{}", dead_pictures());
    let scratch = pair(&page, &page);
    let report = compare(&scratch, "--json").exits(2).json();
    let of_reference = report["problems"].as_array().unwrap().iter().filter(|problem| problem["side"] == "reference");
    let flags: Vec<String> = of_reference.map(|problem| format!("--accept-problem {}", problem["id"])).collect();
    assert_eq!(flags.len(), 12);
    compare(&scratch, &flags.join(" ")).exits(0).omits("Problem");
    compare(&scratch, &flags[1..].join(" ")).exits(2).says(r#"accepted_problems = ["image:/gone-1.png"]"#);
}

#[test]
fn a_suite_accepts_what_init_listed_and_says_what_to_add_for_a_new_problem() {
    let page = "NOTE<img src=gone.png width=9 height=9><img src=lost.png width=9 height=9>";
    let scratch = pair(page, page);
    scratch.run("init a.html b.html --widths 400").exits(2).says("gone.png").says("lost.png").says("--accept-problems");
    scratch.run("init a.html b.html --widths 400 --accept-problems").exits(0);
    scratch.run("check").exits(0);
    scratch.edit("fidelis.toml", r#"["image:/gone.png", "image:/lost.png"]"#, r#"["image:/gone.png"]"#);
    scratch.run("lock");
    scratch.run("check").exits(2).says(r#"add accepted_problems = ["image:/lost.png"]"#);
}
