//! Turns the tables of the settings into cases.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use super::paths::Places;
use super::settings::{self, CaseTable, File, Settings};
use super::{HOLDOUT, converter, css, glob, split};
use crate::compare::{Options, lists};
use crate::error::Result;
use crate::render::{Kind, Source};

/// The widths of a web page unless the settings give others: from a small phone to a wide desktop.
pub(super) const DEFAULT_WIDTHS: &str = "320..1600:28";
const DEFAULT_HELD_WIDTHS: u16 = 5;
const DEFAULT_CONVERTER_TIME: Duration = Duration::from_secs(120);

/// A candidate with one of these extensions is no web page, so it cannot be laid out at any width.
const FIXED_FORMATS: &[&str] =
    &["png", "jpg", "jpeg", "webp", "gif", "bmp", "tif", "tiff", "svg", "svgz", "pdf", "pptx", "odp", "docx"];

/// A case before it is measured: a reference, its candidate or converter, and how they are compared.
pub(super) struct Pair {
    pub name: String,
    /// The index of its `[[case]]` table.
    pub table: usize,
    pub is_of_glob: bool,
    pub reference: Source,
    /// There is none when a converter makes it.
    pub candidate: Option<Source>,
    pub options: Options,
    pub css: css::Rules,
    pub tags: Vec<String>,
    /// Whether both sides are web pages, which can be drawn at any width.
    pub is_live: bool,
    /// Whether the check adds widths of its own.
    pub probes: bool,
    pub held_widths: usize,
    pub converter_time: Duration,
    /// Whether it was put in the holdout, by its folder or by the split.
    pub is_held: bool,
    pub lies_in_holdout: bool,
    /// Whether the check shows it: it was never held back, or it has been revealed.
    pub is_visible: bool,
}

/// A mistake: the key at fault, and what to do.
type Fault = (String, String);

/// Every case of the settings, by name. One that is listed stands in for a glob's match of the same name.
pub(super) fn expand(settings: &Settings, places: &Places, file: &File) -> Result<Vec<Pair>> {
    if settings.cases.is_empty() {
        return Err(file.fault(("case", 0), "", "there are no cases; add a [[case]] with `reference` and `candidate`"));
    }
    if !(0.0..1.0).contains(&settings.holdout.share) {
        return Err(file.fault(
            ("holdout", 0),
            "share",
            "the share is out of range; write 0.2 to hold back one in five",
        ));
    }
    let is_glob = |index: usize| glob::is_glob(&settings.cases[index].reference, &places.root);
    let (globs, listed): (Vec<usize>, Vec<usize>) = (0..settings.cases.len()).partition(|&index| is_glob(index));
    let mut pairs = BTreeMap::<String, Pair>::new();
    for index in listed.into_iter().chain(globs) {
        let fault = |(key, cause): Fault| file.fault(("case", index), &key, cause);
        for pair in expand_table(settings, index, places).map_err(fault)? {
            match pairs.get(&pair.name) {
                None => drop(pairs.insert(pair.name.clone(), pair)),
                Some(first) if first.reference == pair.reference && pair.is_of_glob && !first.is_of_glob => {}
                Some(_) => {
                    let cause = format!("two cases are named {:?}; give this table another `name`", pair.name);
                    return Err(file.fault(("case", index), "name", cause));
                }
            }
        }
    }
    for (index, fixture) in settings.fixtures.iter().enumerate() {
        let visible = || pairs.values().filter(|pair| !pair.is_held).map(|pair| pair.name.as_str());
        let name = fixture.case.as_deref().unwrap_or_default();
        if !(visible().any(|other| other == name) || fixture.case.is_none() && visible().count() == 1) {
            let cause =
                format!("this fixture needs the name of a case in `case`; {}", settings::advice(name, visible()));
            return Err(file.fault(("fixture", index), "candidate", cause));
        }
    }
    Ok(pairs.into_values().collect())
}

