//! Pages and drawings are captured steadily, honestly and within their root.

mod accepted;
mod access;
mod addresses;
#[cfg(feature = "attach")]
mod attach;
mod browsers;
mod confinement;
mod doctor;
mod drawings;
mod endings;
mod formats;
mod ignored;
mod options;
mod problems;
mod real_work;
mod recorded;
mod samples;
mod scrolling;
mod sideways;
mod steady;
mod steps;
mod transient;
mod web;

use crate::support::{Ran, Scratch, page, table};

const NOTE: &str = "<p id=n>Pears ripen in September.</p>";

/// Several screens of nothing.
const FAR: &str = "<div style='height:2600px'></div>";

/// A test page, in which `NOTE` and `FAR` stand for the constants. Styles and scripts are written in place.
fn html(body: &str) -> String {
    page(&body.replace("NOTE", NOTE).replace("FAR", FAR), "")
}

/// A folder with `a.html`, `b.html` and the sample files.
fn pair(reference: &str, candidate: &str) -> Scratch {
    let scratch = Scratch::new();
    samples::write(&scratch, &format!("{reference}{candidate}"));
    scratch.write("a.html", html(reference)).write("b.html", html(candidate));
    scratch
}

/// Compares `a.html` with `b.html` pixel for pixel at one width.
fn compare(scratch: &Scratch, flags: &str) -> Ran {
    scratch.run(&format!("compare a.html b.html --widths 400 --rule exact {flags}"))
}

/// Each problem of a run with `--json`, as `side kind severity: message`.
fn problems(ran: &Ran) -> Vec<String> {
    let line = |problem: &serde_json::Value| {
        let [side, kind, severity, message] =
            ["side", "kind", "severity", "message"].map(|name| problem[name].as_str().unwrap());
        format!("{side} {kind} {severity}: {message}")
    };
    ran.json()["problems"].as_array().unwrap().iter().map(line).collect()
}
