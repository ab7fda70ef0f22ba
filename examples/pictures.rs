//! Compares two image files, and prints each finding with its place. It needs no cargo feature.
//!
//! `cargo run --example pictures --no-default-features -- before.png after.png`

use std::process::ExitCode;

use fidelis::{Options, Picture, compare_pictures};

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let paths: Vec<_> = std::env::args_os().skip(1).collect();
    let [reference, candidate] = &paths[..] else { return Err("give two image files".into()) };

    let comparison = compare_pictures(&Picture::open(reference)?, &Picture::open(candidate)?, &Options::default())?;
    for finding in comparison.views.iter().flat_map(|view| &view.findings) {
        println!("{:<8} {:>3.0}%  {}", finding.kind, 100.0 * finding.share, finding.message);
    }
    println!("{}", comparison.verdict);
    Ok(ExitCode::from(u8::from(!comparison.passed())))
}
