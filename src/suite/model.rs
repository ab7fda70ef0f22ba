//! A suite loaded from its folder: its settings, its cases, its lock and what it holds back.

use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_engine::options::Options;
use fidelis_source::Source;
use fidelis_system::paths::normalize;
use fidelis_system::process::Confinement;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::config::{CaseSpec, CaseTable, Catalog, FixtureTable, Settings, SettingsFile, expand_cases, suggestion};
use super::layout::{HOLDOUT, MATERIALS, OUT, RECORDINGS, SETTINGS_FILE, SuitePaths};
use super::store::{HeldWidths, Lock};

/// A suite as it was when it was opened.
pub(crate) struct Suite {
    /// The suite's folder, absolute and without symbolic links.
    pub root: PathBuf,
    pub paths: SuitePaths,
    /// The browser to use in place of the one that would be found.
    pub browser: Option<String>,
    /// The sandbox in which converters and command gates run.
    pub confinement: Option<Confinement>,
    pub(super) settings: Settings,
    /// Every case, held back or not, sorted by name.
    pub(super) cases: Vec<CaseSpec>,
    pub(super) held_widths: HeldWidths,
    /// The lock, or why it cannot be read.
    pub(super) lock: Result<Lock, String>,
    settings_file: SettingsFile,
}

impl Suite {
    /// Reads the settings in `folder`, and finds the cases that they name.
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        if !folder.join(SETTINGS_FILE).exists() {
            let cause = "no such file, so this folder is not a suite; \
                make one with `fidelis init REFERENCE CANDIDATE` or `fidelis record SOURCE`, or name one with -C FOLDER";
            return Err(Error::input(normalize(&folder.join(SETTINGS_FILE)).display(), cause));
        }
        let paths = SuitePaths::new(folder)?;
        Self::with_settings(SettingsFile::read(paths.shown(SETTINGS_FILE))?, paths)
    }

    /// The suite that some settings make, which need not have been written yet.
    pub(super) fn with_settings(settings_file: SettingsFile, paths: SuitePaths) -> Result<Self> {
        let settings = settings_file.parse()?;
        let mut cases = expand_cases(&settings, &paths, &settings_file)?;
        let lock = Lock::read(&paths).map_err(|error| error.to_string());
        for spec in &mut cases {
            spec.is_visible |= lock.as_ref().is_ok_and(|lock| lock.revealed.cases.contains(&spec.name));
        }
        let (root, held_widths) = (paths.root.clone(), HeldWidths::read(&paths)?);
        Ok(Self { root, paths, browser: None, confinement: None, settings, cases, held_widths, lock, settings_file })
    }

    /// The `[loop]` table of the settings, read as the loop's own type.
    pub(crate) fn loop_settings<T: DeserializeOwned + Default>(&self) -> Result<T> {
        #[derive(Deserialize)]
        struct Top<T> {
            #[serde(default)]
            r#loop: T,
        }
        Ok(self.settings_file.read_as::<Top<T>>()?.r#loop)
    }

    /// The folder for diff pictures and reports, as output shows it.
    pub(crate) fn out(&self) -> PathBuf {
        self.paths.shown(OUT)
    }

    /// Whether any case or width is held back.
    pub(crate) fn has_holdout(&self) -> bool {
        self.holdout_cases().next().is_some()
    }

    /// How a builder finds a case's converter: by its files, or else by its command.
    pub(super) fn converter_name(&self, spec: &CaseSpec) -> Option<String> {
        let table = self.table(spec);
        let command = table.converter.as_ref()?;
        Some(if table.converter_files.is_empty() { command.join(" ") } else { table.converter_files.join(", ") })
    }

    /// The cases that the check shows.
    pub(super) fn visible_cases(&self) -> impl Iterator<Item = &CaseSpec> {
        self.cases.iter().filter(|spec| spec.is_visible)
    }

    /// The cases that are held back whole, or that have held-back widths.
    pub(super) fn holdout_cases(&self) -> impl Iterator<Item = &CaseSpec> {
        self.cases.iter().filter(|spec| !spec.is_visible || !self.held_back_widths(spec).is_empty())
    }

    /// The case with exactly this name, held back or not.
    pub(super) fn case(&self, name: &str) -> Option<&CaseSpec> {
        self.cases.binary_search_by(|spec| spec.name.as_str().cmp(name)).ok().map(|index| &self.cases[index])
    }

    /// Whether a case or a table has this name in any letter case. Their files would collide on macOS and Windows.
    pub(super) fn has_name_like(&self, name: &str) -> bool {
        let tables = self.settings.cases.iter().filter_map(|table| table.name.as_ref());
        self.cases.iter().map(|spec| &spec.name).chain(tables).any(|own| own.to_lowercase() == name.to_lowercase())
    }

    /// Whether the check shows a case with exactly this name.
    pub(super) fn is_visible(&self, name: &str) -> bool {
        self.case(name).is_some_and(|spec| spec.is_visible)
    }

    /// The visible cases that any of `selectors` picks by name, glob or tag. Without selectors, all of them.
    pub(super) fn select(&self, selectors: &[String]) -> Result<Vec<&CaseSpec>> {
        let predicates: Vec<_> = selectors.iter().map(|selector| CaseSpec::selected_by(selector)).collect();
        if let Some((unknown, _)) =
            selectors.iter().zip(&predicates).find(|(_, picks)| !self.visible_cases().any(picks))
        {
            let known = self.visible_cases().flat_map(|spec| spec.tags.iter().chain([&spec.name])).map(String::as_str);
            return Err(Error::Usage(format!(
                "no case is named or tagged {unknown:?}; {}",
                suggestion(unknown, known)
            )));
        }
        let is_selected = |spec: &&CaseSpec| predicates.is_empty() || predicates.iter().any(|picks| picks(spec));
        let selected: Vec<_> = self.visible_cases().filter(is_selected).collect();
        if selected.is_empty() && self.catalogs().next().is_none() {
            return Err(Error::Usage("every case is held back, so there is nothing to check; add a case".into()));
        }
        Ok(selected)
    }

    /// Each Storybook and sitemap, with the index of its `[[case]]` table.
    pub(super) fn catalogs(&self) -> impl Iterator<Item = (usize, Catalog)> {
        let tables = self.settings.cases.iter().enumerate();
        tables.filter_map(|(index, table)| Some((index, Catalog::of(table, &self.paths)?)))
    }

    /// The options of the `[[case]]` table with this index.
    pub(super) fn table_options(&self, index: usize) -> Result<Options> {
        let mut options = self.settings.options_of(index, &self.paths)?;
        options.render.browser.clone_from(&self.browser);
        Ok(options)
    }

    /// The folder of recordings, if any case has one.
    pub(super) fn recordings_folder(&self) -> Option<PathBuf> {
        self.cases.iter().any(|spec| spec.reference.is_recording()).then(|| self.root.join(RECORDINGS))
    }

    /// The `[[case]]` table that a case comes from.
    pub(super) fn table(&self, spec: &CaseSpec) -> &CaseTable {
        &self.settings.cases[spec.table_index]
    }

    /// The options with which a case is compared. They keep a page from loading other cases' holdout files.
    pub(super) fn compare_options(&self, spec: &CaseSpec) -> Options {
        let mut options = spec.options.clone();
        options.render.browser.clone_from(&self.browser);
        let hidden = &mut options.render.hidden;
        hidden.extend(spec.reference.is_recording().then(|| self.root.join(RECORDINGS)));
        if spec.is_in_holdout_folder {
            hidden.extend(HeldWidths::secret_paths(&self.root));
        } else {
            hidden.push(self.root.join(HOLDOUT));
        }
        if spec.is_visible {
            let held_back = self.cases.iter().filter(|other| !other.is_visible);
            let not_yet_hidden = held_back.filter(|other| spec.is_in_holdout_folder || !other.is_in_holdout_folder);
            hidden.extend(not_yet_hidden.filter_map(|other| self.paths.absolute_source(&other.reference)));
        }
        options
    }

    /// The widths of a visible case that are held back now, in ascending order.
    pub(super) fn held_back_widths(&self, spec: &CaseSpec) -> Vec<u32> {
        self.held_widths.of_case(spec, &self.revealed_widths(spec))
    }

    /// The widths of a case that were held back and have been revealed.
    pub(super) fn revealed_widths(&self, spec: &CaseSpec) -> Vec<u32> {
        self.lock.iter().filter_map(|lock| lock.revealed.widths.get(&spec.name)).flatten().copied().collect()
    }

    /// The user's own self-test fixtures for a case.
    pub(super) fn fixtures<'a>(&'a self, spec: &'a CaseSpec) -> impl Iterator<Item = &'a FixtureTable> {
        let belongs =
            |fixture: &&FixtureTable| fixture.case.as_ref().map_or(!spec.is_holdout, |name| *name == spec.name);
        self.settings.fixtures.iter().filter(belongs)
    }

    /// Where `init` took a case's reference from.
    pub(super) fn origin(&self, spec: &CaseSpec) -> Option<Source> {
        self.table(spec).origin.as_ref().map(|origin| self.paths.source(origin))
    }

    /// What a builder works from: the case's folder in `materials/`, or else the reference, unless that is markup.
    pub(super) fn materials(&self, spec: &CaseSpec) -> Option<PathBuf> {
        let folder = Some(self.paths.shown(MATERIALS).join(&spec.name)).filter(|folder| folder.is_dir());
        folder.or(spec.reference.path().filter(|_| !spec.has_markup_reference()).map(Into::into))
    }
}
