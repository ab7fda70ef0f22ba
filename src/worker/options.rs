//! The options of a call from JavaScript or Python. Their types there are made from the schema of these.

use std::path::PathBuf;
use std::sync::LazyLock;

use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::compare::Options;
use crate::error::{Error, Result};
use crate::suite::{CaseOptions, suggestion};

/// How two sources are compared.
#[derive(Deserialize, JsonSchema)]
#[schemars(title = "Options", deny_unknown_fields)]
struct CallOptions {
    #[serde(flatten)]
    case: CaseOptions,
    /// How many CSS edits may be tried in a candidate page, to find those that help; 400 by default.
    trials: Option<u32>,
    /// Whether to say what differs. Without findings, the score and the distance come sooner.
    findings: Option<bool>,
    /// Whether to stop at the first view that fails.
    fail_fast: Option<bool>,
    /// The folder for diff pictures. Without one, nothing is written.
    out: Option<PathBuf>,
    /// Whether the pictures of both sides go to that folder too.
    keep_pictures: Option<bool>,
    /// The program of Chromium, Chrome or Edge; by default `FIDELIS_BROWSER`, or else it is looked for.
    browser: Option<String>,
}

pub(crate) fn options_schema() -> Schema {
    let mut schema = schemars::schema_for!(CallOptions);
    if let Some(properties) = schema.get_mut("properties").and_then(Value::as_object_mut) {
        properties.retain(|key, _| !CaseOptions::SUITE_KEYS.contains(&key.as_str()));
    }
    schema
}

static KEYS: LazyLock<Vec<String>> = LazyLock::new(|| {
    options_schema().get("properties").and_then(Value::as_object).iter().flat_map(|all| all.keys()).cloned().collect()
});

pub(super) fn parse(given: Map<String, Value>) -> Result<Options> {
    let read = |entries: Map<String, Value>| CallOptions::deserialize(Value::Object(entries));
    for (key, value) in &given {
        if !KEYS.contains(key) {
            let advice = suggestion(key, KEYS.iter().map(String::as_str));
            return Err(Error::Usage(format!("there is no option `{key}`; {advice}")));
        }
        // Read alone, so that the error can name it.
        read(Map::from_iter([(key.clone(), value.clone())]))
            .map_err(|cause| Error::Usage(format!("the option `{key}` is wrong: {cause}")))?;
    }
    let given = read(given).map_err(|cause| Error::Usage(cause.to_string()))?;
    let defaults = Options::default();
    let mut options = Options {
        trials: given.trials.unwrap_or(defaults.trials),
        explain: given.findings.unwrap_or(defaults.explain),
        fail_fast: given.fail_fast.unwrap_or_default(),
        out: given.out,
        keep_pictures: given.keep_pictures.unwrap_or_default(),
        ..defaults
    };
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    options.render.browser = given.browser.or_else(|| variable("FIDELIS_BROWSER"));
    options.render.password = variable("FIDELIS_PASSWORD");
    given.case.apply(&mut options, |path| path);
    options.render.widths = given.case.widths.map(|widths| widths.0).unwrap_or_default();
    options.validate().map(|()| options)
}
