//! Writes the tables of `fidelis.toml`.

use std::path::Path;

use toml::Value;

use crate::compare::{Options, lists};
use crate::render::Source;
use crate::suite::layout::SuitePaths;

/// Up to this many widths are written as a list, which is easier to read than a range.
const MAX_LISTED_WIDTHS: usize = 6;

/// A key, with its value unless it is left out.
pub(super) type Line = (&'static str, Option<Value>);

pub(super) fn table(heading: &str, lines: impl IntoIterator<Item = Line>) -> String {
    let lines = lines.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?)));
    format!("[[{heading}]]\n{}", lines.collect::<String>())
}

pub(super) fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Option<Value> {
    Some(Vec::from_iter(items.into_iter().map(Into::into))).filter(|items| !items.is_empty()).map(Value::Array)
}

/// A path that was given as absolute stays so if it lies outside the suite's repository, which may be moved away.
pub(super) fn path(path: &Path, paths: &SuitePaths) -> Value {
    let repository = paths.root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&paths.root);
    let is_outside = path.is_absolute() && !path.starts_with(repository);
    Value::from(if is_outside { path.to_string_lossy().into() } else { paths.stored(path) })
}

pub(super) fn source(source: &Source, paths: &SuitePaths) -> Value {
    source.path().map_or(source.to_string().into(), |file| path(file, paths))
}

pub(super) fn rule(options: &Options) -> String {
    format!("{:?}", options.rule).to_lowercase()
}

/// How the case is judged, as far as that is not the default.
pub(super) fn verdict_lines(options: &Options) -> [Line; 3] {
    let defaults = Options::default();
    [
        ("threshold", (options.threshold != defaults.threshold).then(|| options.threshold.into())),
        ("shift", (options.shift != defaults.shift).then(|| options.shift.into())),
        ("rule", (options.rule != defaults.rule).then(|| rule(options).into())),
    ]
}

/// How the case is drawn, apart from its widths. Headers, cookies and passwords are secrets, and are never written.
pub(super) fn render_lines(options: &Options, candidate: &Source, paths: &SuitePaths) -> Vec<Line> {
    let (render, defaults) = (&options.render, Options::default().render);
    let text = |text: &Option<String>| text.clone().map(Value::from);
    let flag = |is_set: bool| is_set.then_some(Value::Boolean(true));
    let serves_candidate =
        |root: &&Path| candidate.path().is_some_and(|it| paths.absolute(it).starts_with(paths.absolute(root)));
    let pages = render.pages.iter().map(|pages| match (*pages.start(), *pages.end()) {
        (first, u32::MAX) => format!("{first}-"),
        (first, last) => format!("{first}-{last}"),
    });
    vec![
        ("height", (render.height != defaults.height).then(|| render.height.into())),
        ("scale", render.scale.map(|scale| f64::from(scale).into())),
        ("root", render.root.as_deref().filter(serves_candidate).map(|root| path(root, paths))),
        ("fonts", list(render.fonts.iter().map(|folder| path(folder, paths)))),
        ("ignore", list(render.ignore.iter().map(ToString::to_string))),
        ("ignore_selectors", list(render.ignore_selectors.clone())),
        ("first_screen", flag(options.first_screen)),
        ("accepted_problems", list(options.accepted_problems.clone())),
        ("element", text(&render.element)),
        ("slides", text(&render.slides)),
        ("add_css", text(&Some(render.css.clone()).filter(|css| !css.is_empty()))),
        ("wait_for", text(&render.wait_for)),
        ("dark", flag(render.dark)),
        ("steps", list(render.steps.clone())),
        ("mobile", flag(render.mobile)),
        ("storage_state", render.storage_state.as_deref().map(|file| path(file, paths))),
        ("insecure", flag(render.insecure)),
        ("offline", flag(render.offline)),
        ("timeout", (render.timeout != defaults.timeout).then(|| render.timeout.as_secs_f64().into())),
        ("pages", list(pages)),
    ]
}

pub(super) fn widths(widths: &[u32]) -> Value {
    match *widths {
        [first, .., last]
            if widths.len() > MAX_LISTED_WIDTHS && widths == lists::spread(first, last, widths.len() as u32) =>
        {
            format!("{first}..{last}:{}", widths.len()).into()
        }
        _ => widths.to_vec().into(),
    }
}
