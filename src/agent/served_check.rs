//! The served check: `fidelis check` inside a loop asks the loop to run the check. The two talk through files, which
//! works even from a sandbox that allows no browser and no socket.
//!
//! Requests are written in the workspace, and answers in a folder that the builder can only read. So the loop never
//! writes through a link that the builder made, and the builder cannot forge an answer.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, thread};

use fidelis_core::error::{Error, Result};
use fidelis_engine::RenderContext;
use fidelis_engine::compare::Progress;
use fidelis_system::files;
use fidelis_system::paths::RealPath;
use fidelis_system::process::interrupt;
use serde::{Deserialize, Serialize};

use super::workspace::{REQUESTS, read_untrusted};
use crate::result::run::Run;
use crate::suite::{self, CheckOptions, Coverage, Suite};

/// The variables that tell the builder's processes where the loop is.
const ANSWERS_VARIABLE: &str = "FIDELIS_LOOP";
const SUITE_VARIABLE: &str = "FIDELIS_SUITE";
const WORKSPACE_VARIABLE: &str = "FIDELIS_WORKSPACE";
/// The file among the answers that is locked for as long as the loop listens.
const LISTENING: &str = "listening";
const REQUEST_SUFFIX: &str = ".request";
/// A request only lists case names, so anything longer is a mistake.
const MAX_REQUEST_BYTES: u64 = 1 << 20;
/// How often either side looks for the other's file.
pub(crate) const POLL: Duration = Duration::from_millis(20);

#[derive(Default, Serialize, Deserialize)]
struct Request {
    cases: Vec<String>,
    #[serde(default)]
    coverage: Coverage,
}

type Answer = Result<Run, String>;

/// Where a loop takes requests, and gives answers.
#[derive(Clone)]
pub(crate) struct Address {
    pub(crate) suite: PathBuf,
    pub(crate) workspace: PathBuf,
    pub(crate) answers: PathBuf,
}

/// The loop's end of the channel, for one turn of the builder.
pub(crate) struct Listener {
    address: Address,
    answered: HashSet<OsString>,
    _lock: File,
}

impl Address {
    /// The loop that this process runs in. There is none if `folder` (by default the working folder) is a different
    /// suite.
    pub(crate) fn of_this_process(folder: Option<&Path>) -> Option<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let (answers, suite) = (variable(ANSWERS_VARIABLE)?, variable(SUITE_VARIABLE)?);
        let folder = folder.unwrap_or(Path::new("."));
        let is_another = folder.join("fidelis.toml").exists() && folder.real().is_ok_and(|own| own != suite);
        (!is_another).then_some(Self { suite, workspace: variable(WORKSPACE_VARIABLE)?, answers })
    }

    pub(crate) fn environment(&self) -> [(&'static str, String); 3] {
        [(ANSWERS_VARIABLE, &self.answers), (SUITE_VARIABLE, &self.suite), (WORKSPACE_VARIABLE, &self.workspace)]
            .map(|(name, path)| (name, path.display().to_string()))
    }

    /// Has the loop check `cases`, or all if there are none, and waits for its answer.
    pub(crate) fn ask(&self, cases: &[String], coverage: Coverage) -> Result<Run> {
        let name = format!("{:016x}{REQUEST_SUFFIX}", fastrand::u64(..));
        let (request, answer) = (self.workspace.join(REQUESTS).join(&name), self.answers.join(&name));
        files::write(&request, serde_json::json!(Request { cases: cases.to_vec(), coverage }).to_string())?;
        while !answer.exists() && self.is_listening() && !interrupt::requested() {
            thread::sleep(POLL);
        }
        let _ = fs::remove_file(&request);
        if !answer.exists() {
            let advice = format!("to check without it, unset {ANSWERS_VARIABLE}");
            return Err(Error::Unavailable(format!("the loop that serves the check has ended its round; {advice}")));
        }
        let answer: Answer =
            serde_json::from_slice(&files::read(&answer)?).map_err(|cause| Error::input(answer.display(), cause))?;
        answer.map_err(Error::Unavailable)
    }

    fn is_listening(&self) -> bool {
        File::open(self.answers.join(LISTENING)).is_ok_and(|file| file.try_lock_shared().is_err())
    }

    pub(crate) fn listen(&self) -> Result<Listener> {
        self.clear();
        let path = self.answers.join(LISTENING);
        files::write(&path, "")?;
        let lock = File::open(&path).and_then(|file| file.lock().map(|()| file)).map_err(Error::write(&path))?;
        files::write(&self.workspace.join(REQUESTS).join(".gitignore"), "*\n")?;
        Ok(Listener { address: self.clone(), answered: HashSet::new(), _lock: lock })
    }

    /// Removes both folders of the channel, or whatever stands in their place. Links are not followed.
    fn clear(&self) {
        for folder in [&self.workspace.join(REQUESTS), &self.answers] {
            let _ = fs::remove_dir_all(folder).or_else(|_| fs::remove_file(folder));
        }
    }
}

impl Listener {
    /// Answers one waiting request, if there is one, by calling `check` with its cases.
    pub(crate) fn answer(&mut self, check: impl FnOnce(Vec<String>, Coverage) -> Result<Run>) -> Result<()> {
        let waiting =
            fs::read_dir(self.address.workspace.join(REQUESTS)).into_iter().flatten().flatten().find(|entry| {
                let name = entry.file_name();
                name.as_encoded_bytes().ends_with(REQUEST_SUFFIX.as_bytes()) && self.answered.insert(name)
            });
        let Some(entry) = waiting else { return Ok(()) };
        let request =
            read_untrusted(&entry.path(), MAX_REQUEST_BYTES).and_then(|text| serde_json::from_str(&text).ok());
        let answer: Answer = match request {
            Some(Request { cases, coverage }) => check(cases, coverage).map_err(|error| error.to_string()),
            None => Err("the loop could not read the request; run the check again".into()),
        };
        let path = self.address.answers.join(entry.file_name());
        files::write(&path, serde_json::to_vec(&answer).map_err(|cause| Error::input(path.display(), cause))?)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.address.clear();
    }
}

/// Checks the suite at `folder`: by the loop if this process runs in one, and otherwise in `render_context`.
pub(crate) fn check(
    folder: Option<&Path>,
    render_context: &RenderContext,
    cases: Vec<String>,
    progress: Progress,
) -> Result<Run> {
    let coverage = Coverage::ForAdvice;
    if let Some(address) = Address::of_this_process(folder) {
        return address.ask(&cases, coverage);
    }
    let suite = Suite::open(folder.unwrap_or(Path::new(".")))?;
    suite::check(
        &suite,
        render_context,
        &CheckOptions { cases, coverage, record: true, ..CheckOptions::default() },
        progress,
    )
}
