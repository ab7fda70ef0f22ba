//! The text of a new `fidelis.toml`.

use fidelis_core::error::Result;
use fidelis_core::secrets;
use fidelis_engine::options::Options;
use fidelis_source::Source;
use minijinja::context;

use super::import::ImportedReference;
use super::request::InitRequest;
use crate::suite::commands::{table_text, template};
use crate::suite::config::CssRules;
use crate::suite::layout::SuitePaths;

const TEMPLATE: &str = include_str!("fidelis.toml.jinja");

/// The settings above the cases, with their comments.
pub(super) fn header(request: &InitRequest) -> Result<String> {
    let Options { threshold, shift, rule, .. } = request.options;
    let (rule, css) = (format!("{rule:?}").to_lowercase(), CssRules::TEMPLATE.trim());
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

    let own = [
        ("name", Some(name.into())),
        ("reference", imported.reference.path().map(|path| paths.stored(path).into())),
        ("candidate", Some(table_text::source(candidate, paths))),
        ("widths", imported.names_widths.then(|| table_text::widths(&imported.widths))),
        ("origin", (imported.reference != *reference).then(|| origin(reference, paths))),
        ("origin_files", table_text::list(imported.origin_files.iter().map(|file| paths.stored(file)))),
    ];
    let mut options = table_text::option_lines(&request.given, accepted_problems, candidate, paths);
    options.retain(|(key, _)| is_added || !matches!(*key, "threshold" | "shift" | "rule"));
    table_text::table("case", own.into_iter().chain(options))
}
