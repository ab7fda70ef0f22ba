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

/// Puts DejaVu Serif into `fonts/` under the name Orchrd Serif, which no system has.
fn brand_font(scratch: &Scratch) {
    let mut font = std::fs::read(tool(scratch, "fc-match -f '%{file}' 'DejaVu Serif'").stdout).unwrap();
    for (old, new) in [(&b"DejaVu"[..], &b"Orchrd"[..]), (b"D\0e\0j\0a\0V\0u", b"O\0r\0c\0h\0r\0d")] {
        while let Some(at) = font.windows(old.len()).position(|window| window == old) {
            font[at..][..new.len()].copy_from_slice(new);
        }
    }
    scratch.write("fonts/brand.ttf", font);
}
