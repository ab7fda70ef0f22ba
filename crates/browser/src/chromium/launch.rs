//! Runs Chromium on a pipe, in a profile that does not outlast it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Write};

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use fidelis_core::error::{Error, Result};
use fidelis_source::fonts;
use fidelis_system::files;
use fidelis_system::platform::{self, PipedBrowser};
use tempfile::TempDir;

use super::connection::{Connection, Router, Transport};
use super::programs::INSTALL;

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
    "--block-new-web-contents",
    "--mute-audio",
    "--no-first-run",
    "--no-default-browser-check",
    "--password-store=basic",
    "--use-mock-keychain",
    // The proxy that an offline tab is given; see `Site::offline_proxy`.
    "--host-resolver-rules=MAP offline.invalid ~NOTFOUND",
];

/// With less shared memory than this, the browser is told to use temporary files, which makes a sweep a tenth slower.
const SHARED_MEMORY_BYTES: u64 = 4 << 30;

const LOG: &str = "browser.log";

/// A browser that we started. It ends when this is dropped.
pub(super) struct Process {
    child: PipedBrowser,
    profile: TempDir,
}

impl Process {
    pub(super) fn start(program: &Path, font_folders: &[PathBuf]) -> Result<(Self, Arc<Connection>)> {
        let profile = tempfile::Builder::new().prefix("fidelis-browser-").tempdir();
        let profile = profile.map_err(Error::write(&std::env::temp_dir()))?;
        let font_config = fonts::configure(font_folders, profile.path())?;
        let failed = |cause| Error::Unavailable(format!("cannot start {}: {cause}; {INSTALL}", program.display()));
        let log = File::create(profile.path().join(LOG)).map_err(failed)?;
        let configure = |command: &mut Command| {
            command.args(FLAGS).arg(format!("--user-data-dir={}", profile.path().join("profile").display()));
            // Chromium will not start as root with its sandbox on.
            command.args(platform::is_superuser().then_some("--no-sandbox"));
            command.args((!platform::has_shared_memory(SHARED_MEMORY_BYTES)).then_some("--disable-dev-shm-usage"));
            command.envs(font_config.map(|config| ("FONTCONFIG_FILE", config)));
            command.env("TZ", "UTC").env("LANGUAGE", "en_US");
            // The full browser does not start unless it can make a folder for crash reports, by default in the user's home.
            command.env("BREAKPAD_DUMP_LOCATION", profile.path());
            command.stdout(Stdio::null()).stderr(log);
        };
        let (child, replies, calls) = PipedBrowser::start(program, profile.path(), configure).map_err(failed)?;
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
            "its sandbox cannot start (\"{failure}\"); Ubuntu from 24.04 denies that to the browsers of Playwright and \
             Puppeteer. Install Google Chrome's package (`npx playwright install chrome`), or on Debian chromium-sandbox; or \
             allow it with `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
        );
    }
    let line = log.lines().find(|line| line.contains("FATAL")).or(log.lines().last()).unwrap_or("it printed nothing");
    let cause: String = line.split_once("] ").map_or(line, |(_, words)| words).chars().take(LONGEST).collect();
    format!("{cause}; fix that, or name another browser with --browser or FIDELIS_BROWSER")
}

/// Kills the browser outright: the profile is thrown away, so an orderly exit would save nothing.
impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill();
        // A dying process may still add a file to the profile, or on Windows hold one, so its removal is retried.
        let path = self.profile.path();
        for pause in (0..10).map(|attempt| Duration::from_millis(1 << attempt)) {
            if std::fs::remove_dir_all(path).is_ok() || !path.exists() {
                break;
            }
            std::thread::sleep(pause);
        }
    }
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
