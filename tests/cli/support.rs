//! A scratch folder to run the binary in, and what a run gave.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_fidelis");

/// A path in this repository.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A small page: a heading, then `body`, with `css` after the base rules.
pub fn page(body: &str, css: &str) -> String {
    format!(
        "<!doctype html><meta charset=utf-8>\n<style>\nbody{{margin:0;font:17px/26px 'Liberation Sans'}}\n\
         h1,p{{margin:0;padding:12px}}\n{css}\n</style>\n<h1>Orchard notes</h1>\n{body}"
    )
}

/// A port of the loopback address on which nothing listens.
pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// A test for each row, which calls `check` with the row's values.
macro_rules! table {
    ($check:ident; $($name:ident: $($value:expr),+;)+) => {
        $(
            #[test]
            fn $name() {
                $check($($value),+);
            }
        )+
    };
}
pub(crate) use table;

/// A working folder with a cache folder of its own, both gone after the test.
pub struct Scratch {
    work: tempfile::TempDir,
    cache: tempfile::TempDir,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = || tempfile::Builder::new().prefix("fidelis-test-").tempdir().unwrap();
        Self { work: folder(), cache: folder() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.work.path().join(name)
    }

    /// Writes a file, making its folders.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    /// Replaces text that must be there.
    pub fn edit(&self, name: &str, from: &str, to: &str) -> &Self {
        let text = self.read(name);
        assert!(text.contains(from), "{name} lacks {from:?}");
        self.write(name, text.replace(from, to))
    }

    /// Copies a file or folder of this repository in.
    pub fn copy(&self, from: &str, to: &str) -> &Self {
        if project(from).is_file() {
            return self.write(to, fs::read(project(from)).unwrap());
        }
        for entry in fs::read_dir(project(from)).unwrap() {
            let entry = entry.unwrap();
            let name = entry.file_name().into_string().unwrap();
            self.copy(&format!("{from}/{name}"), &format!("{to}/{name}"));
            fs::set_permissions(self.path(to).join(name), entry.metadata().unwrap().permissions()).unwrap();
        }
        self
    }

    /// Any program, to be run in this folder with `fidelis` on its PATH.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let inherited = std::env::var_os("PATH").unwrap();
        let folders =
            Path::new(PROGRAM).parent().map(PathBuf::from).into_iter().chain(std::env::split_paths(&inherited));
        let path = std::env::join_paths(folders).unwrap();
        command.current_dir(self.work.path()).env("PATH", path).env("FIDELIS_CACHE", self.cache.path());
        command.stdin(Stdio::null());
        command
    }

    /// The binary with these arguments, to be adjusted and then given to [`Ran::of`] or spawned.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(PROGRAM);
        command.args(args);
        command
    }

    /// Runs the binary with the words of `line` as arguments; quotes group words as in a shell.
    pub fn run(&self, line: &str) -> Ran {
        Ran::of(self.program(PROGRAM).args(shlex::split(line).unwrap()))
    }
}

/// A finished run.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}; run scripts/setup --tests")).into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that either stream holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Asserts that neither stream holds `text`.
    #[track_caller]
    pub fn omits(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "{text:?} in\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("{cause} in\n{}{}", self.stdout, self.stderr))
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}
