//! The text of a new `fidelis.toml`.

use std::path::Path;

use minijinja::context;
use toml::Value;

use super::import::ImportedReference;
use super::request::InitRequest;
use crate::compare::{Options, lists};
use crate::error::Result;
use crate::render::Source;
use crate::suite::commands::template;
use crate::suite::config::CssRules;
use crate::suite::layout::SuitePaths;

const TEMPLATE: &str = include_str!("fidelis.toml.jinja");

/// Up to this many widths are written as a list, which is easier to read than a range.
const MAX_LISTED_WIDTHS: usize = 6;

/// The settings above the cases, with their comments.
pub(super) fn header(request: &InitRequest) -> Result<String> {
    let Options { threshold, shift, .. } = request.options;
    let values = context! { threshold => threshold.to_string(), shift, rule => rule(&request.options), css => CssRules::TEMPLATE.trim() };
    template::fill(TEMPLATE, values)
}

fn rule(options: &Options) -> String {
    format!("{:?}", options.rule).to_lowercase()
}

/// The new case's table. Headers, cookies and passwords are secrets, and a frozen reference needs none of them.
pub(super) fn case_table(
    request: &InitRequest,
    paths: &SuitePaths,
    name: &str,
    imported: &ImportedReference,
    is_added: bool,
) -> String {
    let (options, defaults) = (&request.options, Options::default());
    let (render, default_render) = (&options.render, &defaults.render);
    // A path that was given as absolute stays so if it lies outside the suite's repository, which may be moved away.
    let repository = paths.root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&paths.root);
    let path = |path: &Path| {
        let is_outside = path.is_absolute() && !path.starts_with(repository);
        Value::from(if is_outside { path.to_string_lossy().into() } else { paths.stored(path) })
    };
    let source = |source: &Source| source.path().map_or(source.to_string().into(), path);
    let list = |items: Vec<Value>| (!items.is_empty()).then(|| items.into());
    let text = |text: &Option<String>| text.clone().map(Value::from);
    let flag = |is_set: bool| is_set.then_some(Value::Boolean(true));
    let serves_candidate =
        |root: &&Path| request.candidate.path().is_some_and(|it| paths.absolute(it).starts_with(paths.absolute(root)));
    let pages = render.pages.iter().map(|pages| match (*pages.start(), *pages.end()) {
        (first, u32::MAX) => format!("{first}-").into(),
        (first, last) => format!("{first}-{last}").into(),
    });
    let entries = [
        ("name", Some(name.into())),
        ("reference", imported.reference.path().map(|path| paths.stored(path).into())),
        ("candidate", Some(source(&request.candidate))),
        ("widths", imported.names_widths.then(|| widths(&imported.widths))),
        ("origin", (imported.reference != request.reference).then(|| source(&request.reference))),
        ("origin_files", list(imported.origin_files.iter().map(|file| paths.stored(file).into()).collect())),
        ("threshold", (is_added && options.threshold != defaults.threshold).then(|| options.threshold.into())),
        ("shift", (is_added && options.shift != defaults.shift).then(|| options.shift.into())),
        ("rule", (is_added && options.rule != defaults.rule).then(|| rule(options).into())),
        ("height", (render.height != default_render.height).then(|| render.height.into())),
        ("scale", render.scale.map(|scale| f64::from(scale).into())),
        ("root", render.root.as_deref().filter(serves_candidate).map(path)),
        ("fonts", list(render.fonts.iter().map(|folder| path(folder)).collect())),
        ("ignore", list(render.ignore.iter().map(|area| area.to_string().into()).collect())),
        ("ignore_selectors", list(render.ignore_selectors.iter().map(|selector| selector.clone().into()).collect())),
        ("first_screen", flag(options.first_screen)),
        ("accepted_problems", list(imported.accepted_problems().into_iter().map(Value::from).collect())),
        ("element", text(&render.element)),
        ("slides", text(&render.slides)),
        ("add_css", text(&Some(render.css.clone()).filter(|css| !css.is_empty()))),
        ("wait_for", text(&render.wait_for)),
        ("dark", flag(render.dark)),
        ("offline", flag(render.offline)),
        ("timeout", (render.timeout != default_render.timeout).then(|| render.timeout.as_secs_f64().into())),
        ("pages", list(pages.collect())),
    ];
    let lines =
        entries.into_iter().filter_map(|(key, value): (&str, Option<Value>)| Some(format!("{key} = {}\n", value?)));
    format!("[[case]]\n{}", lines.collect::<String>())
}

fn widths(widths: &[u32]) -> Value {
    match *widths {
        [first, .., last]
            if widths.len() > MAX_LISTED_WIDTHS && widths == lists::spread(first, last, widths.len() as u32) =>
        {
            format!("{first}..{last}:{}", widths.len()).into()
        }
        _ => widths.to_vec().into(),
    }
}