fn expand_table(settings: &Settings, index: usize, places: &Places) -> Result<Vec<Pair>, Fault> {
    let table = &settings.cases[index];
    let at = |key: &'static str| move |cause: String| (key.to_owned(), cause);
    match (&table.candidate, &table.converter) {
        (None, None) => Err(at("candidate")("this case has no candidate; add `candidate` or `converter`".into())),
        (Some(_), Some(_)) => Err(at("candidate")("the converter makes the candidate; remove this line".into())),
        (_, Some(command)) => converter::check(command).map_err(at("converter")),
        _ => Ok(()),
    }?;
    if !glob::is_glob(&table.reference, &places.root) {
        let found = glob::Match { path: table.reference.clone(), name: name_of(&Source::from(&table.reference)) };
        let name = table.name.clone().unwrap_or(found.name.clone());
        return Ok(vec![pair(settings, index, places, &found, name, false)?]);
    }
    if table.candidate.as_ref().is_some_and(|path| !path.contains("{name}") && !path.contains("{stem}")) {
        return Err(at("candidate")("each match needs a candidate of its own; put {name} in the path".into()));
    }
    let excluded: Vec<_> =
        table.exclude.iter().map(|text| glob::matcher(text)).collect::<Result<_, _>>().map_err(at("exclude"))?;
    let mut found = glob::find(&table.reference, &places.root).map_err(at("reference"))?;
    found.retain(|found| !excluded.iter().any(|excluded| excluded.is_match(&found.path)));
    if found.is_empty() {
        let cause = format!("{:?} matches nothing; paths start from the suite's folder", table.reference);
        return Err(at("reference")(cause));
    }
    let pair = |found: &glob::Match| {
        let name = table.name.as_ref().map_or(found.name.clone(), |prefix| format!("{prefix}/{}", found.name));
        let is_split_off = split::is_held_back(settings.holdout.seed, &found.name, settings.holdout.share);
        pair(settings, index, places, found, name, is_split_off)
    };
    found.iter().map(pair).collect()
}

fn pair(
    settings: &Settings,
    index: usize,
    places: &Places,
    found: &glob::Match,
    name: String,
    is_split_off: bool,
) -> Result<Pair, Fault> {
    let table = &settings.cases[index];
    let (own, suite) = (&table.tuning, &settings.tuning);
    check_name(&name).map_err(|cause| ("name".to_owned(), cause))?;
    let reference = places.source(&found.path);
    let stem = Path::new(&found.name).with_extension("");
    let filled = |path: &String| path.replace("{name}", &found.name).replace("{stem}", &stem.to_string_lossy());
    let candidate = table.candidate.as_ref().map(|path| places.source(&filled(path)));
    if candidate.as_ref() == Some(&reference) {
        return Err(("candidate".into(), "the candidate is the reference itself; name the attempt".into()));
    }
    let mut options = Options::default();
    options.render.password = std::env::var("FIDELIS_PASSWORD").ok();
    suite.apply(&mut options, places);
    own.apply(&mut options, places);
    let is_live = candidate.as_ref().is_some_and(|candidate| is_live(&reference, candidate, &options));
    options.render.widths = widths(table, settings, is_live);
    options.validate().map_err(|error| (key_at_fault(&error.to_string()), error.to_string()))?;
    let lies_in_holdout =
        reference.path().is_some_and(|path| places.absolute(path).starts_with(places.root.join(HOLDOUT)));
    let is_held = lies_in_holdout || is_split_off;
    Ok(Pair {
        name: if lies_in_holdout { format!("{HOLDOUT}/{name}") } else { name },
        table: index,
        is_of_glob: found.path != table.reference,
        reference,
        candidate,
        options,
        css: own.css.as_ref().or(suite.css.as_ref()).cloned().unwrap_or_default(),
        tags: table.tags.clone(),
        is_live,
        probes: is_live && own.probe.or(suite.probe).unwrap_or(true),
        held_widths: own.held_widths.or(suite.held_widths).unwrap_or(DEFAULT_HELD_WIDTHS).into(),
        converter_time: own
            .converter_timeout
            .as_ref()
            .or(suite.converter_timeout.as_ref())
            .map_or(DEFAULT_CONVERTER_TIME, |time| time.0),
        is_held,
        lies_in_holdout,
        is_visible: !is_held,
    })
}

