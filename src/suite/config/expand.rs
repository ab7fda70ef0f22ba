//! Expands the `[[case]]` tables of the settings into cases.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use fidelis_core::error::{Error, Result};
use fidelis_source::{RECORDING_SUFFIX, Source, lists};

use super::case::{CaseSpec, is_live};
use super::case_names::{default_name, validate_name};
use super::catalog::{Catalog, CatalogEntry, Listing};
use super::css_rules::CssRules;
use super::file::SettingsFile;
use super::settings::{CaseTable, Settings};

use super::suggest::suggestion;
use super::variants::with_variants;
use super::widths::{DEFAULT_PAGE_WIDTHS, RECORDED_WIDTHS};
use super::{converter_command, holdout_split};
use crate::suite::layout::{HOLDOUT, SuitePaths, glob};

/// One held-back width for each fifth of the range, from phones to desktops.
const DEFAULT_HELD_WIDTH_COUNT: u16 = 5;

/// Long enough for an office suite to start and convert a large document.
const DEFAULT_CONVERTER_TIMEOUT: Duration = Duration::from_secs(120);

/// An error in a `[[case]]` table.
struct KeyError {
    /// The key whose line is reported.
    key: &'static str,
    message: String,
}

impl KeyError {
    fn new(key: &'static str, message: impl Into<String>) -> Self {
        Self { key, message: message.into() }
    }
}

/// Every case of the settings, sorted by name. A listed case replaces a glob's match of the same name and reference.
pub(crate) fn expand_cases(settings: &Settings, paths: &SuitePaths, file: &SettingsFile) -> Result<Vec<CaseSpec>> {
    if settings.cases.is_empty() {
        let message = "there are no cases; add a [[case]] with `reference` and `candidate`";
        return Err(file.error_at_key(("case", 0), "", message));
    }
    if !(0.0..1.0).contains(&settings.holdout.share) {
        let message = "the share is out of range; write 0.2 to hold back one in five";
        return Err(file.error_at_key(("holdout", 0), "share", message));
    }
    let is_glob = |index: usize| glob::is_glob(&settings.cases[index].reference, &paths.root);
    let (globs, listed): (Vec<usize>, Vec<usize>) = (0..settings.cases.len()).partition(|&index| is_glob(index));
    let mut specs = BTreeMap::<String, CaseSpec>::new();
    for index in listed.into_iter().chain(globs) {
        let locate = |error: KeyError| file.error_at_key(("case", index), error.key, error.message);
        let table = &settings.cases[index];
        let mut expanded = Vec::new();
        if Catalog::of(table, paths).is_none() {
            expanded = expand_table(settings, index, paths).map_err(locate)?;
        } else if [&table.storybook, &table.sitemap, &table.candidate].into_iter().flatten().count() > 1
            || table.converter.is_some()
        {
            let message = "give only one of `storybook`, `sitemap`, `candidate` and `converter`";
            return Err(locate(KeyError::new("candidate", message)));
        } else {
            for (name, link) in Listing::read(table, paths)?.cases {
                expanded.extend(expand_entry(settings, index, paths, CatalogEntry { name, link }).map_err(locate)?);
            }
        }
        for spec in expanded {
            match specs.get(&spec.name) {
                None => drop(specs.insert(spec.name.clone(), spec)),
                Some(first) if first.reference == spec.reference && spec.is_glob_match && !first.is_glob_match => {}
                Some(_) => {
                    let message = format!("two cases are named {:?}; give this table another `name`", spec.name);
                    return Err(locate(KeyError::new("name", message)));
                }
            }
        }
    }
    let specs: Vec<CaseSpec> = specs.into_values().collect();
    validate_fixtures(settings, &specs, file)?;
    Ok(specs)
}

