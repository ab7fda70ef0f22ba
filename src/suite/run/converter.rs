//! Runs the command that makes a case's candidate from its reference.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind;
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Problem, ProblemKind, Side};
use fidelis_source::{Source, tokens};
use fidelis_system::process::{Confinement, Ending, Finished, Job};
use walkdir::WalkDir;

use crate::suite::config::converter_command::{self, INPUT, OUTPUT};

/// The name in the scratch folder that `{output}` stands for.
const OUTPUT_NAME: &str = "output";

/// Enough of the error output for a message and a short stack trace.
const MAX_ERROR_LINES: usize = 12;
const MAX_ERROR_CHARS: usize = 2000;

/// A command with `{input}` and `{output}` in its arguments.
pub(super) struct Converter<'a> {
    /// The program, then its arguments.
    pub command: &'a [String],
    /// The working folder.
    pub folder: &'a Path,
    pub time_limit: Duration,
    pub confinement: Option<&'a Confinement>,
}

/// The outcome of running a converter.
#[derive(Debug)]
pub(super) enum Conversion {
    /// The candidate: a file or a folder.
    Wrote(PathBuf),
    /// The converter crashed, timed out or wrote nothing. The message ends with its error output.
    Failed(Problem),
}

impl Converter<'_> {
    /// Converts `input` into the folder `scratch`, which is emptied first so that stale output is never scored.
    pub(super) fn run(&self, input: &Source, scratch: &Path) -> Result<Conversion> {
        converter_command::validate(self.command).map_err(Error::Usage)?;
        self.prepare(scratch)?;
        let failed = |what: String| {
            Conversion::Failed(Problem::spoiling(Side::Candidate, ProblemKind::Converter, tokens::redacted(&what)))
        };
        let finished = match self.job(input, &path::absolute(scratch).map_err(Error::write(scratch))?)?.run() {
            Ok(finished) => finished,
            Err(cause) => return Ok(failed(cause.to_string())),
        };
        Ok(match finished.ending {
            Ending::Interrupted => return Err(Error::render(input, "the converter was interrupted; run this again")),
            Ending::Exit(0) if has_content(scratch) => Conversion::Wrote(candidate_in(scratch)?),
            Ending::Exit(0) => failed(format!("the converter wrote nothing to {OUTPUT}{}", error_tail(&finished))),
            ending => failed(format!("the converter {ending}{}", error_tail(&finished))),
        })
    }

    fn prepare(&self, scratch: &Path) -> Result<()> {
        match fs::remove_dir_all(scratch) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(Error::write(scratch)(cause)),
            _ => {}
        }
        let wants_folder = self.command.iter().any(|word| word.contains(&format!("{OUTPUT}/")));
        let folder = if wants_folder { scratch.join(OUTPUT_NAME) } else { scratch.into() };
        fs::create_dir_all(&folder).map_err(Error::write(&folder))
    }

    fn job(&self, source: &Source, scratch: &Path) -> Result<Job> {
        let file = source.path().map(|file| path::absolute(file).map_err(Error::read(file))).transpose()?;
        let input: OsString = file.clone().map_or_else(|| source.to_string().into(), Into::into);
        let output = scratch.join(OUTPUT_NAME);
        let confinement = self.confinement.cloned().map(|mut confinement| {
            confinement.writable.push(scratch.into());
            confinement.read_only.extend(file.clone());
            confinement
        });
        let job = Job::new(&self.command[0])
            .args(self.command[1..].iter().map(|word| substituted(word, &input, output.as_os_str())))
            .folder(self.folder)
            .time_limit(self.time_limit)
            .confined(&confinement);
        // A converter of a local file has nothing to fetch, so it does not get the tokens for Figma and Google Slides.
        Ok(tokens::VARIABLES.iter().filter(|_| file.is_some()).fold(job, |job, variable| job.env(variable, "")))
    }
}

/// An argument with its placeholders filled in, in one pass: a file may be named `{output}.pdf`.
fn substituted(word: &str, input: &OsStr, output: &OsStr) -> OsString {
    let with_output = |piece: &str| piece.split(OUTPUT).map(OsStr::new).collect::<Vec<_>>().join(output);
    word.split(INPUT).map(with_output).collect::<Vec<_>>().join(input)
}

