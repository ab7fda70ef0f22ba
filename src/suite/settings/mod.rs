//! What `fidelis.toml` says.

mod file;
mod tuning;
mod values;

use schemars::JsonSchema;
use serde::Deserialize;

pub(super) use file::{File, advice};
pub(super) use tuning::Tuning;
use values::{Command, Pattern, Seconds};

use super::selftest::Builtin;

/// A suite's settings. Paths start from the suite's folder.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Settings {
    /// The version of this format: 1.
    #[serde(rename = "version")]
    _version: Option<u32>,
    /// What holds for every case that does not say otherwise.
    #[serde(flatten)]
    pub(super) tuning: Tuning,
    /// Globs of further files for the lock to cover, such as the scripts of command gates.
    pub(super) protect: Vec<String>,
    /// The cases, each by itself or many by a glob.
    #[serde(rename = "case")]
    pub(super) cases: Vec<CaseTable>,
    /// Commands that must succeed, run once for the whole suite.
    #[serde(rename = "gate")]
    pub(super) gates: Vec<GateTable>,
    /// Candidates whose verdict is known, for the self-test.
    #[serde(rename = "fixture")]
    pub(super) fixtures: Vec<FixtureTable>,
    pub(super) selftest: SelftestTable,
    pub(super) holdout: HoldoutTable,
    /// Settings of `fidelis loop`.
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    #[serde(rename = "loop")]
    _loop: Option<toml::Table>,
}

/// One case, or with a glob as its reference one for each match.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct CaseTable {
    /// By default the reference's file name. With a glob, it goes before the name of each match.
    pub name: Option<String>,
    /// The right answer: a path, a glob or a URL. A case whose reference lies in `holdout/` is held back.
    pub reference: String,
    /// Globs of paths that the reference's glob leaves out.
    #[serde(default)]
    pub exclude: Vec<String>,
    /// The attempt: a path or a URL. `{name}` is what the glob matched, and `{stem}` that without its extension.
    pub candidate: Option<String>,
    /// In place of a candidate, the program and arguments that make it from `{input}` at `{output}`.
    pub converter: Option<Vec<String>>,
    /// Globs of all the files that the converter consists of. While these stay the same, it is not run again.
    #[serde(default)]
    pub converter_files: Vec<String>,
    /// Where `init` took the reference from. A builder is kept away from it.
    pub origin: Option<String>,
    /// The stylesheets and scripts of that origin, from which a builder is kept too.
    #[serde(default)]
    pub origin_files: Vec<String>,
    /// Labels by which cases are chosen and summed up.
    #[serde(default)]
    pub tags: Vec<String>,
    /// Commands that must succeed for this case. They find its paths in `FIDELIS_CANDIDATE` and `FIDELIS_CASE`.
    #[serde(default, rename = "gate")]
    pub gates: Vec<GateTable>,
    #[serde(flatten)]
    pub tuning: Tuning,
}

/// A command that must exit with 0, and may have to print a number within limits.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct GateTable {
    pub name: String,
    /// Run in the suite's folder: a line for the shell, or a program and its arguments.
    pub command: Command,
    /// Its time limit in seconds; 300 by default.
    pub timeout: Option<Seconds>,
    /// The highest number that passes.
    pub max: Option<f64>,
    /// The lowest number that passes.
    pub min: Option<f64>,
    /// A regular expression whose first group is the number. By default it is the last one on standard output.
    pub pattern: Option<Pattern>,
}

/// A candidate of the user's own whose verdict is known.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct FixtureTable {
    /// The case whose reference and settings it is measured with. A suite of one case needs none.
    pub case: Option<String>,
    /// Its path.
    pub candidate: String,
    pub expect: Expectation,
}

/// The verdict that a fixture must get.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Expectation {
    Pass,
    Fail,
}

/// Settings of the self-test.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct SelftestTable {
    /// Built-in fixtures that these settings are meant to get wrong, such as `shifted-1px` under the rule `exact`.
    pub skip: Vec<Builtin>,
}

/// The split of the cases that globs find into corpus and holdout.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct HoldoutTable {
    /// The part to hold back, from 0 to below 1.
    pub share: f64,
    /// Another seed gives another split. A file stays on its side as others come and go.
    pub seed: u64,
}
