//! One run of a command, with everything that it starts.

use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::{fmt, thread};

use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use fidelis_core::error::{Error, Result};

use super::capture::Capture;
use super::interrupt;
use super::isolation::Confinement;
use crate::platform::{self, ProcessGroup};

/// How often the time limit and interruption are checked while a job prints nothing.
const TICK: Duration = Duration::from_millis(50);
/// The time to clean up after SIGTERM, and to wait for a stream that a process outside the group holds open.
const GRACE: Duration = Duration::from_secs(2);
/// Longer lines of output are passed on in pieces, so that memory stays bounded.
const MAX_LINE_BYTES: u64 = 8 << 20;

/// A command to run. Its whole process group ends with it, at the time limit, and when fidelis ends in any way.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// The program, then its arguments.
    words: Vec<OsString>,
    folder: Option<PathBuf>,
    environment: Vec<(OsString, OsString)>,
    input: Vec<u8>,
    time_limit: Option<Duration>,
    /// Set from another thread to end the job.
    stop: Option<Arc<AtomicBool>>,
    confinement: Option<Confinement>,
}

/// The result of a [`Job`]. Of each stream the first and the last MiB are kept.
#[derive(Clone, Debug)]
pub struct Finished {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
}

/// How a [`Job`] ended. It reads as the rest of a sentence: "the converter *exited with code 3*".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exit(i32),
    Signal(i32),
    /// It was stopped at this time limit.
    TimedOut(Duration),
    /// It was stopped because the user interrupted fidelis.
    Interrupted,
}

/// A [`Job`] that runs beside fidelis. Dropping this stops it.
pub struct Background {
    stop: Arc<AtomicBool>,
    thread: Option<thread::JoinHandle<Result<Finished>>>,
}

impl Background {
    pub fn has_ended(&self) -> bool {
        self.thread.as_ref().is_none_or(thread::JoinHandle::is_finished)
    }

    pub fn stop(mut self) -> Result<Finished> {
        self.join().unwrap_or_else(|| Err(Error::Unavailable("a command in the background was lost".into())))
    }

    fn join(&mut self) -> Option<Result<Finished>> {
        self.stop.store(true, Ordering::Relaxed);
        self.thread.take()?.join().ok()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.join();
    }
}

enum Event {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    Ended(io::Result<ExitStatus>),
}

impl Job {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self::default().arg(program)
    }

    /// A line for the shell.
    pub fn shell(line: &str) -> Self {
        Self::default().args(platform::shell(line))
    }

    pub fn arg(self, word: impl AsRef<OsStr>) -> Self {
        self.args([word])
    }

    pub fn args(mut self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.words.extend(words.into_iter().map(|word| word.as_ref().into()));
        self
    }

    /// The working folder; by default that of fidelis.
    pub fn folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Adds a variable to the environment that the job inherits from fidelis.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.environment.push((name.as_ref().into(), value.as_ref().into()));
        self
    }

    /// Standard input, which is otherwise empty.
    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    pub fn time_limit(self, limit: impl Into<Option<Duration>>) -> Self {
        Self { time_limit: limit.into(), ..self }
    }

    /// Confines the job, apart from the [`Confinement::gaps`].
    pub fn confined<'a>(self, confinement: impl Into<Option<&'a Confinement>>) -> Self {
        Self { confinement: confinement.into().cloned(), ..self }
    }

    /// Runs the job to its end. Only a failure to start is an error.
    pub fn run(&self) -> Result<Finished> {
        self.watch(|_| ())
    }

    /// Runs the job on a thread of its own, until it ends or the result is dropped.
    pub fn in_background(self) -> Background {
        let stop = Arc::new(AtomicBool::new(false));
        let job = Self { stop: Some(stop.clone()), ..self };
        Background { stop, thread: Some(thread::spawn(move || job.run())) }
    }

    /// Like [`run`](Self::run), and shows `watcher` every line of standard output as it comes.
    pub fn watch(&self, mut watcher: impl FnMut(&[u8])) -> Result<Finished> {
        let started = Instant::now();
        let group = ProcessGroup::new().map_err(|cause| self.failure(cause))?;
        let mut scratch = None;
        let child = group.start(|admit| self.start(admit, &mut scratch)).map_err(|cause| self.failure(cause))?;
        let events = listen(child, &self.input);
        let (mut stdout, mut stderr) = (Capture::default(), Capture::default());
        let mut ending = None;
        let mut deadline: Option<Instant> = None;
        while deadline.is_none_or(|deadline| Instant::now() < deadline) {
            match events.recv_timeout(TICK) {
                Ok(Event::Stdout(line)) => {
                    watcher(&line);
                    stdout.push(&line);
                }
                Ok(Event::Stderr(line)) => stderr.push(&line),
                Ok(Event::Ended(status)) => {
                    // Once asked to stop, all members get their time to clean up: `npm run` ends before what it runs.
                    if ending.is_none() {
                        ending = Some(status.map_err(|cause| self.failure(cause))?.into());
                        group.kill();
                        deadline = Some(Instant::now() + GRACE);
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if let (None, Some(reason)) = (ending, self.reason_to_stop(started)) {
                ending = Some(reason);
                group.terminate();
                deadline = Some(Instant::now() + GRACE);
            }
        }
        Ok(Finished {
            ending: ending.unwrap_or(Ending::Interrupted),
            stdout: stdout.into_text(),
            stderr: stderr.into_text(),
        })
    }

    fn reason_to_stop(&self, started: Instant) -> Option<Ending> {
        let overrun = self.time_limit.filter(|limit| started.elapsed() >= *limit);
        let is_stopped = interrupt::requested() || self.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed));
        overrun.map(Ending::TimedOut).or(is_stopped.then_some(Ending::Interrupted))
    }

    fn start(
        &self,
        admit: &(dyn Fn(&mut Command) + Sync),
        scratch: &mut Option<tempfile::TempDir>,
    ) -> io::Result<Child> {
        let command = |wrapper: &[OsString]| {
            let mut command = platform::command(&[wrapper, &self.words].concat(), self.folder.as_deref());
            command.envs(self.environment.iter().cloned());
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
            if let Some(folder) = &self.folder {
                // Some programs read PWD instead of asking the system.
                command.current_dir(folder).env("PWD", std::path::absolute(folder).unwrap_or_default());
            }
            admit(&mut command);
            command
        };
        if let Some(confinement) = &self.confinement {
            return confinement.start(command, scratch);
        }
        command(&[]).spawn()
    }

    fn failure(&self, cause: io::Error) -> Error {
        let advice = match &self.folder {
            Some(folder) if !folder.is_dir() => format!("its folder {} is not there", folder.display()),
            _ if cause.kind() == io::ErrorKind::PermissionDenied => "make it executable with `chmod +x`".into(),
            _ => "see that it is installed and on PATH".into(),
        };
        Error::Unavailable(format!("cannot run {}: {cause}; {advice}", self.words[0].display()))
    }
}

