//! A folder of cases with its settings, lock, holdout, ceilings and history.

mod cases;
pub(crate) mod ceilings;
pub(crate) mod check;
pub(crate) mod converter;
pub(crate) mod css;
mod environment;
mod glob;
pub(crate) mod history;
mod holdout;
pub(crate) mod init;
pub(crate) mod lock;
pub(crate) mod merge;
mod paths;
mod reach;
mod selftest;
pub(crate) mod settings;
pub(crate) mod split;
mod state;
mod stored;
mod task;
pub(crate) mod watch;
mod workers;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

pub(crate) use check::{CheckOptions, check};
pub(crate) use holdout::{HoldoutOptions, holdout};
pub(crate) use reach::{Reach, Seal};
pub(crate) use selftest::{SelftestOptions, selftest};

use crate::compare::Options;
use crate::error::{Error, Result};
use crate::process::Confinement;
use crate::render::Source;
use cases::Pair;
use holdout::Held;
use lock::Lock;
use paths::Places;
use settings::Settings;

/// The file in its workspace in which a builder says that the check is wrong.
pub(crate) const DISPUTE_FILE: &str = "DISPUTE.md";

const SETTINGS_FILE: &str = "fidelis.toml";
const LOCK_FILE: &str = "fidelis.lock";
const TASK_FILE: &str = "LOOP.md";
const CORPUS: &str = "corpus";
const HOLDOUT: &str = "holdout";
const BASELINES: &str = "baselines";
const MATERIALS: &str = "materials";
pub(crate) const OUT: &str = "fidelis-out";
const STATE: &str = ".fidelis";

/// A suite as it was when it was opened.
pub(crate) struct Suite {
    /// Its folder, as an absolute path without links.
    pub root: PathBuf,
    /// The browser to use in place of the one that would be found.
    pub browser: Option<String>,
    /// What converters and command gates are kept from.
    pub confinement: Option<Confinement>,
    places: Places,
    file: settings::File,
    settings: Settings,
    /// Every case by name, held back or not.
    pairs: Vec<Pair>,
    held: Held,
    /// The lock, or why it cannot be read.
    lock: Result<Lock, String>,
}

impl Suite {
    /// Reads the settings in `folder`, and finds the cases that they name.
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        if !folder.join(SETTINGS_FILE).exists() {
            let cause = "no such file, so this is no suite; \
                make one with `fidelis init REFERENCE CANDIDATE`, or name one with -C FOLDER";
            return Err(Error::input(paths::tidy(&folder.join(SETTINGS_FILE)).display(), cause));
        }
        let places = Places::new(folder)?;
        let file = settings::File::read(places.of(SETTINGS_FILE))?;
        let settings = file.parse()?;
        let mut pairs = cases::expand(&settings, &places, &file)?;
        let lock = Lock::read(&places.of(LOCK_FILE)).map_err(|error| error.to_string());
        for pair in &mut pairs {
            pair.is_visible |= lock.as_ref().is_ok_and(|lock| lock.revealed.cases.contains(&pair.name));
        }
        let (root, held) = (places.root.clone(), Held::read(&places)?);
        Ok(Self { root, browser: None, confinement: None, places, file, settings, pairs, held, lock })
    }

    /// The `[loop]` table of the settings, as the loop defines it.
    pub(crate) fn loop_settings<T: DeserializeOwned + Default>(&self) -> Result<T> {
        #[derive(Deserialize)]
        struct Top<T> {
            #[serde(default)]
            r#loop: T,
        }
        Ok(self.file.read_as::<Top<T>>()?.r#loop)
    }

    /// The folder for diff pictures and reports, as it is shown.
    pub(crate) fn out(&self) -> PathBuf {
        self.places.of(OUT)
    }

    /// The reference, candidate and options of the case with this name, or of the only one.
    pub(crate) fn pair(&self, name: Option<&str>) -> Result<(Source, Source, Options)> {
        let names: Vec<String> = name.into_iter().map(Into::into).collect();
        let [pair] = self.choose(&names)?[..] else {
            return Err(Error::Usage(format!("the suite has several cases; name one, such as {}", self.some_name())));
        };
        let candidate = pair.candidate.clone().or_else(|| check::last_candidate(self, pair));
        let missing = || Error::Usage(format!("{} has not been converted yet; run the check first", pair.name));
        Ok((pair.reference.clone(), candidate.ok_or_else(missing)?, self.options(pair)))
    }

    /// The cases that the check shows.
    fn visible(&self) -> impl Iterator<Item = &Pair> {
        self.pairs.iter().filter(|pair| pair.is_visible)
    }

    fn some_name(&self) -> &str {
        self.visible().next().map_or("", |pair| &pair.name)
    }

    /// The visible cases that any of `words` picks by name, glob or tag; without words, all.
    fn choose(&self, words: &[String]) -> Result<Vec<&Pair>> {
        let tests: Vec<_> = words.iter().map(|word| cases::picker(word)).collect();
        if let Some((word, _)) = words.iter().zip(&tests).find(|(_, picks)| !self.visible().any(picks)) {
            let names = self.visible().flat_map(|pair| pair.tags.iter().chain([&pair.name])).map(String::as_str);
            let advice = settings::advice(word, names);
            return Err(Error::Usage(format!("no case is named or tagged {word:?}; {advice}")));
        }
        let chosen: Vec<_> =
            self.visible().filter(|pair| tests.is_empty() || tests.iter().any(|picks| picks(pair))).collect();
        if chosen.is_empty() {
            return Err(Error::Usage("every case is held back, so there is nothing to check; add one".into()));
        }
        Ok(chosen)
    }

    /// How a case is compared. No page is served what is still held back, but for its own files.
    fn options(&self, pair: &Pair) -> Options {
        let mut options = pair.options.clone();
        options.render.browser.clone_from(&self.browser);
        let holdout = self.root.join(HOLDOUT);
        let hidden = &mut options.render.hidden;
        hidden.extend(if pair.lies_in_holdout { Held::paths(&self.root).to_vec() } else { vec![holdout] });
        if pair.is_visible {
            let held = self.pairs.iter().filter(|other| !other.is_visible);
            let exposed = held.filter(|other| pair.lies_in_holdout || !other.lies_in_holdout);
            hidden.extend(exposed.filter_map(|other| Some(self.places.absolute(other.reference.path()?))));
        }
        options
    }
}
