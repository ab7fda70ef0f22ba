//! The text of a new `fidelis.toml`.

use minijinja::context;

use super::import::ImportedReference;
use super::request::InitRequest;
use crate::compare::Options;
use crate::error::Result;
use crate::render::Source;
use crate::secrets;
use crate::suite::commands::{table_text, template};
use crate::suite::config::CssRules;
use crate::suite::layout::SuitePaths;

const TEMPLATE: &str = include_str!("fidelis.toml.jinja");

/// The settings above the cases, with their comments.
pub(super) fn header(request: &InitRequest) -> Result<String> {
    let Options { threshold, shift, .. } = request.options;
    let (rule, css) = (table_text::rule(&request.options), CssRules::TEMPLATE.trim());
    template::fill(TEMPLATE, context! { threshold => threshold.to_string(), shift, rule, css })
}

/// Where the reference came from. Nothing is loaded from there again, so its secrets can go.
fn origin(reference: &Source, paths: &SuitePaths) -> toml::Value {
    secrets::redact(table_text::source(reference, paths).as_str().unwrap_or_default()).into()
}

/// The new case's table. In a new suite, the header says how it is judged.
pub(super) fn case_table(
    request: &InitRequest,
    paths: &SuitePaths,
    name: &str,
    imported: &ImportedReference,
    is_added: bool,
) -> String {
    let InitRequest { reference, candidate, .. } = request;
    let accepted_problems = imported.accepted_problems().into_iter().map(Into::into).collect();
    let options = Options { accepted_problems, ..request.options.clone() };
    let own = [
        ("name", Some(name.into())),
        ("reference", imported.reference.path().map(|path| paths.stored(path).into())),
        ("candidate", Some(table_text::source(candidate, paths))),
        ("widths", imported.names_widths.then(|| table_text::widths(&imported.widths))),
        ("origin", (imported.reference != *reference).then(|| origin(reference, paths))),
        ("origin_files", table_text::list(imported.origin_files.iter().map(|file| paths.stored(file)))),
    ];
    let verdict = table_text::verdict_lines(&options).into_iter().filter(|_| is_added);
    table_text::table(
        "case",
        own.into_iter().chain(verdict).chain(table_text::render_lines(&options, candidate, paths)),
    )
}