/// Feeds the child its input, and reports its output and its end. The channel closes once all three are over.
fn listen(mut child: Child, input: &[u8]) -> Receiver<Event> {
    let (sender, events) = mpsc::sync_channel(16);
    if let Some(mut stdin) = child.stdin.take().filter(|_| !input.is_empty()) {
        let input = input.to_vec();
        // A command is free not to read its input.
        thread::spawn(move || stdin.write_all(&input));
    }
    forward(child.stdout.take(), Event::Stdout, sender.clone());
    forward(child.stderr.take(), Event::Stderr, sender.clone());
    thread::spawn(move || sender.send(Event::Ended(child.wait())));
    events
}

fn forward(stream: Option<impl Read + Send + 'static>, event: fn(Vec<u8>) -> Event, sender: SyncSender<Event>) {
    let Some(mut stream) = stream.map(BufReader::new) else { return };
    thread::spawn(move || {
        loop {
            let mut line = Vec::new();
            let _ = stream.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line);
            if line.is_empty() || sender.send(event(line)).is_err() {
                break;
            }
        }
    });
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exit(0)
    }

    /// The last `count` non-empty lines of standard error or, if that is empty, of standard output.
    pub fn last_lines(&self, count: usize) -> String {
        let stream = if self.stderr.trim().is_empty() { &self.stdout } else { &self.stderr };
        let lines: Vec<_> = stream.lines().filter(|line| !line.trim().is_empty()).collect();
        lines[lines.len().saturating_sub(count)..].join("\n")
    }
}

impl From<ExitStatus> for Ending {
    fn from(status: ExitStatus) -> Self {
        status.code().map_or_else(|| Self::Signal(platform::ending_signal(status)), Self::Exit)
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exit(code) => write!(out, "exited with code {code}"),
            Self::Signal(signal) => write!(out, "was killed by signal {signal}"),
            Self::TimedOut(limit) => write!(out, "ran past its time limit of {} s", limit.as_millis() as f64 / 1e3),
            Self::Interrupted => out.write_str("was interrupted"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_gets_its_folder_environment_and_input() {
        let scratch = tempfile::tempdir().unwrap();
        std::fs::write(scratch.path().join("file"), "one ").unwrap();
        let job = Job::shell("cat file -; echo $WORD >&2; exit 3").folder(scratch.path());
        let finished = job.env("WORD", "three").input("two").run().unwrap();
        assert_eq!((finished.ending, &*finished.stdout, &*finished.stderr), (Ending::Exit(3), "one two", "three\n"));
    }

    #[test]
    fn a_job_that_ignores_sigterm_still_ends_at_its_limit() {
        let limit = Duration::from_millis(100);
        let finished = Job::shell("trap '' TERM; sleep 600").time_limit(limit).run().unwrap();
        assert_eq!(finished.ending, Ending::TimedOut(limit));
    }

    #[test]
    fn what_a_stopped_job_has_started_gets_time_to_clean_up() {
        let scratch = tempfile::tempdir().unwrap();
        let inner = "trap 'sleep 0.2; echo clean; exit' TERM; touch ready; while :; do sleep 0.05; done";
        let job = Job::shell("sh -c \"$INNER\" & wait").env("INNER", inner).folder(scratch.path()).in_background();
        while !scratch.path().join("ready").exists() {
            thread::sleep(TICK);
        }
        assert_eq!(job.stop().unwrap().stdout, "clean\n");
    }

    #[test]
    fn what_a_job_leaves_running_ends_with_it() {
        let pid = Job::shell("sleep 600 & echo $!").run().unwrap().stdout;
        let state = || Job::new("ps").args(["-o", "stat=", "-p", pid.trim()]).run().unwrap().stdout;
        let gone = (0..600).any(|_| {
            thread::sleep(TICK);
            matches!(state().trim().chars().next(), None | Some('Z'))
        });
        assert!(gone);
    }

    #[test]
    fn a_flood_of_output_keeps_its_start_and_end() {
        let output = Job::shell("echo first; head -c 20000000 /dev/zero; echo last").run().unwrap().stdout;
        assert!(output.starts_with("first\n") && output.ends_with("last\n") && output.contains("bytes left out"));
        assert!(output.len() < 3 << 20);
    }

    #[test]
    fn a_missing_program_is_named() {
        assert!(Job::new("no-such-program").run().unwrap_err().to_string().contains("cannot run no-such-program"));
    }
}