fn has_content(folder: &Path) -> bool {
    let sizes = WalkDir::new(folder).into_iter().flatten().filter_map(|entry| fs::metadata(entry.path()).ok());
    sizes.into_iter().any(|metadata| metadata.is_file() && metadata.len() > 0)
}

/// The candidate among what was written to `folder`: the only entry, or the one named `output.*`, or else the folder
/// itself, which then has a file for each page.
fn candidate_in(folder: &Path) -> Result<PathBuf> {
    let listing = fs::read_dir(folder).map_err(Error::read(folder))?.flatten();
    let mut entries: Vec<PathBuf> =
        listing.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")).map(|e| e.path()).collect();
    if entries.len() > 1 {
        entries.retain(|entry| entry.file_stem().is_some_and(|stem| stem == OUTPUT_NAME));
    }
    // Beside `output.html` there may be `output.css` and a folder `output` of pictures.
    if entries.len() > 1 {
        entries.retain(|entry| entry.is_file() && Source::from(entry).kind().is_ok());
    }
    match entries.as_slice() {
        [only] if only.is_dir() => candidate_in(only),
        [only] => Ok(only.clone()),
        _ => Ok(folder.into()),
    }
}

/// The end of the error output after a colon, or nothing if the output is empty.
fn error_tail(finished: &Finished) -> String {
    // Redacted before it is shortened, or half a token could remain.
    let lines = tokens::redacted(&finished.last_lines(MAX_ERROR_LINES));
    let start = lines.char_indices().rev().nth(MAX_ERROR_CHARS).map_or(0, |(start, _)| start);
    if lines.is_empty() { lines } else { format!(": {}", &lines[start..]) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs a shell script with the output as `$1`, over what an earlier run left. Gives the candidate's path within
    /// the scratch folder, or the failure.
    fn convert(script: &str, output: &str, time_limit: Duration) -> Result<String, String> {
        let folder = tempfile::tempdir().unwrap();
        let scratch = folder.path().join("scratch");
        fidelis_system::files::write(&scratch.join("output.svg"), "<svg/>").unwrap();
        let command = ["sh", "-c", script, INPUT, output].map(String::from);
        let converter = Converter { command: &command, folder: folder.path(), time_limit, confinement: None };
        match converter.run(&"deck.pdf".into(), &scratch).unwrap() {
            Conversion::Wrote(path) => Ok(path.strip_prefix(&scratch).unwrap().display().to_string()),
            Conversion::Failed(problem) => Err(problem.message),
        }
    }

    #[test]
    fn the_candidate_is_what_this_run_wrote() {
        for (script, output, expected) in [
            ("echo a > $1", "{output}", Ok("output")),
            ("echo a > $1", "{output}.svg", Ok("output.svg")),
            ("echo a > $1-1.png; echo a > $1-2.png", "{output}", Ok("")),
            ("echo a > $1/1.svg; echo a > $1/2.svg", "{output}/", Ok("output")),
            ("mkdir $1; echo a > $1/deck.pdf", "{output}", Ok("output/deck.pdf")),
            ("echo '<p>' > $1.html; echo 'p{}' > $1.css; mkdir $1", "{output}", Ok("output.html")),
            ("true", "{output}.svg", Err("the converter wrote nothing to {output}")),
            (": > $1; echo skipped", "{output}.svg", Err("the converter wrote nothing to {output}: skipped")),
            ("echo a > $1; echo no font >&2; exit 3", "{output}", Err("the converter exited with code 3: no font")),
            ("kill -SEGV $$", "{output}", Err("the converter was killed by signal 11")),
        ] {
            let expected = expected.map(String::from).map_err(String::from);
            assert_eq!(convert(script, output, Duration::from_secs(120)), expected, "{script}");
        }
    }

    #[test]
    fn a_converter_that_hangs_fails_whatever_it_wrote() {
        let failure = convert("echo a > $1; sleep 600", OUTPUT, Duration::from_millis(200)).unwrap_err();
        assert_eq!(failure, "the converter ran past its time limit of 0.2 s");
    }

    #[test]
    fn a_name_is_never_read_as_a_placeholder() {
        assert_eq!(substituted("{input}>{output}", "{output} a".as_ref(), "{input}".as_ref()), "{output} a>{input}");
    }
}
