//! Finds Chromium and runs it on a pipe, in a profile that does not outlast it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use tempfile::TempDir;

use super::connection::{Connection, Router, Transport};
use crate::error::{Error, Result};
use crate::files;
use crate::render::fonts;

/// How to get a browser.
pub(super) const INSTALL: &str = "install one (on Debian: sudo apt install chromium-headless-shell; \
    elsewhere Chrome, Chromium or Edge), or name yours with --browser or FIDELIS_BROWSER";

/// Browsers in order of preference, by name on the PATH or by their usual place. The shells start and draw fastest.
const PROGRAMS: &[&str] = &[
    "chromium-headless-shell",
    "chrome-headless-shell",
    "headless_shell",
    "/usr/lib64/chromium-browser/headless_shell",
    "google-chrome-stable",
    "google-chrome",
    "/opt/google/chrome/chrome",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
];

const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    // The same pixels on every machine and in every run.
    "--disable-gpu",
    "--hide-scrollbars",
    "--force-color-profile=srgb",
    "--disable-lcd-text",
    "--font-render-hinting=none",
    "--disable-partial-raster",
    "--disable-checker-imaging",
    "--disable-threaded-animation",
    // Without this, a busy browser draws a frame before a sticky or fixed layer has been painted, and leaves it out.
    "--run-all-compositor-stages-before-draw",
    "--force-gpu-mem-available-mb=4096",
    "--lang=en-US",
    "--js-flags=--random-seed=1",
    // Animated pictures stay on their first frame, nothing is lazy, and a page is painted beyond its viewport.
    "--blink-settings=imageAnimationPolicy=2,lazyLoadEnabled=false,mainFrameClipsContent=false",
    // Only captures are looked at, so the frames between them are drawn into next to nothing.
    // The full browser never draws a frame in a window that is lower than its own toolbar.
    "--window-size=16,200",
    // All frames of a page share its process, where one session reaches them, and a reload keeps that process.
    "--disable-site-isolation-trials",
    "--disable-features=IsolateSandboxedIframes,RenderDocument,BackForwardCache,ProactivelySwapBrowsingInstance,\
        PaintHolding,LocalNetworkAccessChecks,HttpsUpgrades,Translate,MediaRouter,OptimizationHints,\
        SpareRendererForSitePerProcess",
    "--enable-features=EnablePortBoundCookies,NetworkServiceInProcess2",
    // No tab is in the background, and the browser does nothing of its own accord.
    "--disable-renderer-backgrounding",
    "--disable-backgrounding-occluded-windows",
    "--disable-background-timer-throttling",
    "--disable-ipc-flooding-protection",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-dev-shm-usage",
    "--block-new-web-contents",
    "--mute-audio",
    "--no-first-run",
    "--no-default-browser-check",
    "--password-store=basic",
    "--use-mock-keychain",
    // The proxy that an offline tab is given; see `Site::offline_proxy`.
    "--host-resolver-rules=MAP offline.invalid ~NOTFOUND",
];

/// Runs the browser, then removes its profile. The browser ends when its pipe closes, so this holds however we end.
const CLEANUP_SCRIPT: &str =
    r#"profile=$1; shift; "$@"; exec 3<&- 4>&-; read -r _; rm -rf -- "$profile" || { sleep 1; rm -rf -- "$profile"; }"#;

const LOG: &str = "browser.log";

/// The browser that `wanted` names, or else the best one installed.
pub(crate) fn find(wanted: Option<&str>) -> Result<PathBuf> {
    match wanted {
        Some(name) => which::which(name)
            .map_err(|_| Error::Unavailable(format!("the browser {name} is not a program that can be run; {INSTALL}"))),
        None => PROGRAMS
            .iter()
            .find_map(|name| which::which(name).ok())
            .ok_or_else(|| Error::Unavailable(format!("pages need a browser, and none was found; {INSTALL}"))),
    }
}

/// What a browser says to `--version`.
pub(super) fn version(program: &Path) -> Result<String> {
    let asked = Command::new(program).arg("--version").stdin(Stdio::null()).output();
    let said = asked.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    match said.contains(|c: char| c.is_ascii_digit()) {
        true => Ok(describe(&said, is_shell(program))),
        false => Err(Error::Unavailable(format!("{} does not answer as a browser; {INSTALL}", program.display()))),
    }
}

