//! The browsers that are running: started when first needed, shared, and replaced when they die.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use fidelis_core::error::{Error, Result};
use fidelis_source::{RenderOptions, fonts};
use fidelis_system::platform::BROWSER_TELLS_VERSION;
use serde_json::json;

use super::connection::{BrowserError, CdpSession, Connection, text};
use super::launch::Process;
use super::programs;

/// How long a browser may take to start, on a busy machine with no font cache yet.
const START_TIME: Duration = Duration::from_secs(60);

/// One browser for each distinct choice of program and fonts.
#[derive(Default)]
pub struct Browsers(Mutex<Vec<RunningBrowser>>);

struct RunningBrowser {
    program: Option<String>,
    font_folders: Vec<PathBuf>,
    font_signature: String,
    browser: Arc<Browser>,
}

impl RunningBrowser {
    fn serves(&self, options: &RenderOptions) -> bool {
        self.program == options.browser && self.font_folders == options.fonts
    }
}

impl Browsers {
    fn entries(&self) -> MutexGuard<'_, Vec<RunningBrowser>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The name and version of the browser, if one was started for these options.
    pub fn version(&self, options: &RenderOptions) -> Option<String> {
        self.entries().iter().find(|entry| entry.serves(options)).map(|entry| entry.browser.version.clone())
    }

    /// The browser for these options, which is started unless it is running.
    pub fn get(&self, options: &RenderOptions) -> Result<Arc<Browser>> {
        let font_signature = fonts::signature(&options.fonts)?;
        let mut entries = self.entries();
        entries.retain(|entry| {
            !entry.serves(options) || entry.font_signature == font_signature && !entry.browser.connection.is_closed()
        });
        if let Some(entry) = entries.iter().find(|entry| entry.serves(options)) {
            return Ok(entry.browser.clone());
        }
        let browser = Arc::new(Browser::start(options)?);
        let (program, font_folders) = (options.browser.clone(), options.fonts.clone());
        entries.push(RunningBrowser { program, font_folders, font_signature, browser: browser.clone() });
        Ok(browser)
    }
}

/// The name and version of the browser that these options select. An installed one is only asked for `--version`.
pub fn version(options: &RenderOptions) -> Result<String> {
    match options.browser.as_deref() {
        wanted if wanted.is_some_and(is_address) || !BROWSER_TELLS_VERSION => Ok(Browser::start(options)?.version),
        wanted => {
            let usable =
                |program: &PathBuf| programs::describe(&programs::product(program)?, programs::is_shell(program)).ok();
            let unusable = || {
                Error::Unavailable(format!("no browser tells a version that fidelis can use; {}", programs::INSTALL))
            };
            programs::find(wanted)?.iter().find_map(usable).ok_or_else(unusable)
        }
    }
}

fn is_address(browser: &str) -> bool {
    browser.starts_with("ws://") || browser.starts_with("wss://")
}

/// A running browser.
pub struct Browser {
    pub connection: Arc<Connection>,
    /// Its name and version, as results show them.
    pub version: String,
    /// The program, unless we only attached to the browser.
    pub program: Option<PathBuf>,
    /// Why each browser that would have been preferred did not start.
    pub passed_over: Vec<String>,
    /// Absent for one that we only attached to.
    process: Option<Process>,
}

impl Browser {
    /// Attaches to the browser at the options' address, or launches the first installed one that works.
    fn start(options: &RenderOptions) -> Result<Self> {
        if let Some(address) = options.browser.as_deref().filter(|browser| is_address(browser)) {
            let (connection, product) = attach(address, options)?;
            let too_old = |cause| Error::Unavailable(format!("cannot use the running browser: {cause}"));
            let version = programs::describe(&product, false).map_err(too_old)?;
            return Ok(Self { connection, version, program: None, passed_over: Vec::new(), process: None });
        }
        let mut passed_over = Vec::new();
        for program in programs::find(options.browser.as_deref())? {
            let (process, connection) = Process::start(&program, &options.fonts)?;
            match handshake(&program, &process, &connection) {
                Ok(version) => {
                    return Ok(Self {
                        connection,
                        version,
                        program: Some(program),
                        passed_over,
                        process: Some(process),
                    });
                }
                Err(cause) => passed_over.push(format!("{} did not start as a browser: {cause}", program.display())),
            }
        }
        Err(Error::Unavailable(passed_over.join(". ")))
    }

    /// Whether we launched the browser, so that it runs with our flags.
    pub fn is_launched(&self) -> bool {
        self.process.is_some()
    }
}

/// Waits for a browser that was just launched to answer. Gives its name and version, or the reason why it cannot be used.
fn handshake(program: &Path, process: &Process, connection: &Arc<Connection>) -> Result<String, String> {
    match CdpSession::new(connection).call("Browser.getVersion", json!({}), Instant::now() + START_TIME) {
        Ok(about) => programs::describe(text(&about["product"]), programs::is_shell(program)),
        Err(BrowserError::Closed) => Err(process.exit_reason()),
        Err(_) => Err(format!("it gave no answer in {} s; name another browser with --browser", START_TIME.as_secs())),
    }
}

#[cfg(feature = "attach")]
fn attach(address: &str, options: &RenderOptions) -> Result<(Arc<Connection>, String)> {
    if !options.fonts.is_empty() {
        return Err(Error::Usage("--fonts cannot reach a running browser; install the fonts where it runs".into()));
    }
    super::attach::connect(address)
}

#[cfg(not(feature = "attach"))]
fn attach(_address: &str, _options: &RenderOptions) -> Result<(Arc<Connection>, String)> {
    let advice = "build fidelis with `--features attach`, or give --browser the path of a program";
    Err(Error::Unavailable(format!("this build cannot attach to a running browser; {advice}")))
}
