//! Runs Chromium on a pipe, in a profile that does not outlast it.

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
use super::programs::INSTALL;
use crate::error::{Error, Result};
use crate::files;
use crate::render::fonts;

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
    // A smooth scroll jumps to its end. There is a mouse, which a browser without a display would deny.
    "--blink-settings=imageAnimationPolicy=2,lazyLoadEnabled=false,mainFrameClipsContent=false,\
     scrollAnimatorEnabled=false,primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    // A tiny window makes the frames between captures cheap to draw.
    // The full browser never draws a frame in a window that is lower than its own toolbar.
    "--window-size=16,200",
    // All frames of a page share its process, where one session reaches them, and a reload keeps that process.
    "--disable-site-isolation-trials",
    "--disable-features=IsolateSandboxedIframes,RenderDocument,BackForwardCache,ProactivelySwapBrowsingInstance,\
        PaintHolding,LocalNetworkAccessChecks,HttpsUpgrades,Translate,MediaRouter,OptimizationHints,\
        SpareRendererForSitePerProcess",
    "--enable-features=EnablePortBoundCookies,NetworkServiceInProcess2",
    // No tab is throttled, and the browser starts no background work or traffic.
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

/// A shell script that runs the browser and then removes its profile. The browser exits when its pipe closes, so the
/// profile goes even if fidelis is killed.
const CLEANUP_SCRIPT: &str =
    r#"profile=$1; shift; "$@"; exec 3<&- 4>&-; read -r _; rm -rf -- "$profile" || { sleep 1; rm -rf -- "$profile"; }"#;

const LOG: &str = "browser.log";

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

    /// Why the browser stopped, and what to do about it.
    pub(super) fn exit_reason(&self) -> String {
        exit_reason(&files::read_text(&self.profile.path().join(LOG)).unwrap_or_default())
    }
}

/// Picks the line of a browser's output that most likely says why it stopped.
fn exit_reason(log: &str) -> String {
    /// Characters of that line that are shown.
    const LONGEST: usize = 300;
    const SANDBOX_FAILURES: [&str; 3] = ["No usable sandbox", "SUID sandbox helper", "Failed to move to new namespace"];
    if let Some(failure) = SANDBOX_FAILURES.iter().find(|failure| log.contains(**failure)) {
        return format!(
            "its sandbox cannot start (\"{failure}\"); allow unprivileged user namespaces, or install a browser that \
             brings a sandbox helper: Google Chrome's package, or on Debian chromium with chromium-sandbox"
        );
    }
    let line = log.lines().find(|line| line.contains("FATAL")).or(log.lines().last()).unwrap_or("it printed nothing");
    let cause: String = line.split_once("] ").map_or(line, |(_, words)| words).chars().take(LONGEST).collect();
    format!("{cause}; fix that, or name another browser with --browser or FIDELIS_BROWSER")
}

/// Kills the browser outright: the profile is thrown away, so an orderly exit would save nothing.
impl Drop for Process {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.wait();
        // A dying process may still add a file to the profile, so its removal is retried.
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
    // The full browser does not start unless it can make a folder for crash reports, by default in the user's home.
    command.env("BREAKPAD_DUMP_LOCATION", profile);
    // The clean-up script waits for its input to close, so the log stays readable for as long as we run.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reason_for_an_exit_is_the_telling_line_with_advice() {
        for (log, wanted) in [
            ("[1:ERROR:a.cc] noise\n[2:FATAL:b.cc] Out of room.\n#0 0x12", "Out of room.; fix that"),
            ("chrome: libnss3.so: cannot open shared object file\n", "chrome: libnss3.so: cannot open"),
            ("[2:FATAL:z.cc] No usable sandbox! See the manual", "its sandbox cannot start"),
            ("", "it printed nothing"),
        ] {
            assert!(exit_reason(log).starts_with(wanted), "{}", exit_reason(log));
        }
    }
}
