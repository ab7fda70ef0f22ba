//! The further cases that the states and the modes of a `[[case]]` table make.

use fidelis_source::{Kind, Location, RECORDING_SUFFIX};
use url::form_urlencoded::Serializer;

use super::case::CaseSpec;
use super::case_names::validate_name;
use super::settings::{CaseTable, ModeTable, Settings};

/// A case and a case for each of its states, and then all of those in each mode. An error comes with its key.
pub(super) fn with_variants(spec: CaseSpec, settings: &Settings) -> Result<Vec<CaseSpec>, (&'static str, String)> {
    let CaseTable { states, modes, storybook, .. } = &settings.cases[spec.table_index];
    let is_page = || !spec.reference.kind().is_ok_and(|kind| kind != Kind::Page);
    if !states.is_empty() && !is_page() {
        return Err((
            "state",
            "steps cannot be taken in this reference; give each state a case with its own screenshots".into(),
        ));
    }
    let modes = match modes {
        Some(own) if !own.is_empty() && !is_page() => {
            return Err((
                "mode",
                "this reference looks one way only; give each mode a case with its own screenshots".into(),
            ));
        }
        Some(own) => own,
        None if !settings.modes.is_empty() && is_page() => &settings.modes,
        None => &Vec::new(),
    };
    let mut cases = vec![spec.clone()];
    for state in states {
        let add_steps = |own: &mut CaseSpec| own.options.render.steps.extend(state.steps.iter().cloned());
        cases.push(variant(&spec, &state.name, add_steps).map_err(|message| ("state", message))?);
    }
    for (mode, case) in Vec::from_iter(modes.iter().flat_map(|mode| cases.iter().map(move |case| (mode, case.clone()))))
    {
        let own = variant(&case, &mode.name, |own| apply(mode, own, storybook.is_some()));
        cases.push(own.map_err(|message| ("mode", message))?);
    }
    Ok(cases)
}

/// A changed copy of a case, with a name and any recording of its own.
fn variant(spec: &CaseSpec, name: &str, change: impl FnOnce(&mut CaseSpec)) -> Result<CaseSpec, String> {
    validate_name(name)?;
    if name.contains('/') {
        return Err(format!("{name:?} cannot name a state or a mode; leave out the slash"));
    }
    let mut own = CaseSpec { name: format!("{}@{name}", spec.name), ..spec.clone() };
    change(&mut own);
    own.options.validate().map_err(|error| error.to_string())?;
    if let Some(stem) = spec.reference.to_string().strip_suffix(RECORDING_SUFFIX).filter(|_| spec.is_recorded()) {
        own.reference = format!("{stem}@{name}{RECORDING_SUFFIX}").into();
    }
    Ok(own)
}

fn apply(mode: &ModeTable, spec: &mut CaseSpec, is_story: bool) {
    let (render, mut marks) = (&mut spec.options.render, vec![mode.name.clone()]);
    for (given, own, feature) in [
        (mode.dark, &mut render.dark, "prefers-color-scheme"),
        (mode.reduced_motion, &mut render.reduced_motion, "prefers-reduced-motion"),
        (mode.forced_colors, &mut render.forced_colors, "forced-colors"),
        (mode.print, &mut render.print, "print"),
        (mode.mobile, &mut render.mobile, "pointer"),
    ] {
        *own = given.unwrap_or(*own);
        marks.extend(given.map(|_| feature.into()));
    }
    marks.extend(mode.locale.iter().flat_map(|_| [":lang(", "[lang", ":dir(", "[dir"]).map(String::from));
    spec.options.mode_marks = Some(marks);
    for (given, own) in [(&mode.locale, &mut render.locale), (&mode.timezone, &mut render.timezone)] {
        own.clone_from(given.as_ref().unwrap_or(&own.clone()));
    }
    let (Some(globals), Some(story), true) = (&mode.globals, &mut spec.candidate, is_story) else { return };
    match &mut story.location {
        Location::Url(url) => _ = url.query_pairs_mut().append_pair("globals", globals),
        Location::Path(_) => {
            _ = Serializer::for_suffix(story.query.get_or_insert_default(), 0).append_pair("globals", globals)
        }
    }
}
