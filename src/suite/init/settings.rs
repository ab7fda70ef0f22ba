//! The text of a new `fidelis.toml`.

use std::path::Path;

use minijinja::context;
use toml::Value;

use super::Request;
use super::keep::Kept;
use crate::compare::{Options, lists};
use crate::error::Result;
use crate::render::Source;
use crate::suite::paths::Places;
use crate::suite::{css, task};

const TEMPLATE: &str = include_str!("fidelis.toml.jinja");

/// Up to this many widths are listed, even where they are evenly spread.
const MOST_LISTED: usize = 6;

/// All that stands above the cases, with its comments.
pub(super) fn head(request: &Request) -> Result<String> {
    let Options { threshold, shift, .. } = request.options;
    let values = context! { threshold => threshold.to_string(), shift, rule => rule(&request.options), css => css::Rules::TEMPLATE.trim() };
    task::fill(TEMPLATE, values)
}

fn rule(options: &Options) -> String {
    format!("{:?}", options.rule).to_lowercase()
}

/// The new case's table. Headers, cookies and passwords are secrets, and a frozen reference needs none of them.
pub(super) fn case(request: &Request, places: &Places, name: &str, kept: &Kept, is_added: bool) -> String {
    let (options, usual) = (&request.options, Options::default());
    let (render, usual_render) = (&options.render, &usual.render);
    // A path that was given as absolute stays so if it lies outside the suite's repository, which may be moved away.
    let home = places.root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&places.root);
    let path = |path: &Path| {
        let is_far = path.is_absolute() && !path.starts_with(home);
        Value::from(if is_far { path.to_string_lossy().into() } else { places.stored(path) })
    };
    let source = |source: &Source| source.path().map_or(source.to_string().into(), path);
    let list = |items: Vec<Value>| (!items.is_empty()).then(|| items.into());
    let text = |text: &Option<String>| text.clone().map(Value::from);
    let flag = |is_set: bool| is_set.then_some(Value::Boolean(true));
    let serves_candidate = |root: &&Path| {
        request.candidate.path().is_some_and(|it| places.absolute(it).starts_with(places.absolute(root)))
    };
    let pages = render.pages.iter().map(|pages| match (*pages.start(), *pages.end()) {
        (first, u32::MAX) => format!("{first}-").into(),
        (first, last) => format!("{first}-{last}").into(),
    });
    let entries = [
        ("name", Some(name.into())),
        ("reference", kept.reference.path().map(|path| places.stored(path).into())),
        ("candidate", Some(source(&request.candidate))),
        ("widths", kept.names_widths.then(|| widths(&kept.widths))),
        ("origin", (kept.reference != request.reference).then(|| source(&request.reference))),
        ("origin_files", list(kept.origin_files.iter().map(|file| places.stored(file).into()).collect())),
        ("threshold", (is_added && options.threshold != usual.threshold).then(|| options.threshold.into())),
        ("shift", (is_added && options.shift != usual.shift).then(|| options.shift.into())),
        ("rule", (is_added && options.rule != usual.rule).then(|| rule(options).into())),
        ("height", (render.height != usual_render.height).then(|| render.height.into())),
        ("scale", render.scale.map(|scale| f64::from(scale).into())),
        ("root", render.root.as_deref().filter(serves_candidate).map(path)),
        ("fonts", list(render.fonts.iter().map(|folder| path(folder)).collect())),
        ("ignore", list(render.ignore.iter().map(|area| area.to_string().into()).collect())),
        ("ignore_selectors", list(render.ignore_selectors.iter().map(|selector| selector.clone().into()).collect())),
        ("first_screen", flag(options.first_screen)),
        ("accept_problems", flag(options.accept_problems)),
        ("element", text(&render.element)),
        ("slides", text(&render.slides)),
        ("add_css", text(&Some(render.css.clone()).filter(|css| !css.is_empty()))),
        ("wait_for", text(&render.wait_for)),
        ("dark", flag(render.dark)),
        ("offline", flag(render.offline)),
        ("timeout", (render.timeout != usual_render.timeout).then(|| render.timeout.as_secs_f64().into())),
        ("pages", list(pages.collect())),
    ];
    let lines =
        entries.into_iter().filter_map(|(key, value): (&str, Option<Value>)| Some(format!("{key} = {}\n", value?)));
    format!("[[case]]\n{}", lines.collect::<String>())
}

fn widths(widths: &[u32]) -> Value {
    match *widths {
        [first, .., last]
            if widths.len() > MOST_LISTED && widths == lists::spread(first, last, widths.len() as u32) =>
        {
            format!("{first}..{last}:{}", widths.len()).into()
        }
        _ => widths.to_vec().into(),
    }
}
