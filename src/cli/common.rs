//! What every command shares: the global flags, standard output and the progress bar.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Comparison, Verdict};
use fidelis_core::text::plain_lines;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

/// How often the progress spinner turns: often enough to look alive.
const SPINNER_INTERVAL: Duration = Duration::from_millis(120);

/// The flags that any command takes, before or after its name.
#[derive(clap::Args)]
pub(super) struct GlobalArgs {
    /// The suite's folder [default: the working folder]
    #[arg(short = 'C', value_name = "SUITE", global = true, display_order = 900)]
    pub suite: Option<PathBuf>,
    /// Print one JSON document, also when nothing could be measured
    #[arg(long, global = true, display_order = 901)]
    pub json: bool,
}

impl GlobalArgs {
    pub(super) fn suite_folder(&self) -> &Path {
        self.suite.as_deref().unwrap_or(Path::new("."))
    }

    /// Prints a command's result: `document` under `--json`, else the lines. A command that returns an error instead
    /// prints nothing, and the error becomes the document.
    pub(super) fn print(&self, document: &impl Serialize, lines: impl FnOnce() -> Vec<String>) -> Result<()> {
        if self.json { print_json(document) } else { print_lines(&lines()) }
    }

    /// Ends a command that measured nothing.
    pub(super) fn fail(&self, unmeasured: Comparison) -> Verdict {
        say(&format!("error: {}", plain_lines(unmeasured.error.as_deref().unwrap_or_default())));
        if self.json {
            print_error_document(unmeasured);
        }
        Verdict::Error
    }
}

/// A document that reads as the result of any command: no views, no cases.
pub(super) fn print_error_document(comparison: Comparison) {
    #[derive(Serialize)]
    struct Document {
        #[serde(flatten)]
        comparison: Comparison,
        cases: [(); 0],
    }
    // The error is already on standard error, and the exit code is 2 either way.
    let _ = print_json(&Document { comparison, cases: [] });
}

pub(super) fn print_bytes(bytes: &[u8]) -> Result<()> {
    stdout_result(io::stdout().lock().write_all(bytes))
}

/// Flushes standard output after a write, and reports a failure of either. A closed pipe, as `head` leaves it, is not
/// an error: its reader has what it wanted, and the exit code still gives the verdict.
pub(super) fn stdout_result(written: io::Result<()>) -> Result<()> {
    match written.and_then(|()| io::stdout().flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::write(Path::new("standard output"))(cause)),
        _ => Ok(()),
    }
}

pub(super) fn print_json(document: &impl Serialize) -> Result<()> {
    let mut text = serde_json::to_vec_pretty(document).unwrap_or_else(|cause| {
        serde_json::json!({ "version": 1, "verdict": "error", "error": cause.to_string() }).to_string().into()
    });
    text.push(b'\n');
    print_bytes(&text)
}

/// Prints lines, on a terminal with colour on a leading `PASS`, `FAIL`, `ERROR`, `Problem` or `Warning`.
pub(super) fn print_lines(lines: &[String]) -> Result<()> {
    let text: String = lines.iter().map(|line| coloured(line) + "\n").collect();
    stdout_result(anstream::stdout().lock().write_all(text.as_bytes()))
}

/// Prints a line of progress or an error to standard error.
pub(super) fn say(line: &str) {
    let _ = writeln!(anstream::stderr(), "{}", coloured(line));
}

fn coloured(line: &str) -> String {
    let (word, rest) = line.split_at(line.find([':', ' ']).unwrap_or(line.len()));
    let color = match word {
        "PASS" => AnsiColor::Green,
        "FAIL" | "ERROR" | "Problem" | "error" => AnsiColor::Red,
        "Warning" => AnsiColor::Yellow,
        _ => return line.to_owned(),
    };
    let style = Style::new().bold().fg_color(Some(color.into()));
    format!("{style}{word}{style:#}{rest}")
}

/// A callback for `done` of `total` that draws a bar on standard error when that is a terminal. Dropping it clears the bar.
pub(super) fn progress(noun: &'static str) -> impl Fn(usize, usize) + Sync {
    let bar = LazyLock::new(move || {
        let style = ProgressStyle::with_template("{spinner} {bar:28} {pos}/{len} {msg}");
        let bar = ProgressBar::no_length().with_message(noun).with_finish(ProgressFinish::AndClear);
        bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        bar.enable_steady_tick(SPINNER_INTERVAL);
        bar
    });
    let is_shown = io::stderr().is_terminal();
    move |done, total| {
        if is_shown {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    }
}
