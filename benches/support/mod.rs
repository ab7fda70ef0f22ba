//! What the benchmarks that run whole programs share.

#![allow(dead_code, reason = "each benchmark uses a part")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The web pages of the corpus.
pub const PAGES: [&str; 9] =
    ["blog", "landing", "dashboard", "pricing", "article", "form", "table", "gradient", "gallery"];

/// The words after `--` on cargo's command line.
pub fn arguments() -> Vec<String> {
    std::env::args().skip(1).filter(|argument| argument != "--bench").collect()
}

/// Whether the command line asks for this part, by name or by naming none.
pub fn is_wanted(part: &str) -> bool {
    arguments().is_empty() || arguments().iter().any(|argument| argument == part)
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A program with the words of `line` as its arguments, to be run in `folder`.
pub fn command(program: impl AsRef<Path>, folder: &Path, line: &str) -> Command {
    let mut command = Command::new(program.as_ref());
    command.current_dir(folder).args(line.split_whitespace()).stdin(Stdio::null());
    command
}

/// The program that `FIDELIS` names, or else this build.
pub fn fidelis(folder: &Path, line: &str) -> Command {
    command(std::env::var_os("FIDELIS").unwrap_or(env!("CARGO_BIN_EXE_fidelis").into()), folder, line)
}

pub fn json(command: &mut Command) -> Result<serde_json::Value> {
    Ok(serde_json::from_slice(&command.arg("--json").output()?.stdout)?)
}

/// Runs a command, which must exit with one of `codes`, and gives the seconds that it took.
pub fn timed(command: &mut Command, codes: &[i32]) -> Result<f64> {
    let start = Instant::now();
    let output = command.output()?;
    let seconds = start.elapsed().as_secs_f64();
    match output.status.code() {
        Some(code) if codes.contains(&code) => Ok(seconds),
        _ => Err(format!(
            "{command:?}: {}\n{}",
            output.status,
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
        )
        .into()),
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Copies the reference of a corpus page to a new folder.
pub fn copy_page(page: &str, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for file in fs::read_dir(project("corpus").join(page).join("reference"))? {
        let file = file?;
        fs::copy(file.path(), to.join(file.file_name()))?;
    }
    Ok(())
}

pub fn append(file: &Path, text: &str) -> Result<()> {
    Ok(fs::write(file, fs::read_to_string(file)? + text)?)
}