pub(super) fn is_shell(program: &Path) -> bool {
    program.file_name().is_some_and(|name| name.to_string_lossy().ends_with("shell"))
}

/// One name for a browser, whether `--version` or the protocol gave its number. The shell draws text in its own way.
pub(super) fn describe(product: &str, is_shell: bool) -> String {
    let number = product.split([' ', '/', '\n']).find(|word| word.starts_with(|c: char| c.is_ascii_digit()));
    format!("Chromium {}{}", number.unwrap_or("of unknown version"), if is_shell { " (headless shell)" } else { "" })
}

/// A browser that we started. It ends when this is dropped.
pub(super) struct Process {
    child: Child,
    profile: TempDir,
}

impl Process {
    pub(super) fn start(program: &Path, font_folders: &[PathBuf]) -> Result<(Self, Arc<Connection>)> {
        let profile = tempfile::Builder::new().prefix("fidelis-browser-").tempdir();
        let profile = profile.map_err(Error::write(&std::env::temp_dir()))?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", CLEANUP_SCRIPT, "fidelis-browser"]).arg(profile.path()).arg(program).args(FLAGS);
        command.arg(format!("--user-data-dir={}", profile.path().join("profile").display()));
        // Chromium will not start as root with its sandbox on.
        if geteuid().is_root() {
            command.arg("--no-sandbox");
        }
        if let Some(config) = fonts::configure(font_folders, profile.path())? {
            command.env("FONTCONFIG_FILE", config);
        }
        let failed = |cause| Error::Unavailable(format!("cannot start {}: {cause}; {INSTALL}", program.display()));
        let (child, replies, calls) = spawn(command, profile.path()).map_err(failed)?;
        let router = Arc::new(Router::default());
        let connection = Connection::new(Pipe(Mutex::new(calls)), router.clone());
        let process = Self { child, profile };
        std::thread::Builder::new().name("browser".into()).spawn(move || listen(replies, &router)).map_err(failed)?;
        Ok((process, connection))
    }

    /// The line of the browser's output that most likely says why it stopped.
    pub(super) fn exit_reason(&self) -> String {
        let log = files::read_text(&self.profile.path().join(LOG)).unwrap_or_default();
        let line = log.lines().find(|line| line.contains("FATAL")).or(log.lines().last()).unwrap_or("it said nothing");
        line.split_once("] ").map_or(line, |(_, words)| words).chars().take(300).collect()
    }
}

/// The profile is of no use to anyone, so there is nothing that an orderly exit would save.
impl Drop for Process {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.wait();
        // A process that is dying may still add a file.
        let _ = (0..20).find(|_| {
            let is_gone = std::fs::remove_dir_all(self.profile.path()).is_ok() || !self.profile.path().exists();
            std::thread::yield_now();
            is_gone
        });
    }
}

/// Starts the command in a process group of its own, which Ctrl-C does not reach, with the protocol on files 3 and 4.
fn spawn(mut command: Command, profile: &Path) -> io::Result<(Child, PipeReader, PipeWriter)> {
    let ((their_calls, calls), (replies, their_replies)) = (io::pipe()?, io::pipe()?);
    let mappings = vec![
        FdMapping { parent_fd: their_calls.into(), child_fd: 3 },
        FdMapping { parent_fd: their_replies.into(), child_fd: 4 },
    ];
    command.fd_mappings(mappings).map_err(io::Error::other)?;
    command.env("TZ", "UTC").env("LANGUAGE", "en_US").process_group(0);
    // The full browser puts a socket in its temporary folder, and a socket's path is limited to about 100 bytes.
    // A relative path stays short however long the profile's is.
    command.current_dir(profile).env("TMPDIR", ".");
    // The keeper reads its input to learn that we are gone; until then the log is ours to read.
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(File::create(profile.join(LOG))?);
    Ok((command.spawn()?, replies, calls))
}

/// Messages on the pipe end in a zero byte.
struct Pipe(Mutex<PipeWriter>);

impl Transport for Pipe {
    fn send(&self, mut message: Vec<u8>) -> io::Result<()> {
        message.push(0);
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write_all(&message)
    }
}

fn listen(replies: PipeReader, router: &Router) {
    let (mut replies, mut message) = (BufReader::with_capacity(1 << 16, replies), Vec::new());
    while replies.read_until(0, &mut message).is_ok() && message.pop() == Some(0) {
        router.deliver(&message);
        message.clear();
    }
    router.close();
}