fn widths(table: &CaseTable, settings: &Settings, is_live: bool) -> Vec<u32> {
    match (&table.tuning.widths, &settings.tuning.widths) {
        (Some(widths), _) => widths.0.clone(),
        (None, Some(widths)) if is_live => widths.0.clone(),
        (None, None) if is_live => lists::parse_widths(DEFAULT_WIDTHS).unwrap_or_default(),
        _ => Vec::new(),
    }
}

/// Whether a candidate is meant to be a web page. It goes by its name, since it may not exist yet, and since no edit of
/// it may change what the check does.
pub(super) fn may_be_page(candidate: &Source) -> bool {
    !FIXED_FORMATS.contains(&&*extension(candidate))
}

/// Whether both sides are web pages.
pub(super) fn is_live(reference: &Source, candidate: &Source, options: &Options) -> bool {
    options.render.slides.is_none() && may_be_page(candidate) && matches!(reference.kind(), Ok(Kind::Page))
}

/// The key that a refusal of [`Options::validate`] is about.
fn key_at_fault(message: &str) -> String {
    let keys =
        [("threshold", "threshold"), ("shift", "shift"), ("width", "widths"), ("height", "height"), ("scale", "scale")];
    keys.iter().find(|(word, _)| message.contains(word)).map_or("fonts", |(_, key)| key).into()
}

/// Refuses a name that would not make a folder below the one for diff pictures.
pub(super) fn check_name(name: &str) -> Result<(), String> {
    if name.split('/').any(|part| part.trim().is_empty() || part.starts_with('.')) || name.contains(char::is_control) {
        return Err(format!("{name:?} cannot name a case; use plain words, such as \"home\" or \"shop/cart\""));
    }
    Ok(())
}

/// A name for a case from its reference: `home` of `home.html` and of `home/index.html`, the last word of a URL.
pub(super) fn name_of(reference: &Source) -> String {
    let text = reference.to_string();
    let address = text.split(['?', '#']).next().filter(|_| reference.path().is_none()).unwrap_or(&text);
    let stems = address.rsplit('/').map(|part| Path::new(part).file_stem().unwrap_or_default().to_string_lossy());
    let mut words = stems.map(|stem| stem.replace(|c: char| !c.is_alphanumeric() && c != '_', "-"));
    let word = words.find(|word| word.contains(char::is_alphabetic) && word != "index");
    word.map_or("page".into(), |word| word.trim_matches('-').into())
}

fn extension(source: &Source) -> String {
    source.path().and_then(Path::extension).unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A test of whether `word` is a case's name, a glob of it, or one of its tags.
pub(super) fn picker(word: &str) -> impl Fn(&Pair) -> bool + '_ {
    let glob = glob::matcher(word).ok();
    move |pair| {
        pair.name == word
            || pair.tags.iter().any(|tag| tag == word)
            || glob.as_ref().is_some_and(|glob| glob.is_match(&pair.name))
    }
}

impl Pair {
    /// The reference's format, such as `html`, `pptx` or `folder`.
    pub(super) fn format(&self) -> String {
        match self.reference.kind() {
            Ok(Kind::Page) => "html".into(),
            Ok(kind) if !matches!(kind, Kind::Image | Kind::Office) || extension(&self.reference).is_empty() => {
                format!("{kind:?}").to_lowercase()
            }
            _ => extension(&self.reference),
        }
    }

    /// The narrowest and the widest fixed width; one if they are the same, and none if the sources bring their own.
    pub(super) fn extremes(&self) -> Vec<u32> {
        extremes(&self.options.render.widths)
    }
}

/// The least and the greatest of `widths`, each once.
pub(super) fn extremes(widths: &[u32]) -> Vec<u32> {
    let mut ends: Vec<u32> = widths.iter().min().into_iter().chain(widths.iter().max()).copied().collect();
    ends.dedup();
    ends
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_is_named_after_its_reference() {
        for (reference, name) in [
            ("old/Home page.html", "Home-page"),
            ("shop/index.html", "shop"),
            ("../shots/", "shots"),
            ("index.html", "page"),
            ("https://example.org/plans/?a=b/c", "plans"),
            ("https://example.org/", "example"),
        ] {
            assert_eq!(name_of(&reference.into()), name);
        }
    }
}