/// Refuses a `[[fixture]]` that belongs to no case outside the holdout.
fn validate_fixtures(settings: &Settings, specs: &[CaseSpec], file: &SettingsFile) -> Result<()> {
    let names = || specs.iter().filter(|spec| !spec.is_holdout).map(|spec| spec.name.as_str());
    for (index, fixture) in settings.fixtures.iter().enumerate() {
        let name = fixture.case.as_deref().unwrap_or_default();
        if !(names().any(|other| other == name) || fixture.case.is_none() && names().count() == 1) {
            let message = format!("this fixture needs the name of a case in `case`; {}", suggestion(name, names()));
            return Err(file.error_at_key(("fixture", index), "candidate", message));
        }
    }
    Ok(())
}

/// The cases of a story or page of the `[[case]]` table with this index, whether it has been recorded or not.
pub(crate) fn entry_cases(
    settings: &Settings,
    index: usize,
    paths: &SuitePaths,
    entry: CatalogEntry,
) -> Result<Vec<CaseSpec>> {
    expand_entry(settings, index, paths, entry).map_err(|error| Error::Usage(error.message))
}

fn expand_entry(
    settings: &Settings,
    index: usize,
    paths: &SuitePaths,
    entry: CatalogEntry,
) -> Result<Vec<CaseSpec>, KeyError> {
    let table = &settings.cases[index];
    let excluded = excluded(table)?.iter().any(|excluded| excluded.is_match(&entry.name));
    let Some(catalog) = Catalog::of(table, paths).filter(|_| !excluded) else { return Ok(Vec::new()) };
    let prefix = table.name.clone().unwrap_or_else(|| default_name(&Source::from(&table.reference)));
    let found =
        glob::Match { path: format!("{}/{}{RECORDING_SUFFIX}", table.reference, entry.name), name: entry.name.clone() };
    let mut spec = case_spec(settings, index, paths, &found, format!("{prefix}/{}", entry.name), false)?;
    spec.options.render.root = spec.options.render.root.or(catalog.folder().filter(|folder| folder.is_dir()));
    spec.options.render.base_path = catalog.base_path(&entry.link);
    let spec = CaseSpec { candidate: Some(catalog.source_at(&entry.link)), entry: Some(entry), ..spec };
    variants(spec, settings)
}

fn variants(spec: CaseSpec, settings: &Settings) -> Result<Vec<CaseSpec>, KeyError> {
    with_variants(spec, settings).map_err(|(key, message)| KeyError::new(key, message))
}

fn excluded(table: &CaseTable) -> Result<Vec<globset::GlobMatcher>, KeyError> {
    table.exclude.iter().map(|text| glob::matcher(text).map_err(|message| KeyError::new("exclude", message))).collect()
}

