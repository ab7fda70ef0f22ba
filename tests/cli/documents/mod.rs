//! PDF, Office, Figma and Google Slides as sources, and corpora of them through converters.

mod example;
mod figma;
mod importers;
mod office;
mod pdf;
mod samples;
pub mod server;
mod slides;
mod words;

use serde_json::Value;

use crate::support::{Ran, Scratch};

/// Runs another program in the scratch folder, which must succeed.
#[track_caller]
fn tool(scratch: &Scratch, line: &str) -> Ran {
    Ran::of(scratch.program("sh").args(["-c", line])).exits(0)
}

/// Each view as `page verdict`.
fn verdicts(result: &Value) -> Vec<String> {
    let views = result["views"].as_array().unwrap();
    views.iter().map(|view| format!("{} {}", view["page"], view["verdict"].as_str().unwrap())).collect()
}

/// Each problem as `side severity kind: message`, a line each.
fn problems(result: &Value) -> String {
    let line = |problem: &Value| {
        let [side, severity, kind, message] =
            ["side", "severity", "kind", "message"].map(|field| problem[field].as_str().unwrap());
        format!("{side} {severity} {kind}: {message}\n")
    };
    result["problems"].as_array().unwrap().iter().map(line).collect()
}

#[track_caller]
fn assert_problem(result: &Value, wanted: &str) {
    assert!(problems(result).contains(wanted), "no {wanted:?} in\n{}{}", problems(result), result["error"]);
}

fn picture(scratch: &Scratch, name: &str) -> image::RgbaImage {
    image::open(scratch.path(name)).unwrap().to_rgba8()
}