fn expand_table(settings: &Settings, index: usize, paths: &SuitePaths) -> Result<Vec<CaseSpec>, KeyError> {
    let table = &settings.cases[index];
    let at = |key: &'static str| move |message: String| KeyError::new(key, message);
    match (&table.candidate, &table.converter) {
        (None, None) => Err(KeyError::new("candidate", "this case has no candidate; add `candidate` or `converter`")),
        (Some(_), Some(_)) => Err(KeyError::new("candidate", "the converter makes the candidate; remove this line")),
        (_, Some(command)) => converter_command::validate(command).map_err(at("converter")),
        _ => Ok(()),
    }?;
    if !glob::is_glob(&table.reference, &paths.root) {
        let found = glob::Match { path: table.reference.clone(), name: default_name(&Source::from(&table.reference)) };
        let name = table.name.clone().unwrap_or(found.name.clone());
        return variants(case_spec(settings, index, paths, &found, name, false)?, settings);
    }
    if table.candidate.as_ref().is_some_and(|path| !path.contains("{name}") && !path.contains("{stem}")) {
        return Err(KeyError::new("candidate", "each match needs a candidate of its own; put {name} in the path"));
    }
    let excluded = excluded(table)?;
    let mut matches = glob::find(&table.reference, &paths.root).map_err(at("reference"))?;
    matches.retain(|found| !excluded.iter().any(|excluded| excluded.is_match(&found.path)));
    if matches.is_empty() {
        let message = format!("{:?} matches nothing; paths are relative to the suite's folder", table.reference);
        return Err(KeyError::new("reference", message));
    }
    let spec = |found: &glob::Match| {
        let name = table.name.as_ref().map_or(found.name.clone(), |prefix| format!("{prefix}/{}", found.name));
        let is_held_by_split = holdout_split::is_held_back(settings.holdout.seed, &found.name, settings.holdout.share);
        variants(case_spec(settings, index, paths, found, name, is_held_by_split)?, settings)
    };
    Ok(matches.iter().map(spec).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

fn case_spec(
    settings: &Settings,
    index: usize,
    paths: &SuitePaths,
    found: &glob::Match,
    name: String,
    is_held_by_split: bool,
) -> Result<CaseSpec, KeyError> {
    let table = &settings.cases[index];
    let (own, defaults) = (&table.options, &settings.defaults);
    validate_name(&name).map_err(|message| KeyError::new("name", message))?;
    let reference = paths.source(&found.path);
    let stem = Path::new(&found.name).with_extension("");
    let substituted = |path: &String| path.replace("{name}", &found.name).replace("{stem}", &stem.to_string_lossy());
    let candidate = table.candidate.as_ref().map(|path| paths.source(&substituted(path)));
    if candidate.as_ref() == Some(&reference) {
        return Err(KeyError::new(
            "candidate",
            "the candidate is the reference itself; name the file that is to be built",
        ));
    }
    let mut options =
        settings.options_of(index, paths).map_err(|error| KeyError::new("reference", error.to_string()))?;
    let is_live = candidate.as_ref().is_some_and(|candidate| is_live(&reference, candidate, &options));
    if !own.given.0.contains_key("widths") {
        options.render.widths = fixed_widths(options.render.widths, is_live, reference.is_recording());
    }
    // A recorded page is its owner's own application, which nobody has fitted to the check.
    let default_rules = match reference.is_recording() {
        true => Some(CssRules::disabled()),
        false => defaults.css.clone(),
    };
    if let Some((key, message)) = options.fault() {
        return Err(KeyError::new(key, message));
    }
    let is_in_holdout_folder =
        paths.absolute_source(&reference).is_some_and(|path| path.starts_with(paths.root.join(HOLDOUT)));
    let is_holdout = is_in_holdout_folder || is_held_by_split;
    let converter_timeout = own.converter_timeout.as_ref().or(defaults.converter_timeout.as_ref());
    Ok(CaseSpec {
        name: if is_in_holdout_folder { format!("{HOLDOUT}/{name}") } else { name },
        table_index: index,
        is_glob_match: found.path != table.reference,
        entry: None,
        reference,
        candidate,
        options,
        css_rules: own.css.clone().or(default_rules).unwrap_or_default(),
        tags: table.tags.clone(),
        is_live,
        has_origin: table.origin.is_some(),
        is_probed: is_live && own.probe.or(defaults.probe).unwrap_or(true),
        held_width_count: own.held_widths.or(defaults.held_widths).unwrap_or(DEFAULT_HELD_WIDTH_COUNT).into(),
        converter_timeout: converter_timeout.map_or(DEFAULT_CONVERTER_TIMEOUT, |seconds| seconds.0),
        is_holdout,
        is_in_holdout_folder,
        is_visible: !is_holdout,
    })
}

/// Top-level widths apply only to web pages: other sources bring their own.
fn fixed_widths(top_level: Vec<u32>, is_live: bool, is_recording: bool) -> Vec<u32> {
    match top_level {
        _ if !is_live && !is_recording => Vec::new(),
        widths if !widths.is_empty() => widths,
        _ if is_recording => RECORDED_WIDTHS.into(),
        _ => lists::parse_widths(DEFAULT_PAGE_WIDTHS).unwrap_or_default(),
    }
}
